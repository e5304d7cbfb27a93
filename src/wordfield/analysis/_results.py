"""What the results of the test share: their design, their sentences, and their rows by period."""

from functools import cached_property

import numpy as np

from .._errors import WordfieldError, some
from .._tables import Table
from .._version import __version__
from ..corpus import Passage
from ..plots import Plotted
from ._design import Design, PeriodDesign, distinct
from ._intervals import proportions, sums
from ._permutation import Floats, Integers

TEST = "a studentised permutation test, in which whole units are shuffled"
INTERVALS = "Intervals are Wilson's at 95%, widened by the design effect of the units."


class Result(Table):
    """Rows that rest on a design, with a sentence on what was found and a paragraph on how."""

    def __init__(self, design: Design) -> None:
        self._design, self.unit, self.within = design, design.unit, design.within
        self.caution, self.warning = design.caution, design.warning
        self.confounder = design.confounder

    @property
    def summary(self) -> str:
        """What was found, after the `caution` if much of the text was left out."""
        return self.caution + self._finding()

    @property
    def method(self) -> str:
        """A paragraph for a methods section."""
        counted, steps = self._procedure()
        said = [f"{self.caution}wordfield {__version__} {counted}", self._design.describe(), *steps]
        return f"{' '.join(filter(None, said))} {self._finding().removesuffix('.')}."

    def _finding(self) -> str:
        raise NotImplementedError

    def _procedure(self) -> tuple[str, list[str]]:
        """The rest of a sentence that begins "wordfield", and those that follow the design's."""
        raise NotImplementedError


class OverPeriods(Plotted, Result):
    """Some kinds of occurrence, counted in `periods` that are categories unless `ordered`."""

    _design: PeriodDesign

    def __init__(self, design: PeriodDesign) -> None:
        super().__init__(design)
        self._periods, self.by, self.bin = design.periods, design.by, design.periods.bin
        self.periods, self.ordered = design.names, design.periods.ordered

    def _counts(self) -> Integers:
        """(cells, kinds)."""
        raise NotImplementedError

    def _pieces(self) -> Integers:
        """Those of the design whose documents and units the rows count."""
        return np.arange(len(self._design.spans))

    @cached_property
    def _figures(self) -> list[Floats]:
        """Each (periods, kinds): the count; the share and its two ends; the same per million."""
        counts, groups, size = self._counts(), self._design.cells.group, len(self.periods)
        shares = proportions(counts, counts.sum(axis=1), groups, size)
        if counts.shape[1] == 1:
            shares[1:] = shares[0]  # An only kind has all the uses, whatever the documents.
        rates = proportions(counts, self._design.tokens, groups, size, rates=True)
        return [sums(counts, groups, size).astype(int), *shares, *1e6 * rates]

    @cached_property
    def _sources(self) -> Integers:
        """(2, periods, 1): the documents, and the units, of each period."""
        design, pieces = self._design, self._pieces()
        cell, size = design.cell[pieces], len(self.periods)
        sources = design.documents[pieces], design.cells.unit[cell]
        return np.array([distinct(design.cells.group[cell], s, size) for s in sources])[..., None]

    def _thin(self) -> str:
        """A sentence to add on the periods that one unit fills."""
        alone = [self.periods[k] for k in np.flatnonzero(self._sources[1] == 1)]
        verb = "rest" if alone[1:] else "rests"
        return f" {some(alone)} {verb} on a single {self.unit}." * bool(alone)

    def _test(self, subject: str) -> str:
        """The sentence of a methods section on the test."""
        trend = ", for any difference and a steady trend together"
        return f"{subject} tested by {TEST}{trend * (self.ordered and len(self.periods) > 2)}."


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
