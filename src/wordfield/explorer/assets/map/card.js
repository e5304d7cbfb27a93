// What the map knows about one word.

import { byId, counted, decimal, el, fill, integer, percent } from "../page/dom.js";
import { latest } from "../page/latest.js";
import { bar, closableHeading, note, part, passageList, scoredList } from "../page/parts.js";
import { fromRanges } from "../page/ranges.js";

/** @import { WordCard } from "../data/types.js" */
/** @import { Page } from "../page/app.js" */
/** @import { State } from "../page/state.js" */

/**
 * Returns the function that loads the card of a state's word.
 * @param {Page} page @param {(card: WordCard | null) => void} highlight
 */
export function mountCard(page, highlight) {
  const { source, store, enabled } = page;
  const panel = byId("word");
  /** @param {string} word */
  const heading = (word) =>
    closableHeading(el("h2", { class: "headword", dir: "auto" }, word), () =>
      store.set({ word: "" }),
    );
  return latest(panel, {
    ask: async (/** @type {State} */ state) => {
      const { word, order, weighting } = state;
      return word ? source.ask("word", { word, order, weighting, books: enabled(state) }) : null;
    },
    show(card) {
      fill(panel, ...(card ? [heading(card.word), ...describe(page, card)] : []));
      highlight(card);
    },
    fail(message) {
      fill(panel, heading(store.state.word), note(message));
      highlight(null);
    },
  });
}

/** @param {Page} page @param {WordCard} card */
function describe(page, card) {
  const { store } = page;
  const total = card.counts.reduce((sum, count) => sum + count, 0);
  if (!total) return [note("It does not occur in the books that are switched on.")];
  /** @param {string} word */
  const choose = (word) => store.set({ word });
  const toField = () => store.set({ view: "field", field: card.word, sense: 0 });
  return [
    el(
      "p",
      { class: "note" },
      `${counted(total, "occurrence")} · `,
      el("button", { class: "link", onclick: toField }, "see its field"),
    ),
    el("div", { class: "bars" }, ...countBars(page, card)),
    el(
      "div",
      { class: "columns" },
      part("Next words", scoredList(card.next, percent, choose)),
      part("Neighbours", scoredList(card.neighbours, decimal, choose)),
    ),
    page.summary.saved &&
      store.state.off !== "" &&
      note("In a saved page, these two lists are those of all the books."),
    card.passages.length > 0 && part("Passages", passageList(card.passages)),
  ];
}

/** @param {Page} page @param {WordCard} card */
function countBars({ summary, store }, { counts }) {
  const off = fromRanges(store.state.off, summary.books.length);
  const most = Math.max(...counts);
  return summary.groups.map(
    ({ name, colour, books }, i) =>
      books.some((book) => !off.has(book)) &&
      bar({ label: name, colour, share: counts[i] / most, value: integer(counts[i]) }),
  );
}
