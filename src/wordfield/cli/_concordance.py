"""`wordfield concordance` and `collocates`: the hits of a query, and the words near them."""

import shutil
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, groupby, islice, zip_longest
from operator import itemgetter
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from .. import analysis
from .._errors import counted
from .._tables import Row, attributes
from ._flags import QUERY_HELP, BooksFlag, Seed, TableOutput, Unit, refuse_idle
from ._output import Printout, matched, note, print_text, stream_json
from ._reading import ReadingFlags

Texts = Annotated[Path, Argument(metavar="MODEL", help="A model; or texts, which have no senses.")]

_DETAILS, _LONGEST_DETAIL = 2, 30
_MEASURED = 256  # lines, which set the widths of the columns
_SCORES = {"count": "count", "log_dice": "logDice", "log_likelihood": "G²"}


def concordance(
    out: TableOutput,
    reading: ReadingFlags,
    path: Texts,
    query: Annotated[str, Argument(help=QUERY_HELP)],
    sort: Annotated[str, Option(help="place, left, right or confidence.")] = "place",
    context: Annotated[
        str, Option(help="The words on each side; or sentence, or paragraph.")
    ] = "12",
    sample: Annotated[
        int | None, Option(min=1, help="Draw only this many hits, at random.")
    ] = None,
    senses: Annotated[
        bool | None,
        Option(help="Tag the lines with their senses.", show_default="if that is quick"),
    ] = None,
    books: BooksFlag = None,
    seed: Seed = 0,
) -> None:
    """List the hits of a query or a sense, aligned on the word."""
    if sample is None:
        refuse_idle("without --sample", seed=seed)
    if not (books or out.csv or out.json):
        refuse_idle("without --books, --csv or --json", group_by=reading.group_by, bin=reading.bin)
    texts = reading.model([path]) or reading.corpus([path])
    width: Any = int(context) if context.isdecimal() else context
    lines = analysis.concordance(
        texts, query, sort=sort, books=books, sample=sample, seed=seed, context=width, senses=senses
    )
    out.write(lines)
    if out.csv:
        note(f"Wrote {counted(len(lines), 'line')} to {out.csv}.")
    tagged = lines.tags_ready or senses is not None or out.csv is not None or sort == "confidence"
    if out.json:
        stream_json(attributes(lines, "query", "total", "forms"), "lines", lines.records())
    else:
        print_text(_lines_text(lines, tagged, seed, aligned=isinstance(width, int)))


def _lines_text(lines: "analysis.Concordance", tagged: bool, seed: int, aligned: bool) -> Printout:
    drawn = f" A sample of {len(lines):,}, with seed {seed}." * (len(lines) < lines.total)
    yield matched(lines.query, lines.forms) + drawn
    rows = ((_place(x), _tag(x) if tagged else "", x.before, x.word, x.after) for x in lines)
    if aligned:
        yield from _aligned(rows)
    else:
        for place, tag, before, word, after in rows:
            yield f"\n{place}  {tag}".rstrip() + f"\n{before}[{word}]{after}"
    if not tagged and lines:
        note("With --senses, the senses of the word are found and the lines are tagged.")


def _place(line: "analysis.Line") -> str:
    """Its position, for `retag`; its citation; and a few short values of its other metadata."""
    values = dict.fromkeys(str(value) for value in line.metadata.values() if value is not None)
    told, place = f"{line.citation} {line.book}", f"{line.position}  {line.citation}"
    details = [value for value in values if value not in told and len(value) <= _LONGEST_DETAIL]
    return f"{place} ({', '.join(details[:_DETAILS])})" if details else place


def _tag(line: "analysis.Line") -> str:
    if line.tagged_by == "user":
        return f"{line.sense} user" if line.sense else "set aside"
    return f"{line.sense} {line.confidence:.2f}" if line.sense else ""


