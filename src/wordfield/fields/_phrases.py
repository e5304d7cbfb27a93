"""From what a user types to words with weights."""

import re
from collections.abc import Callable
from typing import Any

from .._errors import UnknownWordError, WordfieldError, some, warn
from .._query import KEY, Array, word_of, word_row
from ..corpus import Vocabulary
from ._shape import Floats

Terms = list[tuple[str, float]]
KeyOf = Callable[[str], str | None]  # the key of the sense that a text names, if it names one

_SMOOTHING = 0.001
# A hyphen or a dash needs a space before it to be a minus, or it would split "well-being".
_OPERATOR = re.compile(r"([+−]|(?<!\S)[-–](?!-))")
_HYPHENATED = re.compile(r"([^\s–-]+)[-–] ?([^\s–-]\S*)")
_ARITHMETIC = re.compile(r"[+−]|\d\s*[*×]")
_SEARCH = re.compile(r"^\s*case:|[{|]|[^\s\d]\*|\*[^\s\d]")
_KEY_IN_TEXT = re.compile(r"(?<![^\s\"“(])[^\s\"“(/]+/[a-z]+\b")
_FACTOR = re.compile(r"(\d{1,9}(?:[.,]\d+)?|\.\d+)(\s*[*×]\s*|\s+)(\S.*)", re.DOTALL)
_TIMES = re.compile(r"[*×]\s*\.?\d|\d\s*[*×]")


def sentence_weights(counts: Array, ids: Any = ...) -> Floats:
    """a / (a + p(w)) for the words of a vocabulary, or some of them (Arora, Liang and Ma, 2017)."""
    return _SMOOTHING / (_SMOOTHING + counts[ids] / counts.sum())


def read_sentence(
    text: str, vocabulary: Vocabulary, key_of: KeyOf = lambda text: None
) -> tuple[Terms, list[str]]:
    """A sentence's known words and keys, the frequent ones weighed down; and its unknown words."""
    if not isinstance(text, str):
        raise TypeError(f"A sentence must be a string, not {type(text).__name__}.")
    keys = []

    def without_key(match: re.Match[str]) -> str:
        if key := key_of(match[0]):  # it weighs as its word does
            row = vocabulary.find(word_of(key))
            weight = 1.0 if row is None else sentence_weights(vocabulary.counts, row)
            keys.append((key, float(weight)))
        return " " if key else match[0]

    tokens = vocabulary.tokenize(_KEY_IN_TEXT.sub(without_key, text))
    known = [token for token in tokens if token in vocabulary.index]
    if not known and not keys:
        raise UnknownWordError(f'None of the words of "{text}" is in the vocabulary.')
    weights = sentence_weights(vocabulary.counts, [vocabulary.index[word] for word in known])
    unknown = [t for t in tokens if t not in vocabulary.index and any(map(str.isalnum, t))]
    return [*zip(known, weights.tolist(), strict=True), *keys], unknown


def weighted_words(text: str, vocabulary: Vocabulary, key_of: KeyOf = lambda text: None) -> Terms:
    """Read a word, a key, a sentence, or a sum of these such as "bank - 0.5 * river"."""
    search, advice = is_search(text, vocabulary), f"name a sense: {text.strip()}/a."
    if search and _is_single(text.strip(), vocabulary, key_of):
        raise UnknownWordError(f'"{text}" is a query for several forms. Give one word, or {advice}')
    terms, unknown = read_terms(text, vocabulary, key_of)
    if search:
        warn(f'"{text}" is read as plain words. For a search, {advice}')
    if unknown:
        warn(f"Left out, as not in the vocabulary: {some(unknown)}.")
    return terms


def read_terms(text: str, vocabulary: Vocabulary, key_of: KeyOf) -> tuple[Terms, list[str]]:
    """The `weighted_words`, and the unknown words that were left out of sentences."""
    if not text.strip():
        raise WordfieldError("Give a word, a sum of words or a sentence.")
    terms, unknown = [], []
    for part, factor in _summands(text.strip(), vocabulary, key_of):
        if _is_single(part, vocabulary, key_of):
            terms.append((key_of(part) or vocabulary.words[word_row(part, vocabulary)], factor))
        else:
            known, left_out = read_sentence(part, vocabulary, key_of)
            terms += [(term, factor * weight) for term, weight in known]
            unknown += left_out
    return terms, list(dict.fromkeys(unknown))


def is_search(text: str, vocabulary: Vocabulary) -> bool:
    """Whether this is written as for `Corpus.find`: "{bear}", "bear|bore" or "bear*"."""
    other = _ARITHMETIC.search(text) or KEY.search(text) or _is_word(text.strip(), vocabulary)
    return bool(_SEARCH.search(text)) and not other


def _summands(text: str, vocabulary: Vocabulary, key_of: KeyOf) -> Terms:
    """The parts of a sum with their factors. A word or a sentence is one part."""
    if _is_word(text, vocabulary):
        return [(text, 1.0)]
    parts = ["+", *_OPERATOR.split(text)]
    if not parts[1]:
        parts = parts[2:]
    summands = []
    for operator, part in zip(parts[::2], map(str.strip, parts[1::2]), strict=True):
        factor = 1.0 if operator == "+" else -1.0
        match = _FACTOR.fullmatch(part)
        # Without "*", "40 days" on its own is a phrase, and in a sum it is a weight and a word.
        if match and (match[2].strip() or (len(parts) > 2 and not key_of(part))):
            factor, part = factor * float(match[1].replace(",", ".")), match[3]
        if _TIMES.search(part) and not (_is_word(part, vocabulary) or key_of(part)):
            raise WordfieldError(f'In "{text}", put each weight before its word: 0.5 * river.')
        summands.append((part, factor))
    several = [
        _HYPHENATED.fullmatch(p) for p, _ in summands if not _is_single(p, vocabulary, key_of)
    ]
    if not all(several) and not _ARITHMETIC.search(text):
        return [(text, 1.0)]  # its hyphens are dashes
    for joined in filter(None, several):
        advice = f'To subtract, write "{joined[1]} - {joined[2]}".'
        if joined[0] != text:
            both = f'For both words, write "{joined[1]} {joined[2]}".'
            raise WordfieldError(f'In "{text}", is the hyphen a minus? {advice} {both}')
        warn(f'The words of "{text}" are added. {advice}')
    for operator, (part, _) in zip(parts[::2], summands, strict=True):
        if not part:
            raise WordfieldError(f'In "{text}", a word must follow "{operator}".')
    return summands


def _is_word(text: str, vocabulary: Vocabulary) -> bool:
    return vocabulary.tokenizer.normalize(text) in vocabulary.index


def _is_single(text: str, vocabulary: Vocabulary, key_of: KeyOf) -> bool:
    """Whether this is meant as one word or key, known or not."""
    if len(vocabulary.tokenize(text)) <= 1 or _is_word(text, vocabulary):
        return True
    return bool(KEY.fullmatch(text) or key_of(text))
