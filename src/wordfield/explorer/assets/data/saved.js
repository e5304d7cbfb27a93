// Answers from the data inside a one-file page.

import { byId } from "../page/dom.js";
import { needsServer } from "../page/parts.js";
import { parse, toBytes } from "./arrays.js";
import { Lexicon } from "./lexicon.js";
import { remembering } from "./memory.js";
import { comparisonAnswers } from "./saved-comparisons.js";
import { fieldAnswers } from "./saved-fields.js";
import { mapAnswers } from "./saved-map.js";
import { SavedSenses, senseAnswers } from "./saved-senses.js";

/** @import { SavedComparison } from "./saved-comparisons.js" */
/** @import { SavedFields } from "./saved-fields.js" */
/** @import { SavedMaps } from "./saved-map.js" */
/** @import { SavedTrends } from "./saved-senses.js" */
/** @import { Questions, Senses, Source, Summary } from "./types.js" */

/**
 * A part that the page lacks is a string: the reason.
 * @typedef {object} Snapshot
 * @property {Summary} summary
 * @property {SavedMaps} maps
 * @property {SavedFields | string} fields
 * @property {Senses[]} senses
 * @property {SavedTrends[]} trends
 * @property {SavedComparison[]} comparisons
 */

/** @typedef {{[K in keyof Questions]?: (question: Questions[K][0]) => Questions[K][1]}} Answers */

/** @returns {Promise<Snapshot>} */
async function unpack() {
  const bytes = new Blob([toBytes(byId("snapshot").textContent)]).stream();
  return parse(await new Response(bytes.pipeThrough(new DecompressionStream("gzip"))).text());
}

/** @param {string} reason @returns {() => never} */
const lacking = (reason) => () => {
  throw new Error(reason);
};

/** @param {Snapshot} snapshot @returns {Answers} */
function answers({ summary, maps, fields, senses, trends, comparisons }) {
  const lexicon = new Lexicon(summary.words, summary.spelling);
  const inventory = new SavedSenses(senses, lexicon);
  const noFields = lacking(String(fields));
  return {
    summary: () => ({ ...summary, grouping: { by: [], bin: "", where: "" } }),
    status: () => ({ ready: true, failure: "", stage: "", share: 1, edits: "", warnings: [] }),
    ...mapAnswers(maps, summary, lexicon),
    ...(typeof fields === "string"
      ? {
          plane: noFields,
          field: noFields,
          similarity: noFields,
          responding: noFields,
        }
      : fieldAnswers(fields, inventory, lexicon)),
    ...senseAnswers(
      inventory,
      trends,
      summary,
      (word) => maps.passages[lexicon.lookup(word)] ?? [],
    ),
    ...comparisonAnswers(comparisons, lexicon),
  };
}

/** @returns {Source} */
export function savedSource() {
  const ready = unpack().then(answers);
  return remembering(false, async (name, question, _, body) => {
    if (body !== undefined) throw new Error(needsServer("change anything"));
    const { group_by = [], group_bin, where } = /** @type {Record<string, string>} */ (question);
    if (group_by.length || group_bin || where) throw new Error(needsServer("group or filter"));
    // Keys that were typed meanwhile get their turn before the next long calculation.
    await new Promise((resolve) => setTimeout(resolve));
    const answering = /** @type {Record<string, Function>} */ (await ready)[name];
    if (!answering) throw new Error(needsServer("answer that"));
    const answer = answering(question);
    return { answer, warnings: answer.warnings ?? [] };
  });
}
