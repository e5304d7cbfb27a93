// What the map knows about one word.

import { byId, counted, decimal, el, fill, integer, percent, sum } from "../page/dom.js";
import { latest } from "../page/latest.js";
import { bars, closableHeading, link, note, part, passageList, scoredList } from "../page/parts.js";

/** @import { WordCard } from "../data/types.js" */
/** @import { Page } from "../page/app.js" */
/** @import { State } from "../page/state.js" */

/**
 * Returns the function that loads the card of a state's word.
 * @param {Page} page @param {(card: WordCard | null) => void} highlight
 */
export function mountCard(page, highlight) {
  const { source, store, shelf } = page;
  const panel = byId("word");
  /** @param {string} word */
  const heading = (word) =>
    closableHeading(el("h2", { class: "headword", dir: "auto" }, word), () =>
      store.set({ word: "" }),
    );
  return latest(panel, {
    ask: async (/** @type {State} */ state) => {
      const { word, order, weighting } = state;
      const books = shelf.enabled(state);
      return word ? source.ask("word", { word, order, weighting, books }) : null;
    },
    subject: (state) => state.word,
    show(card, state) {
      fill(panel, ...(card ? [heading(card.word), ...describe(page, card, state)] : []));
      highlight(card);
    },
    fail(message) {
      fill(panel, heading(store.state.word), note(message));
      highlight(null);
    },
  });
}

/**
 * What a card's two lists are called, in the page and as columns. A saved page holds them only
 * for all the books.
 * @param {Page} page @param {State} state
 */
export function listTitles({ summary, shelf }, state) {
  const ofAll = summary.saved && shelf.describe(state) !== "all";
  const [title, column] = ofAll ? [", in all the books", "_in_all_books"] : ["", ""];
  const { order } = state;
  return {
    next: (order === 1 ? "Next words" : `Within ${order} words`) + title,
    neighbours: `Neighbours${title}`,
    columns: [order === 1 ? "share_of_next_words" : `share_within_${order}_words`, "cosine"].map(
      (name) => name + column,
    ),
  };
}

/** @param {Page} page @param {WordCard} card @param {State} state */
function describe(page, card, state) {
  const [{ store }, titles] = [page, listTitles(page, state)];
  const total = sum(card.counts.map(([, count]) => count));
  if (!total) return [note("It does not occur in the books that are switched on.")];
  /** @param {string} word */
  const choose = (word) => store.set({ word });
  const toField = () => store.set({ view: "field", field: card.word });
  return [
    el(
      "p",
      { class: "note" },
      `${counted(total, "occurrence")} · `,
      link("see its senses", toField),
    ),
    groupRates(page, card),
    el(
      "div",
      { class: "columns" },
      part(titles.next, scoredList(card.next, percent, choose)),
      part(titles.neighbours, scoredList(card.neighbours, decimal, choose)),
    ),
    card.passages.length > 0 && part("Passages", passageList(card.passages)),
  ];
}

/**
 * A word's uses per million words in the enabled books of each group.
 * @param {Page} page @param {WordCard} card
 */
export function rates({ summary, store, shelf }, card) {
  const [on, counts] = [shelf.on(store.state), new Map(card.counts)];
  return summary.groups.flatMap(({ name, colour, books }, i) => {
    const tokens = sum(books.map((book) => (on.has(book) ? summary.books[book].tokens : 0)));
    const count = counts.get(i) ?? 0;
    return tokens ? { name, colour, count, rate: (1e6 * count) / tokens } : [];
  });
}

/** @param {Page} page @param {WordCard} card */
function groupRates(page, card) {
  const found = rates(page, card);
  const most = found.reduce((most, { rate }) => Math.max(most, rate), 0);
  const rows = found.map(({ name, colour, count, rate }) => ({
    label: name,
    colour,
    share: rate / most,
    value: `${integer(Math.round(rate))} (${integer(count)})`,
  }));
  return part("Uses per million words (and count)", bars(rows));
}
