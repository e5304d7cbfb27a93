"""The settings of a build, and the checks that refuse a build before any work."""

import math
from dataclasses import dataclass
from typing import Any, Literal

from .._errors import WordfieldError, require_at_least
from ..corpus import Corpus
from ..fields import LARGEST_SHAPE, Shape

FEWEST_WORDS = 5
LIBRARIES = 400_000_000  # bytes that Python, Numba and the rest take before any work
_SCRATCH = 200_000_000  # and for the shards and tiles in flight, whatever the corpus


@dataclass(frozen=True)
class BuildSettings:
    """See `build` for what each means."""

    dim: int
    layers: int
    locations: int
    start: Literal["spectral", "random"]
    effort: float
    families: bool
    device: str | None = None

    def __post_init__(self) -> None:
        require_at_least(1, dim=self.dim, layers=self.layers, locations=self.locations)
        most = LARGEST_SHAPE
        if self.dim > most.dim or self.layers > most.n_layers or self.locations > most.n_locations:
            raise WordfieldError(
                f"A field may have up to {most.dim} dimensions, {most.n_layers} layers and "
                f"{most.n_locations} locations."
            )
        if self.start not in ("spectral", "random"):
            raise WordfieldError(f'start must be "spectral" or "random", not "{self.start}".')
        if not 0 < self.effort < math.inf:
            raise WordfieldError(f"effort must be a number above 0, not {self.effort}.")

    def require_device(self) -> None:
        """Not a check of the settings themselves: a model opens where its device is missing."""
        if self.device is not None:
            from .._device import find_device

            find_device(self.device)

    @property
    def shape(self) -> Shape:
        return Shape(int(self.dim), int(self.layers), int(self.locations))

    def as_json(self) -> dict[str, Any]:
        """With Python's own numbers, though NumPy's were given."""
        sizes = {name: int(getattr(self, name)) for name in ("dim", "layers", "locations")}
        method = {"start": self.start, "effort": float(self.effort)}
        device = {} if self.device is None else {"device": str(self.device)}
        return sizes | method | {"families": bool(self.families)} | device


def memory_needed(corpus: Corpus, shape: Shape) -> int:
    """An upper estimate of a build's peak memory, in bytes."""
    from ..vectors import default_dim, most_entries

    a_word = 16 * default_dim(corpus.n_tokens) + 32 * shape.size + 2000
    return LIBRARIES + _SCRATCH + 20 * most_entries(corpus) + a_word * len(corpus.vocabulary)


def check_size(corpus: Corpus, shape: Shape) -> None:
    from psutil import virtual_memory

    settings = corpus.describe()["settings"]
    if (most := settings["max_words"]) < FEWEST_WORDS:
        raise WordfieldError(f"A model needs {FEWEST_WORDS} words, and --max-words keeps {most}.")
    if len(corpus.vocabulary) < FEWEST_WORDS:
        raise WordfieldError(
            f"Too little text for a model: {corpus.n_tokens:,} tokens were read, and "
            f"{len(corpus.vocabulary)} words reach the minimum count of {settings['min_count']}. "
            f"A model needs {FEWEST_WORDS} words. Add text, or lower --min-count."
        )
    needed, free = memory_needed(corpus, shape), virtual_memory().available
    if needed > free:
        raise WordfieldError(
            f"This build needs about {needed / 1e9:.1f} GB of memory, and {free / 1e9:.1f} GB is "
            f"free. Close other programs, or keep fewer than these {len(corpus.vocabulary):,} "
            "words with --max-words or --min-count."
        )
