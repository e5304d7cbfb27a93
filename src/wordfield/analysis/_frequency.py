"""Several words, phrases or senses side by side, period by period."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from .. import plots
from .._errors import WordfieldError, counted, some, warn
from .._tables import rows_of
from ..corpus import Corpus
from ..model import Model
from ..reading import Bin
from ._design import PeriodDesign
from ._intervals import by_period
from ._occurrences import Occurrences, corpus_of, occurrences
from ._permutation import LEVEL, Tally, permutation_test
from ._results import INTERVALS, OverPeriods, method_of, stated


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
        self.queries = [each.name for each in found]
        counts = np.hstack([design.count(q.positions, 0 * q.positions, 1) for q in found])
        rates, shares = (
            [permutation_test(design.cells, Tally.of_rates(hits[:, None], n)) for hits in counts.T]
            for n in (design.tokens, counts.sum(axis=1))
        )
        self.p = {query: float(rates[k].p[0]) for k, query in enumerate(self.queries)}
        self.share_p = {query: float(shares[k].p[0]) for k, query in enumerate(self.queries)}
        documents, units = design.sources(np.arange(len(design.spans)))
        periods, numbers = np.array(self.periods)[:, None], by_period(design, counts)
        self.rows = rows_of(FrequencyRow, periods, self.queries, *numbers, documents, units)

        finding = " ".join(self._text(q, rates[k].tested[0]) for k, q in enumerate(self.queries))
        finding += design.too_few(min(outcome.least for outcome in rates)) + self._one_unit(units)
        uses = [f'{counted(n, "use")} of "{q}"' for n, q in zip(counts.sum(0), self.p, strict=True)]
        done = f"counted {', '.join(uses)} in {design.tokens.sum():,.0f} words, in "
        done += f"{design.periods.describe()}." + "".join({each.describe() for each in found})
        subject = "Each rate, and each share of their sum, was" if uses[1:] else "The rate was"
        steps = [INTERVALS, self._test(subject) * any(each.tested[0] for each in rates + shares)]
        self.summary, self.method = (
            self.caution + finding,
            method_of(design, done, steps, finding),
        )

    def __repr__(self) -> str:
        return f"<Frequency of {some(self.queries)} by {self.by}>"

    def _text(self, query: str, tested: bool) -> str:
        rows = (row for row in self.rows if row.query == query)
        peak = max(rows, key=lambda row: row.per_million or 0).period
        share = f"; its share, {stated(self.share_p[query])}" * (len(self.p) > 1)
        verb, p = "change" if self.ordered else "differ", f"({stated(self.p[query])}{share})"
        how = f"{verb}s with {self.by} {p}, and peaks in {peak}"
        if self.p[query] > LEVEL:
            how = f"was not found to {verb} with {self.by} {p}" if tested else "cannot be tested"
        return f'The frequency of "{query}" {how}.'

    def _course(self) -> "plots.Course":
        lines = self.periods, self.ordered, self.queries, self.rows
        return plots.Course(
            ", ".join(self.queries), self.by, *lines, "Share of their sum", unit=self.unit
        )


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
