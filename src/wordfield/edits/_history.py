"""What can be undone and redone: the states that each word's record has had, in SQLite.

A word stands at the state that has its record's hash, and of several at the one visited last. A
state is written or visited before the record changes, so a kill between the two loses no step.
"""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext, suppress
from itertools import pairwise
from pathlib import Path
from threading import Lock
from typing import NamedTuple
from weakref import finalize

from .._errors import WordfieldError
from ._records import Json, content_hash

STEPS_TO_UNDO = 100

_TABLE = """CREATE TABLE IF NOT EXISTS states
    (id INTEGER PRIMARY KEY, visited, word, hash, action, author, record)"""
_NOW = "(SELECT ifnull(max(visited), 0) + 1 FROM states)"
_PRESENT = "SELECT id FROM states WHERE word = ? AND hash = ? ORDER BY visited DESC LIMIT 1"
_TOO_OLD = f"SELECT id FROM states WHERE word = ? ORDER BY id DESC LIMIT {STEPS_TO_UNDO + 1}, -1"


class UndoStep(NamedTuple):
    id: int  # of the state that it leads to
    action: str
    author: str


class History:
    """In the file at `path`, or in memory. No edit fails for want of its history."""

    def __init__(self, path: Path | None = None) -> None:
        self._path, self._lock = path, Lock()
        self._memory = sqlite3.connect(":memory:", check_same_thread=False)
        finalize(self, self._memory.close)

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        """A file is not held open, so that its folder can be moved."""
        opened = closing(sqlite3.connect(self._path)) if self._path else nullcontext(self._memory)
        with self._lock, opened as database, database:
            database.execute(_TABLE)
            yield database

    def add(self, word: str, before: Json, after: Json, action: str, author: str) -> None:
        """Note a step, in the place of those that could be redone."""
        name, insert = ascii(word), f"INSERT INTO states VALUES (NULL, {_NOW}, ?, ?, ?, ?, ?)"
        try:
            with self._opened() as database:
                [here] = database.execute(_PRESENT, (name, content_hash(before))).fetchone() or [0]
                database.execute("DELETE FROM states WHERE word = ? AND id > ?", (name, here))
                for record in [after] if here else [before, after]:
                    state = content_hash(record), json.dumps(action), author, json.dumps(record)
                    database.execute(insert, (name, *state))
                database.execute(f"DELETE FROM states WHERE id IN ({_TOO_OLD})", [name])
        except sqlite3.DatabaseError as error:
            if self._path and not isinstance(error, sqlite3.OperationalError):  # not a full disk
                with suppress(OSError):
                    self._path.unlink()  # It is damaged.
                    self.add(word, before, after, action, author)

    def steps(self, word: str, present: Json, redo: bool) -> tuple[UndoStep | None, set[str]]:
        """What an undo, or a redo, would do; and who has made the word's steps."""
        query = "SELECT id, action, author FROM states WHERE word = ? ORDER BY id"
        here, states, step = None, [], None
        if not self._path or self._path.exists():
            with suppress(sqlite3.DatabaseError), self._opened() as database:
                here = database.execute(_PRESENT, (ascii(word), content_hash(present))).fetchone()
                states = database.execute(query, [ascii(word)]).fetchall()
        for (before, _, _), (after, action, author) in pairwise(states):
            if here == (before if redo else after,):
                step = UndoStep(after if redo else before, json.loads(action), author)
        return step, {author for _, _, author in states[1:]}

    def visit(self, step: UndoStep) -> Json:
        """The record that a step leads to."""
        try:
            with self._opened() as database:
                database.execute(f"UPDATE states SET visited = {_NOW} WHERE id = ?", [step.id])
                [[text]] = database.execute("SELECT record FROM states WHERE id = ?", [step.id])
                return json.loads(text)
        except (sqlite3.DatabaseError, ValueError) as error:
            raise WordfieldError(f"Cannot use the history in {self._path}: {error}.") from error
