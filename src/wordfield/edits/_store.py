"""A model's edits: a record for each word, in memory or in a file that is shared."""

from collections import defaultdict, deque
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from .._errors import WordfieldError, some, warn
from ..senses._entry import letter_of, number_of
from ._edits_file import STEPS_TO_UNDO, EditsFile, essence
from ._edits_format import Record, Records, checked, revision_of


class EditConflict(WordfieldError):
    """A word's senses have changed since they were read. Nothing was written."""


class Edits:
    """The records that a model's file has `carried`, and over them those of the file at `path`.

    No dict of records is ever changed: an edit makes a new one.
    """

    def __init__(
        self,
        carried: Mapping[str, Record] | None = None,
        path: Path | None = None,
        agreed: Mapping[Path, Records] | None = None,
    ) -> None:
        self._unread: tuple[Records, Path | None] | None = dict(carried or {}), path
        self._own: Records = {}
        self._unsaved: set[str] = set()
        self._history: dict[str, deque[Record]] = defaultdict(lambda: deque(maxlen=STEPS_TO_UNDO))
        self._agreed = dict(agreed or {})  # the records when each file was last read or written
        self._shared: EditsFile | None = None
        self._joined: tuple[Records | None, Records] = None, {}
        self._revisions: dict[str | None, tuple[object, str]] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        records, shared = self.records, self._shared
        return type(self), (
            records,
            None,
            self._agreed | ({shared.path: records} if shared else {}),
        )

    @property
    def records(self) -> Records:
        """A shared file is read again whenever it has changed, and any other just once."""
        if unread := self._unread:
            carried, file = checked(unread[0], "the model"), unread[1] and EditsFile(unread[1])
            self._own = carried | (file.read() if file else {})
            self._agreed |= {file.path: self._own} if file else {}
            self._unread = None
        if self._shared is None:
            return self._own
        in_file, joined = self._shared.read(), self._joined
        if in_file is not joined[0]:
            joined = self._joined = in_file, self._own | in_file
        return joined[1]

    def current(self, word: str) -> tuple[Record | None, str]:
        """A word's record, and a text that changes with it."""
        record = self.records.get(word)
        return record, self._revision(word, record) if record else ""

    @property
    def revision(self) -> str:
        """Changes with every edit, whichever program made it."""
        return self._revision(None, self.records)

    def _revision(self, word: str | None, of: Mapping[str, Any]) -> str:
        known = self._revisions.get(word)
        if known is None or known[0] is not of:
            known = self._revisions[word] = of, revision_of(of)
        return known[1]

    def share(self, path: Path) -> None:
        """From now on, every change is written to this file at once."""
        file, records = EditsFile(path), self.records
        if self._unsaved:
            self._send(file, {word: records[word] for word in self._unsaved}, {})
        in_file = file.read()
        if self._shared:
            self._agreed[self._shared.path] = records
        self._own = {word: record for word, record in records.items() if word not in in_file}
        self._shared, self._joined, self._unsaved = file, (None, {}), set()

    def put(self, word: str, record: Record, revision: str | None = None) -> Record:
        """In a shared file, the word's present record must be the `revision` that was edited.

        Returns the record as it is kept.
        """
        if (file := self._shared) is None:
            present = self.records.get(word)
            if essence(present) != essence(record):
                self._history[word].append(present or {})
            return self._hold(word, record)
        with file.locked() as in_file:
            records = self._own | in_file
            present = records.get(word)
            if revision not in (None, revision_of(present)):
                raise _conflict([word], "Look at them again, and repeat the edit.")
            record = _with_letters(record, present)
            file.write(records | {word: record})
            if essence(present) != essence(record):
                file.remember(word, present, record)
        return record

    def _hold(self, word: str, record: Record) -> Record:
        self._own = self.records | {word: _with_letters(record, self.records.get(word))}
        self._unsaved.add(word)
        return self._own[word]

    def undo(self, word: str) -> None:
        nothing = WordfieldError(f'There is no edit of "{word}" to undo.')
        if not self.undoable(word):
            raise nothing
        if (file := self._shared) is None:
            self._hold(word, self._history[word].pop())
            return
        with file.locked() as in_file:
            if (step := file.last_step(word, in_file.get(word))) is None:
                raise nothing
            before = _with_letters(file.before(word, step), in_file[word])
            file.write(self._own | in_file | {word: before})
            step.unlink()

    def undoable(self, word: str) -> bool:
        if file := self._shared:
            return file.last_step(word, file.read().get(word)) is not None
        return bool(self._history.get(word))

    def write(self, path: Path, inherited: Records) -> Records:
        """Bring the file at `path` up to date, and return all that it then holds.

        `inherited` are the records in the model's file that is about to be replaced.
        """
        file, records = EditsFile(path), self.records
        if self._shared and self._shared.path == file.path:
            self._agreed[file.path] = records
        together = self._send(file, records, inherited)
        self._agreed[file.path] = records
        return together

    def _send(self, file: EditsFile, mine: Records, inherited: Records) -> Records:
        """Take to the file what has changed here since the two last agreed."""
        agreed, in_file = self._agreed.get(file.path), file.read(surely=True)
        changed = {
            word: record
            for word, record in mine.items()
            if agreed is None or record != agreed.get(word)
        }
        if mine | inherited | in_file | changed == in_file:
            return in_file
        with file.locked() as in_file:
            theirs = inherited | in_file
            differing = [w for w in changed if essence(theirs.get(w)) != essence(changed[w])]
            if agreed is None:
                _warn_of_replacing([w for w in differing if essence(theirs.get(w))], file.path)
            elif clashes := [
                w for w in differing if w in theirs and essence(theirs[w]) != essence(agreed.get(w))
            ]:
                raise _conflict(clashes, "Save under another name to keep both.")
            together = mine | theirs
            together |= {w: _with_letters(record, theirs.get(w)) for w, record in changed.items()}
            file.write(together)
            for word in differing:
                file.remember(word, theirs.get(word), together[word])
        return together


def _quoted(words: Iterable[str]) -> str:
    return some([f'"{word}"' for word in words])


def _conflict(words: Iterable[str], advice: str) -> EditConflict:
    return EditConflict(
        f"The senses of {_quoted(words)} were changed elsewhere meanwhile. {advice}"
    )


def _warn_of_replacing(words: list[str], path: Path) -> None:
    if words:
        warn(
            f"{path} had other edits of {_quoted(words)}, and now has this model's. "
            "`wordfield undo` brings those back."
        )


def _with_letters(record: Record, present: Record | None) -> Record:
    """A letter that has been given out is never free again."""
    used = max(number_of(each.get("next", "a")) for each in (record, present or {}))
    return {**record, "next": letter_of(used)}
