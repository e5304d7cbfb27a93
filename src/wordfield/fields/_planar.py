"""FIRE's field and similarity in NumPy (Du and Tanaka-Ishii, 2022): the twin of the kernels."""

import numpy as np

from ._shape import Floats, Shape


def field_values(layers: Floats, points: Floats) -> Floats:
    """f(s) = -tr(J(s)) / D, where J is the Jacobian of the layers x + tanh(v.x + b) u.

    The leading axes of `layers` (..., L, 2D + 1) and `points` (..., D) are broadcast.
    """
    dim = points.shape[-1]
    layers, points = _with_equal_rank(layers, points)
    # With the short axes first, NumPy's inner loops run over the long ones.
    x = np.ascontiguousarray(np.moveaxis(points, -1, 0))
    jacobian = np.eye(dim, dtype=x.dtype).reshape(dim, dim, *[1] * (x.ndim - 1))
    for layer in np.ascontiguousarray(np.moveaxis(layers, (-2, -1), (0, 1))):
        v, u, b = layer[:dim], layer[dim:-1], layer[-1]
        t = np.tanh((v * x).sum(axis=0) + b)
        jacobian = jacobian + ((1 - t * t) * u)[:, None] * (v[:, None] * jacobian).sum(axis=0)
        x = x + t * u
    return -np.trace(jacobian) / dim


def rises(shape: Shape, layers: Floats, points: Floats) -> Floats:
    """f above its resting value."""
    return -shape.rest * (field_values(layers, points) + 1)


def _with_equal_rank(layers: Floats, points: Floats) -> tuple[Floats, Floats]:
    extra = layers.ndim - points.ndim - 1
    return layers[(None,) * max(-extra, 0)], points[(None,) * max(extra, 0)]


def two_way_integrals(shape: Shape, a: Floats, b: Floats) -> Floats:
    """sim = the integral of f_a over mu_b, plus that of f_b over mu_a, for each pair of rows."""

    def integral(function: Floats, measure: Floats) -> Floats:
        values = field_values(shape.layers(function), shape.locations(measure).swapaxes(0, 1))
        return (values * shape.weights(measure).T).sum(axis=0)

    return integral(a, b) + integral(b, a)
