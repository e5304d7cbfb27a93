"""The single steps that best describe how the shares of senses differ between groups.

They are fitted by the regression that the test uses, and so with its weights.
"""

from typing import NamedTuple

import numpy as np

from ._permutation import Cells, Fit, Floats, Integers, Regression, Tally, scales
from ._units import FEWEST_UNITS

_LIKELIHOOD_95 = 7.35  # bounds twice the log-likelihood ratio of the true change point
_MOST_CUTS = 400
_VAGUE = 0.8  # of the time in which the word is used: an interval so long dates nothing


class Split(NamedTuple):
    """`at` is the first time after a step, or the category that stands out."""

    at: int
    before: Floats  # each sense's share
    after: Floats
    size: float  # the share of uses that change sense, less two standard errors
    sense: int = 0  # that rises
    score: float = 0  # its rise, in standard errors
    interval: tuple[int, int] | None = None  # it comes after the first time, and by the second


def rises(cells: Cells, counts: Integers) -> list[Split]:
    """Each sense's least-squares step up, with the times that a likelihood ratio cannot rule out.

    The largest rise, less two standard errors, is first. Senses are dated one by one, since they
    seldom rise together.
    """
    used = counts.any(axis=1)
    times = np.unique(cells.group[used])
    times = times[np.unique(np.linspace(0, len(times) - 1, _MOST_CUTS).round().astype(int))]
    later = cells.group[:, None] >= times[1:]
    fit, scale = _fit(cells, counts, later), scales(counts)
    inner = np.minimum(later[used].sum(axis=0), (~later[used]).sum(axis=0)) >= FEWEST_UNITS
    rise, error = (fit.after - fit.before) / scale, np.sqrt(fit.variance) / scale
    found = []
    for sense, gain in enumerate((np.sign(rise) * fit.gain).T):
        best = int(np.argmax(np.where(inner | ~inner.any(), gain, -np.inf)))
        if rise[best, sense] > 1e-9:
            near = np.flatnonzero(gain >= gain[best] - _LIKELIHOOD_95 * fit.spread[best, sense])
            low, high = times[[near[0], near[-1] + 1]].tolist()
            interval = (low, high) if high - low < _VAGUE * np.ptp(times) else None
            up, doubt = rise[best, sense], error[best, sense]
            split = Split(times[best + 1], *_shares(fit, best, scale), sense, up / doubt, interval)
            found.append((round(2 * doubt - up, 9), split))
    return [split for _, split in sorted(found, key=lambda pair: pair[0])]


def standing_out(cells: Cells, counts: Integers) -> Split:
    """The category that differs most surely from all the others."""
    used = np.unique(cells.group[counts.any(axis=1)])
    fit = _fit(cells, counts, cells.group[:, None] == used)
    best = int(fit.gain.sum(axis=1).argmax())
    before, after, size = _shares(fit, best, scales(counts))
    return Split(used[best], before, after, size, int(np.argmax(after - before)))


def _fit(cells: Cells, counts: Integers, marked: Floats) -> Fit:
    return Regression(cells, Tally.of_kinds(counts), marked, cells.ordered).fit()


def _shares(fit: Fit, column: int, scale: Floats) -> tuple[Floats, Floats, float]:
    before, after = ((side[column] / scale).clip(0, 1).round(9) + 0.0 for side in fit[:2])
    gaining = after > before
    error = np.sqrt(fit.variance[column] / scale**2 @ gaining)
    return before, after, max(float((after - before) @ gaining - 2 * error), 0)
