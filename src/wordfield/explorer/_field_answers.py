"""Answers for the field view."""

import re
from dataclasses import asdict

from .._errors import WordfieldError
from .._query import word_of
from ..corpus import Corpus, hidden_words, search
from ..fields import Fields, is_search, read_terms, word_centres
from ..model import Model, likely_ambiguous, sense_named
from ._wire import Answer, floats

_Ranking = list[tuple[str, float]]

_LISTED, _CANDIDATES, _EXAMPLES = 10, 50, 12
_MOST_TERMS = 60
_FEWEST_USES = 5  # of a phrase, for it to be drawn by its senses and not as a sentence
_SUM = re.compile(r"[+−]|\s[-–]|^[-–]|\d\s*[*×]|/[a-z]+\b")
_ONE_LETTER = re.compile(r"\?\w|^\S+\?$")  # a wildcard, and not the end of a question


def plane(model: Model) -> Answer:
    fields = _planar(model)
    return {
        "frame": fields.extent,
        "regions": fields.regions,
        "homes": floats(word_centres(fields)[0]),
        "ambiguous": likely_ambiguous(model.inventory, _EXAMPLES),
    }


def field_card(model: Model, text: str, draw: str = "senses") -> Answer:
    """A word or a query is drawn as the sum of its senses, unless `draw` is "word"."""
    fields = _planar(model)
    terms, unknown, word = _read(model, text, draw)
    if not word:
        drawn = "sum"
    elif len(terms) == 1 and terms[0][0] not in fields.key_to_index and "/" in text:
        drawn = "one sense"
    else:
        drawn = "word field" if draw == "word" and word in fields else "senses"
    field = model.senses(word).field if drawn == "senses" else fields.sum(terms)
    parts, peaks = ("layers", "coefficients", "locations", "weights"), []
    for peak in fields.peaks(field):
        named = sense_named(model, peak.sense) if peak.sense else None
        peaks.append(asdict(peak) | {"label": named.label if named else ""})
    return {
        "word": word,
        "drawn": drawn,
        "unknown": unknown,
        "field": {name: floats(getattr(field, name)) for name in parts},
        "peaks": peaks,
        "nearest": _shown(
            model, fields.most_similar(terms, topn=_CANDIDATES, senses=True, words=0)
        ),
    }


def similarity(model: Model, first: str, second: str, draw: str = "senses") -> float:
    a, b = (model.fields.sum(_read(model, text, draw)[0]) for text in (first, second))
    return model.fields.similarity(a, b)


def responding(model: Model, x: float, y: float) -> _Ranking:
    return _shown(model, _planar(model).responding([x, y], _CANDIDATES))


def _planar(model: Model) -> Fields:
    if (dim := model.fields.locations.shape[-1]) != 2:
        raise WordfieldError(f"These fields have {dim} dimensions, and only 2 can be drawn.")
    return model.fields


def _shown(model: Model, ranked: _Ranking) -> _Ranking:
    """The first words that the filter lets through, since the view can be downloaded."""
    hidden = hidden_words(model.corpus).within
    return [pair for pair in ranked if not hidden(word_of(pair[0]) or pair[0])][:_LISTED]


def _read(model: Model, text: str, draw: str) -> tuple[_Ranking, list[str], str]:
    """The terms of a text, the words left out, and the word or query whose senses it has."""
    if query := _query(model.corpus, text, draw):
        return [(sense.key, 1.0) for sense in model.senses(query)], [], query
    terms, unknown = read_terms(text, model.corpus.vocabulary, model.fields.sense_key)
    if len(terms) > _MOST_TERMS:
        raise WordfieldError(f"That is {len(terms)} words. Keep it to {_MOST_TERMS}.")
    (term, weight), *others = terms
    if others or weight != 1:
        return terms, unknown, ""
    return terms, unknown, term if term in model.fields.key_to_index else word_of(term)


def _query(corpus: Corpus, text: str, draw: str) -> str:
    """The text's spelling as a query, if it is a pattern or a phrase with enough uses."""
    vocabulary = corpus.vocabulary
    if _SUM.search(text) or vocabulary.tokenizer.normalize(text) in vocabulary.index:
        return ""
    if is_search(text, vocabulary) or _ONE_LETTER.search(text):
        return search(corpus, text).query
    words = vocabulary.tokenize(text)
    if draw == "word" or len(words) < 2 or any(word not in vocabulary.index for word in words):
        return ""
    hits = search(corpus, " ".join(words))
    return hits.query if len(hits.positions) >= _FEWEST_USES else ""
