"""`wordfield concordance`: every hit of a query or a sense, aligned on the word."""

import shutil
import sys
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ._books import Books
from ._output import (
    Csv,
    Json,
    Seed,
    counted,
    matched,
    note,
    progress_bar,
    refuse_idle,
    say,
    show_json,
)
from ._reading import ReadingFlags, with_reading

if TYPE_CHECKING:
    from ..analysis import Line
    from ..corpus import Corpus
    from ..model import Model

Texts = Annotated[
    Path, typer.Argument(metavar="MODEL", help="A model; or a file or folder, which has no senses.")
]
QUERY_HELP = 'A word, "a phrase", bear|bore, bear*, {bear}, case:May, or a sense such as bank/b.'

_DETAILS, _LONGEST_DETAIL = 2, 30
_MEASURED = 256  # lines, which set the widths of the columns


def opened(path: Path, reading: ReadingFlags) -> "Model | Corpus":
    """The model at a path, or else the texts there."""
    if model := reading.model([path]):
        return model
    with progress_bar() as progress:
        return reading.corpus([path], progress)


@with_reading
def concordance(
    path: Texts,
    query: Annotated[str, typer.Argument(help=QUERY_HELP)],
    sort: Annotated[str, typer.Option(help="place, left, right or confidence.")] = "place",
    context: Annotated[
        str, typer.Option(help="The words on each side; or sentence, or paragraph.")
    ] = "12",
    sample: Annotated[
        int | None, typer.Option(min=1, help="Draw this many hits at random.", show_default="all")
    ] = None,
    senses: Annotated[
        bool | None,
        typer.Option(help="Tag the lines with their senses.", show_default="if that is quick"),
    ] = None,
    books: Books = None,
    seed: Seed = 0,
    as_json: Json = False,
    csv: Csv = None,
    *,
    reading: ReadingFlags,
) -> None:
    """List the hits of a query or a sense, aligned on the word."""
    from .. import analysis

    if sample is None:
        refuse_idle("without --sample", seed=seed)
    if not (books or csv or as_json):
        refuse_idle("without --books, --csv or --json", group_by=reading.group_by, bin=reading.bin)
    width: Any = int(context) if context.isdecimal() else context
    options: dict[str, Any] = {"sort": sort, "sample": sample, "seed": seed, "context": width}
    options |= {"books": books or None, "senses": senses}
    lines = analysis.concordance(opened(path, reading), query, **options)
    if csv is not None:
        lines.to_csv(csv)
        note(f"Wrote {counted(len(lines), 'line')} to {csv}.")
    if as_json:
        show_json(
            {"query": lines.query, "total": lines.total, "forms": lines.forms, "lines": lines}
        )
        return
    drawn = f" A sample of {len(lines):,}, with seed {seed}." * (len(lines) < lines.total)
    say(matched(lines.query, lines.forms) + drawn)
    tagged = lines.tags_ready or senses is not None or csv is not None or sort == "confidence"
    rows = ((_place(x), _tag(x) if tagged else "", x.before, x.word, x.after) for x in lines)
    if isinstance(width, int):
        _show_aligned(rows)
    else:
        for place, tag, before, word, after in rows:
            say(f"\n{place}  {tag}".rstrip())
            say(f"{before}[{word}]{after}")
    if not tagged and lines:
        note("With --senses, the senses of the word are found and the lines are tagged.")


def _place(line: "Line") -> str:
    """Its position, for `retag`; its citation; and a few short values of its other metadata."""
    values = dict.fromkeys(str(value) for value in line.metadata.values() if value is not None)
    told = f"{line.citation} {line.book}"
    details = [value for value in values if value not in told and len(value) <= _LONGEST_DETAIL]
    return f"{line.position}  {line.citation}" + f" ({', '.join(details[:_DETAILS])})" * bool(
        details
    )


def _tag(line: "Line") -> str:
    if line.tagged_by == "user":
        return f"{line.sense} user" if line.sense else "set aside"
    return f"{line.sense} {line.confidence:.2f}" if line.sense else ""


def _show_aligned(rows: Iterator[Sequence[str]]) -> None:
    """On a terminal the context is cut to fit. In a pipe or a file it is whole."""
    from rich.cells import cell_len, set_cell_size

    first = list(islice(rows, _MEASURED))
    place, tag, left, word, _ = (max((cell_len(r[k]) for r in first), default=0) for k in range(5))
    room = shutil.get_terminal_size().columns - place - tag - word - 5
    apart = sys.stdout.isatty() and room < 40  # Long citations then have lines of their own.
    place, room = (0, room + place) if apart else (place, room)
    side = max(room // 2, 20) if sys.stdout.isatty() else None
    for where, sense, before, hit, after in chain(first, rows):
        if apart:
            say(where)
            where = ""
        if side:
            before = set_cell_size(before[::-1], side)[::-1]
            after = set_cell_size(after, side + word - cell_len(hit))
        head = where + " " * (place - cell_len(where) + 2) + sense + " " * (tag - cell_len(sense))
        indent = " " * (0 if side else left - cell_len(before))
        say(f"{head}  {indent}{before}{hit}{after}".rstrip())
