"""Every hit of a query or a sense, with its context."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, overload

import numpy as np

from .._errors import WordfieldError, require_at_least, require_one_of, warn
from .._tables import Record, Table
from ..contexts import COUNTS
from ..corpus import Books, Corpus, Extent, Passage, Positions, UseColumns, document_bounds, quote
from ..model import Model, Senses
from ._occurrences import Occurrences, occurrences

_SORTED_WORDS = 5
_FIRST_LINES, _LINES_AT_ONCE = 32, 2000
_MOST_READ = 2000  # uses that a pretrained encoder tags unasked: about a minute
_ACCENTS = re.compile("[\u0300-\u036f]")


class Tag(NamedTuple):
    sense: str | None = None
    label: str | None = None
    confidence: float | None = None
    tagged_by: str | None = None


@dataclass
class _Batch:
    """Lines that were asked for together, and that the encoder reads together."""

    lines: "Concordance"
    positions: Positions

    @cached_property
    def tags(self) -> dict[int, Tag]:
        senses, positions = self.lines.senses, self.positions
        if senses is None:
            return dict.fromkeys(positions.tolist(), Tag())
        kept = positions[~np.isin(positions, senses.aside)]
        own = senses.by_user[senses.positions.searchsorted(kept)]
        columns = kept, senses.labels_at(kept), senses.confidence_at(kept), own
        return dict.fromkeys(positions.tolist(), Tag(tagged_by="user")) | {
            at: Tag(senses[k].key, senses[k].label, sure, "user" if by_user else "machine")
            for at, k, sure, by_user in zip(*(part.tolist() for part in columns), strict=True)
        }


class Line(Passage, Record):
    """A passage with its document's `metadata`, and with its tag, which is made when it is read.

    A hit has no sense if the user set it aside, or if its concordance has no `senses`.
    """

    def __init__(self, passage: Passage, batch: _Batch) -> None:
        super().__init__(**vars(passage))
        self._batch = batch

    @property
    def metadata(self) -> dict[str, Any]:
        """Its document's value in each column."""
        corpus = self._batch.lines._found.corpus
        [document] = corpus.documents_of(np.array([self.position]))
        return {name: values[document] for name, values in corpus.metadata.items()}

    @property
    def sense(self) -> str | None:
        """The key of its sense."""
        return self._batch.tags[self.position].sense

    @property
    def label(self) -> str | None:
        """The label of its sense."""
        return self._batch.tags[self.position].label

    @property
    def confidence(self) -> float | None:
        """The probability of its tag."""
        return self._batch.tags[self.position].confidence

    @property
    def tagged_by(self) -> str | None:
        """Whose tag it is: "machine" or "user"."""
        return self._batch.tags[self.position].tagged_by

    def record(self) -> dict[str, Any]:
        """The line as a row of a table."""
        tag = self._batch.tags[self.position]
        tag = tag._replace(confidence=tag.confidence and round(tag.confidence, 3))
        return self._batch.lines._columns.record(self, **tag._asdict())


class Concordance(Sequence[Line], Table):
    """The lines of a concordance, which are read from the text as they are asked for.

    `query` is the query or the sense's key, `total` the hits before any sample was drawn, and
    `positions` the first token of each line's hit.
    """

    def __init__(
        self, found: Occurrences, order: Positions, context: int | Extent, tagged: bool | None
    ) -> None:
        self._found, self._context, self._tagged = found, context, tagged
        self.query, self.total = found.name, len(found.positions)
        self.positions, self._lengths = found.positions[order], found.lengths[order]
        self._known = found.model is not None and found.query in found.model.inventory.known()
        if self._known and tagged is not False:
            found.senses  # noqa: B018 (a later edit must not change the tags of these lines)

    @property
    def forms(self) -> dict[str, int]:
        """How often each wording matched, commonest first."""
        return self._found.forms

    @property
    def tags_ready(self) -> bool:
        """Whether no pretrained encoder has to find the senses before a tag can be read."""
        model = self._found.model
        return model is None or self._known or model.encoder == COUNTS

    @cached_property
    def senses(self) -> Senses | None:
        """Those that tag the lines. There are none in a bare corpus, or for a rare word."""
        found, unread = self._found, len(self)
        if self._tagged is None and found.model and found.model.encoder != COUNTS:
            unread = min(unread, found.senses.pending) if self._known and found.senses else unread
            if unread > _MOST_READ:
                warn(
                    f"The lines have no tags, since the encoder would have to read {unread:,} "
                    "uses. Take a sample, or wait for them (--senses). In Python, give senses=True."
                )
                return None
        return None if self._tagged is False else found.senses

    def __repr__(self) -> str:
        return f"<Concordance of {self.query!r}: {len(self):,} of {self.total:,} hits>"

    def __len__(self) -> int:
        return len(self.positions)

    @overload
    def __getitem__(self, index: int) -> Line: ...
    @overload
    def __getitem__(self, index: slice) -> list[Line]: ...
    def __getitem__(self, index: int | slice) -> Line | list[Line]:
        corpus, context = self._found.corpus, self._context
        positions, lengths = np.atleast_1d(self.positions[index], self._lengths[index])
        passages = corpus.passages(positions, 0 if isinstance(context, str) else context, lengths)
        if isinstance(context, str):
            for k, (passage, length) in enumerate(zip(passages, lengths.tolist(), strict=True)):
                before, word, after = quote(corpus, passage.position, length, context)
                passages[k] = replace(passage, before=before, word=word, after=after)
        batch = _Batch(self, positions)
        lines = [Line(passage, batch) for passage in passages]
        return lines if isinstance(index, slice) else lines[0]

    def __iter__(self) -> Iterator[Line]:
        start = 0
        while start < len(self):  # The first lines do not wait for many tags.
            stop = start + min(max(start, _FIRST_LINES), _LINES_AT_ONCE)
            yield from self[start:stop]
            start = stop

    @cached_property
    def _columns(self) -> UseColumns:
        return UseColumns(self._found.corpus, Tag._fields)

    @property
    def columns(self) -> list[str]:
        """The passage, its tag, and its document's metadata."""
        return self._columns.names


