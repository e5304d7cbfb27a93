"""An edits file that several programs share, and the steps that can be undone in it."""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from xxhash import xxh3_64_hexdigest

from .._errors import WordfieldError
from .._files import PathLike, check_writable, replacing
from ._edits_format import Record, Records, checked, damaged, parsed, revision_of, written

Result = TypeVar("Result")

STEPS_TO_UNDO = 100
_LARGEST = 200_000_000
_SECONDS_TO_WAIT = 30
_PAUSES = 0.01, 0.05, 0.2, 0.5  # seconds


def edits_path(model: PathLike) -> Path:
    """The edits file that belongs beside a model."""
    return Path(model).absolute().with_name(Path(model).name + ".edits.json")


def essence(record: Record | None) -> Record:
    """A record without its count of letters, which an undo does not take back."""
    return {name: value for name, value in (record or {}).items() if name != "next"}


class EditsFile:
    """A reader needs no lock, as the file is replaced whole."""

    def __init__(self, path: Path) -> None:
        self.path = path.resolve()
        self._steps = self.path.with_name(f".{self.path.name}.undo")
        self._last: tuple[object, bytes | None, Records] = None, None, {}

    def read(self, surely: bool = False) -> Records:
        """The same dict until the file changes. With `surely`, it is read in any case."""
        try:
            return _patiently(lambda: self._read(surely))
        except (FileNotFoundError, NotADirectoryError):
            self._last = None, None, self._last[2] and {}
            return self._last[2]
        except OSError as error:
            raise WordfieldError(f"Cannot read {self.path}: {error.strerror}.") from error

    def _read(self, surely: bool) -> Records:
        status, (seen, data, records) = self.path.stat(), self._last
        stamp = status.st_ino, status.st_mtime_ns, status.st_size
        # Two writes within one tick of the file system's clock can leave the same stamp.
        if surely or stamp != seen or abs(time.time() - status.st_mtime) < 2:
            if not self.path.is_file() or status.st_size > _LARGEST:
                raise damaged(self.path, f"it is not a file of up to {_LARGEST // 10**6} MB")
            now = self.path.read_bytes()
            records = records if now == data else parsed(now, self.path, records)
            self._last = stamp, now, records
        return records

    @contextmanager
    def locked(self) -> Iterator[Records]:
        """The file's records, which no other wordfield changes meanwhile."""
        from filelock import FileLock, Timeout

        check_writable(self.path, "edits")
        try:
            with FileLock(self.path.with_name(f".{self.path.name}.lock"), _SECONDS_TO_WAIT):
                yield self.read(surely=True)
        except Timeout:
            raise WordfieldError(f"Another program is writing {self.path}. Try again.") from None

    def write(self, records: Records) -> None:
        """Under the lock."""
        data = written(records)
        if len(data) > _LARGEST:
            raise WordfieldError(f"An edits file holds up to {_LARGEST // 10**6} MB.")
        _patiently(lambda: _replace(self.path, data))
        self._last = None, data, records

    def _steps_of(self, word: str) -> list[Path]:
        """A step's file has the record before it, and its name ends in a hash of that after it."""
        return sorted(self._steps.glob(f"{_name(word)}-{'[0-9]' * 9}-*"))

    def remember(self, word: str, before: Record | None, after: Record) -> None:
        """After `write`. An edit that is on disk is not failed for want of its undo."""
        steps = self._steps_of(word)
        number = int(steps[-1].name.split("-")[1]) + 1 if steps else 0
        step = self._steps / f"{_name(word)}-{number:09}-{revision_of(essence(after))}"
        with suppress(OSError):
            self._steps.mkdir(exist_ok=True)
            step.write_bytes(json.dumps({word: before or {"next": "a"}}).encode())
            for old in steps[: 1 - STEPS_TO_UNDO]:
                old.unlink()

    def last_step(self, word: str, present: Record | None) -> Path | None:
        """None too if the record has since been changed by other means, such as git."""
        steps, ending = self._steps_of(word), f"-{revision_of(essence(present))}"
        return steps[-1] if present and steps and steps[-1].name.endswith(ending) else None

    def before(self, word: str, step: Path) -> Record:
        try:
            return checked(json.loads(step.read_bytes()), step)[word]
        except (OSError, ValueError, KeyError, RecursionError) as error:
            raise WordfieldError(f"That edit cannot be undone: {step} is damaged.") from error


def _name(word: str) -> str:
    """Not every query can be a file's name."""
    return xxh3_64_hexdigest(word.encode(errors="backslashreplace"))


def _replace(path: Path, data: bytes) -> None:
    with replacing(path, "edits") as partial:
        partial.write_bytes(data)


def _patiently(action: Callable[[], Result]) -> Result:
    """Windows neither replaces a file that is being read, nor opens one that is being replaced."""
    for pause in _PAUSES:
        try:
            return action()
        except (PermissionError, WordfieldError) as error:
            if not isinstance(error.__cause__ or error, PermissionError):
                raise
        time.sleep(pause)
    return action()
