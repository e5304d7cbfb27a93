"""Where work is held: in memory, or in an edits file that several programs share.

A list of the edits files of the same texts lets a copied or renamed model say where its work was
left. It is in the cache, since a model that is handed on must not tell its maker's paths.
"""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import RLock
from typing import TypeVar

from xxhash import xxh3_64_hexdigest

from .._errors import WordfieldError
from .._files import PathLike, cache_folder, check_writable, replacing
from ._history import History
from ._schema import Work, damaged, parsed, to_document, written

Result = TypeVar("Result")

_LARGEST = 200_000_000
_SECONDS_TO_WAIT = 30
_PAUSES = 0.01, 0.05, 0.2, 0.5  # seconds
SUFFIX = ".edits.json"


class InMemory:
    """Work in memory. No dict of work is ever changed: a write puts another in its place."""

    path: Path | None = None

    def __init__(self, work: Work) -> None:
        self._work, self.history, self._lock = work, History(), RLock()

    def read(self) -> Work:
        return self._work

    @contextmanager
    def locked(self) -> Iterator[Work]:
        """The work, which nobody else changes meanwhile."""
        with self._lock:
            yield self._work

    def write(self, work: Work) -> None:
        """While it is locked."""
        self._work = work


class EditsFile(InMemory):
    """The file's work over that `beneath` it. A reader needs no lock, as it is replaced whole."""

    path: Path

    def __init__(self, path: Path, beneath: Work | None = None) -> None:
        super().__init__(beneath or {})
        self.path = path.resolve()
        self.history = History(self.path.with_name(f".{self.path.name}.history"))
        self._last: tuple[object, bytes | None, Work] = None, None, self._work

    def read(self, surely: bool = False) -> Work:
        """The same dict until the file changes. With `surely`, it is read in any case."""
        try:
            return _with_retries(lambda: self._read(surely))
        except (FileNotFoundError, NotADirectoryError):
            return self._work
        except OSError as error:
            raise WordfieldError(f"Cannot read {self.path}: {error.strerror}.") from error

    def _read(self, surely: bool) -> Work:
        status, (seen, data, work) = self.path.stat(), self._last
        stamp = status.st_ino, status.st_mtime_ns, status.st_size
        # Two writes within one tick of the file system's clock can leave the same stamp.
        if surely or stamp != seen or abs(time.time() - status.st_mtime) < 2:
            if not self.path.is_file() or status.st_size > _LARGEST:
                raise damaged(self.path, f"it is not a file of up to {_LARGEST // 10**6} MB")
            now = self.path.read_bytes()
            work = work if now == data else self._work | parsed(now, self.path, work)
            self._last = stamp, now, work
        return work

    @contextmanager
    def locked(self) -> Iterator[Work]:
        from filelock import FileLock, Timeout

        check_writable(self.path, "edits")
        try:
            with FileLock(self.path.with_name(f".{self.path.name}.lock"), _SECONDS_TO_WAIT):
                yield self.read(surely=True)
        except Timeout:
            raise WordfieldError(f"Another program is writing {self.path}. Try again.") from None

    def write(self, work: Work) -> None:
        data = written(to_document(work))
        if len(data) > _LARGEST:
            raise WordfieldError(f"An edits file holds up to {_LARGEST // 10**6} MB.")
        _with_retries(lambda: self._replace(data))
        self._last = None, data, work

    def _replace(self, data: bytes) -> None:
        with replacing(self.path, "edits") as partial:
            partial.write_bytes(data)


def _with_retries(action: Callable[[], Result]) -> Result:
    """Windows neither replaces a file that is being read, nor opens one that is being replaced."""
    for pause in _PAUSES:
        try:
            return action()
        except (PermissionError, WordfieldError) as error:
            if not isinstance(error.__cause__ or error, PermissionError):
                raise
        time.sleep(pause)
    return action()


def edits_path(source: PathLike) -> Path:
    """The edits file that belongs beside a model or a text, or in a folder of texts."""
    path = Path(source).absolute()
    return path / f"wordfield{SUFFIX}" if path.is_dir() else Path(f"{path}{SUFFIX}")


def note_place(texts: str, path: Path) -> None:
    with suppress(OSError):
        note = cache_folder() / "edits" / texts / xxh3_64_hexdigest(os.fsencode(path))
        if not note.exists():
            note.parent.mkdir(parents=True, exist_ok=True)
            note.write_bytes(os.fsencode(path))


def known_places(texts: str) -> list[Path]:
    """The edits files that were used with these texts, the one last written first."""
    with suppress(OSError):
        notes = (cache_folder() / "edits" / texts).iterdir()
        paths = (Path(os.fsdecode(note.read_bytes())) for note in notes)
        return sorted(filter(os.path.isfile, paths), key=os.path.getmtime, reverse=True)
    return []
