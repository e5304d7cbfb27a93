"""An account of what was read, kept and dropped."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..reading import KINDS
from ._corpus import Corpus
from ._secrets import secrets_of
from ._subset import Subset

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
    stop_list = set(reading["settings"]["stop_words"])
    kept = np.arange(len(vocabulary.types)) < len(vocabulary)
    stopped = ~kept & np.array([word in stop_list for word in vocabulary.types])
    return {
        "n_tokens": corpus.n_tokens,
        "n_types": len(vocabulary.types),
        "kept": _class_of_words(corpus, kept),
        "rare": _class_of_words(corpus, ~kept & ~stopped),
        "stopped": _class_of_words(corpus, stopped),
        "groups": corpus.groups,
        "books": _books(corpus),
        "left_out": _left_out(reading["inputs"]),
        "columns": _columns(corpus),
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
    examples = [word for word in examples if not secrets_of(corpus).within(word)]
    return {"words": len(ids), "tokens": int(counts.sum()), "examples": examples}


def _left_out(inputs: list[dict[str, Any]]) -> list[dict[str, Any]]:
    totals = {
        k: sum(entry["removed"].get(what, 0) for entry in inputs) for k, what in KINDS.items()
    }
    return [{"kind": k, "what": KINDS[k], "count": count} for k, count in totals.items() if count]


def _columns(corpus: Corpus) -> list[dict[str, Any]]:
    entries = []
    for name, missing in corpus.metadata.missing.items():
        column = corpus.metadata._column(name)
        labels, _, ordered = column.categories()
        entry = {"column": name, "type": column.values.type, "values": len(labels)}
        entry["source"] = column.source
        examples = [labels[0], labels[-1]] if ordered and len(labels) > 2 else labels[:3]
        entries.append(entry | {"missing": missing, "ordered": ordered, "examples": examples})
    return entries


def _books(corpus: Corpus) -> list[dict[str, Any]]:
    documents = np.bincount(corpus.document_books).tolist()
    kept = corpus.book_counts().sum(axis=1).tolist()
    entries = []
    for k, (book, size) in enumerate(zip(corpus.books, corpus.book_sizes.tolist(), strict=True)):
        start, stop = corpus.spans([k])[documents[k] // 2].tolist()
        start += max(0, (stop - start - _SAMPLE) // 2)
        sample = corpus.ids[start : min(start + _SAMPLE, stop)]
        entries.append(
            {
                "book": book,
                "group": corpus._group_of[book],
                "documents": documents[k],
                "tokens": size,
                "kept": kept[k],
                "dropped": size - kept[k],
                "sample": [corpus.vocabulary.types[i] for i in sample],
            }
        )
    return entries
