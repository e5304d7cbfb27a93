"""The form in which fields in the plane are trained: round peaks along one line, the peak axis.

On its own a layer adds a ridge of height -v.u / 2 to f, and ridges run across the whole plane.
With u at right angles to v it adds nothing, but where it crosses a later such layer the two add a
peak of height -(v'.u)(v.u') / 2. So the last layer is the axis, with a very long u, and each
of the others crosses it with a very short one. With h = 1 - tanh^2, and a point's distances
`along` and `across` the axis from its origin,

    f = -1 + h(axis.narrowness across) sum of height h(narrowness (along - place) + slant across).

Training uses this sum, with (1 + z^2 / BELL)^-4 for h(z), at a third of the cost of the Jacobian.
That, and leaving out how the short u move the point, change f by about a hundredth of a peak's
height. The result is turned into true layers, and every query is answered from those.

Peaks and a peak axis take the slots of the layers' numbers.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from .._shape import Floats, Shape
from ._formulas import Number, Vector, dot, plus

AXIS_LENGTH = 1000  # the length of the axis's u
LEVEL = 4  # where a word's level is in its row
BELL = 4.13
STEEPNESS = -8.0


class AxisPeak(NamedTuple):
    narrowness: Number
    slant: Number
    place: Number
    height: Number
    level: Number = 0.0  # the first peak's stands in for the word's level, and is then dropped


class PeakAxis(NamedTuple):
    x: Number  # the origin
    y: Number
    dx: Number  # the direction
    dy: Number
    narrowness: Number


class ZeroLine(NamedTuple):
    """z = (x, y).point + b, which is zero along the axis, or across it through a peak."""

    x: Number
    y: Number
    b: Number
    height: Number


def fits(shape: Shape) -> bool:
    return shape.dim == 2 and shape.n_layers > 1


def _frame(axis: PeakAxis) -> tuple[Vector, Vector, Number]:
    """The unit vectors along and across the axis, and the factor that made them so."""
    factor = 1.0 / (axis.dx * axis.dx + axis.dy * axis.dy) ** 0.5
    dx, dy = factor * axis.dx, factor * axis.dy
    return [dx, dy], [0.0 - dy, dx], factor


def lines(peaks: Sequence[AxisPeak], axis: PeakAxis) -> list[ZeroLine]:
    along, across, _ = _frame(axis)
    origin, result = [axis.x, axis.y], []
    for narrowness, slant, place, height, _ in peaks:
        v = plus([narrowness * each for each in along], slant, across)
        result.append(ZeroLine(v[0], v[1], 0.0 - dot(v, origin, narrowness * place), height))
    v = [axis.narrowness * each for each in across]
    return [*result, ZeroLine(v[0], v[1], 0.0 - dot(v, origin), 1.0)]


def layers(peaks: Sequence[AxisPeak], axis: PeakAxis) -> list[Vector]:
    """The true layers, each as [*v, *u, b]."""
    along, across, _ = _frame(axis)
    lengths = [
        2 * peak.height / (AXIS_LENGTH * peak.narrowness * axis.narrowness) for peak in peaks
    ]
    us = [
        *([size * each for each in across] for size in lengths),
        [-AXIS_LENGTH * x for x in along],
    ]
    return [[x, y, *u, b] for (x, y, b, _), u in zip(lines(peaks, axis), us, strict=True)]


def as_layers(shape: Shape, rows: Floats) -> Floats:
    """The same words with true layers in place of their peaks and peak axes."""
    result = rows.copy()
    true = layers(*named(shape.layers(rows).astype(np.float64).transpose(1, 2, 0)))
    shape.layers(result)[:] = np.transpose(true, (2, 0, 1))
    return result


def named(rows: Iterable[Vector]) -> tuple[list[AxisPeak], PeakAxis]:
    *peaks, axis = rows
    return [AxisPeak(*peak) for peak in peaks], PeakAxis(*axis)


def bell(z: Floats) -> Floats:
    """What training takes for h(z)."""
    square = np.square(BELL / (z * z + BELL))
    return square * square


def _reciprocals(values: Vector) -> Vector:
    """A division costs as much as several multiplications, so two values share one."""
    if len(values) < 2:
        return [1.0 / value for value in values]
    inverse = 1.0 / (values[0] * values[1])
    return [values[1] * inverse, values[0] * inverse, *_reciprocals(values[2:])]


def falloffs(lines: Sequence[ZeroLine], point: Vector, root: Number) -> tuple[Vector, Vector]:
    """With r = 1 / (z^2 + BELL) at a point: each line's z r, and each peak's part to the 1/4.

    `root` is BELL^2 times the fourth root of the point's weight, which thus costs nothing later.
    """
    zs = [dot(line[:2], point, line.b) for line in lines]
    rs = _reciprocals([z * z + BELL for z in zs])
    on_axis = rs[-1] * root
    return [z * r for z, r in zip(zs, rs, strict=True)], [r * on_axis for r in rs[:-1]]


def responses(heights: Vector, zrs: Vector, roots: Vector) -> tuple[Vector, Vector, Number]:
    """From `falloffs`, each times the weight: the lines' slopes, the peaks' parts, and f + 1.

    A part is for a height of one. The derivative of f by a line's z is STEEPNESS * height * slope.
    """
    parts = [square * square for square in (root * root for root in roots)]
    rise = dot(heights, parts)
    return [zr * part for zr, part in zip(zrs, [*parts, rise], strict=True)], parts, rise


def by_parameters(
    peaks: Sequence[AxisPeak], axis: PeakAxis, sums: Sequence[ZeroLine]
) -> list[Vector]:
    """The gradient by the peaks and the axis.

    For each line, `sums` has the weighted sums over points of slope * (x, y, 1), and of its part.
    """
    along, across, factor = _frame(axis)
    origin, torque, result = [axis.x, axis.y], 0.0, []
    by_origin: Vector = [0.0, 0.0]
    for line, total in zip(lines(peaks, axis), sums, strict=True):
        x, y, by_b = (each * (STEEPNESS * line.height) for each in total[:3])
        by_v = plus([x, y], 0.0 - by_b, origin)  # were the line turned about the origin
        by_origin = plus(by_origin, 0.0 - by_b, line[:2])
        torque = torque + (by_v[1] * line.x - by_v[0] * line.y)
        result.append((dot(by_v, along), dot(by_v, across), by_b, total.height))
    by_peaks = [
        AxisPeak(by_along - by_b * peak.place, by_across, 0.0 - by_b * peak.narrowness, by_height)
        for peak, (by_along, by_across, by_b, by_height) in zip(peaks, result, strict=False)
    ]
    turn = [torque * factor * each for each in across]
    return [*by_peaks, [*by_origin, *turn, result[-1][1]]]
