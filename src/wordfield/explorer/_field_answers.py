"""Answers for the field view and its panel of senses."""

from collections.abc import Callable
from dataclasses import asdict
from functools import lru_cache

from .._errors import WordfieldError
from ..fields import Fields, weighted_words
from ..fields._landmarks import word_homes
from ..model import Model
from ..senses import Senses
from ._wire import Answer, Books, book_names, floats, group_counts, quoted

_NEAREST = 10
_RESPONDING = 10
_MOST_TERMS = 60


class FieldAnswers:
    """`model` gives the model, or raises an error that says why there is none yet."""

    def __init__(self, model: Callable[[], Model]) -> None:
        self._model = model
        self._senses = lru_cache(32)(lambda word: model().senses(word))

    @property
    def _fields(self) -> Fields:
        fields = self._model().fields
        if (dim := fields.locations.shape[-1]) != 2:
            raise WordfieldError(f"These fields have {dim} dimensions, and only 2 can be drawn.")
        return fields

    def plane(self) -> Answer:
        fields = self._fields
        return {
            "frame": fields.extent,
            "regions": [asdict(region) for region in fields.regions],
            "homes": floats(word_homes(fields)[0]),
        }

    def field(self, text: str) -> Answer:
        fields, terms = self._fields, self._terms(text)
        field = fields.parse(text)
        parts = ("layers", "coefficients", "locations", "weights")
        return {
            "word": terms[0][0] if len(terms) == 1 else "",
            "field": {name: floats(getattr(field, name)) for name in parts},
            "peaks": [asdict(peak) for peak in fields.peaks(field)],
            "nearest": fields.most_similar(terms, topn=_NEAREST),
        }

    def similarity(self, first: str, second: str) -> float:
        for text in (first, second):
            self._terms(text)
        return self._fields.similarity(self._fields.parse(first), self._fields.parse(second))

    def responding(self, x: float, y: float) -> list[tuple[str, float]]:
        return self._fields.responding([x, y], _RESPONDING)

    def senses(self, word: str, books: Books, passages: int = 5) -> Answer:
        found: Senses = self._senses(word)
        corpus = self._model().corpus
        names = book_names(corpus, books)
        peaks = [" ".join([found.word, *peak.words]) for peak in self._fields.peaks(found.word)]
        return {
            "word": found.word,
            "verdict": found.verdict,
            "atPeaks": found.assign(peaks),
            "senses": [
                {
                    "label": sense.label,
                    "location": sense.location,
                    "stability": sense.stability,
                    "counts": group_counts(corpus, found.positions[found.labels == i], books),
                    "passages": quoted(found.passages(i, names, passages)),
                }
                for i, sense in enumerate(found)
            ],
        }

    def _terms(self, text: str) -> list[tuple[str, float]]:
        terms = weighted_words(text, self._model().corpus.vocabulary)
        if len(terms) > _MOST_TERMS:
            raise WordfieldError(f"That is {len(terms)} words. Keep it to {_MOST_TERMS}.")
        return terms
