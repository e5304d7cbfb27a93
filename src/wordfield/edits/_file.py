"""The edits file: its sections, its text, and how several programs share it. See docs/editing.md.

A list of the edits files of the same texts lets a copied or renamed model say where its work was
left. It is in the cache, since a model that is handed on must not tell its maker's paths.
"""

import json
import os
import re
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import RLock
from typing import Annotated, Any, TypeVar

from msgspec import Meta, ValidationError, convert
from xxhash import xxh3_64_hexdigest

from .._errors import WordfieldError, some
from .._files import PathLike, cache_folder, check_writable, replacing
from ._history import History
from ._records import LETTER, AnchorRecord, Json, Schema, WordRecord

Key = tuple[str, str]  # a section, and a name in it
Work = dict[Key, Json | None]  # None marks a deletion, which a model may still hold.
T = TypeVar("T")

SUFFIX = ".edits.json"

_LARGEST = 200_000_000
_SECONDS_TO_WAIT = 30
_PAUSES = 0.01, 0.05, 0.2, 0.5  # seconds
_OPENING, _VERSION = "wordfield edits", 2
_ONE_A_LINE = "aside", "unfitted", "tagged", "phrases", "rows", "passages", "marks"
_ON_ONE_LINE = "substitutes", "columns", "lines", "by"
_on_one_line = json.JSONEncoder(ensure_ascii=False).encode


class _Drawn(AnchorRecord, kw_only=True):
    """`tag` and `answer` are keys of the audit's list of senses that `senses` names."""

    weight: Annotated[float, Meta(gt=0)]
    senses: str
    tag: str
    answer: str = ""


class _Offered(Schema):
    key: str
    label: str
    marks: list[AnchorRecord]


class _DesignRecord(Schema):
    count: int = 0
    seed: int = 0
    sense: str = ""
    by: str = ""
    bin: int | str = ""
    books: tuple[str, ...] = ()
    where: str = ""


class _AuditRecord(Schema):
    word: str
    auditor: str
    design: _DesignRecord
    senses: dict[str, list[_Offered]]
    tagged: list[AnchorRecord]
    passages: Annotated[list[_Drawn], Meta(min_length=1)]

    def __post_init__(self) -> None:
        for one in self.passages:
            keys = [sense.key for sense in self.senses.get(one.senses, ())]
            if one.tag not in keys or one.answer not in ("", "no", "none", *keys):
                raise ValueError(f'"{one.text}" has a tag or an answer that is no sense')


class _TableRecord(Schema):
    columns: list[str]
    rows: list[list[str]]
    key: str = ""
    lines: tuple[int, ...] = ()

    def __post_init__(self) -> None:
        if any(len(row) != len(self.columns) for row in self.rows):
            raise ValueError("a row does not have a cell for each column")
        if len(self.lines) not in (0, len(self.rows)):
            raise ValueError('"lines" does not have a number for each row')


class _ViewRecord(Schema):
    by: tuple[str, ...] = ()
    bin: str = ""
    where: str = ""


# Each section's schema, and what a message calls one of its records.
SECTIONS: dict[str, tuple[Any, str]] = {
    "words": (WordRecord, '"{}"'),
    "audits": (_AuditRecord, 'the audit "{}"'),
    "tables": (_TableRecord, 'the table "{}"'),
    "views": (_ViewRecord, "the grouping"),
    "drafts": (dict[str, str], 'the draft for "{}"'),
    "taken": (dict[str, str], "what was taken"),
}
RESULTS = "words", "audits", "tables"  # the sections on which results depend


def listed(keys: Iterable[Key]) -> str:
    return some([SECTIONS[section][1].format(name) for section, name in keys])


def to_document(work: Work) -> Json:
    sections: dict[str, Json] = {section: {} for section in SECTIONS}
    for (section, name), record in work.items():
        sections[section][name] = record
    sections["words"] = dict(sorted(sections["words"].items()))
    return {_OPENING: _VERSION} | {k: v for k, v in sections.items() if v or k == "words"}


def from_document(document: Mapping[str, Any], where: object, known: Work | None = None) -> Work:
    """Records that are among those `known` are not checked again.

    Format 1 is format 2 with no section but the words. A model of format 2 holds the bare words.
    """
    sections: Json = dict(document) if _is_document(document) else {"words": document}
    if sections.pop(_OPENING, 1) > _VERSION:
        raise WordfieldError(f"{where} was written by a newer wordfield. Upgrade wordfield.")
    work: Work = {}
    for section, records in ({"words": None} | sections).items():
        if section not in SECTIONS or not isinstance(records, dict):
            raise _damaged(where, f'"{section}" is missing, or is no section')
        work |= {(section, name): record for name, record in records.items()}
    for key, record in work.items():
        if record != (known or {}).get(key, ()) and (fault := fault_in(key, record)):
            raise _damaged(where, fault)
    return work


def _is_document(value: object) -> bool:
    return isinstance(value, dict) and isinstance(value.get(_OPENING), int)


def fault_in(key: Key, record: Json | None) -> str | None:
    section, name = key
    if record is None and section != "words":
        return None
    try:
        checked = convert(record, SECTIONS[section][0])
        for sense in checked.senses if section == "words" else ():
            query, _, letter = sense.key.rpartition("/")
            if query != name or not LETTER.fullmatch(letter):
                raise ValueError(f'"{sense.key}" is not its key')
    except (ValidationError, ValueError) as error:
        return f'in "{name}" among the {section}: {error}'
    return None


def written(document: Mapping[str, Any]) -> bytes:
    """With a line for each of the user's tags, so that a diff shows which have changed."""
    return (_indented(document, "\n") + "\n").encode(errors="backslashreplace")


def _indented(value: Any, margin: str, name: str = "") -> str:
    inner = margin + "  "
    if value and isinstance(value, dict):
        parts = (f"{_on_one_line(k)}: {_indented(v, inner, k)}" for k, v in value.items())
        return "{" + inner + f",{inner}".join(parts) + margin + "}"
    if value and isinstance(value, list) and name not in _ON_ONE_LINE:
        parts = (_on_one_line(v) if name in _ONE_A_LINE else _indented(v, inner) for v in value)
        return "[" + inner + f",{inner}".join(parts) + margin + "]"
    return _on_one_line(value)


def _parsed(data: bytes, where: object, known: Work) -> Work:
    try:
        document = json.loads(data, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as error:
        merging = re.search(rb"^<{7} ", data, re.MULTILINE)
        fault = "it has an unresolved merge conflict" if merging else f"it is not JSON ({error})"
        raise _damaged(where, fault) from error
    if not _is_document(document):
        raise _damaged(where, f'it does not begin with "{_OPENING}"')
    return from_document(document, where, known)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """JSON would keep the last of two records of a word, and say nothing."""
    if len(whole := dict(pairs)) < len(pairs):
        names = [name for name, _ in pairs]
        raise ValueError(f'"{next(name for name in whole if names.count(name) > 1)}" stands twice')
    return whole


def _damaged(where: object, fault: str) -> WordfieldError:
    return WordfieldError(
        f"The edits in {where} are damaged: {fault}. Mend the file, restore it, or move it away."
    )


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
                raise _damaged(self.path, f"it is not a file of up to {_LARGEST // 10**6} MB")
            now = self.path.read_bytes()
            work = work if now == data else self._work | _parsed(now, self.path, work)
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


def _with_retries(action: Callable[[], T]) -> T:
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
