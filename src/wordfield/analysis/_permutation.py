"""The one test of change: a studentised statistic, under permutation of whole units.

The text is sorted into cells: what one unit, such as an author, wrote in one group and stratum. An
occurrence has a vector, such as its sense as a one among zeros, and the question is whether the
mean vector differs between the groups. Units exchange their groups inside a stratum, and a unit
that spans several groups also exchanges them among its own cells.
"""

import math
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import scipy
from numpy.typing import NDArray

from .._workers import ranges

Floats = NDArray[Any]
Integers = NDArray[np.int64]
Sparse: TypeAlias = "scipy.sparse.csr_array"

LEVEL = 0.05
FEW_SHUFFLES = 1000  # for each word of a whole vocabulary

_TINY = 1e-20
_MOST_WEIGHT = 3  # times the median weight
_MOST_SANDWICH = 1.5  # times Welch's variance
_ALIKE = 2  # a group is like the rest up to this times their variance
_FIRST, _ENOUGH = 200, 50  # shuffles at first; they end once so many reach the statistic
_MOST_LISTED = 1000  # arrangements, which are then all tried
_FEWEST_FOR_TAIL, _TAIL = 200, 20  # arrangements; and the largest shuffles, that shape the tail
_MOST_COLUMNS = 32  # periods; more are tested in so many runs
_AT_ONCE, _MOST_WORK = 2_000_000, 100_000_000  # entries of the shuffled designs


class Cells(NamedTuple):
    """Each cell's group, unit and stratum. Groups that are `ordered` are periods."""

    group: Integers
    unit: Integers
    stratum: Integers
    ordered: bool = False


class Tally(NamedTuple):
    """The vectors of each cell's occurrences, for one word or several with the same `counts`."""

    counts: Floats  # (cells,)
    sums: Floats  # (cells, words, dimensions)
    squares: Floats  # (cells, words): the sum of their squared lengths

    @classmethod
    def of_kinds(cls, counts: Floats) -> "Tally":
        """From (cells, kinds), such as senses. A mean vector is their shares times `scales`."""
        scale = scales(counts)
        return cls(counts.sum(axis=1), (counts * scale)[:, None], (counts @ scale**2)[:, None])

    @classmethod
    def of_rates(cls, hits: Floats, tokens: Floats) -> "Tally":
        """From (cells, words) and each cell's length, so that a mean is a word's rate."""
        return cls(tokens, hits[:, :, None], hits)


class Fit(NamedTuple):
    """For columns that each mark some cells. Every array is (columns, dimensions)."""

    before: Floats  # the mean vector outside those cells
    after: Floats  # and inside them
    variance: Floats  # of the difference
    gain: Floats  # the weighted squares that the difference explains
    spread: Floats  # those that it leaves to a row, on the side where they are larger


def scales(counts: Floats) -> Floats:
    """What each kind's share is multiplied by, as in chi-square, so that a rare one can show."""
    return 1 / np.sqrt(np.maximum(counts.sum(axis=0) / max(counts.sum(), 1), 0.02))


def _totals(codes: Integers, values: Floats) -> tuple[Floats, Integers]:
    """The sum of the values for each code that occurs, and each value's row among the sums."""
    order = codes.argsort(kind="stable")
    new = np.ones(len(codes), bool)
    new[1:] = codes[order[1:]] != codes[order[:-1]]
    rows = np.empty_like(order)
    rows[order] = new.cumsum() - 1
    return np.add.reduceat(values[order], np.flatnonzero(new)), rows


def _centred(values: Floats, weights: Floats, blocks: Integers) -> Floats:
    """Less the weighted mean of their block."""
    if blocks.min() == blocks.max():
        return values - (values.T @ weights).T / weights.sum()
    size, rows = _totals(blocks, weights)
    shares = (weights / size[rows]).reshape(-1, *[1] * (values.ndim - 1))
    return values - _totals(blocks, shares * values)[0][rows]


def _between(counts: Floats, means: Floats, within: Floats, blocks: Integers) -> Floats:
    """Each word's variance between rows, beyond sampling: DerSimonian and Laird's, iterated."""
    weights, sampling = np.ones(len(counts)), within / counts[:, None]
    for _ in range(3):
        free = weights * (1 - weights / np.bincount(blocks, weights)[blocks])
        squares = weights @ (_centred(means, weights, blocks) ** 2).sum(axis=2)
        between = np.maximum(squares - free @ sampling, 0) / (free.sum() + _TINY) + _TINY
        weights = _weights(counts, between, within)
    return between


