"""The user's edits: a record for each word, in memory or in a file that several programs share."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from xxhash import xxh3_64_hexdigest

from .._errors import WordfieldError
from .._files import PathLike, check_writable, replacing
from ._entry import MOST_SENSES, letter_of, number_of
from ._records import Record, unpacked

Records = dict[str, Record]
History = dict[str, list[Record]]

_VERSION = 1
_STEPS_TO_UNDO = 100
_LARGEST_FILE = 200_000_000
_SECONDS_TO_WAIT = 30
LETTER = re.compile("[a-z]{1,3}")


class EditConflict(WordfieldError):
    """A word's senses were changed elsewhere since they were read. Nothing was written."""


def edits_path(model: PathLike) -> Path:
    """The edits file that belongs beside a model."""
    return Path(model).absolute().with_name(Path(model).name + ".edits.json")


def revision_of(record: Record | None) -> str:
    return xxh3_64_hexdigest(json.dumps(record, sort_keys=True).encode()) if record else ""


class Edits:
    """The records in a model's own header, and over them those of the file at `path`.

    A record without "senses" stands for the machine's. It remembers which letters were used.
    """

    def __init__(self, carried: Mapping[str, Record] | None = None, path: Path | None = None):
        self._carried, self.path, self._shared = dict(carried or {}), path, False
        self._read: tuple[object, Records] | None = None  # the file's stamp, and all records
        self._unsaved: Records = {}
        self._history: History = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.records,)

    @property
    def records(self) -> Records:
        """A shared file is read again whenever it has changed, and any other just once."""
        if self._read is None or (self._shared and self._read[0] != _stamp(self.path)):
            stamp = _stamp(self.path)
            self._read = stamp, checked(self._carried, "the model") | _records_in(self.path)
        return self._read[1] | self._unsaved

    def share(self, path: Path) -> None:
        """From now on, every change is written to this file at once."""
        _records_in(path)
        if self._unsaved:
            self.write(path)
        self.path, self._shared, self._read = path, True, None

    def put(self, word: str, record: Record, revision: str | None = None) -> None:
        """In a shared file, the word's present record must be the `revision` that was edited."""
        with self._changing() as (records, history):
            present = self.records.get(word)
            if self._shared and revision not in (None, revision_of(present)):
                raise _conflict(word, "Look at them again, and repeat the edit.")
            _remember(history, word, present)
            records[word] = _with_letters(record, present)

    def undo(self, word: str) -> None:
        with self._changing() as (records, history):
            if not history.get(word):
                raise WordfieldError(f'There is no edit of "{word}" to undo.')
            records[word] = _with_letters(history[word].pop(), self.records.get(word))

    def undoable(self, word: str) -> bool:
        history = _history_in(self.path) if self._shared and self.path else self._history
        return bool(history.get(word))

    def write(self, path: Path) -> None:
        """Bring the file at `path` up to date. Its records of other words stay."""
        own = path == self.path
        if changed := self._unsaved if own else self.records:
            with _opened(path) as (records, history):
                for word, record in changed.items():
                    present = records.get(word)
                    if own and self._read and present not in (None, self._read[1].get(word)):
                        raise _conflict(word, "Save under another name to keep both.")
                    if present != record:
                        _remember(history, word, present)
                        records[word] = _with_letters(record, present)
        if own:
            self._unsaved, self._read = {}, None

    @contextmanager
    def _changing(self) -> Iterator[tuple[Records, History]]:
        if self._shared and self.path:
            with _opened(self.path) as both:
                self._read = None
                yield both
            self._read = None
        else:
            yield self._unsaved, self._history


def _conflict(word: str, advice: str) -> EditConflict:
    return EditConflict(f'The senses of "{word}" were changed elsewhere meanwhile. {advice}')


def _remember(history: History, word: str, record: Record | None) -> None:
    history[word] = [*history.get(word, []), record or {}][-_STEPS_TO_UNDO:]


def _with_letters(record: Record, present: Record | None) -> Record:
    """A letter that has been given out is never free again."""
    used = max(number_of(each.get("next", "a")) for each in (record, present or {}))
    return {**record, "next": letter_of(used)}


def _stamp(path: Path | None) -> object:
    status = path.stat() if path and path.exists() else None
    return status and (status.st_ino, status.st_mtime_ns, status.st_size)


def _beside(path: Path, suffix: str) -> Path:
    return path.with_name(f".{path.name}.{suffix}")


