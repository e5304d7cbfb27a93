// The words that keep company with a query, or with two of its senses side by side.

import { bind, offer } from "../page/controls.js";
import { byId, counted, decimal, el, fill } from "../page/dom.js";
import { saveAs } from "../page/download.js";
import { latest } from "../page/latest.js";
import { note, scoredList } from "../page/parts.js";

/** @import { Collocates, Concordance } from "../data/types.js" */
/** @import { Page } from "../page/app.js" */

/**
 * Returns the function that loads the collocates of a concordance's query.
 * @param {Page} page
 */
export function mountCollocates(page) {
  const { source, store, shelf } = page;
  bind(store, "score", "score");
  bind(store, "versus", "versus");
  /** @type {Concordance | null} */
  let subject = null;
  /** @type {Collocates[]} */
  let shown = [];
  const load = latest(byId("collocate-lists"), {
    ask(/** @type {string[]} */ queries) {
      const { score } = store.state;
      const books = shelf.enabled(store.state);
      return Promise.all(queries.map((text) => source.ask("collocates", { text, books, score })));
    },
    show(lists) {
      shown = lists;
      fill(byId("collocate-lists"), ...lists.map((list) => column(page, list)));
    },
    fail(message) {
      shown = [];
      fill(byId("collocate-lists"), note(message));
    },
  });
  const update = () => {
    byId("collocates").hidden = !subject?.size;
    if (!subject?.size) return load([]);
    const keys = subject.senses.length > 1 ? subject.senses.map(({ key }) => key) : [];
    const first = keys.includes(subject.query) ? subject.query : (keys[0] ?? subject.query);
    const others = keys.filter((key) => key !== first);
    const second = others.find((key) => key === store.state.versus) ?? others[0];
    offer(
      "versus",
      others.map((key) => [key, `beside ${key}`]),
      second,
    );
    byId("versus").hidden = others.length < 2;
    return load(second ? [first, second] : [first]);
  };
  store.watch(["score", "versus"], update, "concordance");
  byId("save-collocates").addEventListener("click", () => {
    const settings = {
      of: shown.map(({ query }) => query).join(" and "),
      ranked_by: store.state.score,
    };
    const rows = () => shown.flatMap(({ query, rows }) => rows.map((row) => ({ query, ...row })));
    saveAs(
      page,
      "collocates",
      () => ({ settings, switched: true, plots: [], notes: [], rows }),
      "csv",
    );
  });
  return (/** @type {Concordance | null} */ found) => {
    subject = found;
    update();
  };
}

/** @param {Page} page @param {Collocates} list */
function column({ store }, { query, total, rows }) {
  const score = store.state.score === "log_dice" ? "log_dice" : "log_likelihood";
  return el(
    "div",
    {},
    el("h3", { dir: "auto" }, `${query} · ${counted(total, "hit")}`),
    scoredList(
      rows.map((row) => [row.word, row[score]]),
      (value) => decimal(value, 1),
      (field) => store.set({ field }),
    ),
  );
}
