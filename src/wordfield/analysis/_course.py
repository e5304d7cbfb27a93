"""What trends and frequencies share: some kinds of occurrence, counted period by period."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from .._errors import some
from ..corpus import Periods
from ._design import Design
from ._intervals import intervals
from ._permutation import TEST, Floats, Integers

_MILLION = 1e6


class OverPeriods:
    """`by` and `bin` made the `periods`, which are categories unless they are `ordered`.

    `unit` names what counts as one piece of evidence. Where categories differ strongly in another
    column, `warning` says so, and `confounder` is the `within` and `bin` that would allow for it.
    `caution` is a sentence if much of the text was left out.
    """

    def __init__(self, periods: Periods, design: Design) -> None:
        self._periods, self._design = periods, design
        self.periods, self.ordered = periods.labels, periods.ordered
        self.by = periods.by
        self.bin = periods.bin
        self.unit = design.unit
        self.within = design.within
        self.caution = design.caution
        self.warning = design.warning
        self.confounder = design.confounder

    def _numbers(self, counts: Integers) -> Floats:
        """(6, periods, kinds), from (cells, kinds): share, low, high; and the same per million."""
        groups, size, uses = self._design.cells.group, len(self.periods), counts.sum(axis=1)
        totals = np.column_stack([np.bincount(groups, column, size) for column in counts.T])
        with np.errstate(invalid="ignore"):
            share = totals / totals.sum(axis=1, keepdims=True)
            rate = totals / np.bincount(groups, self._design.tokens, size)[:, None]
        ends = np.array([share, share])  # An only kind has all the uses, whatever the documents.
        if counts.shape[1] > 1 and uses.any():
            ends = intervals(counts[uses > 0], uses[uses > 0], groups[uses > 0], size)
        rates = np.array([rate, *intervals(counts, self._design.tokens, groups, size, True)])
        return np.array([share, *ends, *_MILLION * rates])

    def _cells(
        self, counts: Integers, numbers: Floats
    ) -> Iterator[tuple[int, int, int, list[Any]]]:
        """Each period and kind, with its count and its numbers; None where one is not known."""
        groups = self._design.cells.group
        for period in range(len(self.periods)):
            for kind, count in enumerate(counts[groups == period].sum(axis=0).tolist()):
                values = numbers[:, period, kind].tolist()
                yield period, kind, count, [None if np.isnan(value) else value for value in values]

    def _sources(self, pieces: Integers) -> tuple[list[int], list[int]]:
        """The documents, and the units, that these pieces of the design make up in each period."""
        design, cell = self._design, self._design.cell[pieces]
        documents, units = (
            np.bincount(
                np.unique([design.cells.group[cell], ids], axis=1)[0], None, len(self.periods)
            )
            for ids in (design.documents[pieces], design.cells.unit[cell])
        )
        return documents.tolist(), units.tolist()

    def _thin(self, units: list[int]) -> str:
        """A sentence to add on the periods that one unit fills."""
        alone = [period for period, count in zip(self.periods, units, strict=True) if count == 1]
        verb = "rest" if alone[1:] else "rests"
        return f" {some(alone)} {verb} on a single {self.unit}." * bool(alone)

    def _test(self, subject: str) -> str:
        """The sentence of a methods section on the test."""
        trend = ", for any difference and a steady trend together"
        return f"{subject} tested by {TEST}{trend * (self.ordered and len(self.periods) > 2)}."


INTERVALS = "Intervals are Wilson's at 95%, widened by the design effect of the units."
