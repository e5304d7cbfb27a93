"""Which documents each row of a metadata table describes, and by which column."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from .._errors import WordfieldError, some
from ..reading import column_key, date, day_comes_first, interpret, number, stem, tidy
from ._column import Codes, Column, recode
from ._metadata import Inputs, Metadata, MetadataTable

# What pandas, R and people write over a column that numbers the rows.
_ROW_NUMBERS = re.compile(r"\W*\d?|unnamed: \d+|x|(?:n[or°º]?|num|number|row|index|idx)\.?")
# Zotero lists the attachments of an item in one cell.
_ATTACHMENTS = re.compile(r"(?:(?<=\.\w{2})|(?<=\.\w{3})|(?<=\.\w{4})); *|; *(?=[/\\]|\w:)")
_EXTENSION = re.compile(r"(?i)(.+)\.(?:pdf|epub|docx?|html?|xml|rtf|odt|txt)")
_INTEGER = re.compile(r"([0-9]+)(?:\.0)?")


@dataclass
class Join:
    """Rows describe units, which are files or else the distinct values of shared columns."""

    table: MetadataTable
    columns: list[int]  # Those of the table that name the unit.
    units: Codes  # Of each document.
    named: list[list[int]]  # The units that each row describes.
    files: Sequence[str] = ()
    error: str = ""  # Why it cannot be used, though it may be the best.

    @cached_property
    def keys(self) -> list[str]:
        return [", ".join(row[k].strip() for k in self.columns) for row in self.table.rows]

    @cached_property
    def reach(self) -> int:
        return len({unit for units in self.named for unit in units})

    @cached_property
    def rows(self) -> Codes:
        """Each document's row, or -1."""
        first = {unit: at for at in reversed(range(len(self.named))) for unit in self.named[at]}
        return recode([first.get(unit, -1) for unit in range(self.units.max() + 1)], self.units)

    @property
    def name(self) -> str:
        names = self.table.columns
        return " and ".join(
            f'"{names[k]}"' if names[k] else f"column {k + 1}" for k in self.columns
        )

    @property
    def unmatched(self) -> list[str]:
        return [self.cited(at) for at, units in enumerate(self.named) if not units]

    def cited(self, row: int) -> str:
        return f'"{self.keys[row][:200]}" (line {self.table.line(row):,})'

    @property
    def identifies_rows(self) -> bool:
        return 2 * len({*self.keys} - {""}) > len(self.keys)

    @property
    def identifies_documents(self) -> bool:
        """Or files. Several columns together nearly always do, so that is no sign."""
        return bool(self.files) or (len(self.columns) == 1 and np.bincount(self.units).max() == 1)

    @property
    def by_numbers(self) -> bool:
        pairs = zip(self.keys, self.named, strict=True)
        return all(number(key) is not None for key, units in pairs if units)

    @cached_property
    def incidental(self) -> bool:
        """Row numbers match numbered files, and years match years, whatever a row describes."""
        name = self.table.columns[self.columns[0]]
        values = interpret(list(filter(None, map(tidy, self.keys))), name)
        numbers = [value for value in values.parsed or [] if value is not None]
        counting = numbers in ([*range(len(numbers))], [*range(1, len(numbers) + 1)])
        if self.by_numbers and _ROW_NUMBERS.fullmatch(column_key(name)):
            return counting or not name
        years = values.type == "number" and all(1000 <= value < 2100 for value in numbers)
        is_id = column_key(name).endswith("id")
        return not self.files and not is_id and (years or values.type == "date")

    def varies(self, column: Column) -> bool:
        """Whether the documents of one row have several numbers or dates in a column."""
        told = (self.rows >= 0) & (column.codes >= 0)
        rows = np.unique([self.rows[told], column.codes[told]], axis=1)[0]
        return column.values.type != "text" and len(rows) > len(np.unique(rows))

    def contradiction(self, other: "Join") -> int | None:
        """A row that both match, but to no document in common."""
        shared = set(self.rows[self.rows == other.rows].tolist())
        return min({*self.rows.tolist()} & {*other.rows.tolist()} - shared - {-1}, default=None)


def best_join(table: MetadataTable, known: Metadata, inputs: Inputs) -> tuple[Join, list[Join]]:
    """The join on the column that identifies the rows, and those that would give another result.

    Raises `WordfieldError` if there is none, if another is as good and contradicts it, or if two
    rows describe one thing differently.
    """
    if not table.rows:
        raise WordfieldError("it has no rows.")
    joins = [j for j in (*_by_file(table, inputs), *_by_value(table, known)) if j.reach]
    if table.key is not None:
        asked = [k for k, c in enumerate(table.columns) if column_key(c) == column_key(table.key)]
        if not asked and not table.key.isdecimal():
            raise WordfieldError(f'it has no column "{table.key}": {some(table.columns)}.')
        joins = [join for join in joins if join.columns == (asked or [int(table.key) - 1])]
    if not joins:
        raise WordfieldError(
            ("no column names" if table.key is None else f'"{table.key}" names none of')
            + f' the files. Add one with names like "{inputs.sources[0].place[-1]}", or one that '
            f"the texts have too: {some(list(known))}."
        )
    good = _preferring(joins, lambda join: join.identifies_rows)
    good = _preferring(good, lambda join: not join.incidental)
    if any(join.files and not join.by_numbers for join in good):
        good = [join for join in good if not (join.files and join.by_numbers)]
    widest = max(join.reach for join in good)
    best = max(
        (join for join in good if 2 * join.reach >= widest),
        key=lambda j: (j.identifies_documents, j.reach, len(j.columns), bool(j.files)),
    )
    for other in good:
        rival = other.reach >= best.reach and not {*other.columns} & {*best.columns}
        if rival and (row := best.contradiction(other)) is not None:
            raise WordfieldError(
                f"the columns {best.name} and {other.name} could each say what a row describes, "
                f"and they disagree on line {table.line(row):,}. Name the right one after the "
                f"file, as in {table.name}#{table.columns[best.columns[0]]}, or delete the other."
            )
    _check(best)
    return best, [join for join in joins if not np.array_equal(join.rows, best.rows)]


