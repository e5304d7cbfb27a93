"""Words beside their points, never on top of one another."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patheffects import withStroke
from matplotlib.transforms import Bbox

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
_LONGEST = 24  # letters of one line


def shortened(text: str, longest: int = _LONGEST) -> str:
    """One printable line of at most `longest` letters."""
    text = "".join(" " if letter < " " else letter for letter in text)
    return text if len(text) <= longest else text[: longest - 1] + "…"


def settle(figure: Figure) -> None:
    """Lay the figure out for good. Labels can only be fitted to axes that will not move."""
    figure.draw_without_rendering()
    figure.set_layout_engine("none")


class Labeller:
    """Adds labels to settled axes. One that has no free room inside them is left out."""

    def __init__(self, axes: Axes) -> None:
        self._axes = axes
        self._taken: list[Bbox] = []
        self._pixels = axes.figure.dpi / 72

    def keep_clear(self, xy: Sequence[float], radius: float) -> None:
        """Let no later label cover a marker of this radius, in points."""
        self._taken.append(self._around(xy, radius))

    def keep_line_clear(self, start: Sequence[float], end: Sequence[float]) -> None:
        """Let no later label cut this line."""
        ends = self._axes.transData.transform([start, end])
        length = np.linalg.norm(ends[1] - ends[0]) / self._pixels
        for xy in np.linspace(start, end, 2 + int(length / _STEP)):
            self.keep_clear(xy, 0.5)

    def is_clear(self, xy: Sequence[float], radius: float) -> bool:
        """Whether a marker here would be in the frame, and touch nothing that is there."""
        return self._is_free(self._around(xy, radius))

    def _around(self, xy: Sequence[float], radius: float) -> Bbox:
        centre = self._axes.transData.transform(xy)
        return Bbox([centre, centre]).padded(radius * self._pixels)

    def add(
        self, text: str, xy: Sequence[float], gaps: Iterable[float] = (3,), **look: Any
    ) -> bool:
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
