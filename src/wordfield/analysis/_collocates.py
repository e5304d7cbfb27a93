"""The words that stand near a query or a sense, by logDice and log-likelihood."""

from dataclasses import dataclass
from itertools import starmap
from typing import TYPE_CHECKING, Any

import numpy as np

from .._errors import WordfieldError, require_at_least
from .._tables import Table, columns_of
from .._version import __version__
from ..corpus import Books, Corpus
from ..model import Model
from ..reading import Bin
from ._occurrences import Occurrences, occurrences, require_one_of
from ._windows import BOUND, DIFFERENT, FEWEST, Array, WindowCounts, Windows, pooled

if TYPE_CHECKING:
    from ._design import Design

_WIDEST, _MOST_PERIODS = 100, 200


@dataclass(frozen=True)
class Collocate:
    """A word that stands `count` times in the windows, where chance would give `expected`."""

    query: str
    word: str
    count: int
    expected: float
    log_dice: float
    log_likelihood: float


@dataclass(frozen=True)
class PeriodCollocate(Collocate):
    """A collocate in one period or category, in `units` independent texts.

    It may be `gained` here, or be `lost` in the next period (or in another category). `q` tests
    whether its rate in the windows differs between them all, and is None if it is too rare.
    """

    period: str
    units: int
    gained: bool
    lost: bool
    q: float | None


class Collocates(list[Collocate], Table):
    """A list of `Collocate` for `query`, which has `total` hits in these `forms`.

    Made with `by`, it runs through the `periods` that have hits, and `totals` counts those.
    `gained` and `lost` list each period's words. Those in `significant` changed beyond chance.
    """

    def __init__(self, found: Occurrences, window: int) -> None:
        self.query, self.forms, self.total = found.name, found.forms, len(found.positions)
        self.totals: dict[str, int] = {}
        self.gained: dict[str, list[str]] = {}
        self.lost: dict[str, list[str]] = {}
        self.significant: set[str] = set()
        self._row: type[Collocate] = Collocate
        self.method = (
            f"wordfield {__version__} counted the words within {window} tokens of {self.total:,} "
            f'hits of "{self.query}", each token once, and scored them by logDice and by '
            "log-likelihood (G²)."
        )

    @property
    def periods(self) -> list[str]:
        """The periods or categories in which the query occurs."""
        return list(self.totals)

    @property
    def columns(self) -> list[str]:
        """The fields of a row."""
        return columns_of(self._row)


def collocates(
    texts: Corpus | Model,
    query: str,
    window: int = 5,
    *,
    by: str | None = None,
    bin: Bin = None,
    unit: str | None = None,
    books: Books = None,
    sort: str = "log_dice",
    min_count: int = 1,
    topn: int | None = None,
) -> Collocates:
    """The words within `window` tokens of a query's hits, or of a sense's, strongest first.

    A token in two windows counts once, and no window leaves its document. `sort` is "log_dice",
    "log_likelihood" or "count". A word must be in the windows `min_count` times. With `by`, each
    period or category has its own `topn` rows; `by`, `bin` and `unit` are those of `trend`.

    Raises `WordfieldError` for a bad query, sense or option, and `UnknownWordError` for a word
    that the texts lack.

    >>> [row.word for row in collocates(model, "bank/b", topn=3)]
    ['river', 'shore', 'reed']
    >>> collocates(model, "awful", by="year", bin=20).gained
    """
    require_one_of("sort", sort, ("log_dice", "log_likelihood", "count"))
    require_at_least(1, window=window, min_count=min_count, topn=1 if topn is None else topn)
    if window > _WIDEST:
        raise WordfieldError(f"A window has at most {_WIDEST} words on each side, not {window:,}.")
    if unit and by is bin is None:
        raise WordfieldError("A unit serves the test between periods. Name their column with by.")
    books = books if books is None or isinstance(books, str) else list(books)
    found = occurrences(texts, query, books)
    windows, result = Windows(found, window, books), Collocates(found, window)

    def ranked(counts: WindowCounts) -> list[tuple[int, Any]]:
        """Each collocate's place among the words, and the fields of its row."""
        kept = np.flatnonzero(counts.near >= min_count)
        near, signed = counts.near[kept], counts.signed()[kept]
        expected = counts.others[kept] * counts.inside / max(counts.total, 1)
        log_dice = 14 + np.log2(2 * near / (counts.hits + counts.everywhere[kept]))
        key = {"log_dice": log_dice, "log_likelihood": signed, "count": near}[sort]
        order = np.argsort(-key, kind="stable")[:topn]
        columns = (c[order].tolist() for c in (kept, near, expected, log_dice, np.abs(signed)))
        rows = zip(*columns, strict=True)
        return [(k, (found.name, windows.names[k], *rest)) for k, *rest in rows]

    if by is bin is None:
        result.extend(Collocate(*row) for _, row in ranked(windows.count()))
        return result
    from ._design import MANY_WORDS, along

    periods, design = along(found.corpus, by, bin, unit, most=MANY_WORDS)
    design.warn()
    changes = _Changes(windows, design, periods.ordered)
    changes.describe(result, periods.describe())
    for k, (period, counts) in enumerate(zip(result.periods, changes.counts, strict=True)):
        cells = ((*row, period, *changes.of(k, word)) for word, row in ranked(counts))
        result.extend(starmap(PeriodCollocate, cells))
    return result