def _weights(counts: Floats, between: Floats, within: Floats) -> Floats:
    """n / (1 + rho (n - 1)) for a row of n occurrences, with the intraclass correlation rho."""
    rho = np.sort(between / (between + within))[len(between) // 2]  # the words' median
    weights = counts / (1 + rho * (counts - 1))
    # One row that outweighs the rest would leave nothing for shuffles to show.
    return np.minimum(weights, _MOST_WEIGHT * np.sort(weights)[len(weights) // 2])


class Regression:
    """The cells' mean vectors against the columns of `x` (cells, columns), by weighted squares.

    It has a row for each unit, and one for each cell of a unit that spans groups. Rows may change
    places inside their block: the stratum for the first kind, and the unit for the second. Their
    weights are blind to the groups, and so the same in every shuffle.
    """

    def __init__(self, cells: Cells, tally: Tally, x: Floats, dating: bool = False) -> None:
        used = tally.counts > 0
        counts, sums, squares = (np.asarray(part[used], float) for part in tally)
        unit, stratum, x = cells.unit[used], cells.stratum[used], x[used].astype(float)
        means = sums / counts[:, None, None]
        scatter = (squares - (sums * means).sum(axis=2)).sum(axis=0)
        within = np.maximum(scatter, 0) / max(counts.sum() - len(counts), 1)

        sizes, row = _totals(unit, counts)
        share = counts / sizes[row]
        centred = (_centred(values, counts, stratum) for values in (x, means))
        unit_x, unit_means = (_totals(unit, (values.T * share).T)[0] for values in centred)
        # A unit that lies in several strata is shuffled in the one that has its largest cell.
        home = stratum[np.lexsort((counts, row))[np.bincount(row).cumsum() - 1]]
        between = _between(sizes, unit_means, within, home)
        weights = _weights(sizes, between, within)
        parts = [(home, unit_x, unit_means, weights, between + within / sizes[:, None])]
        share *= weights[row] / weights.sum()
        self._mean_x, self._mean = share @ x, share @ means[:, 0]

        number, place = _totals(row * (stratum.max() + 1) + stratum, np.ones(len(row)))
        if (spanning := number[place] > 1).any():
            inside = place[spanning] + home.max() + 1
            x, means, counts = x[spanning], means[spanning], counts[spanning]
            own = _between(counts, means, within, inside)
            # Weighed as units are: or a few steady authors would hide a change between generations.
            # In `dating`, cells are single years, and share their unit's weight among them.
            shared = share[spanning] * weights.sum()
            weights = shared if dating else _weights(counts, between + own, within)
            parts.append((inside, x, means, weights, own + within / counts[:, None]))
        joined = [np.concatenate(arrays) for arrays in zip(*parts, strict=True)]
        order = joined[0].argsort(kind="stable")
        blocks, self.x, means, self._weights, self._variances = (a[order] for a in joined)
        self._residuals = _centred(means, self._weights, blocks)
        self._squares = (self._residuals**2).sum(axis=2)
        self.sizes, self.blocks = _totals(blocks, np.ones_like(blocks))

    def _designs(self, orders: Integers) -> Floats:
        """(columns, orders, rows): the design in each order of its rows, centred in each block."""
        x, starts = self.x.T[:, orders], self.sizes.cumsum() - self.sizes
        means = np.add.reduceat(x * self._weights, starts, axis=2)
        x -= (means / np.add.reduceat(self._weights, starts)).repeat(self.sizes, axis=2)
        return x

    def _scores(self, orders: Integers) -> tuple[Floats, Floats, Floats, Floats]:
        """Each column's squared score, and three estimates of its variance.

        They are that of all rows pooled; the sandwich, from each row's own square; and Welch's,
        which is that less the difference itself. Each array is (columns, orders, words).
        """
        x = self._designs(orders)
        (rows, words, _), weighted = self._residuals.shape, x * self._weights
        scores = (weighted @ self._residuals.reshape(rows, -1)).reshape(*x.shape[:2], words, -1)
        squared = np.einsum("cowd,cowd->cow", scores, scores)
        leverage = x * weighted
        own = (leverage**2).sum(axis=2) / (leverage.sum(axis=2) ** 2 + _TINY)
        weighted *= weighted
        pooled = weighted @ self._variances + 1e-12 * self._weights**2 @ self._variances
        sandwich = weighted @ self._squares
        welch = (sandwich - own[..., None] * squared) / np.maximum(1 - own[..., None], 0.1)
        return squared, pooled, sandwich, welch

    def statistics(self, orders: Integers) -> Floats:
        """(columns, orders, words): each column's squared score, over its variance.

        No variance is safe alone: a few units may agree by chance, or one group vary more. The
        sandwich holds the difference itself, and would hide a peak in a period of few units. And
        shuffles cannot imitate a small group that varies far more than the rest.
        """
        squared, pooled, sandwich, welch = self._scores(orders)
        variance = np.maximum(pooled, np.minimum(sandwich, _MOST_SANDWICH * welch))
        return squared / (variance * np.sqrt(np.maximum(welch / (_ALIKE * pooled), 1)))

    def agreement(self) -> Floats:
        """(columns, words): a statistic that is at most the number of rows that bear it out."""
        squared, pooled, sandwich, _ = self._scores(np.arange(len(self.x))[None])
        return (squared / np.maximum(pooled, sandwich))[:, 0]

    def effective_rows(self) -> Floats:
        """How many rows each word's variation rests on: Kish's effective number."""
        squares = self._weights[:, None] ** 2 * self._squares
        shares = squares / (squares.sum(axis=0) + _TINY**2)
        return 1 / ((shares**2).sum(axis=0) + _TINY)

    def fit(self) -> Fit:
        """The difference that each column of zeros and ones makes to the first word."""
        x = self._designs(np.arange(len(self.x))[None])[:, 0]
        weights, y = self._weights, self._residuals[:, 0]
        information = (x * x @ weights)[:, None] + 1e-12
        change, squares = x * weights @ y / information, weights[:, None] * y * y
        spreads, variance = [], np.zeros_like(change)
        for side in (x > 1e-9, x < -1e-9):
            part = (side * x * x @ weights)[:, None]
            left = side @ squares - 2 * change * (side * x * weights @ y) + change**2 * part
            # With one more row of the overall variance, since a few rows may agree by chance.
            spreads.append((left + squares.mean(axis=0)) / np.maximum(side.sum(axis=1), 1)[:, None])
            variance += spreads[-1] * part / information**2
        before = self._mean - self._mean_x[:, None] * change
        return Fit(before, before + change, variance, change**2 * information, np.maximum(*spreads))


class Outcome(NamedTuple):
    """Each word's p-value. It is 1, and the word is not `tested`, if shuffles change nothing."""

    p: Floats
    tested: Floats
    least: float = 0.0  # the smallest p-value that was possible
    statistic: float = 0.0  # of the first word: about 1 by chance, for two groups
    regression: Regression | None = None


def permutation_test(
    cells: Cells, tally: Tally, *, many: bool = False, shuffles: int = 10_000, seed: int = 0
) -> Outcome:
    """Test each word of the tally for any difference between the groups.

    Few arrangements are all tried. Otherwise there are up to so many `shuffles`. Where none
    reaches the statistic, p comes from their tail. It is never below the chance of the very
    arrangement seen, except for a word among `many`, which need finer p-values.
    """
    groups, words = cells.group[tally.counts > 0], tally.sums.shape[1]
    if not len(groups) or groups.min() == groups.max():
        return Outcome(np.ones(words), np.zeros(words, bool))
    x, importance = _columns(cells, np.unique(groups))
    regression = Regression(cells, tally, x)
    sizes = tuple(regression.sizes.tolist())
    keys = (regression.x @ np.sqrt(np.arange(2, x.shape[1] + 2))).round(9)
    kinds = _totals(keys, keys)[1]
    ties = _totals(kinds * len(sizes) + regression.blocks, np.ones(len(kinds)))[0]
    every, alike = (scipy.special.gammaln(n + 1).sum() for n in (regression.sizes, ties))
    ways = math.exp(min(every - alike, 690))

    def measured(orders: Integers) -> Floats:
        step = max(_AT_ONCE // regression.x.size, 1)
        parts = (regression.statistics(orders[k : k + step]) for k in range(0, len(orders), step))
        return np.concatenate([np.tensordot(importance, part, 1) for part in parts])

    seen = measured(np.arange(len(kinds))[None])[0]
    reach = seen * (1 - 1e-7) - 1e-12
    if ways < _MOST_LISTED:
        rows = np.lexsort((kinds, regression.blocks))
        shuffled = measured(rows[_all_orders(sizes, tuple(kinds[rows].tolist()))])
        p = (shuffled >= reach).mean(axis=0)
        least = float((shuffled >= shuffled.max(axis=0) * (1 - 1e-7)).mean(axis=0).min())
    else:
        most = min(shuffles, max(_MOST_WORK // regression.x.size, _FIRST))
        shuffled, least = np.empty((0, words)), 1 / ways
        for done, stop in pairwise(sorted({*range(0, most, FEW_SHUFFLES), _FIRST, most})):
            orders = _shuffles(sizes, done, stop - done, seed)
            shuffled = np.concatenate([shuffled, measured(orders)])
            if (shuffled >= reach).sum(axis=0).min() >= _ENOUGH:
                break
        p = ((shuffled >= reach).sum(axis=0) + 1) / (len(shuffled) + 1)
    if ways >= (_FEWEST_FOR_TAIL if many else _MOST_LISTED) and p.min() < LEVEL:
        # The arrangement seen, and its mirror, may come up again among the shuffles.
        same = np.abs(shuffled - seen) <= seen - reach
        unreached = (shuffled < reach) | (same & (same.sum(axis=0) <= 2 + 8 * len(same) / ways))
        tail = np.minimum(p, _tail(np.where(same, 0, shuffled), seen))
        p = np.where(unreached.all(axis=0), np.maximum(tail, 1e-300 if many else 2 / ways), p)
    agreement = importance @ regression.agreement()
    effective_rows = np.maximum(regression.effective_rows(), agreement / importance.sum())
    p = np.maximum(p, _together(groups, effective_rows))
    tested = np.ptp(shuffled, axis=0) > 1e-7 * (seen + 1)
    return Outcome(np.where(tested, p, 1), tested, least, float(agreement[0]), regression)


def rates_test(cells: Cells, hits: Sparse, trials: Floats) -> Floats:
    """The p and the q of each word's rate, from (cells, words); NaN for one that has no test."""
    order, table = np.argsort(hits.sum(axis=0), kind="stable"), hits.tocsc()
    p, q = found = np.full((2, len(order)), np.nan)
    # Words that are tested together share their weights, which suit those of like frequency.
    for start, stop in ranges(len(order), 256):
        tally = Tally.of_rates(table[:, order[start:stop]].toarray(), trials)
        outcome = permutation_test(cells, tally, many=True, shuffles=FEW_SHUFFLES)
        p[order[start:stop]] = np.where(outcome.tested, outcome.p, np.nan)
    q[~np.isnan(p)] = scipy.stats.false_discovery_control(p[~np.isnan(p)])
    return found


def _together(groups: Integers, effective_rows: Floats) -> Floats:
    """The chance that so many cells all lie in one group, of the lower median size.

    No p-value may be less. The statistic of a word that few units have hardly varies, so shuffles
    would rank it by the weights alone, and it would always stand out among the shorter texts.
    """
    sizes = np.sort(np.unique(groups, return_counts=True)[1])
    size, total = sizes[(len(sizes) - 1) // 2], len(groups)
    k = np.minimum(effective_rows, size + 1)
    gammaln = scipy.special.gammaln
    inside, anywhere = (gammaln(n + 1) - gammaln(n + 1 - k) for n in (size, total))
    return np.exp(inside - anywhere)


def _columns(cells: Cells, used: Integers) -> tuple[Floats, Floats]:
    """A column for each group, and for periods one of time; and what each counts for.

    The groups together vary as much as time does, so both a peak and a slow drift are found.
    """
    rank = used.searchsorted(cells.group)
    if len(used) == 2:
        return (rank != rank[0])[:, None], np.ones(1)  # the same if the two change places
    size = min(len(used), _MOST_COLUMNS) if cells.ordered else len(used)
    x = (rank * size // len(used))[:, None] == np.arange(size)
    importance = np.full(size, size**-0.5)
    if not cells.ordered:
        return x, importance
    return np.column_stack([x, cells.group / used[-1]]), np.append(importance, 1)


@lru_cache(256)
def _shuffles(sizes: tuple[int, ...], done: int, count: int, seed: int) -> Integers:
    """(count, rows): random orders of the rows, which stay in their blocks of these sizes."""
    blocks = np.arange(len(sizes)).repeat(sizes)
    keys = np.random.default_rng([seed, done, count]).random((count, len(blocks)))
    return (blocks + keys).argsort(axis=1).astype(np.min_scalar_type(len(blocks)))


@lru_cache(1024)
def _all_orders(sizes: tuple[int, ...], kinds: tuple[int, ...]) -> Integers:
    """An order for each way to arrange rows of these kinds inside their blocks."""
    orders = np.arange(len(kinds))[None]
    keys = np.random.default_rng(0).integers(2**40, size=len(kinds))
    for start, size in zip(np.cumsum(sizes) - sizes, sizes, strict=True):
        # Put each row in every place so far, and keep one of the orders that come out alike.
        for row in range(start + 1, start + size):
            rest = np.delete(orders, row, axis=1)
            orders = np.vstack([np.insert(rest, k, row, axis=1) for k in range(start, row + 1)])
            orders = orders[np.unique(np.array(kinds)[orders] @ keys, return_index=True)[1]]
    return orders


def _tail(shuffled: Floats, seen: Floats) -> Floats:
    """The chance of what was seen, if the largest shuffles begin an exponential tail.

    This is the predictive form, which allows for their being few.
    """
    top = np.partition(shuffled, -_TAIL - 1, axis=0)[-_TAIL - 1 :]
    scale = np.maximum((top[1:] - top[0]).mean(axis=0), shuffled.std(axis=0) / 2) + _TINY
    return _TAIL / len(shuffled) * (1 + np.maximum(seen - top[0], 0) / scale / _TAIL) ** -_TAIL
