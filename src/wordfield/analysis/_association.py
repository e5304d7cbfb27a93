"""Collocates and keywords: the words that go with a query, or with a group of books."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import scipy

from .._errors import WordfieldError, counted, require_at_least, require_one_of
from .._tables import Table, columns_of, rows_of
from .._version import __version__
from .._workers import ranges
from ..corpus import Books, Corpus, document_bounds
from ..model import Model
from ..reading import Bin
from ._design import MANY_WORDS, Design, Names, PeriodDesign, between, filter_sentence
from ._occurrences import Occurrences, corpus_of, occurrences
from ._permutation import LEVEL, Floats, Integers, Sparse, rates_test
from ._results import TEST, Result, at_rate, method_of, require_rate

_WIDEST, _MOST_PERIODS = 100, 200
_FEWEST = 3  # times in the windows, for a word to be gained or lost
_BOUND, _DIFFERENT = 10.83, 6.63  # G² at p = 0.001 and 0.01
_CHUNK = 1 << 20
_KEYWORDS = (
    "The effect size is the binary logarithm of the ratio of the rates, with a count of 0 taken as "
    "0.5. Dispersion is 1 less Gries's deviation of proportions over the units. Each word was "
    f"tested by {TEST}."
)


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


def log_likelihood(observed: Floats, inside: Any, frequency: Floats, total: Any) -> Floats:
    """Dunning's G² = 2 Σ O ln(O / E), over the four cells of (word, others) by (inside, not).

    It has a minus sign for a word that is rarer inside than expected.
    """
    outside = frequency - observed
    cells = np.array([[observed, inside - observed], [outside, total - inside - outside]], float)
    expected = cells.sum(axis=1, keepdims=True) * cells.sum(axis=0) / max(total, 1)
    ratio = np.divide(cells, expected, out=np.ones_like(cells), where=cells > 0)
    g2 = np.maximum(2 * (cells * np.log(ratio)).sum(axis=(0, 1)), 0)
    return np.copysign(g2, observed - frequency * (inside / max(total, 1)))


class _WindowCounts(NamedTuple):
    """What the scores need, for the words in the windows. The counts of several periods add up."""

    near: Integers
    inside: Any  # all the tokens in the windows
    others: Integers  # each word's uses outside the hits
    total: Any  # all the tokens outside the hits
    everywhere: Integers
    hits: Any

    def g2(self) -> Floats:
        return log_likelihood(self.near, self.inside, self.others, self.total)

    def bound(self) -> Floats:
        """Which words are collocates beyond doubt."""
        return (self.near >= _FEWEST) & (self.g2() >= _BOUND)

    def above(self, other: "_WindowCounts") -> Floats:
        """Which words fill more of these windows than of the other's."""
        both = self.near + other.near, self.inside + other.inside
        return log_likelihood(self.near, self.inside, *both) >= _DIFFERENT


def _pooled(counts: list[_WindowCounts]) -> _WindowCounts:
    return _WindowCounts._make(map(sum, zip(*counts, strict=True)))


class _Windows:
    """The tokens round the hits, and the `words` among them, which are no stop words."""

    def __init__(self, found: Occurrences, window: int) -> None:
        corpus = self._corpus = found.corpus
        self.positions, self._documents = found.positions, corpus.spans(found.books)
        self._wide, self._own = _spans(found, window), _spans(found, 0)
        near = _count(corpus, self._wide) - _count(corpus, self._own)
        types, stopped = corpus.vocabulary.types, corpus.vocabulary.stop_words
        self.words = np.array([w for w in np.flatnonzero(near) if types[w] not in stopped], int)
        self.names = np.array([types[word] for word in self.words], object)

    def count(self, design: Design | None = None, group: int = 0) -> _WindowCounts:
        """In all the books, or in one group of a design."""
        chosen, text = np.ones(len(self.positions), bool), self._documents
        if design is not None:
            chosen = design.group_of(self.positions) == group
            text = text[design.group_of(text[:, 0]) == group]
        spans = self._wide[chosen], self._own[chosen], text
        wide, own, everywhere = (_count(self._corpus, each) for each in spans)
        near, others, words = wide - own, everywhere - own, self.words
        table = near[words], near.sum(), others[words], others.sum()
        return _WindowCounts(*table, everywhere[words], chosen.sum())

    def by_cell(self, design: Design) -> Sparse:
        """(cells, all types): the tokens in the windows of each cell's hits."""
        cell = design.cell_of(self.positions)
        shape = len(design.tokens), len(self._corpus.vocabulary.types)
        total = scipy.sparse.csr_array(shape, dtype=np.int64)
        for sign, spans in ((1, self._wide), (-1, self._own)):
            for span, places in _tokens(spans[cell >= 0]):
                pairs = cell[cell >= 0][span], self._corpus.ids[places]
                total += scipy.sparse.csr_array((np.full(len(span), sign), pairs), shape)
        return total


