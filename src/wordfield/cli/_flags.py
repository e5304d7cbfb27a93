"""The flags that several commands share. A dataclass of flags reaches a command as one argument."""

import inspect
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, fields, is_dataclass
from functools import partial, wraps
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from .. import model as library
from .. import plots
from .._errors import WordfieldError
from .._tables import Row, Table, check_csv_path, write_csv
from ._output import Printout, print_json, print_text

QUERY_HELP = 'A word, "a phrase", bear|bore, bear*, {bear}, case:May, or a sense such as bank/b.'
_ENCODER_HELP = (
    "What reads passages for their senses: auto, english, multilingual, counts, a name on the "
    "Hugging Face Hub (name@revision too), or a folder."
)
_UNIT_HELP = "What counts as one piece of evidence: a column such as the author, or document."
_SIZE = re.compile(r"(\d+\.?\d*) *[x×] *(\d+\.?\d*) *(in|cm|mm|)")
_PER_INCH = {"": 1, "in": 1, "cm": 2.54, "mm": 25.4}

ModelPath = Annotated[Path, Argument(metavar="MODEL", help="A file made by `build`.")]
NewModel = Annotated[Path, Option("--output", "-o", help="The model file to write.")]
WordArg = Annotated[str, Argument(help="A word, or any query.")]
Seed = Annotated[int, Option(min=0, help="The same seed gives the same result.")]
Threads = Annotated[int | None, Option(min=1, help="Threads to use.", show_default="all")]
EncoderFlag = Annotated[str | None, Option(metavar="NAME", help=_ENCODER_HELP)]
Unit = Annotated[str | None, Option(metavar="COLUMN", help=_UNIT_HELP, show_default="chosen")]
BooksFlag = Annotated[
    list[str] | None, Option(help="A book or group to use. Repeat it for more.", show_default="all")
]


def with_flag_groups(command: Callable[..., None]) -> Callable[..., None]:
    """The command as Typer sees it: each argument that is a dataclass gives way to its fields."""
    own = inspect.signature(command).parameters
    groups: dict[str, Any] = {n: p.annotation for n, p in own.items() if is_dataclass(p.annotation)}

    @wraps(command)
    def run(**arguments: Any) -> None:
        for name, group in groups.items():
            arguments[name] = group(**{f.name: arguments.pop(f.name) for f in fields(group)})
        command(**arguments)

    flags = [each for name, each in own.items() if name not in groups]
    for group in groups.values():
        flags += inspect.signature(group).parameters.values()
    flags = [flag.replace(kind=flag.KEYWORD_ONLY) for flag in flags]
    run.__signature__ = inspect.Signature(flags)  # type: ignore[attr-defined]
    run.__annotations__ = {flag.name: flag.annotation for flag in flags}
    return run


def given(group: Any) -> dict[str, Any]:
    """The flags of a group that the user set."""
    values = ((flag, getattr(group, flag.name)) for flag in fields(group))
    return {flag.name: value for flag, value in values if value != flag.default}


def refuse_idle(when: str, remedy: str = "", /, **flags: object) -> None:
    """Call this where the `flags` would have no effect. One that has a true value is an error."""
    if idle := [f"--{name.replace('_', '-')}" for name, value in flags.items() if value]:
        verb = "have" if idle[1:] else "has"
        raise WordfieldError(f"{' and '.join(idle)} {verb} no effect {when}. {remedy}".rstrip())


def words_of(typed: str | None) -> "library.Words | None":
    if typed is None or typed == "all":
        return None if typed is None else "all"
    return int(typed) if typed.isdecimal() else [word for word in typed.split(",") if word.strip()]


def _checked_csv(path: Path | None) -> Path | None:
    """Someone who takes --csv for a switch, as --json is, has named their input here."""
    if path is not None:
        check_csv_path(path)
        if path.exists() and path.suffix.lower() != ".csv":
            raise WordfieldError(
                f"{path} exists and is not a .csv file. After --csv, name the file to write."
            )
    return path


csv_option = partial(Option, callback=_checked_csv)
_figure_option = partial(Option, rich_help_panel="The figure")


@dataclass(frozen=True)
class Output:
    """How every command gives its result."""

    json: Annotated[bool, Option("--json", help="Print JSON in place of a table.")] = False

    def show(self, text: Printout, data: Callable[[], object]) -> None:
        """Print the text, or else the data as JSON. The other is not worked out."""
        if self.json:
            print_json(data())
        else:
            print_text(text)


@dataclass(frozen=True)
class TableOutput(Output):
    csv: Annotated[Path | None, csv_option(help="Write the whole table to this CSV file.")] = None

    def write(self, rows: Table | Iterable[Row], columns: Sequence[str] | None = None) -> None:
        if self.csv and isinstance(rows, Table):
            rows.to_csv(self.csv)
        elif self.csv:
            write_csv(self.csv, rows, columns)

    def give(self, rows: Sequence[Row], *title: str) -> None:
        """A result that is one table: its text, JSON and CSV have the same rows."""
        self.write(rows)
        self.show([*title, rows], lambda: rows)


@dataclass(frozen=True)
class StyleFlags:
    """Each flag here and in `CourseFlags` is the argument of `plot` with the same name."""

    size: Annotated[
        str | None, _figure_option(help="In inches, 3.3x2.5; or 85x60mm, 9x6cm.", metavar="WxH")
    ] = None
    greyscale: Annotated[bool, _figure_option("--greyscale", help="Use no colour.")] = False

    def options(self) -> dict[str, Any]:
        options = {name: value for name, value in given(self).items() if name != "figure"}
        if self.size is not None:
            if not (size := _SIZE.fullmatch(self.size.lower())):
                raise WordfieldError(f'--size is such as 3.3x2.5 or 85x60mm, not "{self.size}".')
            options["size"] = tuple(round(float(size[k]) / _PER_INCH[size[3]], 4) for k in (1, 2))
        return options


@dataclass(frozen=True)
class FigureFlags(StyleFlags):
    """For a result that may be drawn as well. A mistake in them is met before the work."""

    figure: Annotated[Path | None, Option(help="Also draw a figure: .png, .svg or .pdf.")] = None

    def __post_init__(self) -> None:
        typed = {"no_" * (value is False) + name: True for name, value in self.options().items()}
        if self.figure:
            plots.check_figure_path(self.figure)
        else:
            refuse_idle("without --figure", **typed)

    def draw(self, plot: Callable[..., object]) -> None:
        if self.figure:
            plot(self.figure, **self.options())


@dataclass(frozen=True)
class CourseFlags(FigureFlags):
    """Those of a trend or of frequencies."""

    measure: Annotated[
        Literal["share", "rate"] | None, _figure_option(help="Draw only this panel.")
    ] = None
    title: Annotated[str | None, _figure_option(help='The heading; "" for none.')] = None
    xlabel: Annotated[str | None, _figure_option(help="The title of the periods' axis.")] = None
    ylabel: Annotated[
        list[str] | None, _figure_option(help="The title of the values' axis. Repeat it for both.")
    ] = None
    bands: Annotated[bool, _figure_option(help="Draw the 95% intervals.")] = True
