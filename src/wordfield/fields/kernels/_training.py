"""The compiled steps of training.

A tile holds a set of words in each lane. A plan lists the pairs of a set's slots to compare. So
each word is fetched and updated once for many pairs.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from ... import _lanes
from ..._compile import LINE, aligned_zeros, kernel
from ..._lanes import LANES, Memory, dot_products, emitted, prefetch
from .._shape import Floats, Shape
from . import _blocks, _formulas, _pairs, _peak_axis
from ._blocks import gather, scatter
from ._pairs import finish, pair_gradient, pair_sim, prepare, scratch_sizes

Ids = NDArray[np.int32]

TEACHER_UNIT = 127  # a teacher's vector has whole numbers, and this length
BARELY_RELATED = 0.15
DECAY, TINY = 0.99, 1e-14
_AHEAD = 6
_ROWS, _COLUMNS = LANES // 4, 4  # the part of a set's cosines that is found at once


class Objective(NamedTuple):
    """sim is fitted to slope * (concave(teacher's cosine) - level), by Huber's loss to `clip`.

    With a slope of zero there is no teacher, and the loss is skip-gram's on the plan's labels.
    """

    slope: np.float32
    level: np.float32
    clip: np.float32


FITTING = Objective(*np.array([8.2, 0.19, 2.5], np.float32))
SKIP_GRAM = Objective(*np.zeros(3, np.float32))


def concave(cosine: Any) -> Any:
    """Flat at one. Few numbers cannot hold the highest cosines, and would be spent on trying."""
    return cosine - 0.5 * cosine * cosine


class Scratch(NamedTuple):
    """One thread's memory for a tile."""

    blocks: Floats
    gradients: Floats
    prepared: Floats
    tape: Floats
    products: Floats  # of the teacher's vectors, for each two slots
    names: Floats  # each slot's word as a float, and for a blank NaN, which differs from nothing
    lanes: Floats  # sim, its error, the loss so far, whether a pair counts, and the objective
    rows: Ids

    @staticmethod
    def of(shape: Shape, slots: int, width: int) -> "Scratch":
        prepared, tape = scratch_sizes(shape)
        # With one vector more, the blocks do not all fall on the same lines of the cache.
        blocks = (slots, width + 1)
        sizes = (blocks, blocks, (slots, prepared), (tape,), (slots, slots), (slots,), (7,))
        arrays: Any = [aligned_zeros(*size, LANES) for size in sizes]
        return Scratch._make([*arrays, np.zeros(LANES, np.int32)])


def teacher_table(vectors: Floats) -> Floats:
    """Unit vectors as int8, four in the place of a float, in whole cache lines; then a blank."""
    n, dim = vectors.shape
    table = aligned_zeros(n + 1, LINE * max(-(-dim // (4 * LINE)), 1))
    table.view(np.int8)[:n, :dim] = np.rint(vectors * TEACHER_UNIT)
    return table


# Without Numba's runtime, views of arrays are not counted, which is slow and makes threads wait.
@kernel(_blocks, _formulas, _lanes, _pairs, _peak_axis, error_model="numpy", _nrt=False)
def set_gradients(
    table: Floats,
    teacher: Floats,
    sets: Ids,
    plan: Ids,
    objective: Objective,
    out: Floats,
    losses: Floats,
    scratch: Scratch,
    shape: Any,
    on_axis: Any,
) -> None:
    """Write the loss of each of `sets` (n, slots), and to `out` its gradient by each word.

    n is a multiple of LANES, and slots of four. A row of `plan` is two slots, the lesser first,
    and the text's label. The table's last row is a blank. `on_axis` is the `constant` 1 if the
    table holds peaks and peak axes, and 0 if it holds layers.
    """
    d, n, k = shape
    blocks, gradients, prepared, tape, products, names, lanes, rows = scratch
    sims, errors, costs, counted = lanes[0], lanes[1], lanes[2], lanes[3]
    for at, number in enumerate(objective):
        lanes[4 + at] = number
    slots, everyone, blank = sets.shape[1], sets.reshape(-1), len(table) - 1
    share, wanted = -(-slots * LANES // len(plan)), 0
    for pair in range(len(plan)):
        wanted |= _part(plan[pair, 0], plan[pair, 1], slots)
    for first in range(0, len(sets), LANES):
        for slot in range(slots):
            for lane in range(LANES):
                word = rows[lane] = sets[first + lane, slot]
                names[slot, lane] = np.nan if word == blank else word
            gather((blocks[slot], table, rows, d, n, k))
            prepare((prepared[slot], blocks[slot], on_axis, d, n, k))
        if objective.slope:
            _teacher_cosines(teacher, sets[first : first + LANES], wanted, products, sims)
        costs[:] = 0
        coming = (first + LANES) * slots
        last = min(coming + slots * LANES, len(everyone))
        for pair in range(len(plan)):
            for at in range(coming, min(coming + share, last)):
                prefetch(table, everyone[at])
                prefetch(teacher, everyone[at])
            coming += share
            i, j = np.uint32(plan[pair, 0]), np.uint32(plan[pair, 1])
            _differ((counted, names[i], names[j]))
            a, b, ready_a, ready_b = blocks[i], blocks[j], prepared[i], prepared[j]
            pair_sim((sims, tape, a, b, ready_a, ready_b, on_axis, d, n, k))
            if objective.slope:
                _fitting_loss((lanes, products[i, j]))
            else:
                _skip_gram_loss(lanes, np.float32(plan[pair, 2]))
            by_a, by_b = gradients[i], gradients[j]
            pair_gradient((by_a, by_b, errors, tape, a, b, ready_a, ready_b, on_axis, d, n, k))
        for lane in range(LANES):
            losses[first + lane] = costs[lane]
        for slot in range(slots):
            for lane in range(LANES):
                rows[lane] = (first + lane) * slots + slot
            finish((gradients[slot], blocks[slot], on_axis, d, n, k))
            scatter((out, rows, gradients[slot], d, n, k))


@njit(inline="always")
def _part(i: int, j: int, slots: int) -> int:
    """A bit for the part of a set's cosines that holds this pair's."""
    return 1 << (i // _ROWS * slots + j) // _COLUMNS


@njit(inline="always")
def _teacher_cosines(
    teacher: Floats, sets: Ids, wanted: int, products: Floats, found: Floats
) -> None:
    """A set at a time, so that its few vectors stay in the first-level cache."""
    for lane in range(LANES):
        words = sets[lane]
        for i in range(0, len(words), _ROWS):
            for j in range(i - i % _COLUMNS, len(words), _COLUMNS):
                if not wanted & _part(i, j, len(words)):
                    continue
                _products((found, teacher, words[i:], words[j:], teacher.shape[1] // LANES))
                for at in range(LANES):
                    row, column = np.uint32(i + at // _COLUMNS), np.uint32(j + at % _COLUMNS)
                    products[row, column, lane] = found[at]


@emitted
def _products(
    out: Memory, teacher: Memory, first: Callable[[int], Any], second: Callable[[int], Any], n: Any
) -> None:
    rows = [teacher.at(first(i), n) for i in range(_ROWS)]
    out[0] = dot_products(rows, [teacher.at(second(i), n) for i in range(_COLUMNS)], n)


@emitted
def _differ(out: Memory, a: Memory, b: Memory) -> None:
    out[0] = a[0].below(b[0]) + b[0].below(a[0])


@emitted
def _fitting_loss(lanes: Memory, product: Memory) -> None:
    """Huber's. It is halved if a barely related pair scores too low, which harms no ranking."""
    sim, _, cost, counted, slope, level, clip = lanes.read(7)
    cosine = product[0] * (1 / TEACHER_UNIT**2)
    excess = sim - slope * (concave(cosine) - level)
    error = excess.clip(0.0 - clip, clip)
    weight = counted * (1.0 - 0.5 * cosine.below(BARELY_RELATED) * error.below(0))
    lanes.at(1).write([weight * error, cost + weight * error * (excess - 0.5 * error)])


@njit(inline="always")
def _skip_gram_loss(lanes: Floats, label: Any) -> None:
    one = np.float32(1)
    for lane in range(LANES):
        sim, counted = lanes[0, lane], lanes[3, lane]
        odds = np.exp(-abs(sim))
        lanes[1, lane] = counted * ((one if sim > 0 else odds) / (one + odds) - label)
        lanes[2, lane] += counted * (max(sim, np.float32(0)) + np.log(one + odds) - label * sim)


@kernel(_lanes, error_model="numpy")
def descend(
    state: Floats, words: Ids, gradients: Floats, limits: Floats, pace: Any, part: int, parts: int
) -> None:
    """One step of RMSprop for this part of the vocabulary, on the sum of each word's gradients.

    `state` is the table and its decaying sums of squared gradients. `limits` has each parameter's
    rate, floor and ceiling.
    """
    # Each word's places in `words`, in order: its first is in `heads`, and each leads to the next.
    heads, following = np.full(state.shape[1], -1, np.int32), np.empty(len(words), np.int32)
    for at in range(len(words) - 1, -1, -1):
        following[at], heads[np.uint32(words[at])] = heads[np.uint32(words[at])], at
    mine, count = np.empty(len(words), np.uint32), 0
    for at in range(len(words) * part // parts, len(words) * (part + 1) // parts):
        mine[count] = at
        count += heads[np.uint32(words[at])] == at
    table, sums = state[0], state[1]
    for turn in range(count):
        soon = mine[min(turn + _AHEAD, count - 1)]
        prefetch(table, words[soon])
        prefetch(sums, words[soon])
        prefetch(gradients, soon)
        prefetch(gradients, max(following[soon], 0))
        at, word = mine[turn], np.uint32(words[mine[turn]])
        later = following[at]
        while later >= 0:
            for i in range(table.shape[1]):
                gradients[at, i] += gradients[np.uint32(later), i]
            later = following[later]
        for i in range(table.shape[1]):
            g = gradients[at, i]
            squares = sums[word, i] = np.float32(DECAY) * sums[word, i] + np.float32(TINY) + g * g
            step = pace * limits[0, i] * g / np.sqrt(squares)
            table[word, i] = min(max(table[word, i] - step, limits[1, i]), limits[2, i])
