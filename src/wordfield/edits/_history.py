"""The steps that can be undone and redone: a list for each word, in SQLite."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from threading import Lock
from typing import NamedTuple

from .._errors import WordfieldError
from ._schema import Json, revision_of

STEPS_TO_UNDO = 100

# A step holds for the record whose hash is `revision`, and leads to the `other` record.
_TABLE = """CREATE TABLE IF NOT EXISTS steps
    (id INTEGER PRIMARY KEY, word, undone, revision, action, author, other)"""


class UndoStep(NamedTuple):
    id: int
    action: str
    author: str


def content_hash(record: Json | None) -> str:
    """A record's hash without its count of letters, which an undo does not take back."""
    return revision_of({name: value for name, value in (record or {}).items() if name != "next"})


class History:
    """In the file at `path`, or in memory. No edit fails for want of its history."""

    def __init__(self, path: Path | None = None) -> None:
        self._path, self._lock = path, Lock()
        self._memory: sqlite3.Connection | None = None

    def __del__(self) -> None:
        if self._memory:
            self._memory.close()

    @contextmanager
    def _steps(self) -> Iterator[sqlite3.Connection]:
        """A file is not held open, so that its folder can be moved."""
        with self._lock, ExitStack() as stack:
            if self._path:
                steps = stack.enter_context(closing(sqlite3.connect(self._path)))
            else:
                self._memory = self._memory or sqlite3.connect(":memory:", check_same_thread=False)
                steps = self._memory
            steps.execute(_TABLE)
            yield stack.enter_context(steps)

    def add(
        self, word: str, before: Json | None, after: Json | None, action: str, author: str
    ) -> None:
        row = ascii(word), content_hash(after), json.dumps(action), author, json.dumps(before or {})
        with suppress(sqlite3.OperationalError, OSError):  # as on a full disk
            try:
                self._add(row)
            except sqlite3.DatabaseError as error:
                if not self._path or isinstance(error, sqlite3.OperationalError):
                    raise
                self._path.unlink()  # It is damaged.
                self._add(row)

    def _add(self, row: tuple[str, ...]) -> None:
        with self._steps() as steps:
            steps.execute("DELETE FROM steps WHERE word = ? AND undone", row[:1])
            steps.execute("INSERT INTO steps VALUES (NULL, ?, 0, ?, ?, ?, ?)", row)
            oldest = "SELECT id FROM steps WHERE word = ? ORDER BY id DESC LIMIT -1 OFFSET ?"
            steps.execute(f"DELETE FROM steps WHERE id IN ({oldest})", (row[0], STEPS_TO_UNDO))

    def _rows(self, query: str, *values: object) -> list[tuple[int, str, str, str]]:
        with suppress(sqlite3.DatabaseError):
            if not self._path or self._path.exists():
                with self._steps() as steps:
                    return steps.execute(query, values).fetchall()
        return []

    def next(self, word: str, present: Json | None, redo: bool) -> UndoStep | None:
        """None too if the record has since been changed by other means, such as git."""
        query = "SELECT id, action, author, revision FROM steps WHERE word = ? AND undone = ?"
        order = "ASC" if redo else "DESC"
        rows = self._rows(f"{query} ORDER BY id {order} LIMIT 1", ascii(word), redo)
        if not rows or rows[0][3] != content_hash(present):
            return None
        return UndoStep(rows[0][0], json.loads(rows[0][1]), rows[0][2])

    def has(self, word: str, author: str) -> bool:
        query = "SELECT id FROM steps WHERE word = ? AND author = ?"
        return bool(self._rows(query, ascii(word), author))

    @contextmanager
    def crossing(self, step: UndoStep, present: Json | None) -> Iterator[Json]:
        """The record on the step's other side. If the block ends well, the step is turned round."""
        turn = "UPDATE steps SET undone = NOT undone, revision = ?, other = ? WHERE id = ?"
        try:
            with self._steps() as steps:
                [[text]] = steps.execute("SELECT other FROM steps WHERE id = ?", [step.id])
                other = json.loads(text)
                steps.execute(turn, (content_hash(other), json.dumps(present or {}), step.id))
                yield other
        except (sqlite3.DatabaseError, json.JSONDecodeError) as error:
            raise WordfieldError(f"Cannot use the history in {self._path}: {error}.") from error
