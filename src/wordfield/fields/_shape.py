"""How a word's parameters are laid out."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._errors import require_at_least

Floats = NDArray[np.floating[Any]]


@dataclass(frozen=True)
class Shape:
    """D dimensions, L layers and K locations.

    A word is one row of numbers: each layer as [v, u, b], then each location as [s, m].
    The methods below give views of such rows.
    """

    dim: int
    n_layers: int
    n_locations: int
    rest: int = -1  # f far from every layer: 1 where another tool's f is tr(J) / D, not negated

    def __post_init__(self) -> None:
        require_at_least(1, dim=self.dim, layers=self.n_layers, locations=self.n_locations)

    @property
    def size(self) -> int:
        """The number of parameters of a word."""
        return self._split + (self.dim + 1) * self.n_locations

    @property
    def _split(self) -> int:
        return (2 * self.dim + 1) * self.n_layers

    def layers(self, rows: Floats) -> Floats:
        """(..., L, 2D + 1)"""
        return rows[..., : self._split].reshape(*rows.shape[:-1], self.n_layers, 2 * self.dim + 1)

    def locations(self, rows: Floats) -> Floats:
        """(..., K, D)"""
        return self._points(rows)[..., :-1]

    def weights(self, rows: Floats) -> Floats:
        """(..., K)"""
        return self._points(rows)[..., -1]

    def _points(self, rows: Floats) -> Floats:
        points = rows[..., self._split : self.size]
        return points.reshape(*rows.shape[:-1], self.n_locations, self.dim + 1)


LARGEST_SHAPE = Shape(dim=8, n_layers=32, n_locations=256)
