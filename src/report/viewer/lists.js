// The focus and the scrolling of lists.

import { part } from "./elements.js";

/** A list follows the play head again this many milliseconds after it was last scrolled by hand. */
const SCROLL_PAUSE = 4000;

/** `clicked` has the focus only because it was clicked, so it leaves Space and Enter to the page. */
export const mouse = { clicked: /** @type {Element | null} */ (null) };
/** @type {WeakMap<Element, number>} When each list was last scrolled by hand. */
const scrolled = new WeakMap();

/**
 * Makes `stop` the one place in `group` that Tab stops at. The arrows reach the others.
 * @param {Element} group
 * @param {Element | null} stop
 */
function setTabStop(group, stop) {
  group.querySelectorAll("[tabindex='0']").forEach((other) => other.setAttribute("tabindex", "-1"));
  stop?.setAttribute("tabindex", "0");
}

/**
 * @param {string} id
 * @param {HTMLElement[]} rows
 */
export function fill(id, rows) {
  const [list, all] = [part(id), document.createDocumentFragment()];
  rows.forEach((row) => all.append(row));
  all.querySelectorAll("li, button, summary, pre").forEach((inner) => inner.setAttribute("tabindex", "-1"));
  const { scrollTop } = list;
  list.replaceChildren(all);
  list.scrollTop = scrollTop;
  setTabStop(list, list.firstElementChild);
}

/**
 * @param {HTMLElement} list
 * @param {number} at
 */
export function highlight(list, at) {
  const row = /** @type {HTMLElement | undefined} */ (list.children[at]);
  if (row?.classList.contains("current")) return;
  list.querySelector(".current")?.classList.remove("current");
  row?.classList.add("current");
  if (!row) return;
  if (!list.contains(document.activeElement)) setTabStop(list, row);
  const isInView = row.offsetTop >= list.scrollTop &&
    row.offsetTop + row.offsetHeight <= list.scrollTop + list.clientHeight;
  const isInUse = list.matches(":hover") || performance.now() - (scrolled.get(list) ?? -Infinity) < SCROLL_PAUSE;
  if (isInView || (isInUse && list.id !== "matches")) return;
  list.scrollTop = row.offsetTop - (list.clientHeight - row.offsetHeight) / 2;
}

let isPointing = false;
document.onpointerdown = (event) => {
  isPointing = true;
  mouse.clicked = /** @type {Element} */ (event.target).closest("li, button, summary");
};
document.addEventListener("keydown", () => isPointing = false, { capture: true });
document.addEventListener("focusin", (event) => {
  const target = /** @type {Element} */ (event.target);
  mouse.clicked = isPointing ? target : null;
  const list = target.closest("ol");
  if (list) setTabStop(list, target);
});
document.querySelectorAll("ol").forEach((list) => {
  for (const kind of ["wheel", "touchmove", "pointerdown", "keydown"]) {
    list.addEventListener(kind, () => scrolled.set(list, performance.now()), { passive: true, capture: true });
  }
});
