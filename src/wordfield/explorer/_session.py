"""What one run of the server holds: the texts, their model, and each grouping asked for."""

import secrets
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock
from typing import NamedTuple

from .._errors import WordfieldError, recorded_warnings, warn
from .._progress import ambient
from ..corpus import Corpus, MetadataTable
from ..model import Model, bundle
from ._jobs import Remembered
from ._map_answers import Maps, summary
from ._page import make_page
from ._sense_answers import Editor
from ._study import Quotes, Study
from ._training import Training
from ._wire import Answer


class Grouping(NamedTuple):
    group_by: tuple[str, ...] = ()
    group_bin: str = ""
    where: str = ""

    @property
    def options(self) -> Answer:
        """The arguments of `regroup`."""
        given = {"by": list(self.group_by), "bin": self.group_bin, "where": self.where}
        return {name: value for name, value in given.items() if value}

    def of(self, corpus: Corpus) -> Corpus:
        return corpus.regrouped(**self.options) if self.options else corpus


class Session:
    def __init__(self, training: Training) -> None:
        self.training, self._tables, self._edits = training, training.tables, training.edits
        self.editor, self._lock = Editor(training.model), Lock()
        self.copies: dict[str, tuple[Path, TemporaryDirectory[str]]] = {}  # by ticket
        self._fingerprint = training.corpus.fingerprint[:16]
        self._doubts: dict[str, list[str]] = {}  # the warnings of attaching each table
        self._corpus: Corpus | None = None
        self._follow_tables()

    def _follow_tables(self) -> None:
        """Other metadata makes other books, so the new stamp has every page load again."""
        with self._lock:
            if (corpus := self._tables.corpus) is not self._corpus:
                self._corpus, self._studies = corpus, lru_cache(3)(self._new_study)
                self._maps = Remembered(3, lambda grouping: Maps(grouping.of(corpus)))
                self.stamp = f"{self._fingerprint}-{secrets.token_hex(8)}"

    def maps(self, grouping: Grouping) -> Maps:
        return self._maps(grouping)

    def study(self, grouping: Grouping) -> Study:
        lack, revision = self.training.lack, self._edits.revision
        with self._lock:
            return self._studies(grouping, lack, revision)

    def model(self, grouping: Grouping) -> Model:
        return self.study(grouping).model

    def _new_study(self, grouping: Grouping, lack: str, revision: object) -> Study:
        corpus = self.maps(grouping).corpus
        texts = corpus if lack else self.training.model()
        if isinstance(texts, Model) and grouping.options:
            texts = texts.regroup(**grouping.options)
        return Study(texts, Quotes(corpus), self.training.seed, lack)

    def status(self) -> Answer:
        self._follow_tables()
        status = self.training.status()
        return status | {"edits": f"edits {self._edits.revision}" if status["ready"] else ""}

    def summary(self, grouping: Grouping) -> Answer:
        # A page loads again once a table is attached, and so misses the warnings of that answer.
        for table in self._edits.section("tables"):
            for warning in self._doubts.get(table, ()):
                warn(warning)
        drafts = self._edits.section("drafts").items()
        return summary(self.maps(grouping).corpus) | {
            "fingerprint": self._fingerprint,
            "grouping": {"by": [], "bin": "", "where": ""} | grouping.options,
            "tables": list(self._tables.listed()),
            "drafts": [[word, *box] for word, boxes in drafts for box in boxes.items()],
        }

    def copy(self, model: Model, kind: str, text: bool, more: bool) -> Answer:
        """Make an offline page, perhaps with the senses of `more` words, or the study's bundle.

        It may be large, so the browser then fetches it from the disk.
        """
        folder, ticket = TemporaryDirectory(prefix="wordfield-"), secrets.token_hex(8)
        if kind == "bundle":
            bundle(model, path := Path(folder.name, "study.zip"), text, ambient)
            notice = "It holds the whole text." if text else "It has no model, and no passage."
        else:
            page = make_page(model, max_share=int(text), words=None if more else 0)
            (path := Path(folder.name, "wordfield.html")).write_bytes(page.html.encode())
            notice = page.notice
        self.copies[ticket] = path, folder
        return {"ticket": ticket, "name": path.name, "notice": notice}

    def attach(self, name: str, body: bytes, key: str | None = None, replacing: str = "") -> None:
        with TemporaryDirectory(prefix="wordfield-") as folder:
            path = Path(folder, Path(name).name)
            try:
                path.write_bytes(body)
                table = MetadataTable.read(path)
            except (OSError, ValueError) as error:
                raise WordfieldError(str(error).replace(str(path), path.name)) from error
        with recorded_warnings() as warnings:
            self._tables.attach(replace(table, key=key), replacing)
        self._doubts[table.name] = warnings
        self._follow_tables()

    def detach(self, name: str) -> None:
        self._tables.remove(name)
        self._follow_tables()

    def keep_grouping(self, grouping: Grouping) -> None:
        self._tables.keep_view(grouping.options)

    def keep_draft(self, word: str, box: str, body: bytes) -> None:
        def with_text(boxes: dict[str, str] | None) -> dict[str, str] | None:
            boxes = (boxes or {}) | {box: body.decode(errors="replace")}
            return {box: text for box, text in boxes.items() if text} or None

        self._edits.change("drafts", word, with_text)
