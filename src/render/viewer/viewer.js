// Text from the video reaches the page only through `textContent`, so it stays text.

/** @typedef {[number, number, number, number]} Box */
/** @typedef {{text: string, start: number, end: number}} Line */
/** @typedef {Line & {box: Box, pane: [number, number], moves?: {time: number, box: Box}[]}} Span */
/**
 * @typedef {object} Session
 * @property {string} title
 * @property {string | null} video
 * @property {string | null} lack
 * @property {[number, number]} size
 * @property {number | null} fps
 * @property {{start: number, end: number}} range
 * @property {{time: number, source: string, url: string}[]} frames
 * @property {{start: number, end: number}[]} events
 * @property {Span[]} text
 * @property {Line[]} speech
 * @property {{start: number, end: number, title: string | null}[]} outline
 * @property {{start: number, end: number, lines: string[]}[]} trouble
 * @property {(Line & {title: string | null})[]} documents
 */

const MOST_MATCHES = 300;
const SAME_EDGE = 12;
/** Times are rounded to the millisecond, so a seek goes this far past one to be sure of its frame. */
const NUDGE = 0.002;

/** @param {string} id */
const part = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
const video = /** @type {HTMLVideoElement} */ (part("video"));
const still = /** @type {HTMLImageElement} */ (part("still"));
const find = /** @type {HTMLInputElement} */ (part("find"));

/** @type {Session} */
const session = JSON.parse(part("data").textContent ?? "");
const { start, end } = session.range;
const marks = [
  ...session.frames.filter((frame) => frame.source === "scene_change").map(({ time }) => ({ time, kind: "cut" })),
  ...session.events.map((event) => ({ time: event.start, kind: "brief" })),
  ...session.trouble.map((trouble) => ({ time: trouble.start, kind: "trouble" })),
].sort((a, b) => a.time - b.time);
const findable = [...session.text, ...session.speech]
  .map((line) => ({ line, folded: fold(line.text) }))
  .sort((a, b) => a.line.start - b.line.start);

let now = start;
let isPlaying = false;
let hasVideo = true;
/** @type {Span[]} */
let listed = [];
/** @type {Line[]} */
let matches = [];
let match = -1;

/** @param {string} text */
function fold(text) {
  return text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
}

/** @param {number} seconds */
function stamp(seconds) {
  return new Date(seconds * 1000 + 0.5).toISOString().slice(11, 21).replace(/^00:0?|^0/, "");
}

/** @param {number} time */
function place(time) {
  return `${100 * (time - start) / (end - start || 1)}%`;
}

/**
 * @param {string} tag
 * @param {string} text
 */
function element(tag, text = "") {
  return Object.assign(document.createElement(tag), { textContent: text });
}

/**
 * @param {number} time
 * @param {string} kind
 */
function mark(time, kind) {
  const mark = Object.assign(element("div"), { className: `mark ${kind}`, title: `${kind} at ${stamp(time)}` });
  mark.style.left = place(time);
  mark.dataset.time = String(time);
  return mark;
}

/**
 * @param {Line | Span} line
 * @param {string} shown What stands for it, where it is too long to list.
 */
function row(line, shown = line.text) {
  const [row, copy] = [element("li"), element("button", "Copy")];
  row.append(element("time", stamp(line.start)), element("span", shown), copy);
  row.onclick = () => getSelection()?.isCollapsed && seek(line.start);
  row.onmouseenter = () => point(line);
  row.onmouseleave = () => point(undefined);
  copy.onclick = async (event) => {
    event.stopPropagation();
    copy.textContent = await navigator.clipboard.writeText(line.text).then(() => "Copied", () => "Not allowed");
    setTimeout(() => copy.textContent = "Copy", 1200);
  };
  return row;
}

/** @param {Session["documents"][number]} stitched */
function documentRow(stitched) {
  const lines = stitched.text.trimEnd().split("\n");
  const item = row(stitched, stitched.title ?? lines.find((line) => line.trim()));
  const details = element("details");
  details.append(element("summary", `${lines.length} lines`), element("pre", stitched.text));
  details.onclick = (event) => event.stopPropagation();
  item.append(details);
  return item;
}

