// The field view's questions, worked out in the page from the saved parameters.

import { fromRanges } from "../page/ranges.js";
import { best, Fields } from "./fields.js";
import { findPeaks } from "./peaks.js";
import { weightedWords } from "./phrases.js";

/** @import { Parameters } from "./fields.js" */
/** @import { Lexicon } from "./lexicon.js" */
/** @import { FieldCard, Plane, Scored, Senses, Summary } from "./types.js" */

/** @typedef {Parameters & {plane: Plane, inSentence: Float32Array, senses: Senses[]}} SavedFields */

const [NEAREST, RESPONDING, MOST_TERMS] = [10, 10, 60];

/** @param {SavedFields} saved @param {Summary} summary @param {Lexicon} lexicon */
export function fieldAnswers(saved, { words, groups, books }, lexicon) {
  const fields = new Fields(saved);

  /** @param {string} text */
  function read(text) {
    const terms = weightedWords(text, lexicon, saved.inSentence);
    if (terms.length <= MOST_TERMS) return terms;
    throw new Error(`That is ${terms.length} words. Keep it to ${MOST_TERMS}.`);
  }

  return {
    plane: () => ({ ...saved.plane, withSenses: saved.senses.map(({ word }) => word) }),

    /** @param {{text: string}} question @returns {FieldCard} */
    field({ text }) {
      const terms = read(text);
      const [field, scores] = [fields.sum(terms), fields.scores(terms)];
      const peaks = findPeaks(fields, words, field, scores, saved.plane.frame);
      const nearest = best(scores, NEAREST + terms.length).filter((word) =>
        terms.every(([id]) => id !== word),
      );
      return {
        word: terms.length === 1 ? words[terms[0][0]] : "",
        field,
        peaks,
        nearest: nearest.slice(0, NEAREST).map((id) => [words[id], scores[id]]),
      };
    },

    /** @param {{first: string, second: string}} question */
    similarity: ({ first, second }) => fields.similarity(read(first), read(second)),

    /** @param {{x: number, y: number}} question @returns {Scored[]} */
    responding({ x, y }) {
      const values = words.map((_, id) => fields.value(id, x, y));
      return best(values, RESPONDING).map((id) => [words[id], values[id]]);
    },

    /** @param {{word: string, books: string}} question @returns {Senses} */
    senses({ word, books: enabled }) {
      const found = saved.senses.find((senses) => senses.word === word);
      if (!found) {
        const held = saved.senses.slice(0, 8).map((senses) => senses.word);
        const some = `only those of its most ambiguous words, such as ${held.join(", ")}`;
        throw new Error(`This saved page holds ${held.length ? some : "no senses"}.`);
      }
      const on = fromRanges(enabled, books.length);
      const names = new Set([...on].map((book) => books[book].name));
      const senses = found.senses.map((sense) => ({
        ...sense,
        counts: sense.counts.map((count, group) => (on.has(groups[group].books[0]) ? count : 0)),
        passages: sense.passages.filter(({ book }) => names.has(book)),
      }));
      return { ...found, senses };
    },
  };
}
