"""The one inventory of a model: the senses that its encoder finds, and the user's edits.

What the encoder has read and found is kept in memory, in the cache and in the model's file. Each
value is packed, under the key KIND:QUERY or tags:TAGGER:QUERY.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cached_property, lru_cache, partial
from pathlib import Path
from threading import Lock
from typing import Any
from weakref import WeakValueDictionary

import msgspec
import numpy as np
from xxhash import xxh3_64

from .. import contexts
from .. import edits as editing
from .._cache import Cache
from .._errors import UnknownWordError, WordfieldError, some, warn
from .._files import PathLike
from .._progress import Progress, Report, ambient
from .._workers import one_thread
from ..contexts import COUNTS, Array, Encoder, Encoders, EncoderUnavailable, Geometry, Uses
from ..corpus import Corpus, Hits, parse, search
from ..edits import LETTER, Edits, from_record, revision_of, to_record
from ..fields import Fields, fit_senses
from ..senses import PENDING, Anchors, Entry, Identity, Reading, Tagger, Word, number_of, sample_of
from ._container import Parts
from ._migration import format_2_senses

_OTHER_LETTERS = number_of("n")  # where those of a second encoder's senses begin
_TAGGED_ON_SAVING = 5000  # uses: a minute or two
_WORDS_REMEMBERED = 32
_METHOD = 1  # Raise it with any change in how senses are found, which the cache must not outlive.
# What is kept of a query, besides its tags. Points are kept as bytes.
_KINDS: dict[str, Any] = {
    "senses": Entry,
    "reading": tuple[Array, Reading],  # the rows of its sample, and what was read of them
    "points": tuple[Geometry, Array, Array],  # of other uses: their sorted rows, and their points
}


def _packed(value: object) -> bytes:
    def parts(array: Any) -> Any:
        if isinstance(array, np.generic):
            return array.item()
        return array.dtype.str, array.shape, array.tobytes()

    return msgspec.msgpack.encode(value, enc_hook=parts)


def _unpacked(data: Any, kind: Any) -> Any:
    def array(_: type, parts: Any) -> Array:
        return np.frombuffer(parts[2], parts[0]).reshape(parts[1])

    return msgspec.msgpack.decode(data, type=kind, dec_hook=array)


def _tags_key(hits: Hits, tagger: Tagger) -> str:
    return f"tags:{tagger.digest}:{hits.query}"


class Inventory:
    """Of a corpus without its filter. `arrays` are the model's; `fields` is None without one."""

    def __init__(
        self, corpus: Corpus, arrays: Mapping[str, Array], encoder: str | None, edits: Edits
    ) -> None:
        self.corpus, self.vectors, self._arrays = corpus, arrays["vectors"], Parts.of(arrays)
        tables = self._arrays.under("contexts.") or self._arrays.under("senses.")
        self._encoder = encoder or (COUNTS if tables else contexts.chosen_encoder("auto", corpus))
        self.encoders = Encoders(corpus, self.vectors, self._encoder, tables, lambda: self._cache)
        remembered = lru_cache(_WORDS_REMEMBERED)
        self.hits = remembered(self._search)
        self.sample = remembered(lambda hits: sample_of(corpus, hits.positions))
        self.anchors = remembered(partial(Anchors, corpus))
        self._memory: dict[str, bytes] = {}
        self._locks: WeakValueDictionary[str, Any] = WeakValueDictionary()
        self.edits = edits
        self.fields: Fields | None = None
        self._edited: dict[str, tuple[str, Entry]] = {}  # each with its revision
        self.provisional: dict[str, Entry] = {}  # by counts, while the encoder cannot be had

    def __reduce__(self) -> tuple[Any, ...]:
        arguments = self.corpus, self._arrays, self._encoder, self.edits
        return Inventory, arguments, {"fields": self.fields}

    def _search(self, query: str) -> Hits:
        if not len((hits := search(self.corpus, query)).positions):
            raise UnknownWordError(
                f'"{query}" was never seen in these texts, though its words were.'
            )
        return hits

    def spelling(self, query: str) -> str:
        return parse(self.corpus.vocabulary, query)[0]

    def as_recorded(self, query: str) -> str:
        """Edits may be of a query that this corpus would spell in another way."""
        return query if query in self.edits.section("words") else self.spelling(query)

    def letters_used(self, query: str) -> int:
        return number_of(self.edits.section("words").get(query, {}).get("next", "a"))

    def occurs(self, query: str) -> bool:
        try:
            return bool(self.hits(self.spelling(query)))
        except (UnknownWordError, WordfieldError):
            return False

    @cached_property
    def _cache(self) -> Cache:
        files = self._encoder
        if Path(files).is_absolute():
            with suppress(WordfieldError):
                files = contexts.fingerprint(Path(files))
        facts = _METHOD, self.corpus.fingerprint, self.corpus.has_text, files
        digest = xxh3_64(repr(facts).encode())
        digest.update(np.ascontiguousarray(self.vectors).data)
        return Cache(f"senses-{digest.hexdigest()}")

    @cached_property
    def _stored(self) -> dict[str, Any]:
        arrays = self._arrays
        if old := arrays.under("senses."):
            senses = format_2_senses(old, self.corpus.vocabulary, self.vectors)
            return {f"senses:{word}": convert for word, convert in senses.items()}
        return _unpacked(arrays["found"].data, dict[str, memoryview]) if "found" in arrays else {}

    def _cached(self, key: str) -> bytes | None:
        return next(iter(self._cache.get([key.encode(errors="replace")]).values()), None)

    def _data(self, key: str) -> Any:
        if key not in self._memory and (stored := self._stored.get(key)):
            return _packed(stored()) if callable(stored) else stored
        if key not in self._memory and (cached := self._cached(key)):
            self._memory[key] = cached
        return self._memory.get(key)

    def lookup(self, kind: str, query: str) -> Any:
        data = self._data(f"{kind}:{query}")
        return data and _unpacked(data, _KINDS[kind])

    def remember(self, kind: str, query: str, value: object, cached: bool = True) -> None:
        key = f"{kind}:{query}"
        self._memory[key] = _packed(value)
        if cached:
            self._cache.put({key.encode(errors="replace"): self._memory[key]})

    def _queries(self, kind: str, cached: bool = True) -> list[str]:
        in_cache = map(bytes.decode, self._cache.keys() if cached else [])
        keys = (key.partition(":") for key in {*self._stored, *self._memory, *in_cache})
        return sorted(query for its_kind, _, query in keys if its_kind == kind)

    def kept_reading(self, hits: Hits) -> Reading | None:
        """What the model's encoder has read of a word's sample."""
        rows, reading = self.lookup("reading", hits.query) or ((), None)
        if reading and np.array_equal(rows, self.sample(hits).rows):
            return reading._replace(points=contexts.from_bytes(reading.points))
        return None

    def reading(self, hits: Hits, encoder: str, progress: Report) -> Reading:
        rows, keeps = self.sample(hits).rows, encoder != COUNTS and self.encoders.is_own(encoder)
        kept = self.kept_reading(hits) if keeps else None
        try:
            reader = self.encoders.named(encoder, progress)
        except EncoderUnavailable:
            if kept:
                return kept
            raise
        geometry, uses = reader.geometry, Uses.in_corpus(self.corpus, hits, rows)
        if kept and kept.geometry.space == geometry.space:
            return kept._replace(geometry=geometry)
        with one_thread():
            substitutes = reader.substitutes(uses, progress)
            points = reader.encode(uses, progress)
        if keeps:
            stored = Reading(geometry, contexts.to_bytes(points), substitutes)
            self.remember("reading", hits.query, (rows, stored))
        return Reading(geometry, points, substitutes)

    def has_points(self, hits: Hits, rows: Array) -> bool:
        kept = not self.encoders.missing and self.lookup("points", hits.query)
        return bool(kept and np.isin(rows, kept[1]).all())

    def points(self, hits: Hits, rows: Array, progress: Report) -> tuple[Geometry, Array]:
        """Of some uses, by the model's encoder. They are kept, so that a file can do without it."""
        if self.has_points(hits, rows):
            geometry, read, points = self.lookup("points", hits.query)
            return geometry, contexts.from_bytes(points[read.searchsorted(rows)])
        encoder = self.encoders.own(progress)
        geometry = encoder.geometry
        points = encoder.encode(Uses.in_corpus(self.corpus, hits, rows), progress)
        if encoder.name != COUNTS:
            packed = contexts.to_bytes(points)
            if (kept := self.lookup("points", hits.query)) and kept[0] == geometry:
                rows, packed = np.append(rows, kept[1]), np.concatenate([packed, kept[2]])
            rows, firsts = np.unique(rows, return_index=True)
            self.remember("points", hits.query, (geometry, rows, packed[firsts]))
        return geometry, points

    def tags(self, hits: Hits, tagger: Tagger) -> Array:
        """Another program may have tagged other uses, so each place can add some."""
        key, known = _tags_key(hits, tagger), np.full((2, len(hits.positions)), PENDING, np.uint8)
        for data in filter(None, (self._stored.get(key), self._memory.get(key), self._cached(key))):
            known = np.where(known[0] == PENDING, _unpacked(data, Array), known)
        return known

    @contextmanager
    def tagging(self, hits: Hits, tagger: Tagger, wait: Report) -> Iterator[Array]:
        lock = self._locks.setdefault(_tags_key(hits, tagger), Lock())
        while not lock.acquire(timeout=0.5):
            wait(Progress("", 0, 1))
        try:
            yield (known := self.tags(hits, tagger))
            self.remember(f"tags:{tagger.digest}", hits.query, known)
        finally:
            lock.release()

    def _machines_entry(self, hits: Hits, progress: Report) -> Entry:
        query = hits.query
        if hits.word is None and list(hits.forms) == [query] and hits.lengths[0] == 1:
            self.corpus.vocabulary.lookup(query)  # says why the word is not kept
        if entry := self.lookup("senses", query):
            return entry
        encoder = self.encoders.own(progress)
        if not self.encoders.missing:
            entry = Word.found(self, hits, encoder, progress).entry
            self.remember("senses", query, entry)
            return entry
        if query not in self.provisional:
            self.provisional[query] = Word.found(self, hits, encoder, progress).entry
        return self.provisional[query]

    def blank(self, query: str, progress: Report = ambient) -> Word:
        """The uses of a query with no search for their senses."""
        hits = self.hits(query)
        entry = Entry.untagged((Identity(0),), len(hits.positions), self.encoders.name)
        return Word(self, hits, entry, "", progress)

    def word(self, query: str, progress: Report = ambient) -> Word:
        """The user's senses if there are any, and else the machine's."""
        record, revision = self.edits.current(query := self.spelling(query))
        hits = self.hits(query)
        if "senses" not in record:
            entry = self._machines_entry(hits, progress)
            entry = replace(entry, next_number=max(entry.next_number, self.letters_used(query)))
        elif (kept := self._edited.get(query)) and kept[0] == revision:
            entry = kept[1]
        else:
            entry = from_record(self.blank(query, progress), record).entry
            self._edited[query] = revision, entry
        return Word(self, hits, entry, revision, progress)

    def encoder(self, name: PathLike, progress: Report) -> Encoder:
        """One that the user has named just now."""
        return self.encoders.named(contexts.chosen_encoder(name, self.corpus), progress, again=True)

    def with_encoder(self, query: str, name: PathLike, progress: Report) -> Word:
        """The present senses if this encoder made them. Else other senses, with other letters."""
        encoder, query = self.encoder(name, progress), self.spelling(query)
        record, revision = self.edits.current(query)
        if self.encoders.is_own(encoder.name) or "senses" in record:
            present = self.word(query, progress)
            if present.entry.fingerprint == encoder.fingerprint:
                return present.changed(replace(present.entry, encoder=encoder.name))
        else:
            present = self.blank(query, progress)
            present.revision = revision
        found = Word.found(self, present.hits, encoder, progress)
        return editing.replaced(present, found.entry, _OTHER_LETTERS)

    def named(self, text: str) -> tuple[Word, int] | None:
        """The sense that bank/b or bank/river names. Raises for a letter that the word lacks."""
        query, _, name = text.strip().rpartition("/")
        vocabulary, letter = self.corpus.vocabulary, name.lower()
        spellings = {text, vocabulary.tokenizer.normalize(text.strip())}
        if not query or vocabulary.index.keys() & spellings:  # A kept word wins a clash.
            return None
        try:
            query = self.spelling(query)
        except WordfieldError:
            return None
        senses = self.edits.edited.get(query, {}).get("senses", ())
        by_name = [sense["key"] for sense in senses if sense.get("name") == name]
        if not by_name and not (LETTER.fullmatch(letter) and (senses or len(letter) == 1)):
            return None
        try:
            word = self.word(query)
        except UnknownWordError:
            return None
        for key in (f"{query}/{letter}", *by_name):
            if key in word.keys:
                return word, word.keys.index(key)
        if len(letter) > 1:
            return None
        raise UnknownWordError(
            f'There is no sense "{query}/{letter}". The senses are {", ".join(word.keys)}.'
        )

    def keep(self, word: Word, action: str) -> None:
        """The senses of another model are kept whatever the revision, if their word is here."""
        query, own = word.hits.query, word.store is self
        self.hits(query)
        record = to_record(word)
        kept = self.edits.put(query, record, word.revision if own else None, action)
        if own:
            word.revision = revision_of(kept)
            if kept == record:
                self._edited[query] = word.revision, word.entry

    def edited(self) -> list[str]:
        """The queries of these texts whose senses the user has edited or taught."""
        return [q for q in self.edits.edited if self.occurs(q) and self.spelling(q) == q]

    def known(self) -> list[str]:
        """The queries whose senses need no search: those found before, and those edited."""
        return sorted({*self._queries("senses"), *self.provisional, *self.edited()})

    def _tagged_for_file(self, found: list[str], progress: Report) -> list[Word]:
        """The words that need an encoder, with their last uses tagged unless those are many."""
        room, unfinished = _TAGGED_ON_SAVING, []
        # Counts can tag anywhere, so their words need not be looked at.
        edited, records = self.edited(), self.edits.edited
        words = [self.word(q, progress) for q in edited if records[q].get("encoder") != COUNTS]
        for query in found:
            if (entry := self.lookup("senses", query)) and entry.encoder != COUNTS:
                words.append(Word(self, self.hits(query), entry, "", progress))
        for word in sorted(words, key=lambda word: len(word.rows)):
            in_use = word.revision or word.hits.query not in edited
            if in_use and (pending := int(np.sum(word.entry.tags == PENDING))):
                if (room := room - pending) >= 0:
                    with suppress(EncoderUnavailable):
                        word.tags_at(word.rows)
                if PENDING in word.entry.tags:
                    unfinished.append(word.hits.query)
        if unfinished:
            warn(
                f"Some uses of {some(unfinished)} have no tag yet, and would need the encoder on "
                "another machine. `wordfield senses MODEL WORD` tags the rest."
            )
        return words

    def to_arrays(self, progress: Report) -> dict[str, Array]:
        """What has been found, for a file that must give the same tags without the encoder."""
        # A model just built leaves the cache alone, so that the same build gives the same file.
        cached = self._arrays.from_file
        words = self._tagged_for_file(self._queries("senses", cached), progress)
        taggers = [(word.hits, word.entry.tagger) for word in words if word.entry.tagger]
        tables = self.encoders.tables if self._encoder == COUNTS else {}
        arrays = {f"contexts.{name}": tables[name] for name in contexts.TABLES if tables}
        keys = [f"{kind}:{query}" for kind in _KINDS for query in self._queries(kind, cached)]
        items = {key: self._data(key) for key in keys}
        items |= {_tags_key(*pair): _packed(self.tags(*pair)) for pair in taggers}
        if items:
            arrays["found"] = np.frombuffer(_packed(dict(sorted(items.items()))), np.uint8)
        return arrays

    def vectors_of(self, word: Word) -> Array:
        return np.array([description.vector for description in word.descriptions])

    def fields_of(self, word: Word) -> Array:
        """The parameters of each sense's field."""
        if self.fields is None:
            raise WordfieldError("A sense's field needs a model: call wordfield.build first.")
        if word.descriptions[0].field is not None:
            return np.array([description.field for description in word.descriptions])
        own = self.corpus.vocabulary.index.get(next(iter(word.hits.forms)), -1)
        return fit_senses(self.fields, self.vectors, self.vectors_of(word), own)