def _spans(found: Occurrences, window: int) -> Integers:
    """The hits with `window` tokens on each side, cut so that no token is in two spans."""
    first, last = document_bounds(found.corpus, found.positions)
    stops = np.maximum.accumulate(np.minimum(found.positions + found.lengths + window, last))
    starts = np.maximum(found.positions - window, first)
    starts[1:] = np.maximum(starts[1:], stops[:-1])
    return np.column_stack([starts, stops])


def _tokens(spans: Integers) -> Iterator[tuple[Integers, Integers]]:
    """A chunk at a time: the span and the position of each token in these spans."""
    ends = np.cumsum(spans[:, 1] - spans[:, 0])
    for start, stop in ranges(int(ends.max(initial=0)), _CHUNK):
        numbers = np.arange(start, stop)
        span = ends.searchsorted(numbers, "right")
        yield span, numbers + (spans[:, 1] - ends)[span]


def _count(corpus: Corpus, spans: Integers) -> Integers:
    """How often each type occurs in these spans, which do not overlap."""
    counts = corpus.vocabulary.type_counts
    if np.diff(spans).sum() == len(corpus.ids):
        return counts
    parts = (np.bincount(corpus.ids[at], minlength=len(counts)) for _, at in _tokens(spans))
    return sum(parts, np.zeros_like(counts))


class Collocates(list[Collocate], Table):
    """A list of `Collocate` for `query`, which has `total` hits in these `forms`.

    Made with `by`, it runs through the `periods` that have hits, and `totals` counts those.
    `gained` and `lost` list each period's words. Those in `significant` changed beyond chance.
    """

    columns = columns_of(Collocate)

    def __init__(
        self, found: Occurrences, window: int, sort: str, min_count: int, topn: int | None
    ) -> None:
        self._sort, self._min_count, self._topn = sort, min_count, topn
        self.query, self.forms, self.total = found.name, found.forms, len(found.positions)
        self.periods: list[str] = []
        self.totals: dict[str, int] = {}
        self.gained: dict[str, list[str]] = {}
        self.lost: dict[str, list[str]] = {}
        self.significant: set[str] = set()
        chosen, books = len(found.books), len(found.corpus.books)
        where = f" in {chosen:,} of the {books:,} books" * (chosen < books)
        self.method = (
            f"wordfield {__version__} counted the words within {counted(window, 'token')} of "
            f'{counted(self.total, "hit")} of "{self.query}"{where}, each token once, and scored '
            f"them by logDice and by log-likelihood (G²).{found.describe()}"
        )

    def _add(self, row: type[Collocate], names: Any, counts: _WindowCounts, *more: Any) -> None:
        """Add the strongest words, with their entries of `more` columns."""
        near, g2 = counts.near, counts.g2()
        expected = counts.others * counts.inside / max(counts.total, 1)
        log_dice = 14 + np.log2(2 * near.clip(1) / (counts.hits + counts.everywhere))
        key = {"log_dice": log_dice, "log_likelihood": g2, "count": near}[self._sort]
        order = np.argsort(-key, kind="stable")
        order = order[near[order] >= self._min_count][: self._topn]
        columns = names, near, expected, log_dice, np.abs(g2), *more
        self.extend(rows_of(row, self.query, *(c[order] if np.ndim(c) else c for c in columns)))

    def _add_periods(self, windows: _Windows, design: PeriodDesign) -> None:
        names, ordered = windows.names, design.periods.ordered
        groups = np.setdiff1d(design.group_of(windows.positions), [-1])
        if len(groups) > _MOST_PERIODS:
            raise WordfieldError(
                f"That is {len(groups):,} lists of collocates, and {_MOST_PERIODS} is the "
                "most. Choose a wider bin, or another column."
            )
        counts, cells = [windows.count(design, group) for group in groups], windows.by_cell(design)
        hits, q = cells[:, windows.words], np.full(len(windows.words), np.nan)
        often = np.flatnonzero(hits.sum(axis=0) >= 2 * _FEWEST)
        q[often] = rates_test(design.cells, hits[:, often], cells.sum(axis=1))[1]
        used = (design.cells.group == groups[:, None]).astype(int) @ (hits > 0)
        gained, lost = _changes(counts, used, design.group_units[groups], ordered)
        strength = np.max([0 * windows.words, *(each.g2() for each in counts)], axis=0)
        order = np.argsort(-strength, kind="stable")
        self.periods = [design.names[group] for group in groups]
        for k, period in enumerate(self.periods):
            losing = (lost[k + 1 : k + 2] if ordered else lost).any(axis=0) & ~lost[k]
            self._add(PeriodCollocate, names, counts[k], period, used[k], gained[k], losing, q)
            self.totals[period] = int(counts[k].hits)
            self.gained[period] = names[order[gained[k, order]]].tolist()
            self.lost[period] = names[order[lost[k, order]]].tolist()
        self.significant, self.columns = set(names[q <= LEVEL]), columns_of(PeriodCollocate)
        there = "the period before" if ordered else "the other categories together"
        self.method = (
            f"{design.caution}{self.method} The {sum(self.totals.values()):,} hits that lie in "
            f"{design.periods.describe()} were scored against their own period's text. "
            f"{design.describe()} A word is gained where it is a collocate (G² ≥ {_BOUND}, "
            f"{_FEWEST} times or more, in two units if there are two), is none in {there}, and "
            f"fills more of the windows than in {'all earlier periods' if ordered else 'those'} "
            f"(G² ≥ {_DIFFERENT}); it is lost in the reverse case. Each word with {2 * _FEWEST} "
            f"uses in the windows was tested for a change of its rate there by {TEST}, "
            f"{at_rate(LEVEL)}."
        )


