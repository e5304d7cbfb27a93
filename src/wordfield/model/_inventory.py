"""The one inventory of a model: the senses that its encoder finds, and the user's edits."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from xxhash import xxh3_64

from .. import edits as editing
from .._cache import Cache
from .._errors import UnknownWordError, WordfieldError, some, warn
from .._files import PathLike
from .._progress import Report, ambient
from .._workers import one_thread
from ..contexts import (
    COUNTS,
    TABLES,
    Array,
    Encoder,
    Encoders,
    EncoderUnavailable,
    Geometry,
    Uses,
    chosen_encoder,
    fingerprint,
    from_bytes,
)
from ..corpus import Corpus, Hits, parse, search
from ..edits import LETTER, Edits, Unfitted
from ..fields import Fields, fit_senses
from ..senses import PENDING, Anchors, Entry, Identity, Reading, Word, number_of, sample_of
from ._container import Parts
from ._found import Found, from_array
from ._migration import Format2Senses

_METHOD = 1  # Raise it with any change in how senses are found, which the cache must not outlive.
_WORDS_REMEMBERED = 32
_OTHER_LETTERS = number_of("n")  # where those of a second encoder's senses begin
_TAGGED_ON_SAVING = 5000  # uses: a minute or two


class Inventory:
    """Of a corpus without its filter. `arrays` are the model's; `fields` is None without one."""

    def __init__(self, corpus: Corpus, arrays: Parts, encoder: str | None, edits: Edits) -> None:
        self.corpus, self.vectors, self.edits = corpus, arrays["vectors"], edits
        self._arrays = arrays
        self.fields: Fields | None = None
        tables = arrays.under("contexts.") or arrays.under("senses.")
        self._encoder = encoder or (COUNTS if tables else chosen_encoder("auto", corpus))
        self.encoders = Encoders(corpus, self.vectors, self._encoder, tables, lambda: self._cache)
        self.found = Found(self._stored, lambda: self._cache)
        self.tags, self.tagging = self.found.tags, self.found.tagging
        remembered = lru_cache(_WORDS_REMEMBERED)
        self.hits = remembered(self._search)
        self.sample = remembered(lambda hits: sample_of(corpus, hits.positions))
        self.anchors = remembered(partial(Anchors, corpus))
        self._edited: dict[str, Word] = {}
        self._provisional: dict[str, Entry] = {}  # by counts, while the encoder cannot be had

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (self.corpus, dict(self._arrays), self._encoder, self.edits, self.fields)

    @cached_property
    def _cache(self) -> Cache:
        files = self._encoder
        if Path(files).is_absolute():
            with suppress(WordfieldError):
                files = fingerprint(Path(files))
        facts = _METHOD, self.corpus.fingerprint, self.corpus.has_text, files
        digest = xxh3_64(repr(facts).encode())
        digest.update(np.ascontiguousarray(self.vectors).data)
        return Cache(f"senses-{digest.hexdigest()}")

    def _stored(self) -> Mapping[str, Any]:
        if "senses.starts" in self._arrays:
            return Format2Senses(
                self._arrays.under("senses."), self.corpus.vocabulary, self.vectors
            )
        return from_array(self._arrays["found"]) if "found" in self._arrays else {}

    def to_arrays(self, progress: Report) -> dict[str, Array]:
        """What has been found, for a file that must give the same tags without the encoder."""
        # A model just built leaves the cache alone, so that the same build gives the same file.
        queries = self.found.queries(cached=self._arrays.from_file)
        edited = {query: word for query, word in self.edited().items() if word}
        entries = {query: self.found.entry(query) for query in queries}
        read = [query for query, entry in entries.items() if entry and entry.encoder != COUNTS]
        words = [*edited.values(), *(self._machine(query, progress) for query in read)]
        room, unfinished = _TAGGED_ON_SAVING, []
        for word in sorted(words, key=lambda word: len(word.rows)):
            if word is edited.get(word.hits.query, word) and PENDING in word.entry.tags:
                word.progress, room = progress, room - int(np.sum(word.entry.tags == PENDING))
                with suppress(EncoderUnavailable):
                    word.tags_at(word.rows[: len(word.rows) * (room >= 0)])
                unfinished += [word.hits.query] * (PENDING in word.entry.tags)
        taggers = [(word.hits, word.entry.tagger) for word in words if word.entry.tagger]
        if unfinished:
            warn(
                f"Some uses of {some(unfinished)} have no tag yet, and would need the encoder on "
                "another machine. `wordfield senses MODEL WORD` tags the rest."
            )
        own = self._encoder == COUNTS and self.encoders.tables
        arrays = {f"contexts.{name}": self.encoders.tables[name] for name in TABLES if own}
        found = self.found.to_array(self._arrays.from_file, taggers)
        return arrays if found is None else arrays | {"found": found}

    def spelling(self, query: str) -> str:
        return parse(self.corpus.vocabulary, query)[0]

    def _spelled(self, text: str) -> str | None:
        """None for a text that is no query."""
        try:
            return self.spelling(text)
        except WordfieldError:
            return None

    def letters_used(self, query: str) -> int:
        return number_of(self.edits.records.get(query, {}).get("next", "a"))

    def _search(self, query: str) -> Hits:
        hits = search(self.corpus, query)
        if not len(hits.positions):
            raise UnknownWordError(
                f'"{query}" was never seen in these texts, though its words were.'
            )
        return hits

    def reading(self, hits: Hits, encoder: str, progress: Report) -> Reading:
        rows, keeps = self.sample(hits).rows, encoder != COUNTS and self.encoders.is_own(encoder)
        kept = self.found.reading(hits.query, rows) if keeps else None
        try:
            reader = self.encoders.named(encoder, progress)
        except EncoderUnavailable:
            if kept:
                return kept
            raise
        geometry, uses = reader.geometry(), Uses.in_corpus(self.corpus, hits, rows)
        if kept and kept.geometry.space == geometry.space:
            return kept._replace(geometry=geometry)
        with one_thread():
            substitutes = reader.substitutes(uses, progress)
            reading = Reading(geometry, reader.encode(uses, progress), substitutes)
        if keeps:
            self.found.put_reading(hits.query, rows, reading)
        return reading

    def points(self, hits: Hits, rows: Array, progress: Report) -> tuple[Geometry, Array]:
        """Of some uses, by the model's encoder. They are kept, so that a file can do without it."""
        kept = None if self.encoders.missing else self.found.points(hits.query)
        if kept and np.isin(rows, kept[1]).all():
            return kept[0], from_bytes(kept[2][kept[1].searchsorted(rows)])
        encoder = self.encoders.own(progress)
        geometry = encoder.geometry()
        points = encoder.encode(Uses.in_corpus(self.corpus, hits, rows), progress)
        if encoder.name != COUNTS:
            self.found.add_points(hits.query, geometry, rows, points)
        return geometry, points

    def _machine(self, query: str, progress: Report) -> Word:
        hits = self.hits(query)
        if hits.word is None and list(hits.forms) == [query] and hits.lengths[0] == 1:
            self.corpus.vocabulary.lookup(query)  # says why the word is not kept
        if not (entry := self.found.entry(query)):
            encoder = self.encoders.own(progress)
            kept = self._provisional.get(query) if self.encoders.missing else None
            entry = kept or Word.found(self, hits, encoder, progress).entry
            if self.encoders.missing:
                self._provisional[query] = entry
            else:
                self.found.put_entry(query, entry)
        return Word(self, hits, entry, "", progress)

    def blank(self, query: str, progress: Report = ambient) -> Word:
        """The uses of a query with no search for their senses."""
        hits = self.hits(query)
        entry = Entry.untagged((Identity(0),), len(hits.positions), self.encoders.name)
        return Word(self, hits, entry, "", progress)

    def word(self, query: str, progress: Report = ambient) -> Word:
        """The user's senses if there are any, and else the machine's."""
        record, revision = self.edits.current(query := self.spelling(query))
        if "senses" not in (record or {}):
            word = self._machine(query, progress)
            entry = replace(word.entry, next_number=word.next_number)
            return Word(self, word.hits, entry, revision, progress)
        if (kept := self._edited.get(query)) is None or kept.revision != revision:
            kept = editing.from_record(self.blank(query, progress), record or {})
            kept = self._edited[query] = Word(self, kept.hits, kept.entry, revision)
        return kept.changed(kept.entry, progress)

    def encoder(self, name: PathLike, progress: Report) -> Encoder:
        """One that the user has named just now."""
        return self.encoders.named(chosen_encoder(name, self.corpus), progress, again=True)

    def with_encoder(self, query: str, name: PathLike, progress: Report) -> Word:
        """The present senses if this encoder made them. Else other senses, with other letters."""
        encoder, query = self.encoder(name, progress), self.spelling(query)
        record, revision = self.edits.current(query)
        own, edited = self.encoders.is_own(encoder.name), "senses" in (record or {})
        present = self.word(query, progress) if own or edited else self.blank(query, progress)
        entry, present.revision = present.entry, revision
        if (own or edited) and entry.fingerprint == encoder.fingerprint:
            return present.changed(replace(entry, encoder=encoder.name))
        found = Word.found(self, present.hits, encoder, progress)
        return editing.operations.succeeding(present, found.entry, _OTHER_LETTERS)

    def named(self, text: str, progress: Report = ambient) -> tuple[Word, int] | None:
        """The sense that bank/b or bank/river names. Raises for a letter that the word lacks."""
        query, _, name = text.strip().rpartition("/")
        vocabulary, letter = self.corpus.vocabulary, name.lower()
        is_word = (
            text in vocabulary.index or vocabulary.tokenizer.normalize(text) in vocabulary.index
        )
        if is_word or not query or (spelled := self._spelled(query)) is None:
            return None
        senses = self.edits.records.get(spelled, {}).get("senses", ())
        by_name = [sense["key"] for sense in senses if sense.get("name") == name]
        if not by_name and not (LETTER.fullmatch(letter) and (senses or len(letter) == 1)):
            return None
        try:
            word = self.word(spelled, progress)
        except UnknownWordError:
            return None
        for key in (f"{spelled}/{letter}", *by_name):
            if key in word.keys:
                return word, word.keys.index(key)
        if len(letter) > 1:
            return None
        raise UnknownWordError(
            f'There is no sense "{spelled}/{letter}". The senses are {", ".join(word.keys)}.'
        )

    def keep(self, word: Word, action: str) -> None:
        query, own = word.hits.query, word.store is self
        if not own:
            self.hits(query)
        record = editing.to_record(word)
        kept = self.edits.put(query, record, word.revision if own else None, action)
        if own:
            word.revision = editing.revision_of(kept)
            if kept == record:
                self._edited[query] = Word(self, word.hits, word.entry, word.revision)

    def revert(self, query: str) -> None:
        record, revision = self.edits.current(query)
        if "senses" not in (record or {}):
            raise WordfieldError(f'The senses of "{query}" are the machine\'s already.')
        self.edits.put(query, {}, revision, "returning to the machine's senses")

    def as_recorded(self, query: str) -> str:
        """Edits may be of a query that this corpus would spell in another way."""
        return query if query in self.edits.records else self.spelling(query)

    def revision(self, query: str) -> str:
        return self.edits.current(query)[1]

    def edited(self) -> dict[str, Word | None]:
        """The senses of each query that has edits, or None if it is not in these texts."""
        words: dict[str, Word | None] = {}
        for query in [query for query, record in self.edits.records.items() if "senses" in record]:
            here = self._spelled(query) == query and self.occurs(query)
            words[query] = self.word(query) if here else None
        return words

    def known(self) -> list[str]:
        """The queries whose senses need no search: those found before, and those edited."""
        edited = [query for query, word in self.edited().items() if word]
        return sorted({*self.found.queries(), *self._provisional, *edited})

    def occurs(self, query: str) -> bool:
        try:
            return bool(self.hits(self.spelling(query)))
        except (UnknownWordError, WordfieldError):
            return False

    def unfitted(self) -> list[Unfitted]:
        found: list[Unfitted] = []
        for query, word in self.edited().items():
            absent = Unfitted(query, "", "", "the word is not in these texts")
            found += editing.unfitted(word) if word else [absent]
        return found

    def vectors_of(self, word: Word) -> Array:
        return np.array([description.vector for description in word.descriptions])

    def fields_of(self, word: Word) -> Array:
        """The parameters of each sense's field."""
        if self.fields is None:
            raise WordfieldError("A sense's field needs a model: call wordfield.build first.")
        if word.descriptions[0].field is not None:
            return np.array([description.field for description in word.descriptions])
        own = self.corpus.vocabulary.index.get(next(iter(word.hits.forms)), -1)
        vectors = self.vectors_of(word)
        return fit_senses(self.fields, self.vectors, vectors, own)


