"""The trends of every word that has senses, under false-discovery control."""

import numpy as np

from .._errors import some
from .._files import PathLike
from .._progress import Progress, Report, silent
from .._tables import write_csv
from .._version import __version__
from .._workers import one_thread
from ..corpus import Periods
from ..model import Model
from ..reading import Bin
from ._shares import FEWEST_DOCUMENTS, require_rate
from ._trend import Trend, method_of_test, needs_of_test, require_model


class Trends(list[Trend]):
    """A list of `Trend`: the significant ones first, and each part by `size`. Made by `trends`."""

    def __init__(self, tested: list[Trend], periods: Periods, fdr: float) -> None:
        from scipy.stats import false_discovery_control

        self._periods, self._fdr = periods, fdr
        self.by, self.bin = periods.by, periods.bin
        adjusted = false_discovery_control(np.array([found.p for found in tested]))
        for found, q in zip(tested, adjusted.tolist(), strict=True):
            found.q, found.significant = q, q <= fdr
        super().__init__(sorted(tested, key=lambda t: (not t.significant, -t.size, t.p)))

    @property
    def summary(self) -> str:
        """How many words changed, and at what error rate."""
        if not self:
            return f"No word can be tested. {needs_of_test(self.by)}".removesuffix(".")
        return (
            f"The shares of senses differ by {self.by} for {sum(t.significant for t in self):,} of "
            f"{len(self):,} words, at a false-discovery rate of {100 * self._fdr:g}%"
        )

    @property
    def method(self) -> str:
        """A paragraph for a methods section."""
        periods = self._periods
        left = f", without {periods.missing:,} that have no {self.by}" if periods.missing else ""
        edited = [found.word for found in self if found._edited]
        by_user = f"The user edited or taught the senses of {some(edited)}. " if edited else ""
        return (
            f"wordfield {__version__} sorted {len(periods.documents):,} documents into "
            f"{periods.describe()}{left}. {periods.describe_filter()}It tested each word that "
            f"has two senses or more and occurs in {FEWEST_DOCUMENTS} documents or more, with the "
            f"document as the unit. {by_user}"
            f"{method_of_test(periods.ordered)} {self.summary} (Benjamini-Hochberg)."
        )

    def to_csv(self, path: PathLike) -> None:
        """Write a row for each word, with its test and its change."""
        write_csv(path, (found.record() for found in self), None if self else ["word"])


def trends(
    model: Model,
    by: str | None = None,
    bin: Bin = None,
    *,
    fdr: float = 0.05,
    progress: Report | None = None,
) -> Trends:
    """The `Trend` of every word whose senses can be tested, the largest change first.

    The user's edited queries count as words. `by`, `bin` and the errors are those of `trend`.

    >>> [(t.word, t.change.at) for t in trends(model, by="year", bin=20) if t.significant]
    """
    require_model(model)
    require_rate(fdr)
    periods, report = Periods(model.corpus, by, bin), progress or silent
    model.corpus._index.sort()
    queries, tested = model._ambiguous(report), []
    with one_thread():
        for done, query in enumerate(queries, 1):
            if (found := Trend(model, model.senses(query), periods))._tested:
                tested.append(found)
            report(Progress("Testing", done, len(queries)))
        return Trends(tested, periods, fdr)
