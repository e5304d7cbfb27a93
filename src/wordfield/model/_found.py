"""What a model's encoder has read and found: in memory, in the model's file, and in the cache."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property, lru_cache, partial
from pathlib import Path
from threading import Lock
from typing import Any
from weakref import WeakValueDictionary

import msgspec
import numpy as np
from xxhash import xxh3_64

from .. import contexts
from .._cache import Cache
from .._errors import UnknownWordError, WordfieldError
from .._progress import Progress, Report
from .._workers import one_thread
from ..contexts import COUNTS, Array, Encoders, Geometry, Uses, from_bytes, to_bytes
from ..corpus import Corpus, Hits, search
from ..senses import PENDING, Anchors, Entry, Reading, Tagger, sample_of
from ._container import Parts
from ._migration import format_2_senses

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


class Found:
    """Of a corpus without its filter. `arrays` are the model's.

    Each value is packed, under the key KIND:QUERY or tags:TAGGER:QUERY.
    """

    def __init__(self, corpus: Corpus, arrays: Mapping[str, Array], encoder: str | None) -> None:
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

    def _search(self, query: str) -> Hits:
        if not len((hits := search(self.corpus, query)).positions):
            raise UnknownWordError(
                f'"{query}" was never seen in these texts, though its words were.'
            )
        return hits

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
            return reading._replace(points=from_bytes(reading.points))
        return None

    def reading(self, hits: Hits, encoder: str, progress: Report) -> Reading:
        rows, keeps = self.sample(hits).rows, encoder != COUNTS and self.encoders.is_own(encoder)
        kept = self.kept_reading(hits) if keeps else None
        try:
            reader = self.encoders.named(encoder, progress)
        except contexts.EncoderUnavailable:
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
            stored = Reading(geometry, to_bytes(points), substitutes)
            self.remember("reading", hits.query, (rows, stored))
        return Reading(geometry, points, substitutes)

    def has_points(self, hits: Hits, rows: Array) -> bool:
        kept = not self.encoders.missing and self.lookup("points", hits.query)
        return bool(kept and np.isin(rows, kept[1]).all())

    def points(self, hits: Hits, rows: Array, progress: Report) -> tuple[Geometry, Array]:
        """Of some uses, by the model's encoder. They are kept, so that a file can do without it."""
        if self.has_points(hits, rows):
            geometry, read, points = self.lookup("points", hits.query)
            return geometry, from_bytes(points[read.searchsorted(rows)])
        encoder = self.encoders.own(progress)
        geometry = encoder.geometry
        points = encoder.encode(Uses.in_corpus(self.corpus, hits, rows), progress)
        if encoder.name != COUNTS:
            packed = to_bytes(points)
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

    def _for_file(self, cached: bool, taggers: Iterable[tuple[Hits, Tagger]]) -> dict[str, Array]:
        """All that is known, but of the tags only these taggers'."""
        tables = self.encoders.tables if self._encoder == COUNTS else {}
        arrays = {f"contexts.{name}": tables[name] for name in contexts.TABLES if tables}
        keys = [f"{kind}:{query}" for kind in _KINDS for query in self._queries(kind, cached)]
        items = {key: self._data(key) for key in keys}
        items |= {_tags_key(*pair): _packed(self.tags(*pair)) for pair in taggers}
        if items:
            arrays["found"] = np.frombuffer(_packed(dict(sorted(items.items()))), np.uint8)
        return arrays


def _tags_key(hits: Hits, tagger: Tagger) -> str:
    return f"tags:{tagger.digest}:{hits.query}"
