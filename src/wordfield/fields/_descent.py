"""One step of gradient descent, on threads.

Gradients come from frozen parameters and are applied in a fixed order, so the result does not
depend on the number of threads.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from .._compile import aligned_zeros
from .._errors import WordfieldError
from .._lanes import LANES, constant
from .._workers import Workers
from ._shape import Floats, Shape
from .kernels import _peak_axis
from .kernels._blocks import constants, padded
from .kernels._training import Ids, Objective, Scratch, descend, set_gradients, teacher_table

Draw = Callable[[np.random.Generator, int], Ids]  # n sets of words, to fill a plan's slots

_FREE = np.inf
# Each kind of parameter's rate, floor and ceiling. Narrowness is bounded, to keep peaks wide.
_LAYER, _LOCATION, _WEIGHT = (0.2, -_FREE, _FREE), (0.07, -_FREE, _FREE), (0.015, 0, _FREE)
_LOCATION_ON_AXIS, _WEIGHT_ON_AXIS = (0.5, -_FREE, _FREE), (0.037, 0, _FREE)
_NARROWNESS, _PLACE, _DIRECTION = (0.2, 0.3, 2), (0.2, -_FREE, _FREE), (0.017, -_FREE, _FREE)
_PEAK = _peak_axis.AxisPeak(
    _NARROWNESS, (0.2, -1, 1), _PLACE, height=(1.5, 0, _FREE), level=(0.07, -_FREE, _FREE)
)
_AXIS = _peak_axis.PeakAxis(_PLACE, _PLACE, _DIRECTION, _DIRECTION, _NARROWNESS)


@dataclass(frozen=True)
class Stage:
    name: str
    objective: Objective
    plan: Ids
    draw: Draw


class Descent:
    """The parameters and the optimiser's memory of them, with a blank word at the end.

    `rows` come from the spectral start of the `teacher`, or without one from the random start.
    """

    def __init__(
        self, shape: Shape, rows: Floats, teacher: Floats | None, workers: Workers
    ) -> None:
        self._shape, self._workers = shape, workers
        self.on_axis = teacher is not None and _peak_axis.fits(shape)
        table = padded(shape, np.concatenate([rows, rows[:1]]))
        self.state = aligned_zeros(2, *table.shape)
        self.state[0] = table
        self._teacher = teacher_table(rows[:, :0] if teacher is None else teacher)
        self._limits = _limits(shape, self.on_axis, table.shape[1])
        self._memory: tuple[Floats, Floats, list[Scratch]] | None = None

    @property
    def rows(self) -> Floats:
        """A view of the words' parameters, in the form that they are trained in."""
        return self.state[0, :-1, : self._shape.size]

    def learn(self, stage: Stage, steps: Iterable[tuple[Ids, float]]) -> float:
        """Take steps, each on some sets of words and at some share of the full rates.

        Returns the mean loss of a pair in the last.
        """
        *_, loss = (self._step(stage, sets, pace) for sets, pace in steps)
        return loss

    def _step(self, stage: Stage, sets: Ids, pace: float) -> float:
        (n, slots), width, parts = sets.shape, self.state.shape[2], self._workers.threads
        if self._memory is None:
            scratch = [Scratch.of(self._shape, slots, width) for _ in range(parts)]
            self._memory = aligned_zeros(n, slots, width), aligned_zeros(n), scratch
        gradients, losses, scratch = self._memory
        form = constants(self._shape), constant(self.on_axis)
        edges = [LANES * (n // LANES * part // parts) for part in range(parts + 1)]

        def differentiate(part: int) -> None:
            own = slice(edges[part], edges[part + 1])
            job = sets[own], stage.plan, stage.objective, gradients[own], losses[own]
            set_gradients(self.state[0], self._teacher, *job, scratch[part], *form)

        self._workers.together(differentiate)
        loss = float(losses.sum()) / (n * len(stage.plan))
        if not np.isfinite(loss):
            raise diverged()
        update = sets.ravel(), gradients.reshape(-1, width), self._limits, np.float32(pace)
        self._workers.together(lambda part: descend(self.state, *update, part, parts))
        return loss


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