@contextmanager
def _opened(path: Path) -> Iterator[tuple[Records, History]]:
    """The file's records and their history, under a lock. What is changed in them is written."""
    from filelock import FileLock, Timeout

    check_writable(path)
    try:
        with FileLock(_beside(path, "lock"), timeout=_SECONDS_TO_WAIT):
            records, history = _records_in(path), _history_in(path)
            yield records, history
            whole = {"wordfield edits": _VERSION, "words": dict(sorted(records.items()))}
            _write(_beside(path, "undo"), json.dumps(history))
            _write(path, json.dumps(whole, ensure_ascii=False, indent=1))
    except Timeout:
        raise WordfieldError(f"Another program is writing {path}. Try again.") from None


def _write(path: Path, text: str) -> None:
    with replacing(path) as partial:
        partial.write_text(text + "\n", encoding="utf-8", errors="backslashreplace", newline="\n")


def _json_in(path: Path) -> Any:
    if not path.is_file() or path.stat().st_size > _LARGEST_FILE:
        raise _damaged(path, f"it is not a file of up to {_LARGEST_FILE // 10**6} MB")
    try:
        return json.loads(path.read_bytes())
    except OSError as error:
        raise WordfieldError(f"Cannot read {path}: {error.strerror}.") from error
    except (ValueError, RecursionError) as error:
        raise _damaged(path, f"it is not JSON ({error})") from error


def _history_in(path: Path) -> History:
    undo = _beside(path, "undo")
    history = _json_in(undo) if undo.exists() and path.exists() else {}
    if not isinstance(history, dict) or not all(isinstance(x, list) for x in history.values()):
        raise _damaged(undo, "it is not a history of edits")
    return history


def _records_in(path: Path | None) -> Records:
    if path is None or not path.exists():
        return {}
    whole = _json_in(path)
    if not isinstance(whole, dict) or not isinstance(whole.get("wordfield edits"), int):
        raise _damaged(path, 'it does not begin with "wordfield edits"')
    if whole["wordfield edits"] > _VERSION:
        raise WordfieldError(f"{path} was written by a newer wordfield. Upgrade wordfield.")
    return checked(whole.get("words"), path)


def _damaged(where: object, fault: str) -> WordfieldError:
    return WordfieldError(
        f"The edits in {where} are damaged: {fault}. Mend the file, restore it, or move it away."
    )


def checked(records: Any, where: object) -> Records:
    """The records, if each has the form that `to_record` gives."""
    if not isinstance(records, dict):
        raise _damaged(where, '"words" is missing')
    for word, record in records.items():
        try:
            _check(word, record)
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            part = f'"{error.args[0]}"' if type(error) in (ValueError, KeyError) else "the record"
            raise _damaged(where, f'{part} of "{word}" cannot be read') from error
    return records


def _require(part: str, sound: object) -> None:
    if not sound:
        raise ValueError(part)


def _all_of(kind: type, items: object) -> bool:
    return isinstance(items, list) and all(isinstance(item, kind) for item in items)


def _check(word: str, record: Record) -> None:
    _require("next", LETTER.fullmatch(record["next"]))
    for name in ("encoder", "fingerprint"):
        _require(name, isinstance(record.get(name, ""), str))
    _require("origin", record.get("origin", "found") in ("found", "edited", "taught"))
    senses, anchors = record.get("senses", []), record.get("aside", []) + record.get("unfitted", [])
    _require("senses", "senses" not in record or 0 < len(senses) <= MOST_SENSES)
    _require("senses", "senses" in record or list(record) == ["next"])
    for part in ("key", "name"):
        values = [sense[part] for sense in senses if part == "key" or part in sense]
        _require(part, _all_of(str, values) and len(set(values)) == len(values))
    for sense in senses:
        query, _, letter = sense["key"].rpartition("/")
        _require("key", query == word and LETTER.fullmatch(letter))
        _require("examples", _all_of(str, sense.get("examples", [])))
        for phrase in sense.get("phrases", []):
            _require(
                "phrases", {*phrase} <= {"before", "after"} and _all_of(str, [*phrase.values()])
            )
        anchors += sense.get("tagged", [])
    for anchor in anchors:
        _require(
            "text", _all_of(str, [anchor["text"], anchor.get("book", ""), anchor.get("sense", "")])
        )
        _require("copy", _all_of(int, copy := anchor.get("copy", [1] * 3)) and len(copy) == 3)
    unpacked(record)
