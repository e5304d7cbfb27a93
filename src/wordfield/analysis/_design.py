"""What is compared with what: the text, sorted into groups, independent units and strata."""

from collections import Counter
from collections.abc import Iterable, Sequence
from copy import copy
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from .._errors import WordfieldError, some, warn
from .._workers import ranges
from ..corpus import Corpus, Periods, classes, round_bins, word_counts
from ..reading import Bin, checked_bin
from ._confounders import Imbalance, documents_by, imbalances
from ._permutation import LEVEL, Cells, Floats, Integers, Tally, permutation_test
from ._units import BLOCK, FEWEST_UNITS, in_blocks, joined, numbered, ranks, units_of

Names = Iterable[str] | str

FEWEST_TOKENS = 100
MANY_WORDS = 256  # the most units, where every word is tested
_LARGE = 0.25  # a share of the text that is lost


class Design:
    """Pieces of text, which are documents or blocks of them, each in a `cell`.

    `codes` has each document's group among the `names`, or -1; `tested` are the columns that made
    those. The unit is a column, "document" or "block", or is chosen. A group with under `fewest`
    documents is cut into blocks. Beyond `most` units, neighbours are joined. If the groups are
    those of the column `by`, a large loss of text that lacks it is reported.
    """

    def __init__(
        self,
        corpus: Corpus,
        names: list[str],
        codes: Integers,
        tested: Sequence[str] = (),
        *,
        by: str | None = None,
        ordered: bool = False,
        unit: str | None = None,
        within: str | None = None,
        bin: Bin = None,
        fewest: int = 0,
        most: int = MANY_WORDS,
    ) -> None:
        self.corpus, self.names, self.within, self.bin = corpus, names, within, bin
        self._tested, self._ordered = {name.casefold() for name in tested}, ordered
        spans = corpus.spans()
        lengths = spans[:, 1] - spans[:, 0]
        self._codes = codes = np.where(lengths > 0, codes, -1)
        lacking = lengths[classes(corpus, by).codes < 0].sum() / lengths.sum() if by else 0
        self._lacking = lacking, f'it has no "{by}"'
        strata = self._stratify(lengths)
        codes = np.where(strata < 0, -1, codes)
        self.unit, values = units_of(corpus, unit, codes, self._tested, ordered, within, fewest)
        self.documents = np.flatnonzero(codes >= 0)
        self.spans, units = spans[self.documents], values[self.documents]
        for group in np.unique(codes[self.documents]).tolist():
            inside = codes[self.documents] == group
            if len(np.unique(units[inside])) < fewest and unit not in (None, BLOCK):
                raise WordfieldError(
                    f'{names[group]} has under {fewest} values of "{unit}", too few to test. '
                    'Choose a smaller unit, such as "document" or "block".'
                )
            if unit == BLOCK or len(np.unique(units[inside])) < fewest:
                self.spans, source, units = in_blocks(self.spans, units, inside)
                self.unit, self.documents = BLOCK, self.documents[source]
        groups, strata = codes[self.documents], strata[self.documents]
        self.n_units = len(np.unique(units))
        self._sort(groups, joined(units, strata * len(names) + groups, most), strata)

    def _sort(self, groups: Integers, units: Integers, strata: Integers) -> None:
        self.cell = numbered(np.unique([units, strata, groups], axis=1, return_inverse=True)[1])
        first = np.unique(self.cell, return_index=True)[1]
        self.cells = Cells(groups[first], units[first], strata[first], self._ordered)
        self.tokens = np.bincount(self.cell, self.spans[:, 1] - self.spans[:, 0])

    def regrouped(self, codes: NDArray[Any]) -> "Design":
        """The same units and strata, under other groups of the documents."""
        other = copy(self)
        other._sort(
            codes[self.documents], self.cells.unit[self.cell], self.cells.stratum[self.cell]
        )
        return other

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

    def spread(self, positions: Integers) -> Integers:
        """Those in the design, in a random order in which the groups and their cells take turns."""
        positions = positions[self.cell_of(positions) >= 0]
        cell, rng = self.cell_of(positions), np.random.default_rng(0)
        chance = rng.random(len(positions))
        # A cell goes by the chance of its first use, and so not by its size or its number.
        _, first, row = np.unique(cell, return_index=True, return_inverse=True)
        turn = ranks(
            self.cells.group[cell], ranks(cell, rng.random(len(cell))) + chance[first][row]
        )
        return positions[np.argsort(turn + chance)]

    def count(self, positions: Integers, kinds: Integers, size: int) -> Integers:
        """(cells, size): how many occurrences of each kind there are in each cell."""
        cell = self.cell_of(positions)
        flat = np.bincount((cell * size + kinds)[cell >= 0], minlength=len(self.tokens) * size)
        return flat.reshape(-1, size)

    def word_counts(self) -> csr_array:
        """(cells, kept words): how often each word occurs in each cell."""
        return word_counts(self.corpus, self.spans, self.cell, len(self.tokens))

    def _stratify(self, lengths: Integers) -> Integers:
        """Each document's stratum, or -1 if that has one group only."""
        self._lost, self._strata, codes = 0.0, list[str](), self._codes
        if self.within is None:
            if self.bin is not None:
                raise WordfieldError("bin sets the periods of within. Name that column too.")
            return np.zeros(len(codes), np.int64)
        tried: list[Any] = []  # The narrowest step that loses little is taken.
        for bin in [self.bin] if self.bin else round_bins(self.corpus, self.within):
            labels, values, _ = classes(self.corpus, self.within, bin)
            shared = (documents_by(values, codes, len(labels)) > 0).sum(axis=1) > 1
            strata = np.where(np.append(shared, False)[values], values, -1).astype(np.int64)
            lost = lengths[(codes >= 0) & (strata < 0)].sum() / lengths[codes >= 0].sum()
            # One stratum of all times would hold nothing equal.
            if not tried or len(labels) > 2:
                tried.append((lost, bin, strata, [labels[k] for k in np.flatnonzero(shared)]))
        self._lost, self.bin, strata, self._strata = min(tried, key=lambda t: max(t[0], _LARGE))
        if not self._strata:
            raise WordfieldError(
                f'The groups have no text with the same "{self.within}", so like cannot be '
                "compared with like. Give a wider bin, or another column."
            )
        return strata

    def units_in(self, group: int) -> int:
        """How many units a group has."""
        return len(np.unique(self.cells.unit[self.cells.group == group]))

    @property
    def caution(self) -> str:
        """What must be said before any result: that much of the text was left out."""
        losses = self._lacking, (self._lost, f'no other group shares its "{self.within}"')
        return "".join(
            f"{share:.0%} of the text was left out, since {why}. "
            for share, why in losses
            if share > _LARGE
        )

    def too_few(self, least: float, level: float = LEVEL) -> str:
        """A sentence to add if the `least` possible p-value is above the `level`."""
        few = f" With so few units ({self.unit}), no p-value can be under {least:.2g}."
        return few * (least > level)

    def describe(self) -> str:
        """Sentences for a methods section: the filter, the unit, the strata, and confounders."""
        facts = self.corpus.describe()
        views = facts["settings"], facts.get("regrouped", {})
        filters = " and ".join(f'"{view["where"]}"' for view in views if view.get("where"))
        said = [f"Only documents that pass the filter {filters} were used."] * bool(filters)
        runs = int(self.cells.unit.max()) + 1
        joined = f", joined in {runs:,} runs" * (runs < self.n_units)
        said.append(f"The unit of evidence is the {self.unit}: {self.n_units:,} in all{joined}.")
        if self.unit == BLOCK:
            said.append(
                "With blocks, the result holds for these texts and not for others like them."
            )
        if self.within:
            said.append(
                f"Like was compared with like, within the {len(self._strata):,} strata of "
                f'"{self.within}" that two groups share ({some(self._strata)}); {self._lost:.0%} '
                "of the text lies outside those, and was left out."
            )
        if others := [f'"{each.column}"' for each in self._imbalances]:
            groups = "periods" if self._ordered else "groups"
            said.append(f"The {groups} also differ in {some(others)}, which may be the cause.")
        return " ".join(said)

    @cached_property
    def _imbalances(self) -> list[Imbalance]:
        own = {*self._tested, (self.within or "").casefold()}
        found = imbalances(self.corpus, self.names, self._codes, own)
        return [each for each in found if each.is_time or each.column != self.unit]

    @property
    def _strongest(self) -> Imbalance | None:
        """Periods differ in many ways, and strata even out more than their own column."""
        found = (each for each in self._imbalances if each.is_time or each.shared)
        misleading = (each for each in found if each.is_time or not self.within)
        return None if self._ordered else next(misleading, None)

    @property
    def warning(self) -> str | None:
        """A sentence on the column in which the groups differ most, if that may mislead."""
        return self._strongest and self._strongest.warning

    @property
    def confounder(self) -> tuple[str, Bin] | None:
        """The `within` and `bin` that would answer the `warning`, if any would."""
        found = self._strongest
        return (found.column, found.bin) if found and found.shared else None

    def warn(self) -> None:
        """Warn of a large loss of text, and of a confounder."""
        for sentence in filter(None, (self.caution.strip(), self.warning)):
            warn(sentence)


