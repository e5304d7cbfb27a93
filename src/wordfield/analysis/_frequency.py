"""Several words, phrases or senses side by side, period by period."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .._errors import WordfieldError, some, warn
from .._tables import Table
from .._version import __version__
from ..corpus import Corpus, Periods
from ..model import Model
from ..plots import Course, Plotted
from ..reading import Bin
from ._course import INTERVALS, OverPeriods
from ._design import Design, along
from ._occurrences import Occurrences, corpus_of, occurrences
from ._permutation import LEVEL, Tally, permutation_test, stated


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


class Frequency(OverPeriods, Plotted, Table):
    """How often each of the `queries` occurs in each period. Made by `frequency`.

    `p` has the test of each query's uses per million, and `share_p` that of its share of their
    sum. A p-value is 1 where there is nothing to test.
    """

    def __init__(self, found: list[Occurrences], periods: Periods, design: Design) -> None:
        super().__init__(periods, design)
        self.queries = [each.name for each in found]
        self._encoders = {
            each.senses.encoder for each in found if each.name != each.query and each.senses
        }
        kinds = np.arange(len(found)).repeat([len(each.positions) for each in found])
        counts = design.count(np.concatenate([each.positions for each in found]), kinds, len(found))
        rates = [Tally.of_rates(hits[:, None], design.tokens) for hits in counts.T]
        shares = [Tally.of_rates(hits[:, None], counts.sum(axis=1)) for hits in counts.T]
        self._counts = counts
        self._outcomes = [permutation_test(design.cells, t) for t in rates + shares]
        p = [float(np.nan_to_num(outcome.p[0], nan=1)) for outcome in self._outcomes]
        self.p, self.share_p = (
            dict(zip(self.queries, p[k:], strict=False)) for k in (0, len(found))
        )

    def __repr__(self) -> str:
        return f"<Frequency of {some(self.queries)} by {self.by}>"

    @cached_property
    def rows(self) -> list[FrequencyRow]:
        """A row for each period and query."""
        documents, units = self._sources(np.arange(len(self._design.spans)))
        return [
            FrequencyRow(
                self.periods[k], self.queries[kind], count, *[*values, documents[k], units[k]]
            )
            for k, kind, count, values in self._cells(self._counts, self._numbers(self._counts))
        ]

    @property
    def summary(self) -> str:
        """A sentence for each query: whether it changed, and where it is most frequent."""
        said, verb = [], "change" if self.ordered else "differ"
        for kind, query in enumerate(self.queries):
            rows, p = self.rows[kind :: len(self.queries)], self.p[query]
            peak = max(rows, key=lambda row: row.per_million or 0).period
            share = f"; its share, {stated(self.share_p[query])}" * (len(self.queries) > 1)
            how = f"{verb}s with {self.by} ({stated(p)}{share}), and peaks in {peak}"
            if p > LEVEL:
                how = f"was not found to {verb} with {self.by} ({stated(p)}{share})"
            if np.isnan(self._outcomes[kind].p[0]):
                how = "cannot be tested"
            said.append(f'The frequency of "{query}" {how}.')
        least = min(outcome.least for outcome in self._outcomes[: len(self.queries)])
        thin = self._thin([row.units for row in self.rows[:: len(self.queries)]])
        return self._design.caution + " ".join(said) + self._design.too_few(least) + thin

    @property
    def method(self) -> str:
        """A paragraph for a methods section."""
        design, counts = self._design, self._counts.sum(axis=0).tolist()
        uses = [f'{n:,} uses of "{query}"' for n, query in zip(counts, self.queries, strict=True)]
        senses = "".join(f"Senses were tagged with the encoder {name}. " for name in self._encoders)
        subject = "Each rate, and each share of their sum, was" if uses[1:] else "The rate was"
        tested = not all(np.isnan(outcome.p[0]) for outcome in self._outcomes)
        return (
            f"{design.caution}wordfield {__version__} counted {', '.join(uses)} in "
            f"{design.tokens.sum():,.0f} words, in {self._periods.describe()}. {senses}"
            f"{design.describe()} {INTERVALS} {f'{self._test(subject)} ' * tested}"
            f"{self.summary.removeprefix(design.caution)}"
        )

    def _drawn(self) -> Course:
        return Course(
            ", ".join(self.queries),
            self.by,
            self.periods,
            self.ordered,
            names=self.queries,
            rows=self.rows,
            units=[row.units for row in self.rows[:: len(self.queries)]],
            share_title="Share of their sum",
            note="",
            rise=None,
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
    periods, design = along(corpus_of(texts), by, bin, unit, within)
    given = [queries] if isinstance(queries, str) else queries
    found = list(
        {each.name: each for each in (occurrences(texts, q, None) for q in given)}.values()
    )
    absent = [f'"{each.name}"' for each in found if (design.cell_of(each.positions) < 0).all()]
    message = f"No document that has a {periods.by} holds {some(absent, ' or ')}."
    if len(absent) == len(found):
        raise WordfieldError(message if found else "Give at least one word, phrase or sense.")
    if absent:
        warn(message)
    design.warn()
    return Frequency(found, periods, design)
