// The words that each side of a comparison uses more than the other.

import { byId, decimal, el, fill, percent } from "../page/dom.js";
import { saveAs } from "../page/download.js";
import { latest } from "../page/latest.js";
import { closableHeading, downloads, link, needsServer, note, wordButton } from "../page/parts.js";
import { asked, settingsOf } from "./sides.js";

/** @import { Keyword } from "../data/types.js" */
/** @import { Page } from "../page/app.js" */
/** @import { State } from "../page/state.js" */

const AT_ONCE = 15;
const TERMS =
  "Ratio is the binary logarithm of the two rates: 1 is twice as often, and 3 eight times. A dot " +
  "marks more than chance. Spread is near 100% for a word that the side's texts use evenly.";

/** @param {Page} page @param {(state: State) => string[]} sides */
export function mountKeywords(page, sides) {
  const { source, store } = page;
  const panel = byId("keywords");
  const heading = () => closableHeading(el("h2", {}, "Keywords"), () => store.set({ keywords: 0 }));
  const more = () => store.set({ keywords: store.state.keywords + AT_ONCE });
  const load = latest(panel, {
    async ask(/** @type {State} */ state) {
      if (!state.keywords) return null;
      if (!source.live) throw new Error(needsServer("count keywords"));
      const { question, names } = asked(page, sides(state), state);
      const found = await source.ask("keywords", { ...question, count: state.keywords });
      return { found, question, names };
    },
    subject: ({ keywords }) => keywords > 0,
    show(result) {
      if (!result)
        return fill(panel, el("p", {}, link("Keywords: what each side uses more often", more)));
      const { found, question, names } = result;
      const shown = {
        settings: settingsOf(names, question, found.unit),
        switched: false,
        plots: [],
        notes: [],
        method: found.method,
        rows: () => source.ask("allKeywords", question),
      };
      fill(
        panel,
        heading(),
        note(found.summary),
        ...found.lists.map((rows, side) => table(page, names[side], rows, side)),
        note(TERMS),
        downloads((kind) => saveAs(page, "keywords", () => shown, kind), link("More", more)),
      );
    },
    fail: (message) => fill(panel, heading(), note(message)),
  });
  store.watch(["a", "b", "unit", "within", "stratum", "keywords"], load, "compare");
}

/** @param {Page} page @param {string} name @param {Keyword[]} rows @param {number} side */
function table({ store }, name, rows, side) {
  /** @param {"th" | "td"} tag @param {string} text */
  const number = (tag, text, sure = false) =>
    el(tag, { class: `number${sure ? " sure" : ""}` }, text);
  const lines = rows.map((row) =>
    el(
      "tr",
      {},
      el(
        "td",
        {},
        wordButton(row.word, (field) => store.set({ field, view: "concordance" })),
      ),
      number("td", `${row.count_a}:${row.count_b}`),
      number("td", percent((side ? row.dispersion_b : row.dispersion_a) ?? 0)),
      number("td", decimal(Math.abs(row.log_ratio), 1), row.significant),
    ),
  );
  const titles = ["uses", "spread", "ratio"].map((title) => number("th", title));
  const head = el("tr", {}, el("th", {}, el("h3", {}, name)), ...titles);
  return el("table", { class: "ranking" }, head, ...lines);
}
