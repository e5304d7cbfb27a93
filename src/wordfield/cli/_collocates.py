"""`wordfield collocates`: the words that stand near a query or a sense."""

from dataclasses import replace
from itertools import chain, groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from .._tables import write_csv
from ._books import Books
from ._concordance import QUERY_HELP, Texts, opened
from ._output import (
    Json,
    csv_option,
    matched,
    refuse_idle,
    say,
    show_json,
    show_lists,
)
from ._reading import ReadingFlags, with_reading
from ._trend import Unit

if TYPE_CHECKING:
    from ..analysis import Collocates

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
    from .. import analysis

    options: dict[str, Any] = {"books": books or None, "sort": sort.replace("-", "_")}
    options |= {"min_count": least, "topn": None if csv else top}
    if by is None:
        refuse_idle("without --by", unit=unit)
        if not books:
            reading.refuse_groups("without --books", "To set lists side by side, use --by COLUMN.")
    else:
        if not books and by not in ("group", "book"):
            refuse_idle("beside --by", group_by=reading.group_by)
        if not reading.group_by:
            options["bin"], reading = reading.bin, replace(reading, bin=None)
        options |= {"by": by, "unit": unit}
    texts = opened(path, reading)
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
