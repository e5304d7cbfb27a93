// The concordance: every hit of a query or a sense, aligned on the word.

import { bind, offer } from "../page/controls.js";
import { byId, counted, el, fill, integer, reveal } from "../page/dom.js";
import { latest } from "../page/latest.js";
import { citation, formsNote, needsServer, note } from "../page/parts.js";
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
  /** @type {{found: Concordance, question: LinesQuestion, field: string} | null} */
  let shown = null;
  /** @param {State} state @returns {LinesQuestion} */
  const asked = ({ field, sense, sort, context, sample, seed, ...state }) => ({
    text: sense || field.trim(),
    books: shelf.enabled(state),
    ...{ sort, context, sample, seed },
  });
  /** @param {Concordance | null} found @param {State} state @param {string} message */
  const show = (found, state, message) => {
    shown = found && { found, question: asked(state), field: state.field };
    fill(byId("concordance-message"), message);
    describe(page, found, state);
    page.senses.about("concordance", found?.senses.length ? found.word : "");
    loadCollocates(found);
  };
  /** @param {State} state @param {boolean} tagged */
  const ask = (state, tagged) => {
    const question = asked(state);
    // If an edit has merged the sense away, the server follows a line that was on screen.
    const [line] = shown?.question.text === question.text ? shown.found.lines : [];
    const follow = String(line?.position ?? (state.sense && "any"));
    const page = { start: state.page * PAGE, count: PAGE };
    return source.ask("concordance", { ...question, ...page, follow, tagged: Number(tagged) });
  };
  // A new word's lines come at once, and their tags when its senses have been found.
  const loadTags = latest(byId("concordance-tags"), {
    ask: async (/** @type {State | null} */ state) => state && ask(state, true),
    show(found, state) {
      fill(byId("concordance-tags"));
      if (found && state) show(found, state, "");
    },
    fail: (message) => fill(byId("concordance-tags"), note(message)),
  });
  const load = latest(byId("concordance"), {
    async ask(/** @type {State} */ state) {
      loadTags(null);
      const known = shown?.field === state.field && shown.found.senses.length > 0;
      return state.field.trim() ? ask(state, known) : null;
    },
    show(found, state) {
      if (found?.instead !== undefined) {
        const { instead, word } = found;
        const change = state.sense ? { sense: instead } : { field: instead || word };
        return store.set({ ...change, page: 0 }, "correction");
      }
      show(found, state, found?.why ?? "");
      if (found?.total && !found.senses.length) loadTags(state);
    },
    fail: (message, state) => show(null, state, message),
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
