"""Planar layers whose field is flat but for a single round peak.

Layer i reads coordinate i and moves coordinate i + 1, and the last moves the first. No layer then
touches the diagonal of the Jacobian, but together they add their product to it:

    f = -1 + height * the product over i of sech^2((x_i - centre_i) / width).

All but the last move a point by a hundredth of a width, which bends the peak unseen. This takes D
layers. With L < D it is a peak in the first L coordinates, and a ridge along the others.
"""

import math

import numpy as np

from ._shape import Floats, Shape

_SHIFT = 0.01


def peak_axes(shape: Shape) -> int:
    """How many coordinates a peak can be confined in."""
    return min(shape.dim, shape.n_layers)


def one_peak_layers(shape: Shape, centres: Floats, widths: Floats, heights: Floats) -> Floats:
    """(n, L, 2D + 1) for n peaks. The layers that are not needed come first, and are zero."""
    n = peak_axes(shape)
    layers = np.zeros((len(centres), shape.n_layers, 2 * shape.dim + 1), np.float32)
    for i in range(n):
        shift = _SHIFT if i < n - 1 else -shape.dim * heights / _SHIFT ** (n - 1)
        layers[:, i - n, i] = 1 / widths
        layers[:, i - n, shape.dim + (i + 1) % n] = shift * widths
        layers[:, i - n, -1] = -centres[:, i] / widths
    return layers


def one_peak_values(shape: Shape, centres: Floats, width: float, points: Floats) -> Floats:
    """f + 1 for peaks of height one. The leading axes of centres and points are broadcast."""
    x, at = points / width, centres / width
    tanhs = (np.tanh(x[..., i] - at[..., i]) for i in range(peak_axes(shape)))
    return np.asarray(math.prod(1 - t * t for t in tanhs))


def one_peak_places(shape: Shape, rows: Floats) -> tuple[Floats, Floats]:
    """The centres and widths of such rows. A ridge's centre is level with its heaviest location."""
    n, layers = peak_axes(shape), shape.layers(rows).astype(np.float64)
    heaviest = shape.weights(rows).argmax(axis=1)
    centres = shape.locations(rows)[np.arange(len(rows)), heaviest].astype(np.float64)
    widths = 1 / layers[:, -n, 0]
    centres[:, :n] = -layers[:, -n:, -1] * widths[:, None]
    return centres, widths
