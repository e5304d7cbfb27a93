"""The work done on a model: named records in sections, and the one way to write them."""

import secrets
import shlex
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cached_property
from itertools import takewhile
from pathlib import Path
from typing import Any

from .._errors import WordfieldError, warn
from ..senses import letter_of, number_of
from . import _file
from ._file import RESULTS, SECTIONS, SUFFIX, EditsFile, InMemory, Key, Work, listed
from ._history import UndoStep
from ._records import Json, content_hash, revision_of

_AUTHOR: ContextVar[str] = ContextVar("author")


class EditConflict(WordfieldError):
    """Something has changed since it was read. Nothing was written."""


class _Sections:
    """One state of the work, by section, without what was deleted."""

    def __init__(self, work: Work) -> None:
        self.work, self.revisions = work, dict[str, str]()  # of the words that were asked for
        self.records: dict[str, dict[str, Json]] = {section: {} for section in SECTIONS}
        for (section, name), record in work.items():
            if record is not None:
                self.records[section][name] = record
        self.edited = {word: r for word, r in self.records["words"].items() if "senses" in r}

    @cached_property
    def revision(self) -> str:
        return revision_of({name: self.records[name] for name in RESULTS if self.records[name]})


class Edits:
    """The work in a `document`, such as a model holds, and over it that in the file at `path`.

    Changes stay in memory until `write`, unless the store is made to `share` a file. A store
    that is told the checksum of its `texts` warns, at its first use, of later work on them.
    """

    def __init__(self, document: Mapping[str, Any] | None = None, path: Path | None = None) -> None:
        self._document, self._beside, self.texts = document or {}, path, ""
        self._agreed: dict[Path, Work] = {}  # the work when each file was last read or written
        self._unsaved: Work = {}
        self._known, self._name, self._looked = _Sections({}), secrets.token_hex(8), False

    def __reduce__(self) -> tuple[Any, ...]:
        work = self._home.read()
        agreed = self._agreed | ({self.path: work} if self.path else {})
        return type(self), (_file.to_document(work),), {"texts": self.texts, "_agreed": agreed}

    @cached_property
    def _home(self) -> InMemory:
        work = _file.from_document(self._document, "the model")
        if self._beside:
            work = self._agreed[self._beside.resolve()] = EditsFile(self._beside, work).read()
        return InMemory(work)

    @property
    def _sections(self) -> _Sections:
        work, known = self._home.read(), self._known
        if known.work is not work:
            known = self._known = _Sections(work)
        if not self._looked and self.texts and (own := self.path or self._beside):
            self._looked = True
            self._look_elsewhere(own.resolve())
        return known

    def _look_elsewhere(self, own: Path) -> None:
        """Warn if the latest work on these texts is in another file, and has not been taken."""
        if self.path or own.exists():
            _file.note_place(self.texts, own)
        owner = Path(str(own).removesuffix(SUFFIX))
        for path in takewhile(own.__ne__, _file.known_places(self.texts)):
            with suppress(WordfieldError):  # A damaged file is named when it is used.
                if not (other := Edits(path=path)).revision:
                    continue
                news, _ = _untaken(self._home.read(), other._home.read())
                if keys := [key for key in news if key[0] in RESULTS]:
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
    def edited(self) -> Mapping[str, Json]:
        """The records of the words that have the user's senses. The others only count letters."""
        return self._sections.edited

    def current(self, word: str) -> tuple[Json, str]:
        """A word's record, which is empty if it has none, and a text that changes with it."""
        known = self._sections
        record = known.records["words"].get(word, {})
        if word not in known.revisions:
            known.revisions[word] = revision_of(record)
        return record, known.revisions[word]

    @property
    def revision(self) -> str:
        """Changes with all that bears on results, whichever program changed it."""
        return self._sections.revision

    def document(self) -> Json:
        """The work as JSON, to be handed on: with no drafts, and no trace of what was deleted."""
        return _for_export(self._home.read())

    @contextmanager
    def acting(self, author: str) -> Iterator[None]:
        """Within this, steps are those of `author`, such as one of several tabs."""
        token = _AUTHOR.set(author)
        try:
            yield
        finally:
            _AUTHOR.reset(token)

    def _commit(self, home: InMemory, present: Work, changes: Work, action: str = "") -> Work:
        """While `home` is locked. With an `action`, each word's change can be undone by it."""
        changed: Work = {}
        for key, record in changes.items():
            before = present.get(key) or {}
            if key[0] == "words":  # A letter that has been given out is never free again.
                used = max(number_of(each.get("next", "a")) for each in (record or {}, before))
                record = (record or {}) | {"next": letter_of(used)}
            if record == present.get(key):
                continue
            if fault := _file.fault_in(key, record):
                raise WordfieldError(fault)
            if action and key[0] == "words" and content_hash(record) != content_hash(before):
                home.history.add(key[1], before, record or {}, action, _AUTHOR.get(self._name))
            changed[key] = record
        if changed:
            home.write(present | changed)
            self._unsaved |= {} if home.path else changed
        return present | changed

    def change(self, section: str, name: str, new: Callable[[Json | None], Json | None]) -> None:
        """Replace a record, or None, by what `new` makes of it, with no other writer in between."""
        home, key = self._home, (section, name)
        with home.locked() as work:
            self._commit(home, work, {key: new(work.get(key))}, "an edit")

    def put(self, word: str, record: Json, revision: str | None, action: str) -> Json:
        """Replace a word's record, if it is still the `revision` that was edited, and return it."""
        home, key = self._home, ("words", word)
        with home.locked() as work:
            _require_unchanged(word, work.get(key), revision)
            return self._commit(home, work, {key: record}, action)[key] or {}

    def step(self, word: str, redo: bool = False) -> UndoStep | None:
        """What an undo, or a redo, would do."""
        return self._home.history.steps(word, self.section("words").get(word, {}), redo)[0]

    def undo(
        self, word: str, redo: bool = False, revision: str | None = None, anyway: bool = False
    ) -> str:
        """Undo or redo a step, and name it.

        An author who has steps of their own means one of those, and gets another's only `anyway`.
        """
        home, key, author = self._home, ("words", word), _AUTHOR.get(self._name)
        verb = "redo" if redo else "undo"
        nothing = WordfieldError(f'There is no edit of "{word}" to {verb}.')
        if revision is None and not self.step(word, redo):  # Locking would leave a file behind.
            raise nothing
        with home.locked() as work:
            _require_unchanged(word, work.get(key), revision)
            step, authors = home.history.steps(word, work.get(key) or {}, redo)
            if step is None:
                raise nothing
            if not anyway and step.author != author and author in authors:
                raise EditConflict(
                    f"That would {verb} an edit which was made elsewhere: {step.action}."
                )
            self._commit(home, work, {key: home.history.visit(step)})
        return step.action

    def share(self, path: Path) -> None:
        """From now on, every change is written to this file at once."""
        work = self._home.read()
        if self._unsaved:
            self._send(EditsFile(path), self._unsaved)
        (file := EditsFile(path, work)).read()
        self._agreed |= {self.path: work} if self.path else {}
        self._home, self._unsaved, self._looked = file, {}, False

    def write(self, path: Path, inherited: Mapping[str, Any]) -> Json:
        """Bring the file at `path` up to date, and return the `document` of all that it holds.

        `inherited` is the document in the model that is about to be replaced.
        """
        work = self._home.read()
        file = EditsFile(path, _file.from_document(inherited, "the model"))
        self._agreed |= {self.path: work} if self.path == file.path else {}
        if together := self._send(file, work):
            if not file.path.exists():
                with file.locked() as together:
                    file.write(together)
            _file.note_place(self.texts, file.path)
        self._agreed[file.path] = work
        return _for_export(together)

    def _send(self, file: EditsFile, mine: Work) -> Work:
        """Take to the file what has changed here since the two last agreed."""
        agreed = self._agreed.get(file.path, {})
        changed = {key: record for key, record in mine.items() if record != agreed.get(key)}
        if mine | (theirs := file.read(surely=True)) | changed == theirs:
            return theirs
        with file.locked() as theirs:
            base = {key: content_hash(record) for key, record in agreed.items()}
            if clashes := _clashes(changed, theirs, base):
                if file.path in self._agreed:
                    raise EditConflict(
                        f"The edits of {listed(clashes)} were changed elsewhere. Save under "
                        "another name to keep both."
                    )
                warn(
                    f"{file.path} had other edits of {listed(clashes)}, and now has this "
                    "model's. `wordfield undo` brings a word's senses back."
                )
            missing = {key: record for key, record in mine.items() if key not in theirs}
            changes = missing | _backups(theirs, clashes) | changed
            return self._commit(file, theirs, changes, "saving a model's edits here")

    def take(self, other: "Edits", overruling: bool = False) -> tuple[list[Key], list[Key]]:
        """Bring in another store's work. Returns what it brought, and what both had changed.

        There ours stays, unless `overruling`. What was taken is noted, so that doing it again
        brings only what is new.
        """
        home, theirs = self._home, other._home.read()
        if not theirs or (home.path is not None and home.path == other.path):
            return [], []
        with home.locked() as mine:
            news, clashes = _untaken(mine, theirs)
            changes = _backups(mine, clashes) if overruling else {}
            for (section, name), record in theirs.items():
                if section == "taken" or ((section, name) in clashes and not overruling):
                    continue
                if (section, name) in news:
                    changes[section, name] = record
                noted = changes.get(("taken", section)) or mine.get(("taken", section)) or {}
                changes["taken", section] = noted | {name: content_hash(record)}
            self._commit(home, mine, changes, "taking the edits of another file")
        return [key for key in news if key not in clashes], clashes