def _unpickled(
    corpus: Corpus, arrays: Any, encoder: str, edits: Edits, fields: Fields
) -> Inventory:
    inventory = Inventory(corpus, Parts.of(arrays), encoder, edits)
    inventory.fields = fields
    return inventory


class InventoryRows:
    """The senses' rows for one of the model's tables, as `_query.SenseRows` asks for them."""

    def __init__(self, inventory: Inventory, rows_of: Callable[[Word], Array]) -> None:
        self._inventory, self._rows_of = inventory, rows_of
        self._words: dict[tuple[str, str], tuple[list[str], Array] | None] = {}
        self._all: tuple[object, list[str], Array] | None = None

    def _rows(self, word: Word) -> tuple[list[str], Array]:
        if not (rows := self._words.get(version := (word.hits.query, word.revision))):
            rows = self._words[version] = word.keys, self._rows_of(word)
        return rows

    def find(self, text: str) -> tuple[str, Array] | None:
        try:
            named = self._inventory.named(text)
        except UnknownWordError:
            return None
        return named and (named[0].keys[named[1]], self._rows(named[0])[1][named[1]])

    def everything(self, words: Sequence[str]) -> tuple[Sequence[str], Array]:
        inventory = self._inventory
        queries = sorted({*inventory.known(), *words})
        versions = [(query, inventory.revision(query)) for query in queries]
        if self._all is None or self._all[0] != versions:
            for version in set(versions) - self._words.keys():
                word = inventory.word(version[0])
                self._words[version] = self._rows(word) if len(word.keys) > 1 else None
            parts = [
                part for version in versions if (part := self._words[version]) and len(part[0]) > 1
            ]
            rows = np.concatenate([rows for _, rows in parts]) if parts else np.empty(0)
            self._all = versions, [key for keys, _ in parts for key in keys], rows
        return self._all[1:]
