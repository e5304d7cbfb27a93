// The controls that choose a trend's periods, its unit of evidence and its strata.

import { bind, offer } from "../page/controls.js";
import { byId, inputById } from "../page/dom.js";

/** @import { Axis, Used } from "../data/types.js" */
/** @import { Page } from "../page/app.js" */
/** @import { Key, State } from "../page/state.js" */

/** @type {Key[]} */
export const AXIS = ["over", "step", "unit", "trendwithin"];

/** @param {State} state @returns {Axis} */
export const axisOf = ({ over, step, unit, trendwithin: within }) => ({ over, step, unit, within });

/** What a download says of its axis. @param {Used} used @param {Axis} asked */
export const settingsOf = ({ by, bin, unit }, { step, within }) => ({
  ...{ over: by, in_steps_of: `${bin ?? step}` },
  ...{ unit, within },
});

/**
 * The menus of units and of strata, which a comparison has too.
 * Returns the function that shows which unit the library chose.
 * @param {Page} page @param {string} view @param {Key} within
 */
export function mountEvidence({ store, summary }, view, within) {
  const columns = summary.columns.map(({ name }) => [name]);
  const units = [["", "automatic"], ...columns, ["document"], ["block", "blocks of text"]];
  offer(`${view}-unit`, units, "");
  offer(within, [["", "the whole"], ...columns], "");
  bind(store, `${view}-unit`, "unit");
  bind(store, within, within);
  return (/** @type {string | undefined} */ unit) => {
    const chosen = unit && !store.state.unit ? ` (${unit})` : "";
    byId(`${view}-unit`).children[0].textContent = `automatic${chosen}`;
  };
}

/**
 * Returns the function that shows what was used, which the library chooses if the address does not.
 * @param {Page} page
 */
export function mountAxis(page) {
  const { store, summary } = page;
  offer(
    "over",
    summary.columns.map(({ name }) => [name]),
    "",
  );
  for (const key of /** @type {const} */ (["over", "step"])) bind(store, key, key);
  const showUnit = mountEvidence(page, "trend", "trendwithin");
  /** @param {Partial<Used>} used */
  const show = ({ by = "", bin, unit }) => {
    // Categories have no steps, so the library gives those to the column of the strata.
    const stepped = [by, store.state.trendwithin];
    const text = !summary.columns.some(
      ({ name, type }) => stepped.includes(name) && type !== "text",
    );
    inputById("over").value = by;
    byId("step-name").textContent = text ? "in the order" : "in steps of";
    inputById("step").placeholder = `${bin ?? (text ? "early, late" : "")}`;
    showUnit(unit);
  };
  store.watch(["over"], ({ over }) => show({ by: over }));
  return show;
}
