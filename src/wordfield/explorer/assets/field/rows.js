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
export function fieldRows({ card, text }) {
  if (!card) return [];
  const { locations, weights } = card.field;
  return [
    ...card.peaks.map(({ sense, label, words, height, location }) => ({
      ...row(text, "peak", sense ? label : words.join(" "), height, location),
      sense,
    })),
    ...Array.from(weights, (weight, k) =>
      row(text, "location", "", weight, [locations[2 * k], locations[2 * k + 1]]),
    ),
    ...card.nearest.map(([word, similarity]) => row(text, "nearest word", word, similarity)),
  ];
}
