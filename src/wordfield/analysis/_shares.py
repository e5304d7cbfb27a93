"""Do the shares of a word's senses differ between groups of documents?

Everywhere, `counts` has a row for each document that holds the word and a column for each sense.
"""

import math

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaln

from .._errors import WordfieldError
from ._permutation import Floats, p_value, sums_of, sums_of_groups

Integers = NDArray[np.int64]

FEWEST_DOCUMENTS = 4
_LEAST_ALIKE = 0.02  # so that no document is worth more than 50 uses


def require_rate(fdr: float) -> None:
    if not 0 < fdr < 1:
        raise WordfieldError(
            f"The false-discovery rate must lie between 0 and 1, like 0.05, not {fdr}."
        )


def stated(p: float) -> str:
    """A p-value for a sentence. The fitted curve's far tail is good only to its order."""
    return "p < 0.0001" if p < 1e-4 else f"p = {p:.2g}"


def tally(units: Integers, labels: Integers, n_senses: int) -> tuple[Integers, Integers]:
    """The units that hold an occurrence, in order, and their `counts`."""
    present, row = np.unique(units, return_inverse=True)
    counts = np.bincount(row * n_senses + labels, minlength=len(present) * n_senses)
    return present, counts.reshape(-1, n_senses)


def weights_of(counts: Integers) -> Floats:
    """What each document's n uses are worth: n / (1 + rho (n - 1)).

    rho is how alike two uses in one document are. It is estimated with no regard to the groups,
    and so is the same under every permutation.
    """
    n, total = counts.sum(axis=1), counts.sum(axis=0)
    pairs, size = int(n @ (n - 1)), int(n.sum())
    alike = (int(np.vdot(counts, counts)) - size) / max(pairs, 1)
    chance = int(total @ total) / size**2
    rho = min(max((alike - chance) / max(1 - chance, 1e-12), _LEAST_ALIKE), 1)
    return n / (1 + rho * (n - 1))


def change_p(
    counts: Integers, groups: Integers, ordered: bool, strata: Integers | None = None
) -> float | None:
    """The p-value of any difference in shares, when documents are dealt out among the groups.

    Groups that are `ordered` are tested for a steady trend too, and Simes's rule joins the two.
    With `strata` there are two groups, and only differences inside a stratum count. None means
    that there is nothing to test.
    """
    if len(counts) < FEWEST_DOCUMENTS or groups.min() == groups.max():
        return None
    root = np.sqrt(weights_of(counts))
    shares = counts / counts.sum(axis=1, keepdims=True)
    if strata is not None:
        return _stratified_p(shares, root, groups, strata)
    return groups_p(_basis(root[:, None] * (shares - root @ shares / root.sum())), groups, ordered)


def groups_p(x: Floats, groups: Integers, ordered: bool) -> float | None:
    """The same test for any centred table, whose columns are orthogonal."""
    if not x.shape[1]:
        return None
    n, sums, sizes = len(x), sums_of(x), np.bincount(groups)
    lengths = np.sort((x * x).sum(axis=0))[::-1]
    used = np.flatnonzero(sizes)
    totals = np.array([np.bincount(groups, column)[used] for column in x.T])
    between, most = (totals**2 / sizes[used]).sum(), lengths[: len(used) - 1].sum()
    found = [p_value(between, most, sums, sums_of_groups(sizes[used]), n)]
    if ordered and len(used) > 2:
        line = groups - groups.mean()
        line /= math.sqrt(line @ line)
        found.append(p_value(((line @ x) ** 2).sum(), lengths[0], sums, sums_of(line[:, None]), n))
    p = [value for value in found if value is not None]
    return max(min(len(p) * min(p), max(p)), _least_p(x, groups, sizes)) if p else None


def _stratified_p(shares: Floats, root: Floats, groups: Integers, strata: Integers) -> float | None:
    strata = np.unique(strata, return_inverse=True)[1]
    sizes = np.bincount(strata)
    mixed = (np.bincount(strata, groups) % sizes > 0)[strata]
    shares, root, groups = shares[mixed], root[mixed], groups[mixed]
    strata = np.unique(strata[mixed], return_inverse=True)[1]
    n, sizes = len(strata), np.bincount(strata)
    if n - len(sizes) < FEWEST_DOCUMENTS - 1:
        return None
    means = np.array([np.bincount(strata, root * s) for s in shares.T]) / np.bincount(strata, root)
    x = _basis(root[:, None] * (shares - means.T[strata]))
    if not x.shape[1]:
        return None
    y = _basis((groups - (np.bincount(strata, groups) / sizes)[strata])[:, None])
    # The strata's means have taken some of the n - 1 degrees of freedom.
    statistic = ((y.T @ x) ** 2).sum() * (n - len(sizes)) / (n - 1)
    return p_value(statistic, 1, sums_of(x), sums_of(y), n)


def _basis(x: Floats) -> Floats:
    """Orthonormal columns, which make the statistic Pillai's trace: every sense counts alike."""
    values, vectors = np.linalg.eigh(x.T @ x)
    kept = values > 1e-9 * max(values[-1], 1)
    return x @ (vectors[:, kept] / np.sqrt(values[kept]))


def _least_p(x: Floats, groups: Integers, sizes: Integers) -> float:
    """The share of permutations that give the very table seen: no p-value is smaller."""
    values = np.unique((x @ np.sqrt(np.arange(2, x.shape[1] + 2))).round(9), return_inverse=True)[1]
    cells = np.unique(values * len(sizes) + groups, return_counts=True)[1]
    ways = gammaln(sizes + 1).sum() + gammaln(np.bincount(values) + 1).sum()
    return max(math.exp(ways - gammaln(len(x) + 1) - gammaln(cells + 1).sum()), 1e-300)
