"""Training: a start, then stages of stochastic gradient descent.

Each step computes gradients from frozen parameters and applies them in a fixed order, and takes
its random numbers from the seed and its own number. So the result does not depend on the number
of threads, and a run resumes from any step.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from .._errors import WordfieldError
from .._progress import Progress, Report
from .._workers import Workers, ranges
from ..corpus import Corpus
from ._blocks import constants, padded
from ._calibration import moments, reference_words
from ._examples import GROUP, Drawing, Ids, Neighbourhoods, Runs
from ._integral_kernel import compiled_integrals
from ._lanes import LANES, aligned_zeros
from ._shape import Floats, Shape
from ._start import random_start, spectral_start
from ._training_kernel import TEACHER_UNIT, Objective, Scratch, descend, tile_gradients

Arrays = dict[str, NDArray[Any]]

_WINDOW = 5
_TILES_A_TASK = 8


class Checkpoint(Protocol):
    saved: Arrays

    def offer(self, **arrays: NDArray[Any]) -> None: ...


@dataclass(frozen=True)
class Stage:
    name: str
    pairs: float
    rate: float
    objective: Objective
    plan: Ids
    draw: Callable[[np.random.Generator, int], Ids]  # n sets of words, to fill the plan's slots


def _stages(
    corpus: Corpus, vectors: Floats | None, effort: float, rng: Any, workers: Workers
) -> list[Stage]:
    counts = corpus.vocabulary.counts
    runs, noise = Runs(corpus, rng), Drawing(counts**0.75)
    pairs = effort * max(3e5, min(12 * corpus.n_tokens, 5000 * len(counts)))

    def objective(share: float) -> Objective:
        return Objective(*np.array([8, 0.3, 2, share], np.float32))

    def with_noise(rng: np.random.Generator, n: int) -> Ids:
        return np.concatenate([runs(rng, n), noise(rng, n, 2 * GROUP)], axis=1)

    near = [(i, j, 1) for i, j in combinations(range(GROUP), 2) if j - i <= _WINDOW]
    far = [(i, j, 0) for i in range(GROUP) for j in range(GROUP, 3 * GROUP)]
    skip_gram = np.array(near + far, np.int32)
    if vectors is None:
        return [Stage("Skip-gram", pairs, 1, objective(1), skip_gram, with_noise)]
    neighbourhoods = Neighbourhoods(vectors, counts, workers)

    def related(rng: np.random.Generator, n: int) -> Ids:
        groups = [neighbourhoods(rng, 2 * n - n // 2), runs(rng, n // 2)]
        return rng.permutation(np.concatenate(groups)).reshape(n, 2 * GROUP)

    everyone = np.array([(i, j, 0) for i, j in combinations(range(2 * GROUP), 2)], np.int32)
    return [
        Stage("Fitting fields", 0.95 * pairs, 1, objective(0), everyone, related),
        Stage("Skip-gram", 0.05 * pairs, 0.1, objective(0.2), skip_gram, with_noise),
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
        rows = spectral_start(shape, vectors, rng, workers)
    descent = Descent(shape, rows, vectors, workers)
    descent.state[:] = checkpoint.saved.get("state", descent.state)
    progress(Progress("Starting the fields", 2, 2))

    done, number = int(checkpoint.saved.get("steps", [0])[0]), 0
    for stage in stages:
        steps = max(round(stage.pairs / (descent.n_tiles * LANES * len(stage.plan))), 1)
        for step in range(steps):
            number += 1
            if number > done:
                loss = descent.step(stage, 1 - step / steps, (seed, 2, number))
                checkpoint.offer(state=descent.state, steps=np.array([number]))
                progress(Progress(stage.name, step + 1, steps, loss))
    return _calibrated(shape, descent.state[0, :-1, : shape.size].copy(), workers, progress)


class Descent:
    """The parameters and the optimiser's memory of them, with a blank word at the end."""

    def __init__(
        self, shape: Shape, rows: Floats, vectors: Floats | None, workers: Workers
    ) -> None:
        self._shape, self._workers = shape, workers
        table = padded(shape, rows)
        self.state = aligned_zeros(2, len(rows) + 1, table.shape[1])
        self.state[0, :-1] = table
        self._teacher = np.zeros(
            (len(rows) + 1, 0 if vectors is None else vectors.shape[1]), np.int16
        )
        if vectors is not None:
            self._teacher[:-1] = np.rint(vectors * TEACHER_UNIT)
        self._rates = np.zeros(table.shape[1], np.float32)
        shape.layers(self._rates)[:] = 0.2
        shape.locations(self._rates)[:] = 0.07
        shape.weights(self._rates)[:] = 0.05
        self._floors = np.full_like(self._rates, -np.inf)
        shape.weights(self._floors)[:] = 0
        # A step is small enough that few words are in it twice, as their gradients would be stale.
        self.n_tiles = int(np.clip(len(rows) // 256, 1, 192))

    def step(self, stage: Stage, pace: float, seed: tuple[int, ...]) -> float:
        """Take one step at `pace` times the stage's rate, and return the mean loss of a pair."""
        table, width = self.state[0], self.state.shape[2]
        drawn = stage.draw(np.random.default_rng(seed), self.n_tiles * LANES)
        tiles = np.ascontiguousarray(drawn.reshape(self.n_tiles, LANES, -1).swapaxes(1, 2))
        gradients = aligned_zeros(*tiles.shape, width)

        def differentiate(piece: tuple[int, int]) -> float:
            part = slice(*piece)
            scratch = Scratch.of(tiles.shape[1], width, len(stage.plan))
            return tile_gradients(
                table, self._teacher, tiles[part], stage.plan, stage.objective,
                gradients[part], scratch, constants(self._shape),
            )  # fmt: skip

        loss = sum(self._workers.map(differentiate, ranges(self.n_tiles, _TILES_A_TASK)))
        if not np.isfinite(loss):
            raise _diverged()
        rates, parts = self._rates * np.float32(stage.rate * pace), self._workers.threads
        update = self.state, tiles.ravel(), gradients.reshape(-1, width), rates, self._floors
        self._workers.run(lambda part: descend(*update, part, parts), range(parts))
        return loss / (self.n_tiles * LANES * len(stage.plan))


def _calibrated(shape: Shape, table: Floats, workers: Workers, progress: Report) -> Arrays:
    reference, parts = reference_words(len(table)), []
    for start, stop in ranges(len(table), 16_384):
        a, b = np.broadcast_arrays(
            np.arange(start, stop, dtype=np.int32)[:, None], reference.astype(np.int32)
        )
        parts.append(moments(compiled_integrals(shape, table, a, b, workers.threads)))
        progress(Progress("Calibrating", stop, len(table)))
    found = np.concatenate(parts).astype(np.float32)
    if not (np.isfinite(table).all() and np.isfinite(found).all()):
        raise _diverged()
    return {"parameters": table, "moments": found, "reference": reference}


def _diverged() -> WordfieldError:
    return WordfieldError(
        "Training diverged, so nothing was saved. Try another seed, or fewer layers."
    )
