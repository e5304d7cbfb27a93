"""Answers for the trend view."""

from __future__ import annotations

from functools import lru_cache
from threading import Lock
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from .. import analysis
from ..model import Model
from ._quotes import Quotes
from ._sense_answers import inventory, tagged
from ._wire import Answer

if TYPE_CHECKING:
    from ..analysis import Trend, Trends

Axis = tuple[str, str]  # a column and its bin; either may be "", for the library to choose

_EARLIEST, _IN_A_PERIOD = 2, 4


class TrendAnswers:
    def __init__(self, model: Model, quotes: Quotes) -> None:
        self._model, self._quotes = model, quotes
        self._trend = lru_cache(8)(lambda text, axis: analysis.trend(model, text, *self._of(axis)))
        self._trends = lru_cache(2)(lambda axis: analysis.trends(model, *self._of(axis)))
        self._one_at_a_time = Lock()

    def trend(self, text: str, axis: Axis) -> Answer:
        return self.described(self._trend(text, axis))

    def period(self, text: str, axis: Axis, period: str) -> list[list[Answer]]:
        """For each sense, passages drawn at random from those of the period."""
        found: Trend = self._trend(text, axis)
        rng = np.random.default_rng(0)
        drawn = (rng.permutation(found.positions(period, i)) for i in range(len(found.senses)))
        return [self._dated(found, np.sort(p[:_IN_A_PERIOD])) for p in drawn]

    def trends(self, axis: Axis) -> Answer:
        found = self.tested(axis)
        rows = [trend.record() for trend in found]
        return {"by": found.by, "bin": found.bin, "summary": found.summary, "rows": rows}

    def tested(self, axis: Axis) -> Trends:
        with self._one_at_a_time:
            return self._trends(axis)

    def described(self, found: Trend) -> Answer:
        names = ("by", "bin", "ordered", "periods", "p", "summary", "method")
        firsts = (found._earliest(i, _EARLIEST) for i in range(len(found.senses)))
        return (
            inventory(found.senses)
            | {name: getattr(found, name) for name in names}
            | {"rows": list(map(vars, found.rows))}
            | {"earliest": [self._dated(found, p) for p in firsts if found.ordered]}
        )

    def _dated(self, found: Trend, positions: NDArray[np.int64]) -> list[Answer]:
        """Passages that say when they are from."""
        hits = tagged(found.senses, positions)
        return self._quotes([h | {"details": found._periods.time_of(h["position"])} for h in hits])

    def _of(self, axis: Axis) -> tuple[str | None, int | str | None]:
        return axis[0] or None, axis[1] or None
