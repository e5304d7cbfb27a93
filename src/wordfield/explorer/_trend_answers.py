"""Answers for the trend view."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import analysis
from .._progress import Report, silent
from ..corpus import Passage
from ..model import Model, Words
from ._jobs import Remembered
from ._quotes import Quotes
from ._sense_answers import inventory, tagged
from ._wire import Answer

if TYPE_CHECKING:
    from ..analysis import Frequency, Trend, Trends

_EARLIEST, _IN_A_PERIOD = 2, 4
_BETWEEN_QUERIES = re.compile(r"(?<!\d),|,(?!\d)")  # a comma between digits is part of a number


class Axis(NamedTuple):
    """The arguments of `trend`. With "", the library chooses."""

    by: str = ""
    bin: str = ""
    unit: str = ""
    within: str = ""

    def options(self) -> Answer:
        return {name: value or None for name, value in self._asdict().items()}


class TrendAnswers:
    def __init__(self, model: Model, quotes: Quotes) -> None:
        self._model, self._quotes = model, quotes
        self._trend = Remembered(8, self._find_trend)
        self.tested = Remembered(2, self._find_trends)

    def trend(self, text: str, axis: Axis, more: int, progress: Report) -> Answer:
        """With `more` of each sense's earliest passages."""
        return self.described(self._trend(text, axis, progress=progress), more)

    def frequency(self, text: str, axis: Axis) -> Answer:
        queries = [query.strip() for query in _BETWEEN_QUERIES.split(text) if query.strip()]
        found = analysis.frequency(self._model, queries, **axis.options())
        return _course(found) | {"queries": found.queries}

    def period(self, text: str, axis: Axis, period: str, progress: Report) -> list[list[Answer]]:
        """For each sense, passages drawn at random from those of the period."""
        found, rng = self._trend(text, axis, progress=progress), np.random.default_rng(0)
        drawn = (rng.permutation(found.positions(period, i)) for i in range(len(found.senses)))
        return [self._dated(found, np.sort(p[:_IN_A_PERIOD])) for p in drawn]

    def trends(
        self, axis: Axis, words: int | tuple[str, ...] = 0, progress: Report = silent
    ) -> Answer:
        found = self.tested(axis, words, progress=progress)
        told = {name: getattr(found, name) for name in ("by", "bin", "unit", "summary", "method")}
        rows = list(found.records())
        for each, row in zip(found, rows, strict=True):
            if row["what"]:
                row["passages"] = self._quoted(each, each.passages)
            if self._quotes.most is not None:  # A saved page quotes only within its limits.
                del row["passage_before"], row["passage_after"]
        return told | {"rows": rows, "more": 2 * len(found) * bool(found.unread)}

    def described(self, found: Trend, more: int = 0) -> Answer:
        senses = range(len(found.senses) * found.ordered)
        earliest = [self._quoted(found, found.earliest(i, _EARLIEST + more)) for i in senses]
        rise = found._drawn().rise
        return inventory(found.senses) | _course(found) | {"earliest": earliest, "rise": rise}

    def _quoted(self, found: Trend, passages: list[Passage]) -> list[Answer]:
        return self._dated(found, np.array([passage.position for passage in passages], int))

    def _dated(self, found: Trend, positions: NDArray[np.int64]) -> list[Answer]:
        """Passages that say when they are from."""
        hits = tagged(found.senses, positions)
        return self._quotes([h | {"details": found.time_of(h["position"])} for h in hits])

    def _find_trend(self, text: str, axis: Axis, progress: Report) -> Trend:
        return analysis.trend(self._model, text, **axis.options())

    def _find_trends(self, axis: Axis, words: Words, progress: Report) -> Trends:
        return analysis.trends(
            self._model, **axis.options(), words=None if words == 0 else words, progress=progress
        )


def _course(found: Trend | Frequency) -> Answer:
    names = ("by", "bin", "unit", "ordered", "periods", "summary", "method", "confounder")
    return {name: getattr(found, name) for name in names} | {"rows": list(found.records())}
