"""What one run of the server holds: the texts, their model, and each grouping asked for."""

import secrets
import tempfile
from collections.abc import Callable
from functools import cached_property, lru_cache
from pathlib import Path
from threading import Lock
from typing import NamedTuple

from .._errors import WordfieldError
from ..corpus import Corpus
from ..model import Model
from ._comparison_answers import ComparisonAnswers
from ._edit_answers import edit
from ._field_answers import FieldAnswers
from ._jobs import Remembered
from ._map_answers import MapAnswers
from ._quotes import Quotes
from ._sense_answers import edits_revision
from ._text_answers import TextAnswers
from ._training import Training
from ._trend_answers import TrendAnswers
from ._wire import Answer


class Grouping(NamedTuple):
    by: tuple[str, ...] = ()
    bin: str = ""
    where: str = ""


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
        self.training = training
        self._attached: list[Path] = []
        self._uploads = tempfile.TemporaryDirectory(prefix="wordfield-")
        self._lock, self._editing = Lock(), Lock()
        self._start_afresh()

    def _start_afresh(self) -> None:
        self._maps = Remembered(3, lambda grouping, _: MapAnswers(self._corpus(grouping)))
        self._learned = lru_cache(3)(self._learn)
        self.fingerprint = self.training.corpus.fingerprint[:16]
        self.stamp = f"{self.fingerprint}-{secrets.token_hex(8)}"

    def close(self) -> None:
        self._uploads.cleanup()

    def status(self) -> Answer:
        return self.training.status() | {"edits": self._revision()}

    def summary(self, grouping: Grouping) -> Answer:
        summary = self.maps(grouping).summary()
        return summary | {"fingerprint": self.fingerprint, "grouping": grouping._asdict()}

    def maps(self, grouping: Grouping) -> MapAnswers:
        return self._maps(grouping)

    def learned(self, grouping: Grouping) -> Learned:
        revision = self._revision()
        with self._lock:
            return self._learned(grouping, revision)

    def attach(self, name: str, content: bytes) -> None:
        """Add the columns of a metadata file, for as long as this run lasts."""
        path = Path(tempfile.mkdtemp(dir=self._uploads.name), Path(name).name)
        try:
            path.write_bytes(content)
            self.training.corpus._regrouped(metadata=[*self._attached, path])
        except (OSError, ValueError, WordfieldError) as error:
            raise WordfieldError(str(error).replace(str(path), path.name)) from error
        with self._lock:
            self._attached.append(path)
            self._start_afresh()

    def edit(self, word: str, revision: str, body: bytes) -> str:
        """An edit is to the whole model, whatever the page has filtered out."""
        with self._editing:
            return edit(self.training.model(), word, revision, body, self.training.edits)

    def _revision(self) -> str:
        """Empty until there is a model."""
        return f"edits {edits_revision(self.training.model())}" if self.training.ready else ""

    def _options(self, grouping: Grouping) -> Answer:
        given = {"by": list(grouping.by), "bin": grouping.bin, "where": grouping.where}
        return {
            name: value for name, value in (given | {"metadata": self._attached}).items() if value
        }

    def _corpus(self, grouping: Grouping) -> Corpus:
        corpus, options = self.training.corpus, self._options(grouping)
        return corpus._regrouped(**options) if options else corpus

    def _learn(self, grouping: Grouping, revision: str) -> Learned:
        corpus, options = self._maps(grouping).corpus, self._options(grouping)

        @lru_cache(1)
        def model() -> Model:
            return self.training.model().regroup(**options) if options else self.training.model()

        return Learned(corpus, model, bool(revision), self.training.seed)
