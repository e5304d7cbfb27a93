"""What is compared with what: the text, sorted into groups, independent units and strata."""

import shlex
from collections import Counter
from collections.abc import Iterable
from copy import copy
from functools import cached_property
from typing import NamedTuple

import numpy as np
import scipy

from .._errors import WordfieldError, some, warn
from ..corpus import Corpus, Periods, classes, role, round_bins, time_column, word_counts
from ..reading import Bin, checked_bin
from ._permutation import LEVEL, Cells, Floats, Integers, Sparse

Names = Iterable[str] | str
Name = str | None  # of a column

FEWEST_UNITS, FEWEST_TOKENS = 3, 100
MANY_WORDS = 256  # the most units, where every word is tested

_BLOCK = "block"
_BLOCK_WORDS = 10_000  # longer than most articles and chapters
_FEWEST_BLOCKS, _MOST_BLOCKS = 8, 32
_LARGE_LOSS = 0.25  # a share of the text
_MANY_VALUES = 10  # fewer are kinds of text, such as genres or centuries, and not its sources
_APART = 0.25  # of a group's documents, which would have to change value to match the others'
_SHARED = 0.1  # of each side's documents, which must have values that both have
_SURE = 0.01
_MOST_ENTRIES = 1_000_000  # of a table of values by groups; a larger one is of names, not kinds


class _Strata(NamedTuple):
    """Each document's stratum, or -1 if that has one group only: the share of text so `lost`."""

    codes: Integers
    labels: list[str]
    lost: float


class _Confounder(NamedTuple):
    """`shared` says whether the groups have enough values in common to be compared inside them."""

    apart: float
    is_time: bool
    column: str
    bin: Bin
    shared: bool
    warning: str


