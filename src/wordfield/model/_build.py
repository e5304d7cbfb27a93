"""From a corpus to a model, with a checkpoint from which the same build can go on."""

import math
import time
from pathlib import Path
from typing import Any, Literal

import psutil

from .. import fields, vectors
from .._errors import WordfieldError, require_at_least
from .._files import PathLike, check_writable
from .._progress import Report, silent
from .._version import __version__
from .._workers import Workers
from ..contexts import chosen_encoder
from ..corpus import Corpus
from ..fields import LARGEST_SHAPE, Shape
from . import _container
from ._model import Model

SECONDS_BETWEEN_WRITES = 10.0
FEWEST_WORDS = 5
LIBRARIES = 400_000_000  # bytes that Python, Numba and the rest take before any work
_FIXED = LIBRARIES + 200_000_000  # with the shards and tiles in flight, whatever the corpus


class CheckpointFile:
    """`saved` holds what an earlier run of the same `job` left. With no path, nothing is kept."""

    def __init__(self, path: PathLike | None, job: dict[str, Any]) -> None:
        self._path, self._job, self._written = path, job, time.monotonic()
        self.saved: dict[str, _container.Array] = {}
        if path is not None and Path(path).is_file():
            try:
                file = _container.File(path)
                same = file.header["checkpoint"] == job
            except (WordfieldError, KeyError):
                raise WordfieldError(
                    f"{path} is not a checkpoint, and would be overwritten. Move or delete it."
                ) from None
            if same:  # Copies, as a file that is mapped cannot be replaced on Windows.
                self.saved = {name: array.copy() for name, array in file.arrays.items()}
        if path is not None:
            check_writable(path, "model")
        self._latest = dict(self.saved)

    def offer(self, **arrays: _container.Array) -> None:
        """Note the present state, and write it if the last write was a while ago."""
        self._latest |= arrays
        if self._path is not None and time.monotonic() - self._written >= SECONDS_BETWEEN_WRITES:
            _container.write(self._path, self._latest, {"checkpoint": self._job})
            self._written = time.monotonic()


def build(
    corpus: Corpus,
    *,
    encoder: PathLike = "auto",
    seed: int = 0,
    dim: int = 2,
    layers: int = 4,
    locations: int = 10,
    start: Literal["spectral", "random"] = "spectral",
    effort: float = 1.0,
    families: bool = True,
    threads: int | None = None,
    client: Any = None,
    checkpoint: PathLike | None = None,
    progress: Report | None = None,
    device: str | None = None,
) -> Model:
    """Find the spectral vectors of a corpus, and train a field for each word.

    The `encoder` reads a word when its senses are asked for: "auto" chooses by language, and the
    others are "english", "multilingual", "counts", a name on the Hugging Face Hub, or a folder.
    `dim`, `layers` and `locations` are the fields' D, L and K. `start="random"` trains them as
    the FIRE paper does. `effort` scales the length of training. `families` lets the forms of a
    word share evidence. A Dask `client` does the counting. If `checkpoint` names a file, a long
    build keeps its state there, and the same call resumes from it. The senses do not depend on
    `seed`. A `device`, "cuda", "mps" or "cpu", trains the fields in PyTorch, which is an extra.
    Raises WordfieldError for a bad setting, a missing device, or a corpus too small or too large.

    >>> model = wordfield.build(wordfield.read("books"))
    """
    if not isinstance(corpus, Corpus):
        raise TypeError("build takes a Corpus: call wordfield.read or wordfield.from_texts first.")
    require_at_least(0, seed=seed)
    settings = training_settings(dim, layers, locations, start, effort, families, device)
    shape = Shape(settings["dim"], settings["layers"], settings["locations"])
    _check_corpus(corpus, shape)
    record = {"version": __version__, "seed": int(seed), "settings": settings}
    kept = CheckpointFile(checkpoint, {"corpus": corpus.fingerprint, **record})
    report, record["encoder"] = progress or silent, chosen_encoder(encoder, corpus)

    with Workers(threads, client) as pool, vectors.repeatable_algebra(pool.threads) as workers:
        spectral = kept.saved.get("vectors")
        if spectral is None:
            spectral = vectors.spectral_vectors(corpus, workers=pool, progress=report)
            if not spectral.any():
                raise WordfieldError(
                    "No word stands near another in these texts, so there is nothing to learn "
                    "from. Give running text, not a list with a word in each row or file."
                )
            if families:
                spectral = vectors.with_families(corpus.vocabulary.words, spectral)
            kept.offer(vectors=spectral)
        trained = fields.train(
            corpus,
            spectral if start == "spectral" else None,
            shape,
            seed=seed,
            effort=effort,
            workers=workers,
            checkpoint=kept,
            progress=report,
            families=families,
            device=device,
        )
    return Model(corpus, {"vectors": spectral, **trained}, record)


def training_settings(
    dim: int, layers: int, locations: int, start: str, effort: float, families: bool, device: Any
) -> dict[str, Any]:
    """These arguments of `build`, checked, as a model records them: in Python's own types."""
    require_at_least(1, dim=dim, layers=layers, locations=locations)
    most = LARGEST_SHAPE
    if dim > most.dim or layers > most.n_layers or locations > most.n_locations:
        raise WordfieldError(
            f"A field may have up to {most.dim} dimensions, {most.n_layers} layers and "
            f"{most.n_locations} locations."
        )
    if start not in ("spectral", "random"):
        raise WordfieldError(f'start must be "spectral" or "random", not "{start}".')
    if not 0 < effort < math.inf:
        raise WordfieldError(f"effort must be a number above 0, not {effort}.")
    shape = {"dim": int(dim), "layers": int(layers), "locations": int(locations)}
    settings = shape | {"start": start, "effort": float(effort), "families": bool(families)}
    if device is not None:
        from .._device import find_device  # which needs PyTorch

        find_device(device)
        settings["device"] = str(device)
    return settings


def memory_needed(corpus: Corpus, shape: Shape) -> int:
    """An upper estimate of a build's peak memory, in bytes."""
    a_word = 16 * vectors.default_dim(corpus.n_tokens) + 32 * shape.size + 2000
    return _FIXED + 20 * vectors.most_entries(corpus) + a_word * len(corpus.vocabulary)


def _check_corpus(corpus: Corpus, shape: Shape) -> None:
    if corpus.filtered:
        raise WordfieldError(
            "This corpus is a filtered view of a model, whose words were counted in all of it. "
            "Use model.regroup, or give the filter when the texts are read."
        )
    settings, words = corpus.describe()["settings"], len(corpus.vocabulary)
    if (most := settings["max_words"]) < FEWEST_WORDS:
        raise WordfieldError(f"A model needs {FEWEST_WORDS} words, and --max-words keeps {most}.")
    if words < FEWEST_WORDS:
        raise WordfieldError(
            f"Too little text for a model: {corpus.n_tokens:,} tokens were read, and "
            f"{'1 word reaches' if words == 1 else f'{words} words reach'} the minimum count of "
            f"{settings['min_count']}. A model needs {FEWEST_WORDS} words. Add text, or lower "
            "--min-count."
        )
    needed, free = memory_needed(corpus, shape), psutil.virtual_memory().available
    if needed > free:
        raise WordfieldError(
            f"This build needs about {needed / 1e9:.1f} GB of memory, and {free / 1e9:.1f} GB is "
            f"free. Close other programs, or keep fewer than these {words:,} words with "
            "--max-words or --min-count."
        )
