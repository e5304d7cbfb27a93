"""What the results of the test share: their design, their sentences, and their rows by period."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import numpy as np

from .. import plots
from .._errors import WordfieldError, some
from .._files import PathLike
from .._tables import Table
from .._version import __version__
from ..corpus import Passage
from ._design import Design, PeriodDesign
from ._permutation import Integers

if TYPE_CHECKING:
    from matplotlib.figure import Figure

TEST = "a studentised permutation test, in which whole units are shuffled"
INTERVALS = "Intervals are Wilson's at 95%, widened by the design effect of the units."


class Result(Table):
    """Rows that rest on a design. `summary` says what was found, and `method` how."""

    summary: str
    method: str

    def __init__(self, design: Design) -> None:
        self.unit, self.within, self.confounder = design.unit, design.within, design.confounder
        self.caution, self.warning = design.caution, design.warning


def method_of(design: Design, done: str, steps: list[str], finding: str) -> str:
    """A paragraph for a methods section. `done` ends a sentence that begins "wordfield"."""
    said = [f"{design.caution}wordfield {__version__} {done}", design.describe(), *steps]
    return f"{' '.join(filter(None, said))} {finding.removesuffix('.')}."


class OverPeriods(Result):
    """Some kinds of occurrence, counted in `periods` that are categories unless `ordered`."""

    def __init__(self, design: PeriodDesign) -> None:
        super().__init__(design)
        self.by, self.bin = design.by, design.periods.bin
        self.periods, self.ordered = design.names, design.periods.ordered

    def _one_unit(self, units: Integers) -> str:
        """A sentence to add on the periods that one unit fills."""
        alone = [self.periods[k] for k in np.flatnonzero(units == 1)]
        verb = "rest" if alone[1:] else "rests"
        return f" {some(alone)} {verb} on a single {self.unit}." * bool(alone)

    def _test(self, subject: str) -> str:
        """The sentence of a methods section on the test."""
        trend = ", for any difference and a steady trend together"
        return f"{subject} tested by {TEST}{trend * (self.ordered and len(self.periods) > 2)}."

    def _course(self) -> "plots.Course":
        raise NotImplementedError

    def plot(
        self,
        path: PathLike | None = None,
        *,
        measure: str | None = None,
        title: str | None = None,
        xlabel: str | None = None,
        ylabel: str | Sequence[str] | None = None,
        size: plots.Size = None,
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
        course = self._course().titled(title, xlabel)
        return plots.plot_course(course, path, measure, ylabel, size, greyscale, bands)

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        with TemporaryDirectory() as folder:
            self.plot(path := Path(folder, "figure.png"))
            return path.read_bytes(), {"width": 800}

    def _repr_html_(self) -> None:
        """A notebook would prefer the table to the figure."""


def require_rate(fdr: float) -> None:
    if not 0 < fdr < 1:
        raise WordfieldError(
            f"The false-discovery rate must lie between 0 and 1, like 0.05, not {fdr}."
        )


def at_rate(fdr: float) -> str:
    return f"at a false-discovery rate of {100 * fdr:g}%"


def stated(p: float) -> str:
    """A p-value for a sentence. Beyond the shuffles it is good only to its order."""
    return "p < 0.0001" if p < 1e-4 else f"p = {p:.2g}"


def cited(passages: list[Passage]) -> str:
    """Passages with their citations, for one cell of a table."""
    return " | ".join(f"{p.text} ({p.citation})" for p in passages)
