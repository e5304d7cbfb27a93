// The controls that choose what is compared.

import { byId, el, fill, inputById, sum } from "../page/dom.js";
import { toRanges } from "../page/ranges.js";

/** @import { Sides } from "../data/types.js" */
/** @import { Page } from "../page/app.js" */
/** @import { State } from "../page/state.js" */

const OTHERS = "all the others";

/**
 * Returns the function that names the two sides of a state. They start as the two largest
 * groups, or as the two largest books of a corpus with one group.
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
  const alone = new Set(groups.map((name) => toRanges(shelf.books(name) ?? [])));
  const books = offered(summary.books.filter((_, book) => !alone.has(`${book}`)));
  /** @param {string} name */
  const size = (name) => sum((shelf.books(name) ?? []).map((book) => summary.books[book].tokens));
  const candidates = groups.length > 1 ? groups : books;
  const largest = candidates.toSorted((a, b) => size(b) - size(a)).slice(0, 2);
  const [first = summary.books[0].name, second = first] = candidates.filter((name) =>
    largest.includes(name),
  );
  /** @param {State} state */
  const names = ({ a, b }) => [a || first, b || second];
  /** @param {string} label @param {string[]} choices */
  const section = (label, choices) =>
    choices.length > 0 &&
    el("optgroup", { label }, ...choices.map((value) => el("option", { value }, value)));
  const menus = [inputById("side-a"), inputById("side-b")];
  for (const menu of menus) {
    const others = !held && el("option", { value: OTHERS }, OTHERS);
    fill(menu, others, section("Groups", groups), section("Books", books));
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
  return names;
}

/**
 * The sides as a question, and their names. A side that holds the other is the rest of itself.
 * @param {Page} page @param {string[]} chosen @param {State} state
 * @returns {{question: Sides, names: string[]}}
 */
export function asked({ shelf, summary }, chosen, { unit, within, stratum }) {
  const whole = chosen.map((name) => {
    const books = shelf.books(name) ?? (name === OTHERS && summary.books.keys());
    if (!books) throw new Error(`No book or group here is called “${name}”.`);
    return new Set(books);
  });
  const [a, b] = whole.map((books, i) => {
    const other = whole[1 - i];
    const rest = [...books].filter((book) => !other.has(book));
    const holds = rest.length > 0 && rest.length + other.size === books.size;
    const name = holds && chosen[i] !== OTHERS ? `the rest of ${chosen[i]}` : chosen[i];
    return { name, books: toRanges(holds ? rest : books) };
  });
  return { question: { a: a.books, b: b.books, unit, within, stratum }, names: [a.name, b.name] };
}

/** What a download says of the sides. @param {string[]} names @param {Sides} question @param {string} unit */
export const settingsOf = ([from, to], { within, stratum }, unit) => ({
  ...{ from, to, unit },
  ...{ within, in_steps_of: stratum },
});
