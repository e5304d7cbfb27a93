// The controls that choose what is compared.

import { bind, offer } from "../page/controls.js";
import { byId, el, fill, inputById } from "../page/dom.js";
import { toRanges } from "../page/ranges.js";

/** @import { Sides } from "../data/types.js" */
/** @import { Page } from "../page/app.js" */
/** @import { State } from "../page/state.js" */

/**
 * Returns the function that names the two sides of a state. They start as the first two
 * groups, or as the first two books of a corpus with one group.
 * @param {Page} page
 */
export function mountSides(page) {
  const { store, summary, shelf } = page;
  const held = summary.saved?.pairs.flat().map(toRanges);
  /** @param {{name: string}[]} all */
  const offered = (all) =>
    all.flatMap(({ name }) =>
      held?.includes(toRanges(shelf.books(name) ?? [])) === false ? [] : name,
    );
  const groups = summary.groups.length > 1 ? offered(summary.groups) : [];
  const books = summary.saved && groups.length ? [] : offered(summary.books);
  const [first = summary.books[0].name, second = first] = [...groups, ...books];
  /** @param {State} state */
  const names = ({ a, b }) => [a || first, b || second];
  /** @param {string} label @param {string[]} choices */
  const section = (label, choices) =>
    choices.length > 0 &&
    el("optgroup", { label }, ...choices.map((value) => el("option", { value }, value)));
  const menus = [inputById("side-a"), inputById("side-b")];
  for (const menu of menus) {
    fill(menu, section("Groups", groups), section("Books", books));
    // Both are written down, since the first two groups may be others another day.
    menu.addEventListener("change", () => store.set({ a: menus[0].value, b: menus[1].value }));
  }
  store.watch(["a", "b"], (state) => {
    for (const [i, name] of names(state).entries())
      Object.assign(menus[i], { value: name, title: name });
  });
  byId("swap").addEventListener("click", () => {
    const [b, a] = names(store.state);
    store.set({ a, b });
  });
  mountWithin(page);
  return names;
}

/** @param {Page} page */
function mountWithin({ store, summary }) {
  offer("within", [["", "the whole"], ...summary.columns.map(({ name }) => [name])], "");
  bind(store, "within", "within");
  bind(store, "stratum", "stratum");
  store.watch(["within"], ({ within }) => {
    byId("stratum").hidden =
      (summary.columns.find(({ name }) => name === within)?.type ?? "text") === "text";
  });
}

/**
 * The sides as a question.
 * @param {Page} page @param {string[]} names @param {State} state @returns {Sides}
 */
export function asked({ shelf }, names, { within, stratum }) {
  const [a, b] = names.map((name) => {
    const books = shelf.books(name);
    if (!books) throw new Error(`No book or group here is called “${name}”.`);
    return toRanges(books);
  });
  return { a, b, within, stratum };
}
