"""From the raw integral, which favours heavy words, to a similarity that reads like a cosine.

The *overlap* of two words is their integral less the level of each, in units of the integral
that the model's sharpest words have with themselves. No training pair is a word with itself, so
that overlap is set to one. Sums of words are compared by the cosine that these overlaps define.
"""

import numpy as np
from numpy.typing import NDArray

from .._query import nothing_left
from ._shape import Floats

_REFERENCE_WORDS, _AMONG_THE_FIRST = 256, 10_000
# Every two words share this much, so that long sentences are not held to be unlike everything.
COMMON = 0.2
# Overlaps are no true inner product, and a difference of near synonyms could have no length.
_SHORTEST = 0.02


def reference_words(n_words: int) -> NDArray[np.int64]:
    """Words spread evenly through the frequent part of the vocabulary."""
    return np.unique(
        np.linspace(0, min(n_words, _AMONG_THE_FIRST) - 1, _REFERENCE_WORDS).astype(int)
    )


def calibration(means: Floats, with_self: Floats) -> tuple[Floats, Floats]:
    """Each word's level, and the model's [offset, unit].

    `means` are the words' mean integrals with the reference words, and a level is that mean less
    the offset. Over the reference words, then, overlaps average zero.
    """
    offset = means[reference_words(len(means))].mean() / 2
    unit = np.quantile(with_self - 2 * (means - offset), 0.999)
    return means - offset, np.array([offset, max(unit, 1e-6)])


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
