"""Training: a start, then stages of stochastic gradient descent.

Each step takes its random numbers from the seed and its own number, so a run resumes from any step.
"""

from functools import partial
from itertools import combinations, product
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from .._progress import Progress, Report
from .._workers import Workers, ranges
from ..corpus import Corpus
from ._calibration import calibration, reference_words
from ._descent import Descent, Draw, Stage, diverged
from ._examples import GROUP, Drawing, Ids, Neighbourhoods, Runs
from ._shape import Floats, Shape
from ._start import random_start, spectral_start
from .kernels._integral import compiled_integrals
from .kernels._training import Objective

Arrays = dict[str, NDArray[Any]]

_WINDOW = 5


class Checkpoint(Protocol):
    saved: Arrays

    def offer(self, **arrays: NDArray[Any]) -> None: ...


def _stages(
    corpus: Corpus, vectors: Floats | None, effort: float, rng: Any, workers: Workers
) -> list[Stage]:
    counts = corpus.vocabulary.counts
    runs = Runs(corpus, rng)
    fewest = 3000 * np.clip(len(counts), 100, 8000)
    pairs = effort * max(fewest, min(16 * corpus.n_tokens, 6000 * len(counts)))

    def objective(share: float) -> Objective:
        return Objective(*np.array([6, 0.22, 2.5, share], np.float32))

    def skip_gram(far: list[tuple[int, int]], power: float) -> tuple[Ids, Draw]:
        """The plan and the words: a run of text, and noise for its `far` pairs (word, noise)."""
        near = [(i, j, 1) for i, j in combinations(range(GROUP), 2) if j - i <= _WINDOW]
        noise, size = Drawing(counts**power), 1 + max(j for _, j in far)
        plan = np.array(near + [(i, GROUP + j, 0) for i, j in far], np.int32)
        return plan, lambda rng, n: np.concatenate([runs(rng, n), noise(rng, n, size)], axis=1)

    if vectors is None:
        # Given much noise, or noise unlike the thinned text, these learn little but frequency.
        far = [(i, (i + shift) % GROUP) for i in range(GROUP) for shift in (0, 1)]
        return [Stage("Skip-gram", pairs, 1, objective(1), *skip_gram(far, 0.5))]
    neighbourhoods = Neighbourhoods(vectors, counts, workers)

    def related(rng: np.random.Generator, n: int) -> Ids:
        groups = [neighbourhoods(rng, 2 * n - n // 2), runs(rng, n // 2)]
        return rng.permutation(np.concatenate(groups)).reshape(n, 2 * GROUP)

    everyone = np.array([(i, j, 0) for i, j in combinations(range(2 * GROUP), 2)], np.int32)
    # Five noise pairs for each true one keep unrelated words near the level they were fitted to.
    finish = skip_gram(list(product(range(GROUP), range(2 * GROUP))), 0.75)
    return [
        Stage("Fitting fields", 0.97 * pairs, 1, objective(0), everyone, related),
        Stage("Skip-gram", 0.03 * pairs, 0.03, objective(0.2), *finish),
    ]


def train(
    corpus: Corpus,
    vectors: Floats | None,
    shape: Shape,
    *,
    seed: int,
    effort: float,
    workers: Workers,
    checkpoint: Checkpoint,
    progress: Report,
) -> Arrays:
    """The arrays of a `Fields`. Without `vectors`: a random start, and skip-gram alone."""
    n_words = len(corpus.vocabulary)
    progress(Progress("Starting the fields", 0, 2))
    stages = _stages(corpus, vectors, effort, np.random.default_rng([seed, 0]), workers)
    progress(Progress("Starting the fields", 1, 2))
    rng = np.random.default_rng([seed, 1])
    if "state" in checkpoint.saved:
        rows = np.zeros((n_words, shape.size), np.float32)
    elif vectors is None:
        rows = random_start(shape, n_words, rng)
    else:
        rows = spectral_start(shape, vectors, corpus.vocabulary.counts, rng, workers)
    descent = Descent(shape, rows, vectors, workers)
    descent.state[:] = checkpoint.saved.get("state", descent.state)
    progress(Progress("Starting the fields", 2, 2))

    done, before = int(checkpoint.saved.get("steps", [0])[0]), 0
    for stage in stages:
        steps = max(round(stage.pairs / descent.pairs_a_step(stage)), 1)
        left = range(max(done - before, 0), steps)
        seeds = ((seed, 2, before + step) for step in left)
        for step, tiles in zip(left, workers.map(partial(descent.draw, stage), seeds), strict=True):
            loss = descent.step(stage, tiles, 1 - step / steps)
            checkpoint.offer(state=descent.state, steps=np.array([before + step + 1]))
            progress(Progress(stage.name, step + 1, steps, loss))
        before += steps
    return _calibrated(shape, descent.parameters(), workers, progress)


def _calibrated(shape: Shape, table: Floats, workers: Workers, progress: Report) -> Arrays:
    words, reference = np.arange(len(table), dtype=np.int32), reference_words(len(table))
    means = []
    for start, stop in ranges(len(table), 16_384):
        a, b = np.broadcast_arrays(words[start:stop, None], words[reference])
        means.append(compiled_integrals(shape, table, a, b, workers.threads).mean(axis=1))
        progress(Progress("Calibrating", stop, len(table)))
    with_self = compiled_integrals(shape, table, words, words, workers.threads)
    levels, scale = calibration(np.concatenate(means), with_self)
    if not all(np.isfinite(array).all() for array in (table, levels, scale)):
        raise diverged()
    return {
        "parameters": table,
        "levels": levels.astype(np.float32),
        "scale": scale,
        "reference": reference,
    }