def _changes(counts: list[_WindowCounts], used: Integers, units: Integers, ordered: bool) -> Floats:
    """(2, groups, words): those gained, and those lost. A word is `used` in some of the `units`.

    A word that one text alone sets beside the query is that text's habit.
    """
    bound, spread = [each.bound() for each in counts], used >= np.minimum(units, 2)[:, None]
    gained, lost = found = np.zeros((2, *used.shape), bool)
    for k, here in enumerate(counts):
        if ordered and k:
            new, old = bound[k] & spread[k], bound[k - 1] & spread[k - 1]
            gained[k] = new & ~old & here.above(_pooled(counts[:k]))
            lost[k] = old & ~new & counts[k - 1].above(_pooled(counts[k:]))
        elif not ordered and len(counts) > 1:
            rest = _pooled(counts[:k] + counts[k + 1 :])
            shared = used.sum(axis=0) - used[k] >= min(units.sum() - units[k], 2)
            gained[k] = bound[k] & spread[k] & ~rest.bound() & here.above(rest)
            lost[k] = rest.bound() & shared & ~bound[k] & rest.above(here)
    return found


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
    found = occurrences(texts, query, books)
    windows, result = _Windows(found, window), Collocates(found, window, sort, min_count, topn)
    if by is bin is None:
        result._add(Collocate, windows.names, windows.count())
        result.method = f"{result.method} {filter_sentence(found.corpus)}".rstrip()
    else:
        design = PeriodDesign(found.corpus, by, bin, unit, None, MANY_WORDS, found.books)
        design.warn()
        result._add_periods(windows, design)
    return result


@dataclass(frozen=True)
class Keyword:
    """A word's use on two sides. `log_ratio` is above 0 if side a uses it at the higher rate.

    `units_a` counts the independent texts of that side that use it. `dispersion_a` is near 1 if it
    is spread evenly over them and near 0 if it keeps to a few, and None if it is absent. `p` and
    `q` are 1 where it cannot be tested.
    """

    word: str
    count_a: int
    count_b: int
    per_million_a: float
    per_million_b: float
    log_ratio: float
    units_a: int
    units_b: int
    dispersion_a: float | None
    dispersion_b: float | None
    log_likelihood: float
    p: float
    q: float
    significant: bool


