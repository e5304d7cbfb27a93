// The evidence for a trend: each sense's passages in one period, and its earliest ones.

import { byId, counted, el, fill, integer, percent } from "../page/dom.js";
import { latest } from "../page/latest.js";
import { badge, closableHeading, link, needsServer, note, passageList } from "../page/parts.js";

/** @import { Passage, Trend, TrendRow } from "../data/types.js" */
/** @import { Page } from "../page/app.js" */
/** @import { Result } from "./view.js" */

const MORE = 10;

/** @param {{key: string, label: string}} sense */
const senseHeading = ({ key, label }) =>
  el("h3", { class: "named" }, key !== label && badge(key), el("bdi", {}, label));

/**
 * Returns the function that loads the passages of the chosen period of a trend.
 * @param {Page} page
 */
export function mountPeriod({ source, store, senses }) {
  const panel = byId("period");
  const heading = () =>
    closableHeading(el("h2", { dir: "auto" }, store.state.period), () => store.set({ period: "" }));
  return latest(panel, {
    async ask(/** @type {Result | null} */ result) {
      const { period } = store.state;
      if (!result || !period) return null;
      const { trend, axis } = result;
      if (!trend.periods.includes(period))
        throw new Error(`The ${trend.by} has no such value here.`);
      const quoted = source.live && !trend.queries;
      return quoted ? source.ask("period", { text: trend.word, ...axis, period }) : [];
    },
    subject: () => store.state.period,
    show(/** @type {Passage[][] | null} */ passages, result) {
      if (!passages || !result) return fill(panel);
      const { trend } = result;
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
      fill(panel, heading(), !trend.queries && note(origin), ...parts);
    },
    fail: (message) => fill(panel, heading(), note(message)),
  });
}

/** @param {TrendRow} row @param {boolean} shared with other senses */
function inWords(row, shared) {
  const { count, unsure, per_million } = row;
  const uses = `${counted(count ?? 0, "use")}, ${integer(Math.round(per_million ?? 0))} per million`;
  /** @param {(number | null | undefined)[]} values */
  const bounded = (...values) => {
    const [share, low, high] = values.map((value) => percent(value ?? 0));
    return `${share} (${low} to ${high})`;
  };
  const parts = [
    bounded(row.share, row.low, row.high),
    typeof row.corrected === "number" &&
      `corrected ${bounded(row.corrected, row.corrected_low, row.corrected_high)}`,
    unsure && `${percent(unsure)} unsure`,
  ];
  return [uses, ...(shared ? parts : [])].filter(Boolean).join(" · ");
}

/** @param {Page} page @param {Trend | null} trend */
export function showEarliest({ source, store, senses }, trend) {
  const parts = (trend?.earliest ?? []).flatMap((passages, i) => {
    if (!trend || !(passages.length || source.live)) return [];
    const list = passageList(passages, (passage) => senses.editor.tags(trend, passage));
    return [
      senseHeading(trend.senses[i]),
      passages.length ? list : note("No dated use is tagged confidently."),
    ];
  });
  const { earliest } = store.state;
  const more = link("More", () => store.set({ earliest: earliest + MORE }), "more earliest");
  const all = trend?.earliest.every((passages) => passages.length <= earliest);
  const ending = source.live && (all ? note("No other text has one.") : el("p", {}, more));
  const heading = el("h2", {}, "Earliest confident uses");
  fill(byId("earliest"), ...(parts.length ? [heading, ...parts, ending] : []));
}
