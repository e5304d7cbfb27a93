"""Answers for the comparison view."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from .._errors import WordfieldError
from .._progress import Report, silent
from ..corpus import Corpus
from ..model import Model
from ._jobs import Remembered
from ._quotes import Quotes, hits_at
from ._wire import Answer, Books, book_names

if TYPE_CHECKING:
    from ..analysis import Comparison, Shift


class Sides(NamedTuple):
    a: Books
    b: Books
    unit: str = ""
    within: str = ""
    bin: str = ""

    def options(self, corpus: Corpus) -> Answer:
        """The arguments of `compare` and of `keywords`."""
        given = {name: value or None for name, value in self._asdict().items()}
        return given | {"a": book_names(corpus, self.a), "b": book_names(corpus, self.b)}


_LISTED = 40
_BACKGROUND = 300
_NUMBERS = ("word", "shift", "significant", "p", "q", "count_a", "count_b")


class ComparisonAnswers:
    def __init__(self, texts: Corpus | Model, quotes: Quotes, seed: int = 0) -> None:
        self._seed, self._quotes = seed, quotes
        self._corpus = texts.corpus if isinstance(texts, Model) else texts
        self._texts = texts
        self._find = Remembered(3, self._compare)

    def comparison(self, sides: Sides, progress: Report = silent) -> Answer:
        found = self._find(sides, progress=progress)
        if not len(found):
            raise WordfieldError("No word is frequent enough on both sides. Choose longer texts.")
        picture = found.picture(_LISTED)
        arrows = zip(picture.words, picture.xy_a, picture.xy_b, picture.significant, strict=True)
        background = zip(picture.background[:_BACKGROUND], picture.background_xy, strict=False)
        return {
            "summary": found.summary,
            "method": found.method,
            "unit": found.unit,
            "confounder": found.confounder,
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
        }

    def senses(self, sides: Sides, word: str, progress: Report = silent) -> list[Answer]:
        """These may have to be found first, so a word's card does not wait for them."""
        return [
            {"key": sense.key, "label": sense.label, "shares": [sense.share_a, sense.share_b]}
            for sense in self._find(sides, progress=progress).row(word).senses
        ]

    def records(self, sides: Sides, progress: Report = silent) -> list[Answer]:
        return list(self._find(sides, progress=progress).records())

    def numbers(self, sides: Sides) -> Answer:
        """For a saved page: the columns that hold no more than each word and its figures."""
        found = self._find(sides)
        return {name: [getattr(shift, name) for shift in found] for name in _NUMBERS}

    def _compare(self, sides: Sides, progress: Report) -> Comparison:
        from ..analysis import compare  # the first map does not wait for this

        if len(self._corpus.books) < 2:
            raise WordfieldError(
                "A comparison needs two books or groups, and there is only one. "
                "A column of the metadata makes more: see “Group and filter”."
            )
        return compare(
            self._texts, **sides.options(self._corpus), seed=self._seed, progress=progress
        )


def _row(shift: Shift) -> Answer:
    return {
        "word": shift.word,
        "shift": shift.shift,
        "q": shift.q,
        "significant": shift.significant,
        "counts": [shift.count_a, shift.count_b],
    }
