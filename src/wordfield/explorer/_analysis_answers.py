"""Answers for the views of the concordance, of trends and of comparisons."""

import re
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .. import analysis  # which loads its modules on first use: the first map waits for none
from .._errors import UnknownWordError, WordfieldError
from .._progress import ambient
from .._tables import attributes
from ..model import Model, sense_named
from ._sense_answers import inventory, tagged
from ._study import Study
from ._wire import Answer, BookNames

SHIFT_NUMBERS = ("word", "shift", "significant", "p", "q", "count_a", "count_b")

_MOST_LINES, _MOST_DOWNLOADED = 500, 100_000
_EARLIEST, _IN_A_PERIOD = 2, 4
_SHIFTS, _BACKGROUND = 40, 300
_BETWEEN_QUERIES = re.compile(r"(?<!\d),|,(?!\d)")  # a comma between digits is part of a number
_TEST = ("unit", "summary", "method")
_COURSE = (*_TEST, "by", "bin", "ordered", "periods", "confounder")


class WhichLines(NamedTuple):
    """The lines of a concordance, and their order. A `sample` of 0 is all of them."""

    text: str
    books: BookNames
    sort: str
    context: str
    sample: int
    seed: int

    def of(self, study: Study, senses: bool | None = True) -> "analysis.Concordance":
        context: Any = study.quotes.width if self.context == "words" else self.context
        options = attributes(self, "books", "sort", "seed")
        options["sample"] = self.sample or None
        find = study.remembering(analysis.concordance) if senses else analysis.concordance
        return find(study.model, self.text, context=context, senses=senses, **options)


def concordance(
    study: Study, lines: WhichLines, start: int, count: int, follow: str = "", tagged: bool = True
) -> Answer:
    """If the sense is gone, `follow` is the position of one of its uses, or "any"."""
    try:
        found = lines.of(study)
    except UnknownWordError:
        if follow and "/" in lines.text:
            return _successor(study.model, lines.text, follow)
        raise
    senses, shown = found.senses if tagged else None, []
    for line in found[start : start + min(count, _MOST_LINES)]:
        shown.append(study.quotes.quoted(line))
        if senses:
            by_user = line.tagged_by == "user"
            shown[-1].update(sense=line.sense, confidence=line.confidence or 0, byUser=by_user)
    return (inventory(senses) if senses else {"word": "", "revision": "", "senses": []}) | {
        "query": found.query,
        "total": found.total,
        "size": len(found),
        "forms": list(found.forms.items()),
        "lines": shown,
        "why": "" if found.total else _why_none(study, lines),
    }


def _successor(model: Model, key: str, follow: str) -> Answer:
    senses, instead = model.senses(key.rpartition("/")[0]), ""
    if follow.isdecimal() and int(follow) in senses.positions:
        instead = senses[int(senses.labels_at([int(follow)])[0])].key
    return {"word": senses.word, "instead": instead}


def _why_none(study: Study, lines: WhichLines) -> str:
    if total := lines._replace(books=tuple(study.corpus.books)).of(study).total:
        return f"Nothing matches in the books that are switched on. The others have {total:,}."
    return "Nothing matches in these texts."


def all_lines(study: Study, lines: WhichLines) -> "list[analysis.Line]":
    if len(found := lines.of(study, senses=None)) > _MOST_DOWNLOADED:
        raise WordfieldError(
            f"That is {len(found):,} lines, and the page downloads {_MOST_DOWNLOADED:,} at "
            "most. Take a sample, or use “wordfield concordance”."
        )
    return list(found)


class WhichCollocates(NamedTuple):
    """A list for each `text`, or for each period of the column `over`."""

    text: tuple[str, ...]
    books: BookNames
    score: str
    over: str | None = None
    step: str | None = None

    def of(self, model: Model, topn: int | None) -> "list[analysis.Collocates]":
        options: Answer = {"books": self.books, "by": self.over, "bin": self.step}
        return [
            analysis.collocates(model, text, topn=topn, sort=self.score, **options)
            for text in self.text
        ]


def collocates(model: Model, which: WhichCollocates, count: int) -> Answer:
    results, lists = which.of(model, count), []
    for found in results:
        sense = sense_named(model, found.query)
        for period, total in found.totals.items() if which.over else [("", found.total)]:
            rows = [row for row in found.records() if row.get("period", "") == period]
            title = period or (sense.label if sense else found.query)
            lists.append({"title": title, "total": total, "rows": rows})
            for name, changed in (("gained", found.gained), ("lost", found.lost)):
                words = changed.get(period, [])[:count]
                lists[-1][name] = [(word, word in found.significant) for word in words]
    return {"lists": lists, "method": " ".join(found.method for found in results)}


def all_collocates(model: Model, which: WhichCollocates) -> "list[analysis.Collocate]":
    return [row for found in which.of(model, None) for row in found]


