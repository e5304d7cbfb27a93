// Downloads. A view says what it shows; the name, the settings and the filter are added here.

import { toSvg } from "../draw/svg-pen.js";
import { byId, el, reason } from "./dom.js";
import { answered, attend } from "./latest.js";
import { notify } from "./notices.js";
import { warningsShown } from "./remarks.js";

/** @import { Plot } from "../draw/plot.js" */
/** @import { Page, View } from "./app.js" */

/** @typedef {Record<string, string | number | boolean | null | undefined>} Row */

/**
 * What a view has on screen.
 * @typedef {object} Shown
 * @property {Record<string, string | number>} settings all that chose it; they also name the file
 * @property {boolean} switched whether the switches of the books apply to it
 * @property {Plot[]} plots
 * @property {string[]} notes written under the figure
 * @property {string} [method] a paragraph for a methods section, which goes with every download
 * @property {() => Row[] | Promise<Row[]>} rows
 */

/** Each kind of download, with its file's ending and its type. @type {Record<string, string[]>} */
const KINDS = {
  svg: ["svg", "image/svg+xml"],
  csv: ["csv", "text/csv"],
  methods: ["txt", "text/plain"],
};
// As in the library: after a hyphen, words alone are no formula.
const [FORMULA, PROSE] = [/^\s*[=+\-@＝＋－＠]/, /^\s*-[^\p{Nd}=+@*/^&|()[\]{}<>\\＝＋＠（｜]*$/u];
const [LONGEST_PART, LONGEST_NAME] = [40, 200];

/** @param {Page} page @param {Record<string, View>} views */
export function mountDownloads(page, views) {
  for (const kind of Object.keys(KINDS)) {
    byId(`save-${kind}`).addEventListener("click", () => {
      const { view } = page.store.state;
      saveAs(page, view, views[view], kind);
    });
  }
}

/** @param {Page} page @param {string} name @param {View} view @param {string} kind */
export async function saveAs(page, name, view, kind) {
  try {
    const asked = page.store.state.view;
    const slow = setTimeout(() => notify("download", "The download waits for its result."), 1000);
    await answered(byId("main"));
    clearTimeout(slow);
    if (page.store.state.view !== asked)
      throw new Error("Nothing was downloaded: you left the view before its result had come.");
    const { answer, warnings } = attend(byId("notices"), () => save(page, name, view(), kind));
    await answer;
    notify("download", ...warnings.filter((warning) => !warningsShown().includes(warning)));
  } catch (error) {
    notify("download", reason(error));
  }
}

/** @param {Page} page @param {string} view @param {Shown | null} shown @param {string} kind */
async function save({ store, shelf, summary }, view, shown, kind) {
  const books = shown?.switched ? shelf.describe(store.state) : "";
  const rows = kind === "csv" ? await shown?.rows() : [];
  if (!shown || !{ csv: rows, svg: shown.plots, methods: shown.method }[kind]?.length)
    throw new Error("This view shows nothing yet that could be downloaded.");
  const { by, bin, where } = summary.grouping;
  const all = {
    ...shown.settings,
    books,
    grouped_by: by.join(", "),
    grouped_in: bin,
    filter: where,
  };
  const settings = Object.entries(all).filter(([, value]) => value !== "");
  const name = fileName(view, settings);
  const inWords = settings.map(([key, value]) => `${key.replaceAll("_", " ")}: ${value}`);
  const { plots, notes, method } = shown;
  const remarks = [...warningsShown(), inWords.join(" · ")];
  const text =
    kind === "csv"
      ? toCsv(rows ?? [], Object.fromEntries(settings), method)
      : kind === "svg"
        ? toSvg(plots, [...notes, ...remarks], method)
        : `${[method, ...remarks].join("\n\n")}\n`;
  const [ending, type] = KINDS[kind];
  const href = URL.createObjectURL(new Blob([text], { type }));
  el("a", { href, download: `${name}.${ending}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** @param {string} view @param {[string, string | number][]} settings */
function fileName(view, settings) {
  const parts = settings
    .filter(([key, value]) => key !== "books" || value !== "all")
    .map(([key, value]) => (typeof value === "number" ? `${key} ${value}` : value))
    .map((text) => text.replaceAll("+", " plus ").replace(/\s[-−]\s/g, " minus "))
    .map((text) => (text.match(/[\p{L}\p{N}\p{M}]+/gu) ?? []).join("-").slice(0, LONGEST_PART));
  const letters = [...["wordfield", view, ...parts.filter(Boolean)].join("_")];
  // File systems limit a name's bytes.
  while (new Blob(letters).size > LONGEST_NAME) letters.pop();
  return letters.join("");
}

/** @param {Row[string]} value */
function cell(value) {
  if (typeof value === "number")
    return String(Number.isInteger(value) ? value : Number(value.toPrecision(9)));
  if (typeof value === "boolean") return value ? "yes" : "no";
  // A spreadsheet would run a cell that starts like a formula; an apostrophe keeps it text.
  const text = value && FORMULA.test(value) && !PROSE.test(value) ? `'${value}` : value;
  return text ? `"${text.replaceAll('"', '""')}"` : "";
}

/**
 * Rows as CSV, with the byte-order mark that makes Excel read it as UTF-8.
 * @param {Row[]} rows @param {Row} common for every row, where it has no such column itself
 * @param {string} [method] stands in the first row
 */
function toCsv(rows, common, method) {
  const columns = new Set();
  for (const row of [...rows, common]) for (const key in row) columns.add(key);
  if (method) columns.add("method");
  const lines = rows.map((row, i) => {
    const cells = new Map([...Object.entries(common), ...Object.entries(row)]);
    if (method && !i) cells.set("method", method);
    return [...columns].map((key) => cells.get(key));
  });
  return `\ufeff${[[...columns], ...lines].map((line) => `${line.map(cell).join(",")}\r\n`).join("")}`;
}
