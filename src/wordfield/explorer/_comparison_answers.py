"""Answers for the comparison view."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from threading import Lock
from typing import TYPE_CHECKING

from .._errors import WordfieldError
from ..corpus import Corpus
from ..model import Model
from ._wire import Answer, Books, book_names, quoted

if TYPE_CHECKING:
    from ..analysis.comparison import Comparison, Shift

_LISTED = 40
_BACKGROUND = 300


class ComparisonAnswers:
    """`texts` gives the model once there is one, which saves working out its vectors again."""

    def __init__(self, corpus: Corpus, texts: Callable[[], Corpus | Model], seed: int = 0) -> None:
        self._seed = seed
        self._corpus = corpus
        self._texts = texts
        self._remembered = lru_cache(3)(self._compare)
        self._one_at_a_time = Lock()

    def comparison(self, a: Books, b: Books) -> Answer:
        found = self._find(a, b)
        if not len(found):
            raise WordfieldError("No word is frequent enough on both sides. Choose longer texts.")
        picture = found._picture(_LISTED)
        arrows = zip(picture.words, picture.xy_a, picture.xy_b, picture.significant, strict=True)
        background = zip(picture.background[:_BACKGROUND], picture.background_xy, strict=False)
        return {
            "summary": found.summary,
            "method": found.method,
            "rows": [_row(shift) for shift in found[:_LISTED]],
            "arrows": [
                {"word": word, "from": start, "to": end, "significant": significant}
                for word, start, end, significant in arrows
            ],
            "background": [{"word": word, "at": place} for word, place in background],
        }

    def shift(self, a: Books, b: Books, word: str) -> Answer:
        shift = self._find(a, b).row(word)
        return {
            "row": _row(shift),
            "neighbours": [shift.neighbours_a, shift.neighbours_b],
            "passages": [quoted(shift.passages_a), quoted(shift.passages_b)],
            "senses": [
                {"label": sense.label, "shares": [sense.share_a, sense.share_b]}
                for sense in shift.senses
            ],
        }

    def _find(self, a: Books, b: Books) -> Comparison:
        with self._one_at_a_time:
            return self._remembered(a, b)

    def _compare(self, a: Books, b: Books) -> Comparison:
        from ..analysis.comparison import (
            compare,  # slow to import, and the first map does not need it
        )

        if len(self._corpus.books) < 2:
            raise WordfieldError("A comparison needs two books or more, and there is only one.")
        sides = book_names(self._corpus, a), book_names(self._corpus, b)
        return compare(self._texts(), *sides, seed=self._seed)


def _row(shift: Shift) -> Answer:
    return {
        "word": shift.word,
        "shift": shift.shift,
        "q": shift.q,
        "significant": shift.significant,
        "counts": [shift.count_a, shift.count_b],
    }
