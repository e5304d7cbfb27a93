"""What can be guessed about words with no language built in: forms of one word, function words."""

from collections.abc import Sized
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..corpus import Vocabulary

_SHORTEST_STEM, _LONGEST_ENDING = 3, 3
_PLURAL_ENDING, _PLURAL_COSINE = 2, 0.6


def function_words(vocabulary: Sized) -> int:
    """How many of the commonest words are taken for grammar, which turns up under any topic."""
    return min(len(vocabulary) // 50, 200)


def same_stem(a: str, b: str) -> bool:
    """Whether one word is the other, or the other with a short ending."""
    short, long = (a, b) if len(a) <= len(b) else (b, a)
    fits = len(short) >= _SHORTEST_STEM and len(long) - len(short) <= _LONGEST_ENDING
    return a == b or (fits and long.startswith(short))


def plurals(vocabulary: Vocabulary, vectors: NDArray[Any]) -> dict[int, int]:
    """For a word's id, the commonest word that is it with a letter or two more, and used alike."""
    pairs = [
        (vocabulary.index[word[:-cut]], longer)
        for longer, word in enumerate(vocabulary.words)
        for cut in range(1, _PLURAL_ENDING + 1)
        if word[:-cut] in vocabulary.index and same_stem(word[:-cut], word) and word.isalpha()
    ]
    stems, longer = np.array(pairs[::-1], np.intp).reshape(-1, 2).T
    alike = np.vecdot(vectors[stems], vectors[longer]) >= _PLURAL_COSINE
    return dict(zip(stems[alike].tolist(), longer[alike].tolist(), strict=True))
