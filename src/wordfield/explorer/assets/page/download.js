import { el } from "./dom.js";

/** @typedef {Record<string, string | number>} Row */

/** @param {string | number} value */
function cell(value) {
  if (typeof value === "number") return String(Number(value.toPrecision(9)));
  // A spreadsheet would run a cell that starts like a formula; an apostrophe keeps it text.
  const text = /^[=+\-@\t\r]/.test(value) ? `'${value}` : value;
  return `"${text.replaceAll('"', '""')}"`;
}

/**
 * Rows as CSV, with the byte-order mark that makes Excel read it as UTF-8.
 * @param {Row[]} rows
 */
export function toCsv(rows) {
  const lines = [Object.keys(rows[0] ?? {}), ...rows.map(Object.values)];
  return `\ufeff${lines.map((line) => `${line.map(cell).join(",")}\r\n`).join("")}`;
}

/** @param {string} name @param {string} type @param {string} text */
export function download(name, type, text) {
  const href = URL.createObjectURL(new Blob([text], { type }));
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
