"""From a corpus to a model, with a checkpoint from which the same build can go on."""

import time
from pathlib import Path
from typing import Any, Literal

from .._errors import WordfieldError, require_at_least
from .._files import PathLike, check_writable
from .._progress import Report, silent
from .._version import __version__
from .._workers import Workers
from ..contexts import chosen_encoder
from ..corpus import Corpus
from . import _container
from ._model import Model
from ._settings import BuildSettings, check_size

SECONDS_BETWEEN_WRITES = 10.0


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
    from ..fields import train
    from ..vectors import repeatable_algebra, spectral_vectors, with_families

    if not isinstance(corpus, Corpus):
        raise TypeError("build takes a Corpus: call wordfield.read or wordfield.from_texts first.")
    require_at_least(0, seed=seed)
    settings = BuildSettings(dim, layers, locations, start, effort, families, device)
    settings.require_device()
    shape = settings.shape
    if corpus.filtered:
        raise WordfieldError(
            "This corpus is a filtered view of a model, whose words were counted in all of it. "
            "Use model.regroup, or give the filter when the texts are read."
        )
    check_size(corpus, shape)
    record = {"version": __version__, "seed": int(seed), "settings": settings.as_json()}
    kept = CheckpointFile(checkpoint, {"corpus": corpus.fingerprint, **record})
    report, record["encoder"] = progress or silent, chosen_encoder(encoder, corpus)

    with Workers(threads, client) as anywhere, repeatable_algebra(anywhere.threads) as workers:
        vectors = kept.saved.get("vectors")
        if vectors is None:
            vectors = spectral_vectors(corpus, workers=anywhere, progress=report)
            if not vectors.any():
                raise WordfieldError(
                    "No word stands near another in these texts, so there is nothing to learn "
                    "from. Give running text, not a list with a word in each row or file."
                )
            vectors = with_families(corpus.vocabulary.words, vectors) if families else vectors
            kept.offer(vectors=vectors)
        fields = train(
            corpus,
            vectors if start == "spectral" else None,
            shape,
            seed=seed,
            effort=effort,
            workers=workers,
            checkpoint=kept,
            progress=report,
            families=families,
            device=device,
        )
    return Model(corpus, {"vectors": vectors, **fields}, record)
