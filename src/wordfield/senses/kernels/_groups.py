"""Small groups of like uses, by k-means on the sphere, and their joining by average linkage."""

import numpy as np

from ..._compile import kernel
from ...vectors._contexts import Array
from ._rows import FAST, largest, normalise, products, renumber, totals, zeros

_SWEEPS = 3


@kernel(**FAST)
def draw(seed: int, number: int) -> float:
    """A number from 0 to 1 that looks random, and depends on nothing else."""
    bits = np.uint64(seed * 1_000_003 + number + 1) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ bits >> np.uint64(32)) * np.uint64(0xD6E8FEB86659FD93)
    return (bits >> np.uint64(40)) / 2.0**24


@kernel("_rows", **FAST)
def nearest(points: Array, centres: Array, biases: Array) -> Array:
    """The centre whose cosine, plus its bias, is highest for each point."""
    scores, labels = products(points, centres), np.zeros(len(points), np.int64)
    for i in range(len(points)):
        row = scores[i]
        for k in range(len(row)):
            row[k] += biases[k]
        labels[i] = largest(row)
    return labels


@kernel("_rows", **FAST)
def small_groups(points: Array, masses: Array, count: int, seed: int) -> Array:
    """Each point's group, below `count`. A point of no mass gets a group, but does not move it."""
    centres, biases, total = zeros(count, points.shape[1]), np.zeros(count, np.float32), 0.0
    for mass in masses:
        total += mass
    # The points come in no order, so one from each equal stretch of their mass is a fair start.
    at, reached = 0, masses[0]
    for group in range(count):
        while reached < (group + draw(seed, -group - 2)) * total / count and at < len(points) - 1:
            at += 1
            reached += masses[at]
        for d in range(points.shape[1]):
            centres[group, d] = points[at, d]
    for _ in range(_SWEEPS):
        centres = normalise(totals(points, masses, nearest(points, centres, biases), count))
    return nearest(points, centres, biases)


@kernel("_rows", **FAST)
def joined(
    likeness: Array, sizes: Array, limit: float, rarity: float, doubt: float, least: float
) -> tuple[Array, int, float]:
    """Each group's sense, the number of senses, and the weakest link that was made or refused.

    The link of two senses is their mean likeness, and more if the smaller has a small share
    (`rarity`) or few uses (`doubt`). Joining stops when no link reaches `limit`, but a sense with
    under `least` uses still joins its nearest.
    """
    count, total = len(sizes), 1e-9
    sense_of, weights, links = np.zeros(count, np.int64), np.zeros(count), zeros(count, count)
    bonus = np.zeros(count)
    for a in range(count):
        sense_of[a], weights[a], total = a, sizes[a] + 1e-6, total + sizes[a]
        for b in range(count):
            links[a, b] = likeness[a, b]
    weakest, small_only = 1e9, False
    for a in range(count):
        bonus[a] = doubt / np.sqrt(weights[a]) - rarity * np.log(weights[a] / total)
    while True:
        best, one, other = -1e9, -1, -1
        for a in range(count):
            for b in range(a if weights[a] else 0):
                if weights[b] and (not small_only or min(weights[a], weights[b]) < least):
                    link = links[a, b] + max(bonus[a], bonus[b])
                    if link > best:
                        best, one, other = link, b, a
        if one < 0:
            return sense_of, renumber(sense_of, count), weakest
        if min(weights[one], weights[other]) >= least:
            weakest = min(weakest, best)
        if best < limit and not small_only:
            small_only = True
            continue
        both = weights[one] + weights[other]
        for a in range(count):
            mean = (weights[one] * links[one, a] + weights[other] * links[other, a]) / both
            links[one, a] = links[a, one] = mean
            sense_of[a] = one if sense_of[a] == other else sense_of[a]
        weights[one], weights[other] = both, 0
        bonus[one] = doubt / np.sqrt(both) - rarity * np.log(both / total)
