"""Vectors that an encoder has given before, in one SQLite file for each encoder."""

import hashlib
import json
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager

from .._errors import warn
from .._files import cache_folder

_VERSION = 1  # of the way from a passage to its vectors


def key_of(use: Sequence[str]) -> bytes:
    """The passage itself is not kept."""
    return hashlib.sha256(json.dumps(use).encode()).digest()[:16]


class VectorCache:
    """Threads and processes may share it. If it cannot be used, it warns once and holds nothing."""

    def __init__(self, fingerprint: str) -> None:
        self._name, self._usable = f"encoder-{_VERSION}-{fingerprint}.sqlite", True

    def get(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        found: dict[bytes, bytes] = {}
        if self._usable:
            with self._excused(), self._opened() as database:
                for key in keys:
                    found.update(database.execute("SELECT * FROM vectors WHERE key = ?", [key]))
        return found

    def put(self, vectors: Mapping[bytes, bytes]) -> None:
        if self._usable:
            with self._excused(), self._opened() as database:
                database.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", vectors.items())

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        with (
            closing(sqlite3.connect(cache_folder() / self._name, timeout=30)) as database,
            database,
        ):
            database.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, data BLOB)")
            yield database

    @contextmanager
    def _excused(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            self._usable = False
            warn(
                f"The encoder's vectors cannot be cached ({error}). Delete {self._name} from the "
                "cache if it is damaged. WORDFIELD_CACHE chooses the cache's folder."
            )
