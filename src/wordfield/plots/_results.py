"""What the figures of a comparison and of a path are drawn from."""

from dataclasses import dataclass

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
