"""One word's entry in one model, with whatever the entry leaves to be worked out."""

from functools import cached_property

import numpy as np

from .._errors import WordfieldError
from ..corpus._search import Hits, count_forms
from ..fields import Fields, fit_senses
from ..vectors._contexts import Array
from ._anchors import NOWHERE, Anchors
from ._encoder import Encoder
from ._entry import ASIDE, Description, Entry, Unfitted, letter_of
from ._retraining import fitted
from ._source import Source, one_thread
from ._tagger import NO_PHRASE, Tagger

_WORDS_IN_A_LABEL = 2
_NO_PASSAGE = "none of its passages is in these texts"
_NOT_HERE = "the passage is not in these texts"


class Word:
    """`revision` is that of the user's edits from which the entry was read."""

    def __init__(self, source: Source, hits: Hits, entry: Entry, revision: str = "") -> None:
        self.source, self.hits, self.entry, self.revision = source, hits, entry, revision
        self.keys = [f"{hits.query}/{letter_of(sense.number)}" for sense in entry.senses]

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.source, self.hits, self.entry, self.revision)

    def changed(self, entry: Entry, encoder: Encoder | None = None) -> "Word":
        word = Word(self.source, self.hits, entry, self.revision)
        encoder = encoder or vars(self).get("encoder")
        if encoder and encoder.name == entry.encoder:
            word.encoder = encoder
        if "anchors" in vars(self):
            word.anchors = self.anchors
        return word

    @cached_property
    def encoder(self) -> Encoder:
        encoder = self.source.encoder(self.hits, self.entry.encoder)
        if self.entry.fingerprint not in (None, encoder.fingerprint):
            raise WordfieldError(
                f'The encoder {encoder.name} has changed since the senses of "{self.hits.query}" '
                "were made with it. Name it as the encoder to find or teach them again."
            )
        return encoder

    @cached_property
    def tagger(self) -> Tagger:
        if self.entry.tagger:
            return self.entry.tagger
        entry = self.entry
        rows = np.union1d(self.encoder.sample, np.flatnonzero(entry.by_user))
        if (entry.tags[rows] == ASIDE).all():
            rows = np.flatnonzero(entry.tags != ASIDE)
        no_phrases: list[list[int]] = [[] for _ in entry.senses]
        return fitted(
            self.encoder, entry, rows[entry.tags[rows] != ASIDE], no_phrases, entry.counts()
        )

    @cached_property
    def description(self) -> Description:
        if self.entry.description:
            return self.entry.description
        finder = self.source.finder
        with one_thread():
            return finder.describer(self.hits, self.entry)

    @property
    def fields(self) -> Fields:
        if self.source.fields is None:
            raise WordfieldError("A sense's field needs a model: call wordfield.build first.")
        return self.source.fields

    @cached_property
    def rows(self) -> Array:
        """The parameters of each sense's field."""
        if self.entry.rows is not None:
            return self.entry.rows
        vectors = self.description.vectors
        word = self.source.corpus.vocabulary.index.get(next(iter(self.hits.forms)), -1)
        return fit_senses(self.fields, self.source.vectors, vectors, [0, len(vectors)], [word])

    def spelled(self, ids: Array) -> list[str]:
        return [self.source.corpus.vocabulary.words[i] for i in ids.tolist() if i >= 0]

    def phrase(self, sense: int) -> str | None:
        """A sense's typical neighbour, with the form that most often stands beside it there."""
        if (code := int(self.description.phrases[sense])) == NO_PHRASE:
            return None
        corpus, hits, forms = self.source.corpus, self.hits, self.hits.forms
        if len(forms) > 1:
            beside = hits.positions + hits.lengths if code % 2 else hits.positions - 1
            inside = corpus.ids.take(beside, mode="clip") == code // 2
            own = inside & (self.entry.tags == sense)
            rows = own if own.any() else inside
            forms = count_forms(corpus, hits.positions[rows], hits.lengths[rows]) or forms
        other, form = corpus.vocabulary.words[code // 2], next(iter(forms))
        return f"{form} {other}" if code % 2 else f"{other} {form}"

    @cached_property
    def labels(self) -> list[str]:
        """The user's name; or a set phrase; or the best substitutes and the typical phrase."""
        labels = [sense.name or "" for sense in self.entry.senses]
        for sense in [i for i, label in enumerate(labels) if not label]:
            keywords, substitutes, *_ = (part[sense] for part in self.description)
            words = list(dict.fromkeys(self.spelled(substitutes) + self.spelled(keywords)))
            phrase = self.phrase(sense)
            ending = f" ({phrase})" if phrase else ""
            sizes = range(_WORDS_IN_A_LABEL, len(words) + _WORDS_IN_A_LABEL)
            options = [", ".join(words[:size]) + ending for size in sizes] or [self.hits.query]
            if self.entry.fixed(sense):
                options.insert(0, f"{phrase} (set phrase)")
            # Two senses of a word never share a label, as a label names a sense.
            labels[sense] = next(x for x in [*options, self.keys[sense]] if x not in labels)
        return labels

    @cached_property
    def anchors(self) -> Anchors:
        return Anchors(self.source.corpus, self.hits)

    @property
    def next_number(self) -> int:
        """Of the first letter that no sense has had, even in edits kept since this was read."""
        return max(self.entry.next_number, self.source.letters_used(self.hits.query))

    @cached_property
    def unfitted(self) -> list[Unfitted]:
        entry, query, found = self.entry, self.hits.query, []
        for key, sense, count in zip(self.keys, entry.senses, entry.counts(), strict=True):
            if not count and not sense.examples:
                found.append(Unfitted(query, key, sense.name or "", _NO_PASSAGE))
        rows = self.anchors.find(entry.left_over) if entry.left_over else []
        for anchor, row in zip(entry.left_over, rows, strict=True):
            key, name = anchor.get("sense", ""), anchor.get("name")
            if key and key not in self.keys:
                reason = f'its sense "{name}" is gone' if name else "its sense is gone"
            else:
                reason = _NOT_HERE if row == NOWHERE else "the passage has another tag of yours"
            found.append(Unfitted(query, key, anchor["text"], reason))
        return [*found, *entry.unfitted]