def _untaken(mine: Work, theirs: Work) -> tuple[Work, list[Key]]:
    """What another store has that this one has not taken from it, and which of that clashes."""
    noted = ((section, mine.get(("taken", section)) or {}) for section in SECTIONS)
    base = {(section, name): was for section, names in noted for name, was in names.items()}
    news = {
        key: record
        for key, record in theirs.items()
        if key[0] != "taken"
        and content_hash(record) not in (base.get(key, ""), content_hash(mine.get(key)))
    }
    return news, _clashes(news, mine, base)


def _clashes(changes: Work, present: Work, base: Mapping[Key, str]) -> list[Key]:
    """The changes that would overwrite others, made since the hashes in `base` held."""
    return [
        key
        for key, record in changes.items()
        if key[0] in RESULTS
        and key in present
        and content_hash(present[key]) not in (base.get(key, ""), content_hash(record))
    ]


def _backups(present: Work, clashes: list[Key]) -> Work:
    """An audit or a table has no undo, so one that is overwritten stays under another name."""
    spared = [(*key, present[key]) for key in clashes if key[0] != "words" and present[key]]
    return {(section, f"{name} ({content_hash(r)[:4]})"): r for section, name, r in spared}


def _for_export(work: Work) -> Json:
    return _file.to_document({key: r for key, r in work.items() if r and key[0] != "drafts"})


def _require_unchanged(word: str, present: Json | None, revision: str | None) -> None:
    if revision not in (None, revision_of(present)):
        raise EditConflict(
            f'The senses of "{word}" were changed elsewhere, or by another edit, since these were '
            "read. Look at them again, and repeat the edit."
        )
