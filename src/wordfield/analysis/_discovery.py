"""The trends of every word that has senses, under false-discovery control."""

import numpy as np

from .._errors import some
from .._progress import Progress, Report, silent
from .._tables import Table
from .._version import __version__
from .._workers import one_thread
from ..corpus import Periods, position_index
from ..model import Model, known_words
from ..reading import Bin
from ._design import Design, along
from ._permutation import require_rate
from ._trend import Trend, require_model


class Trends(list[Trend], Table):
    """A list of `Trend`: the significant ones first, and each part by `size`. Made by `trends`."""

    def __init__(self, tested: list[Trend], periods: Periods, design: Design, fdr: float) -> None:
        from scipy.stats import false_discovery_control

        self._periods, self._design, self._fdr = periods, design, fdr
        self.by, self.bin = periods.by, periods.bin
        adjusted = false_discovery_control(np.array([found.p for found in tested]))
        for found, q in zip(tested, adjusted.tolist(), strict=True):
            found.q, found.significant = q, q <= fdr
        super().__init__(sorted(tested, key=lambda t: (not t.significant, -t.size, t.p)))

    @property
    def summary(self) -> str:
        """How many words changed, and at what error rate."""
        if not self:
            return "No word can be tested"
        return (
            f"The shares of senses differ by {self.by} for {sum(t.significant for t in self):,} of "
            f"{len(self):,} words, at a false-discovery rate of {100 * self._fdr:g}%"
        )

    @property
    def method(self) -> str:
        """A paragraph for a methods section."""
        edited = [t.word for t in self if t.senses._word.entry.origin in ("edited", "taught")]
        by_user = f"The user edited or taught the senses of {some(edited)}. " if edited else ""
        return (
            f"wordfield {__version__} sorted the text into {self._periods.describe()}. "
            f"{self._design.describe()} {by_user}{self.summary} (Benjamini-Hochberg)."
        )


def trends(
    model: Model,
    by: str | None = None,
    bin: Bin = None,
    *,
    unit: str | None = None,
    within: str | None = None,
    fdr: float = 0.05,
    progress: Report | None = None,
) -> Trends:
    """The `Trend` of every word whose senses can be tested, the largest change first.

    The user's edited queries count as words. `by`, `bin` and the errors are those of `trend`.

    >>> [(t.word, t.change.at) for t in trends(model, by="year", bin=20) if t.significant]
    """
    require_model(model)
    require_rate(fdr)
    (periods, design), report = along(model.corpus, by, bin, unit, within), progress or silent
    position_index(model.corpus).sort()
    queries, tested = known_words(model), []
    with one_thread():
        for done, query in enumerate(queries, 1):
            if (found := Trend(model.senses(query), periods, design))._tested:
                tested.append(found)
            report(Progress("Testing", done, len(queries)))
        return Trends(tested, periods, design, fdr)
