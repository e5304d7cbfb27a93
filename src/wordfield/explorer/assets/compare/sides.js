// The two menus that choose what is compared.

import { byId, el, fill } from "../page/dom.js";
import { toRanges } from "../page/ranges.js";

/** @import { Page } from "../page/app.js" */
/** @import { State } from "../page/state.js" */

/** @typedef {{name: string, books: string}} Side */

/**
 * Returns the function that reads the two sides from a state. They start as the first two
 * groups, or as the first two books of a corpus with one group.
 * @param {Page} page
 */
export function mountSides({ store, summary }) {
  const groups = summary.groups.map(({ name, books }) => ({ name, books: toRanges(books) }));
  const books = summary.books.map(({ name }, i) => ({ name, books: String(i) }));
  const offered = groups.length > 1 ? [...groups, ...books] : books;
  /** @param {State} state @returns {Side[]} */
  const sides = (state) =>
    [state.a, state.b].map(
      (chosen, i) => offered.find((side) => side.books === chosen) ?? offered[i] ?? offered[0],
    );
  /** @param {string} label @param {Side[]} choices */
  const section = (label, choices) =>
    el(
      "optgroup",
      { label },
      ...choices.map((side) => el("option", { value: side.books }, side.name)),
    );
  for (const [i, key] of /** @type {const} */ (["a", "b"]).entries()) {
    const menu = /** @type {HTMLSelectElement} */ (byId(`side-${key}`));
    fill(menu, groups.length > 1 && section("Groups", groups), section("Books", books));
    menu.disabled = Boolean(summary.saved);
    menu.addEventListener("change", () => store.set({ [key]: menu.value }));
    store.watch([key], (state) => {
      menu.value = sides(state)[i].books;
    });
  }
  return sides;
}