class _Groups(NamedTuple):
    """`codes` has each document's group among the `names`, or -1. `ordered` groups are periods.

    `tested` has the columns that made them, in lower case.
    """

    corpus: Corpus
    names: list[str]
    codes: Integers
    tested: set[str]
    ordered: bool

    def units(self, unit: Name, within: Name, fewest: int) -> tuple[str, Integers]:
        """The name of the unit of evidence, given or chosen, and each document's unit.

        A document with no value in that column goes by the next best, or else stands alone.
        """
        corpus, units = self.corpus, np.arange(len(self.codes))
        if unit == _BLOCK or (unit == "document" and unit not in corpus.metadata):
            return unit, units
        columns = ([unit] if unit else []) + self._unit_columns(within, fewest)
        for name in reversed(columns):
            values = classes(corpus, name).codes
            units = np.where(values < 0, units, units.max() + 1 + values)
        alone = "book" if len(corpus.books) == len(units) else "document"
        return columns[0] if columns else alone, units

    def _unit_columns(self, within: Name, fewest: int) -> list[str]:
        """Words come in bursts and authors have habits, so two uses by one author are not two.

        Columns rank by how much they would inflate the variance of a difference between the groups,
        which favours the coarsest. Authors and titles, known by their header, rank higher.
        """
        corpus, used, time = self.corpus, self.codes >= 0, time_column(self.corpus)
        groups, found = np.unique(self.codes[used], return_inverse=True)[1], []
        for name in corpus.metadata:
            labels, values, sorts = classes(corpus, name)
            units = _numbered(np.where(values < 0, -1 - np.arange(len(values)), values)[used])
            sizes, each = np.bincount(units), _distinct(groups, units)
            # With a unit for each group, as when two authors are compared, there would be no test.
            if sizes.max() < 2 or len(sizes) < FEWEST_UNITS or not (each.max() > 1 or self.ordered):
                continue
            if each.min() < fewest or (name != time and _same(name, within)):
                continue
            # The books of a table are its files or its groups, and no titles.
            kind = None if labels == corpus.books else role(name)
            effect = _design_effect(units, groups, self.ordered)
            many = len(np.unique(values[used & (values >= 0)])) >= _MANY_VALUES
            if kind == "author":
                found.append((5 * max(effect, 1), kind, name))
            elif kind and effect > 1:
                found.append((2 * effect, kind, name))
            elif sorts and many and effect > 1 and (name == time or name.casefold() in self.tested):
                found.append((effect, "time", name))
            elif not sorts and many and effect > 2 and 4 * sizes.max() < len(units):
                found.append((1.5 * effect, "perhaps author", name))
        if any(kind == "author" for _, kind, _ in found):
            found = [column for column in found if column[1] != "perhaps author"]
        return [name for _, _, name in sorted(found, key=lambda column: -column[0])]

    def strata(self, within: Name, bin: Bin, lengths: Integers) -> _Strata:
        """The values or periods of `within`: by default the narrowest that lose little text."""
        if within is None:
            if bin is not None:
                raise WordfieldError("bin sets the periods of within. Name that column too.")
            return _Strata(np.zeros_like(self.codes), [], 0)
        used, tried = self.codes >= 0, list[_Strata]()
        for step in [bin] if bin else round_bins(self.corpus, within):
            labels, values, _ = classes(self.corpus, within, step)
            shared = (self._documents_by(values, len(labels)) > 0).sum(axis=1) > 1
            codes = np.where(np.append(shared, False)[values], values, -1).astype(np.int64)
            lost = lengths[used & (codes < 0)].sum() / lengths[used].sum()
            if not tried or len(labels) > 2:  # One stratum of all times would hold nothing equal.
                tried.append(_Strata(codes, [labels[k] for k in np.flatnonzero(shared)], lost))
        best = min(tried, key=lambda strata: max(strata.lost, _LARGE_LOSS))
        if not best.labels:
            raise WordfieldError(
                f'The groups have no text with the same "{within}", so like cannot be '
                "compared with like. Give a wider bin, or another column."
            )
        return best

    def confounders(self, unit: str, within: Name) -> list[_Confounder]:
        """The other columns in which the groups differ beyond chance; the worst first."""
        time, found = time_column(self.corpus), []
        for name in self.corpus.metadata:
            own = name in ("book", "group") or name.casefold() in self.tested or _same(name, within)
            if not own and (name == time or name != unit):
                found.append(self._confounder(name, name == time))
        return sorted(filter(None, found), key=lambda column: -column.apart)

    def _confounder(self, name: str, is_time: bool) -> _Confounder | None:
        bin, sizes = round_bins(self.corpus, name)[0], np.bincount(self.codes[self.codes >= 0])
        labels, values, sorts = classes(self.corpus, name, bin)
        if len(labels) * len(sizes) > _MOST_ENTRIES:
            return None
        table = self._documents_by(values, len(labels))
        if np.count_nonzero(known := table.any(axis=0)) < 2:
            return None
        seen = table[table.any(axis=1)][:, known]
        expected = np.outer(seen.sum(axis=1), seen.sum(axis=0)) / seen.sum()
        freedom = (len(seen) - 1) * (known.sum() - 1)
        p = scipy.special.chdtrc(freedom, ((seen - expected) ** 2 / expected).sum())

        # One group against the rest.
        two = len(self.names) == 2
        group = 0 if two else np.flatnonzero(known)[np.abs(seen - expected).sum(axis=0).argmax()]
        pair = f"{self.names[group]} and {self.names[1] if two else 'the others'}"
        exact, inside = classes(self.corpus, name).codes, self.codes == group
        a, b = (exact[side & (exact >= 0)] for side in (inside, ~inside & (self.codes >= 0)))
        if is_time and (a.max() < b.min() or b.max() < a.min()):
            warning = (
                f'{pair} have no "{name}" in common: one ends before the other begins. No '
                "difference between them can be told from a change over time."
            )
            return _Confounder(2, True, name, bin, False, warning)
        if sorts and (spread := np.append(a, b).var()):  # One side may simply be later.
            later = (a.mean() - b.mean()) ** 2 / spread / (1 / len(a) + 1 / len(b))
            p = min(p, scipy.special.chdtrc(1, later))
        one, rest = table[:, group], table.sum(axis=1) - table[:, group]
        apart = np.abs(one / one.sum() - rest / rest.sum()).sum() / 2
        if not (apart >= _APART and p < _SURE):
            return None
        # Documents with no value count among a side's documents.
        shares = np.array([one / sizes[group], rest / (sizes.sum() - sizes[group])])
        most = np.ptp(shares, axis=0).argmax()
        shared = all(side[one * rest > 0].sum() / side.sum() >= _SHARED for side in (one, rest))
        flags = f"--within {shlex.quote(name)}" + f" --bin {bin}" * bool(bin)
        hopeless = "They have too little of it in common to allow for that."
        remedy = f"To compare like with like, add {flags}." if shared else hopeless
        warning = (
            f'{pair} also differ in "{name}": {labels[most]} has {shares[0, most]:.0%} of the '
            f"documents of one and {shares[1, most]:.0%} of the other's. A word may differ for "
            f"that reason alone. {remedy}"
        )
        return _Confounder(apart + is_time, is_time, name, bin, shared, warning)

    def _documents_by(self, values: Floats, size: int) -> Integers:
        """(size, groups): the documents of each group that have each value."""
        known, width = (values >= 0) & (self.codes >= 0), int(self.codes.max()) + 1
        flat = values[known].astype(np.int64) * width + self.codes[known]
        return np.bincount(flat, minlength=size * width).reshape(size, width)


