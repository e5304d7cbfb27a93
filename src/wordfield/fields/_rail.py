"""The form in which fields in the plane are trained: round peaks along one line, the rail.

On its own a layer adds a ridge of height -v.u / 2 to f, and ridges run across the whole plane.
With u at right angles to v it adds nothing, but where it crosses a later such layer the two add a
peak of height -(v'.u)(v.u') / 2. So the last layer is made the rail, with a very long u, and each
of the others a tie across it, with a very short one. Then f = -1 + a peak for each tie.

With d along the rail, n across it, and x measured from the rail's origin:

    tie:   v.x + b = narrowness (d.x - place) + slant n.x,   u = 2 height n / LEVER
    rail:  v.x + b = narrowness n.x,                         u = -LEVER d

These numbers take the slots of the layers' own. The formulas serve NumPy arrays and `Lanes` alike.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ._formulas import Layer, Number, Vector, dot, plus
from ._shape import Floats, Shape

LEVER = 200.0


class Tie(NamedTuple):
    narrowness: Number
    slant: Number
    place: Number
    height: Number
    spare: Number = 0.0


class Rail(NamedTuple):
    x: Number  # the origin
    y: Number
    dx: Number  # the direction, of any length
    dy: Number
    narrowness: Number


def fits(shape: Shape) -> bool:
    return shape.dim == 2 and shape.n_layers > 1


def _frame(rail: Rail) -> tuple[Vector, Vector, Vector, Number]:
    """The origin, d, n, and one over the direction's length."""
    shrink = 1.0 / (rail.dx * rail.dx + rail.dy * rail.dy) ** 0.5
    d = [shrink * rail.dx, shrink * rail.dy]
    return [rail.x, rail.y], d, [0.0 - d[1], d[0]], shrink


def _times(scale: Number, vector: Vector) -> Vector:
    return [scale * x for x in vector]


def _cross(a: Vector, b: Vector) -> Number:
    return a[0] * b[1] - a[1] * b[0]


def layers_of(ties: Sequence[Tie], rail: Rail) -> list[Layer]:
    origin, d, n, _ = _frame(rail)
    layers = []
    for tie in ties:
        v = plus(_times(tie.narrowness, d), tie.slant, n)
        b = 0.0 - dot(v, origin, tie.narrowness * tie.place)
        layers.append(Layer(v, _times(tie.height * (2 / LEVER), n), b))
    v = _times(rail.narrowness, n)
    return [*layers, Layer(v, _times(-LEVER, d), 0.0 - dot(v, origin))]


def pulled_back(ties: Sequence[Tie], rail: Rail, by_layers: Sequence[Layer]) -> list[Vector]:
    """The chain rule: from a gradient by `layers_of`, the gradient by each tie and the rail."""
    origin, d, n, shrink = _frame(rail)
    by_origin: Vector = [0.0, 0.0]
    torque, by_v = 0.0, []
    for layer, by in zip(layers_of(ties, rail), by_layers, strict=True):
        by_v.append(plus(by.v, 0.0 - by.b, origin))
        by_origin = plus(by_origin, 0.0 - by.b, layer.v)
        torque = torque + _cross(layer.v, by_v[-1]) + _cross(layer.u, by.u)
    by_ties = [
        Tie(
            narrowness=dot(v, d) - by.b * tie.place,
            slant=dot(v, n),
            place=0.0 - by.b * tie.narrowness,
            height=dot(by.u, n) * (2 / LEVER),
        )
        for tie, by, v in zip(ties, by_layers, by_v, strict=False)
    ]
    return [*by_ties, [*by_origin, *_times(torque * shrink, n), dot(by_v[-1], n)]]


def as_layers(shape: Shape, rows: Floats) -> Floats:
    """The same words with true layers in place of their ties and rails."""
    *ties, rail = (shape.layers(rows) * np.float64(1)).transpose(1, 2, 0)
    layers = layers_of([Tie(*tie) for tie in ties], Rail(*rail))
    result = rows.copy()
    shape.layers(result)[:] = np.array([[*v, *u, b] for v, u, b in layers]).transpose(2, 0, 1)
    return result
