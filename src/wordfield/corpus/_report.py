"""An account of what was read, kept and dropped."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..reading import KINDS
from ._column import Column
from ._corpus import Corpus
from ._subset import Subset, hidden_words

_SAMPLE = 8
_EXAMPLES = 10


def report(corpus: Corpus) -> dict[str, Any]:
    """Totals, an entry for each book, and how the corpus was read, all as plain JSON values.

    >>> report(read("play.xml"))["left_out"][0]
    {'kind': 'stage', 'what': 'stage directions', 'count': 12}
    """
    reading = corpus.describe()
    if corpus.filtered:
        own = Subset(corpus).corpus.describe()
        reading |= {name: own[name] for name in ("inputs", "skipped")}
    vocabulary = corpus.vocabulary
    kept = np.arange(len(vocabulary.types)) < len(vocabulary)
    stopped = ~kept & np.array([word in vocabulary.stop_words for word in vocabulary.types])
    return {
        "n_tokens": corpus.n_tokens,
        "n_types": len(vocabulary.types),
        "kept": _class_of_words(corpus, kept),
        "rare": _class_of_words(corpus, ~kept & ~stopped),
        "stopped": _class_of_words(corpus, stopped),
        "groups": corpus.groups,
        "books": list(_books(corpus)),
        "left_out": list(_left_out(reading["inputs"])),
        "columns": list(map(_column, corpus.metadata._columns)),
        "regrouped": corpus.view,
        "reading": reading["settings"],
        "inputs": reading["inputs"],
        "skipped": reading["skipped"],
    }


def _class_of_words(corpus: Corpus, members: NDArray[np.bool_]) -> dict[str, Any]:
    ids = np.flatnonzero(members)
    counts = corpus.vocabulary.type_counts[ids]
    commonest = ids[np.argsort(-counts, kind="stable")[:_EXAMPLES]]
    examples = [corpus.vocabulary.types[i] for i in commonest]
    examples = [word for word in examples if not hidden_words(corpus).within(word)]
    return {"words": len(ids), "tokens": int(counts.sum()), "examples": examples}


def _left_out(inputs: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    for kind, what in KINDS.items():
        if count := sum(entry["removed"].get(what, 0) for entry in inputs):
            yield {"kind": kind, "what": what, "count": count}


def _column(column: Column) -> dict[str, Any]:
    labels, _, ordered = column.categories()
    examples = [labels[0], labels[-1]] if ordered and len(labels) > 2 else labels[:3]
    entry = {"column": column.name, "type": column.values.type, "values": len(labels)}
    entry |= {"source": column.source, "missing": int(column.missing().sum())}
    return entry | {"ordered": ordered, "examples": examples}


def _books(corpus: Corpus) -> Iterator[dict[str, Any]]:
    documents = np.bincount(corpus.document_books).tolist()
    kept = corpus.book_counts().sum(axis=1).tolist()
    for k, (book, size) in enumerate(zip(corpus.books, corpus.book_sizes.tolist(), strict=True)):
        start, stop = corpus.spans([k])[documents[k] // 2].tolist()
        start += max(0, (stop - start - _SAMPLE) // 2)
        sample = [corpus.vocabulary.types[i] for i in corpus.ids[start:stop][:_SAMPLE]]
        names = {"book": book, "group": corpus._view.books.group_of[book]}
        sizes = {"documents": documents[k], "tokens": size, "kept": kept[k]}
        yield {**names, **sizes, "dropped": size - kept[k], "sample": sample}
