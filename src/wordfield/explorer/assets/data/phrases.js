// The twin of the library's reading of a word, a sentence or a sum.

/** @import { Lexicon } from "./lexicon.js" */

/** @typedef {[id: number, weight: number]} Term */

// A minus needs a space before it, or it would split "well-being".
const OPERATOR = /(\+|(?<!\S)[-−])/;
const FACTOR = /^(\d{1,9}(?:[.,]\d+)?|\.\d+)(\s*[*×]\s*|\s+)(\S.*)$/s;
const TIMES = /[*×]\s*\.?\d|\d\s*[*×]/;

/**
 * @param {string} text
 * @param {Lexicon} lexicon
 * @param {ArrayLike<number>} inSentence each word's weight in a sentence
 * @returns {Term[]}
 */
export function weightedWords(text, lexicon, inSentence) {
  /** @param {string} part */
  const isWord = (part) => lexicon.ids.has(lexicon.normalize(part.trim()));

  /** @param {string} part @returns {Term[]} */
  function phrase(part) {
    const tokens = lexicon.tokenize(part);
    if (tokens.length <= 1 || isWord(part)) return [[lexicon.lookup(part), 1]];
    const ids = tokens.flatMap((token) => lexicon.ids.get(token) ?? []);
    if (!ids.length) throw new Error(`None of the words of "${part}" is in the vocabulary.`);
    return ids.map((id) => [id, inSentence[id]]);
  }

  if (isWord(text)) return phrase(text);
  const pieces = text.trim().split(OPERATOR);
  const parts = pieces[0] ? ["+", ...pieces] : pieces.slice(1);
  /** @type {Term[]} */
  const terms = [];
  for (let i = 0; i < parts.length; i += 2) {
    const [operator, part] = [parts[i], parts[i + 1].trim()];
    if (!part) throw new Error(`In "${text}", a word must follow "${operator}".`);
    const match = FACTOR.exec(part);
    // Without "*", "40 days" on its own is a phrase, and in a sum it is a weight and a word.
    const weighted = match && (match[2].trim() || parts.length > 2);
    const factor =
      (operator === "+" ? 1 : -1) * (weighted ? Number(match[1].replace(",", ".")) : 1);
    const words = weighted ? match[3] : part;
    if (TIMES.test(words) && !isWord(words))
      throw new Error(`In "${text}", put each weight before its word: 0.5 * river.`);
    for (const [id, weight] of phrase(words)) terms.push([id, factor * weight]);
  }
  return terms;
}
