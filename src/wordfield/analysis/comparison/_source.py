"""What is compared: a corpus with its spectral vectors, and groups of its books."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from ..._errors import WordfieldError
from ..._progress import Report
from ..._workers import Workers
from ...corpus import Corpus
from ...model import Model, Senses, senses_of
from ...vectors import Vectors
from ...vectors._cooccurrence import spectral_vectors
from ...vectors._families import with_families
from ._units import Integers

Names = Iterable[str] | str

FEWEST_TOKENS = 100


@dataclass(frozen=True)
class Group:
    """Some books, under the name that tables and figures show."""

    name: str
    books: list[str]
    indices: list[int]
    counts: Integers  # of each kept word
    n_tokens: int


@dataclass(frozen=True)
class Source:
    """The vectors come from the whole corpus, so they know nothing of any split."""

    corpus: Corpus
    vectors: Vectors
    senses: Callable[[str], Senses]


def source_of(texts: Corpus | Model, workers: Workers, progress: Report) -> Source:
    """A model has its vectors already; for a corpus they are worked out in the same way."""
    if isinstance(texts, Model):
        return Source(texts.corpus, texts.vectors, texts.senses)
    plain = spectral_vectors(texts, workers=workers, progress=progress)
    vectors = with_families(texts.vocabulary.words, plain)
    return Source(texts, Vectors(texts.vocabulary, vectors), senses_of(texts, vectors))


def choose_groups(corpus: Corpus, names: Sequence[Names]) -> list[Group]:
    """The groups that these book or group names make. They may not overlap."""
    groups = [_group(corpus, given) for given in names]
    sides = Counter(book for group in groups for book in group.books)
    if shared := sorted(book for book, count in sides.items() if count > 1):
        raise WordfieldError(f"Each book can be on one side only. On two: {listed(shared)}.")
    return groups


def _group(corpus: Corpus, given: Names) -> Group:
    names = [given] if isinstance(given, str) else list(given)
    indices = corpus.select(names)
    if not indices:
        raise WordfieldError("Each side of a comparison needs at least one book or group.")
    books = [corpus.books[index] for index in indices]
    chosen = set(books)
    whole = [name for name, members in corpus.groups.items() if set(members) == chosen]
    name = whole[0] if whole and len(names) > 1 else listed(names)
    n_tokens = int(corpus._book_sizes[indices].sum())
    if n_tokens < FEWEST_TOKENS:
        raise WordfieldError(
            f"{name} has {n_tokens} words, too few to compare. Give each group more text: "
            "about 20,000 words give a first result."
        )
    return Group(name, books, indices, corpus.book_counts()[indices].sum(axis=0), n_tokens)


def listed(names: Sequence[str], most: int = 3) -> str:
    """The names, or the first ones and how many more there are."""
    if len(names) <= most:
        return ", ".join(names)
    return f"{', '.join(names[: most - 1])} and {len(names) - most + 1} more"
