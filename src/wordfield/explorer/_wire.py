"""How answers are written for the page. `assets/data/types.js` describes each of them."""

import base64
import json
import re
from typing import Annotated, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._tables import record_of

Answer = dict[str, Any]
BookNames = Annotated[tuple[str, ...], "names, which a request gives by number: 0-36,40"]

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


def to_json(answer: object) -> bytes:
    """The library's rows go as objects, and its arrays as lists."""

    def plain(value: Any) -> object:
        return value.tolist() if isinstance(value, np.ndarray | np.generic) else record_of(value)

    return json.dumps(answer, separators=(",", ":"), allow_nan=False, default=plain).encode()


def by_group(uses: ArrayLike) -> list[tuple[int, int]]:
    """Each group that has any uses, and how many."""
    return [(group, n) for group, n in enumerate(np.rint(uses).astype(int).tolist()) if n]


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


def in_page_terms(message: str) -> str:
    """A message of the library's, with the page's controls in the place of flags and commands."""

    def reworded(found: re.Match[str]) -> str:
        if found["aside"]:
            return ""
        if found[0] in _CONTROLS or not found[0].startswith("--"):
            return _CONTROLS.get(found[0], found[0])
        return f"the “{found[0][2:]}” option of the command that starts the explorer"

    return _PARTS.sub(reworded, message)
