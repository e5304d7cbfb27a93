// Answers from the data inside a one-file page.

import { byId } from "../page/dom.js";
import { parse, toBytes } from "./arrays.js";
import { Lexicon } from "./lexicon.js";
import { remembering } from "./memory.js";
import { fieldAnswers } from "./saved-fields.js";
import { mapAnswers } from "./saved-map.js";

/** @import { Spelling } from "./lexicon.js" */
/** @import { SavedFields } from "./saved-fields.js" */
/** @import { SavedMaps } from "./saved-map.js" */
/** @import { Comparison, Questions, ShiftCard, Source, Summary } from "./types.js" */

/** @typedef {{overview: Comparison, shifts: ShiftCard[]}} SavedComparison */

/**
 * A part that the page lacks is a string: the reason.
 * @typedef {object} Snapshot
 * @property {Summary} summary
 * @property {Spelling} spelling
 * @property {SavedMaps} maps
 * @property {SavedFields | string} fields
 * @property {SavedComparison | string} comparison
 */

/** @typedef {{[K in keyof Questions]: (question: Questions[K][0]) => Questions[K][1]}} Answers */

/** @returns {Promise<Snapshot>} */
async function unpack() {
  const bytes = new Blob([toBytes(byId("snapshot").textContent)]).stream();
  return parse(await new Response(bytes.pipeThrough(new DecompressionStream("gzip"))).text());
}

/** @param {string} reason @returns {() => never} */
const lacking = (reason) => () => {
  throw new Error(reason);
};

/** @param {SavedComparison} saved @param {Lexicon} lexicon */
const comparisonAnswers = ({ overview, shifts }, lexicon) => ({
  comparison: () => overview,
  /** @param {{word: string}} question */
  shift: ({ word }) =>
    shifts.find(({ row }) => row.word === lexicon.words[lexicon.lookup(word)]) ??
    lacking(`This saved page holds only the ${shifts.length} largest shifts.`)(),
});

/** @param {Snapshot} snapshot @returns {Answers} */
function answers({ summary, spelling, maps, fields, comparison }) {
  const lexicon = new Lexicon(summary.words, spelling);
  const [noFields, noComparison] = [fields, comparison].map((part) => lacking(String(part)));
  return {
    summary: () => summary,
    training: () => ({ ready: true, failure: "", stage: "", share: 1 }),
    ...mapAnswers(maps, summary, lexicon),
    ...(typeof fields === "string"
      ? {
          plane: noFields,
          field: noFields,
          similarity: noFields,
          responding: noFields,
          senses: noFields,
        }
      : fieldAnswers(fields, summary, lexicon)),
    ...(typeof comparison === "string"
      ? { comparison: noComparison, shift: noComparison }
      : comparisonAnswers(comparison, lexicon)),
  };
}

/** @returns {Source} */
export function savedSource() {
  const ready = unpack().then(answers);
  return remembering({
    async ask(name, question) {
      // Keys that were typed meanwhile get their turn before the next long calculation.
      await new Promise((resolve) => setTimeout(resolve));
      return (await ready)[name](question);
    },
  });
}
