// @ts-check
/// <reference lib="dom" />

/** @typedef {{elapsed: number, limit: number, window: number | null, marks: number[]}} State */

/** @param {string} id */
const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {number} seconds */
const stamp = (seconds) => `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;

/** @param {State} state */
function show({ elapsed, limit, window, marks }) {
  const task = window === null ? "Show the problem, then press Finish." : `Mark keeps the last ${window} seconds.`;
  element("elapsed").textContent = stamp(elapsed);
  element("hint").textContent = `${task} It ends by itself at ${stamp(limit)}.`;
  element("mark").hidden = window === null;
  element("marks").textContent = marks.length ? `Marked at ${marks.map(stamp).join(", ")}` : "";
}

function end() {
  clearInterval(timer);
  document.body.classList.add("ended");
  element("state").textContent = "Finished";
  element("hint").textContent = "The recording has ended. You can close this page.";
  // Browsers allow this only in a tab that has shown nothing else.
  setTimeout(() => close(), 1500);
}

/** Returns whether it was done. @param {string} path @param {string} method */
async function ask(path, method) {
  try {
    const reply = await fetch(path, { method, signal: AbortSignal.timeout(10_000) });
    if (method === "POST") element("problem").textContent = reply.ok ? "" : await reply.text();
    if (reply.ok && !document.body.classList.contains("ended")) show(await reply.json());
    return reply.ok;
  } catch (error) {
    // A recorder that is slow to answer is still recording.
    if (/** @type {Error} */ (error).name !== "TimeoutError") end();
    return false;
  }
}

const timer = setInterval(() => ask("state", "GET"), 250);
element("mark").onclick = () => ask("mark", "POST");
element("finish").onclick = () => ask("finish", "POST").then((isDone) => isDone && end());
ask("state", "GET");
