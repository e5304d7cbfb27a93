"""The field of a word or a sense, or of a weighted sum of them."""

from __future__ import annotations

import math
from collections.abc import Sequence
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from .._errors import WordfieldError
from .._workers import ranges
from ._planar import field_values, integrals
from ._shape import Floats, Shape


class Field:
    """A function f on the plane, and a measure: weighted locations in it.

    Fields add, subtract and scale. A sum keeps every word's terms and points, so it is exact.
    Call one for f at some points; `a @ b` is the two-way integral.

        mix = model.fields["river"] + 0.5 * model.fields["bank/b"]
        mix([[0.0, 1.0]]), mix @ model.fields["boat"]
    """

    __array_ufunc__ = None  # so that a NumPy number times a field is a field

    def __init__(
        self, shape: Shape, rows: Floats, coefficients: ArrayLike, keys: Sequence[str | None] = ()
    ) -> None:
        self.shape = shape
        self.rows = rows  # of parameters, one for each term
        self.keys = list(keys or [None] * len(rows))  # of the terms that are senses
        self.coefficients = np.array(coefficients, np.float64)

    def __repr__(self) -> str:
        return f"<Field: {len(self.rows)} term(s), {len(self.weights)} locations>"

    @property
    def layers(self) -> Floats:
        """(terms, L, 2D + 1): each term's layers as [v, u, b]. `coefficients` weighs the terms."""
        return self.shape.layers(self.rows).astype(np.float64)

    @property
    def locations(self) -> Floats:
        """(K, D) for a word; a sum has the locations of all its words."""
        return self.shape.locations(self.rows).reshape(-1, self.shape.dim).astype(np.float64)

    @property
    def weights(self) -> Floats:
        """The weight of each location."""
        return (self.coefficients[:, None] * self.shape.weights(self.rows)).ravel()

    @property
    def rest(self) -> float:
        """f far from every layer."""
        return float(self.shape.rest * self.coefficients.sum())

    def __call__(self, points: ArrayLike) -> Floats:
        """f at an (n, D) array of points, or at any array whose last axis is D.

        Raises WordfieldError for any other shape.
        """
        given = np.asarray(points, np.float64)
        if given.shape[-1:] != (self.shape.dim,):
            raise WordfieldError(
                f"Points must have shape (n, {self.shape.dim}), not {given.shape}."
            )
        flat = given.reshape(-1, self.shape.dim)
        values = np.zeros(len(flat))
        layers = self.layers[:, None]
        for start, stop in ranges(len(flat), max(4096 // len(layers), 1)):
            terms = field_values(layers, flat[start:stop])
            values[start:stop] = (self.coefficients[:, None] * terms).sum(axis=0)
        values *= -self.shape.rest
        return values.reshape(given.shape[:-1])[()]  # a number, for one point

    def __matmul__(self, other: Field) -> float:
        if not isinstance(other, Field):
            return NotImplemented
        return float(integral_matrix([self], [other])[0, 0])

    def __add__(self, other: Field) -> Field:
        return total([self, other]) if isinstance(other, Field) else NotImplemented

    def __radd__(self, other: int) -> Field:
        return self if other == 0 else NotImplemented  # the built-in sum starts from zero

    def __mul__(self, factor: float) -> Field:
        if not isinstance(factor, Real):
            return NotImplemented
        if not math.isfinite(factor):
            raise WordfieldError(f"A field's weight must be a finite number, not {factor}.")
        return Field(self.shape, self.rows, self.coefficients * factor, self.keys)

    __rmul__ = __mul__

    def __truediv__(self, divisor: float) -> Field:
        return self * (1 / divisor)

    def __neg__(self) -> Field:
        return self * -1

    def __sub__(self, other: Field) -> Field:
        return self + -other if isinstance(other, Field) else NotImplemented


def total(parts: Sequence[Field]) -> Field:
    """The sum of one or more fields."""
    if len({part.shape for part in parts}) > 1:
        raise WordfieldError("These fields come from models of different shapes and do not mix.")
    rows = np.concatenate([part.rows for part in parts])
    coefficients = np.concatenate([part.coefficients for part in parts])
    return Field(parts[0].shape, rows, coefficients, [key for part in parts for key in part.keys])


def integral_matrix(a: Sequence[Field], b: Sequence[Field]) -> Floats:
    """`x @ y` for every x in `a` and y in `b`: the weighted totals of their terms' integrals."""
    both = total([*a, *b])
    first, second = np.split(np.arange(len(both.rows)), [sum(len(x.rows) for x in a)])
    sims = integrals(both.shape, both.rows, first[:, None], second)
    for side, terms in ((a, first), (b, second)):
        starts = np.cumsum([0, *(len(field.rows) for field in side[:-1])])
        sims = np.add.reduceat(both.coefficients[terms, None] * sims, starts).T
    return sims
