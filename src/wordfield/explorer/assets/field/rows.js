// The field view as one table, for download.

/** @import { Point } from "../draw/pen.js" */
/** @import { FieldFigure } from "./figure.js" */

/**
 * @param {string} field @param {string} kind @param {string} words @param {number} value
 * @param {Point | null} [place]
 */
export const row = (field, kind, words, value, place) => ({
  field,
  kind,
  words,
  value,
  x: place?.[0] ?? "",
  y: place?.[1] ?? "",
});

/** @param {FieldFigure} figure */
export function fieldRows({ card, title, senses }) {
  if (!card) return [];
  const { locations, weights } = card.field;
  return [
    ...card.peaks.map((peak) =>
      row(title, "peak", peak.words.join(" "), peak.height, peak.location),
    ),
    ...Array.from(weights, (weight, k) =>
      row(title, "location", "", weight, [locations[2 * k], locations[2 * k + 1]]),
    ),
    ...card.nearest.map(([word, similarity]) => row(title, "nearest word", word, similarity)),
    ...(senses?.word === card.word ? senses.senses : []).map(({ label, counts, location }) =>
      row(
        title,
        "sense",
        label,
        counts.reduce((a, b) => a + b),
        location,
      ),
    ),
  ];
}
