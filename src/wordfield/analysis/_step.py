"""The single steps that best describe how the shares of senses differ between documents."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._permutation import Floats
from ._shares import Integers, weights_of

_LIKELIHOOD_95 = 7.35  # bounds twice the log-likelihood ratio of the true change point
_FEWEST_ON_A_SIDE = 3
_LEAST_VARIANCE = 0.1  # that of a share of about a ninth


class Split(NamedTuple):
    """`later` marks the documents after the step, or in the category that stands out."""

    size: float
    later: NDArray[np.bool_]
    sense: int = 0  # that rises
    score: float = 0  # its rise, in standard errors
    earliest: int = 0  # the step comes after a document of this time,
    latest: int = 0  # and by one of this


def rises(counts: Integers, times: Integers) -> list[Split]:
    """Each sense's least-squares step up, with the times that a likelihood ratio cannot rule out.

    The largest rise, less two standard errors, is first. Senses are dated one by one, since they
    seldom rise together.
    """
    weights, centred = _centred(counts)
    order = np.argsort(times, kind="stable")
    ranked = times[order]
    cuts = np.flatnonzero(np.diff(ranked))
    inner = (cuts + 1 >= _FEWEST_ON_A_SIDE) & (cuts < len(times) - _FEWEST_ON_A_SIDE)
    before = np.cumsum(weights[order])[cuts]
    sums = np.cumsum((weights[:, None] * centred)[order], axis=0)[cuts]
    gains = -sums.T * np.abs(sums.T) / (before * (1 - before / weights.sum()))
    found = []
    for sense, gain in enumerate(gains):
        best = np.argmax(np.where(inner | ~inner.any(), gain, -np.inf))
        if gain[best] > 0:
            later = times > ranked[cuts[best]]
            # A share near 0 or 1 varies little, so the interval goes by the noisier side.
            noise = max(_variance(weights[side], centred[side, sense]) for side in (later, ~later))
            near = cuts[gain >= gain[best] - _LIKELIHOOD_95 * noise]
            ends = ranked[[near[0], near[-1] + 1]].tolist()
            score = float(np.sqrt(gain[best] / noise))
            found.append(Split(_size(weights, centred, later), later, sense, score, *ends))
    own = {s.sense: _size(weights, centred[:, [s.sense]], s.later) for s in found}
    return sorted(found, key=lambda split: (-round(own[split.sense], 9), -split.score))


def standing_out(counts: Integers, categories: Integers) -> Split:
    """The category that differs most surely from all the others."""
    weights, centred = _centred(counts)
    inside = np.bincount(categories, weights)
    squares = sum(np.bincount(categories, weights * column) ** 2 for column in centred.T)
    gain = squares / np.maximum(inside * (1 - inside / weights.sum()), 1e-12)
    apart = categories == np.argmax(np.where(inside > 0, gain, -1))
    return Split(_size(weights, centred, apart), apart)


def _centred(counts: Integers) -> tuple[Floats, Floats]:
    weights, shares = weights_of(counts), counts / counts.sum(axis=1, keepdims=True)
    return weights, shares - weights @ shares / weights.sum()


def _variance(weights: Floats, shares: Floats) -> float:
    residuals = shares - weights @ shares / weights.sum()
    return max(float(weights @ residuals**2) / max(len(weights) - 1, 1), 1e-9)


def _size(weights: Floats, shares: Floats, later: NDArray[np.bool_]) -> float:
    """The share of uses that change sense at a step, less two standard errors."""
    sides = np.array([weights * ~later, weights * later])
    totals = sides.sum(axis=1)
    means = sides @ shares / totals[:, None]
    gaining = means[1] > means[0]
    residuals = (shares - means[later.astype(int)]) @ gaining
    # A few documents that happen to agree do not make a share certain.
    variance = max(weights @ residuals**2 / (len(weights) - 2), _LEAST_VARIANCE)
    return max(float((means[1] - means[0]) @ gaining - 2 * np.sqrt(variance * sum(1 / totals))), 0)
