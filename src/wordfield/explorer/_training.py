"""The explorer's model: given, found in the cache, or trained while the map is used."""

import hashlib
import json
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from threading import Thread
from typing import Any

from .._errors import WordfieldError, recorded_warnings, warn
from .._files import cache_folder, check_writable, file_checksum, prune_cache, replacing
from .._progress import Progress
from .._version import __version__
from ..corpus import Corpus, table_path
from ..edits import Edits
from ..fields import warm_up
from ..model import AttachedTables, Model, build, load, with_edits
from ..reading import find
from ._jobs import Stopped, stage
from ._wire import Answer, in_page_terms

_MODELS_KEPT, _NOTES_KEPT = 5, 20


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
        model = texts if isinstance(texts, Model) else _cached_model(texts.fingerprint, seed)
        self._adapted = partial(with_edits, edits=self.edits, encoder=encoder)
        self._model = model if model is texts and not encoder else model and self._adapted(model)
        self._step = Progress("Waiting for the map", 0, 1)
        self._failure = self.restart = ""
        self.warnings: Sequence[str] = ()  # of reading the texts
        self._own_warnings: list[str] = []
        self.stopping = False

    @property
    def lack(self) -> str:
        """Why there is no model, or "" once there is."""
        return "" if self._model else self._failure or "The fields are still being trained."

    def model(self) -> Model:
        if self._model is None:
            raise WordfieldError(self.lack)
        return self._model

    def status(self) -> Answer:
        return stage(self._step) | {
            "ready": not self.lack,
            "failure": in_page_terms(self._failure),
            "warnings": [in_page_terms(each) for each in (*self.warnings, *self._own_warnings)],
            "restart": self.restart,
        }

    def start(self, first: Callable[[], object]) -> Thread:
        """In the background, call `first` and then train, if that is needed."""
        thread = Thread(target=self._work, args=[first], name="wordfield-training", daemon=True)
        thread.start()
        return thread

    def _work(self, first: Callable[[], object]) -> None:
        try:
            with suppress(Stopped), recorded_warnings() as self._own_warnings:
                first()
                self._model = self._model or self._adapted(self._train())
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

    def _train(self) -> Model:
        checkpoint = None
        with _caching():
            check_writable(path := _model_path(self.corpus.fingerprint, self.seed), "model")
            checkpoint = path.with_suffix(".checkpoint")
        model = build(self.corpus, seed=self.seed, checkpoint=checkpoint, progress=self._report)
        if checkpoint:
            with _caching():
                model.save(path)
                checkpoint.unlink(missing_ok=True)
                prune_cache("explorer-*", _MODELS_KEPT)
        return model


@contextmanager
def _caching() -> Iterator[None]:
    try:
        yield
    except (OSError, WordfieldError) as error:
        warn(f"The cache cannot be updated ({error}). WORDFIELD_CACHE chooses its folder.")


def _model_path(fingerprint: str, seed: int) -> Path:
    return cache_folder() / f"explorer-{__version__}-{fingerprint[:32]}-{seed}.wordfield"


def _cached_model(fingerprint: str, seed: int) -> Model | None:
    # A missing or damaged file only means training again.
    with suppress(OSError, WordfieldError):
        os.utime(path := _model_path(fingerprint, seed))
        return load(path)
    return None


def recall_or_read(
    paths: Sequence[Path], options: Mapping[str, Any], seed: int, read: Callable[[], Corpus]
) -> Corpus | Model:
    """The cached model of these very files and options, or else the corpus that `read` gives.

    Either way the user gets the warnings of the reading.
    """
    try:
        note = cache_folder() / f"read-{_checksum(paths, options)}.json"
    except (OSError, WordfieldError):
        return read()  # which names the cause, if it lies in the files
    with suppress(OSError, ValueError):
        fingerprint, messages = json.loads(note.read_bytes())
        if model := _cached_model(fingerprint, seed):
            note.touch()
            for message in messages:
                warn(message)
            return model
    with recorded_warnings() as messages:
        corpus = read()
    with suppress(OSError, WordfieldError):
        with replacing(note) as temporary:
            temporary.write_text(json.dumps([corpus.fingerprint, messages]), encoding="ascii")
        prune_cache("read-*.json", _NOTES_KEPT)
    return corpus


def _checksum(paths: Sequence[Path], options: Mapping[str, Any]) -> str:
    """Of all that reading depends on. Files count by their bytes, since dates can mislead."""
    side_files = [value for value in options.values() if isinstance(value, Path)]
    side_files += filter(Path.is_file, (table_path(t)[0] for t in options.get("metadata") or []))
    sources, passed_over = find(paths, side_files)
    digest = hashlib.sha256(ascii([__version__, options, sources, passed_over]).encode())
    for path in dict.fromkeys([*side_files, *(source.path for source in sources)]):
        if not path.is_file():
            raise WordfieldError(f"{path} is not an ordinary file.")  # a pipe gives its bytes once
        digest.update(file_checksum(path).encode())
    return digest.hexdigest()[:32]
