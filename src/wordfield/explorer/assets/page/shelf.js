// From the names of books and groups, as the address has them, to the books' numbers and back.

import { listed } from "./dom.js";
import { toRanges } from "./ranges.js";

/** @import { Summary } from "../data/types.js" */
/** @import { State } from "./state.js" */

/** @typedef {Pick<State, "off" | "only">} Switches */

const MOST_NAMED = 40;

export class Shelf {
  #summary;
  /** A book wins a clash with a group, as in the library. @type {Map<string, number[]>} */
  #members;

  /** @param {Summary} summary */
  constructor(summary) {
    this.#summary = summary;
    this.#members = new Map(summary.groups.map(({ name, books }) => [name, books]));
    for (const [i, { name }] of summary.books.entries()) this.#members.set(name, [i]);
  }

  /** @param {string} name of a book or a group */
  books(name) {
    return this.#members.get(name);
  }

  /** The books that are on. @param {Switches} state */
  on({ off, only }) {
    /** @param {string[]} names */
    const covered = (names) => names.flatMap((name) => this.books(name) ?? []);
    const on = new Set(only.length ? covered(only) : this.#summary.books.keys());
    for (const book of covered(off)) on.delete(book);
    return on;
  }

  /** The books that are on, as questions name them. @param {Switches} state */
  enabled(state) {
    return toRanges(this.on(state));
  }

  /** The shorter way to name a set of books. @param {Set<number>} on @returns {Switches} */
  switches(on) {
    const [only, off] = [true, false].map((wanted) =>
      this.#summary.groups.flatMap(({ name, books }) => {
        const chosen = books.filter((book) => on.has(book) === wanted);
        const whole = chosen.length === books.length && this.books(name) === books;
        return whole ? name : chosen.map((book) => this.#summary.books[book].name);
      }),
    );
    if (!on.size) return { only: [""], off: [] };
    return only.length < off.length ? { only, off: [] } : { only: [], off };
  }

  /** The books that are on, in words. @param {Switches} state */
  describe(state) {
    const on = this.on(state);
    const { only, off } = this.switches(on);
    if (!on.size) return "none";
    if (only.length) return listed(only, MOST_NAMED);
    return off.length ? `all but ${listed(off, MOST_NAMED)}` : "all";
  }
}
