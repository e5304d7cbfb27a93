"""What one run of the server holds: the texts, their model, and each grouping asked for."""

import secrets
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock
from typing import NamedTuple

from .._errors import WordfieldError, recorded_warnings, warn
from .._progress import Progress, ambient
from ..corpus import Corpus, MetadataTable
from ..edits import Edits
from ..fields import warm_up
from ..model import AttachedTables, Model, bundle, with_edits
from ._jobs import Remembered, Stopped, stage
from ._map_answers import Maps, summary
from ._model_cache import cached_model, trained
from ._page import make_page
from ._sense_answers import Editor
from ._snapshot import Contents
from ._study import Quotes, Study
from ._wire import Answer, in_page_terms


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
    """Texts that are only a corpus get their model from the cache, or from `prepare`.

    `edits` is the file of the user's edits, and `warnings` are those of reading the texts.
    """

    def __init__(
        self,
        texts: Corpus | Model,
        seed: int = 0,
        edits: Path | None = None,
        encoder: str | None = None,
        warnings: Sequence[str] = (),
    ) -> None:
        self.tables = texts.tables if isinstance(texts, Model) else AttachedTables(texts, Edits())
        self._edits, self._seed, self._encoder = self.tables.edits, seed, encoder
        self._edits.texts = self.tables.base.texts_checksum
        if edits:
            self._edits.share(edits.absolute())
        self._model = texts if isinstance(texts, Model) else cached_model(texts.fingerprint, seed)
        if self._model and (encoder or self._model is not texts):
            self._model = with_edits(self._model, self._edits, encoder)
        self._step, self._failure = Progress("Waiting for the map", 0, 1), ""
        self._reading_warnings, self._training_warnings = warnings, list[str]()
        self.restart, self.stopping = "", False  # the command that serves these texts again
        self.editor, self._lock = Editor(lambda: self.model(Grouping())), Lock()
        self.copies: dict[str, tuple[Path, TemporaryDirectory[str]]] = {}  # by ticket
        self._fingerprint = self.tables.base.fingerprint[:16]
        self._doubts: dict[str, list[str]] = {}  # the warnings of attaching each table
        self._corpus: Corpus | None = None
        self._follow_tables()

    def prepare(self) -> None:
        """Make the first map, and then the model if there is none. This is for a thread."""
        try:
            with suppress(Stopped), recorded_warnings() as self._training_warnings:
                self.maps(Grouping()).prepare()
                if self._model is None:
                    built = trained(self.tables.base, self._seed, self._report)
                    self._model = with_edits(built, self._edits, self._encoder)
                warm_up(self._model.fields)
        except Exception as error:
            # On this thread nobody else would hear of it, and the page would wait for ever.
            self._failure = f"The fields could not be trained. {error}"
            if not isinstance(error, WordfieldError) and not self.stopping:
                raise

    def _report(self, step: Progress) -> None:
        if self.stopping:
            raise Stopped
        self._step = step

    def _follow_tables(self) -> None:
        """Other metadata makes other books, so the new stamp has every page load again."""
        with self._lock:
            if (corpus := self.tables.corpus) is not self._corpus:
                self._corpus, self._studies = corpus, lru_cache(3)(self._new_study)
                self._maps = Remembered(3, lambda grouping: Maps(grouping.of(corpus)))
                self.stamp = f"{self._fingerprint}-{secrets.token_hex(8)}"

    def maps(self, grouping: Grouping) -> Maps:
        return self._maps(grouping)

    def study(self, grouping: Grouping) -> Study:
        state = self._model, self._failure, self._edits.revision
        with self._lock:
            return self._studies(grouping, *state)

    def model(self, grouping: Grouping) -> Model:
        return self.study(grouping).model

    def _new_study(
        self, grouping: Grouping, model: Model | None, failure: str, revision: str
    ) -> Study:
        corpus, lack = self.maps(grouping).corpus, failure or "The fields are still being trained."
        if model and grouping.options:
            model = model.regroup(**grouping.options)
        return Study(model or corpus, Quotes(corpus), self._seed, lack)

    def status(self) -> Answer:
        self._follow_tables()
        ready, warnings = bool(self._model), [*self._reading_warnings, *self._training_warnings]
        return stage(self._step) | {
            "ready": ready,
            "failure": in_page_terms(self._failure),
            "warnings": list(map(in_page_terms, warnings)),
            "restart": self.restart,
            "edits": f"edits {self._edits.revision}" if ready else "",
        }

    def summary(self, grouping: Grouping) -> Answer:
        # A page loads again once a table is attached, and so misses the warnings of that answer.
        for table in self._edits.section("tables"):
            for warning in self._doubts.get(table, ()):
                warn(warning)
        drafts = self._edits.section("drafts").items()
        return summary(self.maps(grouping).corpus) | {
            "fingerprint": self._fingerprint,
            "grouping": {"by": [], "bin": "", "where": ""} | grouping.options,
            "tables": list(self.tables.listed()),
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
            page = make_page(model, Contents(max_share=int(text), words=None if more else 0))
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
            self.tables.attach(replace(table, key=key), replacing)
        self._doubts[table.name] = warnings
        self._follow_tables()

    def detach(self, name: str) -> None:
        self.tables.remove(name)
        self._follow_tables()

    def keep_grouping(self, grouping: Grouping) -> None:
        self.tables.keep_view(grouping.options)

    def keep_draft(self, word: str, box: str, body: bytes) -> None:
        def with_text(boxes: dict[str, str] | None) -> dict[str, str] | None:
            boxes = (boxes or {}) | {box: body.decode(errors="replace")}
            return {box: text for box, text in boxes.items() if text} or None

        self._edits.change("drafts", word, with_text)
