"""From what a user types to words with weights."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._errors import UnknownWordError, WordfieldError
from ..corpus import Vocabulary

_SMOOTHING = 0.001
# A minus needs a space before it, or it would split "well-being".
_OPERATOR = re.compile(r"(\+|(?<!\S)[-−])")
_FACTOR = re.compile(r"(\d{1,9}(?:[.,]\d+)?|\.\d+)(\s*[*×]\s*|\s+)(\S.*)", re.DOTALL)
_TIMES = re.compile(r"[*×]\s*\.?\d|\d\s*[*×]")


def sentence_weights(counts: NDArray[np.int64], ids: Any = ...) -> NDArray[np.float64]:
    """a / (a + p(w)) for the words of a vocabulary, or some of them (Arora, Liang and Ma, 2017)."""
    return _SMOOTHING / (_SMOOTHING + counts[ids] / counts.sum())


def sentence_words(text: str, vocabulary: Vocabulary) -> list[tuple[str, float]]:
    """A sentence's known words, with the frequent ones weighed down."""
    if not isinstance(text, str):
        raise TypeError(f"A sentence must be a string, not {type(text).__name__}.")
    ids = vocabulary.encode(text)
    ids = ids[ids >= 0]
    if not len(ids):
        raise UnknownWordError(f'None of the words of "{text}" is in the vocabulary.')
    weights = sentence_weights(vocabulary.counts, ids)
    return [(vocabulary.words[i], float(weight)) for i, weight in zip(ids, weights, strict=True)]


def weighted_words(text: str, vocabulary: Vocabulary) -> list[tuple[str, float]]:
    """Read a word, a sentence, or a sum of these such as "bank - 0.5 * river"."""
    if not text.strip():
        raise WordfieldError("Give a word, a sum of words or a sentence.")
    if _is_word(text, vocabulary):
        return _phrase(text, vocabulary)
    parts = ["+", *_OPERATOR.split(text.strip())]
    if not parts[1]:
        parts = parts[2:]
    terms = []
    for operator, part in zip(parts[::2], map(str.strip, parts[1::2]), strict=True):
        if not part:
            raise WordfieldError(f'In "{text}", a word must follow "{operator}".')
        factor = 1.0 if operator == "+" else -1.0
        match = _FACTOR.fullmatch(part)
        # Without "*", "40 days" on its own is a phrase, and in a sum it is a weight and a word.
        if match and (match[2].strip() or len(parts) > 2):
            factor, part = factor * float(match[1].replace(",", ".")), match[3]
        if _TIMES.search(part) and not _is_word(part, vocabulary):
            raise WordfieldError(f'In "{text}", put each weight before its word: 0.5 * river.')
        terms += [(word, factor * weight) for word, weight in _phrase(part, vocabulary)]
    return terms


def _is_word(text: str, vocabulary: Vocabulary) -> bool:
    return vocabulary.tokenizer.normalize(text.strip()) in vocabulary.index


def _phrase(text: str, vocabulary: Vocabulary) -> list[tuple[str, float]]:
    if len(vocabulary.tokenize(text)) > 1 and not _is_word(text, vocabulary):
        return sentence_words(text, vocabulary)
    return [(vocabulary.words[vocabulary.lookup(text)], 1.0)]
