"""Results go to standard output; progress and notes go to standard error."""

import json
import math
import shutil
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import Any

from .._progress import Progress, Report
from .._tables import Row, Table, shown, write_csv

_SECONDS_BETWEEN_LOG_LINES = 10
_MOST_FORMS = 20
# Control characters in a book or a file name must not reach the terminal as commands.
_CONTROLS = {code: "\ufffd" for code in (*range(32), *range(127, 160)) if chr(code) not in "\n\t"}


def note(text: str) -> None:
    """Say something that is not a result."""
    print(text.translate(_CONTROLS), file=sys.stderr, flush=True)


def say(text: str = "") -> None:
    """Print a line of a result."""
    print(text.translate(_CONTROLS))


def counted(count: int, noun: str) -> str:
    """Such as "1 line" or "1,200 lines"."""
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def matched(query: str, forms: Mapping[str, int]) -> str:
    """How many hits a query has, and in which forms."""
    total = sum(forms.values())
    named = [f"{form} {count:,}" for form, count in islice(forms.items(), _MOST_FORMS)]
    if more := len(forms) - len(named):
        named.append(f"and {more:,} more (--json lists all)")
    found = f"{query}: {counted(total, 'hit')}"
    return (
        f"{found}."
        if set(forms) <= {query, query.rpartition("/")[0]}
        else f"{found}, as {', '.join(named)}."
    )


def show_json(value: object) -> None:
    """Print strict JSON: a number that does not exist is null.

    A table, or an iterator of rows, is printed a row to a line as it is read.
    """
    sys.stdout.writelines(_json(value, "\n"))
    print()


def _json(value: Any, indent: str) -> Iterator[str]:
    inner, encode = indent + "  ", json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode
    if isinstance(value, Table | Iterator):
        rows = value.records() if isinstance(value, Table) else value
        brackets, items = "[]", (chain([encode(_plain(row))]) for row in rows)
    elif isinstance(value, dict):
        pairs = value.items()
        brackets, items = "{}", (chain([f"{encode(str(k))}: "], _json(v, inner)) for k, v in pairs)
    elif isinstance(value, list | tuple):
        brackets, items = "[]", (chain(_json(item, inner)) for item in value)
    else:
        yield encode(_plain(value))
        return
    yield brackets[0]
    comma = ""
    for item in items:
        yield comma + inner
        yield from item
        comma = ","
    yield indent * len(comma) + brackets[1]


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def show(
    rows: Sequence[Row], *, as_json: bool = False, csv: Path | None = None, title: str | None = None
) -> None:
    """Print rows as a table or as JSON, and write them to `csv` if that is given."""
    if csv is not None:
        write_csv(csv, rows)
    if as_json:
        show_json(rows)
        return
    if title:
        say(title)
    if rows:
        _print_table(_plain(rows))


def show_lists(lists: Sequence[tuple[str, Sequence[Row]]], scores: Mapping[str, str]) -> None:
    """Print titled lists of words side by side. `scores` gives the heading of each other column."""
    across = max(shutil.get_terminal_size((10_000, 0)).columns // (13 + 9 * len(scores)), 1)
    for start in range(0, len(lists), across):
        table: list[dict[str, object]] = [{} for _ in range(max(len(rows) for _, rows in lists))]
        for k, (title, rows) in enumerate(lists[start : start + across]):
            for cells, row in zip_longest(table, rows, fillvalue=dict[str, Any]()):
                # Trailing spaces keep the headings of the lists apart.
                headings = {"word": title, **scores}.items()
                cells |= {heading + " " * k: row.get(name) for name, heading in headings}
        show(table, title=" " * bool(start))


def _print_table(rows: list[dict[str, Any]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table as Grid
    from rich.text import Text

    table = Grid(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for name in rows[0]:
        numeric = any(type(row.get(name)) in (int, float) for row in rows)
        table.add_column(Text(_text(name)), justify="right" if numeric else "left", overflow="fold")
    for row in rows:
        table.add_row(*(Text(_text(row.get(name))) for name in rows[0]))
    # In a pipe or a file, each row stays on one line.
    console = Console(width=None if sys.stdout.isatty() else 10_000)
    with console.capture() as drawn:
        console.print(table)
    for line in drawn.get().split("\n")[:-1]:
        print(line.rstrip(" "))


def _text(value: object) -> str:
    if value is None:
        return "-"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return f"{value:,}"
    if isinstance(value, list):
        return ", ".join(map(_text, value))
    return shown(value).translate(_CONTROLS)


@contextmanager
def progress_bar() -> Iterator[Report]:
    """Show stage, loss and time left: as bars on a terminal, as occasional lines in a log."""
    if not sys.stderr.isatty():
        yield Log()
        return
    from rich import progress as rich
    from rich.console import Console

    columns = (
        rich.TextColumn("{task.description}", markup=False),
        rich.BarColumn(),
        rich.TaskProgressColumn(),
        rich.TextColumn("{task.fields[loss]}"),
        rich.TimeRemainingColumn(elapsed_when_finished=True),
    )
    console = Console(stderr=True)
    with rich.Progress(*columns, console=console, transient=True, redirect_stdout=False) as bars:
        tasks: dict[str, rich.TaskID] = {}

        def report(step: Progress) -> None:
            if step.stage not in tasks:
                tasks[step.stage] = bars.add_task(_text(step.stage), loss="")
            loss = "" if step.loss is None else f"loss {step.loss:.4f}"
            bars.update(tasks[step.stage], completed=step.done, total=step.total, loss=loss)

        yield report


class Log:
    """A line when a stage has run for `after` seconds, and another every few seconds."""

    def __init__(self, after: float = 0) -> None:
        self._after = after
        self._first: Progress | None = None
        self._began = 0.0
        self._said: float | None = None

    def __call__(self, step: Progress) -> None:
        now = time.monotonic()
        first = self._first
        if first is None or step.stage != first.stage or step.done < first.done:
            first = step
            self._first, self._began, self._said = first, now, None
        if self._said is None and now - self._began >= self._after:
            self._said = now
            note(step.stage + ("" if step.loss is None else f": loss {step.loss:.4f}"))
        elif (
            self._said is not None
            and now - self._said > _SECONDS_BETWEEN_LOG_LINES
            and step.done > first.done
        ):
            self._said = now
            left = (now - self._began) * (step.total - step.done) / (step.done - first.done)
            loss = "" if step.loss is None else f", loss {step.loss:.4f}"
            note(f"{step.stage}: {step.done / step.total:.0%}{loss}, {left:.0f} s left")
