"""What a figure of fields shows: for each panel a field, and the names of its peaks."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from .._errors import WordfieldError
from ..fields import Field, Fields, Peak, is_search, weighted_words
from ..model import Model, Sense, Senses, sense_named

Subjects = str | Senses | Iterable[str | Senses] | Mapping[str, Field | Senses]

_MOST_PANELS = 24


@dataclass(frozen=True)
class Panel:
    title: str
    field: Field
    peaks: list[Peak]
    senses: dict[str, Sense]  # by key: those that have a peak here
    summed: list[str]  # the words and keys of a text that is drawn as a sum


def panels_of(source: Model | Fields, subjects: Subjects, word_fields: bool) -> list[Panel]:
    fields, model = (source, None) if isinstance(source, Fields) else (source.fields, source)
    if (dim := fields.locations.shape[-1]) != 2:
        raise WordfieldError(
            f"Only fields in a plane can be drawn, and this model's have {dim} dimensions. "
            "Build it again with the default of 2."
        )
    given = [subjects] if isinstance(subjects, str | Senses) else list(subjects)
    if not 1 <= len(given) <= _MOST_PANELS:
        raise WordfieldError(f"A figure takes 1 to {_MOST_PANELS} fields, not {len(given)}.")
    panels = []
    for each in given:
        title = each.word if isinstance(each, Senses) else each
        shown = subjects[title] if isinstance(subjects, Mapping) else each
        summed: list[str] = []
        if isinstance(shown, str):
            shown, summed = _read(fields, None if word_fields else model, shown)
        field = shown.field if isinstance(shown, Senses) else shown
        peaks = fields.peaks(field)
        senses = shown if isinstance(shown, Senses) else _senses_in(model, field)
        on_peaks = {peak.sense for peak in peaks}
        named = {sense.key: sense for sense in senses if sense.key in on_peaks}
        panels.append(Panel(title, field, peaks, named, summed))
    return panels


def _read(fields: Fields, model: Model | None, text: str) -> tuple[Field | Senses, list[str]]:
    """With a model, a word or a search stands for its senses. A key or a sum is as written."""
    if is_search(text, fields.vocabulary):
        if model is None:
            raise WordfieldError(f'"{text}" is a search: it has senses, but no word field.')
        return model.senses(text), []
    terms = weighted_words(text, fields.vocabulary, fields.sense_key)
    fields.require_learned([term for term, _ in terms])
    (word, weight), *others = terms
    if model is None or others or weight != 1 or fields.sense_key(word):
        return fields.sum(terms), [term for term, _ in terms] if others else []
    return model.senses(word), []


def _senses_in(model: Model | None, field: Field) -> list[Sense]:
    """The model's senses among a field's terms. One from an edit that was not kept is not."""
    senses = []
    for key, row in zip(field.keys, field.rows, strict=True):
        sense = sense_named(model, key) if model and key and model.fields.sense_key(key) else None
        if sense and np.array_equal(sense.field.rows[0], row):
            senses.append(sense)
    return senses
