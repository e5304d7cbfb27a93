"""The field and its gradient at one point, written for any type with arithmetic.

The compiled kernels run these on `Lanes`. Vectors and matrices are plain lists.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.polynomial import Polynomial

Number = Any
Vector = Sequence[Number]

# Terms of tanh's continued fraction. The largest errors are 1e-4 and 4e-7.
TRAINING_TERMS, QUERY_TERMS = 7, 11


class Layer(NamedTuple):
    """Planar(x) = x + tanh(v.x + b) u. Its Jacobian is I + h u v', with h = 1 - tanh^2."""

    v: Vector
    u: Vector
    b: Number


class LayerPass(NamedTuple):
    """What the backward pass needs to know of a layer's forward pass."""

    x: Vector  # the layer's input
    jacobian: list[Vector]  # J, the product of the layers before
    t: Number  # tanh(v.x + b)
    h: Number
    hr: Vector  # h v'J
    trace: Number  # of the product up to and with this layer


def dot(a: Vector, b: Vector, start: Number = 0.0) -> Number:
    return sum((x * y for x, y in zip(a, b, strict=True)), start)


def plus(a: Vector, scale: Number, b: Vector) -> Vector:
    """a + scale * b"""
    return [x + scale * y for x, y in zip(a, b, strict=True)]


def _identity(dim: int) -> list[Vector]:
    return [[float(i == j) for j in range(dim)] for i in range(dim)]


@cache
def _tanh_fraction(terms: int) -> tuple[list[float], list[float], float]:
    """Lambert's x / (1 + x^2 / (3 + x^2 / (5 + ...))) as x p(x^2) / q(x^2), and the x at which
    it reaches 1."""
    p, q = Polynomial([0.0]), Polynomial([1.0])
    for odd in range(2 * terms - 1, 0, -2):
        p, q = q, odd * q + Polynomial([0, 1]) * p
    x = np.linspace(0, 12, 120_001)
    limit = x[np.argmax(x * p(x * x) >= q(x * x)) - 1]
    return (p.coef / p.coef[-1]).tolist(), (q.coef / p.coef[-1]).tolist(), float(limit)


def tanh(x: Number, terms: int) -> Number:
    *polynomials, limit = _tanh_fraction(terms)
    x = x.clip(-limit, limit)
    square = x * x
    values = []
    for coefficients in polynomials:
        value = coefficients[-1]
        for coefficient in coefficients[-2::-1]:
            value = value * square + coefficient
        values.append(value)
    return x * values[0] / values[1]


def planar(layer: Layer, x: Vector, terms: int) -> tuple[Number, Vector]:
    """tanh(v.x + b), and where the layer takes x."""
    t = tanh(dot(layer.v, x, layer.b), terms)
    return t, plus(x, t, layer.u)


def forward(layers: Sequence[Layer], path: Sequence[tuple[Vector, Number]]) -> Iterator[LayerPass]:
    """Carry the Jacobian along a point's path, which is each layer's input and tanh.

    f is -(the last trace) / D.
    """
    dim = len(layers[0].v)
    jacobian, trace = _identity(dim), float(dim)
    for (v, u, _), (x, t) in zip(layers, path, strict=True):
        h = 1.0 - t * t
        r = [dot(v, column) for column in zip(*jacobian, strict=True)]
        hr = [h * r_j for r_j in r]
        trace = dot(hr, u, trace)
        yield LayerPass(x, jacobian, t, h, hr, trace)
        jacobian = [plus(row, u_i, hr) for row, u_i in zip(jacobian, u, strict=True)]


def backward(
    layers: Sequence[Layer], steps: Sequence[LayerPass], scale: Number, sums: Sequence[Layer]
) -> Iterator[tuple[Layer, Vector]]:
    """Differentiate scale * trace, last layer first.

    Yields each layer's gradient added to its entry of `sums`, and the gradient by its input.
    """
    dim = len(steps[0].x)
    by_x: Vector = [0.0] * dim
    by_jacobian = [[scale * one for one in row] for row in _identity(dim)]
    for (v, u, _), (x, jacobian, t, h, hr, _), total in zip(
        layers[::-1], steps[::-1], sums[::-1], strict=True
    ):
        q = [dot(u, column) for column in zip(*by_jacobian, strict=True)]
        by_z = h * dot(u, by_x) - (t + t) * dot(q, hr)
        hq = [h * q_j for q_j in q]
        by_v = [
            dot(*pair) for pair in zip(jacobian, [hq] * dim, plus(total.v, by_z, x), strict=True)
        ]
        by_u = [
            dot(*pair) for pair in zip(by_jacobian, [hr] * dim, plus(total.u, t, by_x), strict=True)
        ]
        by_x = plus(by_x, by_z, v)
        by_jacobian = [list(plus(row, v_i, hq)) for row, v_i in zip(by_jacobian, v, strict=True)]
        yield Layer(by_v, by_u, total.b + by_z), by_x
