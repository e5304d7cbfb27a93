"""All that a saved page holds. `assets/data/saved.js` answers the page's questions from it."""

from dataclasses import dataclass

from .._errors import WordfieldError
from .._progress import Progress, Report
from ..fields import sentence_weights
from ..markov import MAX_ORDER
from ..model import Model
from ._comparison_answers import ComparisonAnswers
from ._field_answers import FieldAnswers
from ._map_answers import MapAnswers
from ._saved_maps import saved_maps, selections
from ._wire import Answer, floats, group_books

_GRAMMAR = 0.015  # about this share of the words, the most frequent, turn up in any context


@dataclass(frozen=True)
class Contents:
    """How much goes into a page."""

    passages: int = 2  # the most for a word, a sense, or one side of a shift
    orders: int = MAX_ORDER
    words_with_senses: int = 100
    comparison: bool = True


def snapshot(model: Model, contents: Contents, progress: Report) -> Answer:
    """A part that cannot be made is a string: the reason, for the page to show."""
    corpus, maps = model.corpus, MapAnswers(model.corpus)
    orders = list(range(1, contents.orders + 1))
    tokenizer = corpus.vocabulary.tokenizer
    return {
        "summary": maps.summary() | {"orders": orders, "saved": {"selections": selections(corpus)}},
        "spelling": {
            "keep_case": tokenizer.keep_case,
            "exact": tokenizer.exact,
            "min_count": corpus.describe()["settings"]["min_count"],
        },
        "maps": saved_maps(maps, orders, contents.passages, progress),
        "fields": _fields(model, contents, progress),
        "comparison": _comparison(model, contents, progress),
    }


def _fields(model: Model, contents: Contents, progress: Report) -> Answer | str:
    answers, fields = FieldAnswers(lambda: model), model.fields
    try:
        plane = answers.plane()
    except WordfieldError as reason:
        return str(reason)
    books = tuple(range(len(model.corpus.books)))
    words, senses = _ambiguous(model, contents.words_with_senses, progress), []
    for word in words:
        senses.append(answers.senses(word, books, contents.passages))
        progress(Progress("Finding senses", len(senses), len(words)))
    return {
        "plane": plane,
        "layers": floats(fields.layers),
        "locations": floats(fields.locations),
        "weights": floats(fields.weights),
        "levels": floats(fields._levels),
        "unit": fields._unit,
        "inSentence": floats(sentence_weights(model.corpus.vocabulary.counts)),
        "senses": senses,
    }


def _ambiguous(model: Model, count: int, progress: Report) -> list[str]:
    if not count:
        return []
    words = model.corpus.vocabulary.words
    grammar = set(words[: int(_GRAMMAR * len(words))])
    ranked = model.most_ambiguous(count + len(grammar), progress)
    return [word for word, _ in ranked if word not in grammar][:count]


def _comparison(model: Model, contents: Contents, progress: Report) -> Answer | str:
    """Of the first two groups: the sides that the page opens with."""
    groups = group_books(model.corpus)
    if len(groups) < 2 or not contents.comparison:
        return "This saved page holds no comparison. Run “wordfield explore” to make one."
    progress(Progress("Comparing", 0, 1))
    answers = ComparisonAnswers(model.corpus, lambda: model)
    a, b = map(tuple, groups[:2])
    try:
        overview = answers.comparison(a, b)
    except WordfieldError as reason:
        return str(reason)
    shifts: list[Answer] = []
    for row in overview["rows"]:
        shift = answers.shift(a, b, row["word"])
        shifts.append(shift | {"passages": [p[: contents.passages] for p in shift["passages"]]})
        progress(Progress("Comparing", len(shifts), len(overview["rows"])))
    return {"overview": overview, "shifts": shifts}
