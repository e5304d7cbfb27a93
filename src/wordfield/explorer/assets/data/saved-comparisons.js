// The comparisons that a saved page holds, each in either direction.

import { needsServer } from "../page/parts.js";
import { toRanges } from "../page/ranges.js";

/** @import { Lexicon } from "./lexicon.js" */
/** @import { Comparison, SenseShift, ShiftCard, Sides } from "./types.js" */

/** @typedef {{sides: number[][], overview: Comparison | string, shifts: (ShiftCard & {senses: SenseShift[]})[], table: Record<string, (string | number | boolean)[]>}} SavedComparison */

/**
 * A row of the library's, with the values of its columns for side a and side b exchanged.
 * @template {object} Row @param {Row} row @returns {Row}
 */
function swapped(row) {
  const [cells, turned] = [/** @type {Record<string, unknown>} */ (row), { ...row }];
  for (const a of Object.keys(row).filter((name) => name.endsWith("_a"))) {
    const b = a.replace(/a$/, "b");
    Object.assign(turned, { [a]: cells[b], [b]: cells[a] });
  }
  return turned;
}

/** @param {SavedComparison[]} saved @param {Lexicon} lexicon */
export function comparisonAnswers(saved, lexicon) {
  /** @param {Sides} question */
  function find({ a, b, unit, within }) {
    if (unit || within) throw new Error(needsServer("compare by another unit or within a column"));
    const names = (/** @type {SavedComparison} */ held) => held.sides.map(toRanges);
    const held = saved.find(
      (held) => a !== b && names(held).every((side) => [a, b].includes(side)),
    );
    if (!held) throw new Error(needsServer("compare these two"));
    const { overview, shifts, table } = held;
    if (typeof overview === "string") throw new Error(overview);
    const reversed = names(held)[0] !== a;
    /** @template {object} Row @param {Row} row @returns {Row} */
    const turn = (row) => (reversed ? swapped(row) : row);
    return { overview, shifts, table, reversed, turn };
  }

  /** @param {Sides & {word: string}} question */
  function shift(question) {
    const { shifts, turn } = find(question);
    const word = lexicon.words[lexicon.lookup(question.word)];
    const card = shifts.find((card) => card.word === word);
    if (!card) throw new Error(`This saved page holds only the ${shifts.length} largest shifts.`);
    return { ...turn(card), senses: card.senses.map(turn) };
  }

  return {
    /** @param {Sides} question @returns {Comparison} */
    comparison(question) {
      const { overview, reversed, turn } = find(question);
      const arrows = overview.arrows.map((arrow) =>
        reversed ? { ...arrow, from: arrow.to, to: arrow.from } : arrow,
      );
      return { ...overview, rows: overview.rows.map(turn), arrows };
    },

    shift,
    shiftSenses: (/** @type {Sides & {word: string}} */ question) => shift(question).senses,

    /** @param {Sides} question */
    allShifts(question) {
      const { table, turn } = find(question);
      const columns = Object.entries(turn(table));
      return table.word.map((_, i) =>
        Object.fromEntries(columns.map(([name, cells]) => [name, cells[i]])),
      );
    },
  };
}
