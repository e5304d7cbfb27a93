"""The p-value of a permutation test, from the exact moments of its statistic and no shuffles.

Rows of two centred tables X and Y describe the same n units. The statistic is |X'Y|² = tr(AB),
where A = XX' and B = YY'. Its k-th moment over all n! orders of the rows is a bilinear form in a
few sums of A and of B. A Pearson curve is then fitted to the first three moments.
"""

import math
from collections import Counter
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import betainc

Floats = NDArray[np.float64]
Partition = tuple[tuple[int, ...], ...]

# With centred rows, a sum over a product of k entries of A is zero unless each index stands in it
# twice or more. What is left is named by how often its indices stand, and how many of its entries
# are diagonal.
_SHAPES = {
    2: [((2, 2), 2), ((2, 2), 0), ((4,), 2)],
    3: [
        *(((2, 2, 2), 3), ((2, 2, 2), 1), ((2, 2, 2), 0), ((2, 4), 3)),
        *(((2, 4), 1), ((3, 3), 0), ((3, 3), 2), ((6,), 3)),
    ],
}


class Sums(NamedTuple):
    """What the moments need of a matrix A whose diagonal is h."""

    trace: float
    square: float  # tr A²
    cube: float  # tr A³
    h2: float  # Σ h²
    h3: float  # Σ h³
    h_square: float  # Σ h diag(A²)
    entries3: float  # Σ a³
    h_a_h: float  # h'Ah

    def shapes(self, k: int) -> list[float]:
        """In the order of _SHAPES."""
        t = self.trace
        if k == 2:
            return [t * t, self.square, self.h2]
        joined = [self.h_square, self.entries3, self.h_a_h, self.h3]
        return [t**3, t * self.square, self.cube, t * self.h2, *joined]


def sums_of(x: Floats) -> Sums:
    """The sums of A = XX', in time linear in the rows."""
    gram, h = x.T @ x, (x * x).sum(axis=1)
    weighted = x.T * h
    if len(x) < x.shape[1] ** 2:
        entries3 = ((x @ x.T) ** 3).sum()
    else:
        entries3 = sum((((x.T * column) @ x) ** 2).sum() for column in x.T)
    pull = weighted.sum(axis=1)
    powers = h.sum(), np.vdot(gram, gram), np.vdot(gram, gram @ gram), h @ h, (h * h) @ h
    return Sums(*map(float, (*powers, np.vdot(weighted @ x, gram), entries3, pull @ pull)))


def sums_of_groups(sizes: NDArray[np.int64]) -> Sums:
    """The sums of the projection on the differences between groups of these sizes."""
    m = sizes.astype(float)
    n, rank = float(m.sum()), len(m) - 1
    h = 1 / m - 1 / n
    h2, h3 = float(m @ h**2), m * h**3
    entries3 = float(m @ h3 - (n * n - m @ m) / n**3)
    return Sums(rank, rank, rank, h2, float(h3.sum()), h2, entries3, h2 - rank**2 / n)


def moments(a: Sums, b: Sums, n: int) -> tuple[float, float, float]:
    """The mean, the variance and the third central moment of tr(AB) over all permutations."""
    mean = a.trace * b.trace / (n - 1)
    second, third = (float(a.shapes(k) @ _form(k, n) @ b.shapes(k)) for k in (2, 3))
    return mean, second - mean**2, third - 3 * mean * second + 2 * mean**3


def p_value(statistic: float, most: float, a: Sums, b: Sums, n: int) -> float | None:
    """The share of permutations that reach `statistic`; None if they all give the same.

    The curve is the beta distribution that has the three moments and ends at `most`, which no
    permutation can pass.
    """
    mean, variance, third = moments(a, b, n)
    if variance < 1e-9 * mean**2:
        return None
    deviation = math.sqrt(variance)
    room, skew = (most - mean) / deviation, max(third / deviation**3, 0)
    odds = (2 * room - skew) / (room * (skew * room + 2))
    size = max(odds * room**2 - 1, 1e-3)
    left = min(max((most - statistic) / (most - mean) / (1 + odds), 0), 1)
    return float(betainc(size / (1 + odds), size * odds / (1 + odds), left))


@lru_cache(4096)
def _form(k: int, n: int) -> Floats:
    """A permutation sends j distinct indices to each j distinct ones with chance (n - j)! / n!."""
    return np.sum([form / math.perm(n, j) for j, form in _by_indices(k).items() if j <= n], axis=0)


@cache
def _by_indices(k: int) -> dict[int, Floats]:
    """Möbius inversion turns sums over distinct indices into the free sums of _SHAPES."""
    found = {j: np.zeros((len(_SHAPES[k]),) * 2) for j in range(1, 2 * k + 1)}
    for distinct in _partitions(2 * k):
        weights = np.zeros(len(_SHAPES[k]))
        for merging in _partitions(len(distinct)):
            blocks = [[i for part in parts for i in distinct[part]] for parts in merging]
            if min(map(len, blocks)) > 1:
                diagonal = sum(list(Counter(i // 2 for i in b).values()).count(2) for b in blocks)
                shape = _SHAPES[k].index((tuple(sorted(map(len, blocks))), diagonal))
                weights[shape] += math.prod(-j for parts in merging for j in range(1, len(parts)))
        found[len(distinct)] += np.outer(weights, weights)
    return found


def _partitions(size: int) -> Iterator[Partition]:
    if not size:
        yield ()
        return
    for rest in _partitions(size - 1):
        yield (*rest, (size - 1,))
        for k, block in enumerate(rest):
            yield (*rest[:k], (*block, size - 1), *rest[k + 1 :])
