"""JSON Lines, an array of objects, a table as pandas writes it, or a Telegram or Messenger chat."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import Any

from .._limits import COLUMNS, DEPTH, PARSED, UnreadableError
from ._tables import HEAD_LINES, RawTable, Row, cell_text, names_any

_MESSENGER_NOTICE = re.compile(
    r".{1,60} sent (?:an attachment|a (?:photo|video|sticker|GIF|voice message|live location))\."
    r"|(?:.{1,60} r|R)eacted \S+ to your message ?|Liked a message"
    r"|You are now connected on Messenger\.?"
)


def json_table(lines: Iterator[str], wanted: Sequence[str]) -> RawTable:
    """The table's columns grow as later objects bring new ones."""
    columns: list[str] = []

    def rows() -> Iterator[Row]:
        known: set[str] = set()
        for line, entry in _entries(lines, wanted):
            if not isinstance(entry, dict):
                raise UnreadableError(f'entry {line:,} is not an object like {{"text": "..."}}.')
            cells = dict(_cells(_as_message(entry), "", 1))
            columns.extend(key for key in cells if key not in known)
            known.update(cells)
            COLUMNS.check(len(columns))
            yield Row(line, [cells.get(key, "") for key in columns])

    rest = rows()
    head = list(islice(rest, HEAD_LINES))
    padded = [Row(line, cells + [""] * (len(columns) - len(cells))) for line, cells in head]
    return RawTable(columns, chain(padded, rest))


def _entries(lines: Iterator[str], wanted: Sequence[str]) -> Iterable[tuple[int, Any]]:
    """Each with its line, or in a file that is one value, with its place."""
    filled = (entry for entry in enumerate(lines, 1) if entry[1].strip())
    if not (head := list(islice(filled, 2))):
        return []
    first, text = head[0]
    if len(head) > 1:
        with suppress(UnreadableError):
            _parsed(text, first)  # In JSON Lines the first is a whole value.
            return ((number, _parsed(line, number)) for number, line in chain(head, filled))
    parts, size = [text, *("\n" * (n - first - 1) + line for n, line in head[1:])], len(text)
    is_array = text.lstrip().startswith("[")  # Which may be of any size.
    for line in chain([""], lines):
        parts.append(line)
        size += len(line)
        if not is_array:
            PARSED.check(size)
    return enumerate(_rows(_parsed("".join(parts), first), wanted), 1)


def _parsed(text: str, line: int) -> Any:
    try:
        return json.loads(text)
    except RecursionError:
        DEPTH.check(DEPTH.most + 1)
    except ValueError as error:
        line += getattr(error, "lineno", 1) - 1 if text.count("\n") > 1 else 0
        raise UnreadableError(
            f"line {line:,} is not JSON ({getattr(error, 'msg', error)}). Give one object on each "
            "line, or one array of objects."
        ) from None


def _rows(value: Any, wanted: Sequence[str]) -> list[Any]:
    if not isinstance(value, dict):
        return value if isinstance(value, list) else [value]
    # Telegram's export of a whole account.
    chats = _objects(value.get("chats"), "list") + _objects(value.get("left_chats"), "list")
    if messages := [{"chat": c.get("name"), **m} for c in chats for m in _objects(c, "messages")]:
        return messages
    parts = list(value.values())
    if isinstance(value.get("columns"), list) and _all(list, value.get("data")):
        return [dict(zip(map(str, value["columns"]), row, strict=False)) for row in value["data"]]
    if _all(dict, parts):
        inner = list(dict.fromkeys(key for part in parts for key in part))
        signs = [(names_any(k, wanted), not "".join(k).isdigit(), -len(k)) for k in (value, inner)]
        if signs[0] >= signs[1]:  # Its keys are the columns.
            COLUMNS.check(len(value))
            value = {row: {name: cells.get(row) for name, cells in value.items()} for row in inner}
        named = not "".join(value).isdigit()
        return [({"index": key} if named else {}) | row for key, row in value.items()]
    lists = [part for part in parts if _all(dict, part)]
    if lists and not names_any(value, wanted):
        return max(lists, key=lambda rows: (any(names_any(row, wanted) for row in rows), len(rows)))
    if _all(list, parts) and len(set(map(len, parts))) == 1:
        return [dict(zip(value, row, strict=True)) for row in zip(*parts, strict=True)]
    return [value]


def _all(kind: type, items: Any) -> bool:
    return isinstance(items, list) and bool(items) and all(isinstance(i, kind) for i in items)


def _objects(holder: Any, key: str) -> list[dict[str, Any]]:
    items = holder.get(key) if isinstance(holder, dict) else None
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def _cells(entry: dict[str, Any], prefix: str, depth: int) -> Iterator[tuple[str, str]]:
    """An object within gives columns such as user.name. A list is a text's words or sentences."""
    DEPTH.check(depth)
    for key, value in entry.items():
        if isinstance(value, dict):
            yield from _cells(value, f"{prefix}{key}.", depth + 1)
        else:
            text = " ".join(map(cell_text, value)) if isinstance(value, list) else cell_text(value)
            yield cell_text(prefix + key), text


def _as_message(entry: dict[str, Any]) -> dict[str, Any]:
    """A JSON object that is a message of Telegram or Messenger, made plain. Any other, as it is."""
    if "timestamp_ms" in entry and "sender_name" in entry:
        entry = {key: _unescaped(value) for key, value in entry.items()}
        key, speaker, time = "content", entry["sender_name"], entry["timestamp_ms"]
    elif "timestamp" in entry and "senderName" in entry and "text" in entry:  # An encrypted chat.
        key, speaker, time = "text", entry["senderName"], entry["timestamp"]
    elif entry.get("type") in ("message", "service") and "date" in entry and "text" in entry:
        key, speaker, time = "text", entry.get("from") or entry.get("actor"), entry["date"]
    else:
        return entry
    text = entry.get(key) or ""
    if isinstance(text, list):  # Styled text and links are objects among the strings.
        text = "".join(str(p.get("text", "") if isinstance(p, dict) else p) for p in text)
    notice = any(map(entry.get, ("is_unsent", "isUnsent", "call_duration", "missed")))
    if notice or entry.get("type") in ("Call", "Subscribe", "Unsubscribe", "placeholder"):
        text = ""
    others = {name: value for name, value in entry.items() if not isinstance(value, list | dict)}
    said = "" if key == "content" and _MESSENGER_NOTICE.fullmatch(str(text)) else text
    return {"speaker": speaker, "date": time, **others, key: said}


def _unescaped(value: Any) -> Any:
    """Facebook escapes each byte of UTF-8 as a character of its own."""
    with suppress(AttributeError, UnicodeError):
        return value.encode("latin-1").decode()
    return value
