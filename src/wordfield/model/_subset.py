"""What is written from a filtered model: its arrays and edits, without the documents left out."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from .._errors import UnknownWordError, WordfieldError, some, warn
from .._files import PathLike
from .._progress import Report
from ..contexts import COUNTS, EncoderUnavailable
from ..corpus import WITHHELD, Corpus, Subset, position_index, search
from ..edits import Edits, Json, edits_path, to_record
from ..senses import NOWHERE, Anchors, Word
from . import _container
from ._attached import AttachedTables
from ._inventory import Inventory
from ._sampling import filter_of
from ._sense import without_hidden


def what_is_left(arrays: Mapping[str, Any], edits: Edits, subset: Subset) -> tuple[Json, Edits]:
    """The vectors and fields of the subset's words, and the edits that bear on it."""
    warn(
        "The documents that the filter leaves out are not in what is written, nor are their words. "
        "But the vectors, the fields and the senses were still trained on them. To avoid that, "
        "build the model from the texts with the filter."
    )
    pruned = Pruned(edits.document(), subset)
    if pruned.withheld:
        warn(f"Left out too, for words or text of those documents: {some(pruned.withheld)}.")
    left = {name: arrays[name][subset.words] for name in ("vectors", "parameters", "levels")}
    reference = np.flatnonzero(np.isin(subset.words, arrays["reference"]))
    left |= {"scale": arrays["scale"], "reference": reference if len(reference) else np.arange(1)}
    return left, Edits(pruned.document)


def carry_senses(source: Inventory, subset: Subset, target: Inventory, progress: Report) -> None:
    """Give a subset's inventory the same senses and tags, and so the same tables."""
    position_index(source.corpus).sort()
    position_index(target.corpus).sort()
    for query in source.known():
        edited = query in source.edits.edited
        if subset.hidden.within(query) or not target.occurs(query):
            continue
        word = source.word(query, progress)
        rows = np.flatnonzero(subset.source.included(word.hits.positions))
        if word.entry.encoder == COUNTS:  # which has other points there
            word.tags_at(rows)
        with suppress(EncoderUnavailable):
            word = without_hidden(word, subset.source)
        if len(rows) != len((hits := target.hits(query)).positions):
            continue  # Lemmas may depend on the texts.
        parts = {n: getattr(word.entry, n)[rows] for n in ("tags", "confidence", "by_user")}
        entry = replace(word.entry, **parts, left_over=(), absent={})
        if not edited and query in source.provisional:
            target.provisional[query] = entry
        elif not edited:
            target.remember("senses", query, entry, cached=False)  # It was not found there.
        elif record := target.edits.edited.get(query):
            computed = to_record(Word(target, hits, entry))["computed"]
            target.edits.put(query, record | {"computed": computed}, None, "")


