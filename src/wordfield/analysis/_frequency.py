"""Several words, phrases or senses side by side, period by period."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .._errors import WordfieldError, counted, some, warn
from .._tables import rows_of
from ..corpus import Corpus
from ..model import Model
from ..plots import Course
from ..reading import Bin
from ._design import PeriodDesign
from ._occurrences import Occurrences, corpus_of, occurrences
from ._permutation import LEVEL, Integers, Tally, permutation_test
from ._results import INTERVALS, OverPeriods, stated


@dataclass(frozen=True)
class FrequencyRow:
    """One query in one period, which has so many `documents` and `units`.

    `share` is of the sum of all the queries, and `low` and `high` bound it at 95%. It is None
    where none occurs, and the rates too where there is no text.
    """

    period: str
    query: str
    count: int
    share: float | None
    low: float | None
    high: float | None
    per_million: float | None
    per_million_low: float | None
    per_million_high: float | None
    documents: int
    units: int


class Frequency(OverPeriods):
    """How often each of the `queries` occurs in each period. Made by `frequency`.

    `p` has the test of each query's uses per million, and `share_p` that of its share of their
    sum. A p-value is 1 where there is nothing to test.
    """

    def __init__(self, found: list[Occurrences], design: PeriodDesign) -> None:
        super().__init__(design)
        self._found, self.queries = found, [each.name for each in found]
        self._encoders = {q.senses.encoder for q in found if q.name != q.query and q.senses}
        counts = self._counts()
        self._rates, self._shares = (
            [permutation_test(design.cells, Tally.of_rates(hits[:, None], n)) for hits in counts.T]
            for n in (design.tokens, counts.sum(axis=1))
        )
        self.p = {query: float(self._rates[k].p[0]) for k, query in enumerate(self.queries)}
        self.share_p = {query: float(self._shares[k].p[0]) for k, query in enumerate(self.queries)}

    def __repr__(self) -> str:
        return f"<Frequency of {some(self.queries)} by {self.by}>"

    def _counts(self) -> Integers:
        return np.hstack([self._design.count(q.positions, 0 * q.positions, 1) for q in self._found])

    @cached_property
    def rows(self) -> list[FrequencyRow]:
        """A row for each period and query."""
        periods = np.array(self.periods)[:, None]
        return rows_of(FrequencyRow, periods, self.queries, *self._figures, *self._sources)

    def _finding(self) -> str:
        said, verb = [], "change" if self.ordered else "differ"
        for k, (query, p) in enumerate(self.p.items()):
            peak = max(self.rows[k :: len(self.p)], key=lambda row: row.per_million or 0).period
            share = f"; its share, {stated(self.share_p[query])}" * (len(self.p) > 1)
            how = f"{verb}s with {self.by} ({stated(p)}{share}), and peaks in {peak}"
            if not self._rates[k].tested[0]:
                how = "cannot be tested"
            elif p > LEVEL:
                how = f"was not found to {verb} with {self.by} ({stated(p)}{share})"
            said.append(f'The frequency of "{query}" {how}.')
        least = min(outcome.least for outcome in self._rates)
        return " ".join(said) + self._design.too_few(least) + self._thin()

    def _procedure(self) -> tuple[str, list[str]]:
        counts, words = self._figures[0].sum(axis=0), self._design.tokens.sum()
        uses = [f'{counted(n, "use")} of "{q}"' for n, q in zip(counts, self.queries, strict=True)]
        done = f"counted {', '.join(uses)} in {words:,.0f} words, in {self._periods.describe()}."
        senses = "".join(f" Senses were tagged with the encoder {name}." for name in self._encoders)
        subject = "Each rate, and each share of their sum, was" if uses[1:] else "The rate was"
        tested = any(outcome.tested[0] for outcome in self._rates + self._shares)
        return done + senses, [INTERVALS, self._test(subject) * tested]

    def course(self) -> Course:
        title, units = ", ".join(self.queries), self._sources[1].ravel().tolist()
        lines = self.periods, self.ordered, self.queries, self.rows, units
        return Course(title, self.by, *lines, "Share of their sum")


def frequency(
    texts: Corpus | Model,
    queries: Iterable[str] | str,
    by: str | None = None,
    bin: Bin = None,
    *,
    unit: str | None = None,
    within: str | None = None,
) -> Frequency:
    """The uses of each query or sense key, per million words and as a share of their sum.

    The other arguments are those of `trend`. Warns of a query that has no hit. Raises
    `WordfieldError` if none has, and the errors of `trend`.

    >>> vehicles = frequency(model, ["carriage", "cab", "car"], by="year", bin=20)
    >>> vehicles.p["car"], vehicles.rows[0].per_million
    """
    design = PeriodDesign(corpus_of(texts), by, bin, unit, within)
    given = [occurrences(texts, q) for q in ([queries] if isinstance(queries, str) else queries)]
    found = list({each.name: each for each in given}.values())
    absent = [f'"{each.name}"' for each in found if (design.cell_of(each.positions) < 0).all()]
    message = f"No document that has a {design.by} holds {some(absent, ' or ')}."
    if len(absent) == len(found):
        raise WordfieldError(message if found else "Give at least one word, phrase or sense.")
    if absent:
        warn(message)
    design.warn()
    return Frequency(found, design)
