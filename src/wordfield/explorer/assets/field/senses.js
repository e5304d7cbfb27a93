// The senses of the first word: their shares in the enabled books, and their passages.

import { byId, counted, el, fill, percent, reveal } from "../page/dom.js";
import { latest } from "../page/latest.js";
import { bar, note, passageList } from "../page/parts.js";

/** @import { Sense, Senses } from "../data/types.js" */
/** @import { Page } from "../page/app.js" */

const PAUSE_MS = 150;

/** @param {number[]} numbers */
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

/**
 * Returns the function that loads the senses of a word; "" clears the panel.
 * @param {Page} page @param {(found: Senses | null) => void} mark
 */
export function mountSenses(page, mark) {
  const { source, store, enabled } = page;
  const panel = byId("senses");
  const open = () => {
    for (const [i, button] of panel.querySelectorAll(".sense > button").entries()) {
      const chosen = i + 1 === store.state.sense;
      button.setAttribute("aria-expanded", String(chosen));
      if (chosen && button.parentElement) reveal(button.parentElement);
    }
  };
  store.watch(["sense"], open);
  return latest(panel, {
    async ask(/** @type {string} */ word) {
      if (!word) return null;
      // Senses take longer than a field, so a word that is only passed in typing gets none.
      const typed = store.state.field;
      await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
      if (store.state.field !== typed) return null;
      return source.ask("senses", { word, books: enabled(store.state) });
    },
    show(found) {
      fill(panel, ...(found ? describe(page, found) : []));
      mark(found);
      open();
    },
    fail(message) {
      fill(panel, el("h2", {}, "Senses"), note(message));
      mark(null);
    },
  });
}

/** @param {Page} page @param {Senses} found */
function describe(page, { word, verdict, senses }) {
  const totals = page.summary.groups.map((_, group) =>
    sum(senses.map(({ counts }) => counts[group])),
  );
  return [
    el("h2", {}, "Senses of ", el("i", { dir: "auto" }, word)),
    note(verdict),
    ...(sum(totals)
      ? senses.map((sense, i) => senseItem(page, sense, i + 1, totals))
      : [note("It does not occur in the books that are switched on.")]),
  ];
}

/**
 * @param {Page} page @param {Sense} sense @param {number} number
 * @param {number[]} totals the word's occurrences in each group
 */
function senseItem({ store, summary }, { label, counts, stability, passages }, number, totals) {
  const toggle = () => store.set({ sense: store.state.sense === number ? 0 : number });
  const bars = summary.groups.map(({ name, colour }, group) => {
    const share = counts[group] / totals[group];
    return totals[group] > 0 && bar({ label: name, colour, share, value: percent(share) });
  });
  const divided = bars.filter(Boolean).length > 1 && sum(counts) < sum(totals);
  return el(
    "div",
    { class: "sense" },
    el(
      "button",
      { onclick: toggle },
      el("span", { class: "badge" }, `${number}`),
      el("bdi", {}, label),
      el("span", { class: "number share" }, percent(sum(counts) / sum(totals))),
    ),
    el(
      "div",
      {},
      note(`${counted(sum(counts), "occurrence")} · stability ${stability.toFixed(2)}`),
      divided && el("div", { class: "bars" }, ...bars),
      passageList(passages),
    ),
  );
}
