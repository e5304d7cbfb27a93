"""The training kernels in plain NumPy: too slow to use, but tests hold the two together."""

import numpy as np

from wordfield.fields._planar import two_way_integrals
from wordfield.fields._shape import Floats, Shape
from wordfield.fields.kernels._peak_axis import BELL, LEVEL
from wordfield.fields.kernels._training import BARELY_RELATED, Ids, Objective

_TINY = 1e-30


def axis_integrals(shape: Shape, a: Floats, b: Floats) -> Floats:
    """The two-way integral of f + 1, for rows of peaks and peak axes. See `_peak_axis`."""

    def bell(z: Floats) -> Floats:
        return (1 + z**2 / BELL) ** -4

    def integral(function: Floats, measure: Floats) -> Floats:
        *peaks, (x, y, dx, dy, thinness) = shape.layers(function).transpose(1, 2, 0)
        sx, sy = shape.locations(measure).T
        along = ((sx - x) * dx + (sy - y) * dy) / np.sqrt(dx**2 + dy**2)
        across = ((sy - y) * dx - (sx - x) * dy) / np.sqrt(dx**2 + dy**2)
        rises = sum(
            height * bell(narrowness * (along - place) + slant * across)
            for narrowness, slant, place, height, _ in peaks
        )
        return (rises * bell(thinness * across) * shape.weights(measure).T).sum(0)

    return integral(a, b) + integral(b, a)


def pair_losses(sims: Floats, cosines: Floats, labels: Ids, objective: Objective) -> Floats:
    """The loss of each pair. `sims` may be complex, for `gradients`."""
    slope, level, clip = map(float, objective)
    if not slope:
        return np.log(1 + np.exp(sims)) - labels * sims
    errors = sims - slope * (cosines - cosines**2 / 2 - level)
    beyond = clip * (errors * np.sign(errors.real) - clip / 2)
    huber = np.where(abs(errors.real) < clip, errors**2 / 2, beyond)
    return np.where((cosines < BARELY_RELATED) & (errors.real < 0), huber / 2, huber)


def loss(
    shape: Shape,
    rows: Floats,
    teacher: Floats,
    plan: Ids,
    objective: Objective,
    on_axis: bool,
) -> Floats:
    """The total loss of one set of words. `rows` and `teacher` have a row for each slot."""
    first, second, labels = plan.T
    a, b = rows[first], rows[second]
    if on_axis:
        sims = axis_integrals(shape, a, b) - a[:, LEVEL] - b[:, LEVEL]
    else:
        sims = two_way_integrals(shape, a, b)
    cosines = (teacher[first] * teacher[second]).sum(axis=1)
    return pair_losses(sims, cosines, labels, objective).sum()


def gradients(
    shape: Shape,
    rows: Floats,
    teacher: Floats,
    plan: Ids,
    objective: Objective,
    on_axis: bool,
) -> Floats:
    """The derivatives of `loss` by `rows`, by the complex step: f'(x) = Im f(x + ih) / h."""
    steps = np.eye(rows.size).reshape(-1, *rows.shape) * (1j * _TINY)
    losses = [loss(shape, rows + step, teacher, plan, objective, on_axis) for step in steps]
    return np.imag(losses).reshape(rows.shape) / _TINY


def descend(state: Floats, words: Ids, gradients: Floats, limits: Floats, pace: float) -> None:
    """RMSprop on the sum of each word's gradients."""
    (table, squares), (rates, floors, ceilings) = state, limits
    for word in set(words.tolist()):
        g = gradients[words == word].sum(axis=0)
        squares[word] = 0.99 * squares[word] + g * g
        step = pace * rates * g / np.sqrt(squares[word])
        table[word] = np.clip(table[word] - step, floors, ceilings)
