"""What a model's encoder has found: in memory, in the model's file, and in the cache."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from threading import Lock
from typing import Any
from weakref import WeakValueDictionary

import msgspec
import numpy as np

from .._cache import Cache
from .._progress import Progress, Report
from ..contexts import Array, Geometry, from_bytes, to_bytes
from ..corpus import Hits
from ..senses import PENDING, Entry, Reading, Tagger

SENSES, _READING, _POINTS, _TAGS = "senses:", "reading:", "points:", "tags:"


def packed(value: object) -> bytes:
    def parts(array: Any) -> Any:
        return (
            array.item()
            if isinstance(array, np.generic)
            else (array.dtype.str, array.shape, array.tobytes())
        )

    return msgspec.msgpack.encode(value, enc_hook=parts)


def unpacked(data: Any, kind: Any) -> Any:
    def array(_: type, parts: Any) -> Array:
        return np.frombuffer(parts[2], parts[0]).reshape(parts[1])

    return msgspec.msgpack.decode(data, type=kind, dec_hook=array)


class Found:
    """Packed values by key: a word's senses, its sample, other points, and a tagger's tags."""

    def __init__(self, stored: Callable[[], Mapping[str, Any]], cache: Callable[[], Cache]) -> None:
        self._read_stored, self._cache = stored, cache
        self._memory: dict[str, bytes] = {}
        self._locks: WeakValueDictionary[str, Any] = WeakValueDictionary()

    @cached_property
    def _stored(self) -> Mapping[str, Any]:
        return self._read_stored()

    def _cached(self, key: str) -> bytes | None:
        return next(iter(self._cache().get([key.encode(errors="replace")]).values()), None)

    def _get(self, key: str) -> Any:
        if key in self._stored and key not in self._memory:
            return self._stored[key]
        if key not in self._memory and (cached := self._cached(key)):
            self._memory[key] = cached
        return self._memory.get(key)

    def _put(self, key: str, value: object) -> None:
        self._memory[key] = packed(value)
        self._cache().put({key.encode(errors="replace"): self._memory[key]})

    def queries(self, cached: bool = True, kind: str = SENSES) -> list[str]:
        """Those whose senses have been found."""
        keys = [
            *self._stored,
            *self._memory,
            *map(bytes.decode, self._cache().keys() if cached else ()),
        ]
        return sorted({key.removeprefix(kind) for key in keys if key.startswith(kind)})

    def entry(self, query: str) -> Entry | None:
        return (data := self._get(SENSES + query)) and unpacked(data, Entry)

    def put_entry(self, query: str, entry: Entry) -> None:
        self._put(SENSES + query, entry)

    def hold_entry(self, query: str, entry: Entry) -> None:
        """In memory alone: it was not found in this corpus."""
        self._memory[SENSES + query] = packed(entry)

    def reading(self, query: str, rows: Array) -> Reading | None:
        """If it is of these rows."""
        if data := self._get(_READING + query):
            read, reading = unpacked(data, tuple[Array, Reading])
            if np.array_equal(read, rows):
                return reading._replace(points=from_bytes(reading.points))
        return None

    def put_reading(self, query: str, rows: Array, reading: Reading) -> None:
        self._put(_READING + query, (rows, reading._replace(points=to_bytes(reading.points))))

    def points(self, query: str) -> tuple[Geometry, Array, Array] | None:
        """Those asked for outside the sample: their sorted rows, and the points as bytes."""
        return (data := self._get(_POINTS + query)) and unpacked(
            data, tuple[Geometry, Array, Array]
        )

    def add_points(self, query: str, geometry: Geometry, rows: Array, points: Array) -> None:
        points = to_bytes(points)
        if (kept := self.points(query)) and kept[0] == geometry:
            rows, points = np.append(rows, kept[1]), np.concatenate([points, kept[2]])
        rows, firsts = np.unique(rows, return_index=True)
        self._put(_POINTS + query, (geometry, rows, points[firsts]))

    def tags(self, hits: Hits, tagger: Tagger) -> Array:
        """Another program may have tagged other uses, so each place can add some."""
        key, known = _tags_key(hits, tagger), np.full((2, len(hits.positions)), PENDING, np.uint8)
        for data in filter(None, (self._stored.get(key), self._memory.get(key), self._cached(key))):
            known = np.where(known[0] == PENDING, unpacked(data, Array), known)
        return known

    @contextmanager
    def tagging(self, hits: Hits, tagger: Tagger, wait: Report) -> Iterator[Array]:
        lock = self._locks.setdefault(key := _tags_key(hits, tagger), Lock())
        while not lock.acquire(timeout=0.5):
            wait(Progress("", 0, 1))
        try:
            yield (known := self.tags(hits, tagger))
            self._put(key, known)
        finally:
            lock.release()

    def to_array(self, cached: bool, taggers: Iterable[tuple[Hits, Tagger]]) -> Array | None:
        """For a model's file: all that is known, but of the tags only these taggers'."""
        kinds = SENSES, _READING, _POINTS
        keys = [kind + query for kind in kinds for query in self.queries(cached, kind)]
        items = {key: self._get(key) for key in keys}
        items |= {_tags_key(*pair): packed(self.tags(*pair)) for pair in taggers}
        return np.frombuffer(packed(dict(sorted(items.items()))), np.uint8) if items else None


def from_array(array: Array) -> Mapping[str, Any]:
    return unpacked(array.data, dict[str, memoryview])


def _tags_key(hits: Hits, tagger: Tagger) -> str:
    return f"{_TAGS}{tagger.digest}:{hits.query}"
