"""What the figures of comparisons and trends are drawn from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ._style import Floats

Point = tuple[float, float]


@dataclass(frozen=True)
class Picture:
    """Moved words and, behind them, frequent words that moved little. Each xy is (n, 2)."""

    name_a: str
    name_b: str
    words: list[str]
    xy_a: Floats
    xy_b: Floats
    shifts: list[float]
    significant: list[bool]
    neighbours_a: list[list[str]]
    neighbours_b: list[list[str]]
    background: list[str]  # most frequent first
    background_a: Floats
    background_b: Floats

    @property
    def background_xy(self) -> Floats:
        """One place for each background word, for a view that lays the two maps together."""
        return (self.background_a + self.background_b) / 2


@dataclass(frozen=True)
class Waypoint:
    """What is drawn of a word in one group of its path."""

    group: str
    count: int
    shift: float | None = None
    significant: bool | None = None
    xy: Point | None = None
    landmarks: tuple[tuple[str, Point], ...] = ()  # the neighbours, in the same plane

    @property
    def neighbours(self) -> list[str]:
        """The nearest words in this group."""
        return [word for word, _ in self.landmarks]


@dataclass(frozen=True)
class Course:
    """What is drawn of a trend or of frequencies: a line for each of the `names`.

    `rows` run through the names within each period. `units` counts each period's independent
    texts. `rise` is a dated change: its name, then its place and the ends of its interval, on an
    axis that has each period at its index.
    """

    title: str
    by: str
    periods: list[str]
    ordered: bool
    names: list[str]
    rows: Sequence[Any]
    units: Sequence[int]
    share_title: str
    note: str = ""
    rise: tuple[str, float, float, float] | None = None

    def values(self, *columns: str) -> Floats:
        """(columns, periods, names), with NaN for what is not known."""
        cells = [[getattr(row, column, None) for row in self.rows] for column in columns]
        return np.array(cells, float).reshape(len(columns), len(self.periods), -1)
