// The concordance: every hit of a query or a sense, aligned on the word.

import { bind, offer } from "../page/controls.js";
import { byId, counted, el, fill, integer, reveal } from "../page/dom.js";
import { latest } from "../page/latest.js";
import { citation, formsNote, needsServer } from "../page/parts.js";
import { mountCollocates } from "./collocates.js";

/** @import { Concordance, LinesQuestion, Passage } from "../data/types.js" */
/** @import { Page, View } from "../page/app.js" */
/** @import { State } from "../page/state.js" */

const PAGE = 50;

/** @param {Page} page @returns {View} */
export function mountConcordance(page) {
  const { source, store, shelf } = page;
  if (!source.live) throw new Error(needsServer("list every hit, since it holds few passages"));
  bind(store, "concordance-input", "field");
  for (const key of /** @type {const} */ (["sort", "context", "sample", "seed"]))
    bind(store, key, key);
  bind(store, "concordance-sense", "sense");
  const loadCollocates = mountCollocates(page);
  /** @type {{found: Concordance, question: LinesQuestion} | null} */
  let shown = null;
  /** @param {State} state @returns {LinesQuestion} */
  const asked = ({ field, sense, sort, context, sample, seed, ...state }) => ({
    text: sense || field.trim(),
    books: shelf.enabled(state),
    ...{ sort, context, sample, seed },
  });
  /** @param {Concordance | null} found @param {State} state @param {string} message */
  const show = (found, state, message) => {
    shown = found && { found, question: asked(state) };
    fill(byId("concordance-message"), message);
    describe(page, found, state);
    page.senses.about("concordance", found?.word ?? "");
    loadCollocates(found);
  };
  const load = latest(byId("concordance"), {
    ask: async (/** @type {State} */ state) =>
      state.field.trim()
        ? source.ask("concordance", { ...asked(state), start: state.page * PAGE, count: PAGE })
        : null,
    show: (found, state) =>
      show(found, state, found?.size === 0 ? "Nothing matches in these books." : ""),
    fail: (message) => show(null, store.state, message),
  });
  store.watch(
    ["field", "sense", "off", "only", "sort", "context", "sample", "seed", "page", "edits"],
    load,
    "concordance",
  );
  for (const [id, step] of Object.entries({ earlier: -1, later: 1 })) {
    byId(id).addEventListener("click", () => {
      if (byId(id).ariaDisabled === "true") return;
      store.set({ page: store.state.page + step });
      byId("lines").scrollTo(0, 0);
      reveal(byId("concordance"));
    });
  }
  return () => {
    if (!shown) return null;
    const { found, question } = shown;
    const { sort, context, sample, seed } = question;
    return {
      settings: { query: found.query, sorted_by: sort, context, ...(sample && { sample, seed }) },
      switched: true,
      plots: [],
      notes: [],
      rows: () => source.ask("hits", question),
    };
  };
}

/** @param {Page} page @param {Concordance | null} found @param {State} state */
function describe(page, found, state) {
  const senses = found?.senses.map(({ key, label }) => [key, `${key}: ${label}`]) ?? [];
  offer("concordance-sense", [["", "All senses"], ...senses], state.sense);
  byId("seed-label").hidden = !state.sample;
  byId("lines").className = state.context === "words" ? "aligned" : "running";
  fill(byId("lines"), ...(found?.lines.map((line) => lineItem(page, found, line)) ?? []));
  const first = state.page * PAGE;
  const sampled = found && found.size < found.total && `A random ${integer(found.size)} of `;
  fill(
    byId("concordance-caption"),
    found &&
      el(
        "b",
        {},
        sampled,
        `${counted(found.total, "hit")} of `,
        el("i", { dir: "auto" }, found.query),
      ),
    found &&
      found.size > PAGE &&
      `. Here are ${integer(first + 1)} to ${integer(first + found.lines.length)}; the CSV has all.`,
  );
  fill(byId("concordance-forms"), found && formsNote(found.word || found.query, found.forms));
  byId("pages").hidden = !found || (found.size <= PAGE && !state.page);
  byId("earlier").ariaDisabled = String(!state.page);
  byId("later").ariaDisabled = String(first + PAGE >= (found?.size ?? 0));
}

/** @param {Page} page @param {Concordance} found @param {Passage} line */
function lineItem({ senses }, found, line) {
  const tagged = (line.sense || line.byUser) && senses.editor.tags(found, line);
  return el(
    "li",
    {},
    el(
      "p",
      { dir: "auto" },
      el("span", { class: "before" }, el("span", {}, line.before)),
      el("mark", {}, line.word),
      el("span", { class: "after" }, line.after),
    ),
    el("div", {}, citation(line), tagged),
  );
}