class Keywords(list[Keyword], Result):
    """A list of `Keyword`: the significant ones of a, and of b, by their ratio; then the rest by p.

    `name_a` and `name_b` name the sides, and `unit` the unit of evidence. Made by `keywords`.
    """

    columns = columns_of(Keyword)

    def __init__(self, design: Design, fdr: float, min_count: int) -> None:
        Result.__init__(self, design)
        a, b = self.name_a, self.name_b = design.names
        hits = design.word_counts()
        words = np.flatnonzero(hits.sum(axis=0) >= min_count)
        hits, sides = hits[:, words], np.array([design.cells.group == side for side in (0, 1)])
        counts, tokens = sides.astype(int) @ hits, sides @ design.tokens
        rates = _weights(design, sides) @ hits
        ratio = np.log2(np.divide(*np.where(counts > 0, rates, 0.5 / tokens[:, None])))
        units, spread = zip(*(_dispersion(design, hits, side) for side in sides), strict=True)
        g2 = np.abs(log_likelihood(counts[0], tokens[0], counts.sum(axis=0), tokens.sum()))
        p, q = np.nan_to_num(rates_test(design.cells, hits, design.tokens), nan=1)
        names, found = np.array(design.corpus.vocabulary.words, object)[words], q <= fdr
        order = np.lexsort((-g2, np.where(found, -np.abs(ratio), p), found & (ratio < 0), ~found))
        columns = names, *counts, *1e6 * rates, ratio, *units, *spread, g2, p, q, found
        self.extend(rows_of(Keyword, *(column[order] for column in columns)))

        of_a, of_b = (sum(row.significant for row in self.of(side)) for side in "ab")
        finding = f"Keywords among {counted(len(self), 'word')}: {of_a:,} for {a} and {of_b:,} for "
        finding += f"{b}, {at_rate(fdr)}."
        done = f"compared the rates in {a} and in {b} of each word with {min_count:,} uses or more."
        self.summary = self.caution + finding
        self.method = method_of(design, done, [_KEYWORDS], finding)

    def of(self, side: str) -> list[Keyword]:
        """The words that are commoner on the side "a", or on "b", in the same order."""
        return [row for row in self if row.log_ratio * {"a": 1, "b": -1}[side] > 0]


def keywords(
    texts: Corpus | Model,
    a: Names,
    b: Names,
    *,
    unit: str | None = None,
    within: str | None = None,
    bin: Bin = None,
    min_count: int = 5,
    fdr: float = 0.05,
) -> Keywords:
    """The words whose rates differ between the books or groups named in `a` and in `b`.

    A word needs `min_count` uses on the two sides together. `unit`, `within`, `bin`, the warnings
    and the errors are those of `compare`. With `within`, both sides' rates give each stratum the
    same weight.

    >>> [(row.word, row.log_ratio) for row in keywords(model, "Democratic", "Republican")[:10]]
    """
    require_at_least(1, min_count=min_count)
    require_rate(fdr)
    design = between(corpus_of(texts), (a, b), unit, within, bin)
    design.warn()
    return Keywords(design, fdr, min_count)


def _weights(design: Design, sides: Floats) -> Floats:
    """(sides, cells): what a use adds to its side's rate, by Mantel and Haenszel's weights."""
    stratum = np.unique(design.cells.stratum, return_inverse=True)[1]
    tokens = np.array([np.bincount(stratum, side * design.tokens) for side in sides])
    weight = tokens.prod(axis=0) / tokens.sum(axis=0)
    return sides * (weight / weight.sum() / tokens)[:, stratum]


def _dispersion(design: Design, hits: Sparse, side: Floats) -> tuple[Floats, Floats]:
    """How many of a side's units use each word, and 1 - DP = Σ min(share of uses, of tokens)."""
    cells = np.flatnonzero(side)
    pairs = design.cells.unit[cells], cells
    members = scipy.sparse.csr_array((np.ones(len(cells)), pairs), (pairs[0].max() + 1, len(side)))
    used, sizes, words = (members @ hits).tocoo(), members @ design.tokens, hits.shape[1]
    shares = np.minimum(used.data / used.sum(axis=0)[used.col], sizes[used.row] / sizes.sum())
    units = np.bincount(used.col, minlength=words)
    return units, np.where(units > 0, np.bincount(used.col, shares, words), np.nan)
