"""The look that all figures share, and how they are written."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .._errors import WordfieldError, WordfieldWarning
from .._files import FIGURE_CREATOR, PathLike, check_writable, replacing

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Okabe and Ito's colours for colour-blind readers, then four of Paul Tol's.
GROUP_COLOURS = (
    "#0072b2",
    "#d55e00",
    "#009e73",
    "#cc79a7",
    "#e69f00",
    "#56b4e9",
    "#332288",
    "#882255",
    "#999933",
    "#44aa99",
)
SHARED_COLOUR = "#b4b4b4"
INK = "#1a1a1a"
FAINT_INK = "#666666"

_FONT = "DejaVu Sans"  # comes with Matplotlib, so it is the same everywhere
_SETTINGS = {
    "font.size": 8,
    "text.color": INK,
    "text.parse_math": False,  # a $ in a word is a dollar sign
    "axes.edgecolor": FAINT_INK,
    "axes.labelcolor": INK,
    "axes.linewidth": 0.6,
    "axes.titlesize": 10,
    "legend.frameon": False,
    "xtick.color": FAINT_INK,
    "ytick.color": FAINT_INK,
    "xtick.labelsize": 7,
    "ytick.labelsize": 7,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "savefig.dpi": 300,
    "pdf.fonttype": 42,  # journals refuse the default, Type 3
    "svg.hashsalt": "wordfield",
}
# Without a date, the same figure is the same bytes.
_METADATA: dict[str, dict[str, Any]] = {
    "png": {},
    "svg": {"Date": None},
    "pdf": {"CreationDate": None, "Creator": FIGURE_CREATOR},
}


@contextmanager
def styled(texts: Iterable[str] = ()) -> Iterator[None]:
    """Make figures inside this, in wordfield's style and with fonts that can show `texts`."""
    from matplotlib import style

    settings = {**_SETTINGS, "font.family": _fonts_for(texts)}
    with style.context(["default", settings]), warnings.catch_warnings():
        # _fonts_for says this once, and Matplotlib would for each letter.
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield


def _fonts_for(texts: Iterable[str]) -> list[str]:
    """The usual font, then installed ones for the letters that it lacks."""
    from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font

    def lacking(family: str, letters: set[str]) -> set[str]:
        font = get_font(findfont(FontProperties(family=[family])))
        return {letter for letter in letters if not font.get_char_index(ord(letter))}

    families = [_FONT]
    missing = lacking(_FONT, set(filter(str.isprintable, "".join(texts))))
    upright = {f.name for f in fontManager.ttflist if f.style == "normal" and f.weight == 400}
    for family in sorted(upright, key=lambda name: ("Sans" not in name, name)):
        if not missing:
            break
        # The Last Resort font has a box for every letter.
        if "Resort" not in family and (left := lacking(family, missing)) != missing:
            families.append(family)
            missing = left
    if missing:
        warnings.warn(
            f"No installed font has {' '.join(sorted(missing)[:8])}, so the figure shows boxes. "
            "Install a font for this script, such as one of the Noto fonts.",
            WordfieldWarning,
            stacklevel=2,
        )
    return families


def check_figure_path(path: PathLike) -> str:
    """The format that a file's name asks for. Call it before any long work."""
    kind = Path(path).suffix.lower().removeprefix(".")
    if kind not in _METADATA:
        raise WordfieldError(f"Cannot tell the format of {path}. End it in .png, .svg or .pdf.")
    check_writable(path)
    return kind


def save(figure: "Figure", path: PathLike) -> None:
    """Write a figure as PNG, SVG or PDF. The same figure gives the same bytes."""
    kind = check_figure_path(path)
    with styled(), replacing(path) as temporary:
        figure.savefig(temporary, format=kind, metadata=_METADATA[kind])