def _preferring(joins: list[Join], test: Callable[[Join], bool]) -> list[Join]:
    return list(filter(test, joins)) or joins


def _check(join: Join) -> None:
    if join.error:
        raise WordfieldError(join.error)
    table, first = join.table, dict[int, int]()
    told = [k for k, name in enumerate(table.columns) if not _ROW_NUMBERS.fullmatch(name.lower())]
    for at, units in enumerate(join.named):
        for unit in (unit for unit in units if first.setdefault(unit, at) != at):
            for k in (k for k in told if k not in join.columns):
                new, old = table.rows[at][k], table.rows[first[unit]][k]
                if tidy(new) != tidy(old):
                    what = join.files[unit] if join.files else join.keys[at][:200]
                    raise WordfieldError(
                        f'line {table.line(at):,} puts {what} in "{new[:40]}", but line '
                        f'{table.line(first[unit]):,} put it in "{old[:40]}" ({table.columns[k]}).'
                        f" Rows are told apart by {join.name}: keep one row for each."
                    )


def _by_file(table: MetadataTable, inputs: Inputs) -> Iterator[Join]:
    """A cell means the files that share its longest ending: it may come from another machine."""
    places = [source.place for source in inputs.sources]
    files, stems = [source.file for source in inputs.sources], [stem(p[-1]) for p in places]
    index, numbered = defaultdict(list), defaultdict(list)
    for unit, (*folders, name) in enumerate(places):
        for spelling in {name, Path(name).stem, stems[unit]}:
            key = tuple(map(column_key, [*folders, spelling]))
            for start in range(len(key)):
                index[key[start:]].append(unit)
        if stems[unit].isdecimal():
            numbered[int(stems[unit])].append(unit)

    @cache
    def meant(path: str) -> tuple[list[int], bool]:
        """Also whether that is sure, as it is not if the path has other folders than the file."""
        key = tuple(map(column_key, re.split(r"[/\\]", path)))
        for start in range(len(key)):
            if units := index.get(key[start:]):
                return units, not start or len(key) - start > 1
        if converted := _EXTENSION.fullmatch(path.strip()):  # A catalogue lists the PDF of a text.
            return meant(converted[1])[0], False
        integer = _INTEGER.fullmatch(path.strip()[:30])  # A spreadsheet turns 001 into 1.
        return numbered.get(int(integer[1]), []) if integer else [], False

    for k in range(len(table.columns)):
        cells = [
            [(path, *meant(path)) for path in _ATTACHMENTS.split(row[k])] for row in table.rows
        ]
        claimed = {unit for cell in cells for _, units, sure in cell if sure for unit in units}
        join = Join(table, [k], inputs.of_documents, [], files)
        is_row = "." in table.columns[k] or any(map(number, table.columns))
        if is_row and {*meant(table.columns[k])[0]} - claimed:
            join.error = f'its header has the file "{table.columns[k]}". Name the columns above it.'
        for at, cell in enumerate(cells):
            join.named.append([])
            for path, units, sure in cell:
                units = units if sure else [unit for unit in units if unit not in claimed]
                join.named[at] += units
                if len(units) > 1 and not join.error:
                    join.error = (
                        f'"{path[:200]}" (line {table.line(at):,}) could be '
                        f"{' or '.join(files[unit] for unit in units[:3])}. "
                        "Write it with its folder and extension."
                    )
        yield join


def _by_value(table: MetadataTable, known: Metadata) -> Iterator[Join]:
    """By each column that the table and the documents share, and then by all of those at once."""
    ours, theirs = {}, {}
    for k, name in enumerate(table.columns):
        if name in known:
            column = known._column(name)
            cells, ours[k] = _comparable(column.cells, [row[k] for row in table.rows])
            theirs[k] = [cells[code] if code >= 0 else None for code in column.codes.tolist()]
    for key in [[k] for k in ours] + [list(ours)] * (len(ours) > 1):
        index: dict[tuple[object, ...], int] = {}
        values = enumerate(zip(*(theirs[k] for k in key), strict=True))
        # A document that lacks a value is a unit by itself, which no row can name.
        units = [index.setdefault((at,) if None in v else v, len(index)) for at, v in values]
        rows = zip(*(ours[k] for k in key), strict=True)
        named = [[index[row]] if row in index else [] for row in rows]
        yield Join(table, key, np.array(units, np.int32), named)


def _comparable(*sides: Sequence[str]) -> Iterable[list[str]]:
    """A spreadsheet writes 007 as 7, pandas 1815 as 1815.0, and each has its way with dates.

    Such spellings count as one, unless a side tells its cells apart by them.
    """

    def loosened(cells: list[str]) -> list[str]:
        order = day_comes_first(cells)
        if interpret([*dict.fromkeys(filter(tidy, cells))]).type == "date":
            return [str(day) if (day := date(c, order) or ())[1:] else c for c in cells]
        return [re.sub(r"^0+(?=\d+$)", "", cell) for cell in cells]

    exact = [[re.sub(r"^(\d+)\.0$", r"\1", column_key(cell)) for cell in side] for side in sides]
    loose = list(map(loosened, exact))
    same = all(len({*a}) == len({*b}) for a, b in zip(exact, loose, strict=True))
    return loose if same else exact
