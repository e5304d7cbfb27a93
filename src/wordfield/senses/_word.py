"""One word's entry in one model, with whatever the entry leaves to be worked out."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from functools import cached_property
from typing import Protocol

import numpy as np

from .._errors import warn
from .._progress import Report, ambient, in_stages
from .._workers import one_thread
from ..contexts import COUNTS, Array, Encoder, Encoders, EncoderUnavailable, Uses, drawn, places_of
from ..corpus import Corpus, Hits, document_bounds
from ._anchors import Anchors
from ._clustering import cluster, stabilities
from ._describing import Describer, label_options
from ._entry import ENOUGH, PENDING, SURE, Description, Entry, Identity, as_bytes, letter_of
from ._sampling import SAMPLE, Reading, Sample
from ._tagger import Tagger

_USES_AT_ONCE = 1024
_USES_OF_EXAMPLE = 5  # so that a common phrase does not outweigh the other examples


class Store(Protocol):
    """What working out senses needs of a model. Its corpus has no filter."""

    corpus: Corpus
    vectors: Array
    encoders: Encoders

    def sample(self, hits: Hits, /) -> Sample: ...

    def anchors(self, hits: Hits, /) -> Anchors: ...

    def reading(self, hits: Hits, encoder: str, progress: Report) -> Reading:
        """Of the word's sample."""

    def tags(self, hits: Hits, tagger: Tagger) -> Array:
        """A row of the tags that this tagger has given so far, and one of their confidence."""

    def tagging(self, hits: Hits, tagger: Tagger, wait: Report) -> AbstractContextManager[Array]:
        """The same rows, for one thread at a time to fill in. What it fills in is kept."""

    def letters_used(self, query: str) -> int:
        """By senses that the user has kept, now or before."""


