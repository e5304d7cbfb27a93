// The senses and the trends that a saved page holds.

import { listed } from "../page/dom.js";
import { needsServer } from "../page/parts.js";
import { fromRanges } from "../page/ranges.js";
import { isQuery } from "./lexicon.js";

/** @import { Lexicon } from "./lexicon.js" */
/** @import { Axis, Counts, Passage, Senses, Summary, Trend, TrendRow, Trends } from "./types.js" */

/** The rows of a trend are `numbers`, by period, sense and column. */
/** @typedef {{overview: Trends, words: (Trend & {columns: string[], numbers: Float32Array})[]}} SavedTrends */

export class SavedSenses {
  #byWord;
  #lexicon;

  /** @param {Senses[]} all @param {Lexicon} lexicon */
  constructor(all, lexicon) {
    this.all = all;
    this.#byWord = new Map(all.map((found) => [found.word, found]));
    this.#lexicon = lexicon;
  }

  /** The senses of a word or a query, if the page has them. @param {string} text */
  held(text) {
    if (text.startsWith("case:")) return this.#byWord.get(text);
    const phrase = isQuery(text) ? [] : [this.#lexicon.tokenize(text).join(" ")];
    const spellings = [text, this.#lexicon.normalize(text.trim()), ...phrase];
    return spellings.map((spelling) => this.#byWord.get(spelling)).find(Boolean);
  }

  /** The key that a text spells, if any. A word wins a clash. @param {string} text */
  key(text) {
    const [, word = "", letter = ""] =
      (!this.#lexicon.has(text) && text.trim().match(/^(.*)\/(\w+)$/)) || [];
    return this.held(word)?.senses.find(({ key }) => key.endsWith(`/${letter.toLowerCase()}`))?.key;
  }

  /** The senses of a word or a query, or those that a key is one of. @param {string} text */
  find(text) {
    const found = this.held(this.key(text)?.replace(/\/\w+$/, "") ?? text);
    if (found) return found;
    if (!this.#lexicon.has(text) && (isQuery(text) || this.#lexicon.tokenize(text).length > 1))
      throw new Error(needsServer("find the senses of a new query"));
    const word = this.#lexicon.words[this.#lexicon.lookup(text)];
    const spelled = this.held(word);
    const names = listed([...this.#byWord.keys()], 12) || "no word";
    const covered = `This page holds the senses of ${names}, and not of “${word}”.`;
    if (!spelled) throw new Error(`${covered} ${needsServer("find them")}`);
    return spelled;
  }
}

/**
 * @param {SavedSenses} inventory @param {SavedTrends[]} trends @param {Summary} summary
 * @param {(word: string) => Passage[]} passagesOf for a word of one sense, which has no others
 */
export function senseAnswers(inventory, trends, { books, groups }, passagesOf) {
  /** @param {Axis} axis */
  function along({ over, step, unit, within }) {
    if (unit || within) throw new Error(needsServer("test by another unit or within a column"));
    const held = trends.find(
      ({ overview: { by, bin } }) => (over || by) === by && (step || `${bin}`) === `${bin}`,
    );
    if (held) return held;
    const names = trends.map(({ overview: { by, bin } }) =>
      bin ? `${by} in steps of ${bin}` : by,
    );
    const offer = names.length ? `It holds the trends by ${names.join(", and by ")}.` : "";
    throw new Error(`${needsServer("work out a new trend")} ${offer}`);
  }

  return {
    /** @param {{word: string, books: string}} question @returns {Senses} */
    senses({ word, books: enabled }) {
      const [found, on] = [inventory.find(word), fromRanges(enabled, books.length)];
      if (
        groups.some((group) => group.books.some((book) => on.has(book) !== on.has(group.books[0])))
      )
        throw new Error(needsServer("count single books"));
      const names = new Set([...on].map((book) => books[book].name));
      const within = (/** @type {Counts} */ counts) =>
        counts.filter(([group]) => on.has(groups[group].books[0]));
      const senses = found.senses.map((sense) => ({
        ...sense,
        counts: within(sense.counts),
        n_books: on.size === books.length ? sense.n_books : 0,
        passages: (sense.passages ?? passagesOf(found.word)).filter(({ book }) => names.has(book)),
      }));
      return { ...found, senses, unsure: within(found.unsure) };
    },

    /** @param {Axis} axis */
    trends: (axis) => along(axis).overview,

    /** @param {Axis & {text: string}} question @returns {Trend} */
    trend(question) {
      const [{ overview, words }, { word, senses }] = [
        along(question),
        inventory.find(question.text),
      ];
      const held = words.find((trend) => trend.word === word);
      const lack = senses.length > 1 ? "is in too few documents to be tested" : "has one sense";
      if (!held) throw new Error(`“${word}” ${lack}. ${needsServer("draw its uses")}`);
      let at = 0;
      const next = () => (Number.isNaN(held.numbers[at++]) ? null : held.numbers[at - 1]);
      const rows = held.periods.flatMap((period) =>
        held.senses.map(({ key, label }) => {
          const numbers = Object.fromEntries(held.columns.map((name) => [name, next()]));
          return /** @type {TrendRow} */ (
            /** @type {unknown} */ ({ period, sense: key, label, ...numbers })
          );
        }),
      );
      return { ...overview, ...held, rows };
    },
  };
}
