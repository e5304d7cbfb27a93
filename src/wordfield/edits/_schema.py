"""The text of an edits file, and its schema: see docs/editing.md."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct
from xxhash import xxh3_64_hexdigest

from .._errors import WordfieldError, some
from ..senses import MOST_SENSES
from ._records import Json, unpacked

Key = tuple[str, str]  # a section, and a name in it
Work = dict[Key, Json | None]  # None marks a deletion, which a model may still hold.

LETTER = re.compile("[a-z]{1,3}")

_OPENING, _VERSION = "wordfield edits", 2
_ONE_A_LINE = "aside", "unfitted", "tagged", "phrases", "rows", "passages", "marks"
_ON_ONE_LINE = "substitutes", "columns", "lines", "by"
_on_one_line = json.JSONEncoder(ensure_ascii=False).encode

_Name = Annotated[str, Meta(pattern=r"\S")]


class Schema(Struct, forbid_unknown_fields=True):
    """A record is checked against one of these, and stays a plain dict."""


class Anchor(Schema):
    text: str
    book: str = ""
    copy: tuple[int, int, int] = (1, 1, 1)
    sense: str = ""
    name: str = ""


class _Sense(Schema):
    key: str
    name: _Name = ""
    substitutes: tuple[str, ...] = ()
    described: str = ""  # Only edits format 1 has this and `phrases`.
    phrases: tuple[dict[Literal["before", "after"], str], ...] = ()
    examples: tuple[str, ...] = ()
    tagged: tuple[Anchor, ...] = ()


class _Word(Schema):
    """Without `senses`, the word has the machine's."""

    next: Annotated[str, Meta(pattern=rf"^{LETTER.pattern}\Z")]
    senses: Annotated[tuple[_Sense, ...], Meta(min_length=1, max_length=MOST_SENSES)] = ()
    origin: Literal["found", "edited", "taught"] = "edited"
    encoder: str = ""
    fingerprint: str = ""
    aside: tuple[Anchor, ...] = ()
    unfitted: tuple[Anchor, ...] = ()
    computed: str | None = None

    def __post_init__(self) -> None:
        if not self.senses and (self.computed or self.aside or self.unfitted):
            raise ValueError('"senses" is missing')
        names = [name for sense in self.senses for name in (sense.key, sense.name) if name]
        if twice := [name for name in names if names.count(name) > 1]:
            raise ValueError(f'"{twice[0]}" stands for two senses')
        if self.computed is not None:
            unpacked(self.computed)


class _Drawn(Anchor, kw_only=True):
    """`tag` and `answer` are keys of the audit's list of senses that `senses` names."""

    weight: Annotated[float, Meta(gt=0)]
    senses: str
    tag: str
    answer: str = ""


class _Offered(Schema):
    key: str
    label: str
    marks: list[Anchor]


class _Design(Schema):
    count: int = 0
    seed: int = 0
    sense: str = ""
    by: str = ""
    bin: int | str = ""
    books: tuple[str, ...] = ()
    where: str = ""


class _Audit(Schema):
    word: str
    auditor: str
    design: _Design
    senses: dict[str, list[_Offered]]
    tagged: list[Anchor]
    passages: Annotated[list[_Drawn], Meta(min_length=1)]

    def __post_init__(self) -> None:
        for one in self.passages:
            keys = [sense.key for sense in self.senses.get(one.senses, ())]
            if one.tag not in keys or one.answer not in ("", "no", "none", *keys):
                raise ValueError(f'"{one.text}" has a tag or an answer that is no sense')


class _Table(Schema):
    columns: list[str]
    rows: list[list[str]]
    key: str = ""
    lines: tuple[int, ...] = ()

    def __post_init__(self) -> None:
        if any(len(row) != len(self.columns) for row in self.rows):
            raise ValueError("a row does not have a cell for each column")
        if len(self.lines) not in (0, len(self.rows)):
            raise ValueError('"lines" does not have a number for each row')


class _View(Schema):
    by: tuple[str, ...] = ()
    bin: str = ""
    where: str = ""


