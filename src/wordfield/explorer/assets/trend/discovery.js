// The words whose meaning changed most, over the whole vocabulary.

import { byId, el, fill, reveal } from "../page/dom.js";
import { saveAs } from "../page/download.js";
import { latest } from "../page/latest.js";
import { downloads, link, note, passageList, wordButton } from "../page/parts.js";
import { AXIS, axisOf, settingsOf } from "./axis.js";

/** @import { Axis, Change, Trends } from "../data/types.js" */
/** @import { Page, View } from "../page/app.js" */

/** @typedef {{axis: Axis, words: number, edits: string}} Question 0 `words` leaves it to the library */

const LISTED = 60;
const TERMS =
  "The number is how far a word's meaning moved in a sample: 0 is not at all, and 1 to an " +
  "unrelated one. A dot marks a change beyond chance. A new sense was rare before, and a dying " +
  "one is rare after; “replaced” is both, and a “shift” neither.";

/**
 * Reading the words takes minutes, so a server is asked only at a click, and the ranking stays
 * when senses are edited.
 * @param {Page} page @param {(found: Trends) => void} tell @returns {View}
 */
export function mountDiscovery(page, tell) {
  const { source, store } = page;
  const panel = byId("changes");
  /** @type {{found: Trends, question: Question} | null} */
  let shown = null;
  /** @param {number} words */
  const find = (words) => load({ axis: axisOf(store.state), words, edits: store.state.edits });
  /** @param {string} field */
  const choose = (field) => {
    store.set({ field });
    reveal(byId("trend-figure"));
  };
  const stale = el("p", { class: "note", hidden: true }, "Senses have been edited since. ");
  stale.append(link("Rank again", () => find(shown?.question.words ?? 0)));
  /** @param {string} message */
  const invite = (message) => {
    shown = null;
    const start = source.live && link("Find the words that changed", () => find(0));
    fill(panel, el("p", { class: "note" }, `${message} `, start));
  };
  const load = latest(panel, {
    ask: async (/** @type {Question | null} */ question) =>
      question && source.ask("trends", { ...question.axis, words: question.words }),
    show(found, question) {
      if (!found || !question) return invite("It can take a few minutes.");
      shown = { found, question };
      stale.hidden = question.edits === store.state.edits;
      tell(found);
      const more = source.live && found.more > 0 && link("Read more words", () => find(found.more));
      fill(
        panel,
        note(`${found.summary}.`),
        stale,
        found.rows.length > 0 && note(TERMS),
        downloads((kind) => saveAs(page, "changes", view, kind), more),
        el("ol", { class: "changes ranking" }, ...found.rows.slice(0, LISTED).map(item)),
      );
    },
    fail: invite,
  });
  /** @param {Change} change */
  const item = ({ word, shift, significant, at, kind, what, passages = [] }) =>
    el(
      "li",
      {},
      el(
        "div",
        {},
        el(
          "span",
          {},
          wordButton(word, choose),
          " ",
          el("small", {}, [kind, at].filter(Boolean).join(", ")),
        ),
        el("span", { class: significant ? "number sure" : "number" }, shift.toFixed(2)),
      ),
      what && note(what),
      passages.length > 0 &&
        el("details", {}, el("summary", {}, "A passage from each side"), passageList(passages)),
    );
  store.watch(AXIS, () => (source.live ? load(null) : find(0)), "trend");
  store.watch(["edits"], ({ edits }) => {
    stale.hidden = shown?.question.edits === edits;
  });
  /** @type {View} */
  const view = () => {
    if (!shown) return null;
    const { found, question } = shown;
    return {
      settings: { words: "all", ...settingsOf(found, question.axis) },
      switched: false,
      plots: [],
      notes: [],
      method: found.method,
      rows: () => found.rows.map(({ passages, ...row }) => row),
    };
  };
  return view;
}
