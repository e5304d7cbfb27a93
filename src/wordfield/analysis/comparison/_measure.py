"""From two groups of units to a shift and a p-value for each word."""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.stats import false_discovery_control

from ..._errors import WordfieldError, require_at_least
from ..._progress import Progress, Report
from ..._workers import Workers, ranges
from .._shares import require_rate
from ._alignment import ANCHORS, Motion, align
from ._contexts import Cells, Contexts, Floats
from ._control import FEWEST_SHUFFLES, chance_level, deal, p_values
from ._sides import FEWEST_UNITS, Side, dot, estimate
from ._units import Integers

_SPLITS_AT_ONCE = 16
_NEGLIGIBLE = 1e-3  # of a word's squared length: the least noise that it is given


@dataclass(frozen=True)
class Settings:
    """The choices that a comparison depends on."""

    fdr: float = 0.05
    min_each: int = 10
    seed: int = 0

    def __post_init__(self) -> None:
        require_at_least(0, seed=self.seed)
        require_at_least(1, min_each=self.min_each)
        require_rate(self.fdr)

    @property
    def shuffles(self) -> int:
        """Enough that one moved word among thousands can reach this false-discovery rate."""
        return int(np.clip(round(10 / self.fdr), 200, 2000))


@dataclass(frozen=True)
class Measures:
    """The outcome for each word of the vocabulary. The last three are NaN where it is unscored."""

    counts: Integers  # (2, n_words)
    units: Integers  # (2, n_words) how many hold the word; zero if it is rare on both sides
    places: Floats  # (2, n_words, dim) aligned
    shift: NDArray[np.float64]
    p: NDArray[np.float64]
    q: NDArray[np.float64]


class _Trial(NamedTuple):
    """Some words in every split. Words are on axis 1."""

    ratio: Floats  # (n_splits, n) the squared distance between the sides, over its noise
    freedom: Floats  # (n_splits, n) Welch's degrees of freedom of that noise
    noise_share: Floats  # (1, n) the real split's noise, over the two squared lengths


def measure(
    contexts: Contexts, counts: Integers, settings: Settings, workers: Workers, progress: Report
) -> Measures:
    """Put the real split and its shuffles through the same steps. `counts` is (2, n_words)."""
    in_a = deal(contexts.units.group == 0, settings.shuffles, settings.seed, contexts.units.stratum)
    splits = np.array([in_a, ~in_a]) * contexts.units.weights()[:, None]
    motion = _motion(contexts, counts, splits, settings.min_each, workers, progress)
    real = Motion(motion.centre_a[:1], motion.centre_b[:1], motion.rotation[:1])

    units = np.zeros_like(counts)
    places = np.zeros((*counts.shape, real.rotation.shape[-1]), np.float32)

    def work(words: Integers) -> tuple[Integers, _Trial]:
        cells = contexts.cells(words)
        a, b = _sides(cells, splits[:, :1])
        units[:, words] = np.concatenate([a.units, b.units])
        places[:, words] = np.concatenate(real.apply(a.place, b.place))
        usable = (a.enough(settings.min_each) & b.enough(settings.min_each))[0]
        cells = Cells(cells.counts[:, usable], cells.means[:, usable])
        trial = _try(*_sides(cells, splits), motion, settings.min_each)
        judged = np.count_nonzero(~np.isnan(trial.ratio[1:]), axis=0) >= FEWEST_SHUFFLES
        return words[usable][judged], _Trial(*(values[:, judged] for values in trial))

    batches = contexts.batches(np.flatnonzero(counts.max(axis=0) >= settings.min_each))
    results = []
    for result in workers.map(work, batches):
        results.append(result)
        progress(Progress("Shuffling", len(results), len(batches)))
    words, trials = zip(*results, strict=True)
    scored = np.concatenate(words)
    if not len(scored):
        raise _nothing_shared(settings.min_each)
    ratio, freedom, noise_share = (np.hstack(parts) for parts in zip(*trials, strict=True))

    shift, p, q = np.full((3, counts.shape[1]), np.nan)
    shift[scored] = np.maximum(ratio[0] - chance_level(ratio), 0) * noise_share[0]
    p[scored] = p_values(ratio, freedom)
    q[scored] = false_discovery_control(p[scored])
    return Measures(counts, units, places, shift, p, q)


def _motion(
    contexts: Contexts,
    counts: Integers,
    splits: Floats,
    min_each: int,
    workers: Workers,
    progress: Report,
) -> Motion:
    """Align the two sides of every split, on anchors chosen without regard to any split."""
    if counts.min(axis=0).max(initial=0) < min_each:
        raise _nothing_shared(min_each)
    pooled = counts.sum(axis=0)
    frequent = np.argsort(-pooled, kind="stable")[:ANCHORS]
    cells = contexts.cells(frequent[pooled[frequent] >= 2 * min_each])

    some = [splits[:, start:stop] for start, stop in ranges(splits.shape[1], _SPLITS_AT_ONCE)]
    motions = []
    for motion in workers.map(partial(_align_splits, cells, min_each), some):
        motions.append(motion)
        progress(Progress("Aligning", len(motions), len(some)))
    return Motion.join(motions)


def _align_splits(cells: Cells, min_each: int, splits: Floats) -> Motion:
    return align(*_sides(cells, splits), min_each)


def _sides(cells: Cells, splits: Floats) -> tuple[Side, Side]:
    """`splits` is (2, n_splits, n_units): each unit's weight on either side."""
    return estimate(cells, splits[0]), estimate(cells, splits[1])


def _try(a: Side, b: Side, motion: Motion, min_each: int) -> _Trial:
    """Welch's statistic in many dimensions: |x - y|^2 / (noise of x + noise of y)."""
    x, y = motion.apply(a.place, b.place)
    lengths = dot(x, x) + dot(y, y) + 1e-9
    noise = a.noise + b.noise + _NEGLIGIBLE * lengths
    x -= y
    ratio = np.where(a.enough(min_each) & b.enough(min_each), dot(x, x) / noise, np.nan)
    doubt_a, doubt_b = ((s.noise / noise) ** 2 / np.maximum(s.evidence - 1, 1) for s in (a, b))
    return _Trial(ratio, 1 / (doubt_a + doubt_b + 1e-9), noise[:1] / lengths[:1])


def _nothing_shared(min_each: int) -> WordfieldError:
    return WordfieldError(
        f"No word can be compared: none occurs {min_each} times or more, in {FEWEST_UNITS} "
        "books or blocks or more, in each group. Give each group more text, in one language."
    )
