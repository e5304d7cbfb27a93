"""Sentences and paragraphs, found in the stored text when they are asked for."""

import re
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from ._corpus import Corpus
from ._search import document_bounds
from ._text import TextRun, shown_text

Extent = Literal["sentence", "paragraph"]

MOST_WORDS = 300  # on each side of a hit

_WRAPPED = 160  # Text much of which is in longer lines has a line for each paragraph.
_BLANK_LINE, _LINE_END = re.compile(r"\n\s*\n"), re.compile(r"\n\s*")
_MARKS_AS_SPACES = re.compile("[\n\ufdd0-\ufdd2]")
_INITIAL = re.compile(r"(?<!\w)[^\W\d]\.\s*\Z")


def stretch(corpus: Corpus, first: int, last: int) -> TextRun:
    """The text of the blocks that hold the tokens from `first` to `last`."""
    return corpus._store.run(first, last, "\n\n")


def edges(text: str, extent: Extent) -> NDArray[np.int64]:
    """The offsets at which the text's sentences or paragraphs begin, and then its length.

    Sentences are ICU's, but none ends at an initial or goes on into the next paragraph.
    """
    unwrapped = 4 * sum(n for n in map(len, text.split("\n")) if n > _WRAPPED) > len(text)
    found = {end.end() for end in (_LINE_END if unwrapped else _BLANK_LINE).finditer(text)}
    if extent == "sentence":
        from icu4py.breakers import SentenceBreaker

        flat, at = _MARKS_AS_SPACES.sub(" ", text), 0
        for sentence in SentenceBreaker(flat, "en@ss=standard"):
            at += len(sentence)
            initial = _INITIAL.search(sentence, max(len(sentence) - 6, 0))
            if not (initial and initial[0][0].isupper() and initial[0][0] != "I"):
                found.add(at)
    return np.array(sorted(found | {0, len(text)}))


def quote(corpus: Corpus, position: int, length: int, extent: Extent) -> tuple[str, str, str]:
    """The sentence or paragraph around a hit, cut before and after it."""
    start, stop = map(int, document_bounds(corpus, np.array(position)))
    first, last = max(position - MOST_WORDS, start), min(position + length + MOST_WORDS, stop) - 1
    text, origin, spans = stretch(corpus, first, last)
    left, right = spans[position - origin, 0], spans[position + length - 1 - origin, 1]
    cuts = edges(text, extent)
    begin, end = cuts[cuts.searchsorted(left, "right") - 1], cuts[cuts.searchsorted(right)]
    if first > start:
        begin = max(begin, spans[first - origin, 0])
    if last < stop - 1:
        end = min(end, spans[last - origin, 1])
    return (
        shown_text(text[begin:left]).lstrip(),
        shown_text(text[left:right]),
        shown_text(text[right:end]).rstrip(),
    )
