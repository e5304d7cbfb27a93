// The twin of `wordfield.reading`'s tokeniser, for what is typed into a saved page.

/** @typedef {{keep_case: boolean, exact: boolean, language: string | null, rules: number}} Rules */

const { raw } = String;
const SCRIPTS = "Han Hiragana Katakana".split(" ").map((name) => raw`\p{scx=${name}}`);
const SOUTH_EAST_ASIAN = "Thai Lao Khmer Myanmar Tai_Le New_Tai_Lue Tai_Tham Tai_Viet Ahom"
  .split(" ")
  .map((name) => raw`\p{sc=${name}}`);
const UNSPACED = raw`(?!ʼ)(?=[\p{L}\p{Nl}])[${[...SCRIPTS, ...SOUTH_EAST_ASIAN].join("")}]`;
const INVISIBLE = raw`\xad\u200e\u200f\u2060\ufeff\ufe00-\ufe0f\u{e0100}-\u{e01ef}\ufdd0`;
const LETTER = raw`(?!${UNSPACED}|ʼ)[\p{L}\p{Nd}\p{Nl}]`;
const APOSTROPHE = "['’ʼ]";
const TATWEEL = raw`\u0640\u06e5\u06e6`;
const GERSHAYIM = raw`["”](?<=[א-ת]\p{M}*.)(?=[א-ת]\p{M}*(?:י?ים|י?ות|ית|י)?(?![א-ת\p{M}]))`;
const ELIDED =
  "[cçdjlmnstv]|(?:jus|lors|puis|quoi)?qu|(?:a|co|da|de|ne|que|su|be)ll|[ad]?a?gl|degl|ch|anch|" +
  "(?:ness|ciasc|qualc|alc)?un|quest|com|dov|cos|senz|mezz|tutt|nient|[stq]u?ant|buon|grand|" +
  "(?:v|tr|c)ent|(?:quar|cinqu|sess|sett|ott|nov)ant";
const ELISION = `(?:${ELIDED})${APOSTROPHE}(?=[aeiouyhàáâäèéêëìíîïòóôöùúûüœæ0-9])`;
const ELIDING = [null, "fr", "it", "ca", "oc", "frm", "fro"];
const DOTLESS_I = ["tr", "az", "crh", "gag"];

/** @param {string} source */
const every = (source) => new RegExp(source, "gu");
const HIDDEN = every(`[${INVISIBLE}]`);
const OPTIONAL = every(
  raw`[${TATWEEL}\u0610-\u061a\u064b-\u0652\u0670\u06d6-\u06dc\u06df-\u06e4\u06e7-\u06ed\u0730-\u074a]`,
);
const HEBREW_POINTS = every(raw`[\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7]`);
const GREEK = every(raw`[\u0370-\u03ff\u1f00-\u1fff][\u0300-\u03ff\u1f00-\u1fff]*`);

/** @param {string} run of a script that has no spaces */
const segmented = (run) =>
  Array.from(
    new Intl.Segmenter("en", { granularity: "word" }).segment(run),
    (part) => part.segment,
  );

export class Tokenizer {
  #rules;
  #token;

  /** @param {Rules} rules */
  constructor(rules) {
    const { language } = rules;
    const modern = rules.rules > 1;
    const links = [
      raw`[_·׳״\u200c\u200d]|(?<=\p{Nd})[.,](?=\p{Nd})`,
      ...(modern ? [GERSHAYIM] : []),
      ...(language === "it" || language === "ca" ? [] : [APOSTROPHE]),
    ];
    const stem = raw`${modern ? `(?![${TATWEEL}])` : ""}${LETTER}(?:${LETTER}|[\p{M}${INVISIBLE}])*`;
    const kinds = [
      ...(modern && ELIDING.includes(language) ? [ELISION] : []),
      `${stem}(?:(?:${links.join("|")})${stem})*|__[a-zA-Z0-9]+__`,
      raw`(${UNSPACED}(?:${UNSPACED}|[\p{M}${INVISIBLE}])*)`,
    ];
    this.#rules = rules;
    this.#token = new RegExp(kinds.join("|"), "giu");
  }

  /** @param {string} text @returns {string[]} */
  tokenize(text) {
    if (this.#rules.exact) return text.match(/\S+/g) ?? [];
    return [...text.matchAll(this.#token)]
      .flatMap(([word, unspaced]) => (unspaced ? segmented(word.replace(HIDDEN, "")) : word))
      .map((word) => this.normalize(word));
  }

  /** The one spelling under which every way of typing a word is counted. @param {string} word */
  normalize(word) {
    const { exact, keep_case, language, rules } = this.#rules;
    if (exact) return word;
    const composed = word
      .replace(HIDDEN, "")
      .replace(/[’ʼ]/g, "'")
      .replace(/[ſ\ufb00-\ufb06\uff10-\uff9f]+/g, (letters) => letters.normalize("NFKC"))
      .normalize();
    const plain = rules > 1 ? plainSpelling(composed, language) : composed;
    if (keep_case) return plain;
    const dotted = DOTLESS_I.includes(language ?? "") ? plain.replaceAll("I", "ı") : plain;
    return dotted.toLowerCase().replaceAll("i\u0307", "i").normalize();
  }
}

/** Without the marks that writers of a script may add or omit. @param {string} text @param {string | null} language */
function plainSpelling(text, language) {
  return text
    .replace(/(?<=[аеиоуыэюяіїєАЕИОУЫЭЮЯІЇЄ])\u0301/g, "")
    .replace(/[\ufb50-\ufbb1\ufbd3-\ufc5d\ufc64-\ufdc7\ufe80-\ufefc]+/g, (run) =>
      run.normalize("NFKC"),
    )
    .replace(OPTIONAL, "")
    .replace(/(?<=[\u0591-\u05ea])['"”](?=[א-ת])/g, (mark) => (mark === "'" ? "׳" : "״"))
    .replace(HEBREW_POINTS, (point) => (language === "yi" ? point : ""))
    .replace(/[يكى]/g, (letter) => (language !== "fa" ? letter : letter === "ك" ? "ک" : "ی"))
    .replace(GREEK, (run) => run.normalize("NFD").replaceAll("\u0300", "\u0301"))
    .replaceAll("\u0671", "\u0627")
    .normalize();
}
