"""The form in which fields in the plane are trained: round peaks along one line, the peak axis.

On its own a layer adds a ridge of height -v.u / 2 to f, and ridges run across the whole plane.
With u at right angles to v it adds nothing, but where it crosses a later such layer the two add a
peak of height -(v'.u)(v.u') / 2. So the last layer is the axis, with a very long u, and each
of the others crosses it with a very short one. With h = 1 - tanh^2, and a point's distances
`along` and `across` the axis from its origin,

    f = -1 + h(axis.narrowness across) sum of height h(narrowness (along - place) + slant across).

That leaves out how the short u move the point, which changes f by about a hundredth of a
peak's height. Training uses this sum, at half the cost of the Jacobian. Its result is turned into
true layers, and every query is answered from those.

Peaks and a peak axis take the slots of the layers' numbers.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .._shape import Floats, Shape
from ._formulas import TRAINING_TERMS, Number, Vector, dot, plus, tanhs

LEVER = 1000  # the length of the axis's u


class AxisPeak(NamedTuple):
    narrowness: Number
    slant: Number
    place: Number
    height: Number
    spare: Number = 0.0


class PeakAxis(NamedTuple):
    x: Number  # the origin
    y: Number
    dx: Number  # the direction
    dy: Number
    narrowness: Number


def fits(shape: Shape) -> bool:
    return shape.dim == 2 and shape.n_layers > 1


def normalised(axis: PeakAxis) -> tuple[PeakAxis, Number]:
    """The axis with a direction of length one, and the factor that made it so."""
    factor = 1.0 / (axis.dx * axis.dx + axis.dy * axis.dy) ** 0.5
    return axis._replace(dx=factor * axis.dx, dy=factor * axis.dy), factor


def locate(peaks: Sequence[AxisPeak], axis: PeakAxis, point: Vector) -> Vector:
    """A point's `along` and `across`, and each layer's tanh there. The axis is `normalised`."""
    x, y = point[0] - axis.x, point[1] - axis.y
    along, across = x * axis.dx + y * axis.dy, y * axis.dx - x * axis.dy
    arguments = [peak.narrowness * (along - peak.place) + peak.slant * across for peak in peaks]
    return [along, across, *tanhs([*arguments, axis.narrowness * across], TRAINING_TERMS)]


def respond(
    peaks: Sequence[AxisPeak], axis: PeakAxis, located: Vector, weight: Number, sums: list[Vector]
) -> tuple[Number, Vector, list[Vector]]:
    """f + 1 at a `located` point, and the gradient of weight * f by the point.

    Last come `sums`, with this point's part added. `finished` makes them the gradient by the peaks
    and the axis.
    """
    along, across, *ts, t = located
    *hs, h = [1.0 - each * each for each in (*ts, t)]
    rise = h * dot([peak.height for peak in peaks], hs)
    # Each `pull` is the gradient by the argument of a tanh.
    scale, steep = weight * h, -2.0 * weight
    pull = steep * rise * t
    by_along, by_across, totals = 0.0, pull * axis.narrowness, []
    by_narrowness = sums[-1][4] + pull * across
    steep = steep * h
    for peak, t, h, total in zip(peaks, ts, hs, sums, strict=False):
        pull = steep * (peak.height * t) * h
        by_along, by_across = by_along + pull * peak.narrowness, by_across + pull * peak.slant
        totals.append([*plus(total[:3], pull, [along, across, 1.0]), total[3] + scale * h])
    by_point = [by_along * axis.dx - by_across * axis.dy, by_along * axis.dy + by_across * axis.dx]
    torque = sums[-1][2] + by_along * across - by_across * along
    by_origin = plus(sums[-1][:2], -1.0, by_point)
    return rise, by_point, [*totals, [*by_origin, torque, sums[-1][3], by_narrowness]]


def finished(
    peaks: Sequence[AxisPeak], axis: PeakAxis, factor: Number, sums: list[Vector]
) -> list[Vector]:
    by_peaks = [
        AxisPeak(by[0] - by[2] * peak.place, by[1], 0.0 - by[2] * peak.narrowness, by[3])
        for peak, by in zip(peaks, sums, strict=False)
    ]
    x, y, torque, _, by_narrowness = sums[-1]
    turn = torque * factor
    return [*by_peaks, PeakAxis(x, y, 0.0 - turn * axis.dy, turn * axis.dx, by_narrowness)]


def as_layers(shape: Shape, rows: Floats) -> Floats:
    """The same words with true layers in place of their peaks and peak axes."""
    *peaks, last = shape.layers(rows).astype(np.float64).transpose(1, 2, 0)
    axis, _ = normalised(PeakAxis(*last))
    origin = [axis.x, axis.y]
    along, across = np.array([axis.dx, axis.dy]), np.array([-axis.dy, axis.dx])
    layers = []
    for narrowness, slant, place, height, _ in peaks:
        v = narrowness * along + slant * across
        u = 2 * height / (LEVER * narrowness * axis.narrowness) * across
        layers.append([*v, *u, -dot(v, origin) - narrowness * place])
    v = axis.narrowness * across
    layers.append([*v, *(-LEVER * along), -dot(v, origin)])
    result = rows.copy()
    shape.layers(result)[:] = np.transpose(layers, (2, 0, 1))
    return result