class Word:
    """`revision` is that of the user's edits from which the entry was read.

    `entry` gains tags as uses are read. Whatever has to be read reports to `progress`.
    """

    def __init__(
        self, store: Store, hits: Hits, entry: Entry, revision: str = "", progress: Report = ambient
    ) -> None:
        self.store, self.hits, self.revision, self.progress = store, hits, revision, progress
        self.keys = [f"{hits.query}/{letter_of(sense.number)}" for sense in entry.senses]
        self.rows = np.arange(len(entry.tags))
        if len(self.keys) == 1:
            entry = entry.tagged(self.rows, 0, SURE)
        elif entry.tagger and PENDING in entry.tags:
            entry = entry.tagged(self.rows, *store.tags(hits, entry.tagger))
        self.entry = entry

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.store, self.hits, self.entry, self.revision)

    @classmethod
    def found(cls, store: Store, hits: Hits, encoder: Encoder, progress: Report) -> "Word":
        """The machine's senses, lettered from the commonest."""
        reading, uses = store.reading(hits, encoder.name, progress), len(hits.positions)
        points, threshold = reading.points, reading.geometry.threshold
        labels, stable = np.zeros(len(points), np.intp), np.zeros(1)
        with one_thread():
            if uses >= ENOUGH:
                labels = cluster(points).cut(threshold)
                stable = stabilities(points, labels, threshold)
            tagger = Tagger.fit(points, labels, store.sample(hits).weights, reading.geometry)
        senses = tuple(map(Identity, range(len(stable)), stable.tolist()))
        entry = Entry.untagged(senses, uses, encoder.name).with_tagger(tagger, encoder)
        word = cls(store, hits, entry, "", progress).ordered(reading)
        pairs = enumerate(zip(word.entry.senses, word.substitutes, strict=True))
        senses = tuple(sense._replace(number=i, substitutes=words) for i, (sense, words) in pairs)
        return word.changed(replace(word.entry, senses=senses))

    def changed(self, entry: Entry, progress: Report | None = None) -> "Word":
        return Word(self.store, self.hits, entry, self.revision, progress or self.progress)

    def ordered(self, reading: Reading | None = None) -> "Word":
        """With the commonest sense first. A `reading` spares the encoder the sample's tags."""
        if reading and self.entry.tagger:
            with one_thread():
                tags, sure = self.entry.tagger.tags(reading.points)
            self.entry = self.entry.tagged(self.sample.rows, tags, as_bytes(sure))
        order = np.argsort(-self.shares(), kind="stable")
        senses = tuple(self.entry.senses[i] for i in order)
        return self.changed(self.entry.renumbered(order.argsort(), senses))

    @property
    def sample(self) -> Sample:
        return self.store.sample(self.hits)

    @property
    def anchors(self) -> Anchors:
        return self.store.anchors(self.hits)

    @property
    def next_number(self) -> int:
        """Of the first letter that no sense has had, even in edits kept since this was read."""
        return max(self.entry.next_number, self.store.letters_used(self.hits.query))

    @cached_property
    def reading(self) -> Reading:
        return self.store.reading(self.hits, self.entry.encoder, self.progress)

    @cached_property
    def encoder(self) -> Encoder:
        try:
            return self.store.encoders.named(self.entry.encoder, self.progress)
        except EncoderUnavailable as error:
            raise EncoderUnavailable(
                f'This needs the encoder that made the senses of "{self.hits.query}". {error}'
            ) from None

    def points(self, rows: Array, progress: Report | None = None) -> Array:
        uses = Uses.in_corpus(self.store.corpus, self.hits, rows)
        with one_thread():
            return self.encoder.encode(uses, progress or self.progress)

    def points_in(self, texts: Sequence[str]) -> tuple[Array, Array]:
        """Of every use in some new texts; and the text of each."""
        uses, owners = Uses.in_texts(self.store.corpus.vocabulary, self.hits, texts)
        with one_thread():
            return self.encoder.encode(uses, self.progress), owners

    def examples(self, rows: Array) -> tuple[Array, Array]:
        """The points and senses of these tagged uses, and then of the senses' example texts.

        A text that stands in the corpus is read there: a few words alone lie far from their uses.
        """
        labels, texts = self.entry.tags[rows], []
        for i, sense in enumerate(self.entry.senses):
            for text in sense.examples:
                quoted = self.subsample(self._quoted(text), _USES_OF_EXAMPLE)
                rows, labels = np.r_[rows, quoted], np.r_[labels, np.full(len(quoted), i)]
                if not len(quoted):
                    texts.append((text, i))
        points, owners = self.points_in([text for text, _ in texts])
        labels = np.r_[labels, np.array([i for _, i in texts], np.intp)[owners]]
        return np.concatenate([self.points(rows), points]), labels

    def _quoted(self, text: str) -> Array:
        """The rows that the user has not tagged, and that stand in this text word for word."""
        corpus, rows = self.store.corpus, self.rows[~self.entry.by_user]
        tokens = corpus.vocabulary.tokenize(text)
        # The word alone picks out no use.
        places = [at for at, length in places_of(self.hits, tokens).items() if length < len(tokens)]
        if not places:
            return rows[:0]
        firsts = self.hits.positions - places[0]
        starts, stops = document_bounds(corpus, self.hits.positions)
        firsts = firsts[(starts <= firsts) & (firsts + len(tokens) <= stops)]
        for offset, token in enumerate(tokens):
            ids = corpus.ids[firsts + offset].tolist()
            firsts = firsts[[corpus.vocabulary.types[i] == token for i in ids]]
        return rows[np.isin(self.hits.positions[rows], firsts[:, None] + places)]

    def subsample(self, rows: Array, most: int) -> Array:
        """Up to `most` of these rows: first those of the sample, which have been read."""
        rest = np.setdiff1d(rows, own := self.sample.rows[np.isin(self.sample.rows, rows)])
        rest = rest[drawn(self.store.corpus, self.hits.positions[rest], max(most - len(own), 0))]
        return np.append(own[:most], rest)

    @cached_property
    def tagger(self) -> Tagger:
        """The entry's, or if that is of other points, one that the present tags teach."""
        entry, geometry = self.entry, self.encoder.geometry
        if entry.tagger and entry.tagger.space == geometry.space:
            return entry.tagger
        if entry.fingerprint not in (None, self.encoder.fingerprint):
            warn(
                f'The encoder {entry.encoder} has changed since the senses of "{self.hits.query}" '
                "were made. Their tags stay, and teach it."
            )
        tagged = [np.flatnonzero(entry.tags == i) for i in range(len(self.keys))]
        points, labels = self.examples(np.concatenate([self.subsample(x, SAMPLE) for x in tagged]))
        sizes = np.bincount(labels, minlength=len(tagged))
        weights = (np.maximum(entry.counts(), sizes) / np.maximum(sizes, 1))[labels]
        with one_thread():
            return Tagger.fit(points, labels, weights, geometry)

    def in_pieces(self, rows: Array) -> Iterator[tuple[Array, Report]]:
        """The rows in bounded memory, each piece with a report of how far they have all come."""
        for part, report in in_stages(len(rows), _USES_AT_ONCE, "Tagging uses", self.progress):
            yield rows[part], report

    def tags_at(self, rows: Array) -> Array:
        """The tags of these uses. Those that have none are read now, and what is read is kept."""
        for piece, report in self.in_pieces(np.unique(rows[self.entry.tags[rows] == PENDING])):
            with self.store.tagging(self.hits, self.entry.tagger or self.tagger, report) as known:
                if len(left := piece[known[0, piece] == PENDING]):
                    tags, sure = self.tagger.tags(self.points(left, report))
                    known[:, left] = tags, as_bytes(sure)
            self.entry = self.entry.tagged(piece, *known[:, piece])
        return self.entry.tags[rows]

    def tags_of_sample(self) -> Array:
        """With counts, which take no time, this tags every use."""
        self.tags_at(self.rows if self.entry.encoder == COUNTS else self.sample.rows)
        return self.entry.tags[self.sample.rows]

    def shares(self) -> Array:
        """Of each sense: as the sample estimates them, until every use is tagged."""
        tags, counts = self.tags_of_sample(), self.entry.counts()
        if PENDING in self.entry.tags:
            counts = np.bincount(tags, self.sample.weights, PENDING)[: len(self.keys)]
        return counts / max(counts.sum(), 1)

    def _describer(self, rows: Array) -> Describer:
        return Describer(self.store.corpus, self.store.vectors, self.hits, rows)

    @cached_property
    def substitutes(self) -> list[tuple[str, ...]]:
        found = [sense.substitutes for sense in self.entry.senses]
        if None in found:
            with suppress(EncoderUnavailable):
                proposed, tags = self.reading.substitutes, self.tags_of_sample()
                describer = self._describer(self.sample.rows)
                for i, words in enumerate(found):
                    found[i] = words or describer.substitutes(tags == i, proposed)
        return [words or () for words in found]

    @cached_property
    def descriptions(self) -> Sequence[Description]:
        if self.entry.descriptions:
            return self.entry.descriptions
        rows = np.union1d(self.sample.rows, np.flatnonzero(self.entry.by_user)[:SAMPLE])
        rows = rows[self.tags_at(rows) < PENDING]
        describer, tags = self._describer(rows), self.entry.tags[rows]
        return [
            describer.description(tags == i, words, only=len(self.keys) == 1)
            for i, words in enumerate(self.substitutes)
        ]

    @cached_property
    def labels(self) -> list[str]:
        """Two senses of a word never share a label, as a label names a sense."""
        labels = [sense.name or "" for sense in self.entry.senses]
        for i in [i for i, label in enumerate(labels) if not label]:
            options = label_options(self.substitutes[i], self.descriptions[i]) or [self.hits.query]
            labels[i] = next(option for option in [*options, self.keys[i]] if option not in labels)
        return labels

    @cached_property
    def verdict(self) -> str:
        """What was found, and how sure that is."""
        entry, count, uses = self.entry, len(self.keys), len(self.rows)
        found = "One sense" if count == 1 else f"{count} senses"
        if entry.origin != "found":
            return f"{found}, as you {entry.origin} {'it' if count == 1 else 'them'}."
        if count == 1 and uses < ENOUGH:
            needed = f"telling senses apart takes {ENOUGH} occurrences, not {uses}"
            return f"Too little evidence: {needed}."
        if count == 1:
            return (
                f"One sense, which does not show that it has no others.{self._candidate()} If you "
                "expect others, teach them from a few examples."
            )
        unstable = [letter_of(sense.number) for sense in entry.senses if sense.stability < 0.6]
        if len(unstable) == count:
            return f"{found}, on too little evidence: other samples give other senses."
        which = f"; too little evidence for sense{'s' * (len(unstable) > 1)} {', '.join(unstable)}"
        return f"{found}{which if unstable else ''}."

    def _candidate(self) -> str:
        """The two senses that the tree would give, if it is that deep and can be had."""
        try:
            (geometry, points, proposed), (rows, weights) = self.reading, self.sample
        except EncoderUnavailable:
            return ""
        with one_thread():
            if len(levels := cluster(points).levels) < 2:
                return ""
            tags = Tagger.fit(points, levels[1], weights, geometry).tags(points)[0]
            describer, shares, parts = self._describer(rows), np.bincount(tags, weights, 2), []
            for i in np.argsort(-shares):
                words = describer.substitutes(tags == i, proposed)
                options = label_options(words, describer.description(tags == i, words, only=False))
                parts.append(f"“{[*options, self.hits.query][0]}”, {shares[i] / len(rows):.0%}")
        return f" The best candidate split is {', against '.join(parts)}. Recut it to see them."
