"""FIRE's field and two-way integral (Du and Tanaka-Ishii, 2022): the twin of the kernels.

The formulas serve PyTorch's tensors too, given `torch` as their `library`.
"""

from types import ModuleType
from typing import Any

import numpy as np

from .._workers import ranges
from ._shape import Floats, Shape

_EXACT_PAIRS = 1024  # up to this many are worked out in double precision
_WORTH_LOADING = 1 << 18  # NumPy does this many pairs in about the time that Numba takes to load


def field_values(layers: Any, points: Any, library: ModuleType = np) -> Any:
    """f(s) = -tr(J(s)) / D, where J is the Jacobian of the layers x + tanh(v.x + b) u.

    The leading axes of `layers` (..., L, 2D + 1) and `points` (..., D) are broadcast.
    """
    dim, rank = points.shape[-1], max(layers.ndim - 1, points.ndim)
    # With the short axes first in memory, the inner loops run over the long ones.
    x = _contiguous(library.moveaxis(_of_rank(points, rank), -1, 0))
    layers = _contiguous(library.moveaxis(_of_rank(layers, rank + 1), (-2, -1), (0, 1)))
    jacobian = library.eye(dim, dtype=x.dtype, device=x.device).reshape(dim, dim, *[1] * (rank - 1))
    for layer in layers:
        v, u, b = layer[:dim], layer[dim:-1], layer[-1]
        t = library.tanh((v * x).sum(0) + b)
        jacobian = jacobian + ((1 - t * t) * u)[:, None] * (v[:, None] * jacobian).sum(0)
        x = x + t * u
    return -jacobian.diagonal().sum(-1) / dim


def rises(shape: Shape, layers: Floats, points: Floats) -> Floats:
    """f above its resting value."""
    return -shape.rest * (field_values(layers, points) + 1)


def two_way_integrals(shape: Shape, a: Any, b: Any, library: ModuleType = np) -> Any:
    """sim = the integral of f_a over mu_b, plus that of f_b over mu_a, for rows that broadcast."""

    def integral(function: Any, measure: Any) -> Any:
        measure = _of_rank(measure, function.ndim)
        points = library.moveaxis(shape.locations(measure), -2, 0)
        weights = library.moveaxis(shape.weights(measure), -1, 0)
        return (field_values(shape.layers(function), points, library) * weights).sum(0)

    return -shape.rest * (integral(a, b) + integral(b, a))


def integrals(
    shape: Shape, table: Floats, first: Any, second: Any, exact: bool = False, kernel: bool = False
) -> Floats:
    """sim of rows `first` and `second` of the table, which broadcast, by the quickest route.

    The result is good to about 1e-5, or to double precision if it is small or must be `exact`.
    Many pairs go to the compiled kernel; `kernel` sends it fewer too.
    """
    a, b = np.broadcast_arrays(np.asarray(first, np.int32), np.asarray(second, np.int32))
    exact = exact or a.size <= _EXACT_PAIRS
    if not exact and (kernel or a.size >= _WORTH_LOADING):
        from .kernels._integral import compiled_integrals

        return -shape.rest * compiled_integrals(shape, table, a, b)
    out, precision = np.empty(a.size), np.float64 if exact else np.float32
    for start, stop in ranges(a.size, 2048):
        x, y = (table[side.flat[start:stop]].astype(precision) for side in (a, b))
        out[start:stop] = two_way_integrals(shape, x, y)
    return out.reshape(a.shape)


def _of_rank(array: Any, rank: int) -> Any:
    """With leading axes of length one, if it has fewer than `rank` axes."""
    return array[(None,) * (rank - array.ndim)]


def _contiguous(array: Any) -> Any:
    return array.ravel().reshape(array.shape)
