"""Answers for the concordance, its collocates, and the keywords of a comparison."""

from __future__ import annotations

from itertools import chain
from typing import TYPE_CHECKING, Any, NamedTuple

from .. import analysis
from .._errors import UnknownWordError, WordfieldError
from ..model import Model, sense_named
from ._comparison_answers import Sides
from ._jobs import Remembered
from ._quotes import Quotes
from ._sense_answers import inventory
from ._wire import Answer, Books, book_names

if TYPE_CHECKING:
    from ..analysis import Collocates, Concordance, Keywords, Line

_MOST_LINES, _MOST_DOWNLOADED = 500, 100_000


class Lines(NamedTuple):
    """Which lines, and in what order. A `sample` of 0 is all of them."""

    text: str
    books: Books
    sort: str
    context: str
    sample: int
    seed: int


class CollocateQuery(NamedTuple):
    """Which collocates: a list for each text, or for each period of the column `by`."""

    texts: tuple[str, ...]
    books: Books
    score: str
    by: str
    bin: str


class TextAnswers:
    def __init__(self, model: Model, quotes: Quotes) -> None:
        self._model, self._quotes = model, quotes
        self._lines = Remembered(4, lambda lines, _: self._find_lines(lines, True))
        self._keywords = Remembered(2, lambda sides, _: self._find_keywords(sides))

    def concordance(
        self, lines: Lines, start: int, count: int, follow: str, tagged: bool
    ) -> Answer:
        """If the sense is gone, `follow` is the position of one of its uses, or "any"."""
        try:
            found = self._lines(lines)
        except UnknownWordError:
            if follow and "/" in lines.text:
                return self._successor(lines.text, follow)
            raise
        senses = found.senses if tagged else None
        shown = found[start : start + min(count, _MOST_LINES)]
        return (inventory(senses) if senses else {"word": "", "revision": "", "senses": []}) | {
            "query": found.query,
            "total": found.total,
            "size": len(found),
            "forms": list(found.forms.items()),
            "lines": [self._line(line, bool(senses)) for line in shown],
            "why": "" if found.total else self._why_none(lines),
        }

    def _successor(self, key: str, follow: str) -> Answer:
        senses, instead = self._model.senses(key.rpartition("/")[0]), ""
        if follow.isdecimal() and int(follow) in senses.positions:
            instead = senses[int(senses.labels_at([int(follow)])[0])].key
        return {"word": senses.word, "instead": instead}

    def _why_none(self, lines: Lines) -> str:
        everywhere = lines._replace(books=tuple(range(len(self._model.corpus.books))))
        if total := self._lines(everywhere).total:
            return f"Nothing matches in the books that are switched on. The others have {total:,}."
        return "Nothing matches in these texts."

    def hits(self, lines: Lines) -> list[Answer]:
        if len(found := self._find_lines(lines, None)) > _MOST_DOWNLOADED:
            raise WordfieldError(
                f"That is {len(found):,} lines, and the page downloads {_MOST_DOWNLOADED:,} at "
                "most. Take a sample, or use “wordfield concordance”."
            )
        return list(found.records())

    def _find_lines(self, lines: Lines, senses: bool | None) -> Concordance:
        context: Any = 12 if lines.context == "words" else lines.context
        return analysis.concordance(
            self._model,
            lines.text,
            sort=lines.sort,
            books=book_names(self._model.corpus, lines.books),
            sample=lines.sample or None,
            seed=lines.seed,
            context=context,
            senses=senses,
        )

    def collocates(self, collocation: CollocateQuery, count: int) -> Answer:
        results, lists = self._find_collocates(collocation, count), []
        for found in results:
            for period, total in found.totals.items() if collocation.by else [("", found.total)]:
                changed = {
                    name: [
                        (word, word in found.significant) for word in words.get(period, [])[:count]
                    ]
                    for name, words in (("gained", found.gained), ("lost", found.lost))
                }
                rows = [row for row in found.records() if row.get("period", "") == period]
                title = period or self._name(found.query)
                lists.append({"title": title, "total": total, "rows": rows} | changed)
        return {"lists": lists, "method": " ".join(found.method for found in results)}

    def all_collocates(self, collocation: CollocateQuery) -> list[Answer]:
        results = self._find_collocates(collocation, None)
        return list(chain(*(found.records() for found in results)))

    def _find_collocates(self, asked: CollocateQuery, topn: int | None) -> list[Collocates]:
        options: Answer = {"by": asked.by or None, "bin": asked.bin or None, "sort": asked.score}
        options |= {"books": book_names(self._model.corpus, asked.books)}
        return [
            analysis.collocates(self._model, text, topn=topn, **options) for text in asked.texts
        ]

    def _name(self, query: str) -> str:
        """A sense goes by its label."""
        named = sense_named(self._model, query)
        return named.label if named else query

    def keywords(self, sides: Sides, count: int) -> Answer:
        found = self._keywords(sides)
        lists = [list(map(vars, found.of(side)[:count])) for side in "ab"]
        return {name: getattr(found, name) for name in ("unit", "summary", "method")} | {
            "lists": lists
        }

    def all_keywords(self, sides: Sides) -> list[Answer]:
        return list(self._keywords(sides).records())

    def _find_keywords(self, sides: Sides) -> Keywords:
        return analysis.keywords(self._model, **sides.options(self._model.corpus))

    def _line(self, line: Line, tagged: bool) -> Answer:
        quoted = self._quotes.quoted(line) | {"position": line.position}
        if not tagged:
            return quoted
        by_user = line.tagged_by == "user"
        return quoted | {"sense": line.sense, "confidence": line.confidence or 0, "byUser": by_user}
