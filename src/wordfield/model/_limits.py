"""Builds that are too small or too large are refused before any work."""

from .._errors import WordfieldError
from ..corpus import Corpus
from ..fields import Shape

FEWEST_WORDS = 5
LIBRARIES = 400_000_000  # bytes that Python, Numba and the rest take before any work
_SCRATCH = 200_000_000  # and for the shards and tiles in flight, whatever the corpus


def memory_needed(corpus: Corpus, shape: Shape) -> int:
    """An upper estimate of a build's peak memory, in bytes."""
    from ..vectors import default_dim, most_entries

    a_word = 16 * default_dim(corpus.n_tokens) + 32 * shape.size + 2000
    return LIBRARIES + _SCRATCH + 20 * most_entries(corpus) + a_word * len(corpus.vocabulary)


def check_size(corpus: Corpus, shape: Shape) -> None:
    from psutil import virtual_memory

    if (most := corpus.describe()["settings"]["max_words"]) < FEWEST_WORDS:
        raise WordfieldError(f"A model needs {FEWEST_WORDS} words, and --max-words keeps {most}.")
    if len(corpus.vocabulary) < FEWEST_WORDS:
        raise WordfieldError(
            f"Too little text for a model: {corpus.n_tokens:,} tokens were read, and "
            f"{len(corpus.vocabulary)} words reach the minimum count of "
            f"{corpus.describe()['settings']['min_count']}. A model needs {FEWEST_WORDS} words. "
            "Add text, or lower --min-count."
        )
    needed, free = memory_needed(corpus, shape), virtual_memory().available
    if needed > free:
        raise WordfieldError(
            f"This build needs about {needed / 1e9:.1f} GB of memory, and {free / 1e9:.1f} GB is "
            f"free. Close other programs, or keep fewer than these {len(corpus.vocabulary):,} "
            "words with --max-words or --min-count."
        )
