"""95% intervals for proportions whose trials come in clusters: uses, or tokens, in documents."""

import numpy as np
from scipy.special import stdtrit

from ..model import wilson
from ._permutation import Floats, Integers


def intervals(
    hits: Integers, trials: Integers, groups: Integers, size: int, rates: bool = False
) -> Floats:
    """The low and high ends, (2, size, senses), for each of `size` groups; NaN for an empty one.

    `hits` is (documents, senses), out of each document's `trials`. The interval is Wilson's, for
    the trials divided by a design effect (Korn and Graubard). That is the larger of the group's
    own, and the one that the correlation within documents, pooled over the groups, predicts: a
    group of few documents cannot show how much documents differ. `rates` differ in proportion to
    their size, so for them the coefficient of variation is what is pooled.
    """
    y, n = hits.astype(float), trials.astype(float)[:, None]
    documents = np.bincount(groups, minlength=size)[:, None]
    total, squares = (np.maximum(_sums(v, groups, size), 1) for v in (n, n * n))
    share = _sums(y, groups, size) / total
    freedom = len(n) - int(np.count_nonzero(documents))
    if freedom < max(2, len(n) / 10):
        # Hardly a group has two documents, so their differences must stand for the documents'.
        rho, freedom = _intraclass_correlation(y, n, np.zeros_like(groups), 1), max(len(n) - 1, 1)
    else:
        rho = _intraclass_correlation(y, n, groups, size)
    if rates:
        usual = (total * share**2).sum(axis=0) / np.maximum((total * share).sum(axis=0), 1)
        rho = np.minimum(rho * (share + 2 / total) / np.maximum(usual, 1e-300), 1) * (usual > 0)
    scatter = _sums((y - share[groups] * n) ** 2, groups, size)
    own = documents / np.maximum(documents - 1, 1) * scatter / total
    effect = np.maximum(1 + rho * (squares / total - 1), own / np.maximum(share - share**2, 1e-12))
    low, high = wilson(share, stdtrit(freedom, 0.975) ** 2 * effect / total)
    ends = np.array([np.clip(low, 0, share), np.clip(high, share, 1)])
    return np.where(documents > 0, ends, np.nan)


def _sums(values: Floats, groups: Integers, size: int) -> Floats:
    return np.column_stack([np.bincount(groups, column, size) for column in values.T])


def _intraclass_correlation(y: Floats, n: Floats, groups: Integers, size: int) -> Floats:
    """Each sense's intraclass correlation, by analysis of variance; 1 if nothing shows it."""
    total = np.maximum(_sums(n, groups, size), 1)
    share, documents = _sums(y, groups, size) / total, np.bincount(groups, minlength=size)[:, None]
    # A group in which the sense is absent, or is all there is, says nothing of its spread.
    varied = (share > 0) & (share < 1)
    between = ((y - share[groups] * n) ** 2 / n).sum(axis=0)
    within = (y - y * y / n).sum(axis=0)
    freedom = (varied * (documents - 1)).sum(axis=0)
    inner = within / np.maximum((varied * (total - documents)).sum(axis=0), 1)
    reach = (varied * (total - _sums(n * n, groups, size) / total)).sum(axis=0)
    outer = np.maximum(between - freedom * inner, 0) / np.maximum(reach, 1e-12)
    return np.where(freedom > 0, outer / np.maximum(outer + inner, 1e-300), 1)
