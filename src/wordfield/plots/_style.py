"""The look that all figures share, and how they are written."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from .._errors import WordfieldError, warn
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

Size = tuple[float, float] | None  # width and height in inches; None is the figure's own

_SMALLEST, _LARGEST = 1.5, 30  # inches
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
        warn(
            f"No installed font has {' '.join(sorted(missing)[:8])}, so the figure shows boxes. "
            "Install a font for this script, such as one of the Noto fonts."
        )
    return families


def check_figure_path(path: PathLike) -> str:
    """The format that a file's name asks for. Call it before any long work."""
    kind = Path(path).suffix.lower().removeprefix(".")
    if kind not in _METADATA:
        raise WordfieldError(f"Cannot tell the format of {path}. End it in .png, .svg or .pdf.")
    check_writable(path)
    return kind


def new_figure(size: Size, default: tuple[float, float], layout: Any = "constrained") -> "Figure":
    """An empty figure. Type keeps its size in points, whatever the figure's."""
    from matplotlib.figure import Figure

    if size is not None and (
        np.shape(size) != (2,) or not _SMALLEST <= min(size) <= max(size) <= _LARGEST
    ):
        raise WordfieldError(
            f"A figure's size is its width and its height, each {_SMALLEST} to {_LARGEST} inches."
        )
    return Figure(figsize=size or default, layout=layout)


def finish(figure: "Figure", path: PathLike | None, greyscale: bool = False) -> "Figure":
    """Given a path, write the figure as PNG, SVG or PDF. The same figure gives the same bytes."""
    if greyscale:
        _make_grey(figure)
    if path is not None:
        kind = check_figure_path(path)
        with styled(), replacing(path) as temporary:
            figure.savefig(temporary, format=kind, metadata=_METADATA[kind])
    return figure


def _make_grey(figure: "Figure") -> None:
    """Give every line and area the grey of its colour's luma (ITU-R BT.601)."""
    from matplotlib.collections import Collection
    from matplotlib.colors import ListedColormap, to_rgba_array
    from matplotlib.lines import Line2D

    def grey(colours: Any) -> Any:
        rgba = to_rgba_array(colours).copy()
        rgba[:, :3] = rgba[:, :3] @ [[0.299], [0.587], [0.114]]
        return rgba.clip(0, 1)

    for artist in figure.findobj():
        if isinstance(artist, Line2D):
            for part in ("markerfacecolor", "markeredgecolor", "color"):
                artist.set(**{part: tuple(grey(getattr(artist, f"get_{part}")())[0])})
        elif isinstance(artist, Collection) and artist.get_array() is not None:
            artist.set_cmap(ListedColormap(grey(artist.get_cmap()(np.linspace(0, 1, 256)))))
        elif isinstance(artist, Collection):
            artist.set(
                facecolor=grey(artist.get_facecolor()), edgecolor=grey(artist.get_edgecolor())
            )
