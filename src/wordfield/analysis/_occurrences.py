"""The hits of a query or of one sense, in some of the books."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .._errors import UnknownWordError, WordfieldError
from .._query import word_of
from ..corpus import Books, Corpus, Positions, count_forms, search
from ..model import Model, Senses, sense_named


def corpus_of(texts: Corpus | Model) -> Corpus:
    """The corpus itself, or the one that a model was built from."""
    if isinstance(texts, Model):
        return texts.corpus
    if not isinstance(texts, Corpus):
        raise WordfieldError(
            f"Expected a corpus or a model, not {type(texts).__name__}. "
            "Read the texts first, with wordfield.read or wordfield.from_texts."
        )
    return texts


@dataclass(frozen=True, eq=False)
class Occurrences:
    """`name` is the sense's key or the query, and `query` is what the senses are asked of."""

    corpus: Corpus
    model: Model | None
    books: list[int]
    name: str
    query: str
    positions: Positions
    lengths: Positions

    @cached_property
    def forms(self) -> dict[str, int]:
        return count_forms(self.corpus, self.positions, self.lengths)

    @cached_property
    def senses(self) -> Senses | None:
        """None in a bare corpus, and for a word below the minimum count."""
        with suppress(UnknownWordError):
            return self.model.senses(self.query) if self.model else None
        return None

    def describe(self) -> str:
        """For a sense, the sentence of a methods section on what tagged it."""
        senses = self.senses if self.name != self.query else None
        return f" Senses were tagged with the encoder {senses.encoder}." if senses else ""


def occurrences(texts: Corpus | Model, query: str, books: Books = None) -> Occurrences:
    corpus, model = corpus_of(texts), texts if isinstance(texts, Model) else None
    named = sense_named(model, query) if model and isinstance(query, str) else None
    hits = search(corpus, word_of(named.key) if named else query)
    name, kept = hits.query, np.ones(len(hits.positions), bool)
    if named:
        name, kept = named.key, np.isin(hits.positions, named.positions)
    elif not model and not len(kept) and "/" in query:
        raise WordfieldError(f'"{query}" was not found. A sense\'s key needs a model: build one.')
    chosen = corpus.select(books)
    if books is not None:
        kept &= np.isin(corpus.books_of(hits.positions), chosen)
    positions, lengths = hits.positions[kept], hits.lengths[kept]
    return Occurrences(corpus, model, chosen, name, hits.query, positions, lengths)
