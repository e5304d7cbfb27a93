"""The colours, sizes and formats of figures. Other packages use these without Matplotlib."""

from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from .._errors import WordfieldError
from .._files import FIGURE_CREATOR, PathLike, check_writable

# Two sets of colours for colour-blind readers.
_OKABE_ITO = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
_PAUL_TOL = ("#332288", "#882255", "#999933", "#44aa99")
GROUP_COLOURS = _OKABE_ITO + _PAUL_TOL
SHARED_COLOUR = "#b4b4b4"
INK = "#1a1a1a"
FAINT_INK = "#666666"

Size = tuple[float, float] | None  # width and height in inches; None is the figure's own
Floats = NDArray[Any]

# Without a date, the same figure is the same bytes.
METADATA: dict[str, dict[str, Any]] = {
    "png": {},
    "svg": {"Date": None},
    "pdf": {"CreationDate": None, "Creator": FIGURE_CREATOR},
}


def check_figure_path(path: PathLike) -> str:
    """The format that a file's name asks for. Call it before any long work."""
    kind = Path(path).suffix.lower().removeprefix(".")
    if kind not in METADATA:
        raise WordfieldError(f"Cannot tell the format of {path}. End it in .png, .svg or .pdf.")
    check_writable(path)
    return kind


def shortened(text: str, longest: int = 24) -> str:
    """One printable line of at most `longest` letters."""
    text = "".join(" " if letter < " " else letter for letter in text)
    return text if len(text) <= longest else text[: longest - 1] + "…"
