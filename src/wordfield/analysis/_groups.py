"""Documents in groups, and what the metadata says of them: their units, strata and confounders."""

import shlex
from typing import NamedTuple

import numpy as np
import scipy

from .._errors import WordfieldError
from ..corpus import Corpus, classes, role, round_bins, time_column
from ..reading import Bin
from ._permutation import Floats, Integers

BLOCK = "block"
FEWEST_UNITS = 3
LARGE_LOSS = 0.25  # a share of the text

_MANY_VALUES = 10  # fewer are kinds of text, such as genres or centuries, and not its sources
_APART = 0.25  # of a group's documents, which would have to change value to match the others'
_SHARED = 0.1  # of each side's documents, which must have values that both have
_SURE = 0.01
_MOST_ENTRIES = 1_000_000  # of a table of values by groups; a larger one is of names, not kinds


class Strata(NamedTuple):
    """Each document's stratum, or -1 if that has one group only: the share of text so `lost`."""

    codes: Integers
    labels: list[str]
    lost: float


class Confounder(NamedTuple):
    """`shared` says whether the groups have enough values in common to be compared inside them."""

    apart: float
    is_time: bool
    column: str
    bin: Bin
    shared: bool
    warning: str


class Groups(NamedTuple):
    """`codes` has each document's group among the `names`, or -1. `ordered` groups are periods.

    `tested` has the columns that made them, in lower case.
    """

    corpus: Corpus
    names: list[str]
    codes: Integers
    tested: set[str]
    ordered: bool

    def units(self, unit: str | None, within: str | None, fewest: int) -> tuple[str, Integers]:
        """The name of the unit of evidence, given or chosen, and each document's unit.

        A document with no value in that column goes by the next best, or else stands alone.
        """
        corpus, units = self.corpus, np.arange(len(self.codes))
        if unit == BLOCK or (unit == "document" and unit not in corpus.metadata):
            return unit, units
        columns = ([unit] if unit else []) + self._unit_columns(within, fewest)
        for name in reversed(columns):
            values = classes(corpus, name).codes
            units = np.where(values < 0, units, units.max() + 1 + values)
        alone = "book" if len(corpus.books) == len(units) else "document"
        return columns[0] if columns else alone, units

    def _unit_columns(self, within: str | None, fewest: int) -> list[str]:
        """Words come in bursts and authors have habits, so two uses by one author are not two.

        Columns rank by how much they would inflate the variance of a difference between the groups,
        which favours the coarsest. Authors and titles, known by their header, get a start.
        """
        corpus, used, time = self.corpus, self.codes >= 0, time_column(self.corpus)
        groups, found = np.unique(self.codes[used], return_inverse=True)[1], []
        for name in corpus.metadata:
            labels, values, sorts = classes(corpus, name)
            units = numbered(np.where(values < 0, -1 - np.arange(len(values)), values)[used])
            sizes, each = np.bincount(units), distinct(groups, units)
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

    def strata(self, within: str | None, bin: Bin, lengths: Integers) -> Strata:
        """The values or periods of `within`: by default the narrowest that lose little text."""
        if within is None:
            if bin is not None:
                raise WordfieldError("bin sets the periods of within. Name that column too.")
            return Strata(np.zeros_like(self.codes), [], 0)
        used, tried = self.codes >= 0, list[Strata]()
        for step in [bin] if bin else round_bins(self.corpus, within):
            labels, values, _ = classes(self.corpus, within, step)
            shared = (self._documents_by(values, len(labels)) > 0).sum(axis=1) > 1
            codes = np.where(np.append(shared, False)[values], values, -1).astype(np.int64)
            lost = lengths[used & (codes < 0)].sum() / lengths[used].sum()
            if not tried or len(labels) > 2:  # One stratum of all times would hold nothing equal.
                tried.append(Strata(codes, [labels[k] for k in np.flatnonzero(shared)], lost))
        best = min(tried, key=lambda strata: max(strata.lost, LARGE_LOSS))
        if not best.labels:
            raise WordfieldError(
                f'The groups have no text with the same "{within}", so like cannot be '
                "compared with like. Give a wider bin, or another column."
            )
        return best

    def confounders(self, unit: str, within: str | None) -> list[Confounder]:
        """The other columns in which the groups differ beyond chance; the worst first."""
        time, found = time_column(self.corpus), []
        for name in self.corpus.metadata:
            own = name in ("book", "group") or name.casefold() in self.tested or _same(name, within)
            if not own and (name == time or name != unit):
                found.append(self._confounder(name, name == time))
        return sorted(filter(None, found), key=lambda column: -column.apart)

    def _confounder(self, name: str, is_time: bool) -> Confounder | None:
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
            return Confounder(2, True, name, bin, False, warning)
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
        return Confounder(apart + is_time, is_time, name, bin, shared, warning)

    def _documents_by(self, values: Floats, size: int) -> Integers:
        """(size, groups): the documents of each group that have each value."""
        known, width = (values >= 0) & (self.codes >= 0), int(self.codes.max()) + 1
        flat = values[known].astype(np.int64) * width + self.codes[known]
        return np.bincount(flat, minlength=size * width).reshape(size, width)


def _same(name: str, other: str | None) -> bool:
    return name.casefold() == (other or "").casefold()


def _design_effect(units: Integers, groups: Integers, ordered: bool) -> float:
    """That of these units on a difference between the groups, if their documents were alike."""
    share, sizes = np.bincount(groups) / len(groups), np.bincount(units)
    pairs = np.unique([units, groups], axis=1, return_counts=True)[1]
    squares = pairs @ pairs - 2 * sizes[units] @ share[groups] + share @ share * (sizes @ sizes)
    effect, time = squares / (len(groups) * (1 - share @ share) + 1e-9), groups - groups.mean()
    return max(effect, ordered * (np.bincount(units, time) ** 2).sum() / (time @ time + 1e-9))


def numbered(values: Integers) -> Integers:
    """From 0, in the order in which they first come."""
    _, firsts, inverse = np.unique(values, return_index=True, return_inverse=True)
    return firsts.argsort().argsort()[inverse]


def distinct(groups: Integers, values: Integers, size: int = 0) -> Integers:
    """How many different values each group has."""
    return np.bincount(np.unique([groups, values], axis=1)[0], minlength=size)
