"""One step of gradient descent, on threads.

Gradients come from frozen parameters and are applied in a fixed order, so the result does not
depend on the number of threads.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .._errors import WordfieldError
from .._workers import Workers, ranges
from ._shape import Floats, Shape
from .kernels import _peak_axis
from .kernels._blocks import constants, padded
from .kernels._lanes import LANES, aligned_zeros, constant
from .kernels._training import Ids, Objective, Scratch, descend, teacher_table, tile_gradients

Draw = Callable[[np.random.Generator, int], Ids]  # n sets of words, to fill a plan's slots

_FREE = np.inf
# Each kind of parameter's rate, floor and ceiling. A bound on narrowness rules out needles.
_LAYER, _LOCATION, _WEIGHT = (0.2, -_FREE, _FREE), (0.07, -_FREE, _FREE), (0.05, 0, _FREE)
_LOCATION_ON_AXIS, _WEIGHT_ON_AXIS = (0.25, -_FREE, _FREE), (0.1, 0, _FREE)
# Peaks move slowly, and so stay on the topics that they were raised for.
_NARROWNESS, _PLACE, _DIRECTION = (0.15, 0.3, 2), (0.05, -_FREE, _FREE), (0.006, -_FREE, _FREE)
_PEAK = _peak_axis.AxisPeak(
    _NARROWNESS, (0.15, -1, 1), _PLACE, height=(0.8, 0, _FREE), spare=(0, 0, 0)
)
_AXIS = _peak_axis.PeakAxis(_PLACE, _PLACE, _DIRECTION, _DIRECTION, _NARROWNESS)


@dataclass(frozen=True)
class Stage:
    name: str
    pairs: float
    rate: float
    objective: Objective
    plan: Ids
    draw: Draw


class Descent:
    """The parameters and the optimiser's memory of them, with a blank word at the end.

    `rows` come from the spectral start of the teacher's `vectors`, or without those from the
    random one.
    """

    def __init__(
        self, shape: Shape, rows: Floats, vectors: Floats | None, workers: Workers
    ) -> None:
        self._shape, self._workers = shape, workers
        self._on_axis = vectors is not None and _peak_axis.fits(shape)
        table = padded(shape, np.concatenate([rows, rows[:1]]))
        self.state = aligned_zeros(2, *table.shape)
        self.state[0] = table
        self._teacher = teacher_table(rows[:, :0] if vectors is None else vectors)
        self._limits = _limits(shape, self._on_axis, table.shape[1])
        self._gradients = aligned_zeros(0)
        # A step is small enough that few words are in it twice, as their gradients would be stale.
        self._n_tiles = int(np.clip(len(rows) // 400, 1, 64))

    def parameters(self) -> Floats:
        rows = self.state[0, :-1, : self._shape.size].copy()
        return _peak_axis.as_layers(self._shape, rows) if self._on_axis else rows

    def pairs_a_step(self, stage: Stage) -> int:
        return self._n_tiles * LANES * len(stage.plan)

    def draw(self, stage: Stage, seed: tuple[int, ...]) -> Ids:
        """The (tiles, slots, lanes) words of one step."""
        drawn = stage.draw(np.random.default_rng(seed), self._n_tiles * LANES)
        return np.ascontiguousarray(drawn.reshape(self._n_tiles, LANES, -1).swapaxes(1, 2))

    def step(self, stage: Stage, tiles: Ids, pace: float) -> float:
        """Take one step at `pace` times the stage's rate, and return the mean loss of a pair."""
        table, width, threads = self.state[0], self.state.shape[2], self._workers.threads
        if self._gradients.shape[:-1] != tiles.shape:
            self._gradients = aligned_zeros(*tiles.shape, width)
        gradients = self._gradients
        form = constants(self._shape), constant(self._on_axis)

        def differentiate(piece: tuple[int, int]) -> float:
            part = slice(*piece)
            scratch = Scratch.of(tiles.shape[1], width, len(stage.plan))
            job = tiles[part], stage.plan, stage.objective
            return tile_gradients(table, self._teacher, *job, gradients[part], scratch, *form)

        loss = sum(self._workers.map(differentiate, ranges(len(tiles), -(-len(tiles) // threads))))
        if not np.isfinite(loss):
            raise diverged()
        rates, floors, ceilings = self._limits
        update = tiles.ravel(), gradients.reshape(-1, width), rates * np.float32(stage.rate * pace)
        self._workers.run(
            lambda part: descend(self.state, *update, floors, ceilings, part, threads),
            range(threads),
        )
        return loss / self.pairs_a_step(stage)


def _limits(shape: Shape, on_axis: bool, width: int) -> Floats:
    """Three rows: each parameter's rate, floor and ceiling."""
    if on_axis:
        layers = [*_PEAK * (shape.n_layers - 1), *_AXIS]
        point = [_LOCATION_ON_AXIS] * shape.dim + [_WEIGHT_ON_AXIS]
    else:
        layers = [_LAYER] * (2 * shape.dim + 1) * shape.n_layers
        point = [_LOCATION] * shape.dim + [_WEIGHT]
    padding = [(0, 0, 0)] * (width - shape.size)
    return np.array([*layers, *point * shape.n_locations, *padding], np.float32).T.copy()


def diverged() -> WordfieldError:
    return WordfieldError(
        "Training diverged, so nothing was saved. Try another seed, or fewer layers."
    )
