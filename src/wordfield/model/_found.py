"""What a model's encoder has found: in memory, in the model's file, and in the cache."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from threading import Lock
from typing import Any
from weakref import WeakValueDictionary

import msgspec
import numpy as np
from xxhash import xxh3_64

from .._cache import Cache
from .._errors import WordfieldError
from .._progress import Progress, Report
from ..contexts import Array, Geometry, fingerprint
from ..corpus import Corpus, Hits
from ..senses import PENDING, Entry, Reading, Tagger
from ._container import Parts
from ._migration import format_2_senses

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
    """Packed values, each under the key KIND:QUERY or tags:TAGGER:QUERY."""

    def __init__(self, corpus: Corpus, arrays: Parts, encoder: str) -> None:
        self._corpus, self._arrays, self._encoder = corpus, arrays, encoder
        self._memory: dict[str, bytes] = {}
        self._locks: WeakValueDictionary[str, Any] = WeakValueDictionary()

    @cached_property
    def cache(self) -> Cache:
        files = self._encoder
        if Path(files).is_absolute():
            with suppress(WordfieldError):
                files = fingerprint(Path(files))
        facts = _METHOD, self._corpus.fingerprint, self._corpus.has_text, files
        digest = xxh3_64(repr(facts).encode())
        digest.update(np.ascontiguousarray(self._arrays["vectors"]).data)
        return Cache(f"senses-{digest.hexdigest()}")

    @cached_property
    def _stored(self) -> dict[str, Any]:
        arrays = self._arrays
        if old := arrays.under("senses."):
            senses = format_2_senses(old, self._corpus.vocabulary, arrays["vectors"])
            return {f"senses:{word}": convert for word, convert in senses.items()}
        return _unpacked(arrays["found"].data, dict[str, memoryview]) if "found" in arrays else {}

    def _cached(self, key: str) -> bytes | None:
        return next(iter(self.cache.get([key.encode(errors="replace")]).values()), None)

    def _data(self, key: str) -> Any:
        if key not in self._memory and (stored := self._stored.get(key)):
            return _packed(stored()) if callable(stored) else stored
        if key not in self._memory and (cached := self._cached(key)):
            self._memory[key] = cached
        return self._memory.get(key)

    def get(self, kind: str, query: str) -> Any:
        data = self._data(f"{kind}:{query}")
        return data and _unpacked(data, _KINDS[kind])

    def put(self, kind: str, query: str, value: object, cached: bool = True) -> None:
        key = f"{kind}:{query}"
        self._memory[key] = _packed(value)
        if cached:
            self.cache.put({key.encode(errors="replace"): self._memory[key]})

    def _keys(self, cached: bool) -> set[str]:
        in_cache = self.cache.keys() if cached else []
        return {*self._stored, *self._memory, *map(bytes.decode, in_cache)}

    def queries(self, cached: bool = True) -> list[str]:
        """Those whose senses have been found."""
        keys = (key.partition(":") for key in self._keys(cached))
        return sorted(query for kind, _, query in keys if kind == "senses")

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
            self.put(f"tags:{tagger.digest}", hits.query, known)
        finally:
            lock.release()

    def to_arrays(self, cached: bool, taggers: Iterable[tuple[Hits, Tagger]]) -> dict[str, Array]:
        """For a model's file: all that is known, but of the tags only these taggers'."""
        items = {k: self._data(k) for k in self._keys(cached) if k.partition(":")[0] in _KINDS}
        items |= {_tags_key(*pair): _packed(self.tags(*pair)) for pair in taggers}
        data = _packed(dict(sorted(items.items())))
        return {"found": np.frombuffer(data, np.uint8)} if items else {}


def _tags_key(hits: Hits, tagger: Tagger) -> str:
    return f"tags:{tagger.digest}:{hits.query}"