def concordance(
    texts: Corpus | Model,
    query: str,
    *,
    sort: str = "place",
    books: Books = None,
    sample: int | None = None,
    seed: int = 0,
    context: int | Extent = 12,
    senses: bool | None = None,
) -> Concordance:
    """The hits of a query, or of a sense given by its key, as a sequence of `Line`.

    `sort` is "place", "left" or "right" (by the words on that side, nearest first) or
    "confidence" (surest first). `sample` draws that many hits at random, before they are sorted.
    `context` is the words on each side, "sentence" or "paragraph". The lines have tags unless a
    pretrained encoder would have to read over 2,000 of them; `senses` decides that otherwise.

    Raises `WordfieldError` for a bad query, sense or option, and `UnknownWordError` for a word
    that the texts lack.

    >>> for line in concordance(model, "bank/b", sort="left", sample=50):
    ...     print(line.before, line.word, line.after, line.confidence)
    """
    require_one_of("sort", sort, ("place", "left", "right", "confidence"))
    require_at_least(0, seed=seed)
    if isinstance(context, str):
        require_one_of("A context that is no number", context, ("sentence", "paragraph"))
    else:
        require_at_least(0, context=context)
    found = occurrences(texts, query, books)
    if isinstance(context, str) and not found.corpus.has_text:
        raise WordfieldError(
            f"This model was saved without its text, so it has no {context}s. "
            "Give the context as a number of words."
        )
    rows = np.arange(len(found.positions))
    if sample is not None:
        require_at_least(1, sample=sample)
        size = min(sample, len(rows))
        rows = np.sort(np.random.default_rng(seed).choice(len(rows), size, replace=False))
    if sort == "confidence":
        rows = rows[_surest_first(found, found.positions[rows])]
        senses = senses is not False
    elif sort != "place":
        rows = rows[_alphabetical(found.corpus, found.positions[rows], found.lengths[rows], sort)]
    return Concordance(found, rows, context, senses)


def _surest_first(found: Occurrences, positions: Positions) -> Positions:
    if found.model is None:
        raise WordfieldError("Only a model has senses to be sure of. Build one, or sort otherwise.")
    confidence = np.full(len(positions), -1.0)
    if found.senses is not None:
        kept = ~np.isin(positions, found.senses.aside)
        confidence[kept] = found.senses.confidence_at(positions[kept])
    return np.argsort(-confidence, kind="stable")


def _alphabetical(corpus: Corpus, positions: Positions, lengths: Positions, side: str) -> Positions:
    """The edge of a document comes before any word."""
    steps = np.arange(_SORTED_WORDS)
    places = positions[:, None] + (-1 - steps if side == "left" else lengths[:, None] + steps)
    start, stop = document_bounds(corpus, positions[:, None])
    places = np.where((start <= places) & (places < stop), places, -1)
    ids, types = corpus.ids[places], corpus.vocabulary.types
    present = sorted(np.flatnonzero(np.bincount(ids.ravel())), key=lambda i: _folded(types[i]))
    rank = np.zeros(len(types), np.int32)
    rank[present] = np.arange(len(present))
    return np.lexsort(np.where(places < 0, -1, rank[ids]).T[::-1])


def _folded(word: str) -> tuple[str, str]:
    """Neither case nor accents part a word from its neighbours in the alphabet."""
    letters = unicodedata.normalize("NFD", word.casefold())
    return (letters if word.isascii() else _ACCENTS.sub("", letters)), word
