// The comparisons that a saved page holds, each in either direction.

import { needsServer } from "../page/parts.js";
import { toRanges } from "../page/ranges.js";

/** @import { Lexicon } from "./lexicon.js" */
/** @import { Comparison, SenseShift, Shift, ShiftCard, Sides } from "./types.js" */

/** @typedef {{sides: number[][], overview: Comparison | string, shifts: (ShiftCard & {senses: SenseShift[]})[], table: Record<string, (string | number | boolean)[]>}} SavedComparison */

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
    /** @template Item @param {[Item, Item]} pair @returns {[Item, Item]} */
    const turn = ([first, second]) => (names(held)[0] === a ? [first, second] : [second, first]);
    const row = (/** @type {Shift} */ shift) => ({ ...shift, counts: turn(shift.counts) });
    return { overview, shifts, table, turn, row };
  }

  /** @param {Sides & {word: string}} question */
  function shift(question) {
    const { shifts, turn, row } = find(question);
    const word = lexicon.words[lexicon.lookup(question.word)];
    const card = shifts.find((card) => card.row.word === word);
    if (!card) throw new Error(`This saved page holds only the ${shifts.length} largest shifts.`);
    return {
      row: row(card.row),
      neighbours: turn(card.neighbours),
      passages: turn(card.passages),
      senses: card.senses.map((sense) => ({ ...sense, shares: turn(sense.shares) })),
    };
  }

  return {
    /** @param {Sides} question @returns {Comparison} */
    comparison(question) {
      const { overview, turn, row } = find(question);
      const arrows = overview.arrows.map((arrow) => {
        const [from, to] = turn([arrow.from, arrow.to]);
        return { ...arrow, from, to };
      });
      return { ...overview, rows: overview.rows.map(row), arrows };
    },

    shift,
    shiftSenses: (/** @type {Sides & {word: string}} */ question) => shift(question).senses,

    /** @param {Sides} question */
    allShifts(question) {
      const { table, turn } = find(question);
      const [count_a, count_b] = turn([table.count_a, table.count_b]);
      const columns = Object.entries({ ...table, count_a, count_b });
      return table.word.map((_, i) =>
        Object.fromEntries(columns.map(([name, cells]) => [name, cells[i]])),
      );
    },
  };
}
