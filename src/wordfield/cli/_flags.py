"""The flags that several commands share, and the refusal of one that would have no effect."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from .._errors import WordfieldError, needing
from .._tables import check_csv_path

if TYPE_CHECKING:
    from ..model import Words


def _checked_csv(path: Path | None) -> Path | None:
    """Someone who takes --csv for a switch, as --json is, has named their input here."""
    if path is not None:
        check_csv_path(path)
        if path.exists() and path.suffix.lower() != ".csv":
            raise WordfieldError(
                f"{path} exists and is not a .csv file. After --csv, name the file to write."
            )
    return path


def _checked_figure(path: Path | None) -> Path | None:
    if path is not None:
        from ..plots import check_figure_path

        check_figure_path(path)
    return path


def csv_option(help: str) -> Any:
    """The --csv flag, whose destination is checked before the command starts."""
    return typer.Option("--csv", help=help, callback=_checked_csv)


Json = Annotated[bool, typer.Option("--json", help="Print JSON in place of a table.")]
Csv = Annotated[Path | None, csv_option("Also write the table to this CSV file.")]
Seed = Annotated[int, typer.Option(min=0, help="The same seed gives the same result.")]
Threads = Annotated[int | None, typer.Option(min=1, help="Threads to use.", show_default="all")]
Figure = Annotated[
    Path | None,
    typer.Option(help="Also draw a figure: .png, .svg or .pdf.", callback=_checked_figure),
]
Fdr = Annotated[float, typer.Option(help="The false-discovery rate.")]
ModelPath = Annotated[Path, typer.Argument(metavar="MODEL", help="A file made by `build`.")]


QUERY_HELP = 'A word, "a phrase", bear|bore, bear*, {bear}, case:May, or a sense such as bank/b.'
Unit = Annotated[
    str | None,
    typer.Option(
        metavar="COLUMN",
        help="What counts as one piece of evidence: a column such as the author, or document.",
        show_default="chosen",
    ),
]
Within = Annotated[
    str | None,
    typer.Option(
        metavar="COLUMN", help="Compare like with like: inside each value, or each --bin, of it."
    ),
]
By = Annotated[
    str | None,
    typer.Option(
        metavar="COLUMN",
        help="The column of times or categories. --bin sets its periods.",
        show_default="the first of dates or years, or else the groups",
    ),
]


Books = Annotated[
    list[str] | None,
    typer.Option("--books", help="A book or group to use. Repeat it for more.", show_default="all"),
]


EncoderFlag = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help="What reads passages for their senses: auto, english, multilingual, counts, a name on "
        "the Hugging Face Hub (name@revision too), or a folder.",
    ),
]
WordsFlag = Annotated[
    str | None,
    typer.Option(
        "--words",
        metavar="N",
        help="Find the senses of the N most ambiguous words, of words with commas between, or of "
        "all. Those found before are always included.",
    ),
]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Read the passages on this Dask cluster.")
]


def words_of(typed: str | None) -> "Words | None":
    if typed is None or typed == "all":
        return None if typed is None else "all"
    return int(typed) if typed.isdecimal() else [word for word in typed.split(",") if word.strip()]


@contextmanager
def client_at(scheduler: str | None) -> Iterator[Any]:
    """None without an address."""
    if scheduler is None:
        yield None
        return
    with needing("cluster", "--scheduler"):
        from distributed import Client
        from distributed.comm.addressing import get_address_host_port
    try:
        # A Client that is given a malformed address hangs for 20 s when it is collected.
        get_address_host_port(scheduler)
        client = Client(scheduler, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise WordfieldError(
            f"No Dask scheduler answers at {scheduler} ({error}). Check the address."
        ) from None
    with client:
        yield client


def refuse_idle(when: str, remedy: str = "", /, **flags: object) -> None:
    """Call this where the `flags` would have no effect. One that has a true value is an error."""
    if idle := [f"--{name.replace('_', '-')}" for name, value in flags.items() if value]:
        verb = "have" if idle[1:] else "has"
        raise WordfieldError(f"{' and '.join(idle)} {verb} no effect {when}. {remedy}".rstrip())
