"""The model behind the field view: given, found in the cache, or trained while the map is used."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from threading import Event, Thread

from .._errors import WordfieldError, recorded_warnings, warn
from .._files import check_writable
from .._progress import Progress
from ..corpus import Corpus
from ..edits import Edits
from ..fields import warm_up
from ..model import AttachedTables, Model, build, with_edits
from ._cache import cached_model, forget_old_models, model_path
from ._jobs import Stopped
from ._wire import Answer, in_page_terms, stage


class Training:
    """The model of `texts`, as soon as there is one. `edits` is the file of the user's edits."""

    def __init__(
        self,
        texts: Corpus | Model,
        seed: int = 0,
        edits: Path | None = None,
        encoder: str | None = None,
    ) -> None:
        self.tables = texts.tables if isinstance(texts, Model) else AttachedTables(texts, Edits())
        self.corpus, self.seed, self.edits = self.tables.base, seed, self.tables.edits
        self.edits.texts = self.corpus.texts_checksum
        if edits:
            self.edits.share(edits.absolute())
        model = texts if isinstance(texts, Model) else cached_model(texts.fingerprint, seed)
        self._adapted = partial(with_edits, edits=self.edits, encoder=encoder)
        self._model = model if model is texts and not encoder else model and self._adapted(model)
        self.ready = model is not None
        self._step = Progress("Waiting for the map", 0, 1)
        self._failure = self.restart = ""
        self.warnings: list[str] = []  # of reading the texts
        self._own_warnings: list[str] = []
        self._stopping = Event()

    def start(self, first: Callable[[], object]) -> Thread:
        """In the background, call `first` and then train, if that is needed."""

        def work() -> None:
            with suppress(Stopped), recorded_warnings() as self._own_warnings:
                self._work(first)

        thread = Thread(target=work, name="wordfield-training", daemon=True)
        thread.start()
        return thread

    def stop(self) -> None:
        self._stopping.set()

    def status(self) -> Answer:
        return stage(self._step) | {
            "ready": self.ready,
            "failure": in_page_terms(self._failure),
            "warnings": [in_page_terms(each) for each in (*self.warnings, *self._own_warnings)],
            "restart": self.restart,
        }

    def model(self) -> Model:
        if self._model is None or not self.ready:
            raise WordfieldError(self._failure or "The fields are still being trained.")
        return self._model

    def _work(self, first: Callable[[], object]) -> None:
        try:
            first()
            if self._model is None:
                self._model = self._adapted(self._train())
            self.ready = True
            warm_up(self._model.fields)
        except Exception as error:
            # On this thread nobody else would hear of it, and the page would wait for ever.
            self._failure = f"The fields could not be trained. {error}"
            if not isinstance(error, WordfieldError) and not self._stopping.is_set():
                raise

    def _report(self, step: Progress) -> None:
        if self._stopping.is_set():
            raise Stopped
        self._step = step

    def _train(self) -> Model:
        try:
            path = model_path(self.corpus.fingerprint, self.seed)
            check_writable(path, "model")
        except (OSError, WordfieldError) as error:
            _warn_uncached(error)
            return build(self.corpus, seed=self.seed, progress=self._report)
        checkpoint = path.with_suffix(".checkpoint")
        model = build(self.corpus, seed=self.seed, checkpoint=checkpoint, progress=self._report)
        try:
            model.save(path)
            checkpoint.unlink(missing_ok=True)
            forget_old_models()
        except (OSError, WordfieldError) as error:
            _warn_uncached(error)
        return model


def _warn_uncached(error: Exception) -> None:
    warn(f"The cache cannot be updated ({error}). WORDFIELD_CACHE chooses its folder.")
