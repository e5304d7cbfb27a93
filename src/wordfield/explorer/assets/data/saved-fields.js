// The field view's questions, worked out in the page from the saved parameters.

import { needsServer } from "../page/parts.js";
import { best, Fields } from "./fields.js";
import { findPeaks } from "./peaks.js";
import { readTerms } from "./phrases.js";

/** @import { Parameters } from "./fields.js" */
/** @import { Lexicon } from "./lexicon.js" */
/** @import { Term } from "./phrases.js" */
/** @import { SavedSenses } from "./saved-senses.js" */
/** @import { FieldCard, Plane, Scored } from "./types.js" */

/** The words' rows are followed by a row for each sense, in the order of the inventory. */
/** @typedef {Parameters & {plane: Plane, inSentence: Float32Array}} SavedFields */

const [NEAREST, RESPONDING, MOST_TERMS] = [10, 10, 60];
const LONGEST_PHRASE = 4; // more words are a sentence, and nobody expects its senses
const SUM = /[+−]|\s[-–]|^[-–]|\d\s*[*×]|\/[a-z]+\b/;
const SEARCH = /^case:|[{|]|[^\s\d]\*|\*[^\s\d]|\?[\p{L}\p{N}_]|^\S+\?$/u;

/** @param {SavedFields} saved @param {SavedSenses} inventory @param {Lexicon} lexicon */
export function fieldAnswers(saved, inventory, lexicon) {
  const { words } = lexicon;
  const senses = inventory.all.flatMap((found) =>
    found.senses.map((sense) => ({ ...sense, found })),
  );
  const rows = new Map(senses.map(({ key }, i) => [key, words.length + i]));
  const ranked = words.length + senses.filter(({ found }) => found.senses.length > 1).length;
  const fields = new Fields(saved, ranked);
  const senseAt = (/** @type {number} */ row) => senses[row - words.length];
  const wordAt = (/** @type {number} */ row) => words[row] ?? senseAt(row).found.word;
  /** @param {string} word @returns {Term[] | undefined} */
  const sensesOf = (word) => inventory.held(word)?.senses.map(({ key }) => [rows.get(key) ?? 0, 1]);

  /** @param {string} text @param {string} draw */
  function read(text, draw) {
    const warnings = /** @type {string[]} */ ([]);
    const [plain, tokens] = [lexicon.has(text) || SUM.test(text), lexicon.tokenize(text)];
    const search = !plain && SEARCH.test(text);
    const phrase =
      !plain &&
      draw !== "word" &&
      tokens.length > 1 &&
      tokens.every((word) => lexicon.ids.has(word));
    const query = search ? inventory.find(text) : phrase && inventory.held(text);
    if (query)
      return { terms: sensesOf(query.word) ?? [], unknown: [], word: query.word, warnings };
    if (phrase && tokens.length <= LONGEST_PHRASE)
      warnings.push(
        `This is the sum of the words of "${text}". ${needsServer("find the senses of a phrase")}`,
      );
    const rowOf = (/** @type {string} */ key) => rows.get(inventory.key(key) ?? "");
    const weightOf = (/** @type {number} */ row) =>
      saved.inSentence[lexicon.ids.get(wordAt(row)) ?? -1] ?? 1;
    const { terms, unknown } = readTerms(text, {
      lexicon,
      rowOf,
      weightOf,
      warn: (message) => warnings.push(message),
    });
    if (terms.length > MOST_TERMS)
      throw new Error(`That is ${terms.length} words. Keep it to ${MOST_TERMS}.`);
    return {
      terms,
      unknown,
      warnings,
      word: terms.length === 1 && terms[0][1] === 1 ? wordAt(terms[0][0]) : "",
    };
  }

  return {
    plane: () => saved.plane,

    /** @param {{text: string, draw: string}} question @returns {FieldCard & {warnings: string[]}} */
    field({ text, draw }) {
      const { terms, unknown, word, warnings } = read(text, draw);
      const isKey = inventory.key(text) !== undefined;
      const whole = !isKey && (draw !== "word" || !lexicon.has(word)) && sensesOf(word);
      const [painted, scores] = [whole || terms, fields.scores(terms)];
      const named = new Set(terms.map(([row]) => wordAt(row)));
      const nearest = best(scores, NEAREST + 12 * named.size).filter(
        (row) => !named.has(wordAt(row)),
      );
      const field = fields.sum(painted);
      const ofTerms = painted.map(([row]) => senseAt(row) ?? null);
      return {
        word,
        drawn: whole ? "senses" : isKey ? "one sense" : word ? "word field" : "sum",
        unknown,
        warnings,
        field,
        peaks: findPeaks(fields, words, field, ofTerms, scores, saved.plane.frame),
        nearest: nearest
          .slice(0, NEAREST)
          .map((row) => [words[row] ?? senseAt(row).key, Math.min(1, scores[row])]),
      };
    },

    /** @param {{first: string, second: string, draw: string}} question */
    similarity: ({ first, second, draw }) =>
      Math.min(1, fields.similarity(read(first, draw).terms, read(second, draw).terms)),

    /** @param {{x: number, y: number}} question @returns {Scored[]} */
    responding({ x, y }) {
      const values = words.map((_, id) => fields.value(id, x, y));
      return best(values, RESPONDING).map((id) => [words[id], values[id]]);
    },
  };
}
