"""Results as tables: one set of flat columns for a data frame, CSV, JSON and a notebook."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, KeysView, Mapping, Sequence
from dataclasses import fields
from html import escape
from itertools import chain, islice
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar

from ._errors import WordfieldError
from ._files import PathLike, check_writable, replacing

if TYPE_CHECKING:
    from pandas import DataFrame

Row = Mapping[str, object]
T = TypeVar("T")

_SHOWN = 20  # rows in a notebook
_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")
# After a hyphen, words alone can call no function, name no cell and reach no other program.
_PROSE = re.compile(r"\s*-[^\d=+@*/^&|()\[\]{}<>\\＝＋＠（｜]*")
_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".numbers")


class _Hidden:
    def __get__(self, instance: object, owner: type) -> NoReturn:
        raise AttributeError("__dataclass_fields__")


@Mapping.register
class Record:
    """An object that is also a row of a table: `record()` gives its columns, as `dict(row)` does.

    pandas reads a row by its fields if it is a dataclass, and otherwise as a mapping. So a row that
    holds more than its columns derives from this class, and is no dataclass even if its base is.
    """

    def __init_subclass__(cls) -> None:
        cls.__dataclass_fields__ = _Hidden()  # type: ignore[attr-defined]

    def record(self) -> dict[str, Any]:
        """The row's columns. A value is text, a number, a truth value or None."""
        raise NotImplementedError

    def keys(self) -> KeysView[str]:
        """The names of the columns."""
        vars(self)["_cells"] = self.record()  # `dict` goes on to ask for each column
        return vars(self)["_cells"].keys()

    def __getitem__(self, column: str) -> Any:
        return (vars(self).get("_cells") or self.record())[column]

    def __iter__(self) -> Iterator[Any]:
        return iter(self.keys())


class Table:
    """A result whose rows are `Record`s, or dataclasses whose fields are the columns.

    `pandas.DataFrame(result)`, `to_pandas`, `to_csv` and the command's JSON have those columns.
    """

    def __iter__(self) -> Iterator[Any]:
        return iter(self.rows)  # type: ignore[attr-defined]

    @property
    def columns(self) -> list[str]:
        """The names of the columns. A table that can be empty gives them without a row."""
        return list(next(iter(self.records()), ()))

    def records(self) -> Iterator[dict[str, Any]]:
        """Each row as a dictionary, made as it is asked for."""
        return map(record_of, self)

    def to_csv(self, path: PathLike) -> None:
        """Write every row. A missing value is an empty cell."""
        write_csv(path, self.records(), self.columns)

    def to_pandas(self) -> "DataFrame":
        """Every row in a data frame. Raises `WordfieldError` if pandas is not installed."""
        try:
            from pandas import DataFrame
        except ImportError:
            raise WordfieldError("A data frame needs pandas: pip install pandas") from None
        return DataFrame(self.records(), columns=self.columns)

    def _repr_html_(self) -> str | None:
        rows, columns = list(islice(self.records(), _SHOWN + 1)), self.columns
        head = "".join(f"<th>{escape(name)}</th>" for name in columns)
        cells = ([f"<td>{escape(shown(row.get(name)))}</td>" for name in columns] for row in rows)
        body = "".join(f"<tr>{''.join(row)}</tr>" for row in islice(cells, _SHOWN))
        more = f"<p>The first {_SHOWN} rows. to_pandas() gives all.</p>" * (len(rows) > _SHOWN)
        # These classes keep Jupyter from reading a text's dollar signs as mathematics.
        table = '<table class="tex2jax_ignore mathjax_ignore">'
        return f"{table}<thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>{more}"


def columns_of(row: Any) -> list[str]:
    """The columns of a dataclass."""
    return [column.name for column in fields(row)]


def attributes(result: object, *names: str) -> dict[str, Any]:
    return {name: getattr(result, name) for name in names}


def record_of(row: Any) -> dict[str, Any]:
    """The columns of a `Record` or a dataclass, with their values."""
    return row.record() if isinstance(row, Record) else attributes(row, *columns_of(row))


def rows_of(kind: Callable[..., T], *columns: Any) -> list[T]:
    """A row for each entry of columns that broadcast together, with None for NaN."""
    import numpy as np

    cells = np.broadcast_arrays(*(np.array(column, object) for column in columns))
    return list(map(kind, *(np.where(c == c, c, np.array(None)).ravel() for c in cells)))


def shown(value: object) -> str:
    """A cell for people to read."""
    if isinstance(value, float):
        return f"{value:.1e}" if 0 < abs(value) < 0.001 else f"{value:.3f}"
    return "" if value is None else str(value)


def check_csv_path(path: PathLike) -> None:
    """Refuse a destination that cannot be written, or whose name promises a workbook."""
    if (suffix := Path(path).suffix).lower() in _WORKBOOKS:
        raise WordfieldError(
            f"Tables are written as CSV, not as {suffix}. Name the file "
            f"{Path(path).with_suffix('.csv')}, which a spreadsheet opens."
        )
    check_writable(path)


def write_csv(path: PathLike, rows: Iterable[Row], columns: Sequence[str] | None = None) -> None:
    """Write rows under `columns` (by default the first row's keys).

    The byte order mark tells Excel that the file is UTF-8.
    """
    check_csv_path(path)
    rest = iter(rows)
    first = next(rest, None)
    header = list(columns or first or ())
    with replacing(path) as partial, partial.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(_cell, header))
        for row in rest if first is None else chain([first], rest):
            writer.writerow(_cell(row.get(name)) for name in header)


def csv_cells(texts: Iterable[str]) -> list[str]:
    """Each text as `write_csv` spells it, for a writer that joins many rows of the same cells."""
    cells: list[str] = []
    # A second column keeps an empty text from being quoted, and is cut off again.
    csv.writer(SimpleNamespace(write=cells.append)).writerows((_cell(text), "") for text in texts)
    return [cell.removesuffix(",\r\n") for cell in cells]


def _cell(value: object) -> object:
    """Numbers stay numbers. Text that would run as a formula gets an apostrophe in front."""
    if isinstance(value, list | tuple):
        value = ", ".join(map(str, value))
    if isinstance(value, str) and value.lstrip().startswith(_FORMULA_STARTS):
        return value if _PROSE.fullmatch(value) else "'" + value
    return value