/** Gives a tab to each list that has anything in it, and opens the first. */
function showStory() {
  part("trouble").append(...session.trouble.map((it) => row({ ...it, text: it.lines.join("\n") })));
  const sections = session.outline.length > 1 ? session.outline : [];
  part("outline").append(...sections.map((it) => row({ ...it, text: it.title ?? "" })));
  part("documents").append(...session.documents.map(documentRow));
  const all = ["trouble", "outline", "documents"].map(part);
  const tabs = all.filter((list) => list.children.length > 0).map((list) => {
    const tab = element("button", `${list.ariaLabel} (${list.children.length})`);
    Object.assign(tab, { id: `${list.id}-tab`, role: "tab" });
    tab.onclick = () => {
      all.forEach((other) => other.hidden = other !== list);
      tabs.forEach((other) => other.ariaSelected = String(other === tab));
    };
    return tab;
  });
  part("story").firstElementChild?.append(...tabs);
  part("story").hidden = tabs.length === 0;
  tabs[0]?.click();
}

/** @param {Span} span */
function boxNow(span) {
  return span.moves?.findLast((move) => move.time <= now)?.box ?? span.box;
}

/**
 * Outlines a line in the picture, if it is there now.
 * @param {Line | Span | undefined} line
 */
function point(line) {
  const box = line && "box" in line && listed.includes(line) ? boxNow(line) : undefined;
  part("spot").hidden = !box?.[2];
  const [left, top, width, height] = (box ?? []).map((value, at) => `${100 * value / session.size[at % 2]}%`);
  Object.assign(part("spot").style, { left, top, width, height });
}

/**
 * Pane by pane, row by row.
 * @param {Span} a
 * @param {Span} b
 */
function readingOrder(a, b) {
  const [[ax, ay, , ah], [bx, by, , bh]] = [boxNow(a), boxNow(b)];
  const down = ay + ah / 2 - by - bh / 2;
  if (Math.abs(a.pane[0] - b.pane[0]) > SAME_EDGE) return a.pane[0] - b.pane[0];
  return Math.abs(down) > Math.min(ah, bh) / 2 ? down : ax - bx;
}

function showScreenText() {
  const time = Math.min(now, end - NUDGE / 2);
  const showing = session.text.filter((span) => span.start <= time && time < span.end).sort(readingOrder);
  if (showing.length === listed.length && showing.every((span, at) => span === listed[at])) return;
  listed = showing;
  const rows = showing.map((span) => row(span));
  rows.forEach((row, at) => row.classList.toggle("pane", showing[at].pane[0] - showing[at - 1]?.pane[0] > SAME_EDGE));
  part("screen").replaceChildren(...rows);
  point(undefined);
}

/**
 * @param {HTMLElement} list
 * @param {number} at
 */
function highlight(list, at) {
  const row = /** @type {HTMLElement | undefined} */ (list.children[at]);
  if (row?.classList.contains("current")) return;
  list.querySelector(".current")?.classList.remove("current");
  row?.classList.add("current");
  if (row) list.scrollTop = row.offsetTop - (list.clientHeight - row.offsetHeight) / 2;
}

function show() {
  part("head").style.left = place(now);
  part("clock").textContent = part("timeline").ariaValueText = `${stamp(now)} / ${stamp(end)}`;
  const frame = session.frames.findLast((frame) => frame.time <= now) ?? session.frames[0];
  if (!hasVideo && frame && still.getAttribute("src") !== frame.url) still.src = frame.url;
  showScreenText();
  highlight(part("outline"), session.outline.findLastIndex((section) => section.start <= now));
  highlight(part("speech"), session.speech.findLastIndex((line) => line.start <= now));
}

/** @param {number} time */
function seek(time) {
  now = Math.max(start, Math.min(end, time + NUDGE));
  if (hasVideo) video.currentTime = now;
  show();
}

/** @param {boolean} shouldPlay */
function play(shouldPlay) {
  if (shouldPlay && now >= end) seek(start);
  isPlaying = shouldPlay;
  part("play").textContent = isPlaying ? "Pause" : "Play";
  if (!isPlaying) video.pause();
  else if (hasVideo) video.play().catch(() => play(false));
}

let lastTick = performance.now();

/** @param {number} tick */
function advance(tick) {
  if (isPlaying) {
    now = Math.min(end, hasVideo ? (video.ended ? end : video.currentTime) : now + (tick - lastTick) / 1000);
    if (now >= end) play(false);
    show();
  }
  lastTick = tick;
  requestAnimationFrame(advance);
}

