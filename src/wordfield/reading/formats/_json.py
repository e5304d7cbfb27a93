"""JSON Lines, or one array of objects."""

import json
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from .._limits import UnreadableError
from .._table import HEAD_LINES, Row, Table, cell_text


def json_lines(lines: Iterable[str]) -> Table:
    """One object a line, or one array of objects. The first objects give the columns."""
    objects = _objects(lines)
    head = list(islice(objects, HEAD_LINES))
    columns = list(dict.fromkeys(key for _, entry in head for key in entry))
    rows = (
        Row(line, [_json_cell(e.get(key)) for key in columns]) for line, e in chain(head, objects)
    )
    return Table(columns, rows)


def _objects(lines: Iterable[str]) -> Iterator[tuple[int, dict[str, Any]]]:
    rest = iter(lines)
    for number, line in enumerate(rest, 1):
        if not line.strip():
            continue
        array = number == 1 and line.lstrip().startswith("[")
        try:
            value = json.loads("".join([line, *rest]) if array else line)
        except (ValueError, RecursionError) as error:
            raise UnreadableError(
                f"line {number:,} is not JSON ({error}). JSON Lines has one object on each line."
            ) from None
        for place, entry in enumerate(value if array else [value], number):
            if not isinstance(entry, dict):
                raise UnreadableError(f'entry {place:,} is not an object like {{"text": "..."}}.')
            yield place, entry


def _json_cell(value: object) -> str:
    """A list of strings is a text's words or sentences. Half an emoji cannot be stored."""
    text = " ".join(map(cell_text, value)) if isinstance(value, list) else cell_text(value)
    return text.encode(errors="replace").decode()
