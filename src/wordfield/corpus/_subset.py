"""A corpus cut down to the documents that pass its filter, with no trace of the others."""

import json
import re
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._errors import WordfieldError
from ._citations import packed_places, unpacked_places
from ._corpus import Corpus
from ._metadata import Metadata, packed
from ._secrets import WITHHELD, secrets_of
from ._text import compressed
from ._vocabulary import pack_words

Array = NDArray[Any]

_BOUND = re.compile(r"[<>]=?\s*[\d-]+")  # "year > 1900" tells nothing of a document of 1900


class Subset:
    """`corpus` is the part of `source` that is in view, and `words` are its words' former ids."""

    def __init__(self, source: Corpus) -> None:
        self.source, self._stored = source, source._arrays
        self.secrets = secrets_of(source)
        self._spans = source.spans()
        self._starts = np.append(0, np.diff(self._spans).cumsum())
        arrays = self._tokens() | self._lemmas() | self._text() | self._places()
        firsts, numbers = np.asarray(self._stored["lines"])
        arrays["lines"] = self._rows(firsts, numbers)
        view = source._arrangement
        books = view._as_read.taken(view.documents)
        changes = np.flatnonzero(np.diff(books.of_documents, prepend=-1, append=-1))
        arrays |= {"document_starts": self._starts, "book_starts": self._starts[changes]}
        columns = [view._stored._column(name).taken(view.documents) for name in view._stored]
        columns = [column.trimmed() for column in columns if (column.codes >= 0).any()]
        of_metadata, entries = packed(Metadata({})._with(columns))
        header = {k: x for k, x in source._header.items() if k not in ("fingerprint", "view")}
        header |= {
            "books": books.names,
            "groups": list(books.groups.items()),
            "columns": entries,
            "n_tokens": int(self._starts[-1]),
            "has_places": "places" in arrays,
            "has_lemmas": "lemmas" in arrays,
            "n_joins": len(arrays.get("joins", ())),
            "inputs": list(self._inputs(set(books.names), {column.name for column in columns})),
            "skipped": [{"file": WITHHELD, "reason": WITHHELD} for _ in source._header["skipped"]],
        }
        self.corpus = Corpus(arrays | of_metadata, json.loads(json.dumps(header)))
        self.corpus = Corpus(arrays | of_metadata, {**self.corpus._header, **self._settings()})

    def moved(self, positions: Array) -> Array:
        """Each position of the source in the subset, or -1."""
        documents = self.source.documents_of(positions)
        return np.where(
            documents < 0, -1, positions + (self._starts[:-1] - self._spans[:, 0])[documents]
        )

    def _taken(self, per_token: Array) -> Array:
        return np.concatenate([per_token[start:stop] for start, stop in self._spans.tolist()])

    def _rows(self, positions: Array, *more: Array) -> Array:
        """A table whose first row has positions, without the columns of the other documents."""
        moved = self.moved(positions)
        return np.stack([row[moved >= 0] for row in (moved, *more)])

    def _tokens(self) -> dict[str, Array]:
        vocabulary, ids = self.source.vocabulary, self._taken(self.source.ids)
        counts = np.bincount(ids, minlength=len(vocabulary.types))
        used = np.flatnonzero(counts)
        kept, others = used[used < len(vocabulary)], used[used >= len(vocabulary)]
        self.words = kept[np.argsort(-counts[kept], kind="stable")]
        if not len(kept):
            raise WordfieldError("None of the model's words passes the filter.")
        order = np.append(self.words, others)
        return {
            "ids": _renumbered(ids, order),
            "words": pack_words([vocabulary.types[i] for i in self.words.tolist()]),
            "other_words": pack_words([vocabulary.types[i] for i in others.tolist()]),
            "counts": counts[order],
        }

    def _lemmas(self) -> dict[str, Array]:
        if self.source._lemmas is None:
            return {}
        lemmas, ids = self.source._lemmas[0], self._taken(self.source._lemmas[1])
        if not len(used := np.unique(ids[ids >= 0])):
            return {}
        own = pack_words([lemmas[i] for i in used.tolist()])
        return {"lemmas": own, "lemma_ids": _renumbered(ids, used)}

    def _text(self) -> dict[str, Array]:
        if not self.source.has_text:
            return {}
        firsts, starts, stops = self._rows(*np.asarray(self._stored["blocks"]))
        text = b"".join(map(self.source._store.between, starts.tolist(), stops.tolist()))
        frames, sizes = compressed(text)
        edges = np.append(0, (stops - starts).cumsum())
        joins = self._stored["joins"] if self.source._header.get("n_joins") else firsts[:0]
        return {
            "text": frames,
            "frames": np.vstack([[0, 0], sizes]).T.cumsum(axis=1).copy(),
            "blocks": np.stack([firsts, edges[:-1], edges[1:]]),
            "joins": self._rows(np.asarray(joins))[0],
        }

    def _places(self) -> dict[str, Array]:
        if not self.source._header.get("has_places"):
            return {}
        places, starts = unpacked_places(self._stored["places"]), self._stored["place_starts"]
        at = np.union1d(starts, self._spans[:, 0])
        moved, numbers = self._rows(at, starts.searchsorted(at, "right") - 1)
        return packed_places([places[k] for k in numbers.tolist()], moved)

    def _inputs(self, books: set[str], columns: set[str]) -> Iterable[dict[str, Any]]:
        """A warning may quote any row of a file that has several documents."""
        inputs = self.source._arrangement.inputs.of_documents
        sizes = np.bincount(inputs)
        for number, entry in enumerate(self.source._header["inputs"]):
            if own := [book for book in entry["books"] if book in books]:
                given = entry.get("columns", [])
                warnings = [] if given or sizes[number] > 1 else entry["warnings"]
                name = self.source._arrangement.inputs.sources[number].book
                given = [column for column in given if column in columns]
                yield entry | {"name": name, "books": own, "columns": given, "warnings": warnings}

    def _settings(self) -> dict[str, Any]:
        """The view's filter becomes one of reading, so that methods paragraphs still state it."""
        header, view = self.source._header, dict(self.source.view or {})
        if not (where := view.get("where")):
            return {"fingerprint": self.source.fingerprint, "view": view or None}
        settings = dict(header["settings"])
        for name in ("stop_words", "keep_words"):
            settings[name] = [word for word in settings[name] if not self.secrets.within(word)]
        where = f"({settings['where']}) and ({where})" if settings.get("where") else where
        settings["where"] = WITHHELD if self.secrets.within(_BOUND.sub("", where)) else where
        for own in (settings, view):
            if self.secrets.within(re.sub(r"\d", "", f"{own['bin'] or ''}")):  # a list
                own |= {"bin": None} | ({"by": []} if own is view else {})
        grouped = view["by"] and all(name in self.corpus.metadata for name in view["by"])
        return {"settings": settings, "view": view | {"where": None} if grouped else None}


def _renumbered(ids: Array, order: Array) -> NDArray[np.int32]:
    """Each id's place in `order`; -1 stays."""
    numbers = np.full(order.max() + 2, -1, np.int32)
    numbers[order] = np.arange(len(order))
    return numbers[ids]
