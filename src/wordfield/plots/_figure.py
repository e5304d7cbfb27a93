"""Making and writing a figure in the style that all share, and labelling its points."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.collections import Collection
from matplotlib.colors import ListedColormap, to_rgba_array
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.lines import Line2D
from matplotlib.patheffects import withStroke
from matplotlib.transforms import Bbox

from .._errors import WordfieldError, warn
from .._files import PathLike, replacing
from ._style import FAINT_INK, INK, METADATA, Floats, Size, check_figure_path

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
# Where a label may go, best first: its direction from the point, and how it is then aligned.
_SIDES = (
    ((1, 0), "left", "center"),
    ((-1, 0), "right", "center"),
    ((0, 1), "center", "bottom"),
    ((0, -1), "center", "top"),
)
_CENTRE = (((0, 0), "center", "center"),)
_MARGIN = 1.5  # points
_STEP = 4.0  # points along a line: less than the height of any label


@contextmanager
def drawing(
    texts: Iterable[str], path: PathLike | None, size: Size, usual: Size, greyscale: bool = False
) -> Iterator[Figure]:
    """An empty figure with fonts that can show `texts`, which is written to `path` at the end.

    Type keeps its size in points, whatever the figure's. The same figure gives the same bytes.
    """
    kind = "" if path is None else check_figure_path(path)
    if size is not None and (
        np.shape(size) != (2,) or not _SMALLEST <= min(size) <= max(size) <= _LARGEST
    ):
        raise WordfieldError(
            f"A figure's size is its width and its height, each {_SMALLEST} to {_LARGEST} inches."
        )
    settings = {**_SETTINGS, "font.family": _fonts_for(texts)}
    with style.context(["default", settings]), warnings.catch_warnings():
        # _fonts_for says this once, and Matplotlib would for each letter.
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield (figure := Figure(figsize=size or usual, layout="constrained"))
        if greyscale:
            _make_grey(figure)
        if path is not None:
            with replacing(path) as temporary:
                figure.savefig(temporary, format=kind, metadata=METADATA[kind])


def _fonts_for(texts: Iterable[str]) -> list[str]:
    """The usual font, then installed ones for the letters that it lacks."""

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


def _make_grey(figure: Figure) -> None:
    """Give every line and area the grey of its colour's luma (ITU-R BT.601)."""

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


class Labeller:
    """Adds labels that never lie on one another. One with no room inside the axes is left out."""

    def __init__(self, axes: Axes) -> None:
        figure: Any = axes.figure
        # Labels can only be fitted to axes that will not move, so the layout is now made for good.
        if isinstance(figure.get_layout_engine(), ConstrainedLayoutEngine):
            figure.draw_without_rendering()
            figure.set_layout_engine("none")
        self._axes, self._pixels = axes, figure.dpi / 72
        self._taken: list[Bbox] = []

    def keep_clear(self, points: Iterable[Floats], radius: float) -> None:
        """Let no later label cover markers of this radius, in points."""
        self._taken += [self._around(xy, radius) for xy in points]

    def keep_line_clear(self, start: Floats, end: Floats) -> None:
        """Let no later label cut this line."""
        ends = self._axes.transData.transform([start, end])
        length = np.linalg.norm(ends[1] - ends[0]) / self._pixels
        self.keep_clear(np.linspace(start, end, 2 + int(length / _STEP)), 0.5)

    def is_clear(self, xy: Floats, radius: float) -> bool:
        """Whether a marker here would be in the frame, and touch nothing that is there."""
        return self._is_free(self._around(xy, radius))

    def _around(self, xy: Floats, radius: float) -> Bbox:
        centre = self._axes.transData.transform(xy)
        return Bbox([centre, centre]).padded(radius * self._pixels)

    def add(self, text: str, xy: Floats, gaps: Iterable[float], **look: Any) -> bool:
        """Put `text` at the first of `gaps`, in points from xy, where it fits. 0 is on the spot."""
        halo = [withStroke(linewidth=1.8, foreground="white", alpha=0.85)]
        label = self._axes.annotate(
            text, (xy[0], xy[1]), (0, 0), textcoords="offset points", path_effects=halo, **look
        )
        for gap in gaps:
            for (right, up), across, along in _SIDES if gap else _CENTRE:
                label.set(position=(gap * right, gap * up), ha=across, va=along)
                box = label.get_window_extent().padded(_MARGIN * self._pixels)
                if self._is_free(box):
                    self._taken.append(box)
                    return True
        label.remove()
        return False

    def _is_free(self, box: Bbox) -> bool:
        frame = self._axes.bbox
        inside = frame.contains(*box.min) and frame.contains(*box.max)
        return inside and not box.count_overlaps(self._taken)
