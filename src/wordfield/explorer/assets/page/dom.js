// Building the page. Strings become text nodes and nothing parses markup, so a book's text
// or a file's name can only ever be text.

/** @typedef {Node | string | null | false | undefined} Child */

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
 * Replace an element's children, leaving out the absent ones.
 * @param {Element} node
 * @param {...Child} children
 */
export function fill(node, ...children) {
  node.replaceChildren(.../** @type {(Node | string)[]} */ (children.filter(Boolean)));
}

/**
 * Bring a part of a side column into sight. On a phone the whole page would move, so it stays.
 * @param {Element} node
 */
export function reveal(node) {
  const column = node.closest("aside");
  if (column && column.scrollHeight > column.clientHeight)
    node.scrollIntoView({ block: "nearest" });
}

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} id */
export const inputById = (id) => /** @type {HTMLInputElement} */ (byId(id));

/** @param {number} value */
export const integer = (value) => value.toLocaleString("en");

/** @param {number} share */
export const percent = (share) => `${(100 * share).toFixed(share > 0 && share < 0.095 ? 1 : 0)}%`;

/** @param {number} value @param {number} [digits] */
export const decimal = (value, digits = 2) =>
  value
    .toFixed(digits)
    .replace(/^-(?=[0.]*$)/, "")
    .replace("-", "−");

/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${integer(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @param {unknown} error */
export const reason = (error) => (error instanceof Error ? error.message : String(error));
