"""Answers for the comparison view."""

from __future__ import annotations

from functools import lru_cache
from threading import Lock
from typing import TYPE_CHECKING, NamedTuple

from .._errors import WordfieldError
from ..corpus import Corpus
from ..model import Model
from ._quotes import Quotes, hits_at
from ._wire import Answer, Books, book_names

if TYPE_CHECKING:
    from ..analysis.comparison import Comparison, Shift


class Sides(NamedTuple):
    a: Books
    b: Books
    within: str = ""
    bin: str = ""


_LISTED = 40
_BACKGROUND = 300


class ComparisonAnswers:
    def __init__(self, texts: Corpus | Model, quotes: Quotes, seed: int = 0) -> None:
        self._seed, self._quotes = seed, quotes
        self._corpus = texts.corpus if isinstance(texts, Model) else texts
        self._texts = texts
        self._remembered = lru_cache(3)(self._compare)
        self._one_at_a_time = Lock()

    def comparison(self, sides: Sides) -> Answer:
        found = self._find(sides)
        if not len(found):
            raise WordfieldError("No word is frequent enough on both sides. Choose longer texts.")
        picture = found.picture(_LISTED)
        arrows = zip(picture.words, picture.xy_a, picture.xy_b, picture.significant, strict=True)
        background = zip(picture.background[:_BACKGROUND], picture.background_xy, strict=False)
        return {
            "summary": found.summary,
            "method": found.method,
            # Its advice names flags, where the page has a link.
            "warning": found.warning and found.warning.partition(" To compare like")[0],
            "confounder": found.confounder and [str(part or "") for part in found.confounder],
            "rows": [_row(shift) for shift in found[:_LISTED]],
            "arrows": [
                {"word": word, "from": start, "to": end, "significant": significant}
                for word, start, end, significant in arrows
            ],
            "background": [{"word": word, "at": place} for word, place in background],
        }

    def shift(self, sides: Sides, word: str) -> Answer:
        shift = self._find(sides).row(word)
        return {
            "row": _row(shift),
            "neighbours": [shift.neighbours_a, shift.neighbours_b],
            "passages": [
                self._quotes(hits_at(passage.position for passage in side))
                for side in (shift.passages_a, shift.passages_b)
            ],
            "senses": [
                {"key": sense.key, "label": sense.label, "shares": [sense.share_a, sense.share_b]}
                for sense in shift.senses
            ],
        }

    def _find(self, sides: Sides) -> Comparison:
        with self._one_at_a_time:
            return self._remembered(sides)

    def _compare(self, sides: Sides) -> Comparison:
        from ..analysis.comparison import compare  # the first map does not wait for this

        if len(self._corpus.books) < 2:
            raise WordfieldError(
                "A comparison needs two books or groups, and there is only one. "
                "A column of the metadata makes more: see “Group and filter”."
            )
        a, b = book_names(self._corpus, sides.a), book_names(self._corpus, sides.b)
        within, bin = sides.within or None, sides.bin or None
        return compare(self._texts, a, b, within=within, bin=bin, seed=self._seed)


def _row(shift: Shift) -> Answer:
    return {
        "word": shift.word,
        "shift": shift.shift,
        "q": shift.q,
        "significant": shift.significant,
        "counts": [shift.count_a, shift.count_b],
    }
