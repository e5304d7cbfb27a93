// The evidence for one word's shift.

import { byId, counted, el, fill, percent } from "../page/dom.js";
import { latest } from "../page/latest.js";
import { closableHeading, note, part, passageList, wordRun } from "../page/parts.js";

/** @import { ShiftCard } from "../data/types.js" */
/** @import { Page } from "../page/app.js" */
/** @import { Side } from "./sides.js" */

/** @typedef {{word: string, sides: Side[]}} Question */

/**
 * Returns the function that loads a word's card.
 * @param {Page} page
 */
export function mountShiftCard({ source, store }) {
  const panel = byId("shift");
  /** @param {string} word */
  const heading = (word) =>
    closableHeading(el("h2", { class: "headword", dir: "auto" }, word), () =>
      store.set({ moved: "" }),
    );
  /** @param {string} moved */
  const choose = (moved) => store.set({ moved });
  return latest(panel, {
    ask: async (/** @type {Question} */ { word, sides: [a, b] }) =>
      word ? source.ask("shift", { word, a: a.books, b: b.books }) : null,
    show: (card, { sides }) =>
      fill(panel, ...(card ? [heading(card.row.word), ...describe(card, sides, choose)] : [])),
    fail: (message) => fill(panel, heading(store.state.moved), note(message)),
  });
}

/** @param {ShiftCard} card @param {Side[]} sides @param {(word: string) => void} choose */
function describe({ row, neighbours, passages, senses }, sides, choose) {
  const verdict = row.significant ? "more than chance" : "within chance";
  return [
    note(`Shift ${row.shift.toFixed(2)}: ${verdict} (q = ${row.q.toPrecision(2)}).`),
    senses.length > 1 && senseTable(senses, sides),
    ...sides.map(({ name }, i) =>
      part(
        `${name} · ${counted(row.counts[i], "time")}`,
        wordRun(neighbours[i], choose),
        passageList(passages[i]),
      ),
    ),
  ];
}

/** @param {ShiftCard["senses"]} senses @param {Side[]} sides */
function senseTable(senses, sides) {
  const head = el(
    "tr",
    {},
    el("th", {}, el("h3", {}, "Senses")),
    ...sides.map(({ name }) => el("th", { class: "number" }, name)),
  );
  const rows = senses.map(({ label, shares }) =>
    el(
      "tr",
      {},
      el("td", { class: "label" }, label),
      ...shares.map((share) => el("td", { class: "number" }, percent(share))),
    ),
  );
  return el("table", {}, head, ...rows);
}
