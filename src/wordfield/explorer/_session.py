"""What one run of the server holds: the texts, their model, and each grouping asked for."""

import secrets
import tempfile
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, lru_cache
from pathlib import Path
from threading import Lock
from typing import NamedTuple

from .._errors import WordfieldError, recorded_warnings, warn
from ..corpus import Corpus, MetadataTable
from ..model import Model
from ._comparison_answers import ComparisonAnswers
from ._copies import Copies
from ._edit_answers import Editor
from ._field_answers import FieldAnswers
from ._jobs import Remembered
from ._map_answers import MapAnswers
from ._quotes import Quotes
from ._text_answers import TextAnswers
from ._training import Training
from ._trend_answers import TrendAnswers
from ._wire import Answer


class Grouping(NamedTuple):
    by: tuple[str, ...] = ()
    bin: str = ""
    where: str = ""

    @property
    def options(self) -> Answer:
        """The arguments of `regroup`."""
        given = {"by": list(self.by), "bin": self.bin, "where": self.where}
        return {name: value for name, value in given.items() if value}

    def of(self, corpus: Corpus) -> Corpus:
        return corpus.regrouped(**self.options) if self.options else corpus


class Learned:
    """The answers that depend on the model, and so on the user's edits.

    `model` gives it, or raises an error that says why there is none yet. A comparison can make
    do with the corpus until then.
    """

    def __init__(self, corpus: Corpus, model: Callable[[], Model], ready: bool, seed: int) -> None:
        self.model, self.quotes = model, Quotes(corpus)
        self.comparisons = ComparisonAnswers(model() if ready else corpus, self.quotes, seed)

    @cached_property
    def fields(self) -> FieldAnswers:
        return FieldAnswers(self.model())

    @cached_property
    def text(self) -> TextAnswers:
        return TextAnswers(self.model(), self.quotes)

    @cached_property
    def trends(self) -> TrendAnswers:
        return TrendAnswers(self.model(), self.quotes)


class Session:
    def __init__(self, training: Training) -> None:
        self.training, self._tables = training, training.tables
        self.fingerprint = training.corpus.fingerprint[:16]
        self.editor, self.copies = Editor(training.model), Copies()
        self._lock = Lock()
        self._doubts: dict[str, list[str]] = {}  # the warnings of attaching each table
        self._start_afresh(self._tables.corpus)

    def _start_afresh(self, corpus: Corpus) -> None:
        """Other metadata makes other books, so the new stamp has every page load again."""
        self._corpus = corpus
        self._maps = Remembered(3, lambda grouping, _: MapAnswers(grouping.of(corpus)))
        self._learned = lru_cache(3)(self._learn)
        self.stamp = f"{self.fingerprint}-{secrets.token_hex(8)}"

    def _follow_tables(self) -> None:
        with self._lock:
            if (corpus := self._tables.corpus) is not self._corpus:
                self._start_afresh(corpus)

    def status(self) -> Answer:
        self._follow_tables()
        return self.training.status() | {"edits": self._revision()}

    def summary(self, grouping: Grouping) -> Answer:
        # A page loads again once a table is attached, and so misses the warnings of that answer.
        for table in self.training.edits.section("tables"):
            for warning in self._doubts.get(table, ()):
                warn(warning)
        drafts = self.training.edits.section("drafts").items()
        return self.maps(grouping).summary() | {
            "fingerprint": self.fingerprint,
            "grouping": grouping._asdict(),
            "tables": list(self._tables.listed()),
            "drafts": [[word, *box] for word, boxes in drafts for box in boxes.items()],
        }

    def maps(self, grouping: Grouping) -> MapAnswers:
        return self._maps(grouping)

    def learned(self, grouping: Grouping) -> Learned:
        revision = self._revision()
        with self._lock:
            return self._learned(grouping, revision)

    def attach(self, name: str, content: bytes, key: str, replacing: str) -> None:
        with tempfile.TemporaryDirectory(prefix="wordfield-") as folder:
            path = Path(folder, Path(name).name)
            try:
                path.write_bytes(content)
                table = MetadataTable.read(path)
            except (OSError, ValueError) as error:
                raise WordfieldError(str(error).replace(str(path), path.name)) from error
        with recorded_warnings() as warnings:
            self._tables.attach(replace(table, key=key or None), replacing)
        self._doubts[table.name] = warnings
        self._follow_tables()

    def detach(self, name: str) -> None:
        self._tables.remove(name)
        self._follow_tables()

    def keep_draft(self, word: str, box: str, text: bytes) -> None:
        def with_text(boxes: dict[str, str] | None) -> dict[str, str] | None:
            boxes = (boxes or {}) | {box: text.decode(errors="replace")}
            return {box: text for box, text in boxes.items() if text} or None

        self.training.edits.change("drafts", word, with_text)

    def _revision(self) -> str:
        """Empty until there is a model."""
        return f"edits {self.training.edits.revision}" if self.training.ready else ""

    def _learn(self, grouping: Grouping, revision: str) -> Learned:
        @lru_cache(1)
        def model() -> Model:
            whole = self.training.model()
            return whole.regroup(**grouping.options) if grouping.options else whole

        return Learned(self._maps(grouping).corpus, model, bool(revision), self.training.seed)
