// The evidence for one word's shift.

import { byId, counted, el, fill, percent } from "../page/dom.js";
import { latest } from "../page/latest.js";
import { closableHeading, note, part, passageList, senseCell, wordRun } from "../page/parts.js";

/** @import { ShiftCard, Sides } from "../data/types.js" */
/** @import { Page } from "../page/app.js" */

/** @typedef {{word: string, question: Sides, sides: string[], drawn: string[]}} Question `drawn` have arrows */

/**
 * Returns the function that loads a word's card.
 * @param {Page} page @param {(card: ShiftCard | null) => void} mark
 */
export function mountShiftCard(page, mark) {
  const { source, store } = page;
  const panel = byId("shift");
  /** @param {string} moved */
  const choose = (moved) => store.set({ moved });
  /** @param {string} word */
  const heading = (word) =>
    closableHeading(el("h2", { class: "headword", dir: "auto" }, word), () => choose(""));
  return latest(panel, {
    ask: async (/** @type {Question | null} */ asked) =>
      asked?.word ? source.ask("shift", { word: asked.word, ...asked.question }) : null,
    subject: (asked) => asked?.word,
    show(card, asked) {
      mark(card);
      if (!card || !asked) return fill(panel);
      const [{ word }, { sides, drawn }] = [card.row, asked];
      const unlisted = `It is not among the ${drawn.length} largest shifts, so it has no arrow.`;
      fill(
        panel,
        heading(word),
        !drawn.includes(word) && note(unlisted),
        ...describe(card, sides, choose),
      );
    },
    fail(message) {
      mark(null);
      fill(panel, heading(store.state.moved), note(message));
    },
  });
}

/** @param {ShiftCard} card @param {string[]} sides @param {(word: string) => void} choose */
function describe({ row, neighbours, passages, senses }, sides, choose) {
  const verdict = row.significant ? "more than chance" : "within chance";
  return [
    note(`Shift ${row.shift.toFixed(2)}: ${verdict} (q = ${row.q.toPrecision(2)}).`),
    senses.length > 1 && senseTable(senses, sides),
    ...sides.map((name, i) =>
      part(
        `${name} · ${counted(row.counts[i], "time")}`,
        wordRun(neighbours[i], choose),
        passageList(passages[i]),
      ),
    ),
  ];
}

/** @param {ShiftCard["senses"]} senses @param {string[]} sides */
function senseTable(senses, sides) {
  const head = el(
    "tr",
    {},
    el("th", {}, el("h3", {}, "Senses")),
    ...sides.map((name) => el("th", { class: "number" }, name)),
  );
  const rows = senses.map(({ key, label, shares }) =>
    el(
      "tr",
      {},
      senseCell(key, label),
      ...shares.map((share) => el("td", { class: "number" }, percent(share))),
    ),
  );
  return el("table", {}, head, ...rows);
}
