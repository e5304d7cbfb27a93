"""How answers are written for the page. `assets/data/types.js` describes each of them."""

import base64
import json
import re
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._errors import recorded_warnings
from .._progress import Progress
from ..corpus import Corpus

Answer = dict[str, Any]
Books = tuple[int, ...]
_CONTROLS = {
    "--bin": "“in steps of”",
    "--by": "“by”",
    "--books": "the switches under “Books”",
    "--group-by": "“Group by”",
    "--metadata": "“Attach a metadata file”, under “Group and filter”",
    "--unit": "“unit”",
    "--where": "“Only where”",
    "--within": "“within”",
    "`wordfield senses`": "The panel of senses",
    "`wordfield undo`": "“Undo”",
    "`wordfield inspect`": "“Books”",
}
_FLAG = r"(?<![\w-])--[a-z]+(?:-[a-z]+)*"
_PARTS = re.compile(
    r'(?P<quoted>"[^"]*")'  # the user's own text
    rf"|(?P<aside> \({_FLAG}(?:(?:,| or) {_FLAG})*\)"
    r"| (?:In Python|To compare like with like)\b.*?\.(?= [A-Z]|$))"
    rf"|{_FLAG}|`wordfield [a-z]+`"
)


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


def with_warnings(answer: Callable[..., Answer], *question: object) -> Answer:
    """An answer as a saved page holds it. The server sends the warnings in a header."""
    with recorded_warnings() as warnings:
        return answer(*question) | {"warnings": [in_page_terms(each) for each in warnings]}


def stage(step: Progress) -> Answer:
    return {"stage": step.stage, "share": step.done / (step.total or 1)}


def book_names(corpus: Corpus, books: Iterable[int]) -> list[str]:
    return [corpus.books[book] for book in books]


def group_books(corpus: Corpus) -> list[list[int]]:
    """The books of each group."""
    members: list[list[int]] = [[] for _ in corpus.groups]
    for book, group in enumerate(corpus.book_groups.tolist()):
        members[group].append(book)
    return members


def in_books(corpus: Corpus, positions: NDArray[Any], books: Books) -> NDArray[np.bool_]:
    """Which of these token positions lie in the enabled books."""
    enabled = np.zeros(len(corpus.books) + 1, bool)  # the last is for what the filter hides
    enabled[list(books)] = True
    return enabled[corpus.books_of(positions)]


def group_counts(corpus: Corpus, positions: NDArray[Any]) -> list[tuple[int, int]]:
    """Each group that holds any of these token positions, and how many."""
    if not len(positions):
        return []
    groups, counts = np.unique(corpus.book_groups[corpus.books_of(positions)], return_counts=True)
    return list(zip(groups.tolist(), counts.tolist(), strict=True))


def in_page_terms(message: str) -> str:
    """A message of the library's, with the page's controls in the place of flags and commands."""

    def reworded(found: re.Match[str]) -> str:
        if found["aside"]:
            return ""
        if found[0] in _CONTROLS or not found[0].startswith("--"):
            return _CONTROLS.get(found[0], found[0])
        return f"the “{found[0][2:]}” option of the command that starts the explorer"

    return _PARTS.sub(reworded, message)
