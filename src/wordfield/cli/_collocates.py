"""`wordfield collocates`: the words that stand near a query or a sense."""

from dataclasses import fields
from itertools import zip_longest
from pathlib import Path
from typing import Annotated, Any

import typer

from .._tables import write_csv
from ._books import Books
from ._concordance import QUERY_HELP, Texts, opened
from ._output import Json, csv_option, matched, say, show, show_json
from ._reading import ReadingFlags, with_reading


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
    books: Books = None,
    as_json: Json = False,
    csv: Annotated[Path | None, csv_option("Also write every collocate to this CSV file.")] = None,
    *,
    reading: ReadingFlags,
) -> None:
    """Rank the words near a query or a sense, by logDice or log-likelihood."""
    from .. import analysis

    texts = opened(path, reading)
    options: dict[str, Any] = {"books": books or None, "sort": sort.replace("-", "_")}
    options |= {"min_count": least, "topn": None if csv else top}
    lists = [analysis.collocates(texts, query, window, **options) for query in queries]
    if csv is not None:
        rows = ({"query": found.query} | vars(row) for found in lists for row in found)
        write_csv(csv, rows, ["query", *(column.name for column in fields(analysis.Collocate))])
    if as_json:
        heads = [
            {"query": found.query, "total": found.total, "forms": found.forms} for found in lists
        ]
        tops = ([vars(row) for row in found[:top]] for found in lists)
        show_json([head | {"rows": rows} for head, rows in zip(heads, tops, strict=True)])
        return
    for found in lists:
        say(matched(found.query, found.forms))
    table = []
    for rank in zip_longest(*(found[:top] for found in lists)):
        cells: dict[str, object] = {}
        for k, (found, row) in enumerate(zip(lists, rank, strict=True)):
            names = f"near {found.query}", "count", "logDice", "G²"
            values = (row.word, row.count, row.log_dice, row.log_likelihood) if row else [None] * 4
            # Trailing spaces keep the headings of the lists apart.
            cells |= {name + " " * k: value for name, value in zip(names, values, strict=True)}
        table.append(cells)
    show(table)
