// @ts-check
/// <reference lib="dom" />

/** @typedef {{reason: string, is_failure: boolean, was_asked: boolean, is_final: boolean}} End */
/** @typedef {{elapsed: number, limit: number, sound: string, window: number | null, marks: number[], end: End | null}} State */

/** A poll can fail while the recorder lives, so the page believes it only after this many in a row. */
const FAILURES_BELIEVED = 3;
const RETRY_MS = 150;
const TIMEOUT_MS = 3000;
/** Presses of Mark that follow each other this closely are one press. */
const SAME_PRESS_MS = 700;

/** @param {string} id */
const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {number} seconds */
const stamp = (seconds) => `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;

/** @type {End | null} */
let ended = null;
let lastPress = -Infinity;

/**
 * @param {string} className
 * @param {string} title
 * @param {string} hint
 */
function tell(className, title, hint) {
  document.body.className = className;
  // A live region would announce the same words again.
  if (element("state").textContent !== title) element("state").textContent = title;
  element("hint").textContent = hint;
  document.title = `${title} - screenmind`;
}

/** @param {State} state */
function show({ elapsed, limit, sound, window, marks, end }) {
  // A button's reply can arrive after a later poll's.
  if (ended?.is_final || (ended && !end)) return;
  ended = end;
  if (end) return showEnd(end);
  const task = window === null ? "Show the problem, then press Finish." : `Mark keeps the last ${window} seconds.`;
  tell("", `Recording${sound}`, `${task} It ends by itself at ${stamp(limit)}.`);
  element("elapsed").textContent = stamp(elapsed);
  element("mark").hidden = window === null;
  element("marks").textContent = marks.length ? `Marked at ${marks.map(stamp).join(", ")}` : "";
}

/** @param {End} end */
function showEnd({ reason, is_failure, was_asked, is_final }) {
  const next = is_final ? "You can close this page." : "Saving it.";
  const why = `The recording has ended: ${reason.replace(/\.$/, "")}. ${next}`;
  tell(is_failure ? "ended failed" : "ended", is_failure ? "Cut short" : "Finished", why);
  // Browsers allow this only in a tab that has shown nothing else.
  if (is_final && was_asked) setTimeout(() => close(), 1500);
}

function showLost() {
  const cure = "`screenmind record-stop` recovers what was captured.";
  tell("lost", "Recorder lost", `It does not answer, so its process was probably killed or has crashed. ${cure}`);
}

/**
 * Returns whether the recorder answered.
 * @param {string} path
 * @param {string} method
 */
async function ask(path, method) {
  try {
    const reply = await fetch(path, { method, signal: AbortSignal.timeout(TIMEOUT_MS) });
    if (method === "POST") element("problem").textContent = reply.ok ? "" : await reply.text();
    if (reply.ok) show(await reply.json());
    return reply.ok;
  } catch {
    if (method === "POST") element("problem").textContent = "That did not reach the recorder. Press it again.";
    return false;
  }
}

async function follow() {
  await ask("state", "GET");
  for (let failures = 0; !ended?.is_final;) {
    failures = await ask("next", "GET") ? 0 : failures + 1;
    if (failures >= FAILURES_BELIEVED) showLost();
    // The first retry does not wait, since a hidden tab's timers may run only once a second.
    if (failures >= FAILURES_BELIEVED - 1) await new Promise((resume) => setTimeout(resume, RETRY_MS));
  }
}

element("mark").onkeydown = (event) => event.repeat && event.key === "Enter" ? event.preventDefault() : undefined;
element("mark").onclick = (event) => {
  const isSamePress = event.timeStamp - lastPress < SAME_PRESS_MS;
  lastPress = event.timeStamp;
  if (!isSamePress) ask("mark", "POST");
};
element("finish").onclick = () => ask("finish", "POST");
follow();
