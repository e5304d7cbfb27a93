"""The work done on a model: named records in sections, and the one way to write them."""

import secrets
import shlex
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cached_property
from itertools import takewhile
from pathlib import Path
from typing import Any, NamedTuple

from .._errors import WordfieldError, some, warn
from ..senses import letter_of, number_of
from ._file import SUFFIX, EditsFile, Home, known_places, note_place
from ._history import UndoStep, content_hash
from ._schema import (
    SECTIONS,
    Json,
    Key,
    Work,
    check,
    from_document,
    revision_of,
    to_document,
)

RESULTS = "words", "audits", "tables"  # the sections on which results depend

_NAMED = {
    "words": '"{}"',
    "audits": 'the audit "{}"',
    "tables": 'the table "{}"',
    "views": "the grouping",
    "drafts": 'the draft for "{}"',
}
_AUTHOR: ContextVar[str] = ContextVar("author")


class EditConflict(WordfieldError):
    """Something has changed since it was read. Nothing was written."""


class Taken(NamedTuple):
    """What `Edits.take` brought, and what had changed on both sides."""

    brought: list[Key]
    clashes: list[Key]


class _Sections:
    """One state of the work, by section, without what was deleted."""

    def __init__(self, work: Work) -> None:
        self.work, self.hashes = work, dict[str, str]()
        self.records: dict[str, dict[str, Json]] = {section: {} for section in SECTIONS}
        for (section, name), record in work.items():
            if record is not None:
                self.records[section][name] = record

    @cached_property
    def revision(self) -> str:
        return revision_of({name: self.records[name] for name in RESULTS if self.records[name]})