def _aligned(rows: Iterator[Sequence[str]]) -> Printout:
    """On a terminal the context is cut to fit. In a pipe or a file it is whole."""
    from rich.cells import cell_len, set_cell_size

    first = list(islice(rows, _MEASURED))
    place, tag, left, word, _ = (max((cell_len(r[k]) for r in first), default=0) for k in range(5))
    room = shutil.get_terminal_size().columns - place - tag - word - 5
    apart = sys.stdout.isatty() and room < 40  # Long citations then have lines of their own.
    place, room = (0, room + place) if apart else (place, room)
    side = max(room // 2, 20) if sys.stdout.isatty() else None
    for where, sense, before, hit, after in chain(first, rows):
        if side:
            before = set_cell_size(before[::-1], side)[::-1]
            after = set_cell_size(after, side + word - cell_len(hit))
        head = f"{where}\n  " if apart else where + " " * (place - cell_len(where) + 2)
        indent = " " * (tag - cell_len(sense)) + " " * (0 if side else left - cell_len(before))
        yield f"{head}{sense}  {indent}{before}{hit}{after}".rstrip()


def collocates(
    out: TableOutput,
    reading: ReadingFlags,
    path: Texts,
    queries: Annotated[
        list[str], Argument(metavar="QUERY...", help=f"{QUERY_HELP} Several stand side by side.")
    ],
    window: Annotated[int, Option(min=1, help="The words on each side.")] = 5,
    sort: Annotated[str, Option(help="log-dice, log-likelihood or count.")] = "log-dice",
    least: Annotated[int, Option(min=1, help="The times a word must stand in the windows.")] = 1,
    top: Annotated[int, Option(min=1, help="How many words to show.")] = 20,
    by: Annotated[
        str | None, Option(metavar="COLUMN", help="A list for each period (see --bin) or category.")
    ] = None,
    unit: Unit = None,
    books: BooksFlag = None,
) -> None:
    """Rank the words near a query or a sense, by logDice or log-likelihood."""
    sort = sort.replace("-", "_")
    options: dict[str, Any] = {"by": by, "unit": unit, "books": books, "sort": sort}
    options |= {"min_count": least, "topn": None if out.csv else top}
    if by is None:
        refuse_idle("without --by", unit=unit, bin=not reading.group_by and reading.bin)
        if not books:
            reading.refuse_groups("without --books", "To set lists side by side, use --by COLUMN.")
    elif not reading.group_by:
        options["bin"], reading = reading.bin, replace(reading, bin=None)
    elif not books and by not in ("group", "book"):
        refuse_idle("beside --by", group_by=reading.group_by)
    texts = reading.model([path]) or reading.corpus([path])
    lists = [analysis.collocates(texts, query, window, **options) for query in queries]
    names = ["query", "total", "forms", "method", *["totals", "gained", "lost"] * bool(by)]
    out.write(chain(*(found.records() for found in lists)), lists[0].columns)
    out.show(
        _periods_text(lists, top, sort) if by else _collocates_text(lists, top),
        lambda: [attributes(x, *names) | {"rows": _tops(x, top)} for x in lists],
    )


def _tops(found: "analysis.Collocates", top: int) -> list[Row]:
    """The first rows of each period, or of the whole."""
    periods = groupby(found.records(), lambda row: row.get("period"))
    return [row for _, rows in periods for row in islice(rows, top)]


def _collocates_text(lists: list["analysis.Collocates"], top: int) -> Printout:
    yield from (matched(found.query, found.forms) for found in lists)
    yield from _side_by_side([(f"near {x.query}", _tops(x, top)) for x in lists], _SCORES)


def _periods_text(lists: list["analysis.Collocates"], top: int, sort: str) -> Printout:
    for found in lists:
        yield matched(found.query, found.forms)
        tops = {name: [*rows] for name, rows in groupby(_tops(found, top), itemgetter("period"))}
        columns = [(f"{name} ({n:,})", tops.get(name, [])) for name, n in found.totals.items()]
        yield from _side_by_side(columns, {sort: _SCORES[sort]})
        yield "\nCollocates gained and lost. A * marks a change beyond chance, across the texts."
        for period in found.periods:
            for name, words in (("gained", found.gained[period]), ("lost", found.lost[period])):
                if marked := [word + "*" * (word in found.significant) for word in words[:top]]:
                    yield f"  {period} {name}: {', '.join(marked)}" + ", ..." * (len(words) > top)
        if not any([*found.gained.values(), *found.lost.values()]):
            yield "  None: no collocate differs clearly. Wider periods give more evidence."
        yield f"\n{found.method}"


def _side_by_side(lists: list[tuple[str, list[Row]]], scores: Mapping[str, str]) -> Printout:
    """Titled lists of words, as many across as fit. `scores` heads each list's other columns."""
    across = max(shutil.get_terminal_size((10_000, 0)).columns // (13 + 9 * len(scores)), 1)
    for start in range(0, len(lists), across):
        table: list[dict[str, object]] = [{} for _ in range(max(len(rows) for _, rows in lists))]
        for k, (title, rows) in enumerate(lists[start : start + across]):
            for cells, row in zip_longest(table, rows, fillvalue=dict[str, Any]()):
                # Trailing spaces keep the headings of the lists apart.
                headings = {"word": title, **scores}.items()
                cells |= {heading + " " * k: row.get(name) for name, heading in headings}
        if start:
            yield ""
        yield table
