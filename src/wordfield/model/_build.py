"""From a corpus to a model."""

from typing import Any, Literal

from .._errors import WordfieldError, require_at_least
from .._files import PathLike
from .._progress import Report, silent
from .._version import __version__
from .._workers import Workers
from ..contexts import chosen_encoder
from ..corpus import Corpus
from ._checkpoint import CheckpointFile
from ._limits import check_size
from ._model import Model
from ._settings import BuildSettings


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
