"""Results that run through periods or categories, and the options of their figure."""

from base64 import b64encode
from collections.abc import Sequence
from dataclasses import replace
from io import BytesIO
from typing import TYPE_CHECKING

from .._files import PathLike
from ._results import Course
from ._style import Size, shortened

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Plotted:
    """A result with a figure, which is also how a notebook shows it."""

    def course(self) -> Course:
        """What is drawn."""
        raise NotImplementedError

    def plot(
        self,
        path: PathLike | None = None,
        *,
        measure: str | None = None,
        title: str | None = None,
        xlabel: str | None = None,
        ylabel: str | Sequence[str] | None = None,
        size: Size = None,
        greyscale: bool = False,
        bands: bool = True,
    ) -> "Figure":
        """Draw shares and uses per million, and save the figure to `path`: PNG, SVG or PDF.

        `measure`, "share" or "rate", draws only that panel. `xlabel` names the periods, and
        `ylabel` the first panel's values, or as a pair both panels'. An empty `title` leaves the
        heading out. `size` is the width and height in inches. `bands` are the 95% intervals.
        Returns the Matplotlib figure. Raises `WordfieldError` for a bad option or path.

        >>> trend.plot("train.pdf", measure="share", size=(3.3, 2.6), greyscale=True, title="")
        """
        from ._trend import measures, plot_course

        course = self.course()
        course = replace(
            course,
            title=shortened(course.title, 48) if title is None else title,
            by=shortened(course.by, 40) if xlabel is None else xlabel,
            note="; ".join(filter(None, ["95% intervals" * bands, course.note])),
        )
        return plot_course(course, measures(course, measure, ylabel, bands), path, size, greyscale)

    def _repr_png_(self) -> bytes:
        from ._figure import styled

        figure, image = self.plot(), BytesIO()
        with styled():
            figure.savefig(image, format="png", dpi=130)
        return image.getvalue()

    def _repr_html_(self) -> str | None:
        """A notebook prefers HTML, which would otherwise be the table."""
        image = b64encode(self._repr_png_()).decode()
        return f'<img alt="{type(self).__name__}" src="data:image/png;base64,{image}">'
