"""Results that can be worked out again, kept between runs in SQLite files."""

import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from typing import Any

from ._errors import warn
from ._files import cache_folder


class Cache:
    """Bytes by key, for threads and processes. If it cannot be used, it warns and holds nothing."""

    def __init__(self, name: str) -> None:
        self._file, self._usable = f"{name}.sqlite", True

    def get(self, keys: Iterable[bytes]) -> dict[bytes, bytes]:
        return dict(self._execute("SELECT * FROM cache WHERE key = ?", ([key] for key in keys)))

    def keys(self) -> list[bytes]:
        return [key for [key] in self._execute("SELECT key FROM cache", [[]])]

    def put(self, items: Mapping[bytes, bytes]) -> None:
        if items:
            self._execute("INSERT OR REPLACE INTO cache VALUES (?, ?)", items.items())

    def _execute(self, statement: str, arguments: Iterable[Sequence[bytes]]) -> list[Any]:
        """The rows that a statement gives for each of its arguments, in one transaction."""
        if not self._usable:
            return []
        try:
            with closing(sqlite3.connect(cache_folder() / self._file, timeout=30)) as file, file:
                file.execute("CREATE TABLE IF NOT EXISTS cache (key BLOB PRIMARY KEY, data BLOB)")
                return [row for each in arguments for row in file.execute(statement, each)]
        except (OSError, sqlite3.Error) as error:
            self._usable = False
            warn(
                f"What the encoder reads cannot be cached ({error}). Delete {self._file} from the "
                "cache if it is damaged. WORDFIELD_CACHE chooses the cache's folder."
            )
            return []
