"""The shuffled control: how far words move when the units are dealt out at random.

In every array here, row 0 is the real split and the other rows are shuffles. NaN marks a word
that a split cannot score.
"""

import numpy as np
from numpy.typing import NDArray

from ._contexts import Floats

FEWEST_SHUFFLES = 20  # in which a word must be scored
_MOST_STRATA, _WORDS_A_STRATUM = 5, 500


def deal(
    in_a: NDArray[np.bool_], shuffles: int, seed: int, strata: NDArray[np.int64] | None = None
) -> NDArray[np.bool_]:
    """The real split, then shuffles of it within strata. None is the real split or its mirror."""
    rng = np.random.default_rng(seed)
    strata = np.zeros(len(in_a), np.int64) if strata is None else strata
    splits, places = [in_a], np.argsort(strata, kind="stable")
    while len(splits) <= shuffles:
        order, split = rng.permutation(len(in_a)), np.empty_like(in_a)
        split[places] = in_a[order[np.argsort(strata[order], kind="stable")]]
        if 0 < np.count_nonzero(split == in_a) < len(in_a):
            splits.append(split)
    return np.array(splits)


def chance_level(ratio: Floats) -> Floats:
    """For each word, the ratio two standard deviations above the mean of its shuffles.

    The cube root of a ratio of variances is close to normal.
    """
    root = np.cbrt(ratio[1:])
    return (np.nanmean(root, axis=0) + 2 * np.nanstd(root, axis=0)) ** 3


def p_values(ratio: Floats, freedom: Floats) -> NDArray[np.float64]:
    """The share of shuffled scores that reach each word's real one.

    A word's own shuffles are too few for a test of thousands of words. So its scores are
    standardised, and pooled with those of other words whose noise is known about as well.
    """
    root = np.cbrt(ratio)
    z = (root - np.nanmean(root, axis=0)) / np.maximum(np.nanstd(root, axis=0), 1e-6)
    n_strata = np.clip(ratio.shape[1] // _WORDS_A_STRATUM, 1, _MOST_STRATA)
    strata = np.searchsorted(np.quantile(freedom[0], np.arange(1, n_strata) / n_strata), freedom)
    p = np.ones(ratio.shape[1])
    for stratum in range(n_strata):
        null = np.sort(z[1:][(strata[1:] == stratum) & ~np.isnan(z[1:])])
        words = strata[0] == stratum
        p[words] = (1 + len(null) - np.searchsorted(null, z[0, words])) / (1 + len(null))
    return p
