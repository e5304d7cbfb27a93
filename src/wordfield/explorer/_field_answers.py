"""Answers for the field view."""

import re
from dataclasses import asdict

from .._errors import WordfieldError
from .._query import word_of
from ..corpus import search, secrets_of
from ..fields import Field, Fields, is_search, read_terms, word_homes
from ..model import Model, likely_ambiguous, sense_named
from ._wire import Answer, floats

_LISTED, _CANDIDATES = 10, 50
_MOST_TERMS = 60
_EXAMPLES = 12
_FEWEST_USES = 5  # of a phrase, for it to be drawn by its senses and not as a sentence
_SUM = re.compile(r"[+−]|\s[-–]|^[-–]|\d\s*[*×]|/[a-z]+\b")
_ONE_LETTER = re.compile(r"\?\w|^\S+\?$")  # a wildcard, and not the end of a question


class FieldAnswers:
    def __init__(self, model: Model) -> None:
        if (dim := model.fields.locations.shape[-1]) != 2:
            raise WordfieldError(f"These fields have {dim} dimensions, and only 2 can be drawn.")
        self._model = model
        self._fields: Fields = model.fields

    def plane(self) -> Answer:
        fields = self._fields
        return {
            "frame": fields.extent,
            "regions": [asdict(region) for region in fields.regions],
            "homes": floats(word_homes(fields)[0]),
            "ambiguous": likely_ambiguous(self._model, _EXAMPLES),
        }

    def field(self, text: str, draw: str) -> Answer:
        """A word or a query is drawn as the sum of its senses, unless `draw` is "word"."""
        terms, unknown, word = self._read(text, draw)
        if not word:
            drawn = "sum"
        elif len(terms) == 1 and terms[0][0] not in self._fields.key_to_index and "/" in text:
            drawn = "one sense"
        else:
            drawn = "word field" if draw == "word" and word in self._fields else "senses"
        field = self._model.senses(word).field if drawn == "senses" else self._fields.sum(terms)
        parts = ("layers", "coefficients", "locations", "weights")
        return {
            "word": word,
            "drawn": drawn,
            "unknown": unknown,
            "field": {name: floats(getattr(field, name)) for name in parts},
            "peaks": self._peaks(field),
            "nearest": self._shown(
                self._fields.most_similar(terms, topn=_CANDIDATES, senses=True, words=0)
            ),
        }

    def similarity(self, first: str, second: str, draw: str) -> float:
        a, b = (self._fields.sum(self._read(text, draw)[0]) for text in (first, second))
        return self._fields.similarity(a, b)

    def responding(self, x: float, y: float) -> list[tuple[str, float]]:
        return self._shown(self._fields.responding([x, y], _CANDIDATES))

    def _shown(self, ranked: list[tuple[str, float]]) -> list[tuple[str, float]]:
        """The first words that the filter lets through, since the view can be downloaded."""
        hidden = secrets_of(self._model.corpus).within
        return [pair for pair in ranked if not hidden(word_of(pair[0]) or pair[0])][:_LISTED]

    def _peaks(self, field: Field) -> list[Answer]:
        def label(key: str | None) -> str:
            named = sense_named(self._model, key) if key else None
            return named.label if named else ""

        return [asdict(peak) | {"label": label(peak.sense)} for peak in self._fields.peaks(field)]

    def _read(self, text: str, draw: str) -> tuple[list[tuple[str, float]], list[str], str]:
        """The terms of a text, the words left out, and the word or query whose senses it has."""
        if query := self._query(text, draw):
            return [(sense.key, 1.0) for sense in self._model.senses(query)], [], query
        terms, unknown = read_terms(text, self._model.corpus.vocabulary, self._fields.sense_key)
        if len(terms) > _MOST_TERMS:
            raise WordfieldError(f"That is {len(terms)} words. Keep it to {_MOST_TERMS}.")
        if len(terms) > 1 or terms[0][1] != 1:
            return terms, unknown, ""
        term = terms[0][0]
        return terms, unknown, term if term in self._fields.key_to_index else word_of(term)

    def _query(self, text: str, draw: str) -> str:
        """The text's spelling as a query, if it is a pattern or a phrase with enough uses."""
        corpus, vocabulary = self._model.corpus, self._model.corpus.vocabulary
        if _SUM.search(text) or vocabulary.tokenizer.normalize(text) in vocabulary.index:
            return ""
        if is_search(text, vocabulary) or _ONE_LETTER.search(text):
            return search(corpus, text).query
        words = vocabulary.tokenize(text)
        if draw == "word" or len(words) < 2 or any(word not in vocabulary.index for word in words):
            return ""
        hits = search(corpus, " ".join(words))
        return hits.query if len(hits.positions) >= _FEWEST_USES else ""
