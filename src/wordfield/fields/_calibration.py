"""From the raw integral, which favours heavy words, to a similarity that reads like a cosine.

The *overlap* of two words is their integral less the level of each, in units of the integral
that the model's sharpest words have with themselves. No training pair is a word with itself, so
that overlap is set to one. Sums of words are compared by the cosine that these overlaps define.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._progress import Progress, Report, silent
from .._query import nothing_left
from .._workers import ranges
from ._shape import Floats

_REFERENCE_WORDS, _AMONG_THE_FIRST = 256, 10_000
# Every two words share this much, so that long sentences are not held to be unlike everything.
COMMON = 0.2
# Overlaps are no true inner product, and a difference of near synonyms could have no length.
_SHORTEST = 0.02


def calibration(
    table: Floats, sim: Callable[[Any, Any], Floats], progress: Report = silent
) -> dict[str, NDArray[Any]]:
    """The arrays of a `Fields`. `sim` gives the integrals of the table's rows, by their indices.

    A word's level is its mean integral with the reference words, less the model's offset. Over
    those words, which are spread evenly through the frequent ones, overlaps then average zero.
    """
    words = np.arange(len(table), dtype=np.int32)
    last = min(len(table), _AMONG_THE_FIRST) - 1
    reference, means = np.unique(np.linspace(0, last, _REFERENCE_WORDS).astype(int)), []
    for start, stop in ranges(len(table), 16_384):
        means.append(sim(words[start:stop, None], words[reference]).mean(axis=1))
        progress(Progress("Calibrating", stop, len(table)))
    levels = np.concatenate(means)
    levels -= (offset := levels[reference].mean() / 2)
    scale = np.array([offset, max(np.quantile(sim(words, words) - 2 * levels, 0.999), 1e-6)])
    levels = levels.astype(np.float32)
    return {"parameters": table, "levels": levels, "scale": scale, "reference": reference}


def overlaps(raw: Floats, levels: Floats, same: NDArray[np.bool], unit: float) -> Floats:
    """For pairs of words, from their integrals and the sums of their two levels."""
    return np.where(same, 1.0, (raw - levels) / unit) + COMMON


def length(with_itself: float, coefficients: Floats) -> float:
    """Of a sum of distinct words, given the weighted total of their overlaps with each other."""
    if not coefficients.any():
        raise nothing_left()
    return float(np.sqrt(max(with_itself, _SHORTEST * float(coefficients @ coefficients))))


def calibrated(total: Floats, lengths: Floats | float) -> Floats:
    """The similarity, from the weighted total of two sums' overlaps and their lengths' product.

    For two words it is their overlap, without the common part.
    """
    return (1 + COMMON) * total / lengths - COMMON
