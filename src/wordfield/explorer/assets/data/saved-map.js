// The map's questions, answered from what a saved page holds.

import { toRanges } from "../page/ranges.js";

/** @import { Lexicon } from "./lexicon.js" */
/** @import { Counts, MapQuestion, Passage, Rung, Scored, Summary, Walk, WordMap } from "./types.js" */

/** @typedef {{ids: ArrayLike<number>, values: ArrayLike<number>}} Table ids are raised by one */
/** @typedef {Pick<WordMap, "xy" | "axes" | "frame"> & {points: number}} State */

/**
 * Lists by selection follow `summary.saved.selections`; `solved` is by "order weighting".
 * @typedef {object} SavedMaps
 * @property {number} size how many of the most frequent words are mapped
 * @property {number} listed the length of a table's row
 * @property {Omit<WordMap, "xy" | "axes" | "frame">[]} points
 * @property {Record<string, {states: State[], neighbours: Table, next: Table}>} solved only the
 *   first weighting has `next`
 * @property {Walk[][][]} walks by selection, then by order from 1
 * @property {Rung[][]} ladders
 * @property {Record<"starts" | "groups" | "values", ArrayLike<number>>} counts
 * @property {Passage[][]} passages
 */

/** @param {SavedMaps} saved @param {Summary} summary @param {Lexicon} lexicon */
export function mapAnswers(saved, summary, lexicon) {
  const selections = summary.saved?.selections ?? [];
  const held = selections.map(toRanges);

  /** @param {string} books */
  function selection(books) {
    if (!books) throw new Error("Every book is off. Switch one on to see its words.");
    if (!held.includes(books))
      throw new Error(
        "This saved page does not hold that set of books. Choose others under Books.",
      );
    return held.indexOf(books);
  }

  /** @param {Table} table @param {number} id @returns {Scored[]} */
  function row({ ids, values }, id) {
    const entries = Array.from({ length: saved.listed }, (_, i) => id * saved.listed + i);
    return entries.filter((at) => ids[at]).map((at) => [summary.words[ids[at] - 1], values[at]]);
  }

  /** @param {number} id @param {Set<number>} on */
  function counts(id, on) {
    const { starts, groups, values } = saved.counts;
    /** @type {Counts} */
    const found = [];
    for (let at = starts[id]; at < starts[id + 1]; at++) {
      if (on.has(summary.groups[groups[at]].books[0])) found.push([groups[at], values[at]]);
    }
    return found;
  }

  return {
    /** @param {MapQuestion} question */
    map({ books, order, weighting }) {
      const state = saved.solved[`${order} ${weighting}`].states[selection(books)];
      if (!state.xy.length) throw new Error("These books are too short for a map.");
      return { ...saved.points[state.points], ...state };
    },

    /** @param {MapQuestion & {word: string}} question */
    word({ word, books, order, weighting }) {
      const id = lexicon.lookup(word);
      if (id >= saved.size) {
        throw new Error(`A saved page maps only the ${saved.size} most frequent words.`);
      }
      const on = new Set(books ? selections[selection(books)] : []);
      const names = new Set([...on].map((book) => summary.books[book].name));
      return {
        id,
        word: summary.words[id],
        counts: counts(id, on),
        next: row(saved.solved[`${order} ${summary.weightings[0]}`].next, id),
        neighbours: row(saved.solved[`${order} ${weighting}`].neighbours, id),
        passages: saved.passages[id].filter(({ book }) => names.has(book)),
      };
    },

    /** @param {{books: string}} question */
    ladder: ({ books }) => saved.ladders[selection(books)],

    /** @param {{books: string, order: number, seed: number}} question */
    walk({ books, order, seed }) {
      const walks = saved.walks[selection(books)][order - 1];
      if (!walks.length) throw new Error("This saved page holds no walk of these books.");
      return walks[(seed - 1) % walks.length];
    },
  };
}
