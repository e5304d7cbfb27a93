// Auditing: random passages with their tags hidden. Each answer is saved as it is given.

import { bind, offer } from "../page/controls.js";
import { byId, counted, el, fill, integer, percent } from "../page/dom.js";
import {
  badge,
  byLetter,
  citation,
  letter,
  link,
  note,
  quotation,
  senseCell,
} from "../page/parts.js";
import { answer } from "./lesson.js";

/** @import { Audit } from "../data/types.js" */
/** @import { Page } from "../page/app.js" */
/** @import { State } from "../page/state.js" */

/** @param {Page} page */
export function mountAudit(page) {
  const { source, store, shelf, summary } = page;
  const columns = summary.columns.map(({ name }) => [name, `each ${name}`]);
  offer("strata", [["", "each period, or else sense"], ["sense", "each sense"], ...columns], "");
  bind(store, "strata", "strata");
  bind(store, "auditor", "auditor");
  /** @param {State} state */
  const question = ({ field, strata, over, step, auditor, audit, draws, ...state }) => ({
    ...{ text: field.trim(), books: shelf.enabled(state), auditor, name: audit, seed: draws },
    ...{ by: strata || over, step: strata && strata !== over ? "" : step },
    ...{ group_by: state.by, group_bin: state.bin, where: state.where },
  });
  /** @type {{found: Audit, asked: object} | null} */
  let shown = null;
  /** Whether each passage is answered, where the page is ahead of the server. */
  const ahead = new Map();
  let revealed = false;

  /** @param {object} asked @param {number} position @param {string | null} given */
  const judge = async (asked, position, given) => {
    ahead.set(position, given !== null);
    draw();
    if (!(await page.senses.editor.post("judge", asked, JSON.stringify([position, given]))))
      ahead.delete(position);
    draw();
  };
  const draw = () => {
    if (!shown) return;
    const { found, asked } = shown;
    const done = [...new Set([...found.answered, ...ahead.keys()])].filter(
      (position) => ahead.get(position) ?? true,
    );
    const passage = found.passages.find(({ position }) => !ahead.get(position));
    const at = passage?.position ?? -1;
    fill(
      byId("lesson-lead"),
      done.length < found.size
        ? `Which sense is this? Passage ${done.length + 1} of ${found.size}, ${found.drawn}; its tag is hidden. You can stop at any point.`
        : `All ${counted(found.size, "passage")} are judged.`,
    );
    fill(byId("lesson-passage"), ...(passage ? [quotation(passage), citation(passage)] : []));
    fill(
      byId("answers"),
      ...byLetter(passage ? found.senses : []).map(({ key, label }) =>
        answer(letter(key), badge(key), label, () => judge(asked, at, key)),
      ),
      el(
        "div",
        {},
        passage && answer("-", "-", "None of these", () => judge(asked, at, "none")),
        done.length > 0 &&
          answer("Backspace", "⌫", "Take back the last answer", () =>
            judge(asked, done[done.length - 1], null),
          ),
      ),
    );
  };
  /** The results stay folded until the end, since they give tags away. @param {Audit} found @param {object} asked */
  const results = (found, asked) => {
    const discard = () =>
      confirm(`Delete this audit and its ${counted(found.answered.length, "answer")}?`) &&
      page.senses.editor.post("judge", asked, '"discard"');
    const made = el(
      "details",
      { open: revealed || !found.passages.length },
      el("summary", {}, found.passages.length ? "Results so far" : "Results"),
      table(found),
      el("h3", {}, "For a methods section"),
      note(found.sentence),
      el(
        "p",
        { class: "note" },
        link("Judge another sample", () => store.set({ draws: store.state.draws + 1 })),
        " · ",
        link("Delete this audit", discard),
      ),
    );
    made.firstChild?.addEventListener("click", () => {
      revealed = !made.open;
    });
    return made;
  };
  return {
    /** @param {State} state */
    ask: (state) => source.ask("audit", question(state)),
    /** @param {Audit | null} found @param {State} state */
    show(found, state) {
      const kind = (/** @type {Audit | null | undefined} */ of) =>
        `${of?.name} ${of?.senses.map(({ key }) => key).sort()}`;
      if (kind(found) !== kind(shown?.found)) ahead.clear();
      for (const [position, answered] of ahead)
        if (found?.answered.includes(position) === answered) ahead.delete(position);
      shown = found && { found, asked: question(state) };
      for (const label of document.querySelectorAll(".auditing"))
        label.toggleAttribute("hidden", state.task !== "audit");
      draw();
      const others = (found?.others ?? []).map(({ name, auditor, answered, drawn, agreement }) =>
        el(
          "p",
          { class: "note" },
          link(`${auditor || "An unsigned"}${auditor && "'s"} audit`, () =>
            store.set({ audit: name, auditor }),
          ),
          `: ${counted(answered, "passage")} ${drawn}. ${agreement && `The two audits ${agreement}.`}`,
        ),
      );
      fill(
        byId("audit"),
        shown?.found.rows.length ? results(shown.found, shown.asked) : null,
        ...others,
      );
    },
  };
}

/** @param {Audit} audit */
function table({ rows }) {
  const cell = (/** @type {string} */ tag) => (/** @type {string} */ text) =>
    el(/** @type {"td"} */ (tag), { class: "number" }, text);
  /** @param {number | null} share @param {number} low @param {number} high */
  const figure = (share, low, high) =>
    share === null ? "–" : `${percent(share)} (${percent(low)} to ${percent(high)})`;
  const lines = rows.map((row) =>
    el(
      "tr",
      {},
      senseCell(row.key, row.label),
      ...[
        `${integer(row.right)} of ${integer(row.judged)}`,
        figure(row.precision, row.low, row.high),
        figure(row.recall, row.recall_low, row.recall_high),
      ].map(cell("td")),
    ),
  );
  const head = ["Right", "Precision (95%)", "Recall (95%)"].map(cell("th"));
  return el("table", {}, el("tr", {}, el("th"), ...head), ...lines);
}
