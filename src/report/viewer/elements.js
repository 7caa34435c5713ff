// Makes and finds elements. Text from the video reaches the page only through `textContent`, so it stays text.

/** @param {string} id */
export const part = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * @param {string} tag
 * @param {string} text
 */
export function element(tag, text = "") {
  return Object.assign(document.createElement(tag), { textContent: text });
}

/**
 * Shows one of our own messages, with what stands between backticks as code.
 * @param {string} id
 * @param {string} text
 */
export function say(id, text) {
  const place = part(id);
  if (place.dataset.text === text) return;
  place.dataset.text = text;
  place.hidden = text === "";
  place.replaceChildren(
    ...text.split(/(?<!`)(`+)(?!`) ?(.+?) ?\1(?!`)/).map((piece, at) => [piece, "", element("code", piece)][at % 3]),
  );
}
