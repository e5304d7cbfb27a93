"""The text of an edits file: see docs/editing.md."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any

from xxhash import xxh3_64_hexdigest

from .._errors import WordfieldError
from ..senses._entry import MOST_SENSES
from ._computed import unpacked

Record = dict[str, Any]  # of a word. One without "senses" stands for the machine's.
Records = dict[str, Record]

LETTER = re.compile("[a-z]{1,3}")

_OPENING, _VERSION = "wordfield edits", 1
_OF_A_WORD = {"origin": str, "encoder": str, "fingerprint": str, "next": str, "computed": str}
_OF_A_WORD_LISTS = {"senses": dict, "aside": dict, "unfitted": dict}
_OF_A_SENSE = {"key": str, "name": str, "described": str}
_OF_A_SENSE_LISTS = {"phrases": dict, "examples": str, "tagged": dict}
_OF_AN_ANCHOR = {"text": str, "book": str, "sense": str, "name": str}
_OF_A_PHRASE = {"before": str, "after": str}
_ONE_A_LINE = "aside", "unfitted", "tagged", "phrases"
_on_one_line = json.JSONEncoder(ensure_ascii=False).encode


def revision_of(record: Mapping[str, Any] | None) -> str:
    return xxh3_64_hexdigest(json.dumps(record, sort_keys=True).encode()) if record else ""


def written(records: Records) -> bytes:
    """With a line for each of the user's tags, so that a diff shows which have changed."""
    text = _indented({_OPENING: _VERSION, "words": dict(sorted(records.items()))}, "\n")
    return f"{text}\n".encode(errors="backslashreplace")


def _indented(value: Any, margin: str, name: str = "") -> str:
    inner = margin + "  "
    parts: Iterable[str]
    if value and isinstance(value, dict):
        parts = (f"{_on_one_line(k)}: {_indented(v, inner, k)}" for k, v in value.items())
        return "{" + inner + f",{inner}".join(parts) + margin + "}"
    if value and isinstance(value, list):
        parts = (_on_one_line(v) if name in _ONE_A_LINE else _indented(v, inner) for v in value)
        return "[" + inner + f",{inner}".join(parts) + margin + "]"
    return _on_one_line(value)


def parsed(data: bytes, where: object, known: Records) -> Records:
    """Records that are the same as those `known` are not checked again."""
    try:
        whole = json.loads(data, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as error:
        merging = re.search(rb"^<{7} ", data, re.MULTILINE)
        fault = "it has an unresolved merge conflict" if merging else f"it is not JSON ({error})"
        raise damaged(where, fault) from error
    if not isinstance(whole, dict) or not isinstance(whole.get(_OPENING), int):
        raise damaged(where, f'it does not begin with "{_OPENING}"')
    if whole[_OPENING] > _VERSION:
        raise WordfieldError(f"{where} was written by a newer wordfield. Upgrade wordfield.")
    return checked(whole.get("words"), where, known)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """JSON would keep the last of two records of a word, and say nothing."""
    if len(whole := dict(pairs)) < len(pairs):
        names = [name for name, _ in pairs]
        raise ValueError(f'"{next(name for name in whole if names.count(name) > 1)}" stands twice')
    return whole


def damaged(where: object, fault: str) -> WordfieldError:
    return WordfieldError(
        f"The edits in {where} are damaged: {fault}. Mend the file, restore it, or move it away."
    )


def checked(records: Any, where: object, known: Records | None = None) -> Records:
    """The records, if each has the form that `to_record` gives."""
    if not isinstance(records, dict):
        raise damaged(where, '"words" is missing')
    for word, record in records.items():
        try:
            if not known or word not in known or known[word] != record:
                _check(word, record)
        except ValueError as error:
            raise damaged(where, f'in the record of "{word}", {error}') from error
    return records


def _require(sound: object, fault: str) -> None:
    if not sound:
        raise ValueError(fault)


def _check_parts(
    parts: Any, needed: str, kinds: Mapping[str, type], lists: Mapping[str, type]
) -> None:
    _require(isinstance(parts, dict) and needed in parts, f'"{needed}" is missing')
    for name, value in parts.items():
        _require(name in kinds or name in lists, f'"{name}" has no meaning')
        if name in kinds:
            _require(type(value) is kinds[name], f'"{name}" must be a text in quotes')
        else:
            is_list = isinstance(value, list) and all(type(x) is lists[name] for x in value)
            _require(is_list, f'"{name}" is not a list of the right kind')


def _check(word: str, record: Any) -> None:
    _check_parts(record, "next", _OF_A_WORD, _OF_A_WORD_LISTS)
    _require(LETTER.fullmatch(record["next"]), '"next" must be a letter')
    if list(record) == ["next"]:
        return
    senses, anchors = record.get("senses", []), record.get("aside", []) + record.get("unfitted", [])
    _require(0 < len(senses) <= MOST_SENSES, f'"senses" must list 1 to {MOST_SENSES} senses')
    origin = record.get("origin", "edited")
    _require(origin in ("found", "edited", "taught"), f'"{origin}" is no origin')
    for sense in senses:
        _check_parts(sense, "key", _OF_A_SENSE, _OF_A_SENSE_LISTS)
        query, _, letter = sense["key"].rpartition("/")
        _require(query == word and LETTER.fullmatch(letter), f'"{sense["key"]}" is not its key')
        for phrase in sense.get("phrases", []):
            _check_parts(phrase, "after" if "after" in phrase else "before", _OF_A_PHRASE, {})
        anchors += sense.get("tagged", [])
    names = [sense[part] for sense in senses for part in ("key", "name") if part in sense]
    _require(all(map(str.strip, names)), "a name is empty")
    for name in names:
        _require(names.count(name) == 1, f'"{name}" stands for two senses')
    for anchor in anchors:
        _check_parts(anchor, "text", _OF_AN_ANCHOR, {"copy": int})
        _require("copy" not in anchor or len(anchor["copy"]) == 3, '"copy" must have three numbers')
    if "computed" in record:
        unpacked(record["computed"])
