// Grouping the documents by other columns, filtering them, and attaching more metadata.

import { byId, counted, el, fill, inputById, reason, reveal } from "./dom.js";
import { attend } from "./latest.js";
import { warnOfAll } from "./notices.js";
import { link, needsServer, note } from "./parts.js";

/** @import { Grouping, Source } from "../data/types.js" */
/** @import { Page } from "./app.js" */

/**
 * A source whose every question is about the documents so grouped and filtered.
 * @param {Source} source @param {Grouping} grouping @returns {Source}
 */
export function grouped(source, { by, bin, where }) {
  const added = { group_by: by, group_bin: bin, where };
  return { ...source, ask: (name, question) => source.ask(name, { ...added, ...question }) };
}

/** An address that names no grouping gets the one that was kept. @param {Source} source */
export async function restoreGrouping(source) {
  const address = new URLSearchParams(location.hash.slice(1));
  if (!source.live || ["by", "bin", "where"].some((key) => address.has(key))) return;
  const { answer, warnings } = attend(byId("metadata"), () => source.ask("grouping", {}));
  const kept = Object.entries(await answer.catch(() => ({})));
  warnOfAll(warnings);
  for (const [key, values] of kept) for (const value of [values].flat()) address.append(key, value);
  if (kept.length) history.replaceState(null, "", `#${address}`);
}

/** @param {Page} page */
export function mountGrouping(page) {
  const { source, store, summary, senses } = page;
  // Other groups have other books, so nothing that the page holds would stay true.
  const opened = store.state;
  store.watch(["by", "bin", "where"], async (state) => {
    if (state === opened) return;
    const asked = { group_by: state.by, group_bin: state.bin, where: state.where };
    if (source.live) await senses.editor.post("grouping", asked, "");
    location.reload();
  });
  const { by, bin, where } = summary.grouping;
  const inForce = [by.length > 0 && `By ${by.join(" and ")}`, bin && `in steps of ${bin}`, where];
  fill(byId("grouping-note"), inForce.filter(Boolean).join(" · "));
  const form = byId("grouping");
  if (!source.live) return fill(form, note(needsServer("group or filter")));
  const boxes = summary.columns.map(({ name, type, missing }) => {
    const box = el("input", { type: "checkbox", value: name, checked: by.includes(name) });
    const detail = missing ? `${type}, missing in ${counted(missing, "document")}` : type;
    return { box, row: el("label", {}, box, el("bdi", {}, name), el("small", {}, detail)) };
  });
  fill(byId("group-by"), ...boxes.map(({ row }) => row));
  [inputById("group-bin").value, inputById("where").value] = [bin, where];
  /** @param {() => Promise<unknown>} work */
  const attempt = (work) =>
    work().catch((error) => {
      fill(byId("grouping-problem"), reason(error));
      reveal(byId("grouping-problem"));
    });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const by = boxes.flatMap(({ box }) => (box.checked ? box.value : []));
    const [bin, where] = ["group-bin", "where"].map((id) => inputById(id).value.trim());
    const asked = { group_by: by, group_bin: bin, where };
    attempt(() => source.ask("summary", asked).then(() => store.set({ by, bin, where })));
  });
  mountTables(page, attempt);
}

/** @param {Page} page @param {(work: () => Promise<unknown>) => void} attempt */
function mountTables({ source, summary }, attempt) {
  /** @param {string} name @param {object} question @param {BodyInit} body */
  const change = (name, question, body) =>
    attempt(() => source.send(name, question, body).then(() => location.reload()));
  /** @param {HTMLInputElement} chooser */
  const attachFrom = (chooser, replacing = "") =>
    chooser.addEventListener("change", () => {
      const [[file], key] = [chooser.files ?? [], inputById("join-key").value.trim()];
      if (file) change("attach", { name: file.name, key, replacing }, file);
      chooser.value = "";
    });
  attachFrom(inputById("attach"));
  const tables = (summary.tables ?? []).map(({ name, rows, source, unmatched, problem }) => {
    const chooser = el("input", { type: "file", hidden: true, accept: inputById("attach").accept });
    attachFrom(chooser, name);
    const lost = `${counted(unmatched.length, "row")} matched nothing: ${unmatched.join(", ")}.`;
    return el(
      "div",
      { class: "note" },
      el("bdi", {}, source),
      ` · ${counted(rows, "row")} · `,
      link("Replace", () => chooser.click()),
      " · ",
      link("Remove", () => change("detach", { name }, "")),
      chooser,
      (problem || unmatched.length > 0) && el("p", { class: "unmatched" }, problem || lost),
    );
  });
  fill(byId("attached"), ...tables);
}
