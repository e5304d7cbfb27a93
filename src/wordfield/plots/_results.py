"""What the figures of comparisons and trends are drawn from."""

from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass, replace
from io import BytesIO
from typing import TYPE_CHECKING, Any

import numpy as np

from .._files import PathLike
from ._style import Floats, Size, shortened

if TYPE_CHECKING:
    from matplotlib.figure import Figure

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


class Plotted:
    """A result with a figure, which is also how a notebook shows it."""

    def course(self) -> Course:
        """What is drawn."""
        raise NotImplementedError

    def plot(
        self,
        path: PathLike | None = None,
        *,
        measure: str | None = None,
        title: str | None = None,
        xlabel: str | None = None,
        ylabel: str | Sequence[str] | None = None,
        size: Size = None,
        greyscale: bool = False,
        bands: bool = True,
    ) -> "Figure":
        """Draw shares and uses per million, and save the figure to `path`: PNG, SVG or PDF.

        `measure`, "share" or "rate", draws only that panel. `xlabel` names the periods, and
        `ylabel` the first panel's values, or as a pair both panels'. An empty `title` leaves the
        heading out. `size` is the width and height in inches. `bands` are the 95% intervals.
        Returns the Matplotlib figure. Raises `WordfieldError` for a bad option or path.

        >>> trend.plot("train.pdf", measure="share", size=(3.3, 2.6), greyscale=True, title="")
        """
        from ._trend import measures, plot_course

        course = self.course()
        course = replace(
            course,
            title=shortened(course.title, 48) if title is None else title,
            by=shortened(course.by, 40) if xlabel is None else xlabel,
            note="; ".join(filter(None, ["95% intervals" * bands, course.note])),
        )
        return plot_course(course, measures(course, measure, ylabel, bands), path, size, greyscale)

    def _repr_png_(self) -> bytes:
        from ._figure import styled

        figure, image = self.plot(), BytesIO()
        with styled():
            figure.savefig(image, format="png", dpi=130)
        return image.getvalue()

    def _repr_html_(self) -> str | None:
        """A notebook prefers HTML, which would otherwise be the table."""
        image = b64encode(self._repr_png_()).decode()
        return f'<img alt="{type(self).__name__}" src="data:image/png;base64,{image}">'
