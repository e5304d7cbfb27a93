"""Results that run through periods or categories, and the options of their figure."""

from base64 import b64encode
from collections.abc import Sequence
from io import BytesIO
from typing import TYPE_CHECKING

from .._errors import WordfieldError
from .._files import PathLike
from ._data import Course
from ._style import Size, finish, styled

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Plotted:
    """A result with a figure, which is also how a notebook shows it."""

    def _drawn(self) -> Course:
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
        from ._trend import course_figure

        if measure not in (None, "share", "rate"):
            raise WordfieldError(f"measure must be share or rate, not {measure!r}.")
        ylabels = [ylabel] if isinstance(ylabel, str) else list(ylabel or ())
        figure = course_figure(
            self._drawn(), measure, title, xlabel, ylabels, size, greyscale=greyscale, bands=bands
        )
        return finish(figure, path)

    def _repr_png_(self) -> bytes:
        figure, image = self.plot(), BytesIO()
        with styled():
            figure.savefig(image, format="png", dpi=130)
        return image.getvalue()

    def _repr_html_(self) -> str | None:
        """A notebook prefers HTML, which would otherwise be the table."""
        image = b64encode(self._repr_png_()).decode()
        return f'<img alt="{type(self).__name__}" src="data:image/png;base64,{image}">'
