"""Reading back the tables that a user fills in: examples to teach from, and an audit."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from .._errors import WordfieldError

# A spreadsheet may give a number separators between its thousands, or decimals.
_WHOLE = re.compile(r"(\d{1,18}|\d{1,3}(?:[,. '’\u00a0\u202f]\d{3}){1,5})(?:[.,]0{1,2})?")
# The apostrophe with which `write_csv` keeps a text from being a formula.
_GUARDED = re.compile(r"^'(?=\s*[=+\-@＝＋－＠])")


class SheetRow(NamedTuple):
    """A row: where it stands, and its cells in the columns that were asked for."""

    place: str
    cells: dict[str, str]

    def mistake(self, fault: str) -> WordfieldError:
        return WordfieldError(f"{self.place}: {fault}")

    @property
    def position(self) -> int:
        if not (whole := _WHOLE.fullmatch(self.cells["position"])):
            raise self.mistake(f'the position "{self.cells["position"]}" is not a whole number.')
        return int(re.sub(r"\D", "", whole[1]))


def entries(path: Path, needed: Sequence[str], others: Sequence[str]) -> list[SheetRow]:
    """A column of the `others` that the table lacks has empty cells."""
    from ..reading import column_key, read_table

    names, rows = read_table(path, needed[:1])
    columns = {column_key(name): k for k, name in enumerate(names)}
    for name in [*needed, *others]:
        if f"{name} (2)" in columns:
            raise WordfieldError(f'{path} has two columns "{name}". Rename one.')
        if name in needed and name not in columns:
            found = ", ".join(name[:40] for name in names[:30] if name) or "none"
            raise WordfieldError(f'{path} has no column "{name}". Its columns: {found}.')
    return [
        SheetRow(
            f"{path}, line {line:,}",
            {
                name: _GUARDED.sub("", cells[columns[name]].strip()) if name in columns else ""
                for name in (*needed, *others)
            },
        )
        for line, cells in rows
    ]
