// The evidence for a trend: each sense's passages in one period, and its earliest ones.

import { byId, counted, el, fill, integer, percent } from "../page/dom.js";
import { latest } from "../page/latest.js";
import { badge, closableHeading, needsServer, note, passageList } from "../page/parts.js";

/** @import { Passage, Trend, TrendRow } from "../data/types.js" */
/** @import { Page } from "../page/app.js" */

/** @param {{key: string, label: string}} sense */
const senseHeading = ({ key, label }) =>
  el("h3", { class: "named" }, badge(key), el("bdi", {}, label));

/**
 * Returns the function that loads the passages of the chosen period of a trend.
 * @param {Page} page
 */
export function mountPeriod({ source, store, senses }) {
  const panel = byId("period");
  const heading = () =>
    closableHeading(el("h2", { dir: "auto" }, store.state.period), () => store.set({ period: "" }));
  return latest(panel, {
    async ask(/** @type {Trend | null} */ trend) {
      const { period, over, step } = store.state;
      if (!trend || !period) return null;
      if (!trend.periods.includes(period))
        throw new Error(`The ${trend.by} has no such value here.`);
      return source.live ? source.ask("period", { text: trend.word, over, step, period }) : [];
    },
    subject: () => store.state.period,
    show(/** @type {Passage[][] | null} */ passages, trend) {
      if (!passages || !trend) return fill(panel);
      const rows = trend.rows.filter(({ period }) => period === store.state.period);
      if (rows[0].share === null)
        return fill(
          panel,
          heading(),
          note(rows[0].per_million === null ? "There is no text here." : "It is not used here."),
        );
      const parts = trend.senses.flatMap((sense, i) => [
        senseHeading(sense),
        note(inWords(rows[i], rows.length > 1)),
        passageList(passages[i] ?? [], (passage) => senses.editor.tags(trend, passage)),
      ]);
      const origin = source.live ? "Passages are drawn at random." : needsServer("quote a period");
      fill(panel, heading(), note(origin), ...parts);
    },
    fail: (message) => fill(panel, heading(), note(message)),
  });
}

/** @param {TrendRow} row @param {boolean} shared with other senses */
function inWords({ count, share, low, high, unsure, per_million }, shared) {
  const uses = `${counted(count ?? 0, "use")}, ${integer(Math.round(per_million ?? 0))} per million`;
  if (!shared) return uses;
  const interval = low !== null && high !== null ? ` (${percent(low)} to ${percent(high)})` : "";
  const doubt = unsure ? ` · ${percent(unsure)} unsure` : "";
  return `${uses} · ${percent(share ?? 0)}${interval}${doubt}`;
}

/** @param {Page} page @param {Trend | null} trend */
export function showEarliest({ senses }, trend) {
  const parts = (trend?.earliest ?? []).flatMap((passages, i) =>
    trend && passages.length
      ? [
          senseHeading(trend.senses[i]),
          passageList(passages, (passage) => senses.editor.tags(trend, passage)),
        ]
      : [],
  );
  fill(byId("earliest"), parts.length > 0 && el("h2", {}, "Earliest confident uses"), ...parts);
}
