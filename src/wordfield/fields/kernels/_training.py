"""The compiled steps of training.

A tile holds sixteen independent sets of words, one to a lane. A plan lists the pairs of slots to
compare. So each word is fetched and updated once for many pairs.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from ..._compile import kernel
from .._shape import Floats
from ._blocks import accumulate, gather, similarity_and_slopes, spread
from ._lanes import LANES, Memory, aligned_zeros, emitted, prefetch, row_product

Ids = NDArray[np.int32]

TEACHER_UNIT = 30_000  # a teacher's vector has whole numbers, and this length
BARELY_RELATED = 0.15
_AHEAD = 6


class Objective(NamedTuple):
    """The teacher's target for a pair is slope * (cosine - level).

    With a `label_share` of zero, sim is fitted to it by Huber's loss. Otherwise the loss is
    skip-gram's, on labels that are that share the text's and the rest sigmoid(target).
    """

    slope: np.float32
    level: np.float32
    clip: np.float32
    label_share: np.float32


class Scratch(NamedTuple):
    blocks: Floats
    gradients: Floats
    slopes: Floats
    lessons: Floats  # for each pair, the teacher's cosines and whether each lane counts
    lanes: Floats  # sim, its error, the loss so far, and the objective's numbers

    @staticmethod
    def of(slots: int, width: int, pairs: int) -> "Scratch":
        blocks = (slots, width)
        sizes = (blocks, blocks, (2 * width,), (pairs, 2), (6,))
        return Scratch(*(aligned_zeros(*size, LANES) for size in sizes))


def teacher_table(vectors: Floats) -> NDArray[np.int16]:
    """Unit vectors as whole numbers, in rows of whole cache lines, and then a blank."""
    n, dim = vectors.shape
    table = aligned_zeros(n + 1, LANES * max(-(-dim // (2 * LANES)), 1)).view(np.int16)
    table[:n, :dim] = np.rint(vectors * TEACHER_UNIT)
    return table


@kernel("_blocks", "_formulas", "_lanes", "_peak_axis", error_model="numpy")
def tile_gradients(
    table: Floats,
    teacher: NDArray[np.int16],
    tiles: Ids,
    plan: Ids,
    objective: Objective,
    out: Floats,
    scratch: Scratch,
    shape: Any,
    on_axis: Any,
) -> float:
    """Write the loss's gradient by each word of `tiles` (n, slots, lanes) to `out`, and return
    the loss. A row of `plan` is two slots and the text's label. The table's last row is a blank.
    `on_axis` is the `constant` 1 if the table holds peaks and peak axes, and 0 if it holds layers.
    """
    d, n, k = shape
    blocks, gradients, slopes, lessons, lanes = scratch
    sims, errors, costs = lanes[0], lanes[1], lanes[2]
    costs[:], lanes[3], lanes[4], lanes[5] = 0, objective.slope, objective.level, objective.clip
    for tile in range(len(tiles)):
        words = tiles[tile]
        for slot in range(len(words)):
            gather((blocks[slot], table, words[slot], d, n, k))
        _ask_teacher(teacher, words, plan, lessons)
        coming = tiles[min(tile + 1, len(tiles) - 1)].ravel()
        share = -(-len(coming) // len(plan))
        for pair in range(len(plan)):
            for at in range(pair * share, min((pair + 1) * share, len(coming))):
                prefetch(table, coming[at])
                prefetch(teacher, coming[at])
            a, b = plan[pair, 0], plan[pair, 1]
            similarity_and_slopes((sims, slopes, blocks[a], blocks[b], on_axis, d, n, k))
            if objective.label_share == 0:
                _fitting_loss((lanes, lessons[pair]))
            else:
                _skip_gram_loss(lanes, lessons[pair], plan[pair, 2], objective)
            accumulate((gradients[a], gradients[b], errors, slopes, d, n, k))
        for slot in range(len(words)):
            spread((out[tile, slot], gradients[slot], d, n, k))
    return costs.sum()


@njit(inline="always")
def _ask_teacher(teacher: NDArray[np.int16], words: Ids, plan: Ids, lessons: Floats) -> None:
    """A lane at a time, so that its few vectors stay in the first-level cache."""
    for lane in range(LANES):
        for pair in range(len(plan)):
            i, j = words[np.uint32(plan[pair, 0]), lane], words[np.uint32(plan[pair, 1]), lane]
            product = np.float32(row_product(teacher, i, j))
            lessons[pair, 0, lane] = product * np.float32(1 / TEACHER_UNIT**2)
            lessons[pair, 1, lane] = (i != j) & (max(i, j) < len(teacher) - 1)


@emitted
def _fitting_loss(lanes: Memory, lesson: Memory) -> None:
    """Huber's. It is halved if a barely related pair scores too low, which harms no ranking."""
    cosine, slope, level, clip = lesson[0], lanes[3], lanes[4], lanes[5]
    excess = lanes[0] - slope * (cosine - level)
    error = excess.clip(0.0 - clip, clip)
    care = lesson[1] * (1.0 - 0.5 * cosine.below(BARELY_RELATED) * error.below(0))
    lanes[1] = care * error
    lanes[2] = lanes[2] + care * error * (excess - 0.5 * error)


@njit(inline="always")
def _skip_gram_loss(lanes: Floats, lesson: Floats, label: Any, objective: Objective) -> None:
    slope, level, _, share = objective
    one = np.float32(1)
    for lane in range(LANES):
        sim, target, care = lanes[0, lane], slope * (lesson[0, lane] - level), lesson[1, lane]
        wanted = share * np.float32(label) + (one - share) / (one + np.exp(-target))
        odds = np.exp(-abs(sim))
        lanes[1, lane] = care * ((one if sim > 0 else odds) / (one + odds) - wanted)
        lanes[2, lane] += care * (max(sim, np.float32(0)) + np.log(one + odds) - wanted * sim)


@kernel("_lanes", error_model="numpy")
def descend(
    state: Floats,
    words: Ids,
    gradients: Floats,
    rates: Floats,
    floors: Floats,
    ceilings: Floats,
    part: int,
    parts: int,
) -> None:
    """Apply the gradients of this part of the vocabulary, in order.

    `state` is the table and its decaying sums of squared gradients.
    """
    table, sums = state[0], state[1]
    mine, count = np.empty(len(words), np.uint32), 0
    for at in range(len(words)):
        mine[count] = at
        count += np.uint32(words[at]) % np.uint32(parts) == part
    for turn in range(count):
        soon = mine[min(turn + _AHEAD, count - 1)]
        prefetch(table, words[soon])
        prefetch(sums, words[soon])
        prefetch(gradients, soon)
        at, word = mine[turn], np.uint32(words[mine[turn]])
        for i in range(len(rates)):
            g = gradients[at, i]
            squares = sums[word, i] = np.float32(0.99) * sums[word, i] + g * g
            step = rates[i] * g / np.sqrt(squares + np.float32(1e-12))
            table[word, i] = min(max(table[word, i] - step, floors[i]), ceilings[i])
