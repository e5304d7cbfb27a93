"""Like with like: the strata that two sides share, and the columns that call for them."""

import shlex
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._errors import WordfieldError
from ...corpus import Corpus, round_bin
from ...corpus._grouping import names_of
from ...reading import Bin, column_key
from .._occurrences import count_in
from .._shares import change_p
from ._source import FEWEST_TOKENS, Group, listed
from ._units import Integers, divide, spans_in

_MOST_STRATA = 500
_FEWEST_RUNS = 8  # on a side
_APART = 0.25  # of a side's documents, which would have to change stratum to match the other's
_SHARED = 0.1  # of each side's documents, which must lie in strata that both have
_SURE = 0.01


class Strata:
    """`codes` has each document's stratum, or -1 unless both sides are in it.

    `groups` are the sides, with only the words of those documents counted, and `units` what
    is shuffled.
    """

    def __init__(self, corpus: Corpus, groups: list[Group], column: str, bin: Bin) -> None:
        labels, codes, _ = corpus._column(column, bin)
        sides = _sides(corpus, groups)
        shared = _table(codes, sides, len(labels)).all(axis=1)
        self._column, self._labels = column, [labels[k] for k in np.flatnonzero(shared)]
        if len(self._labels) > _MOST_STRATA:
            raise WordfieldError(
                f'"{column}" gives {len(self._labels):,} strata, past the limit of {_MOST_STRATA}. '
                "Give a wider bin, or another column."
            )
        self.codes = np.where(np.append(shared, False)[codes], codes, -1).astype(np.int64)
        self.groups = [self._inside(corpus, group) for group in groups]
        self._left_out = sum(g.n_tokens for g in groups) - sum(g.n_tokens for g in self.groups)
        if min(group.n_tokens for group in self.groups) < FEWEST_TOKENS:
            raise WordfieldError(
                f'The two sides have next to no text with the same "{column}", '
                "so like cannot be compared with like. Give a wider bin, or another column."
            )
        runs = _runs(corpus._column(column).codes, np.where(sides < 0, -1, self.codes), sides)
        self.units = divide(corpus, [group.indices for group in groups], self.codes, runs)

    def _inside(self, corpus: Corpus, group: Group) -> Group:
        counts = count_in(corpus, spans_in(corpus, group.indices, self.codes))
        return replace(group, counts=counts[: len(group.counts)], n_tokens=int(counts.sum()))

    def describe(self) -> str:
        """A sentence for a methods section."""
        return (
            f'Units were shuffled only within the {len(self._labels):,} strata of "{self._column}" '
            f"that both groups have ({listed(self._labels, 6)}), and weighted to give both the "
            f"same mix of them; {self._left_out:,} words of text outside those were left out."
        )


def _sides(corpus: Corpus, groups: list[Group]) -> Integers:
    """The side of each document, or -1."""
    sides = np.full(len(corpus.books), -1)
    for side, group in enumerate(groups):
        sides[group.indices] = side
    return sides[corpus._document_books]


def _runs(times: NDArray[np.int32], strata: Integers, sides: Integers) -> Integers | None:
    """Number the runs of documents in which one side has a stretch of a stratum to itself.

    Time still differs inside a period. Eight addresses in a row by one party are therefore one
    piece of evidence, not eight. None if the sides take turns as often as chance would have it,
    or if there would be too few or too many units.
    """
    used = np.flatnonzero(strata >= 0)
    used = used[np.lexsort((times[used], strata[used]))]
    shared = _table(times[used], sides[used], int(times.max()) + 1).min(axis=1)[times[used]] > 0
    starts = (np.diff(strata[used], prepend=-1) != 0) | (np.diff(sides[used], prepend=-1) != 0)
    starts |= shared | np.roll(shared, 1)
    each = np.bincount(sides[used][starts])
    if each.min() < _FEWEST_RUNS or each.max() > _MOST_STRATA:
        return None
    if each.sum() >= _fewest_by_chance(strata[used], sides[used]):
        return None
    runs = np.zeros(len(times), np.int64)
    runs[used] = starts.cumsum()
    return runs


def _fewest_by_chance(strata: Integers, sides: Integers) -> float:
    """Three standard deviations below the runs of shuffled sides (Wald and Wolfowitz)."""
    table = _table(strata, sides, int(strata.max()) + 1)
    a, b = table[table.min(axis=1) > 0].T.astype(float)
    turns = 2 * a * b / (a + b)
    return float((1 + turns).sum() - 3 * np.sqrt((turns * (turns - 1) / (a + b - 1)).sum()))


def _table(codes: NDArray[np.integer], sides: Integers, size: int) -> Integers:
    """(size, 2): each stratum's documents on either side."""
    return np.column_stack(
        [np.bincount(codes[(sides == k) & (codes >= 0)], None, size) for k in (0, 1)]
    )


class Imbalance(NamedTuple):
    """A column in which two sides differ strongly, and its value in which they differ most."""

    apart: float  # the share of a side's documents that would have to change stratum
    column: str
    bin: Bin
    label: str
    shares: tuple[float, float]
    separable: bool  # whether the sides have enough strata in common to be compared inside them

    def warning(self, a: str, b: str) -> str:
        flags = f"--within {shlex.quote(self.column)}" + f" --bin {self.bin}" * bool(self.bin)
        return (
            f'{a} and {b} also differ in "{self.column}": {self.label} has {self.shares[0]:.0%} of '
            f"the documents of one and {self.shares[1]:.0%} of the other's. A word may move for "
            f"that reason alone. To compare like with like, add {flags}."
        )


def imbalances(corpus: Corpus, groups: list[Group]) -> list[Imbalance]:
    """The columns in which the sides differ strongly and beyond chance, the strongest first."""
    sides, found = _sides(corpus, groups), []
    grouping = (corpus._view or {}).get("by") or corpus.describe()["settings"]["group_by"]
    defining = {"book", "group", *map(column_key, names_of(grouping))}
    for name in corpus.metadata:
        labels, codes, ordered = corpus._column(name, bin := round_bin(corpus, name))
        table = _table(codes, sides, len(labels))
        shares = table / np.maximum(table.sum(axis=0), 1)
        differences, shared = np.abs(np.diff(shares))[:, 0], table.all(axis=1)
        if differences.sum() / 2 < _APART or not table.any(axis=0).all():
            continue
        fine, known = corpus._column(name).codes, (sides >= 0) & (codes >= 0)
        one, other = (fine[known & (sides == side)] for side in (0, 1))
        separable = bool(
            shares[shared].sum(axis=0).min() >= _SHARED
            and shared.sum() <= _MOST_STRATA
            and one.min() <= other.max()
            and other.min() <= one.max()
        )
        if not separable and column_key(name) in defining:
            continue
        members = np.eye(2, dtype=np.int64)[sides[known]]
        p = change_p(members, codes[known].astype(np.int64), ordered)
        if p is not None and p < _SURE:
            most, apart = differences.argmax(), differences.sum() / 2
            found.append(Imbalance(apart, name, bin, labels[most], tuple(shares[most]), separable))
    return sorted(found, key=lambda column: -column.apart)
