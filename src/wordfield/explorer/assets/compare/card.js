// The evidence for one word's shift.

import { byId, counted, el, fill, percent } from "../page/dom.js";
import { latest } from "../page/latest.js";
import { closableHeading, note, part, passageList, senseCell, wordRun } from "../page/parts.js";

/** @import { SenseShift, ShiftCard, Sides } from "../data/types.js" */
/** @import { Page } from "../page/app.js" */

/** @typedef {{word: string, question: Sides, sides: string[], drawn: string[]}} Question `drawn` have arrows */

/**
 * Returns the function that loads a word's card.
 * @param {Page} page @param {(word: string, senses: SenseShift[]) => void} mark
 */
export function mountShiftCard(page, mark) {
  const { source, store } = page;
  const panel = byId("shift");
  /** @param {string} moved */
  const choose = (moved) => store.set({ moved });
  /** @param {string} word */
  const heading = (word) =>
    closableHeading(el("h2", { class: "headword", dir: "auto" }, word), () => choose(""));
  const shares = el("div");
  const loadSenses = latest(shares, {
    ask: async (/** @type {Question | null} */ asked) =>
      asked ? source.ask("shiftSenses", { word: asked.word, ...asked.question }) : [],
    show(senses, asked) {
      fill(shares, asked && senses.length > 1 && senseTable(senses, asked.sides));
      if (asked && senses.length > 1) mark(asked.word, senses);
    },
    fail: (message) => fill(shares, note(message)),
  });
  return latest(panel, {
    ask: async (/** @type {Question | null} */ asked) =>
      asked?.word ? source.ask("shift", { word: asked.word, ...asked.question }) : null,
    subject: (asked) => asked?.word,
    show(card, asked) {
      mark(card?.row.word ?? "", []);
      fill(shares);
      loadSenses(card && asked && { ...asked, word: card.row.word });
      if (!card || !asked) return fill(panel);
      const [{ word }, { sides, drawn }] = [card.row, asked];
      const unlisted = `It is not among the first ${drawn.length} words, so it has no arrow.`;
      fill(
        panel,
        heading(word),
        !drawn.includes(word) && note(unlisted),
        ...describe(card, shares, sides, choose),
      );
    },
    fail(message) {
      mark("", []);
      loadSenses(null);
      fill(panel, heading(store.state.moved), note(message));
    },
  });
}

/** @param {ShiftCard} card @param {Node} shares @param {string[]} sides @param {(word: string) => void} choose */
function describe({ row, neighbours, passages }, shares, sides, choose) {
  const verdict = row.significant ? "more than chance" : "within chance";
  return [
    note(`Shift ${row.shift.toFixed(2)}: ${verdict} (q = ${row.q.toPrecision(2)}).`),
    shares,
    ...sides.map((name, i) =>
      part(
        `${name} · ${counted(row.counts[i], "time")}`,
        wordRun(neighbours[i], choose),
        passageList(passages[i]),
      ),
    ),
  ];
}

/** @param {SenseShift[]} senses @param {string[]} sides */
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