class Pruned:
    """The `document` of the edits that bear on a subset. `lost` counts the parts that do not.

    Attached tables are columns of the subset already, and so are left out with all other sections.
    """

    def __init__(self, document: Mapping[str, Any], subset: Subset) -> None:
        self._subset, self.lost = subset, len(document.get("tables", ()))
        self.withheld: list[str] = []  # the user's own queries, names and examples
        self.document = {name: x for name, x in document.items() if not isinstance(x, dict)}
        for section, prune in (("words", self._word), ("audits", self._audit)):
            records = document.get(section, {}).items()
            kept = {n: r and self._found(r.get("word", n)) and prune(r) for n, r in records}
            self.document[section] = {name: record for name, record in kept.items() if record}

    def _found(self, query: str) -> bool:
        """Whether the query has uses in the subset. Makes it the one whose passages are sought."""
        with suppress(UnknownWordError, WordfieldError):
            corpora = self._subset.source.whole, self._subset.corpus
            self._hits = [search(corpus, query) for corpus in corpora]
            if len(self._hits[1].positions) and self._allowed(query):
                self._anchors = list(map(Anchors, corpora, self._hits))
                return True
        self.lost += 1
        return False

    def _allowed(self, text: str) -> bool:
        self.lost += (leaks := self._subset.hidden.within(text))
        self.withheld += [f'"{text[:60]}"'] * leaks
        return not leaks

    def _passages(self, anchors: list[Json]) -> list[Json]:
        """Those that are in the subset, named as they are there."""
        (before, after), rows = self._hits, np.array(self._anchors[0].find(anchors), int)
        moved = np.where(rows == NOWHERE, -1, self._subset.moved(before.positions[rows]))
        inside = np.isin(moved, after.positions)
        self.lost += int(np.sum(~inside))
        names = self._anchors[1].name(after.positions.searchsorted(moved[inside]))
        rest = (_without(anchors[k], "copy") for k in np.flatnonzero(inside))
        return [old | new for old, new in zip(rest, names, strict=True)]

    def _word(self, record: Json) -> Json:
        def sense(one: Json) -> Json:
            known = self._subset.hidden.all_shown
            parts = _without(one, "described") | {
                "substitutes": [word for word in one.get("substitutes", ()) if known(word)],
                "name": self._allowed(one.get("name", "")) and one.get("name"),
                "phrases": [pair for pair in one.get("phrases", ()) if known(*pair.values())],
                "examples": [text for text in one.get("examples", ()) if self._allowed(text)],
                "tagged": self._passages(one.get("tagged", [])),
            }
            return {name: x for name, x in parts.items() if x}

        parts = record | {"senses": list(map(sense, record.get("senses", ())))}
        parts |= {name: self._passages(record.get(name, [])) for name in ("aside", "unfitted")}
        return {name: x for name, x in parts.items() if x}

    def _audit(self, record: Json) -> Json:
        def offered(sense: Json) -> Json:
            label = sense["label" if self._subset.hidden.all_shown(sense["label"]) else "key"]
            return sense | {"label": label, "marks": self._passages(sense["marks"])}

        design, corpus = dict(record["design"]), self._subset.corpus
        if "books" in design:
            design["books"] = [book for book in design["books"] if book in corpus.books]
        if design.get("where") == filter_of(self._subset.source):
            design.pop("where", None)
        for name in {"where", "by", "bin"} & design.keys():
            if isinstance(design[name], str) and self._subset.hidden.within(design[name]):
                design[name] = WITHHELD
        senses = {name: list(map(offered, listed)) for name, listed in record["senses"].items()}
        parts = {name: self._passages(record[name]) for name in ("tagged", "passages")}
        return record | parts | {"design": design, "senses": senses} if parts["passages"] else {}


def _without(record: Json, *names: str) -> Json:
    return {part: x for part, x in record.items() if part not in names}


def carried_edits(path: PathLike) -> Json:
    """The edits inside the model at `path`, if one can be read there."""
    try:
        return Edits(_container.File(path).header.get("edits")).document()
    except (WordfieldError, OSError):
        return {}


def is_stored_whole(corpus: Corpus, path: PathLike) -> bool:
    """Whether `path` holds all of a filtered corpus, under this filter, as earlier versions wrote.

    Raises WordfieldError if saving the subset there would destroy, or take over, the rest.
    """
    stored, read = None, corpus.describe() | {"n_tokens": corpus.n_tokens}
    with suppress(OSError, KeyError, WordfieldError):
        stored = _container.File(path).header["corpus"]
    if stored and all(stored[name] == read[name] for name in ("inputs", "n_tokens")):
        if (stored.get("view") or {}).get("where") == filter_of(corpus):
            return True
        raise WordfieldError(
            f"{path} has the documents that the filter leaves out, and they would be lost. Give "
            "the output another name."
        )
    there = Edits(carried_edits(path), edits_path(path)).document()
    if any(x for x in there.values() if isinstance(x, dict)) and Pruned(there, Subset(corpus)).lost:
        raise WordfieldError(
            f"The edits of {path} quote documents that the filter leaves out, and would be taken "
            "over. Give the output another name."
        )
    return False


def to_save(tables: AttachedTables, path: PathLike) -> tuple[Corpus, Json]:
    """Write the edits beside `path`, and give the corpus and the edits for the model itself.

    A corpus that was read with a filter still has the others' text, and its edits may come from
    all the texts. Those that are at `path` already stay whole in the file beside it.
    """
    corpus, edits, carried = tables.base, tables.edits, carried_edits(path)
    if filter_of(corpus) or not corpus.describe()["settings"].get("where"):
        return corpus, edits.write(edits_path(path), carried)
    subset = Subset(tables.corpus)
    own = Pruned(edits.document(), subset)
    if own.lost and not edits_path(path).exists() and not carried.get("words"):
        edits = Edits(own.document)
    return subset.corpus, Pruned(edits.write(edits_path(path), carried), subset).document
