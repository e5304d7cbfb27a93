"""`wordfield concordance` and `collocates`: the hits of a query, and the words near them."""

import shutil
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, groupby, islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from .. import analysis
from .._tables import write_csv
from ._flags import QUERY_HELP, Books, Csv, Json, Seed, Unit, csv_option, refuse_idle
from ._output import counted, matched, note, progress_bar, say, show_json, show_lists
from ._reading import ReadingFlags, with_reading

if TYPE_CHECKING:
    from ..analysis import Collocates, Line
    from ..corpus import Corpus
    from ..model import Model

Texts = Annotated[
    Path, typer.Argument(metavar="MODEL", help="A model; or a file or folder, which has no senses.")
]

_DETAILS, _LONGEST_DETAIL = 2, 30
_MEASURED = 256  # lines, which set the widths of the columns


def _model_or_corpus(path: Path, reading: ReadingFlags) -> "Model | Corpus":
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
    if sample is None:
        refuse_idle("without --sample", seed=seed)
    if not (books or csv or as_json):
        refuse_idle("without --books, --csv or --json", group_by=reading.group_by, bin=reading.bin)
    width: Any = int(context) if context.isdecimal() else context
    options: dict[str, Any] = {"sort": sort, "sample": sample, "seed": seed, "context": width}
    options |= {"books": books or None, "senses": senses}
    lines = analysis.concordance(_model_or_corpus(path, reading), query, **options)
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


_SCORES = {"count": "count", "log_dice": "logDice", "log_likelihood": "G²"}


@with_reading
def collocates(
    path: Texts,
    queries: Annotated[
        list[str],
        typer.Argument(metavar="QUERY...", help=f"{QUERY_HELP} Several stand side by side."),
    ],
    window: Annotated[int, typer.Option(min=1, help="The words on each side.")] = 5,
    sort: Annotated[str, typer.Option(help="log-dice, log-likelihood or count.")] = "log-dice",
    least: Annotated[
        int, typer.Option(min=1, help="The times that a word must stand in the windows.")
    ] = 1,
    top: Annotated[int, typer.Option(min=1, help="How many words to show.")] = 20,
    by: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help="A list for each period (see --bin) or category."),
    ] = None,
    unit: Unit = None,
    books: Books = None,
    as_json: Json = False,
    csv: Annotated[Path | None, csv_option("Also write every collocate to this CSV file.")] = None,
    *,
    reading: ReadingFlags,
) -> None:
    """Rank the words near a query or a sense, by logDice or log-likelihood."""
    options: dict[str, Any] = {"books": books or None, "sort": sort.replace("-", "_")}
    options |= {"min_count": least, "topn": None if csv else top}
    if by is None:
        refuse_idle("without --by", unit=unit, bin=not reading.group_by and reading.bin)
        if not books:
            reading.refuse_groups("without --books", "To set lists side by side, use --by COLUMN.")
    else:
        if not books and by not in ("group", "book"):
            refuse_idle("beside --by", group_by=reading.group_by)
        if not reading.group_by:
            options["bin"], reading = reading.bin, replace(reading, bin=None)
        options |= {"by": by, "unit": unit}
    texts = _model_or_corpus(path, reading)
    lists = [analysis.collocates(texts, query, window, **options) for query in queries]
    if csv is not None:
        write_csv(csv, chain(*(found.records() for found in lists)), lists[0].columns)
    if as_json:
        show_json([_as_json(found, top, periods=bool(by)) for found in lists])
    elif by:
        for found in lists:
            _show_periods(found, top, options["sort"])
    else:
        for found in lists:
            say(matched(found.query, found.forms))
        columns = [(f"near {found.query}", _tops(found, top).get(None, [])) for found in lists]
        show_lists(columns, _SCORES)


def _tops(found: "Collocates", top: int) -> dict[str | None, list[dict[str, Any]]]:
    """The first rows of each period, or under None those of the whole."""
    periods = groupby(found.records(), lambda row: row.get("period"))
    return {period: list(rows)[:top] for period, rows in periods}


def _as_json(found: "Collocates", top: int, periods: bool) -> dict[str, Any]:
    names = ["query", "total", "forms", "method", *["totals", "gained", "lost"] * periods]
    return {name: getattr(found, name) for name in names} | {
        "rows": chain(*_tops(found, top).values())
    }


def _show_periods(found: "Collocates", top: int, sort: str) -> None:
    say(matched(found.query, found.forms))
    tops = _tops(found, top)
    lists = [(f"{name} ({hits:,})", tops.get(name, [])) for name, hits in found.totals.items()]
    show_lists(lists, {sort: _SCORES[sort]})
    say("\nCollocates gained and lost. A * marks a change beyond chance, across the texts.")
    for period in found.periods:
        for name, words in (("gained", found.gained[period]), ("lost", found.lost[period])):
            if words:
                marked = [word + "*" * (word in found.significant) for word in words[:top]]
                say(f"  {period} {name}: {', '.join(marked)}" + ", ..." * (len(words) > top))
    if not any([*found.gained.values(), *found.lost.values()]):
        say("  None: no collocate differs clearly. Wider periods give more evidence.")
    say(f"\n{found.method}")
