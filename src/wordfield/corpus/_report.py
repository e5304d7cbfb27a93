"""An account of what was read, kept and dropped."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._corpus import Corpus

_SAMPLE = 8
_EXAMPLES = 10


def report(corpus: Corpus) -> dict[str, Any]:
    """Totals, an entry for each book, and how the corpus was read, all as plain JSON values."""
    reading = corpus.describe()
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
        "reading": reading["settings"],
        "inputs": reading["inputs"],
        "skipped": reading["skipped"],
    }


def _class_of_words(corpus: Corpus, members: NDArray[np.bool_]) -> dict[str, Any]:
    ids = np.flatnonzero(members)
    counts = corpus.vocabulary.type_counts[ids]
    commonest = ids[np.argsort(-counts, kind="stable")[:_EXAMPLES]]
    examples = [corpus.vocabulary.types[i] for i in commonest]
    return {"words": len(ids), "tokens": int(counts.sum()), "examples": examples}


def _books(corpus: Corpus) -> list[dict[str, Any]]:
    group_of = {book: group for group, books in corpus.groups.items() for book in books}
    documents = np.diff(corpus.spans()[:, 0].searchsorted(corpus.book_starts))
    books = zip(
        corpus.books, np.split(corpus.ids, corpus.book_starts[1:-1]), documents, strict=True
    )
    entries = []
    for book, ids, n_documents in books:
        kept = int(np.count_nonzero(ids < len(corpus.vocabulary)))
        middle = max(0, (len(ids) - _SAMPLE) // 2)
        entries.append(
            {
                "book": book,
                "group": group_of[book],
                "documents": int(n_documents),
                "tokens": len(ids),
                "kept": kept,
                "dropped": len(ids) - kept,
                "sample": [corpus.vocabulary.types[i] for i in ids[middle : middle + _SAMPLE]],
            }
        )
    return entries
