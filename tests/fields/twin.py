"""The training kernels in plain NumPy: too slow to use, but tests hold the two together."""

import numpy as np
from scipy.special import expit

from wordfield.fields._planar import two_way_integrals
from wordfield.fields._shape import Floats, Shape
from wordfield.fields.kernels._training import BARELY_RELATED, Ids, Objective

_TINY = 1e-30


def axis_integrals(shape: Shape, a: Floats, b: Floats) -> Floats:
    """`two_way_integrals` for rows of peaks and peak axes. `_peak_axis` explains the formula."""

    def integral(function: Floats, measure: Floats) -> Floats:
        *peaks, (x, y, dx, dy, thinness) = shape.layers(function).transpose(1, 2, 0)
        sx, sy = shape.locations(measure).T
        along = ((sx - x) * dx + (sy - y) * dy) / np.sqrt(dx**2 + dy**2)
        across = ((sy - y) * dx - (sx - x) * dy) / np.sqrt(dx**2 + dy**2)
        rises = sum(
            height / np.cosh(narrowness * (along - place) + slant * across) ** 2
            for narrowness, slant, place, height, _ in peaks
        )
        return ((rises / np.cosh(thinness * across) ** 2 - 1) * shape.weights(measure).T).sum(0)

    return integral(a, b) + integral(b, a)


def pair_losses(sims: Floats, cosines: Floats, labels: Ids, objective: Objective) -> Floats:
    """The loss of each pair. `sims` may be complex, for `gradients`."""
    slope, level, clip, share = map(float, objective)
    targets = slope * (cosines - level)
    if share == 0:
        errors = sims - targets
        huber = np.where(
            abs(errors.real) < clip,
            errors**2 / 2,
            clip * (errors * np.sign(errors.real) - clip / 2),
        )
        return np.where((cosines < BARELY_RELATED) & (errors.real < 0), huber / 2, huber)
    wanted = share * labels + (1 - share) * expit(targets)
    return np.log(1 + np.exp(sims)) - wanted * sims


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
    sims = (axis_integrals if on_axis else two_way_integrals)(shape, rows[first], rows[second])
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


def descend(
    state: Floats, words: Ids, gradients: Floats, rates: Floats, floors: Floats, ceilings: Floats
) -> None:
    """RMSprop on one word after another."""
    table, squares = state
    for word, g in zip(words, gradients, strict=True):
        squares[word] = 0.99 * squares[word] + g * g
        step = rates * g / np.sqrt(squares[word] + 1e-12)
        table[word] = np.clip(table[word] - step, floors, ceilings)
