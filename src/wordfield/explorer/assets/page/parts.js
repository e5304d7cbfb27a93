// Pieces that the panels of every view share.

import { el, integer } from "./dom.js";

/** @import { Child } from "./dom.js" */
/** @import { Passage, Scored } from "../data/types.js" */
/** @typedef {(word: string) => void} Choose */

/** @param {string} text */
export const note = (text) => el("p", { class: "note" }, text);

/** @param {string} title @param {...Child} children */
export const part = (title, ...children) => el("div", {}, el("h3", {}, title), ...children);

/** @param {string} word @param {Choose} choose */
export const wordButton = (word, choose) =>
  el("button", { class: "word", dir: "auto", onclick: () => choose(word) }, word);

/** @param {string[]} words @param {Choose} choose */
export const wordRun = (words, choose) =>
  el("p", { class: "words" }, ...words.map((word) => wordButton(word, choose)));

/**
 * Words with a number each.
 * @param {Scored[]} scored
 * @param {(value: number) => string} format
 * @param {Choose} choose
 */
export function scoredList(scored, format, choose) {
  const items = scored.map(([word, value]) =>
    el("li", {}, wordButton(word, choose), el("span", { class: "number" }, format(value))),
  );
  return el("ol", { class: "scored" }, ...items);
}

/**
 * A labelled bar, filled to `share`.
 * @param {{label: Child, share: number, value: string, colour: string}} row
 */
export function bar({ label, share, value, colour }) {
  const filled = el("span");
  filled.style.width = `${100 * share}%`;
  filled.style.setProperty("--hue", colour);
  return el(
    "div",
    { class: "bar" },
    el("span", { class: "name" }, label),
    el("span", { class: "track" }, filled),
    el("span", { class: "number" }, value),
  );
}

/** @param {Passage[]} passages */
export function passageList(passages) {
  const items = passages.map(({ book, line, before, word, after }) =>
    el(
      "li",
      {},
      el(
        "p",
        { dir: "auto" },
        before && `…${before}`,
        el("mark", {}, word),
        after.replace(/\p{L}$/u, "$&…"),
      ),
      el("cite", {}, el("bdi", {}, book), `, line ${integer(line)}`),
    ),
  );
  return el("ul", { class: "passages" }, ...items);
}

/** @param {Child} title @param {() => void} close */
export const closableHeading = (title, close) =>
  el(
    "div",
    { class: "heading" },
    title,
    el("button", { class: "quiet close", "aria-label": "Close", onclick: close }, "×"),
  );
