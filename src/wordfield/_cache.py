"""Results that can be worked out again, kept between runs in SQLite files."""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager

from ._errors import warn
from ._files import cache_folder


class Cache:
    """Bytes by key, for threads and processes. If it cannot be used, it warns and holds nothing."""

    def __init__(self, name: str) -> None:
        self._file, self._usable = f"{name}.sqlite", True

    def get(self, keys: Iterable[bytes]) -> dict[bytes, bytes]:
        found: dict[bytes, bytes] = {}
        if self._usable:
            with self._warning_on_failure(), self._opened() as database:
                for key in keys:
                    found.update(database.execute("SELECT * FROM cache WHERE key = ?", [key]))
        return found

    def keys(self) -> list[bytes]:
        if self._usable:
            with self._warning_on_failure(), self._opened() as database:
                return [key for [key] in database.execute("SELECT key FROM cache")]
        return []

    def put(self, items: Mapping[bytes, bytes]) -> None:
        if self._usable and items:
            with self._warning_on_failure(), self._opened() as database:
                database.executemany("INSERT OR REPLACE INTO cache VALUES (?, ?)", items.items())

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        with (
            closing(sqlite3.connect(cache_folder() / self._file, timeout=30)) as database,
            database,
        ):
            database.execute("CREATE TABLE IF NOT EXISTS cache (key BLOB PRIMARY KEY, data BLOB)")
            yield database

    @contextmanager
    def _warning_on_failure(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            self._usable = False
            warn(
                f"What the encoder reads cannot be cached ({error}). Delete {self._file} from the "
                "cache if it is damaged. WORDFIELD_CACHE chooses the cache's folder."
            )
