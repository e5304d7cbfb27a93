"""How answers are written for the page. `assets/data/types.js` describes each of them."""

import base64
import json
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..corpus import Corpus, Passage

Answer = dict[str, Any]
Books = tuple[int, ...]


def floats(values: ArrayLike) -> Answer:
    """An array that the page turns into a flat typed array."""
    return _packed(np.asarray(values, np.float32))


def naturals(values: ArrayLike) -> Answer:
    """Like `floats`, for whole numbers from 0, in as few bytes each as will hold them."""
    values = np.asarray(values, np.uint32)
    return _packed(values.astype(np.min_scalar_type(values.max(initial=0))))


def rounded(values: NDArray[Any], step: float) -> Answer:
    """Like `floats`, but shorter: to the nearest multiple of `step`."""
    steps = np.round(values / step)
    least = float(steps.min(initial=0))
    return naturals(steps - least) | {"low": least * step, "step": step}


def _packed(array: NDArray[Any]) -> Answer:
    data = array.astype(array.dtype.newbyteorder("<")).tobytes()
    return {"dtype": array.dtype.name, "base64": base64.b64encode(data).decode()}


def to_json(answer: object) -> bytes:
    text = json.dumps(
        answer, separators=(",", ":"), allow_nan=False, default=lambda array: array.tolist()
    )
    return text.encode()


def quoted(passages: Iterable[Passage]) -> list[Answer]:
    names = ("book", "line", "before", "word", "after")
    return [{name: getattr(passage, name) for name in names} for passage in passages]


def book_names(corpus: Corpus, books: Iterable[int]) -> list[str]:
    return [corpus.books[book] for book in books]


def group_books(corpus: Corpus) -> list[list[int]]:
    """The books of each group."""
    return [corpus.select(names) for names in corpus.groups.values()]


def group_counts(corpus: Corpus, positions: ArrayLike, books: Iterable[int]) -> list[int]:
    """How many of these token positions lie in the enabled books of each group."""
    in_book = np.diff(np.sort(np.asarray(positions)).searchsorted(corpus.book_starts))
    enabled = set(books)
    return [int(in_book[sorted(enabled & set(group))].sum()) for group in group_books(corpus)]
