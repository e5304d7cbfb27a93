"""What a filter leaves out, and a corpus cut down to the rest, with no trace of it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from .._errors import WordfieldError
from ._corpus import Corpus
from ._layout import Array, Layout, starts_of
from ._metadata import Metadata
from ._text import compressed, unpacked_places

WITHHELD = "(withheld)"

_WORD = re.compile(r"[^\W_]+")
_SHORTEST_PASSAGE = 4  # words
_BOUND = re.compile(r"[<>]=?\s*[\d-]+")  # "year > 1900" tells nothing of a document of 1900


class HiddenWords:
    """From `hidden_words`. Words count in any case, and in texts, metadata and names alike."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus

    def within(self, text: str, shortest: int = _SHORTEST_PASSAGE) -> bool:
        """Whether a text has a word that only the other documents have, or is a passage of them."""
        if not self._corpus.filtered:
            return False
        tokens = self._corpus.vocabulary.tokenize(text)
        if not self._hidden.isdisjoint(_words(tokens, text)):
            return True
        return len(tokens) >= shortest and self._is_passage(tokens)

    def all_shown(self, text: str) -> bool:
        """Whether the documents in view have every word of a text."""
        return _words(self._corpus.vocabulary.tokenize(text), text) <= self._shown

    @cached_property
    def _shown(self) -> set[str]:
        return _all_words(self._corpus)

    @cached_property
    def _hidden(self) -> set[str]:
        return _all_words(self._corpus.whole) - self._shown

    @cached_property
    def _ids(self) -> dict[str, int]:
        return {word: i for i, word in enumerate(self._corpus.vocabulary.types)}

    def _is_passage(self, tokens: list[str]) -> bool:
        ids = [self._ids.get(token, -1) for token in tokens]
        if min(ids) < 0:
            return False
        starts = self._corpus._index.of(max(ids)) - ids.index(max(ids))
        for offset, wanted in enumerate(ids):
            starts = starts[self._corpus.ids.take(starts + offset, mode="clip") == wanted]
        return len(starts) > 0 and not self._corpus.included(starts).any()


hidden_words = lru_cache(2)(HiddenWords)


def _words(tokens: list[str], text: str) -> set[str]:
    return {*map(str.casefold, tokens), *_WORD.findall(text.casefold())}


def _all_words(corpus: Corpus) -> set[str]:
    view, layout = corpus._view, Layout(corpus.document_starts, corpus._view.documents)
    listed = [view.inputs.sources[k].file for k in {*view.inputs.of_documents[view.documents]}]
    for words, ids in filter(None, [(corpus.vocabulary.types, corpus.ids), corpus._lemmas]):
        listed += [words[i] for i in np.flatnonzero(layout.counts(ids, len(words))).tolist()]
    for column in corpus.metadata._columns:
        if used := column.used():
            listed += [column.name, *(column.cells[code] for code in used)]
    return _words(listed, " ".join(listed))


class Subset:
    """`corpus` is the part of `source` that is in view, and `words` are its words' former ids.

    `moved` gives the place in the subset of each position of the source, or -1.
    """

    def __init__(self, source: Corpus) -> None:
        self.source, self.hidden = source, hidden_words(source)
        view, stored = source._view, source._arrays
        layout = Layout(source.document_starts, view.documents)
        self.moved = layout.moved
        self.words = _add_tokens(layout, source)
        layout.arrays["lines"] = layout.table(*np.asarray(stored["lines"]))
        if source.has_text:
            _add_text(layout, source)
        if source._header.get("has_places"):
            layout.add_places(stored["place_starts"], unpacked_places(stored["places"]))
        books = view.as_read.taken(view.documents)
        columns = [column.trimmed(view.documents) for column in view.stored._columns]
        columns = [replace(column, places={}) for column in columns if column.cells]
        header = {key: value for key, value in source._header.items() if key != "fingerprint"}
        header |= self._settings(Metadata([*columns, *books.columns()]))
        header["inputs"] = list(self._inputs(set(books.names), {c.name for c in columns}))
        header["skipped"] = [{"file": WITHHELD, "reason": WITHHELD} for _ in header["skipped"]]
        self.corpus = layout.corpus(books, columns, header)

    def _inputs(self, books: set[str], columns: set[str]) -> Iterator[dict[str, Any]]:
        """A warning may quote any row of a file that has several documents."""
        sources, of_documents = self.source._view.inputs
        entries = self.source._header["inputs"]
        for entry, source, size in zip(entries, sources, np.bincount(of_documents), strict=True):
            if own := [book for book in entry["books"] if book in books]:
                yield entry | {
                    "name": source.book,
                    "books": own,
                    "columns": [column for column in source.columns if column in columns],
                    "warnings": [] if source.columns or size > 1 else entry["warnings"],
                }

    def _settings(self, metadata: Metadata) -> dict[str, Any]:
        """The view's filter becomes one of reading, so that methods paragraphs still state it."""
        view, settings = dict(self.source.view or {}), dict(self.source._header["settings"])
        if not (where := view.get("where")):
            return {"fingerprint": self.source.fingerprint, "view": view or None}
        for name in ("stop_words", "keep_words"):
            settings[name] = [word for word in settings[name] if not self.hidden.within(word)]
        where = f"({settings['where']}) and ({where})" if settings.get("where") else where
        settings["where"] = WITHHELD if self.hidden.within(_BOUND.sub("", where)) else where
        if self._tells(settings["bin"]):
            settings["bin"] = None
        by = [] if self._tells(view["bin"]) else view["by"]
        grouped = by and all(name in metadata for name in by)
        return {"settings": settings, "view": view | {"where": None} if grouped else None}

    def _tells(self, bin: int | str | None) -> bool:
        """Whether a bin lists a category that is hidden."""
        return self.hidden.within(re.sub(r"\d", "", str(bin or "")))


def _add_tokens(layout: Layout, source: Corpus) -> Array:
    """Returns the former ids of the kept words."""
    types = source.vocabulary.types
    counts = layout.counts(source.ids, len(types))
    if not len(kept := np.flatnonzero(counts[: len(source.vocabulary)])):
        raise WordfieldError("None of the model's words passes the filter.")
    kept = kept[np.argsort(-counts[kept], kind="stable")]
    layout.add_words(source.ids, np.arange(len(types)), types, counts, kept)
    if source._lemmas:
        lemmas, ids = source._lemmas
        used = np.flatnonzero(layout.counts(ids, len(lemmas))).tolist()
        layout.add_lemmas(ids, len(lemmas), {k: lemmas[k] for k in used})
    return kept


def _add_text(layout: Layout, source: Corpus) -> None:
    firsts, starts, stops = layout.table(*np.asarray(source._arrays["blocks"]))
    text, frames = compressed(b"".join(map(source._store.between, starts.tolist(), stops.tolist())))
    edges = starts_of(stops - starts)
    layout.arrays |= {
        "text": text,
        "frames": starts_of(frames).T.copy(),
        "blocks": np.stack([firsts, edges[:-1], edges[1:]]),
        "joins": layout.table(source._store.joins)[0],
    }
