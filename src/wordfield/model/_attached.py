"""The tables of metadata that are kept with the edits, and the corpus that has their columns."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from .._errors import WordfieldError, some, warn
from .._files import PathLike, protect_named
from ..corpus import Corpus, MetadataTable
from ..edits import Edits

Tables = Mapping[str, Mapping[str, Any]]


class AttachedTables:
    """`base` is the corpus without the tables, but for those that it has `included` already."""

    def __init__(self, base: Corpus, edits: Edits, included: Tables | None = None) -> None:
        self.base, self.edits, self._included = base, edits, included or {}
        self._last: tuple[Tables, Corpus] = self._included, base

    @property
    def corpus(self) -> Corpus:
        """The same object until a table is attached or removed, by any program."""
        tables, (before, corpus) = self.edits.section("tables"), self._last
        if tables is not before and tables != before:
            corpus = self._with(tables)
        self._last = tables, corpus
        return corpus

    def regrouped(self, *view: Any) -> "AttachedTables":
        return AttachedTables(self.corpus.regrouped(*view), self.edits, self._last[0])

    def _with(self, tables: Tables) -> Corpus:
        protect_named(*tables)
        corpus = self.base
        for name, record in tables.items():
            try:
                if record != self._included.get(name):
                    corpus = corpus.regrouped(metadata=MetadataTable(name, **record, quiet=True))
            except WordfieldError as error:
                warn(f"An attached table does not fit these texts, and is not used. {error}")
        return corpus

    def attach(self, table: PathLike | MetadataTable, replacing: str = "") -> None:
        """Keep a table, in the place of any with its name, or with the name `replacing`."""
        table = table if isinstance(table, MetadataTable) else MetadataTable.read(table)
        others = self._without(table.name, replacing)
        self._require_view(self._with(others).regrouped(metadata=replace(table, path=None)))
        record: dict[str, Any] = {"key": table.key, "columns": table.columns, "rows": table.rows}
        if list(table.lines) != list(range(2, len(table.rows) + 2)):
            record["lines"] = list(table.lines)
        self.edits.change("tables", table.name, lambda _: {k: v for k, v in record.items() if v})
        if replacing not in ("", table.name):
            self.edits.change("tables", replacing, lambda _: None)

    def remove(self, name: str) -> None:
        if name not in (tables := self.edits.section("tables")):
            raise WordfieldError(f'No table "{name}" is attached: {some([*tables]) or "none is"}.')
        self._require_view(self._with(self._without(name)))
        self.edits.change("tables", name, lambda _: None)

    def _without(self, *names: str) -> Tables:
        return {name: r for name, r in self.edits.section("tables").items() if name not in names}

    def _require_view(self, corpus: Corpus) -> None:
        """A filter that was kept must not come to let through what it hid."""
        if view := self.view():
            try:
                corpus.regrouped(**view)
            except WordfieldError as error:
                raise WordfieldError(
                    f"The explorer's grouping or filter needs this table as it is. {error}"
                ) from error

    def view(self) -> dict[str, Any]:
        """The explorer's grouping and filter, as the arguments of `regroup`."""
        view = self.edits.section("views").get("explorer", {})
        try:
            return view if view and self.corpus.regrouped(**view) else {}
        except WordfieldError as error:
            warn(f"The grouping and filter that were kept do not fit these texts. {error}")
            return {}

    def keep_view(self, view: Mapping[str, Any]) -> None:
        self.corpus.regrouped(**view)
        self.edits.change("views", "explorer", lambda _: dict(view) or None)

    def listed(self) -> Iterator[dict[str, Any]]:
        """Each table's name and size, how it was joined, and the rows that matched nothing."""
        sources = self.corpus.metadata.sources.values()
        for name, record in self.edits.section("tables").items():
            joined = next((each for each in sources if each.startswith(f"{name},")), name)
            try:
                unmatched, problem = self.corpus.unmatched(MetadataTable(name, **record)), ""
            except WordfieldError as error:
                unmatched, problem = [], str(error)
            facts = {"name": name, "rows": len(record["rows"]), "source": joined}
            yield facts | {"unmatched": unmatched, "problem": problem}
