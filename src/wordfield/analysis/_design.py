"""What is compared with what: the text, sorted into groups, independent units and strata."""

from collections import Counter
from collections.abc import Iterable
from copy import copy
from functools import cached_property

import numpy as np
import scipy

from .._errors import WordfieldError, some, warn
from ..corpus import Corpus, Periods, classes, word_counts
from ..reading import Bin, checked_bin
from ._groups import BLOCK, FEWEST_UNITS, LARGE_LOSS, Groups, distinct, numbered
from ._permutation import LEVEL, Cells, Floats, Integers

Names = Iterable[str] | str

FEWEST_TOKENS = 100
MANY_WORDS = 256  # the most units, where every word is tested
_BLOCK_WORDS = 10_000  # longer than most articles and chapters
_FEWEST_BLOCKS, _MOST_BLOCKS = 8, 32


class Design:
    """Pieces of text, which are `documents` or blocks of them: each has a span and a `cell`.

    The unit is a column, "document" or "block", or is chosen. A group with under `fewest` units is
    cut into blocks. Beyond `most` units, neighbours are joined. `bin` is that of `within`.
    """

    def __init__(
        self, groups: Groups, unit: str | None, within: str | None, bin: Bin, fewest: int, most: int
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
        for group, count in enumerate(distinct(codes[self.documents], units)):
            if count < fewest and unit not in (None, BLOCK):
                raise WordfieldError(
                    f'{self.names[group]} has under {fewest} values of "{unit}", too few to test. '
                    'Choose a smaller unit, such as "document" or "block".'
                )
            if count and (unit == BLOCK or count < fewest):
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
        self.unit, self.spans, self.documents = BLOCK, spans[order], documents[order]
        return np.append(units[~inside], units.max() + block)[order]

    def _sort(self, groups: Integers, units: Integers, strata: Integers) -> None:
        self.cell = numbered(np.unique([units, strata, groups], axis=1, return_inverse=True)[1])
        first = np.unique(self.cell, return_index=True)[1]
        self.cells = Cells(groups[first], units[first], strata[first], self._groups.ordered)
        self.tokens = np.bincount(self.cell, self.spans[:, 1] - self.spans[:, 0])
        self.group_units = distinct(self.cells.group, self.cells.unit, len(self.names))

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

    def word_counts(self) -> "scipy.sparse.csr_array":
        """(cells, kept words): how often each word occurs in each cell."""
        return word_counts(self.corpus, self.spans, self.cell, len(self.tokens))

    def too_few(self, least: float, level: float = LEVEL) -> str:
        """A sentence to add if the `least` possible p-value is above the `level`."""
        few = f" With so few units ({self.unit}), no p-value can be under {least:.2g}."
        return few * (least > level)

    def describe(self) -> str:
        """Sentences for a methods section: the filter, the unit, the strata, and confounders."""
        facts, strata = self.corpus.describe(), self._strata
        views = facts["settings"], facts.get("regrouped", {})
        filters = " and ".join(f'"{view["where"]}"' for view in views if view.get("where"))
        said = f"Only documents that pass the filter {filters} were used. " * bool(filters)
        runs = int(self.cells.unit.max()) + 1
        joined = f", joined in {runs:,} runs" * (runs < self._n_units)
        said += f"The unit of evidence is the {self.unit}: {self._n_units:,} in all{joined}."
        if self.unit == BLOCK:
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
    """

    def __init__(
        self,
        corpus: Corpus,
        by: str | None,
        bin: Bin,
        unit: str | None,
        within: str | None = None,
        most: int = 2000,
    ) -> None:
        step = None
        if by and within and bin:
            labels, _, ordered = classes(corpus, by)
            if not ordered and not {*labels} & {*map(str.strip, str(checked_bin(bin)).split(","))}:
                bin, step = None, bin
        self.periods = periods = Periods(corpus, by, bin)
        tested = _grouped_by(corpus) if periods.by in ("book", "group") else set()
        tested.add(periods.by.casefold())
        groups = Groups(corpus, periods.labels, periods.codes, tested, periods.ordered)
        super().__init__(groups, unit, within, step, 0, most)
        lacking = np.average(
            classes(corpus, periods.by).codes < 0, 0, np.diff(corpus.spans())[:, 0]
        )
        self.caution = _left_out(lacking, f'it has no "{periods.by}"') + self.caution

    @cached_property
    def fine(self) -> Design:
        """The same units and strata, in groups as fine as the column has them, such as years."""
        fine, cells = copy(self), self.cells
        codes = self.periods.fine.codes[self.documents]
        fine._sort(codes, cells.unit[self.cell], cells.stratum[self.cell])
        return fine


def between(
    corpus: Corpus,
    sides: Iterable[Names],
    unit: str | None = None,
    within: str | None = None,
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
        name = (
            f"{', '.join(named[:2])} and {len(named) - 2} more" if named[3:] else ", ".join(named)
        )
        if len(named) > 1:
            name = whole.get(frozenset(corpus.books[k] for k in indices), name)
        if (size := np.diff(corpus.spans(indices)).sum()) < FEWEST_TOKENS:
            raise WordfieldError(
                f"{name} has {size} words, too few to compare. Give each group more text: "
                "about 20,000 words give a first result."
            )
        side_of[indices] = side
        names.append(name)
    groups = Groups(corpus, names, side_of[corpus.document_books], _grouped_by(corpus), ordered)
    return Design(groups, unit, within, bin, FEWEST_UNITS, MANY_WORDS)


def _grouped_by(corpus: Corpus) -> set[str]:
    facts = corpus.describe()
    names = facts.get("regrouped", {}).get("by") or facts["settings"]["group_by"] or []
    return {name.casefold() for name in ([names] if isinstance(names, str) else names)}


def _left_out(share: float, why: str) -> str:
    """What must be said before any result: that much of the text was left out."""
    return f"{share:.0%} of the text was left out, since {why}. " if share > LARGE_LOSS else ""


def _joined(units: Integers, kinds: Integers, most: int) -> Integers:
    """About `most` units, numbered from 0: runs of those that begin in the same of the `kinds`.

    More would cost time and add nothing. A kind that has few units keeps them all.
    """
    units = numbered(units)
    if units.max() < most:
        return units
    kind = numbered(kinds[np.unique(units, return_index=True)[1]])
    rank, sizes = _ranks(kind, np.arange(len(kind))), np.bincount(kind)
    runs = np.minimum(sizes, max(most // len(sizes), _FEWEST_BLOCKS))
    return numbered((kind * len(kind) + rank * runs[kind] // sizes[kind])[units])


def _ranks(kinds: Integers, values: Floats) -> Integers:
    """The rank of each value among those of its kind, from 0."""
    order, rank = np.lexsort((values, kinds)), np.empty_like(kinds)
    rank[order] = np.arange(len(kinds)) - kinds[order].searchsorted(kinds[order])
    return rank
