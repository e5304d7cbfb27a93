"""Vector code for one pair of blocks in training: their `sim`, and then its gradient.

`on_axis` is 1 if the blocks hold peaks and a peak axis, and 0 if they hold layers. What the
gradient needs from `pair_sim` waits on a tape until the error is known.
"""

import math
from typing import Any

from ..._lanes import Lanes, Memory, emitted
from .._shape import Shape
from ._blocks import layers_of, location, steps_of
from ._formulas import TRAINING_TERMS, Vector, backward, dot, plus
from ._peak_axis import (
    BELL,
    LEVEL,
    STEEPNESS,
    ZeroLine,
    by_parameters,
    falloffs,
    lines,
    named,
    responses,
)

_LINE = 6  # a `ZeroLine`, and the gradient of f by the point for each unit of its slope
_LIGHTEST = 1e-6  # what a weight of zero is taken for, so that it still has a gradient


def scratch_sizes(shape: Shape) -> tuple[int, int]:
    """The vectors in a word's `prepared` form, and on a pair's tape."""
    n_layers, count = shape.n_layers, shape.n_locations
    return _LINE * n_layers + count + 1, 2 * max(shape.size, 2 * n_layers * (count + 1))


def _rows(block: Memory, n_layers: int) -> list[Vector]:
    return [block.at(layer, 5).read(5) for layer in range(n_layers)]


def _weight(block: Memory, k: Any, n_layers: int) -> Lanes:
    return location(block, k, 2, n_layers)[2].clip(_LIGHTEST, math.inf)


@emitted
def prepare(prepared: Memory, block: Memory, on_axis: int, *shape: int) -> None:
    """What all of a word's pairs share: its lines, its level, and its weights' fourth roots."""
    if not on_axis:
        return
    _, n_layers, count = shape
    for at, line in enumerate(lines(*named(_rows(block, n_layers)))):
        prepared.at(at, _LINE).write(line, [each * (STEEPNESS * line.height) for each in line[:2]])
    level = prepared.at(n_layers, _LINE)
    level[0] = block[LEVEL]
    with block.loop(count) as k:
        level.at(k)[1] = BELL**2 * (_weight(block, k, n_layers) ** 0.5) ** 0.5


@emitted
def finish(gradient: Memory, block: Memory, on_axis: int, *shape: int) -> None:
    """Turn the sums that `pair_gradient` left into the gradient by the parameters."""
    if not on_axis:
        return
    dim, n_layers, count = shape
    sums = [ZeroLine(*row[:4]) for row in _rows(gradient, n_layers)]
    by_level = gradient[LEVEL]
    gradient.write(*by_parameters(*named(_rows(block, n_layers)), sums))
    gradient[LEVEL] = by_level
    with block.loop(count) as k:
        by_point = location(gradient, k, dim, n_layers)
        by_point[dim] = by_point[dim] / _weight(block, k, n_layers)


@emitted
def pair_sim(
    out: Memory,
    tape: Memory,
    a: Memory,
    b: Memory,
    prepared_a: Memory,
    prepared_b: Memory,
    on_axis: int,
    *shape: int,
) -> None:
    """out = the integral of f_a over mu_b, plus that of f_b over mu_a."""
    total, half = out.temporary(1), scratch_sizes(Shape(*shape))[1] // 2
    tapes = tape, tape.at(half)
    if on_axis:
        total[0] = 0.0 - (prepared_a[_LINE * shape[1]] + prepared_b[_LINE * shape[1]])
        _axis_integral(total, tapes[0], prepared_a, b, prepared_b, *shape)
        _axis_integral(total, tapes[1], prepared_b, a, prepared_a, *shape)
    else:
        total[0] = 0.0
        _integral(total, a, b, *tapes, *shape)
        _integral(total, b, a, *tapes[::-1], *shape)
    out[0] = total[0]