/** @param {string} reason */
function useFrames(reason) {
  hasVideo = false;
  video.pause();
  video.hidden = true;
  still.hidden = session.frames.length === 0;
  Object.assign(part("notice"), { hidden: false, textContent: `${reason}, so the kept frames are shown.` });
  show();
}

function search() {
  const words = fold(find.value).split(/\s+/).filter(Boolean);
  const found = findable.filter(({ folded }) => words.length && words.every((word) => folded.includes(word)));
  [matches, match] = [found.slice(0, MOST_MATCHES).map(({ line }) => line), -1];
  const more = found.length > matches.length ? `, the first ${matches.length} shown` : "";
  part("results").hidden = words.length === 0;
  part("count").textContent = `${found.length} ${found.length === 1 ? "match" : "matches"}${more}`;
  part("matches").replaceChildren(...matches.map((line) => row(line)));
  part("hits").replaceChildren(...matches.map((line) => mark(line.start, "hit")));
}

/** @param {number} step */
function goToMatch(step) {
  if (matches.length === 0) return;
  match = (Math.max(match + step, -1) + matches.length) % matches.length;
  seek(matches[match].start);
  highlight(part("matches"), match);
  point(matches[match]);
}

/** @param {number} step */
function stepFrame(step) {
  play(false);
  const fps = session.fps ?? 30;
  if (hasVideo) seek((Math.floor(now * fps) + step) / fps);
  else goToNearest(session.frames, step);
}

/**
 * @param {{time: number}[]} stops
 * @param {number} step
 */
function goToNearest(stops, step) {
  const stop = step > 0 ? stops.find(({ time }) => time > now) : stops.findLast(({ time }) => time < now - 2 * NUDGE);
  if (stop) seek(stop.time);
}

function switchTheme() {
  const style = document.documentElement.style;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
}

/** @type {Record<string, (event: KeyboardEvent) => void>} */
const KEYS = {
  " ": () => play(!isPlaying),
  ArrowLeft: () => seek(now - NUDGE - 5),
  ArrowRight: () => seek(now - NUDGE + 5),
  Home: () => seek(start),
  End: () => seek(end),
  ",": () => stepFrame(-1),
  ".": () => stepFrame(1),
  "[": () => goToNearest(marks, -1),
  "]": () => goToNearest(marks, 1),
  "/": () => find.select(),
  t: switchTheme,
  Enter: (event) => goToMatch(event.shiftKey ? -1 : 1),
  Escape: () => {
    find.value = "";
    find.blur();
    search();
  },
};

document.onkeydown = (event) => {
  const isTyping = event.target === find && (event.isComposing || !["Enter", "Escape"].includes(event.key));
  const isPressing = event.target instanceof Element && event.target.matches("button, summary") &&
    event.key === "Enter";
  const isShortcut = event.metaKey || event.ctrlKey !== event.altKey;
  if (isTyping || isPressing || isShortcut || !Object.hasOwn(KEYS, event.key)) return;
  event.preventDefault();
  KEYS[event.key](event);
};

part("timeline").onpointerdown = part("timeline").onpointermove = (event) => {
  if (event.buttons !== 1) return;
  const { left, width } = part("timeline").getBoundingClientRect();
  // A brief event is too short to hit by position.
  const marked = /** @type {HTMLElement} */ (event.target).dataset.time;
  seek(marked ? Number(marked) : start + (end - start) * (event.clientX - left) / width);
};
part("play").onclick = part("picture").onclick = () => play(!isPlaying);
part("theme").onclick = switchTheme;
find.oninput = search;

const UNPLAYABLE = "This browser cannot play the video";
video.onerror = () => useFrames(UNPLAYABLE);
// With sound that it knows and a picture that it does not, a browser plays the sound without a word.
video.onloadedmetadata = () =>
  session.size[0] > 0 && video.videoWidth === 0 ? useFrames(UNPLAYABLE) : seek(now - NUDGE);

document.title = part("title").textContent = session.title;
part("picture").style.setProperty("--shape", String(session.size[0] / session.size[1] || 16 / 9));
part("marks").replaceChildren(...marks.map(({ time, kind }) => mark(time, kind)));
session.speech.forEach((line) => part("speech").append(row(line)));
showStory();
part("said").hidden = session.speech.length === 0;
part("seen").hidden = session.frames.length === 0;
if (session.video) video.src = session.video;
else useFrames(session.lack ?? UNPLAYABLE);
show();
requestAnimationFrame(advance);
