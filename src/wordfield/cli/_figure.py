"""The flags that shape a figure."""

import re
from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Annotated, Any, Literal

import typer

from .._errors import WordfieldError
from ._flags import refuse_idle
from ._reading import with_flags

_SIZE = re.compile(r"(\d+\.?\d*) *[x×] *(\d+\.?\d*) *(in|cm|mm|)")
_PER_INCH = {"": 1, "in": 1, "cm": 2.54, "mm": 25.4}


def _flag(name: str, help: str, **more: Any) -> Any:
    return typer.Option(name, help=help, rich_help_panel="The figure", **more)


@dataclass(frozen=True)
class FigureFlags:
    """Those of any figure. Each flag is the argument of `plot` with the same name."""

    size: Annotated[
        str | None, _flag("--size", "In inches, 3.3x2.5; or 85x60mm, 9x6cm.", metavar="WxH")
    ] = None
    greyscale: Annotated[bool, _flag("--greyscale", "Use no colour.")] = False

    def options(self, drawn: object = True) -> dict[str, Any]:
        """The arguments that the user set, which are a mistake if no figure is `drawn`."""
        values = ((part, getattr(self, part.name)) for part in fields(self))
        given = {part.name: value for part, value in values if value not in (part.default, [])}
        if not drawn:
            refuse_idle(
                "without --figure", **{"no_" * (v is False) + k: 1 for k, v in given.items()}
            )
        if self.size is not None:
            if not (size := _SIZE.fullmatch(self.size.lower())):
                raise WordfieldError(f'--size is such as 3.3x2.5 or 85x60mm, not "{self.size}".')
            given["size"] = tuple(round(float(size[k]) / _PER_INCH[size[3]], 4) for k in (1, 2))
        return given


@dataclass(frozen=True)
class CourseFlags(FigureFlags):
    """Those of a trend or of frequencies."""

    measure: Annotated[
        Literal["share", "rate"] | None, _flag("--measure", "Draw only this panel.")
    ] = None
    title: Annotated[str | None, _flag("--title", 'The heading; "" for none.')] = None
    xlabel: Annotated[str | None, _flag("--xlabel", "The title of the periods' axis.")] = None
    ylabel: Annotated[
        list[str] | None, _flag("--ylabel", "The title of the values' axis. Repeat it for both.")
    ] = None
    bands: Annotated[bool, _flag("--bands/--no-bands", "Draw the 95% intervals.")] = True


def with_figure(kind: type[FigureFlags]) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command these flags, which reach it as its argument `look`."""
    return lambda command: with_flags(command, "look", kind)