class Axis(NamedTuple):
    """The column of a trend, its bin and its evidence. The library chooses what is not given."""

    over: str | None = None
    step: str | None = None
    unit: str | None = None
    within: str | None = None

    @property
    def options(self) -> Answer:
        return {"by": self.over, "bin": self.step, "unit": self.unit, "within": self.within}


def trend(study: Study, text: str, axis: Axis, earliest: int = 0) -> Answer:
    """With so many more of each sense's `earliest` passages."""
    found = study.remembering(analysis.trend)(study.model, text, **axis.options)
    dated = range(len(found.senses) if found.ordered else 0)
    firsts = (found.earliest(sense, _EARLIEST + earliest) for sense in dated)
    return (inventory(found.senses) | attributes(found, *_COURSE, "rise")) | {
        "earliest": [_dated(study, found, [one.position for one in first]) for first in firsts],
        "rows": list(found.records()),
    }


def period(study: Study, text: str, axis: Axis, period: str) -> list[list[Answer]]:
    """For each sense, passages drawn at random from those of the period."""
    found = study.remembering(analysis.trend)(study.model, text, **axis.options)
    rng = np.random.default_rng(0)
    drawn = (rng.permutation(found.positions(period, i)) for i in range(len(found.senses)))
    return [_dated(study, found, np.sort(positions[:_IN_A_PERIOD])) for positions in drawn]


def _dated(study: Study, found: "analysis.Trend", positions: ArrayLike) -> list[Answer]:
    """Passages that say when they are from."""
    hits = tagged(found.senses, np.asarray(positions, int))
    return study.quotes([hit | {"details": found.time_of(hit["position"])} for hit in hits])


def frequency(model: Model, text: str, axis: Axis) -> Answer:
    queries = [query.strip() for query in _BETWEEN_QUERIES.split(text) if query.strip()]
    found = analysis.frequency(model, queries, **axis.options)
    return attributes(found, *_COURSE, "queries", "rows")


def trends(study: Study, axis: Axis, words: int = 0) -> Answer:
    """With `words` 0, the library chooses how many are read."""
    return largest_changes(study, axis, words or None)


def largest_changes(study: Study, axis: Axis, words: int | tuple[str, ...] | None) -> Answer:
    found = study.remembering(analysis.trends)(study.model, words=words, **axis.options)
    rows = list(found.records())
    for each, row in zip(found, rows, strict=True):
        if row["what"]:
            row["passages"] = _dated(study, each, [one.position for one in each.passages])
        if study.quotes.saved:  # A saved page quotes only within its limits.
            del row["passage_before"], row["passage_after"]
    more = 2 * len(found) if found.unread else 0
    return attributes(found, *_TEST, "by", "bin") | {"rows": rows, "more": more}


class Sides(NamedTuple):
    """What is compared. `stratum` is the bin of the column `within`."""

    a: BookNames
    b: BookNames
    unit: str | None = None
    within: str | None = None
    stratum: str | None = None

    @property
    def options(self) -> Answer:
        return attributes(self, "a", "b", "unit", "within") | {"bin": self.stratum}


def compared(study: Study, sides: Sides) -> "analysis.Comparison":
    """This can make do with the corpus, while the model is trained."""
    if len(study.corpus.books) < 2:
        raise WordfieldError(
            "A comparison needs two books or groups, and there is only one. "
            "A column of the metadata makes more: see “Group and filter”."
        )
    compare = study.remembering(analysis.compare)
    return compare(study.texts, **sides.options, seed=study.seed, progress=ambient)


def comparison(study: Study, sides: Sides) -> Answer:
    found = compared(study, sides)
    picture = found.picture(_SHIFTS)
    arrows = zip(picture.words, picture.xy_a, picture.xy_b, picture.significant, strict=True)
    background = zip(picture.background[:_BACKGROUND], picture.background_xy, strict=False)
    return attributes(found, *_TEST, "confounder") | {
        "rows": [attributes(row, *SHIFT_NUMBERS) for row in found[:_SHIFTS]],
        "arrows": [
            {"word": word, "from": start, "to": end, "significant": significant}
            for word, start, end, significant in arrows
        ],
        "background": [{"word": word, "at": place} for word, place in background],
    }


def shift(study: Study, sides: Sides, word: str) -> Answer:
    row = compared(study, sides).row(word)
    return attributes(row, *SHIFT_NUMBERS, "neighbours_a", "neighbours_b") | {
        "passages_a": study.quotes.at(passage.position for passage in row.passages_a),
        "passages_b": study.quotes.at(passage.position for passage in row.passages_b),
    }


def shift_senses(study: Study, sides: Sides, word: str) -> "list[analysis.SenseChange]":
    """These may have to be found first, so a word's card does not wait for them."""
    return compared(study, sides).row(word).senses


def all_keywords(study: Study, sides: Sides) -> "analysis.Keywords":
    return study.remembering(analysis.keywords)(study.model, **sides.options)


def keywords(study: Study, sides: Sides, count: int) -> Answer:
    found = all_keywords(study, sides)
    return attributes(found, *_TEST) | {"lists": [found.of(side)[:count] for side in "ab"]}
