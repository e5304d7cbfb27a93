"""Results go to standard output, as text or JSON; progress and notes go to standard error."""

import json
import math
import sys
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Any

from .._errors import counted
from .._progress import Progress, Report
from .._tables import Row, record_of, shown

Printout = Iterable[str | Sequence[Row]]  # a result for people to read: its lines and its tables

_SECONDS_BETWEEN_LOG_LINES = 10
_MOST_FORMS = 20
# Control characters in a book or a file name must not reach the terminal as commands.
CONTROLS = {code: "\ufffd" for code in (*range(32), *range(127, 160)) if chr(code) not in "\n\t"}


def note(text: str) -> None:
    """Say something that is not a result."""
    print(text.translate(CONTROLS), file=sys.stderr, flush=True)


def matched(query: str, forms: Mapping[str, int]) -> str:
    """How many hits a query has, and in which forms."""
    hits = f"{query}: {counted(sum(forms.values()), 'hit')}"
    if set(forms) <= {query, query.rpartition("/")[0]}:
        return f"{hits}."
    named = [f"{form} {count:,}" for form, count in islice(forms.items(), _MOST_FORMS)]
    if more := len(forms) - len(named):
        named.append(f"and {more:,} more (--json lists all)")
    return f"{hits}, as {', '.join(named)}."


def print_text(text: Printout) -> None:
    for part in text:
        if isinstance(part, str):
            print(part.translate(CONTROLS))
        elif part:
            _print_table(_plain(part))


def _print_table(rows: list[dict[str, Any]]) -> None:
    import rich.box
    import rich.console
    import rich.table

    table = rich.table.Table(box=rich.box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for name in rows[0]:
        numeric = any(type(row.get(name)) in (int, float) for row in rows)
        table.add_column(_cell(name), justify="right" if numeric else "left", overflow="fold")
    for row in rows:
        table.add_row(*(_cell(row.get(name)) for name in rows[0]))
    width = None if sys.stdout.isatty() else 10_000  # In a pipe, each row stays on one line.
    console = rich.console.Console(width=width, markup=False, emoji=False)
    with console.capture() as drawn:
        console.print(table)
    for line in drawn.get().split("\n")[:-1]:
        print(line.rstrip(" "))


def _cell(value: object) -> str:
    if value is None:
        return "-"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return f"{value:,}"
    if isinstance(value, list):
        return ", ".join(map(_cell, value))
    return shown(value).translate(CONTROLS)


def print_json(value: object) -> None:
    """Print strict JSON: a number that does not exist is null. A row goes by its columns."""
    print(_json(value, indent=2))


def stream_json(head: Row, name: str, rows: Iterable[object]) -> None:
    """The `head` with one more entry, whose rows are printed one to a line as they are read."""
    print(_json({**head, name: []}).removesuffix("]}"), end="")
    sys.stdout.writelines(f"{',' if k else ''}\n  {_json(row)}" for k, row in enumerate(rows))
    print("\n]}")


def _json(value: object, indent: int | None = None) -> str:
    return json.dumps(
        _plain(value), ensure_ascii=False, indent=indent, default=lambda row: _plain(record_of(row))
    )


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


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
                tasks[step.stage] = bars.add_task(_cell(step.stage), loss="")
            loss = "" if step.loss is None else f"loss {step.loss:.4f}"
            bars.update(tasks[step.stage], completed=step.done, total=step.total, loss=loss)

        yield report


class Log:
    """A line when a stage has run for `after` seconds, and another every few seconds."""

    def __init__(self, after: float = 0) -> None:
        self._after, self._first, self._began = after, Progress("", 0, 0), 0.0
        self._said: float | None = None

    def __call__(self, step: Progress) -> None:
        now = time.monotonic()
        if step.stage != self._first.stage or step.done < self._first.done:
            self._first, self._began, self._said = step, now, None
        elapsed, done = now - self._began, step.done - self._first.done
        loss = [] if step.loss is None else [f"loss {step.loss:.4f}"]
        if self._said is None and elapsed >= self._after:
            self._said = now
            note(": ".join([step.stage, *loss]))
        elif self._said is not None and now - self._said > _SECONDS_BETWEEN_LOG_LINES and done > 0:
            self._said, left = now, f"{elapsed * (step.total - step.done) / done:.0f} s left"
            note(", ".join([f"{step.stage}: {step.done / step.total:.0%}", *loss, left]))
