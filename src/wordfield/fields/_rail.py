"""The form in which fields in the plane are trained: round peaks along one line, the rail.

On its own a layer adds a ridge of height -v.u / 2 to f, and ridges run across the whole plane.
With u at right angles to v it adds nothing, but where it crosses a later such layer the two add a
peak of height -(v'.u)(v.u') / 2. So the last layer is made the rail, with a very long u, and each
of the others a tie across it, with a very short one. With h = 1 - tanh^2, and a point's distances
`along` and `across` the rail from its origin,

    f = -1 + h(rail.narrowness across) sum of height h(narrowness (along - place) + slant across).

That leaves out how the ties' short u move the point, which changes f by about a hundredth of a
peak's height. Training uses this sum, at half the cost of the Jacobian. Its result is turned into
true layers, and every query is answered from those.

Ties and a rail take the slots of the layers' numbers.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ._formulas import TRAINING_TERMS, Number, Vector, dot, plus, tanhs
from ._shape import Floats, Shape

LEVER = 1000  # the length of the rail's u


class Tie(NamedTuple):
    narrowness: Number
    slant: Number
    place: Number
    height: Number
    spare: Number = 0.0


class Rail(NamedTuple):
    x: Number  # the origin
    y: Number
    dx: Number  # the direction
    dy: Number
    narrowness: Number


def fits(shape: Shape) -> bool:
    return shape.dim == 2 and shape.n_layers > 1


def normalised(rail: Rail) -> tuple[Rail, Number]:
    """The rail with a direction of length one, and the factor that made it so."""
    factor = 1.0 / (rail.dx * rail.dx + rail.dy * rail.dy) ** 0.5
    return rail._replace(dx=factor * rail.dx, dy=factor * rail.dy), factor


def locate(ties: Sequence[Tie], rail: Rail, point: Vector) -> Vector:
    """A point's `along` and `across`, and each layer's tanh there. The rail is `normalised`."""
    x, y = point[0] - rail.x, point[1] - rail.y
    along, across = x * rail.dx + y * rail.dy, y * rail.dx - x * rail.dy
    arguments = [tie.narrowness * (along - tie.place) + tie.slant * across for tie in ties]
    return [along, across, *tanhs([*arguments, rail.narrowness * across], TRAINING_TERMS)]


def respond(
    ties: Sequence[Tie], rail: Rail, located: Vector, weight: Number, sums: list[Vector]
) -> tuple[Number, Vector, list[Vector]]:
    """f + 1 at a `located` point, and the gradient of weight * f by the point.

    Last come `sums`, with this point's part added. `finished` makes them the gradient by the ties
    and the rail.
    """
    along, across, *ts, t = located
    *hs, h = [1.0 - each * each for each in (*ts, t)]
    rise = h * dot([tie.height for tie in ties], hs)
    # Each `pull` is the gradient by the argument of a tanh.
    scale, steep = weight * h, -2.0 * weight
    pull = steep * rise * t
    by_along, by_across, totals = 0.0, pull * rail.narrowness, []
    by_narrowness = sums[-1][4] + pull * across
    steep = steep * h
    for tie, t, h, total in zip(ties, ts, hs, sums, strict=False):
        pull = steep * (tie.height * t) * h
        by_along, by_across = by_along + pull * tie.narrowness, by_across + pull * tie.slant
        totals.append([*plus(total[:3], pull, [along, across, 1.0]), total[3] + scale * h])
    by_point = [by_along * rail.dx - by_across * rail.dy, by_along * rail.dy + by_across * rail.dx]
    torque = sums[-1][2] + by_along * across - by_across * along
    by_origin = plus(sums[-1][:2], -1.0, by_point)
    return rise, by_point, [*totals, [*by_origin, torque, sums[-1][3], by_narrowness]]


def finished(ties: Sequence[Tie], rail: Rail, factor: Number, sums: list[Vector]) -> list[Vector]:
    by_ties = [
        Tie(total[0] - total[2] * tie.place, total[1], 0.0 - total[2] * tie.narrowness, total[3])
        for tie, total in zip(ties, sums, strict=False)
    ]
    x, y, torque, _, by_narrowness = sums[-1]
    turn = torque * factor
    return [*by_ties, Rail(x, y, 0.0 - turn * rail.dy, turn * rail.dx, by_narrowness)]


def as_layers(shape: Shape, rows: Floats) -> Floats:
    """The same words with true layers in place of their ties and rails."""
    *ties, last = shape.layers(rows).astype(np.float64).transpose(1, 2, 0)
    rail, _ = normalised(Rail(*last))
    origin = [rail.x, rail.y]
    along, across = np.array([rail.dx, rail.dy]), np.array([-rail.dy, rail.dx])
    layers = []
    for narrowness, slant, place, height, _ in ties:
        v = narrowness * along + slant * across
        u = 2 * height / (LEVER * narrowness * rail.narrowness) * across
        layers.append([*v, *u, -dot(v, origin) - narrowness * place])
    v = rail.narrowness * across
    layers.append([*v, *(-LEVER * along), -dot(v, origin)])
    result = rows.copy()
    shape.layers(result)[:] = np.transpose(layers, (2, 0, 1))
    return result
