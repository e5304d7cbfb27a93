"""Answers for the concordance and its collocates."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from .. import analysis
from .._errors import WordfieldError
from ..model import Model
from ._quotes import Quotes
from ._sense_answers import inventory, senses_of
from ._wire import Answer, Books, book_names

if TYPE_CHECKING:
    from ..analysis import Concordance, Line

_MOST_LINES, _MOST_DOWNLOADED = 500, 100_000
_COLLOCATES = 15
_FEWEST_TOGETHER = 2


class Lines(NamedTuple):
    """Which lines, and in what order. A `sample` of 0 is all of them."""

    text: str
    books: Books
    sort: str
    context: str
    sample: int
    seed: int


class TextAnswers:
    def __init__(self, model: Model, quotes: Quotes) -> None:
        self._model, self._quotes = model, quotes
        self._found = lru_cache(4)(self._concordance)

    def concordance(self, lines: Lines, start: int, count: int) -> Answer:
        found, model = self._found(lines), self._model
        senses = {"word": "", "revision": "", "senses": []}
        if found.total or model._sense(lines.text):
            senses = inventory(senses_of(model, lines.text))
        return senses | {
            "query": found.query,
            "total": found.total,
            "size": len(found),
            "forms": list(found.forms.items()),
            "lines": [self._line(line) for line in found[start : start + min(count, _MOST_LINES)]],
        }

    def hits(self, lines: Lines) -> list[Answer]:
        if len(found := self._found(lines)) > _MOST_DOWNLOADED:
            raise WordfieldError(
                f"That is {len(found):,} lines, and the page downloads {_MOST_DOWNLOADED:,} at "
                "most. Take a sample, or use “wordfield concordance”."
            )
        return [line.record() for line in found]

    def collocates(self, text: str, books: Books, score: str) -> Answer:
        options: Answer = {"sort": score, "min_count": _FEWEST_TOGETHER, "topn": _COLLOCATES}
        names = book_names(self._model.corpus, books)
        found = analysis.collocates(self._model, text, books=names, **options)
        return {"query": found.query, "total": found.total, "rows": list(map(vars, found))}

    def _concordance(self, lines: Lines) -> Concordance:
        context: Any = 12 if lines.context == "words" else lines.context
        return analysis.concordance(
            self._model,
            lines.text,
            sort=lines.sort,
            books=book_names(self._model.corpus, lines.books),
            sample=lines.sample or None,
            seed=lines.seed,
            context=context,
        )

    def _line(self, line: Line) -> Answer:
        return self._quotes.quoted(line) | {
            "position": line.position,
            "sense": line.sense,
            "confidence": line.confidence or 0,
            "byUser": line.tagged_by == "user",
        }
