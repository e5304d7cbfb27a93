"""The other columns of metadata in which groups differ, and which may explain a difference."""

import shlex
from collections.abc import Container
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc

from ..corpus import Corpus, classes, round_bins, time_column
from ..reading import Bin
from ._permutation import Floats, Integers

_APART = 0.25  # of a group's documents, which would have to change value to match the others'
_SHARED = 0.1  # of each side's documents, which must have values that both have
_SURE = 0.01
_MOST_ENTRIES = 1_000_000  # of a table of values by groups; a larger one is of names, not kinds


class Imbalance(NamedTuple):
    """`shared` says whether the groups have enough values in common to be compared inside them."""

    apart: float
    is_time: bool
    column: str
    bin: Bin
    shared: bool
    warning: str


def documents_by(values: Floats, groups: Integers, size: int) -> Integers:
    """(size, groups): the documents of each group that have each value."""
    known, width = (values >= 0) & (groups >= 0), int(groups.max()) + 1
    flat = values[known].astype(np.int64) * width + groups[known]
    return np.bincount(flat, minlength=size * width).reshape(size, width)


def imbalances(
    corpus: Corpus, names: list[str], groups: Integers, own: Container[str]
) -> list[Imbalance]:
    """The columns, but their `own`, in which groups differ beyond chance; the worst first."""
    time, sizes, found = time_column(corpus), np.bincount(groups[groups >= 0]), []
    for name in corpus.metadata:
        if name in ("book", "group") or name.casefold() in own:
            continue
        labels, values, ordered = classes(corpus, name, bin := round_bins(corpus, name)[0])
        if len(labels) * len(sizes) > _MOST_ENTRIES:
            continue
        table = documents_by(values, groups, len(labels))
        if np.count_nonzero(table.sum(axis=0)) < 2:
            continue
        expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
        misfit = (table - expected) ** 2 / np.maximum(expected, 1e-9)
        freedom = np.prod([np.count_nonzero(table.sum(axis=k)) - 1 for k in (0, 1)])

        # One group against the rest. Documents with no value count among a side's documents.
        two, known = len(names) == 2, table.sum(axis=0) > 0
        group = (
            0 if two else int(np.where(known, np.abs(table - expected).sum(axis=0), -1).argmax())
        )
        one, rest = table[:, group], table.sum(axis=1) - table[:, group]
        shares = np.array([one / sizes[group], rest / (sizes.sum() - sizes[group])])
        apart = np.abs(one / one.sum() - rest / rest.sum()).sum() / 2
        most = np.ptp(shares, 0).argmax()
        shared = bool(
            min(side[one * rest > 0].sum() / side.sum() for side in (one, rest)) >= _SHARED
        )
        pair = f"{names[group]} and {names[1] if two else 'the others'}"
        exact = classes(corpus, name).codes
        a, b = (exact[(exact >= 0) & (groups >= 0) & ((groups == group) == k)] for k in (1, 0))
        p = chdtrc(freedom, misfit.sum())
        if ordered and np.ptp(both := np.append(a, b)):  # One side may simply be later.
            p = min(
                p, chdtrc(1, (a.mean() - b.mean()) ** 2 / both.var() / (1 / len(a) + 1 / len(b)))
            )
        if name == time and (a.max() < b.min() or b.max() < a.min()):
            warning = (
                f'{pair} have no "{name}" in common: one ends before the other begins. No '
                "difference between them can be told from a change over time."
            )
            found.append(Imbalance(2, True, name, bin, False, warning))
        elif apart >= _APART and p < _SURE:
            flags = f"--within {shlex.quote(name)}" + f" --bin {bin}" * bool(bin)
            warning = (
                f'{pair} also differ in "{name}": {labels[most]} has {shares[0, most]:.0%} of the '
                f"documents of one and {shares[1, most]:.0%} of the other's. A word may differ for "
                "that reason alone. "
            )
            hopeless = "They have too little of it in common to allow for that."
            warning += f"To compare like with like, add {flags}." if shared else hopeless
            found.append(
                Imbalance(apart + (name == time), name == time, name, bin, shared, warning)
            )
    return sorted(found, key=lambda column: -column.apart)
