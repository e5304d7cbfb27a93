"""The single steps that best describe how the shares of senses differ between groups.

They are fitted by the regression that the test uses, and so with its weights.
"""

from typing import NamedTuple

import numpy as np

from ..contexts import COUNTS
from ._design import FEWEST_UNITS
from ._permutation import Cells, Fit, Floats, Integers, Regression, Tally, scales

_LIKELIHOOD_95 = 7.35  # bounds twice the log-likelihood ratio of the true change point
_MOST_CUTS = 400
_VAGUE = 0.8  # of the time in which the word is used: an interval so long dates nothing


def sample_size(encoder: str) -> int:
    """How many uses of a word are read, where reading them all would take minutes."""
    return 1000 if encoder == COUNTS else 96


class Split(NamedTuple):
    """`at` is the first time after a step, or the category that stands out."""

    at: int
    before: Floats  # each sense's share
    after: Floats
    size: float  # the share of uses that change sense, less two standard errors
    rising: int
    falling: int
    score: float = 0  # the rise, in standard errors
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
    inner = np.minimum(later[used].sum(axis=0), (~later[used]).sum(axis=0)) >= FEWEST_UNITS
    fit, found = _fit(cells, counts, later), []
    for sense, rise in enumerate((fit.after - fit.before).T):
        gain = np.sign(rise) * fit.gain[:, sense]
        best = int(np.argmax(np.where(inner | ~inner.any(), gain, -np.inf)))
        if rise[best] > 1e-9:
            near = np.flatnonzero(gain >= gain[best] - _LIKELIHOOD_95 * fit.spread[best, sense])
            low, high = times[[near[0], near[-1] + 1]].tolist()
            interval = (low, high) if high - low < _VAGUE * np.ptp(times) else None
            error, split = np.sqrt(fit.variance[best, sense]), _split(fit, best, times[best + 1])
            split = split._replace(rising=sense, score=rise[best] / error, interval=interval)
            found.append((round(2 * error - rise[best], 9), split))
    return [split for _, split in sorted(found, key=lambda pair: pair[0])]


def standing_out(cells: Cells, counts: Integers, groups: Integers) -> Split:
    """The one of these groups that differs most surely from all others."""
    fit = _fit(cells, counts, cells.group[:, None] == groups)
    best = int(fit.gain.sum(axis=1).argmax())
    return _split(fit, best, groups[best])


def _fit(cells: Cells, counts: Integers, marked: Floats) -> Fit:
    """With shares in the place of mean vectors."""
    fit = Regression(cells, Tally.of_kinds(counts), marked, dating=cells.ordered).fit()
    scale = scales(counts)
    return Fit(fit.before / scale, fit.after / scale, fit.variance / scale**2, fit.gain, fit.spread)


def _split(fit: Fit, column: int, at: int) -> Split:
    before, after = (side[column].clip(0, 1).round(9) + 0.0 for side in (fit.before, fit.after))
    change, error = after - before, np.sqrt(fit.variance[column] @ (after > before))
    size = max(float(change @ (after > before) - 2 * error), 0)
    return Split(at, before, after, size, int(change.argmax()), int(change.argmin()))
