"""The choices that decide how files become tokens, their checks, and the log of each file."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from .._errors import WordfieldError, require_at_least
from ._tokenizer import RULES, Tokenizer

Bin = int | str | Iterable[int | float | str] | None

UNITS = ("year", "month", "day")
MAX_WORDS = 100_000
# (tokens, minimum count): a small corpus cannot afford to lose its rarer words.
_MIN_COUNTS = ((1_000_000, 10), (100_000, 5), (20_000, 3), (2_000, 2), (0, 1))
# Text that is not the author's, and is left out unless it is asked for: the name that --include
# takes, and the one under which reports count it.
KINDS = {
    "notes": "notes",
    "numbers": "note marks, page and line numbers",
    "heads": "running heads",
    "speakers": "speakers' names",
    "stage": "stage directions",
    "variants": "alternative readings",
    "deletions": "deletions",
    "hidden": "hidden text",
    "ruby": "ruby annotations",
    "illustrations": "illustrations",
    "front": "front and back matter",
    "non-linear": "non-linear items",
    "menus": "navigation menus",
    "notices": "notices and fields of exports",
    "markup": "tags and entities in cells",
}


@dataclass(frozen=True)
class ReadSettings:
    """See `read` for what each means."""

    min_count: int | None = None
    max_words: int = MAX_WORDS
    keep_case: bool = False
    tokenized: bool = False
    stop_words: tuple[str, ...] = ()
    keep_words: tuple[str, ...] = ()
    encoding: str | None = None
    lemma: bool = False
    text_column: str | None = None
    group_by: str | tuple[str, ...] | None = None
    bin: int | str | None = None
    metadata: str | None = None
    where: str | None = None
    language: str | None = None
    include: tuple[str, ...] = ()
    rules: int = RULES

    def __post_init__(self) -> None:
        numbers = {"min_count": self.min_count, "max_words": self.max_words}
        require_at_least(1, **{name: n for name, n in numbers.items() if n is not None})
        try:
            "a".encode("utf-8" if self.encoding is None else self.encoding)
        except (LookupError, UnicodeError):
            raise WordfieldError(
                f'"{self.encoding}" is not an encoding. Try utf-8, cp1252, utf-16 or cp932.'
            ) from None

    @property
    def tokenizer(self) -> Tokenizer:
        return Tokenizer(self.keep_case, self.tokenized, self.language, self.rules)

    def min_count_for(self, n_tokens: int) -> int:
        """The minimum count that was asked for, else the one that suits this much text."""
        return self.min_count or next(count for size, count in _MIN_COUNTS if n_tokens >= size)


@dataclass
class ReadLog:
    """How one input is to be read, and what was found in it."""

    settings: ReadSettings = field(default_factory=ReadSettings)
    excluded: Sequence[str] = ()  # Encodings that it is never taken for.
    format: str = "text"
    encoding: str | None = None
    sha256: str = ""
    removed: Counter[str] = field(default_factory=Counter)
    warnings: list[str] = field(default_factory=list)
    failure: str | None = None
    columns: list[str] = field(default_factory=list)  # Those that each row has a cell of.
    paged: bool = False  # Whether its "lines" are pages.
    parts: list[tuple[str, ...]] = field(default_factory=list)  # The other files that it includes.

    def leaves_out(self, kind: str, count: int = 1) -> bool:
        """Whether text of this kind goes unread, in which case it is counted."""
        if kind not in self.settings.include:
            self.removed[KINDS.get(kind, kind)] += count
        return kind not in self.settings.include


def checked_kinds(include: str | Iterable[str] | None) -> tuple[str, ...]:
    """Kinds may come as a list, or with commas between them."""
    given = [include] if isinstance(include, str) else include or ()
    kinds = {kind.strip().lower() for item in given for kind in str(item).split(",")}
    if unknown := sorted(kinds - {*KINDS, "all"}):
        raise WordfieldError(f'--include takes {", ".join(KINDS)} or all, not "{unknown[0]}".')
    return tuple(kind for kind in KINDS if kinds & {kind, "all"})


def checked_language(language: str | None) -> str | None:
    """The shortest ISO 639 code for a tag such as fr, fra, fre or fr-CA."""
    if language is None:
        return None
    from langcodes import Language

    if not (found := re.fullmatch(r"([a-z]{2,3})(?:[-_][\w-]+)?", str(language).strip().lower())):
        raise WordfieldError(f'--language takes a code such as en, fr or tr, not "{language}".')
    return Language.get(found[1]).language


def checked_bin(bin: Any) -> Any:
    """A width, as a whole number; the name of a unit of time; or a list, as one line of CSV."""
    if bin is None:
        return None
    if isinstance(bin, Iterable) and not isinstance(bin, str):
        if len(items := [str(item).replace('"', '""') for item in bin]) < 2:
            raise WordfieldError("A list for bin needs two edges or categories, or more.")
        bin = ",".join(f'"{item}"' if re.search('[,"]', item) else item for item in items)
    if isinstance(bin, str):
        if "," in bin:
            return " ".join(bin.split())
        if (unit := bin.strip().lower().removesuffix("s")) in UNITS:
            return unit
        if not re.fullmatch(r"\s*-?[0-9]{1,18}\s*", bin):
            raise WordfieldError(
                "A bin is a whole number, year, month or day, or a list such as 1840,1860,1921; "
                f'not "{bin}".'
            )
        bin = int(bin)
    require_at_least(1, bin=bin)
    return int(bin)
