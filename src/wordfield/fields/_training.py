"""Training: a start, then stochastic gradient descent.

Each step takes its random numbers from the seed and its own number, so a run can resume.
"""

from functools import partial
from itertools import combinations, pairwise
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from .._progress import Progress, Report
from .._workers import Workers
from ..corpus import Corpus
from ._calibration import calibration
from ._descent import Descent, Stage, diverged
from ._examples import GROUP, Drawing, Ids, Neighbourhoods, TextRuns, word_ranges
from ._moves import move
from ._shape import Floats, Shape
from ._start import random_start, spectral_start
from ._teacher import teacher_vectors
from .kernels._integral import compiled_integrals
from .kernels._peak_axis import LEVEL, AxisPeak, as_layers
from .kernels._training import FITTING, SKIP_GRAM

Arrays = dict[str, NDArray[Any]]

_WINDOW = 5
_MOST_WORDS_A_STEP, _STEPS_AT_ONCE = 16_384, 16
_PAIRS_A_TOKEN, _MOST_PAIRS_A_WORD, _FEWEST_PAIRS_A_WORD = 13, 4800, 2200
_WITHOUT_TEACHER = 1.7  # times as many pairs
_MOVES = (0.08, True), (0.2, True), (0.4, False)  # when locations move, and whether peaks do too
_EQUALISING, _LEAST_OVERLAP = 0.2, 0.1
_STARTING = "Starting the fields"


class Checkpoint(Protocol):
    saved: Arrays

    def offer(self, **arrays: NDArray[Any]) -> None: ...


def _fitting(teacher: Floats, corpus: Corpus, rng: np.random.Generator, workers: Workers) -> Stage:
    """Two groups of related words: every pair within each, and half of the random pairs across."""
    groups = Neighbourhoods(teacher, word_ranges(corpus), rng, workers)
    pairs = combinations(range(2 * GROUP), 2)
    plan = [(i, j, 0) for i, j in pairs if i // GROUP == j // GROUP or i // 4 == j % GROUP // 4]
    return Stage(
        "Fitting fields",
        FITTING,
        np.array(plan, np.int32),
        lambda rng, n: groups(rng, 2 * n).reshape(n, -1),
    )


def _skip_gram(corpus: Corpus, rng: np.random.Generator) -> Stage:
    """A run of text, and as many words of noise.

    Given more noise, or noise unlike the thinned text, fields learn little but frequency.
    """
    runs, noise = TextRuns(corpus, rng), Drawing(corpus.vocabulary.counts**0.5)
    near = [(i, j, 1) for i, j in combinations(range(GROUP), 2) if j - i <= _WINDOW]
    far = [(i, GROUP + (i + shift) % GROUP, 0) for i in range(GROUP) for shift in (0, 1)]
    plan = np.array(near + far, np.int32)
    return Stage(
        "Skip-gram", SKIP_GRAM, plan, lambda rng, n: np.hstack([runs(rng, n), noise(rng, n, GROUP)])
    )


def _schedule(corpus: Corpus, stage: Stage, effort: float) -> tuple[int, int]:
    """The number of steps, and of sets of words in each."""
    n_words = len(corpus.vocabulary)
    fewest = _FEWEST_PAIRS_A_WORD * np.clip(n_words, 300, 8000)
    pairs = effort * max(
        fewest, min(_PAIRS_A_TOKEN * corpus.n_tokens, _MOST_PAIRS_A_WORD * n_words)
    )
    pairs *= 1 if stage.objective.slope else _WITHOUT_TEACHER
    # Few words should be in a step twice, as their gradients would be stale.
    slots = 1 + int(stage.plan[:, 1].max())
    n_sets = 32 * max(min(n_words // 2, _MOST_WORDS_A_STEP) // (32 * slots), 1)
    return max(round(pairs / (n_sets * len(stage.plan))), 1), n_sets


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
    families: bool = True,
    device: str | None = None,
) -> Arrays:
    """The arrays of a `Fields`. Without `vectors`: a random start, and skip-gram.

    With a `device` the steps are PyTorch's, and without one the compiled kernel's.
    """
    for_examples, for_start = (np.random.default_rng([seed, part]) for part in (0, 1))
    progress(Progress(_STARTING, 0, 3))
    teacher = None if vectors is None else teacher_vectors(corpus, vectors, families, workers)
    progress(Progress(_STARTING, 1, 3))
    if teacher is None:
        stage = _skip_gram(corpus, for_examples)
    else:
        stage = _fitting(teacher, corpus, for_examples, workers)
    progress(Progress(_STARTING, 2, 3))
    if teacher is None or "state" in checkpoint.saved:
        rows = random_start(shape, len(corpus.vocabulary), for_start)
    else:
        rows = spectral_start(shape, teacher, for_start, workers)
    if device is None:
        descent = Descent(shape, rows, teacher, workers)
    else:
        from ._device import DeviceDescent

        descent = DeviceDescent(shape, rows, teacher, workers, device)
    descent.state[:] = checkpoint.saved.get("state", descent.state)
    progress(Progress(_STARTING, 3, 3))

    steps, n_sets = _schedule(corpus, stage, effort)
    moves = {int(share * steps): peaks for share, peaks in _MOVES if descent.on_axis}
    done = int(checkpoint.saved.get("steps", [0])[0])
    edges = sorted({*range(0, steps, _STEPS_AT_ONCE), *moves, steps})

    def examples(step: int) -> tuple[Ids, float]:
        return stage.draw(np.random.default_rng([seed, 2, step]), n_sets), 1 - step / steps

    for start, stop in pairwise(edge for edge in edges if edge >= done):
        if start and start in moves and teacher is not None:
            move(shape, descent.rows, teacher, workers, peaks=moves[start])
        loss = descent.learn(stage, list(workers.map(examples, range(start, stop))))
        checkpoint.offer(state=descent.state, steps=np.array([stop]))
        progress(Progress(stage.name, stop, steps, loss))
    table = descent.rows.copy()
    if descent.on_axis:
        table = as_layers(shape, _equalised(shape, table, workers))
    sim = partial(compiled_integrals, shape, table, threads=workers.threads)
    arrays = calibration(table, sim, progress)
    if not all(np.isfinite(array).all() for array in arrays.values()):
        raise diverged()
    return arrays


def _equalised(shape: Shape, rows: Floats, workers: Workers) -> Floats:
    """Scale up the words that overlap themselves least, as one would normalise a projection.

    Scaling a word's heights and weights alike scales its overlap with every other word.
    """
    words, weights = np.arange(len(rows), dtype=np.int32), shape.weights(rows)
    raw = compiled_integrals(shape, as_layers(shape, rows), words, words, workers.threads)
    own = (raw + 2 * (weights.sum(axis=1) - rows[:, LEVEL])) / FITTING.slope + FITTING.level
    factors = np.maximum(own, _LEAST_OVERLAP)[:, None] ** -_EQUALISING
    factors /= factors.mean()
    weights *= factors
    AxisPeak(*np.moveaxis(shape.layers(rows)[:, :-1], -1, 0)).height[:] *= factors
    return rows
