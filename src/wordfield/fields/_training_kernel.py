"""The compiled steps of training.

A tile holds sixteen independent sets of words, one to a lane. A plan lists the pairs of slots to
compare. So each word is fetched and updated once for many pairs.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from .._compile import kernel
from ._blocks import accumulate, follow_rail, gather, lay_rail, similarity_and_slopes, spread
from ._lanes import LANES, aligned_zeros, prefetch
from ._shape import Floats

Ids = NDArray[np.int32]

TEACHER_UNIT = 30_000  # a teacher's vector has whole numbers, and this length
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
    rails: Floats
    gradients: Floats
    slopes: Floats
    cosines: Floats
    lanes: Floats

    @staticmethod
    def of(slots: int, width: int, pairs: int) -> "Scratch":
        blocks = (slots, width)
        sizes = (blocks, blocks, blocks, (2 * width,), (pairs,), (3,))
        return Scratch(*(aligned_zeros(*size, LANES) for size in sizes))


@kernel("_blocks", "_formulas", "_lanes", "_rail", error_model="numpy")
def tile_gradients(
    table: Floats,
    teacher: NDArray[np.int16],
    tiles: Ids,
    plan: Ids,
    objective: Objective,
    out: Floats,
    scratch: Scratch,
    shape: Any,
    rail: Any,
) -> float:
    """Write the loss's gradient by each word of `tiles` (n, slots, lanes) to `out`, and return
    the loss. A row of `plan` is two slots and the text's label. The table's last row is a blank.
    `rail` is the `constant` L if the table holds ties and rails, and 0 if it holds layers.
    """
    d, n, k = shape
    blocks, rails, gradients, slopes, cosines, lanes = scratch
    sims, errors, costs = lanes[0], lanes[1], lanes[2]
    costs[:] = 0
    for tile in range(len(tiles)):
        words = tiles[tile]
        for slot in range(len(words)):
            gather((blocks[slot], table, words[slot], d, n, k))
            lay_rail((blocks[slot], rails[slot], rail))
        _cosines(teacher, words, plan, cosines)
        coming = tiles[min(tile + 1, len(tiles) - 1)].ravel()
        share = -(-len(coming) // len(plan))
        for pair in range(len(plan)):
            for at in range(pair * share, min((pair + 1) * share, len(coming))):
                prefetch(table, coming[at])
                prefetch(teacher, coming[at])
            a, b = plan[pair, 0], plan[pair, 1]
            similarity_and_slopes((sims, slopes, blocks[a], blocks[b], d, n, k))
            for lane in range(LANES):
                i, j, cosine = words[a, lane], words[b, lane], cosines[pair, lane]
                cost, error = _loss(sims[lane], cosine, plan[pair, 2], objective)
                counts = np.float32((i != j) & (max(i, j) < len(table) - 1))
                errors[lane] = counts * error
                costs[lane] += counts * cost
            accumulate((gradients[a], gradients[b], errors, slopes, d, n, k))
        for slot in range(len(words)):
            follow_rail((gradients[slot], rails[slot], rail))
            spread((out[tile, slot], gradients[slot], d, n, k))
    return costs.sum()


@njit(inline="always")
def _cosines(teacher: NDArray[np.int16], words: Ids, plan: Ids, out: Floats) -> None:
    for lane in range(LANES):
        for pair in range(len(plan)):
            i, j = np.uint32(words[plan[pair, 0], lane]), np.uint32(words[plan[pair, 1], lane])
            total = np.int32(0)
            for axis in range(teacher.shape[1]):
                total = np.int32(total + np.int32(teacher[i, axis]) * np.int32(teacher[j, axis]))
            out[pair, lane] = np.float32(total) * np.float32(1 / TEACHER_UNIT**2)


@njit(inline="always")
def _loss(sim: Any, cosine: Any, label: Any, objective: Objective) -> tuple[Any, Any]:
    """A pair's loss, and its derivative by sim."""
    slope, level, clip, share = objective
    one, target = np.float32(1), slope * (cosine - level)
    if share == 0:
        error = min(max(sim - target, -clip), clip)
        # That a barely related pair scores too low hardly matters to any ranking.
        care = np.float32(0.5) if (cosine < np.float32(0.15)) & (error < 0) else one
        return care * error * (sim - target - error / np.float32(2)), care * error
    wanted = share * np.float32(label) + (one - share) / (one + np.exp(-target))
    odds = np.exp(-abs(sim))
    chance = (one if sim > 0 else odds) / (one + odds)
    return max(sim, np.float32(0)) + np.log(one + odds) - wanted * sim, chance - wanted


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