class Design:
    """Pieces of text, which are `documents` or blocks of them: each has a span and a `cell`.

    The unit is a column, "document" or "block", or is chosen. A group with under `fewest` units is
    cut into blocks. Beyond `most` units, neighbours are joined. `bin` is that of `within`.
    """

    def __init__(
        self, groups: _Groups, unit: Name, within: Name, bin: Bin, fewest: int, most: int
    ) -> None:
        self.corpus, self.names, self.within = groups.corpus, groups.names, within
        spans = self.corpus.spans()
        lengths = spans[:, 1] - spans[:, 0]
        self._groups = groups._replace(codes=np.where(lengths > 0, groups.codes, -1))
        self._strata = self._groups.strata(within, bin, lengths)
        codes = np.where(self._strata.codes < 0, -1, self._groups.codes)
        self.unit, units = groups._replace(codes=codes).units(unit, within, fewest)
        self.documents = np.flatnonzero(codes >= 0)
        self.spans, units = spans[self.documents], units[self.documents]
        self.n_documents = len(self.documents)
        for group, count in enumerate(_distinct(codes[self.documents], units)):
            if count < fewest and unit not in (None, _BLOCK):
                raise WordfieldError(
                    f'{self.names[group]} has under {fewest} values of "{unit}", too few to test. '
                    'Choose a smaller unit, such as "document" or "block".'
                )
            if count and (unit == _BLOCK or count < fewest):
                units = self._cut_in_blocks(codes[self.documents] == group, units)
        codes, strata = codes[self.documents], self._strata.codes[self.documents]
        self._n_units = len(np.unique(units))
        self._sort(codes, _joined(units, strata * len(self.names) + codes, most), strata)

        self.caution = _left_out(self._strata.lost, f'no other group shares its "{within}"')
        self._confounders = self._groups.confounders(self.unit, within)
        # Periods differ in many ways, and strata even out more than their own column.
        found = [each for each in self._confounders if each.is_time or (each.shared and not within)]
        worst = found[0] if found and not groups.ordered else None
        self.warning = worst.warning if worst else None
        self.confounder = (worst.column, worst.bin) if worst and worst.shared else None

    def _cut_in_blocks(self, inside: Floats, units: Integers) -> Integers:
        """Cut the pieces that are `inside` into blocks of one length, and give the new units."""
        edges = np.append(0, np.diff(self.spans[inside]).cumsum())
        count = np.clip(edges[-1] // _BLOCK_WORDS, _FEWEST_BLOCKS, _MOST_BLOCKS)
        blocks = np.arange(count + 1) * edges[-1] // count
        cuts = np.union1d(edges, blocks)
        piece, block = (ends.searchsorted(cuts[:-1], "right") for ends in (edges[1:], blocks))
        offsets = (self.spans[inside, 0] - edges[:-1])[piece, None]
        spans = np.vstack([self.spans[~inside], np.column_stack([cuts[:-1], cuts[1:]]) + offsets])
        documents = np.append(self.documents[~inside], self.documents[inside][piece])
        order = spans[:, 0].argsort()
        self.unit, self.spans, self.documents = _BLOCK, spans[order], documents[order]
        return np.append(units[~inside], units.max() + block)[order]

    def _sort(self, groups: Integers, units: Integers, strata: Integers) -> None:
        self.cell = _numbered(np.unique([units, strata, groups], axis=1, return_inverse=True)[1])
        first = np.unique(self.cell, return_index=True)[1]
        self.cells = Cells(groups[first], units[first], strata[first], self._groups.ordered)
        self.tokens = np.bincount(self.cell, self.spans[:, 1] - self.spans[:, 0])
        self.group_units = _distinct(self.cells.group, self.cells.unit, len(self.names))

    def piece_of(self, positions: Integers) -> Integers:
        """The row of `spans` that holds each position, or -1."""
        piece = self.spans[:, 0].searchsorted(positions, "right") - 1
        return np.where(positions < self.spans[piece, 1], piece, -1)

    def cell_of(self, positions: Integers) -> Integers:
        """The cell that holds each position, or -1."""
        return np.append(self.cell, -1)[self.piece_of(positions)]

    def group_of(self, positions: Integers) -> Integers:
        """The group that holds each position, or -1."""
        return np.append(self.cells.group, -1)[self.cell_of(positions)]

    def sample(self, positions: Integers, size: int) -> Integers:
        """Some of those in the design, drawn at random; the groups and their cells take turns."""
        positions = positions[self.cell_of(positions) >= 0]
        cell, rng = self.cell_of(positions), np.random.default_rng(0)
        chance = rng.random(len(positions))
        # A cell goes by the chance of its first use, and so not by its size or its number.
        _, first, row = np.unique(cell, return_index=True, return_inverse=True)
        in_cell = _ranks(cell, rng.random(len(cell))) + chance[first][row]
        return positions[np.argsort(_ranks(self.cells.group[cell], in_cell) + chance)[:size]]

    def count(self, positions: Integers, kinds: Integers, size: int) -> Integers:
        """(cells, size): how many occurrences of each kind there are in each cell."""
        cell = self.cell_of(positions)
        flat = np.bincount((cell * size + kinds)[cell >= 0], minlength=len(self.tokens) * size)
        return flat.reshape(-1, size)

    def word_counts(self) -> Sparse:
        """(cells, kept words): how often each word occurs in each cell."""
        return word_counts(self.corpus, self.spans, self.cell, len(self.tokens))

    def sources(self, pieces: Integers) -> Integers:
        """(2, groups, 1): the documents, and the units, that these pieces give each group."""
        cell, size = self.cell[pieces], len(self.names)
        sources = self.documents[pieces], self.cells.unit[cell]
        return np.array([_distinct(self.cells.group[cell], s, size) for s in sources])[..., None]

    def too_few(self, least: float, level: float = LEVEL) -> str:
        """A sentence to add if the `least` possible p-value is above the `level`."""
        few = f" With so few units ({self.unit}), no p-value can be under {least:.2g}."
        return few * (least > level)

    def describe(self) -> str:
        """Sentences for a methods section: the filter, the unit, the strata, and confounders."""
        said, strata = filter_sentence(self.corpus), self._strata
        runs = int(self.cells.unit.max()) + 1
        joined = f", joined in {runs:,} runs" * (runs < self._n_units)
        said += f"The unit of evidence is the {self.unit}: {self._n_units:,} in all{joined}."
        if self.unit == _BLOCK:
            said += " With blocks, the result holds for these texts and not for others like them."
        if self.within:
            said += (
                f" Like was compared with like, within the {len(strata.labels):,} strata of "
                f'"{self.within}" that two groups share ({some(strata.labels)}); {strata.lost:.0%} '
                "of the text lies outside those, and was left out."
            )
        if others := [f'"{each.column}"' for each in self._confounders]:
            groups = "periods" if self.cells.ordered else "groups"
            said += f" The {groups} also differ in {some(others)}, which may be the cause."
        return said

    def warn(self) -> None:
        """Warn of a large loss of text, and of a confounder."""
        for sentence in filter(None, (self.caution.strip(), self.warning)):
            warn(sentence)


class PeriodDesign(Design):
    """The design whose groups are the `periods` or categories of a column.

    `bin` belongs to `within` if `by` is a column of text, and `bin` does not list its values.
    With `books`, the periods are still those of the whole corpus, and hold only these books' text.
    """

    def __init__(
        self,
        corpus: Corpus,
        by: Name,
        bin: Bin,
        unit: Name,
        within: Name,
        most: int = 2000,
        books: list[int] | None = None,
    ) -> None:
        step = None
        if by and within and bin:
            labels, _, ordered = classes(corpus, by)
            if not ordered and not {*labels} & {*map(str.strip, str(checked_bin(bin)).split(","))}:
                bin, step = None, bin
        periods = Periods(corpus, by, bin)
        self.periods, self.by = periods, periods.by
        tested = _grouped_by(corpus) if self.by in ("book", "group") else set()
        tested.add(self.by.casefold())
        lengths = np.diff(corpus.spans())[:, 0]
        if books is not None:
            own = lengths * np.isin(corpus.document_books, books)
            lengths = own if own[periods.codes >= 0].any() else lengths  # A design needs some text.
        codes = np.where(lengths > 0, periods.codes, -1)
        groups = _Groups(corpus, periods.labels, codes, tested, periods.ordered)
        super().__init__(groups, unit, within, step, 0, most)
        lacking = lengths[classes(corpus, self.by).codes < 0].sum() / lengths.sum()
        self.caution = _left_out(lacking, f'it has no "{self.by}"') + self.caution

    @cached_property
    def fine(self) -> Design:
        """The same units and strata, in groups as fine as the column has them, such as years."""
        fine, cells = copy(self), self.cells
        codes = self.periods.fine.codes[self.documents].astype(np.int64)
        fine._sort(codes, cells.unit[self.cell], cells.stratum[self.cell])
        return fine


def between(
    corpus: Corpus,
    sides: Iterable[Names],
    unit: Name = None,
    within: Name = None,
    bin: Bin = None,
    ordered: bool = False,
) -> Design:
    """The design whose groups are the books or groups named on each side, which may not overlap."""
    given = [[side] if isinstance(side, str) else list(side) for side in sides]
    books = [corpus.select(names) for names in given]
    if not all(books):
        raise WordfieldError("Each side of a comparison needs at least one book or group.")
    if twice := [corpus.books[k] for k, n in Counter(k for b in books for k in b).items() if n > 1]:
        raise WordfieldError(f"Each book can be on one side only. On two: {some(twice)}.")
    whole = {frozenset(members): name for name, members in corpus.groups.items()}
    side_of, names = np.full(len(corpus.books), -1), []
    for side, (named, indices) in enumerate(zip(given, books, strict=True)):
        more = f"{', '.join(named[:2])} and {len(named) - 2} more"
        name = more if len(named) > 3 else ", ".join(named)
        if len(named) > 1:
            name = whole.get(frozenset(corpus.books[k] for k in indices), name)
        if (size := np.diff(corpus.spans(indices)).sum()) < FEWEST_TOKENS:
            raise WordfieldError(
                f"{name} has {size} words, too few to compare. Give each group more text: "
                "about 20,000 words give a first result."
            )
        side_of[indices] = side
        names.append(name)
    groups = _Groups(corpus, names, side_of[corpus.document_books], _grouped_by(corpus), ordered)
    return Design(groups, unit, within, bin, FEWEST_UNITS, MANY_WORDS)


def filter_sentence(corpus: Corpus) -> str:
    """The sentence of a methods section on the filter, if there is one."""
    views = corpus.describe()["settings"], corpus.view or {}
    filters = " and ".join(f'"{view["where"]}"' for view in views if view.get("where"))
    return f"Only documents that pass the filter {filters} were used. " * bool(filters)


def _grouped_by(corpus: Corpus) -> set[str]:
    names = (corpus.view or {}).get("by") or corpus.describe()["settings"]["group_by"] or []
    return {name.casefold() for name in ([names] if isinstance(names, str) else names)}


def _left_out(share: float, why: str) -> str:
    """What must be said before any result: that much of the text was left out."""
    return f"{share:.0%} of the text was left out, since {why}. " if share > _LARGE_LOSS else ""


def _joined(units: Integers, kinds: Integers, most: int) -> Integers:
    """About `most` units, numbered from 0: runs of those that begin in the same of the `kinds`.

    More would cost time and add nothing. A kind that has few units keeps them all.
    """
    units = _numbered(units)
    if units.max() < most:
        return units
    kind = _numbered(kinds[np.unique(units, return_index=True)[1]])
    rank, sizes = _ranks(kind, np.arange(len(kind))), np.bincount(kind)
    runs = np.minimum(sizes, max(most // len(sizes), _FEWEST_BLOCKS))
    return _numbered((kind * len(kind) + rank * runs[kind] // sizes[kind])[units])


def _ranks(kinds: Integers, values: Floats) -> Integers:
    """The rank of each value among those of its kind, from 0."""
    order, rank = np.lexsort((values, kinds)), np.empty_like(kinds)
    rank[order] = np.arange(len(kinds)) - kinds[order].searchsorted(kinds[order])
    return rank


def _same(name: str, other: Name) -> bool:
    return name.casefold() == (other or "").casefold()


def _design_effect(units: Integers, groups: Integers, ordered: bool) -> float:
    """That of these units on a difference between the groups, if their documents were alike."""
    share, sizes = np.bincount(groups) / len(groups), np.bincount(units)
    pairs = np.unique([units, groups], axis=1, return_counts=True)[1]
    squares = pairs @ pairs - 2 * sizes[units] @ share[groups] + share @ share * (sizes @ sizes)
    effect, time = squares / (len(groups) * (1 - share @ share) + 1e-9), groups - groups.mean()
    return max(effect, ordered * (np.bincount(units, time) ** 2).sum() / (time @ time + 1e-9))


def _numbered(values: Integers) -> Integers:
    """From 0, in the order in which they first come."""
    _, firsts, inverse = np.unique(values, return_index=True, return_inverse=True)
    return firsts.argsort().argsort()[inverse]


def _distinct(groups: Integers, values: Integers, size: int = 0) -> Integers:
    """How many different values each group has."""
    return np.bincount(np.unique([groups, values], axis=1)[0], minlength=size)
