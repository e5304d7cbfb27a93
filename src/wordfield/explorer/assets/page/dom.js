// Building the page. Strings become text nodes and nothing parses markup, so a book's text
// or a file's name can only ever be text.

/** @typedef {Node | string | null | false | undefined} Child */

const SHARE_REVEALED = 0.45;

/**
 * An element with attributes, `on…` listeners and children.
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Record<string, string | boolean | ((event: Event) => void)>} attributes
 * @param {...Child} children
 */
export function el(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name.slice(2), value);
    else if (typeof value === "boolean") node.toggleAttribute(name, value);
    else node.setAttribute(name, value);
  }
  fill(node, ...children);
  return node;
}

/**
 * Replace an element's children, leaving out the absent ones. The keyboard's focus passes to
 * the new element that has the old one's `data-key`.
 * @param {Element} node
 * @param {...Child} children
 */
export function fill(node, ...children) {
  const key =
    node.contains(document.activeElement) && document.activeElement?.getAttribute("data-key");
  node.replaceChildren(.../** @type {(Node | string)[]} */ (children.filter(Boolean)));
  const heir = key && node.querySelector(`[data-key="${CSS.escape(key)}"]`);
  // It may be in a part that is yet to be opened.
  if (heir instanceof HTMLElement) queueMicrotask(() => heir.focus({ preventScroll: true }));
}

/**
 * Bring a result into sight by the least scroll. Where the whole page scrolls, only so much of it
 * is brought that the figure above stays in sight too.
 * @param {Element} node
 */
export function reveal(node) {
  if (!node.checkVisibility()) return;
  const column = node.closest("aside");
  const inColumn = column && column.scrollHeight > column.clientHeight;
  const { top, bottom } = inColumn
    ? column.getBoundingClientRect()
    : { top: 0, bottom: innerHeight };
  const place = node.getBoundingClientRect();
  const wanted = Math.min(place.height, (inColumn ? 0.9 : SHARE_REVEALED) * (bottom - top));
  const by = Math.min(place.top - top - 8, Math.max(0, place.top + wanted - bottom));
  (inColumn ? column : window).scrollBy(0, by);
}

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} id */
export const inputById = (id) => /** @type {HTMLInputElement} */ (byId(id));

/** @param {number} value */
export const integer = (value) => value.toLocaleString("en");

/** @param {number} share */
export function percent(share) {
  if (share > 0 && share < 0.0005) return "<0.1%";
  if (share < 1 && share >= 0.995) return ">99%";
  return `${(100 * share).toFixed(share > 0 && share < 0.095 ? 1 : 0)}%`;
}

/** @param {number} value @param {number} [digits] */
export const decimal = (value, digits = 2) =>
  value
    .toFixed(digits)
    .replace(/^-(?=[0.]*$)/, "")
    .replace("-", "−");

/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${integer(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @param {string[]} names @param {number} most */
export const listed = (names, most) =>
  names.slice(0, most).join(", ") +
  (names.length > most ? ` and ${integer(names.length - most)} more` : "");

/** @param {number[]} numbers */
export const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

/** @param {unknown} error */
export const reason = (error) => (error instanceof Error ? error.message : String(error));
