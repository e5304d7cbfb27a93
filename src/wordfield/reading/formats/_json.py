"""JSON Lines, an array of objects, or a table in one of the layouts that pandas writes."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest
from typing import Any

from .._limits import DEEPEST_STRUCTURE, UnreadableError, check_columns, check_depth, check_parsed
from .._table import HEAD_LINES, RawTable, Row, cell_text, column_key
from ._chats import as_message, telegram_messages

Member = dict[str, Any]


def json_table(lines: Iterable[str], wanted: Sequence[str]) -> RawTable:
    """The table's columns grow as later objects bring new ones."""
    entries = ((line, dict(_cells(entry, "", 1))) for line, entry in _objects(lines, wanted))
    head = list(islice(entries, HEAD_LINES))
    known = dict.fromkeys(key for _, entry in head for key in entry)
    columns = list(known)

    def rows() -> Iterator[Row]:
        for line, entry in chain(head, entries):
            columns.extend(key for key in entry if key not in known)
            known.update(dict.fromkeys(entry))
            check_columns(len(columns))
            yield Row(line, [entry.get(key, "") for key in columns])

    return RawTable(columns, rows())


def _objects(lines: Iterable[str], wanted: Sequence[str]) -> Iterator[tuple[int, Member]]:
    """Each with its line, or in a file that is one value, with its place."""
    numbered = enumerate(lines, 1)
    filled = (entry for entry in numbered if entry[1].strip())
    head = list(islice(filled, 2))
    if not head:
        return
    first, text = head[0]
    entries: Iterable[tuple[int, Any]]
    if len(head) > 1 and _is_whole(text):
        entries = ((number, _parsed(line, number)) for number, line in chain(head, filled))
    else:
        parts, size = [text, *("\n" * (n - first - 1) + line for n, line in head[1:])], len(text)
        is_array = text.lstrip().startswith("[")  # Which may be of any size.
        for _, line in chain([(0, "")], numbered):
            if not is_array:
                check_parsed(size := size + len(line))
            parts.append(line)
        entries = enumerate(_rows(_parsed("".join(parts), first), wanted), 1)
    for place, entry in entries:
        if not isinstance(entry, dict):
            raise UnreadableError(f'entry {place:,} is not an object like {{"text": "..."}}.')
        yield place, as_message(entry)


def _is_whole(line: str) -> bool:
    try:
        _parsed(line, 1)
    except UnreadableError:
        return False
    return True


def _parsed(text: str, line: int) -> Any:
    try:
        return json.loads(text)
    except RecursionError:
        check_depth(DEEPEST_STRUCTURE + 1)
    except ValueError as error:
        line += getattr(error, "lineno", 1) - 1 if text.count("\n") > 1 else 0
        raise UnreadableError(
            f"line {line:,} is not JSON ({getattr(error, 'msg', error)}). Give one object on each "
            "line, or one array of objects."
        ) from None


def _rows(value: Any, wanted: Sequence[str]) -> list[Any]:
    if not isinstance(value, dict):
        return value if isinstance(value, list) else [value]
    if messages := telegram_messages(value):
        return messages
    names = set(map(column_key, wanted))

    def is_header(keys: Iterable[str]) -> bool:
        return not names.isdisjoint(map(column_key, keys))

    parts = list(value.values())
    if isinstance(value.get("columns"), list) and _all(list, value.get("data")):
        return [dict(zip(map(str, value["columns"]), row, strict=False)) for row in value["data"]]
    if _all(dict, parts):
        inner = list(dict.fromkeys(key for part in parts for key in part))
        signs = [(is_header(k), not "".join(k).isdigit(), -len(k)) for k in (list(value), inner)]
        if signs[0] >= signs[1]:  # Its keys are the columns.
            check_columns(len(value))
            value = {row: {name: cells.get(row) for name, cells in value.items()} for row in inner}
        named = not "".join(value).isdigit()
        return [({"index": key} if named else {}) | row for key, row in value.items()]
    records = [part for part in parts if _all(dict, part)]
    if records and not is_header(value):
        return max(records, key=lambda rows: (any(map(is_header, rows)), len(rows)))
    if _all(list, parts) and len(set(map(len, parts))) == 1:
        return [dict(zip(value, row, strict=True)) for row in zip_longest(*parts)]
    return [value]


def _all(kind: type, items: Any) -> bool:
    return isinstance(items, list) and bool(items) and all(isinstance(i, kind) for i in items)


def _cells(entry: Member, prefix: str, depth: int) -> Iterator[tuple[str, str]]:
    """An object within gives columns such as user.name. A list is a text's words or sentences."""
    check_depth(depth)
    for key, value in entry.items():
        if isinstance(value, dict):
            yield from _cells(value, f"{prefix}{key}.", depth + 1)
            continue
        text = " ".join(map(cell_text, value)) if isinstance(value, list) else cell_text(value)
        yield cell_text(prefix + key), text