class _Changes:
    """The `counts` of each period that has hits, and the words that it gained and lost."""

    def __init__(self, windows: Windows, design: "Design", ordered: bool) -> None:
        from scipy.stats import false_discovery_control

        from ._design import rates_p

        self._names, self._design, self._ordered = windows.names, design, ordered
        self._groups = np.setdiff1d(design.group_of(windows.positions), [-1]).tolist()
        if len(self._groups) > _MOST_PERIODS:
            raise WordfieldError(
                f"That is {len(self._groups):,} lists of collocates, and {_MOST_PERIODS} is the "
                "most. Choose a wider bin, or another column."
            )
        self.counts = [windows.count(design, group) for group in self._groups]
        cells = windows.by_cell(design)
        hits, groups = cells[:, windows.words], design.cells.group
        self._units = [(hits[groups == group] > 0).sum(axis=0) for group in self._groups]
        self._gained, self._lost = self._compare([design.units_in(g) for g in self._groups])
        self._q = np.full(len(windows.words), np.nan)
        often = np.flatnonzero(hits.sum(axis=0) >= 2 * FEWEST)
        p = rates_p(design, hits[:, often], cells.sum(axis=1))
        self._q[often[~np.isnan(p)]] = false_discovery_control(p[~np.isnan(p)])

    def _compare(self, units: list[int]) -> tuple[list[Array], list[Array]]:
        """A word that one text alone sets beside the query is that text's habit."""
        counts, none = self.counts, np.zeros(len(self._names), bool)
        bound = [each.bound() for each in counts]
        spread = [used >= min(n, 2) for used, n in zip(self._units, units, strict=True)]
        gained, lost = [none] * len(counts), [none] * len(counts)
        for k, here in enumerate(counts):
            if self._ordered and k:
                new, old = bound[k] & spread[k], bound[k - 1] & spread[k - 1]
                gained[k] = new & ~old & here.above(pooled(counts[:k]))
                lost[k] = old & ~new & counts[k - 1].above(pooled(counts[k:]))
            elif not self._ordered and len(counts) > 1:
                rest = pooled(counts[:k] + counts[k + 1 :])
                shared = sum(self._units) - self._units[k] >= min(sum(units) - units[k], 2)
                gained[k] = bound[k] & spread[k] & ~rest.bound() & here.above(rest)
                lost[k] = rest.bound() & shared & ~bound[k] & rest.above(here)
        return gained, lost

    def of(self, period: int, word: int) -> tuple[int, bool, bool, float | None]:
        """The last fields of a `PeriodCollocate`."""
        others = self._lost[period + 1 : period + 2] if self._ordered else self._lost
        lost = any(each[word] for each in others) and not self._lost[period][word]
        q = None if np.isnan(self._q[word]) else float(self._q[word])
        return int(self._units[period][word]), bool(self._gained[period][word]), bool(lost), q

    def describe(self, result: Collocates, periods: str) -> None:
        """Tell the result its periods, their words by G², and the method."""
        from ._permutation import LEVEL, TEST

        strength = np.max([each.signed() for each in self.counts], axis=0, initial=0)
        order = np.argsort(-strength, kind="stable") if self.counts else np.zeros(0, int)
        for k, group in enumerate(self._groups):
            period = self._design.names[group]
            result.totals[period] = int(self.counts[k].hits)
            for listed, chosen in ((result.gained, self._gained[k]), (result.lost, self._lost[k])):
                listed[period] = [self._names[word] for word in order[chosen[order]]]
        result.significant = {self._names[word] for word in np.flatnonzero(self._q <= LEVEL)}
        result._row = PeriodCollocate
        there, all_there = ("the period before", "all earlier periods")
        if not self._ordered:
            there, all_there = "the other categories together", "those"
        result.method += (
            f" The {sum(result.totals.values()):,} hits that lie in {periods} were scored against "
            f"their own period's text. {self._design.describe()} A word is gained where it is a "
            f"collocate (G² ≥ {BOUND}, {FEWEST} times or more, in two units if there are two), "
            f"is none in {there}, and fills more of the windows than in {all_there} (G² ≥ "
            f"{DIFFERENT}); it is lost in the reverse case. Each word with {2 * FEWEST} uses in "
            f"the windows was tested for a change of its rate there by {TEST}, at a "
            f"false-discovery rate of {LEVEL:.0%}."
        )