class Edits:
    """The work in a `document`, such as a model holds, and over it that in the file at `path`.

    Changes stay in memory until `write`, unless the store is made to `share` a file. A store
    that is told the checksum of its `texts` warns, at its first use, of later work on them.
    """

    def __init__(
        self,
        document: Mapping[str, Any] | None = None,
        path: Path | None = None,
        agreed: Mapping[Path, Work] | None = None,
    ) -> None:
        self._given, self.texts, self._looked = (document or {}, path), "", False
        self._agreed = dict(agreed or {})  # the work when each file was last read or written
        self._unsaved: set[Key] = set()
        self._known, self._name = _Sections({}), secrets.token_hex(8)

    def __reduce__(self) -> tuple[Any, ...]:
        work = self._home.read()
        agreed = self._agreed | ({self.path: work} if self.path else {})
        return type(self), (to_document(work), None, agreed), {"texts": self.texts}

    @cached_property
    def _home(self) -> Home:
        document, path = self._given
        work = from_document(document, "the model")
        if path:
            work = self._agreed[path.resolve()] = EditsFile(path, work).read()
        return Home(work)

    @property
    def _sections(self) -> _Sections:
        work, known = self._home.read(), self._known
        if known.work is not work:
            known = self._known = _Sections(work)
        if not self._looked and self.texts and (own := self.path or self._given[1]):
            self._looked = True
            self._look_elsewhere(own.resolve())
        return known

    def _look_elsewhere(self, own: Path) -> None:
        if self.path or own.exists():
            note_place(self.texts, own)
        owner = Path(str(own).removesuffix(SUFFIX))
        for path in takewhile(own.__ne__, known_places(self.texts)):
            with suppress(WordfieldError):  # A damaged file is named when it is used.
                if not (other := Edits(path=path)).revision:
                    continue
                if keys := [
                    key for keys in self.lacking(other) for key in keys if key[0] in RESULTS
                ]:
                    places = shlex.join([str(path), str(owner if owner.is_file() else own)])
                    warn(
                        f"There are other edits of these texts, which are not used here: of "
                        f"{listed(keys)}. To take them, run: wordfield take-edits {places}"
                    )
                return

    @property
    def path(self) -> Path | None:
        """The file to which each change is written at once, if there is one."""
        return self._home.path

    def section(self, name: str) -> Mapping[str, Json]:
        return self._sections.records[name]

    @property
    def records(self) -> Mapping[str, Json]:
        """Those of the words. One without "senses" stands for the machine's."""
        return self.section("words")

    def current(self, word: str) -> tuple[Json | None, str]:
        """A word's record, and a text that changes with it."""
        known = self._sections
        if (record := known.records["words"].get(word)) and word not in known.hashes:
            known.hashes[word] = revision_of(record)
        return record, known.hashes.get(word, "")

    @property
    def revision(self) -> str:
        """Changes with all that bears on results, whichever program changed it."""
        return self._sections.revision

    def document(self) -> dict[str, Any]:
        """The work as JSON, to be handed on: with no drafts, and no trace of what was deleted."""
        return _handed_on(self._home.read())

    @contextmanager
    def acting(self, author: str) -> Iterator[None]:
        """Within this, steps are those of `author`, such as one of several tabs."""
        token = _AUTHOR.set(author)
        try:
            yield
        finally:
            _AUTHOR.reset(token)

    def _commit(self, home: Home, present: Work, changes: Work, action: str | None) -> Work:
        """While `home` is locked. With an `action`, each word's change can be undone by it."""
        words = {key: record for key, record in changes.items() if key[0] == "words"}
        words = {
            key: _with_letters(record or {}, present.get(key)) for key, record in words.items()
        }
        changes = {k: record for k, record in (changes | words).items() if record != present.get(k)}
        for key, record in changes.items():
            check(key, record)
        if changes:
            home.write(present | changes)
            self._unsaved |= set() if home.path else set(changes)
        for key, record in words.items():
            if action and content_hash(record) != content_hash(present.get(key)):
                home.history.add(key[1], present.get(key), record, action, _AUTHOR.get(self._name))
        return present | changes

    def change(
        self,
        section: str,
        name: str,
        new: Callable[[Json | None], Json | None],
        action: str = "an edit",
    ) -> Json | None:
        """Replace a record by what `new` makes of it, with no other writer in between.

        None stands for no record. Returns the record as it is kept.
        """
        home, key = self._home, (section, name)
        with home.locked() as work:
            return self._commit(home, work, {key: new(work.get(key))}, action).get(key)

    def put(
        self, word: str, record: Json, revision: str | None = None, action: str = "an edit"
    ) -> Json:
        """Replace a word's record, if it is still the `revision` that was edited."""

        def checked(present: Json | None) -> Json:
            _require_unchanged(word, present, revision)
            return record

        return self.change("words", word, checked, action) or {}

    def step(self, word: str, redo: bool = False) -> UndoStep | None:
        """What an undo, or a redo, would do."""
        return self._home.history.next(word, self.records.get(word), redo)

    def undo(
        self, word: str, redo: bool = False, revision: str | None = None, anyway: bool = False
    ) -> str:
        """Undo or redo a step, and name it.

        An author who has steps of their own means one of those, and gets another's only `anyway`.
        """
        home, key, author = self._home, ("words", word), _AUTHOR.get(self._name)
        verb = "redo" if redo else "undo"
        nothing = WordfieldError(f'There is no edit of "{word}" to {verb}.')
        if revision is None and not self.step(word, redo):
            raise nothing
        with home.locked() as work:
            _require_unchanged(word, work.get(key), revision)
            if (step := home.history.next(word, work.get(key), redo)) is None:
                raise nothing
            if not anyway and step.author != author and home.history.has(word, author):
                raise EditConflict(
                    f"That would {verb} an edit which was made elsewhere: {step.action}."
                )
            with home.history.crossing(step, work.get(key)) as other:
                self._commit(home, work, {key: other}, None)
        return step.action

    def share(self, path: Path) -> None:
        """From now on, every change is written to this file at once."""
        work = self._home.read()
        if self._unsaved:
            self._send(EditsFile(path), {key: work[key] for key in self._unsaved})
        (file := EditsFile(path, work)).read()
        self._agreed |= {self.path: work} if self.path else {}
        self._home, self._unsaved, self._looked = file, set(), False

    def write(self, path: Path, inherited: Mapping[str, Any]) -> dict[str, Any]:
        """Bring the file at `path` up to date, and return the `document` of all that it holds.

        `inherited` is the document in the model that is about to be replaced.
        """
        work, beneath = self._home.read(), from_document(inherited, "the model")
        file = EditsFile(path, beneath)
        self._agreed |= {self.path: work} if self.path == file.path else {}
        together = self._send(file, work)
        if together and not file.path.exists():
            with file.locked() as together:
                file.write(together)
        self._agreed[file.path] = work
        if together:
            note_place(self.texts, file.path)
        return _handed_on(together)

    def _send(self, file: EditsFile, mine: Work) -> Work:
        """Take to the file what has changed here since the two last agreed."""
        agreed = self._agreed.get(file.path)
        changed = {k: record for k, record in mine.items() if record != (agreed or {}).get(k)}
        if mine | (theirs := file.read(surely=True)) | changed == theirs:
            return theirs
        with file.locked() as theirs:
            base = {key: content_hash(record) for key, record in (agreed or {}).items()}
            clashes = _clashes(changed, theirs, base)
            if clashes and agreed is not None:
                raise _conflict(clashes, "Save under another name to keep both.")
            if clashes:
                warn(
                    f"{file.path} had other edits of {listed(clashes)}, and now has this "
                    "model's. `wordfield undo` brings a word's senses back."
                )
            missing = {key: record for key, record in mine.items() if key not in theirs}
            changes = missing | _keeping_overwritten(changed, theirs, clashes)
            return self._commit(file, theirs, changes, "saving a model's edits here")

    def lacking(self, other: "Edits") -> Taken:
        """What another store has that this one has not taken from it."""
        mine = self._home.read()
        noted = ((section, mine.get(("taken", section)) or {}) for section in SECTIONS)
        base = {(section, name): was for section, names in noted for name, was in names.items()}
        news = {
            key: record
            for key, record in other._home.read().items()
            if key[0] != "taken"
            and content_hash(record) not in (base.get(key, ""), content_hash(mine.get(key)))
        }
        clashes = _clashes(news, mine, base)
        return Taken([key for key in news if key not in clashes], clashes)

    def take(self, other: "Edits", overruling: bool = False) -> Taken:
        """Bring in another store's work. Where both have changed, ours stays unless `overruling`.

        What was taken is noted, so that doing it again brings only what is new there.
        """
        home, theirs = self._home, other._home.read()
        if not theirs or (home.path is not None and home.path == other.path):
            return Taken([], [])
        with home.locked() as mine:
            brought, clashes = taken = self.lacking(other)
            changes = {key: theirs[key] for key in brought + clashes * overruling}
            changes = _keeping_overwritten(changes, mine, clashes * overruling)
            for section, name in theirs:
                if section != "taken" and (overruling or (section, name) not in clashes):
                    noted = changes.get(("taken", section)) or mine.get(("taken", section)) or {}
                    changes["taken", section] = noted | {name: content_hash(theirs[section, name])}
            self._commit(home, mine, changes, "taking the edits of another file")
        return taken