@emitted
def pair_gradient(
    by_a: Memory,
    by_b: Memory,
    error: Memory,
    tape: Memory,
    a: Memory,
    b: Memory,
    prepared_a: Memory,
    prepared_b: Memory,
    on_axis: int,
    *shape: int,
) -> None:
    """Add the error times the gradient of the last `pair_sim` to the blocks `by_a` and `by_b`."""
    scale, half = error[0], scratch_sizes(Shape(*shape))[1] // 2
    sides = (tape, by_a, by_b, prepared_a, b)
    others = (tape.at(half), by_b, by_a, prepared_b, a)
    for side, by_function, by_measure, function, measure in (sides, others):
        if on_axis:
            by_function[LEVEL] = by_function[LEVEL] - scale
            _axis_gradient(by_function, by_measure, scale, side, function, measure, *shape)
        else:
            size = Shape(*shape).size
            by_function.write(by_function[i] + scale * side[i] for i in range(size))


def _integral(
    out: Memory,
    function: Memory,
    measure: Memory,
    by_function: Memory,
    by_measure: Memory,
    *shape: int,
) -> None:
    """Add the integral to `out`, and write its derivatives."""
    dim, n_layers, _ = shape
    by_function.write([0.0] * (2 * dim + 1) * n_layers)
    for k, steps in steps_of(function, measure, TRAINING_TERMS, *shape):
        point, by_point = (location(block, k, dim, n_layers) for block in (measure, by_measure))
        f = by_point[dim] = steps[-1].trace * (-1 / dim)
        out[0] = out[0] + point[dim] * f
        layers, sums = (layers_of(block, dim, n_layers) for block in (function, by_function))
        returns = backward(layers, steps, point[dim] * (-1 / dim), sums)
        for at, (by, by_x) in zip(reversed(range(n_layers)), returns, strict=True):
            by_function.at(at, 2 * dim + 1).write(by.v, by.u, [by.b])
            by_point.write(by_x if at == 0 else [])


def _axis_integral(
    out: Memory, tape: Memory, function: Memory, measure: Memory, prepared: Memory, *shape: int
) -> None:
    """Add the integral of f + 1 to `out`. The tape gets each point's slopes and its share of the
    integral, and then the sums of the slopes and of the peaks' parts.

    In one loop a point's chain of operations would be too long for the next point's to overlap it.
    """
    dim, n_layers, count = shape
    size = 2 * n_layers - 1
    with tape.loop(count) as k:
        own = [ZeroLine(*function.at(at, _LINE).read(4)) for at in range(n_layers)]
        point, root = location(measure, k, dim, n_layers).read(2), prepared.at(n_layers, _LINE)
        tape.at(k, size).write(*falloffs(own, point, root.at(k)[1]))
    heights, sums = [function.at(at, _LINE)[3] for at in range(n_layers - 1)], tape.temporary(size)
    sums.write([0.0] * size)
    with tape.loop(count) as k:
        kept = tape.at(k, size).read(size)
        slopes, parts, rise = responses(heights, kept[:n_layers], kept[n_layers:])
        tape.at(k, size).write(slopes, [rise])
        sums.write(plus(sums.read(size), 1, [*slopes, *parts]))
    tape.at(count, size).write(sums.read(size))
    out[0] = out[0] + dot(heights, sums.read(size)[n_layers:])


def _axis_gradient(
    by_function: Memory,
    by_measure: Memory,
    scale: Lanes,
    tape: Memory,
    function: Memory,
    measure: Memory,
    *shape: int,
) -> None:
    dim, n_layers, count = shape
    size, moments = 2 * n_layers - 1, tape.temporary(2 * n_layers)
    moments.write([0.0] * 2 * n_layers)
    with tape.loop(count) as k:
        *slopes, rise = tape.at(k, size).read(n_layers + 1)
        point, by_point = (location(block, k, dim, n_layers) for block in (measure, by_measure))
        for at, slope in enumerate(slopes):
            moments.at(at, 2).write(plus(moments.at(at, 2).read(2), slope, point.read(2)))
        steepness = [[function.at(at, _LINE)[4 + i] for at in range(n_layers)] for i in range(dim)]
        uphill = [dot(slopes, column) for column in steepness]
        by_point.write(plus(by_point.read(3), scale, [*uphill, rise]))
    for at in range(n_layers):
        sums = [*moments.at(at, 2).read(2), *tape.at(count, size).read(size)[at::n_layers]]
        by_function.at(at, 5).write(plus(by_function.at(at, 5).read(len(sums)), scale, sums))
