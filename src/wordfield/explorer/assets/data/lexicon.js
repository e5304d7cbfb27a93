// The twin of the library's word look-up, for what is typed into a saved page.

import { Tokenizer } from "./tokenizer.js";

/** @typedef {import("./tokenizer.js").Rules & {min_count: number}} Spelling */

const [NEAR_SPELLINGS, LEAST_LIKENESS] = [4, 0.7];

/** @param {string} text */
export const isQuery = (text) => /[*?|{}]/.test(text);

export class Lexicon extends Tokenizer {
  #minCount;

  /** @param {string[]} words @param {Spelling} spelling */
  constructor(words, spelling) {
    super(spelling);
    this.words = words;
    this.ids = new Map(words.map((word, id) => [word, id]));
    this.#minCount = spelling.min_count;
  }

  /** Whether a text is one word of the vocabulary. @param {string} text */
  has(text) {
    return this.ids.has(this.normalize(text.trim()));
  }

  /** A word's id. @param {string} query */
  lookup(query) {
    const [typed, tokens] = [this.normalize(query.trim()), this.tokenize(query)];
    const alone = tokens.length === 1 && !isQuery(query) ? tokens : [];
    const spellings = [query, typed, query.trim().normalize(), ...alone];
    const [id] = spellings.flatMap((word) => this.ids.get(word) ?? []);
    if (id !== undefined) return id;
    const near = nearSpellings(typed.toLowerCase(), this.words);
    const advice = near.length ? ` Near spellings: ${near.join(", ")}.` : "";
    throw new Error(`"${query}" ${this.#whyMissing(query, tokens)}.${advice}`);
  }

  /**
   * A saved page does not list the rare words, so it cannot say which were seen.
   * @param {string} query @param {string[]} tokens
   */
  #whyMissing(query, tokens) {
    const takers = "senses, concordance, collocates and trend";
    if (isQuery(query))
      return `is a query for several forms, and one word is needed here (${takers} take queries)`;
    if (tokens.length > 1)
      return `is read as ${tokens.length} words: ${tokens.slice(0, 8).join(", ")}. One word is needed here; ${takers} find it as a phrase`;
    return `is not in this page: it was never seen, or it was left out as rare (the minimum count is ${this.#minCount}) or by a stop list`;
  }
}

/** As Python's `difflib.get_close_matches`. @param {string} typed @param {string[]} words */
function nearSpellings(typed, words) {
  const sought = [...typed];
  const scored = words.flatMap((word) => {
    const letters = [...word];
    const half = (letters.length + sought.length) / 2;
    const possible = letters.filter((letter) => sought.includes(letter)).length / half;
    const likeness = possible < LEAST_LIKENESS ? 0 : matching(letters, sought) / half;
    return likeness < LEAST_LIKENESS ? [] : { word, likeness };
  });
  scored.sort((a, b) => b.likeness - a.likeness || (a.word < b.word ? 1 : -1));
  return scored.slice(0, NEAR_SPELLINGS).map(({ word }) => word);
}

/**
 * The letters of the longest common run, and so on to its left and right (Ratcliff and Obershelp).
 * @param {string[]} a @param {string[]} b @returns {number}
 */
function matching(a, b) {
  let [i, j, size] = [0, 0, 0];
  for (const x of a.keys()) {
    for (const y of b.keys()) {
      let run = 0;
      while (x + run < a.length && a[x + run] === b[y + run]) run++;
      if (run > size) [i, j, size] = [x, y, run];
    }
  }
  if (!size) return 0;
  return (
    size + matching(a.slice(0, i), b.slice(0, j)) + matching(a.slice(i + size), b.slice(j + size))
  );
}