# Each section's schema, and what a message calls one of its records.
SECTIONS: dict[str, tuple[Any, str]] = {
    "words": (_Word, '"{}"'),
    "audits": (_Audit, 'the audit "{}"'),
    "tables": (_Table, 'the table "{}"'),
    "views": (_View, "the grouping"),
    "drafts": (dict[str, str], 'the draft for "{}"'),
    "taken": (dict[str, str], "what was taken"),
}
RESULTS = "words", "audits", "tables"  # the sections on which results depend


def listed(keys: Iterable[Key]) -> str:
    return some([SECTIONS[section][1].format(name) for section, name in keys])


def revision_of(record: object) -> str:
    return xxh3_64_hexdigest(json.dumps(record, sort_keys=True).encode()) if record else ""


def content_hash(record: Json | None) -> str:
    """A record's hash without its count of letters, which an undo does not take back."""
    return revision_of({name: value for name, value in (record or {}).items() if name != "next"})


def to_document(work: Work) -> Json:
    sections: dict[str, Json] = {section: {} for section in SECTIONS}
    for (section, name), record in work.items():
        sections[section][name] = record
    sections["words"] = dict(sorted(sections["words"].items()))
    return {_OPENING: _VERSION} | {k: v for k, v in sections.items() if v or k == "words"}


def from_document(document: Mapping[str, Any], where: object, known: Work | None = None) -> Work:
    """Records that are among those `known` are not checked again.

    Format 1 is format 2 with no section but the words. A model of format 2 holds the bare words.
    """
    sections: Json = dict(document) if _is_document(document) else {"words": document}
    if sections.pop(_OPENING, 1) > _VERSION:
        raise WordfieldError(f"{where} was written by a newer wordfield. Upgrade wordfield.")
    work: Work = {}
    for section, records in ({"words": None} | sections).items():
        if section not in SECTIONS or not isinstance(records, dict):
            raise damaged(where, f'"{section}" is missing, or is no section')
        work |= {(section, name): record for name, record in records.items()}
    for key, record in work.items():
        if record != (known or {}).get(key, ()) and (fault := fault_in(key, record)):
            raise damaged(where, fault)
    return work


def _is_document(value: object) -> bool:
    return isinstance(value, dict) and isinstance(value.get(_OPENING), int)


def fault_in(key: Key, record: Json | None) -> str | None:
    section, name = key
    if record is None and section != "words":
        return None
    try:
        checked = msgspec.convert(record, SECTIONS[section][0])
        for sense in checked.senses if section == "words" else ():
            query, _, letter = sense.key.rpartition("/")
            if query != name or not LETTER.fullmatch(letter):
                raise ValueError(f'"{sense.key}" is not its key')
    except (msgspec.ValidationError, ValueError) as error:
        return f'in "{name}" among the {section}: {error}'
    return None


def written(document: Mapping[str, Any]) -> bytes:
    """With a line for each of the user's tags, so that a diff shows which have changed."""
    return (_indented(document, "\n") + "\n").encode(errors="backslashreplace")


def _indented(value: Any, margin: str, name: str = "") -> str:
    inner = margin + "  "
    if value and isinstance(value, dict):
        parts = (f"{_on_one_line(k)}: {_indented(v, inner, k)}" for k, v in value.items())
        return "{" + inner + f",{inner}".join(parts) + margin + "}"
    if value and isinstance(value, list) and name not in _ON_ONE_LINE:
        parts = (_on_one_line(v) if name in _ONE_A_LINE else _indented(v, inner) for v in value)
        return "[" + inner + f",{inner}".join(parts) + margin + "]"
    return _on_one_line(value)


def parsed(data: bytes, where: object, known: Work) -> Work:
    try:
        document = json.loads(data, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as error:
        merging = re.search(rb"^<{7} ", data, re.MULTILINE)
        fault = "it has an unresolved merge conflict" if merging else f"it is not JSON ({error})"
        raise damaged(where, fault) from error
    if not _is_document(document):
        raise damaged(where, f'it does not begin with "{_OPENING}"')
    return from_document(document, where, known)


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
