"""Word families: forms such as walk, walks and walked share what little evidence each has.

No language is built in. A pair of endings counts if many words take both, and the two forms are
as a rule used alike.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import chain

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
    stems: dict[str, int] = {}
    endings: dict[str, int] = {}
    cuts = (
        (stems.setdefault(word[:at], len(stems)), endings.setdefault(word[at:], len(endings)), row)
        for row, word in enumerate(words)
        if word.isalpha() or not any(map(str.isdigit, word))
        for at in range(max(_SHORTEST_STEM, len(word) - _LONGEST_ENDING), len(word) + 1)
    )
    forms = np.fromiter(chain.from_iterable(cuts), np.int64).reshape(-1, 3)
    forms = forms[np.bincount(forms[:, 0])[forms[:, 0]] < _MOST_FORMS]
    forms = forms[np.bincount(forms[:, 1])[forms[:, 1]] >= _FEWEST_EXAMPLES]
    stem, ending, word = forms[np.lexsort((forms[:, 1], forms[:, 0]))].T
    gaps = (
        np.flatnonzero(stem[gap:] == stem[:-gap]) + np.c_[[0, gap]] for gap in range(1, _MOST_FORMS)
    )
    pairs = np.hstack(list(gaps)).T
    initials = np.array([ord(text[0]) if text else -1 for text in endings])[ending[pairs]]
    pairs = pairs[initials[:, 0] != initials[:, 1]]  # else the two have a longer stem
    kinds = ending[pairs] @ [len(endings), 1]
    _, starts, sizes = np.unique(np.sort(kinds), return_index=True, return_counts=True)
    examples, common = word[pairs[kinds.argsort(kind="stable")]], sizes >= _FEWEST_EXAMPLES
    return [examples[at : at + n] for at, n in zip(starts[common], sizes[common], strict=True)]