class InventoryRows:
    """The senses' rows for one of the model's tables, as `_query.SenseRows` asks for them."""

    def __init__(self, inventory: Inventory, rows_of: Callable[[Word], Array]) -> None:
        self._inventory, self._rows_of = inventory, rows_of
        self._words: dict[tuple[str, str], dict[str, Array]] = {}  # by query and revision
        self._all: tuple[object, list[str], Array] = None, [], np.empty(0)

    def _rows(self, word: Word) -> dict[str, Array]:
        if not self._words.get(version := (word.hits.query, word.revision)):
            self._words[version] = dict(zip(word.keys, self._rows_of(word), strict=True))
        return self._words[version]

    def find(self, text: str) -> tuple[str, Array] | None:
        try:
            named = self._inventory.named(text)
        except UnknownWordError:
            return None
        return named and list(self._rows(named[0]).items())[named[1]]

    def everything(self, words: Sequence[str]) -> tuple[Sequence[str], Array]:
        inventory = self._inventory
        queries = sorted({*inventory.known(), *words})
        versions = [(query, inventory.edits.current(query)[1]) for query in queries]
        if self._all[0] != versions:
            rows: dict[str, Array] = {}
            for version in versions:
                if version not in self._words:
                    word = inventory.word(version[0])
                    self._words[version] = self._rows(word) if len(word.keys) > 1 else {}
                if len(self._words[version]) > 1:
                    rows |= self._words[version]
            self._all = versions, list(rows), np.array(list(rows.values()))
        return self._all[1:]