def _clashes(changes: Work, present: Work, base: Mapping[Key, str]) -> list[Key]:
    """The changes that would overwrite others, made since the hashes in `base` held."""
    return [
        key
        for key, record in changes.items()
        if key[0] in RESULTS
        and key in present
        and content_hash(present[key]) not in (base.get(key, ""), content_hash(record))
    ]


def _keeping_overwritten(changes: Work, present: Work, clashes: list[Key]) -> Work:
    """An audit or a table has no undo, so one that is overwritten stays under another name."""
    spared = [(key, present[key]) for key in clashes if key[0] != "words" and present[key]]
    return {
        (s, f"{name} ({content_hash(record)[:4]})"): record for (s, name), record in spared
    } | changes


def _handed_on(work: Work) -> dict[str, Any]:
    return to_document({key: r for key, r in work.items() if r is not None and key[0] != "drafts"})


def listed(keys: Iterable[Key]) -> str:
    return some([_NAMED[section].format(name) for section, name in keys])


def _conflict(keys: Iterable[Key], advice: str) -> EditConflict:
    return EditConflict(f"The edits of {listed(keys)} were changed elsewhere. {advice}")


def _require_unchanged(word: str, present: Json | None, revision: str | None) -> None:
    if revision not in (None, revision_of(present)):
        raise EditConflict(
            f'The senses of "{word}" were changed elsewhere, or by another edit, since these were '
            "read. Look at them again, and repeat the edit."
        )


def _with_letters(record: Json, present: Json | None) -> Json:
    """A letter that has been given out is never free again."""
    used = max(number_of(each.get("next", "a")) for each in (record, present or {}))
    return {**record, "next": letter_of(used)}
