// What stands beside a result: its progress while it is awaited, and then its warnings.

import { el, percent } from "./dom.js";
import { generalWarnings } from "./notices.js";

/** @import { Step } from "../data/types.js" */

/** @type {Map<HTMLElement, string[]>} */
const warned = new Map();

/**
 * Put `remark` in the place of the region's last one of its `kind`.
 * @param {HTMLElement} region @param {string} kind @param {HTMLElement | null} remark
 */
function place(region, kind, remark) {
  region.querySelector(`:scope > .${kind}`)?.remove();
  if (!remark) return;
  remark.classList.add("remark", kind);
  const caption = region.querySelector(":scope > figcaption");
  region.insertBefore(remark, caption ?? region.firstChild);
}

/** @param {HTMLElement} region @param {Step | null} step */
export function showProgress(region, step) {
  const text = step?.stage ? `${step.stage}: ${percent(step.share)}` : "Working…";
  const bar = el("progress", { "aria-label": text, value: !!step?.stage && `${step.share}` });
  place(region, "progress", step && el("div", {}, text, bar));
}

/**
 * A warning that several results in sight share stands only with the first.
 * @param {HTMLElement} region @param {string[]} warnings
 */
export function showWarnings(region, warnings) {
  warned.set(region, warnings);
  const told = new Set(generalWarnings);
  /** @param {HTMLElement} a @param {HTMLElement} b */
  const inPageOrder = (a, b) =>
    a.compareDocumentPosition(b) & Node.DOCUMENT_POSITION_FOLLOWING ? -1 : 1;
  for (const each of [...warned.keys()].sort(inPageOrder)) {
    const own = [...new Set(warned.get(each))].filter((text) => !told.has(text));
    const lines = own.map((text) => el("p", {}, text));
    place(each, "warnings", own.length ? el("div", { role: "status" }, ...lines) : null);
    if (each.checkVisibility()) for (const text of own) told.add(text);
  }
}

/** The warnings in sight, for a download. */
export const warningsShown = () => [
  ...new Set([...warned].flatMap(([region, texts]) => (region.checkVisibility() ? texts : []))),
];
