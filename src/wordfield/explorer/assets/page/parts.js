// Pieces that the panels of every view share.

import { el, integer, listed } from "./dom.js";

/** @import { Child } from "./dom.js" */
/** @import { Named, Passage, Scored } from "../data/types.js" */
/** @typedef {(word: string) => void} Choose */

const [MOST_BARS, MOST_FORMS] = [15, 30];

/** @param {string} text */
export const note = (text) => el("p", { class: "note" }, text);

/** @param {string} deed */
export const needsServer = (deed) =>
  `A saved page cannot ${deed}. For that, run “wordfield explore” on the model.`;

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
 * Labelled bars, each filled to its `share`. Of very many, the longest are shown.
 * @param {{label: string, share: number, value: string, colour: string}[]} rows
 */
export function bars(rows) {
  const many = rows.length > MOST_BARS;
  const shown = many ? rows.toSorted((a, b) => b.share - a.share).slice(0, MOST_BARS) : rows;
  const made = shown.map(({ label, share, value, colour }) => {
    const filled = el("span");
    filled.style.width = `${100 * share}%`;
    filled.style.setProperty("--hue", colour);
    return el(
      "div",
      { class: "bar" },
      el("bdi", { class: "name" }, label),
      el("span", { class: "track" }, filled),
      el("span", { class: "number" }, value),
    );
  });
  const rest =
    many && note(`The highest ${MOST_BARS} of ${integer(rows.length)}. The CSV has all.`);
  return el("div", { class: "bars" }, ...made, rest);
}

/** @param {Pick<Passage, "work" | "place" | "details">} passage */
export const citation = ({ work, place, details }) =>
  el(
    "cite",
    {},
    el("bdi", {}, work),
    ", ",
    el("bdi", {}, place),
    details && !work.includes(details) && el("bdi", {}, ` · ${details}`),
  );

/** @param {Passage} passage */
export const quotation = ({ before, word, after }) =>
  el(
    "p",
    { dir: "auto" },
    before && `…${before}`,
    el("mark", {}, word),
    after.replace(/\p{L}$/u, "$&…"),
  );

/** @param {Passage[]} passages @param {(passage: Passage) => Child} [tags] */
export function passageList(passages, tags) {
  const items = passages.map((passage) =>
    el("li", {}, quotation(passage), el("div", {}, citation(passage), tags?.(passage))),
  );
  return el("ul", { class: "passages" }, ...items);
}

/** @param {string} key of a sense */
export const letter = (key) => key.slice(key.lastIndexOf("/") + 1);

/** Buttons keep their places while edits change which sense is commonest. @param {Named[]} senses */
export const byLetter = (senses) => senses.toSorted((a, b) => a.key.localeCompare(b.key));

/** @param {string} key of a sense */
export const badge = (key) => el("span", { class: "badge" }, letter(key));

/** The cell that names a sense in a table. @param {string} key @param {string} label */
export const senseCell = (key, label) =>
  el("td", { class: "label" }, el("span", { class: "named" }, badge(key), el("bdi", {}, label)));

/** The forms that matched a query, unless it is one plain word. @param {string} query @param {Scored[]} forms */
export function formsNote(query, forms) {
  if (forms.every(([form]) => form === query)) return null;
  const counts = forms.map(([form, count]) => `${form} (${integer(count)})`);
  return el("p", { class: "note forms" }, `Matched: ${listed(counts, MOST_FORMS)}.`);
}

/** @param {string} text @param {() => void} onclick @param {string} [key] see `fill` */
export const link = (text, onclick, key = text) =>
  el("button", { class: "link", type: "button", "data-key": key, onclick }, text);

/** A panel's own downloads. @param {(kind: string) => void} save @param {Child} [before] */
export const downloads = (save, before) =>
  el(
    "p",
    { class: "note downloads" },
    before,
    ...["CSV", "Methods"].map((name) =>
      el(
        "button",
        { class: `link ${name.toLowerCase()}`, onclick: () => save(name.toLowerCase()) },
        `↓ ${name}`,
      ),
    ),
  );

/** @param {Child} title @param {() => void} close */
export const closableHeading = (title, close) =>
  el(
    "div",
    { class: "heading" },
    title,
    el("button", { class: "quiet close", "aria-label": "Close", onclick: close }, "×"),
  );
