// The result of an audit: each sense's precision, and a sentence for a methods section.

import { byId, el, fill, integer, percent } from "../page/dom.js";
import { link, note, senseCell } from "../page/parts.js";

/** @import { Audit } from "../data/types.js" */
/** @import { Page } from "../page/app.js" */

/** Nothing shows until the end, since it would give the tags away. @param {Page} page @param {Audit | null} audit */
export function showAudit({ store }, audit) {
  if (!audit || audit.passage) return fill(byId("audit"));
  const head = ["Right", "Precision", "95% interval"].map((name) =>
    el("th", { class: "number" }, name),
  );
  const rows = audit.rows.map(({ key, label, judged, right, precision, low, high }) =>
    el(
      "tr",
      {},
      senseCell(key, label),
      ...[
        `${integer(right)} of ${integer(judged)}`,
        precision === null ? "–" : percent(precision),
        precision === null ? "–" : `${percent(low)} to ${percent(high)}`,
      ].map((text) => el("td", { class: "number" }, text)),
    ),
  );
  fill(
    byId("audit"),
    el("table", {}, el("tr", {}, el("th"), ...head), ...rows),
    el("h3", {}, "For a methods section"),
    note(audit.sentence),
    el(
      "p",
      { class: "note" },
      link("Judge another sample", () => store.set({ seed: store.state.seed + 1 })),
    ),
  );
}

/** @param {Audit} audit */
export const auditRows = ({ passage, rows, sentence }) =>
  passage ? [] : rows.map((row) => ({ ...row, method: sentence }));
