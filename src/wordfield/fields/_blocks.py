"""Vector code for blocks: sixteen words, a word to a lane and a parameter to a vector."""

from collections.abc import Callable
from typing import Any

from ._formulas import QUERY_TERMS, TRAINING_TERMS, Layer, backward, forward
from ._lanes import LANES, Memory, aligned_zeros, constant, emitted, transpose
from ._shape import Floats, Shape


def constants(shape: Shape) -> tuple[tuple[bool, ...], ...]:
    """A shape in the form that the functions below take it."""
    return constant(shape.dim), constant(shape.n_layers), constant(shape.n_locations)


def padded(shape: Shape, rows: Floats) -> Floats:
    """A copy of the rows as a table for `gather`: each is a whole number of vectors long."""
    table = aligned_zeros(len(rows), LANES * -(-shape.size // LANES))
    table[:, : shape.size] = rows[:, : shape.size]
    return table


def _layers(block: Memory, dim: int, n_layers: int) -> list[Layer]:
    size = 2 * dim + 1
    rows = [[block[size * layer + i] for i in range(size)] for layer in range(n_layers)]
    return [Layer(row[:dim], row[dim:-1], row[-1]) for row in rows]


def _location(block: Memory, k: Any, dim: int, n_layers: int) -> Memory:
    return block.at((2 * dim + 1) * n_layers).at(k, dim + 1)


def _squares(*shape: int) -> int:
    return -(-Shape(*shape).size // LANES)


@emitted
def gather(block: Memory, table: Memory, words: Callable[[int], Any], *shape: int) -> None:
    """Fill a block from sixteen rows of the table."""
    n = _squares(*shape)
    with block.loop(n) as square:
        rows = [table.at(words(lane), n).at(square)[0] for lane in range(LANES)]
        for i, column in enumerate(transpose(rows)):
            block.at(square, LANES)[i] = column


@emitted
def spread(rows: Memory, block: Memory, *shape: int) -> None:
    """Turn a block back into sixteen rows, and leave it zero."""
    n = _squares(*shape)
    with block.loop(n) as square:
        part = block.at(square, LANES)
        for lane, row in enumerate(transpose([part[i] for i in range(LANES)])):
            rows.at(square)[lane * n] = row
            part[lane] = 0.0


@emitted
def similarity(out: Memory, a: Memory, b: Memory, dim: int, n_layers: int, count: int) -> None:
    """out = the integral of f_a over mu_b, plus that of f_b over mu_a."""
    out[0] = 0.0
    with out.loop(count) as k:
        points = [_location(block, k, dim, n_layers) for block in (b, a)]
        passes = [
            forward(_layers(block, dim, n_layers), [point[i] for i in range(dim)], QUERY_TERMS)
            for block, point in zip((a, b), points, strict=True)
        ]
        *_, last = zip(*passes, strict=True)
        traces = sum(point[dim] * step.trace for point, step in zip(points, last, strict=True))
        out[0] = out[0] + traces * (-1 / dim)


@emitted
def similarity_and_slopes(
    out: Memory, slopes: Memory, a: Memory, b: Memory, dim: int, n_layers: int, count: int
) -> None:
    """As `similarity`, with its derivatives by a and by b in the two halves of `slopes`.

    The two integrals advance a layer at a time, in turn, so that the processor has one to
    work on while the other waits for a division.
    """
    size = 2 * dim + 1
    by = [slopes, slopes.at(Shape(dim, n_layers, count).size)]
    out[0] = 0.0
    for i in range(size * n_layers):
        by[0][i] = by[1][i] = 0.0
    with out.loop(count) as k:
        points = [_location(block, k, dim, n_layers) for block in (b, a)]
        by_points = [_location(block, k, dim, n_layers) for block in by[::-1]]
        passes = [
            forward(_layers(block, dim, n_layers), [point[i] for i in range(dim)], TRAINING_TERMS)
            for block, point in zip((a, b), points, strict=True)
        ]
        steps = list(zip(*zip(*passes, strict=True), strict=True))
        returns = []
        for side, block in enumerate((a, b)):
            f = by_points[side][dim] = steps[side][-1].trace * (-1 / dim)
            out[0] = out[0] + points[side][dim] * f
            layers, sums = _layers(block, dim, n_layers), _layers(by[side], dim, n_layers)
            returns.append(backward(layers, steps[side], points[side][dim] * (-1 / dim), sums))
        for layer in reversed(range(n_layers)):
            for side in (0, 1):
                (by_v, by_u, by_b), by_x = next(returns[side])
                for i, value in enumerate([*by_v, *by_u, by_b]):
                    by[side][size * layer + i] = value
                for i, value in enumerate(by_x if layer == 0 else []):
                    by_points[side][i] = value


@emitted
def accumulate(a: Memory, b: Memory, error: Memory, slopes: Memory, *shape: int) -> None:
    """Add error times each half of `slopes` to the gradient blocks a and b."""
    size, scale = Shape(*shape).size, error[0]
    for side, block in enumerate((a, b)):
        for i in range(size):
            block[i] = block[i] + scale * slopes[side * size + i]
