"""The words that one group of books uses more than another."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from .._errors import require_at_least
from .._tables import columns_of, rows_of
from ..corpus import Corpus
from ..model import Model
from ..reading import Bin
from ._collocates import log_likelihood
from ._design import Design, Names, between
from ._occurrences import corpus_of
from ._permutation import Floats, rates_test
from ._results import TEST, Result, at_rate, require_rate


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
        (self.name_a, self.name_b), self._fdr, self._min_count = design.names, fdr, min_count
        hits = design.word_counts()
        words = np.flatnonzero(hits.sum(axis=0) >= min_count)
        hits, sides = hits[:, words], np.array([design.cells.group == side for side in (0, 1)])
        counts, tokens = sides.astype(int) @ hits, sides @ design.tokens
        rates = _weights(design, sides) @ hits
        ratio = np.log2(np.divide(*np.where(counts > 0, rates, 0.5 / tokens[:, None])))
        units, spread = zip(*(_dispersion(design, hits, side) for side in sides), strict=True)
        g2 = np.abs(log_likelihood(counts[0], tokens[0], counts.sum(axis=0), tokens.sum()))
        p, q = np.nan_to_num(rates_test(design.cells, hits, design.tokens), nan=1)
        names, found = [design.corpus.vocabulary.words[word] for word in words], q <= fdr
        rows = rows_of(
            Keyword, names, *counts, *1e6 * rates, ratio, *units, *spread, g2, p, q, found
        )
        order = np.lexsort((-g2, np.where(found, -np.abs(ratio), p), found & (ratio < 0), ~found))
        self.extend(rows[k] for k in order)

    def of(self, side: str) -> list[Keyword]:
        """The words that are commoner on the side "a", or on "b", in the same order."""
        return [row for row in self if row.log_ratio * {"a": 1, "b": -1}[side] > 0]

    def _finding(self) -> str:
        of_a, of_b = (sum(row.significant for row in self.of(side)) for side in "ab")
        return (
            f"Keywords among {len(self):,} words: {of_a:,} for {self.name_a} and {of_b:,} for "
            f"{self.name_b}, {at_rate(self._fdr)}."
        )

    def _procedure(self) -> tuple[str, list[str]]:
        rates = f"the rates in {self.name_a} and in {self.name_b}"
        return f"compared {rates} of each word with {self._min_count:,} uses or more.", [
            "The effect size is the binary logarithm of the ratio of the rates, with a count of 0 "
            "taken as 0.5. Dispersion is 1 less Gries's deviation of proportions over the units. "
            f"Each word was tested by {TEST}."
        ]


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


def _dispersion(design: Design, hits: csr_array, side: Floats) -> tuple[Floats, Floats]:
    """How many of a side's units use each word, and 1 - DP = Σ min(share of uses, of tokens)."""
    cells = np.flatnonzero(side)
    pairs = design.cells.unit[cells], cells
    members = csr_array((np.ones(len(cells)), pairs), (pairs[0].max() + 1, len(side)))
    used, sizes, words = (members @ hits).tocoo(), members @ design.tokens, hits.shape[1]
    shares = np.minimum(used.data / used.sum(axis=0)[used.col], sizes[used.row] / sizes.sum())
    units = np.bincount(used.col, minlength=words)
    return units, np.where(units > 0, np.bincount(used.col, shares, words), np.nan)
