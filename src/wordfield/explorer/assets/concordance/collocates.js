// The words that keep company with a query: alone, or side by side for its senses or its periods.

import { bind, offer } from "../page/controls.js";
import { byId, counted, decimal, el, fill } from "../page/dom.js";
import { saveAs } from "../page/download.js";
import { latest } from "../page/latest.js";
import { downloads, link, note, scoredList, wordButton } from "../page/parts.js";

/** @import { CollocateList, CollocatesQuestion, Concordance } from "../data/types.js" */
/** @import { Page } from "../page/app.js" */

const AT_ONCE = 15;
const SENSES = "/senses";

/**
 * Returns the function that loads the collocates of a concordance's query.
 * @param {Page} page
 */
export function mountCollocates(page) {
  const { source, store, shelf, summary } = page;
  const panel = byId("collocate-lists");
  for (const key of /** @type {const} */ (["score", "versus", "span"])) bind(store, key, key);
  /** @type {Concordance | null} */
  let subject = null;
  const more = () => store.set({ collocates: store.state.collocates + 2 * AT_ONCE });
  const load = latest(panel, {
    ask: async (/** @type {CollocatesQuestion | null} */ question) =>
      question &&
      source.ask("collocates", { ...question, count: AT_ONCE + store.state.collocates }),
    show(found, question) {
      if (!found || !question) return fill(panel);
      const { text, over, score } = question;
      const changed = found.lists.some(({ gained, lost }) => gained.length || lost.length);
      const shown = {
        settings: { of: text.join(" and "), ranked_by: score, over, in_steps_of: question.step },
        switched: true,
        plots: [],
        notes: [],
        method: found.method,
        rows: () => source.ask("allCollocates", question),
      };
      fill(
        panel,
        el("div", { class: "columns" }, ...found.lists.map((list) => column(page, list, score))),
        !found.lists.length && note(`No hit is in a document that has a ${over}.`),
        over &&
          note(changed ? "A dot marks a change beyond chance." : "None is clearly gained or lost."),
        downloads((kind) => saveAs(page, "collocates", () => shown, kind), link("More", more)),
      );
    },
    fail: (message) => fill(panel, note(message)),
  });
  const update = () => {
    byId("collocates").hidden = !subject?.size;
    if (!subject?.size) return load(null);
    const { score, span } = store.state;
    const keys = subject.senses.map(({ key }) => key);
    const choices = [
      ["", keys.includes(subject.query) ? "Of this sense" : "Of all the hits"],
      ...(keys.length > 1 ? [[SENSES, "By sense"]] : []),
      ...summary.columns.map(({ name }) => [name, `By ${name}`]),
    ];
    const [versus] = choices.find(([value]) => value === store.state.versus) ?? choices[0];
    const over = versus === SENSES ? "" : versus;
    offer("versus", choices, versus);
    byId("span").hidden = !over;
    const text = versus === SENSES ? keys : [subject.query];
    return load({ text, books: shelf.enabled(store.state), score, over, step: over && span });
  };
  store.watch(["score", "versus", "span", "collocates"], update, "concordance");
  return (/** @type {Concordance | null} */ found) => {
    subject = found;
    update();
  };
}

/** @param {Page} page @param {CollocateList} list @param {string} score */
function column({ store }, { title, total, rows, gained, lost }, score) {
  /** @param {string} field */
  const choose = (field) => store.set({ field });
  /** @param {string} name @param {[string, boolean][]} words */
  const changed = (name, words) =>
    words.length > 0 &&
    el(
      "p",
      { class: `note ${name}` },
      `${name}: `,
      ...words.flatMap(([word, sure]) => [wordButton(word, choose), sure ? "• " : " "]),
    );
  return el(
    "div",
    {},
    el("h3", { dir: "auto" }, `${title} · ${counted(total, "hit")}`),
    scoredList(
      rows.map((row) => [row.word, score === "log_dice" ? row.log_dice : row.log_likelihood]),
      (value) => decimal(value, 1),
      choose,
    ),
    !rows.length && note(total ? "No word stands near it." : "It is not in these books."),
    changed("gained", gained),
    changed("lost", lost),
  );
}
