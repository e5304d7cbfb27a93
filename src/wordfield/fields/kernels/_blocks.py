"""Vector code for blocks: sixteen words, a word to a lane and a parameter to a vector."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Any

from .._shape import Floats, Shape
from ._formulas import QUERY_TERMS, TRAINING_TERMS, Layer, Step, Vector, backward, forward, planar
from ._lanes import LANES, Lanes, Memory, aligned_zeros, constant, emitted, transpose
from ._peak_axis import AxisPeak, PeakAxis, finished, locate, normalised, respond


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


def _store(block: Memory, rows: Iterable[Vector]) -> None:
    for i, value in enumerate(chain.from_iterable(rows)):
        block[i] = value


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


def _steps(
    function: Memory, measure: Memory, terms: int, dim: int, n_layers: int, count: int
) -> Iterator[tuple[Any, list[Step]]]:
    """Loop over the measure's locations k, with each one's steps through the function's layers.

    A point's tanh must wait for the one before, and each ends in a slow division. So they are all
    found first, a layer at a time, when the processor can work on several points at once.
    """
    tape = function.temporary(count * n_layers * (dim + 1))

    def visit(k: Any, layer: int) -> tuple[Memory, list[Lanes]]:
        """Where a layer's input and tanh are kept, and that input."""
        place = tape.at(k, n_layers * (dim + 1)).at(layer, dim + 1)
        source = place if layer else _location(measure, k, dim, n_layers)
        return place, [source[i] for i in range(dim)]

    for at, layer in enumerate(_layers(function, dim, n_layers)):
        with tape.loop(count) as k:
            place, x = visit(k, at)
            place[dim], moved = planar(layer, x, terms)
            _store(place.at(dim + 1), [moved] if at + 1 < n_layers else [])
    with tape.loop(count) as k:
        path = [(x, place[dim]) for place, x in (visit(k, at) for at in range(n_layers))]
        yield k, list(forward(_layers(function, dim, n_layers), path))


@emitted
def similarity(out: Memory, a: Memory, b: Memory, dim: int, n_layers: int, count: int) -> None:
    """out = the integral of f_a over mu_b, plus that of f_b over mu_a."""
    out[0] = 0.0
    for function, measure in ((a, b), (b, a)):
        for k, steps in _steps(function, measure, QUERY_TERMS, dim, n_layers, count):
            weight = _location(measure, k, dim, n_layers)[dim]
            out[0] = out[0] + weight * (steps[-1].trace * (-1 / dim))


@emitted
def similarity_and_slopes(
    out: Memory, slopes: Memory, a: Memory, b: Memory, on_axis: int, *shape: int
) -> None:
    """As `similarity`, with its derivatives by a and by b in the two halves of `slopes`.

    If `on_axis`, the blocks hold peaks and a peak axis in place of layers.
    """
    dim, n_layers, _ = shape
    by_a, by_b = slopes, slopes.at(Shape(*shape).size)
    out[0] = 0.0
    for function, measure, by_function, by_measure in ((a, b, by_a, by_b), (b, a, by_b, by_a)):
        _store(by_function, [[0.0] * (2 * dim + 1)] * n_layers)
        integral = _axis_integral if on_axis else _integral
        integral(out, function, measure, by_function, by_measure, *shape)


def _integral(
    out: Memory,
    function: Memory,
    measure: Memory,
    by_function: Memory,
    by_measure: Memory,
    *shape: int,
) -> None:
    dim, n_layers, _ = shape
    for k, steps in _steps(function, measure, TRAINING_TERMS, *shape):
        point, by_point = (_location(block, k, dim, n_layers) for block in (measure, by_measure))
        f = by_point[dim] = steps[-1].trace * (-1 / dim)
        out[0] = out[0] + point[dim] * f
        layers, sums = (_layers(block, dim, n_layers) for block in (function, by_function))
        returns = backward(layers, steps, point[dim] * (-1 / dim), sums)
        for at, (by, by_x) in zip(reversed(range(n_layers)), returns, strict=True):
            _store(by_function.at(at, 2 * dim + 1), [by.v, by.u, [by.b]])
            _store(by_point, [by_x] if at == 0 else [])


def _axis_integral(
    out: Memory,
    function: Memory,
    measure: Memory,
    by_function: Memory,
    by_measure: Memory,
    *shape: int,
) -> None:
    dim, n_layers, count = shape

    def rows(block: Memory) -> list[Vector]:
        return [[*v, *u, b] for v, u, b in _layers(block, dim, n_layers)]

    def peaks() -> list[AxisPeak]:
        return [AxisPeak(*row) for row in rows(function)[:-1]]

    axis, factor = normalised(PeakAxis(*rows(function)[-1]))
    # In two short loops the processor overlaps one point with the next, as it cannot in a long one.
    size = n_layers + 2
    tape = out.temporary(count * size)
    with out.loop(count) as k:
        point = _location(measure, k, dim, n_layers)
        _store(tape.at(k, size), [locate(peaks(), axis, [point[0], point[1]])])
    with out.loop(count) as k:
        point, by_point = (_location(block, k, dim, n_layers) for block in (measure, by_measure))
        located, weight = [tape.at(k, size)[i] for i in range(size)], point[dim]
        rise, by_place, sums = respond(peaks(), axis, located, weight, rows(by_function))
        for at, total in enumerate(sums):
            _store(by_function.at(at, 2 * dim + 1), [total])
        _store(by_point, [by_place, [rise - 1.0]])
        out[0] = out[0] + weight * (rise - 1.0)
    _store(by_function, finished(peaks(), axis, factor, rows(by_function)))


@emitted
def accumulate(a: Memory, b: Memory, error: Memory, slopes: Memory, *shape: int) -> None:
    """Add error times each half of `slopes` to the gradient blocks a and b."""
    size, scale = Shape(*shape).size, error[0]
    for side, block in enumerate((a, b)):
        for i in range(size):
            block[i] = block[i] + scale * slopes[side * size + i]
