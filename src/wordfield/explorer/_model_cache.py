"""The cache of the explorer's models, by which a later start neither reads nor trains."""

import hashlib
import json
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from .._errors import WordfieldError, recorded_warnings, warn
from .._files import cache_folder, check_writable, file_checksum, prune_cache, replacing
from .._progress import Report
from .._version import __version__
from ..corpus import Corpus, table_path
from ..model import Model, build, load
from ..reading import find

_MODELS_KEPT, _NOTES_KEPT = 5, 20


def trained(corpus: Corpus, seed: int, progress: Report) -> Model:
    """A new model, which is put in the cache if that can be written."""
    checkpoint = None
    with _caching():
        check_writable(path := _model_path(corpus.fingerprint, seed), "model")
        checkpoint = path.with_suffix(".checkpoint")
    model = build(corpus, seed=seed, checkpoint=checkpoint, progress=progress)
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


def cached_model(fingerprint: str, seed: int) -> Model | None:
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
        if model := cached_model(fingerprint, seed):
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
