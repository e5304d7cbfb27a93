// The twin of the library's tokeniser and word look-up, for what is typed into a saved page.

/** @typedef {{keep_case: boolean, exact: boolean, min_count: number}} Spelling */

const UNSPACED =
  /[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;
const HIDDEN = /\u00ad|\u200e|\u200f|\u2060|\ufeff|\p{Variation_Selector}/gu;
const TYPOGRAPHIC = /[ſ\ufb00-\ufb06\uff10-\uff9f]+/g;
const STEM = String.raw`[\p{L}\p{Nd}\p{Nl}][\p{L}\p{Nd}\p{Nl}\p{M}]*`;
const LINK = String.raw`['_·׳״\u200c\u200d]|(?<=\d)[.,](?=\d)`;
const WORD = new RegExp(`${STEM}(?:(?:${LINK})${STEM})*|__[a-zA-Z0-9]+__`, "gu");

export class Lexicon {
  #spelling;

  /** @param {string[]} words @param {Spelling} spelling */
  constructor(words, spelling) {
    this.words = words;
    this.ids = new Map(words.map((word, id) => [word, id]));
    this.#spelling = spelling;
  }

  /** @param {string} text */
  normalize(text) {
    if (this.#spelling.exact) return text;
    const plain = text
      .replace(HIDDEN, "")
      .replace(/[’ʼ]/g, "'")
      .replace(TYPOGRAPHIC, (letters) => letters.normalize("NFKC"))
      .normalize();
    return this.#spelling.keep_case ? plain : plain.replaceAll("İ", "i").toLowerCase().normalize();
  }

  /** Whether a text is one word of the vocabulary. @param {string} text */
  has(text) {
    return this.ids.has(this.normalize(text.trim()));
  }

  /** @param {string} text @returns {string[]} */
  tokenize(text) {
    if (this.#spelling.exact) return text.match(/\S+/g) ?? [];
    return (this.normalize(text).match(WORD) ?? []).flatMap((run) =>
      UNSPACED.test(run) ? segmented(run) : run,
    );
  }

  /**
   * A word's id. A saved page does not list the rare words, so it cannot say which were seen.
   * @param {string} query
   */
  lookup(query) {
    const [typed, tokens] = [this.normalize(query.trim()), this.tokenize(query)];
    const spellings = [query, typed, ...(tokens.length === 1 ? tokens : [])];
    const [id] = spellings.flatMap((word) => this.ids.get(word) ?? []);
    if (id !== undefined) return id;
    const near = this.words.filter((word) => oneSlipApart(word, typed)).slice(0, 4);
    throw new Error(
      `"${query}" is not in this page: it was never seen, or it was left out as rare ` +
        `(the minimum count is ${this.#spelling.min_count}) or by a stop list.` +
        (near.length ? ` Near spellings: ${near.join(", ")}.` : ""),
    );
  }
}

/** @param {string} run */
const segmented = (run) =>
  Array.from(
    new Intl.Segmenter("en", { granularity: "word" }).segment(run),
    (part) => part.segment,
  );

/**
 * Whether one letter added, dropped or changed, or two exchanged, turns one word into the other.
 * @param {string} a @param {string} b
 */
function oneSlipApart(a, b) {
  let same = 0;
  while (same < a.length && a[same] === b[same]) same++;
  const [x, y] = [a.slice(same), b.slice(same)];
  const exchanged = x[0] === y[1] && x[1] === y[0] && x.slice(2) === y.slice(2);
  return x.slice(1) === y || x === y.slice(1) || x.slice(1) === y.slice(1) || exchanged;
}
