// What the reader must know whatever the view: a line for each kind of news, under the header.

import { byId, el, fill } from "./dom.js";
import { closableHeading } from "./parts.js";

/** @import { Child } from "./dom.js" */

/** @type {Map<string, HTMLElement>} */
const shown = new Map();

/**
 * Show news of a kind in place of the last of that kind. With no message, only that goes.
 * @param {string} kind @param {Child} [message] @param {...Child} rest
 */
export function notify(kind, message, ...rest) {
  if (!message && !shown.has(kind)) return;
  shown.delete(kind);
  const line = message && closableHeading(el("p", {}, message, ...rest), () => notify(kind));
  if (line) shown.set(kind, line);
  fill(byId("notices"), ...[...shown.values()].reverse());
}

/** @type {Set<string>} */
export const generalWarnings = new Set();

/** Warnings about the texts, their grouping or the model. Each comes once. @param {string[]} warnings */
export function warnOfAll(warnings) {
  for (const warning of warnings) {
    if (!generalWarnings.has(warning)) notify(warning, warning);
    generalWarnings.add(warning);
  }
}
