"""Vector code for blocks of words: a word to a lane and a parameter to a vector."""

from collections.abc import Callable, Iterator
from typing import Any

from ..._compile import LINE, aligned_zeros
from ..._lanes import LANES, Lanes, Memory, constant, emitted, transpose
from .._shape import Floats, Shape
from ._formulas import QUERY_TERMS, Layer, LayerPass, forward, planar


def constants(shape: Shape) -> tuple[tuple[bool, ...], ...]:
    """A shape in the form that the functions below take it."""
    return constant(shape.dim), constant(shape.n_layers), constant(shape.n_locations)


def padded(shape: Shape, rows: Floats) -> Floats:
    """A copy of the rows as a table for `gather`: each is a whole number of cache lines long."""
    table = aligned_zeros(len(rows), _width(shape))
    table[:, : shape.size] = rows[:, : shape.size]
    return table


def layers_of(block: Memory, dim: int, n_layers: int) -> list[Layer]:
    size = 2 * dim + 1
    rows = [[block[size * layer + i] for i in range(size)] for layer in range(n_layers)]
    return [Layer(row[:dim], row[dim:-1], row[-1]) for row in rows]


def location(block: Memory, k: Any, dim: int, n_layers: int) -> Memory:
    return block.at((2 * dim + 1) * n_layers).at(k, dim + 1)


def _width(shape: Shape) -> int:
    return LINE * -(-shape.size // LINE)


def _squares(*shape: int) -> tuple[int, int]:
    """The vectors that a row's parameters take, and those that it takes with its padding."""
    return -(-Shape(*shape).size // LANES), _width(Shape(*shape)) // LANES


@emitted
def gather(block: Memory, table: Memory, words: Callable[[int], Any], *shape: int) -> None:
    """Fill a block from rows of the table, one for each lane."""
    used, n = _squares(*shape)
    with block.loop(used) as square:
        rows = [table.at(words(lane), n).at(square)[0] for lane in range(LANES)]
        for i, column in enumerate(transpose(rows)):
            block.at(square, LANES)[i] = column


@emitted
def scatter(table: Memory, rows: Callable[[int], Any], block: Memory, *shape: int) -> None:
    """Turn a block back into rows of a table, and leave it zero."""
    used, n = _squares(*shape)
    with block.loop(used) as square:
        part = block.at(square, LANES)
        for lane, row in enumerate(transpose([part[i] for i in range(LANES)])):
            table.at(rows(lane), n).at(square)[0] = row
            part[lane] = 0.0


def steps_of(
    function: Memory, measure: Memory, terms: int, dim: int, n_layers: int, count: int
) -> Iterator[tuple[Any, list[LayerPass]]]:
    """Loop over the measure's locations k, with each one's steps through the function's layers.

    A point's tanh must wait for the one before, and each ends in a slow division. So they are all
    found first, a layer at a time, when the processor can work on several points at once.
    """
    tape = function.temporary(count * n_layers * (dim + 1))

    def visit(k: Any, layer: int) -> tuple[Memory, list[Lanes]]:
        """Where a layer's input and tanh are kept, and that input."""
        place = tape.at(k, n_layers * (dim + 1)).at(layer, dim + 1)
        source = place if layer else location(measure, k, dim, n_layers)
        return place, [source[i] for i in range(dim)]

    for at, layer in enumerate(layers_of(function, dim, n_layers)):
        with tape.loop(count) as k:
            place, x = visit(k, at)
            place[dim], moved = planar(layer, x, terms)
            place.at(dim + 1).write(moved if at + 1 < n_layers else [])
    with tape.loop(count) as k:
        path = [(x, place[dim]) for place, x in (visit(k, at) for at in range(n_layers))]
        yield k, list(forward(layers_of(function, dim, n_layers), path))


@emitted
def two_way_integral(
    out: Memory, a: Memory, b: Memory, dim: int, n_layers: int, count: int
) -> None:
    """out = the integral of f_a over mu_b, plus that of f_b over mu_a."""
    out[0] = 0.0
    for function, measure in ((a, b), (b, a)):
        for k, steps in steps_of(function, measure, QUERY_TERMS, dim, n_layers, count):
            weight = location(measure, k, dim, n_layers)[dim]
            out[0] = out[0] + weight * (steps[-1].trace * (-1 / dim))
