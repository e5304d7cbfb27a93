"""Arithmetic on the rows of small matrices, as loops, which compile far sooner than NumPy's."""

import numpy as np

from ..._compile import kernel
from ...vectors._contexts import Array

FAST = {"fastmath": True, "error_model": "numpy"}


@kernel(**FAST)
def zeros(rows: int, columns: int) -> Array:
    return np.zeros((rows, columns), np.float32)


@kernel(**FAST)
def products(a: Array, b: Array) -> Array:
    """Each row of `a` times each row of `b`."""
    return np.dot(a, b.T)


@kernel(**FAST)
def normalise(rows: Array) -> Array:
    """Scale each row to length one, in place."""
    for row in rows:
        square = np.float32(1e-30)
        for d in range(len(row)):
            square += row[d] * row[d]
        for d in range(len(row)):
            row[d] /= np.sqrt(square)
    return rows


@kernel(**FAST)
def totals(rows: Array, masses: Array, labels: Array, count: int) -> Array:
    """For each label, the sum of its rows times their masses."""
    sums = zeros(count, rows.shape[1])
    for i in range(len(rows)):
        row, total, mass = rows[i], sums[labels[i]], masses[i]
        for d in range(len(row)):
            total[d] += mass * row[d]
    return sums


@kernel(**FAST)
def tally(masses: Array, labels: Array, count: int) -> Array:
    """For each label, the sum of its masses."""
    sums = np.zeros(count, np.float32)
    for i in range(len(labels)):
        sums[labels[i]] += masses[i]
    return sums


@kernel(**FAST)
def columns(rows: Array, start: int, stop: int) -> Array:
    """A copy of some columns."""
    part = zeros(len(rows), stop - start)
    for i in range(len(rows)):
        for d in range(stop - start):
            part[i, d] = rows[i, start + d]
    return part


@kernel(**FAST)
def largest(values: Array) -> int:
    """The index of the first of the largest values."""
    at, most = 0, values[0]
    for k in range(1, len(values)):
        if values[k] > most:
            at, most = k, values[k]
    return at


@kernel(**FAST)
def renumber(labels: Array, count: int) -> int:
    """Number the labels in use from zero, in place and in order, and count them."""
    numbers, used = np.zeros(count, np.int64), 0
    for label in labels:
        numbers[label] = 1
    for label in range(count):
        numbers[label], used = used, used + numbers[label]
    for i in range(len(labels)):
        labels[i] = numbers[labels[i]]
    return used
