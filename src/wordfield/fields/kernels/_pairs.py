"""Vector code for one pair of blocks in training: their `sim`, and then its gradient.

`on_axis` is 1 if the blocks hold peaks and a peak axis, and 0 if they hold layers. What the
gradient needs from `compare` waits on a tape until the error is known.
"""

from .._shape import Shape
from ._blocks import layers_of, location, steps_of
from ._formulas import TRAINING_TERMS, Vector, backward, dot, plus
from ._lanes import Lanes, Memory, emitted
from ._peak_axis import LEVEL, STEEPNESS, Line, by_parameters, lines, named, respond

_LINE = 6  # a `Line`, and the gradient of f by the point for each unit of its slope
_LINES_AT_ONCE = 2  # the sums of more would not stay in registers


def scratch_sizes(shape: Shape) -> tuple[int, int]:
    """The vectors in a word's `prepared` form, and on a pair's tape."""
    n_layers, count = shape.n_layers, shape.n_locations
    return _LINE * n_layers + 2 * count + 1, 2 * max(shape.size, 2 * n_layers * count)


def _rows(block: Memory, n_layers: int) -> list[Vector]:
    return [block.at(layer, 5).read(5) for layer in range(n_layers)]


@emitted
def prepare(prepared: Memory, block: Memory, on_axis: int, *shape: int) -> None:
    """What all of a word's pairs share: its lines, its level, and weight times location."""
    if not on_axis:
        return
    dim, n_layers, count = shape
    for at, line in enumerate(lines(*named(_rows(block, n_layers)))):
        prepared.at(at, _LINE).write(line, [each * (STEEPNESS * line.height) for each in line[:2]])
    level = prepared.at(n_layers, _LINE)
    level[0] = block[LEVEL]
    with block.loop(count) as k:
        x, y, weight = location(block, k, dim, n_layers).read(3)
        level.at(1).at(k, 2).write([weight * x, weight * y])


@emitted
def finish(gradient: Memory, block: Memory, on_axis: int, *shape: int) -> None:
    """Turn the sums that `learn` left for each line into the gradient by the parameters."""
    if on_axis:
        sums = [Line(*row[:4]) for row in _rows(gradient, shape[1])]
        by_level = gradient[LEVEL]
        gradient.write(*by_parameters(*named(_rows(block, shape[1])), sums))
        gradient[LEVEL] = by_level


@emitted
def compare(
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
        _axis_integral(total, tapes[0], prepared_a, b, *shape)
        _axis_integral(total, tapes[1], prepared_b, a, *shape)
    else:
        total[0] = 0.0
        _integral(total, a, b, *tapes, *shape)
        _integral(total, b, a, *tapes[::-1], *shape)
    out[0] = total[0]


@emitted
def learn(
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
    """Add the error times the gradient of the last `compare` to the blocks `by_a` and `by_b`."""
    scale, half = error[0], scratch_sizes(Shape(*shape))[1] // 2
    sides = (tape, by_a, by_b, prepared_a, prepared_b, b)
    others = (tape.at(half), by_b, by_a, prepared_b, prepared_a, a)
    for side, by_function, by_measure, function, moments, measure in (sides, others):
        if on_axis:
            by_function[LEVEL] = by_function[LEVEL] - scale
            _by_lines(by_function, scale, side, measure, moments, *shape)
            _by_locations(by_measure, scale, side, function, measure, *shape)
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
    out: Memory, tape: Memory, function: Memory, measure: Memory, *shape: int
) -> None:
    """Add the integral of f + 1 to `out`. The tape gets each point's slopes, parts and f + 1."""
    dim, n_layers, count = shape
    with out.loop(count) as k:
        *point, weight = location(measure, k, dim, n_layers).read(3)
        own = [Line(*function.at(at, _LINE).read(4)) for at in range(n_layers)]
        rise, parts, slopes = respond(own, point)
        tape.at(k, 2 * n_layers).write(slopes, parts, [rise])
        out[0] = out[0] + weight * rise


def _by_lines(
    by_function: Memory, scale: Lanes, tape: Memory, measure: Memory, prepared: Memory, *shape: int
) -> None:
    dim, n_layers, count = shape
    for first in range(0, n_layers, _LINES_AT_ONCE):
        some = range(first, min(first + _LINES_AT_ONCE, n_layers))
        sums = {at: tape.temporary(4) for at in some}
        for total in sums.values():
            total.write([0.0] * 4)
        with tape.loop(count) as k:
            weight, kept = location(measure, k, dim, n_layers)[dim], tape.at(k, 2 * n_layers)
            moments = [*prepared.at(_LINE * n_layers + 1).at(k, 2).read(2), weight]
            for at, total in sums.items():
                part = [total[3] + kept[n_layers + at] * weight] if at + 1 < n_layers else []
                total.write(plus(total.read(3), kept[at], moments), part)
        for at, total in sums.items():
            row, size = by_function.at(at, 5), 4 if at + 1 < n_layers else 3
            row.write(plus(row.read(size), scale, total.read(size)))


def _by_locations(
    by_measure: Memory, scale: Lanes, tape: Memory, function: Memory, measure: Memory, *shape: int
) -> None:
    dim, n_layers, count = shape
    steepness = [[function.at(at, _LINE)[4 + i] for at in range(n_layers)] for i in range(dim)]
    with tape.loop(count) as k:
        kept, by_point = tape.at(k, 2 * n_layers), location(by_measure, k, dim, n_layers)
        uphill = [dot(kept.read(n_layers), column) for column in steepness]
        by_place = plus(by_point.read(2), scale * location(measure, k, dim, n_layers)[dim], uphill)
        by_point.write(by_place, [by_point[dim] + scale * kept[2 * n_layers - 1]])