def along(
    corpus: Corpus,
    by: str | None,
    bin: Bin,
    unit: str | None = None,
    within: str | None = None,
    most: int = 2000,
) -> tuple[Periods, Design]:
    """The periods or categories of a column, and the design that has them as its groups.

    `bin` belongs to `within` if `by` is a column of text, and `bin` does not list its values.
    """
    step = None
    if by and within and bin:
        labels, _, ordered = classes(corpus, by)
        if not ordered and not {*labels} & {*map(str.strip, str(checked_bin(bin)).split(","))}:
            bin, step = None, bin
    periods = Periods(corpus, by, bin)
    tested = [periods.by, *(_grouped_by(corpus) if periods.by in ("book", "group") else ())]
    return periods, Design(
        corpus,
        periods.labels,
        periods.codes,
        tested,
        by=periods.by,
        ordered=periods.ordered,
        unit=unit,
        within=within,
        bin=step,
        most=most,
    )


def between(
    corpus: Corpus,
    *sides: Names,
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
    spans, names = corpus.spans(), []
    codes, whole = np.full(len(spans), -1), {frozenset(v): k for k, v in corpus.groups.items()}
    for side, (named, indices) in enumerate(zip(given, books, strict=True)):
        more = (
            f"{', '.join(named[:2])} and {len(named) - 2} more" if named[3:] else ", ".join(named)
        )
        names.append(
            whole.get(frozenset(corpus.books[k] for k in indices), more) if named[1:] else more
        )
        own = corpus.spans(indices)
        if (size := int(np.diff(own).sum())) < FEWEST_TOKENS:
            raise WordfieldError(
                f"{names[-1]} has {size} words, too few to compare. Give each group more text: "
                "about 20,000 words give a first result."
            )
        codes[spans[:, 0].searchsorted(own[own[:, 1] > own[:, 0], 0], "right") - 1] = side
    return Design(
        corpus,
        names,
        codes,
        _grouped_by(corpus),
        ordered=ordered,
        unit=unit,
        within=within,
        bin=bin,
        fewest=FEWEST_UNITS,
    )


def _grouped_by(corpus: Corpus) -> list[str]:
    facts = corpus.describe()
    names = facts.get("regrouped", {}).get("by") or facts["settings"]["group_by"] or []
    return [names] if isinstance(names, str) else list(names)


def rates_p(design: Design, hits: Floats | csr_array, trials: Floats | None = None) -> Floats:
    """The p-value of each word's rate, NaN if it has none, from (cells, words) among many.

    The `trials` of each cell are by default its tokens.
    """
    trials, p = design.tokens if trials is None else trials, np.empty(hits.shape[1])
    # Words that are tested together share their weights, which suit those of like frequency.
    order, table = np.argsort(hits.sum(axis=0), kind="stable"), csr_array(hits).tocsc()
    for start, stop in ranges(len(order), 256):
        tally = Tally.of_rates(table[:, order[start:stop]].toarray(), trials)
        p[order[start:stop]] = permutation_test(design.cells, tally, many=True).p
    return p
