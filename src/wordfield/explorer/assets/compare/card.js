// The evidence for one word's shift.

import { byId, counted, el, fill, percent } from "../page/dom.js";
import { latest } from "../page/latest.js";
import { closableHeading, note, part, passageList, senseCell, wordRun } from "../page/parts.js";

/** @import { SenseShift, ShiftCard, Sides } from "../data/types.js" */
/** @import { Page } from "../page/app.js" */

/** @typedef {{word: string, question: Sides, sides: string[], drawn: string[]}} Question `drawn` have arrows */

const SIDES = /** @type {const} */ (["a", "b"]);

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
      mark(card?.word ?? "", []);
      fill(shares);
      loadSenses(card && asked && { ...asked, word: card.word });
      if (!card || !asked) return fill(panel);
      const [{ word }, { sides, drawn }] = [card, asked];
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
function describe(card, shares, sides, choose) {
  const verdict = card.significant ? "more than chance" : "within chance";
  return [
    note(`Shift ${card.shift.toFixed(2)}: ${verdict} (q = ${card.q.toPrecision(2)}).`),
    shares,
    ...SIDES.map((side, i) =>
      part(
        `${sides[i]} · ${counted(card[`count_${side}`], "time")}`,
        wordRun(card[`neighbours_${side}`], choose),
        passageList(card[`passages_${side}`]),
      ),
    ),
  ];
}

/** @param {SenseShift[]} senses @param {string[]} sides */
function senseTable(senses, sides) {
  const head = el(
    "tr",
    {},
    el("th", {}, el("h3", {}, senses[0].sampled ? "Senses, in a sample" : "Senses")),
    ...sides.map((name) => el("th", { class: "number" }, name)),
  );
  const rows = senses.map(({ key, label, share_a, share_b }) =>
    el(
      "tr",
      {},
      senseCell(key, label),
      ...[share_a, share_b].map((share) => el("td", { class: "number" }, percent(share))),
    ),
  );
  return el("table", {}, head, ...rows);
}
