// The twin of the library's reading of a word, a key, a sentence or a sum.

/** @import { Lexicon } from "./lexicon.js" */

/** @typedef {[row: number, weight: number]} Term */

/**
 * @typedef {object} Names
 * @property {Lexicon} lexicon
 * @property {(text: string) => number | undefined} rowOf the sense that a text is the key of
 * @property {(row: number) => number} weightOf a word or a sense in a sentence
 * @property {(message: string) => void} warn
 */

// A hyphen or a dash needs a space before it to be a minus, or it would split "well-being".
const OPERATOR = /([+−]|(?<!\S)[-–](?!-))/;
const HYPHENATED = /^([^\s–-]+)[-–] ?([^\s–-]\S*)$/;
const ARITHMETIC = /[+−]|\d\s*[*×]/;
const KEY = /^\S+\/[a-z]$/;
const KEY_IN_TEXT = /(?<![^\s"“(])[^\s"“(/]+\/[a-z]+\b/g;
const FACTOR = /^(\d{1,9}(?:[.,]\d+)?|\.\d+)(\s*[*×]\s*|\s+)(\S.*)$/s;
const TIMES = /[*×]\s*\.?\d|\d\s*[*×]/;

/** The terms, and the unknown words that sentences lost. @param {string} text @param {Names} names */
export function readTerms(text, names) {
  const { lexicon, rowOf, weightOf } = names;
  const [terms, unknown] = [/** @type {Term[]} */ ([]), /** @type {Set<string>} */ (new Set())];
  for (const [part, factor] of summands(text.trim(), names)) {
    if (isSingle(part, names)) {
      const row = rowOf(part);
      if (!row && KEY.test(part) && !lexicon.has(part))
        throw new Error(`There is no sense "${part}".`);
      terms.push([row ?? lexicon.lookup(part), factor]);
      continue;
    }
    const keys = (part.match(KEY_IN_TEXT) ?? []).flatMap((key) => rowOf(key) ?? []);
    const tokens = lexicon.tokenize(part.replace(KEY_IN_TEXT, (key) => (rowOf(key) ? " " : key)));
    const rows = [...tokens.flatMap((token) => lexicon.ids.get(token) ?? []), ...keys];
    if (!rows.length) throw new Error(`None of the words of "${part}" is in the vocabulary.`);
    for (const row of rows) terms.push([row, factor * weightOf(row)]);
    for (const token of tokens) if (!lexicon.ids.has(token)) unknown.add(token);
  }
  return { terms, unknown: [...unknown] };
}

/** @param {string} text @param {Names} names */
const isSingle = (text, { lexicon, rowOf }) =>
  lexicon.tokenize(text).length <= 1 || lexicon.has(text) || KEY.test(text) || Boolean(rowOf(text));

/** @param {string} text @param {Names} names @returns {[part: string, factor: number][]} */
function summands(text, names) {
  if (names.lexicon.has(text)) return [[text, 1]];
  const pieces = text.split(OPERATOR);
  const parts = pieces[0] ? ["+", ...pieces] : pieces.slice(1);
  /** @type {[string, number][]} */
  const found = [];
  for (let i = 0; i < parts.length; i += 2) {
    const part = parts[i + 1].trim();
    const match = FACTOR.exec(part);
    // Without "*", "40 days" on its own is a phrase, and in a sum it is a weight and a word.
    const weighted = match && (match[2].trim() || (parts.length > 2 && !names.rowOf(part)));
    const words = weighted ? match[3] : part;
    if (TIMES.test(words) && !names.lexicon.has(words) && !names.rowOf(words))
      throw new Error(`In "${text}", put each weight before its word: 0.5 * river.`);
    found.push([
      words,
      (parts[i] === "+" ? 1 : -1) * (weighted ? Number(match[1].replace(",", ".")) : 1),
    ]);
  }
  const several = found.flatMap(([part]) => (isSingle(part, names) ? [] : [HYPHENATED.exec(part)]));
  if (!several.every(Boolean) && !ARITHMETIC.test(text)) return [[text, 1]]; // its hyphens are dashes
  for (const [joined, first, rest] of several.filter((match) => match !== null)) {
    const advice = `To subtract, write "${first} - ${rest}".`;
    const both = `For both words, write "${first} ${rest}".`;
    if (joined !== text) throw new Error(`In "${text}", is the hyphen a minus? ${advice} ${both}`);
    names.warn(`The words of "${text}" are added. ${advice}`);
  }
  const empty = found.findIndex(([part]) => !part);
  if (empty >= 0) throw new Error(`In "${text}", a word must follow "${parts[2 * empty]}".`);
  return found;
}
