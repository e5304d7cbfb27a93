"""Fields, senses and trends as a saved page holds them, for `assets/data/saved-*.js`."""

from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from .._errors import WordfieldError
from .._progress import Progress, Report
from ..corpus import binned
from ..fields import bare_arrays, sentence_weights
from ..model import Model, known_words
from ._field_answers import FieldAnswers
from ._quotes import SavedQuotes
from ._sense_answers import senses
from ._trend_answers import Axis, TrendAnswers
from ._wire import Answer, floats, with_warnings

_MOST_AXES, _MOST_CATEGORIES = 3, 16
_NAMED_IN_ROWS = ("period", "sense", "label")


def saved_senses(model: Model, quotes: SavedQuotes, progress: Report) -> Answer:
    """The senses found or edited, those with several senses first; and all the fields."""
    words = sorted(known_words(model), key=lambda word: len(model.senses(word)) == 1)
    books, held, rows = tuple(range(len(model.corpus.books))), [], []
    for done, word in enumerate(words):
        progress(Progress("Listing senses", done, len(words)))
        if len((found := model.senses(word)).positions):  # a filter may hide them all
            held.append(senses(model, quotes, found, books))
            rows.append(found._shown.fields)
    return {"senses": held, "fields": _fields(model, rows)}


def _fields(model: Model, of_senses: list[NDArray[np.float32]]) -> Answer | str:
    """The words' parameters and then the senses'; or why there are none."""
    try:
        plane = FieldAnswers(model).plane()
    except WordfieldError as reason:
        return str(reason)
    arrays, unit = bare_arrays(model.fields, of_senses)
    return {name: floats(array) for name, array in arrays.items()} | {
        "plane": plane,
        "unit": unit,
        "inSentence": floats(sentence_weights(model.corpus.vocabulary.counts)),
    }


def saved_trends(model: Model, quotes: SavedQuotes, progress: Report) -> list[Answer]:
    """Every word's trend along the column that the library chooses, and a few more."""
    answers, held = TrendAnswers(model, quotes), []
    axes, known = _axes(model), tuple(w for w in known_words(model) if len(model.senses(w)) > 1)
    for done, axis in enumerate(axes):
        progress(Progress("Testing trends", done, len(axes)))
        try:
            overview = with_warnings(answers.trends, axis, known)
        except WordfieldError:  # the column has one value
            continue
        words = []
        for word in known:
            with suppress(WordfieldError):  # it occurs in no document that has the column
                words.append(_packed(answers.trend(word, axis, 0, progress)))
        held.append({"overview": overview, "words": words})
    return held


def _axes(model: Model) -> list[Axis]:
    """Columns that sort the documents alike count as one."""
    from ..corpus import default_column

    corpus, first = model.corpus, default_column(model.corpus)
    columns: dict[bytes, str] = {}
    for name in [first, *corpus.metadata]:
        labels, codes, _ = binned(corpus, name)
        if name == first or 1 < len(labels) <= _MOST_CATEGORIES:
            columns.setdefault(codes.tobytes(), name)
    return [Axis(name) for name in columns.values()][:_MOST_AXES]


def _packed(trend: Answer) -> Answer:
    """The rows' numbers as one array, with NaN for what is not known."""
    columns = [name for name in trend["rows"][0] if name not in _NAMED_IN_ROWS]
    numbers = np.array([[row[name] for name in columns] for row in trend["rows"]], float)
    return trend | {"rows": [], "columns": columns, "numbers": floats(numbers)}
