"""Word families: forms such as walk, walks and walked share what little evidence each has.

No language is built in. A pair of endings counts if many words take both, and the two forms are
as a rule used alike.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array, csr_array, eye_array

from ._vectors import unit

_SHORTEST_STEM, _LONGEST_ENDING = 3, 4
_MOST_FORMS = 60  # more words than this on one stem share a beginning by accident
_FEWEST_EXAMPLES = 20
_USUAL_COSINE, _LEAST_COSINE = 0.25, 0.15
_SHARE = 0.5


def with_families(words: Sequence[str], vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    """The vectors after `family_blend`, of length one again."""
    return unit(family_blend(words, vectors) @ vectors)


def family_blend(words: Sequence[str], vectors: NDArray[np.float32]) -> csr_array:
    """The matrix that adds to each word's vector half of each of its relatives'."""
    found = [np.empty((0, 2), np.int64)]
    for examples in _alternations(tuple(words)):
        cosines = np.einsum("ij,ij->i", vectors[examples[:, 0]], vectors[examples[:, 1]])
        if np.median(cosines) > _USUAL_COSINE:
            found.append(examples[cosines > _LEAST_COSINE])
    pairs = np.concatenate(found)
    links = coo_array((np.full(len(pairs), _SHARE), tuple(pairs.T)), shape=(len(words),) * 2)
    return (eye_array(len(words)) + links + links.T).tocsr().astype(np.float32)


@lru_cache(1)  # a build asks twice
def _alternations(words: tuple[str, ...]) -> list[NDArray[np.int64]]:
    """For each common pair of endings, the (n, 2) ids of the words that differ by just that."""
    forms = defaultdict(list)
    for index, word in enumerate(words):
        if not any(map(str.isdigit, word)):
            for cut in range(max(_SHORTEST_STEM, len(word) - _LONGEST_ENDING), len(word) + 1):
                forms[word[:cut]].append((word[cut:], index))
    examples = defaultdict(list)
    for family in forms.values():
        if 1 < len(family) < _MOST_FORMS:
            for (one, i), (other, j) in combinations(sorted(family), 2):
                if one[:1] != other[:1]:  # else the two have a longer stem
                    examples[one, other].append((i, j))
    return [np.array(pairs) for pairs in examples.values() if len(pairs) >= _FEWEST_EXAMPLES]
