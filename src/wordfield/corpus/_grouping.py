"""Assigns a book and a group to everything that was read."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from .._errors import WordfieldError, some, warn
from ..reading._settings import Settings
from ..reading._sources import Source
from ..reading._values import UNGROUPED, in_order
from ._assemble import Assignment
from ._shard import Part


def assign_files(
    parts: dict[int, Part],
    sources: Sequence[Source],
    groups: Mapping[Source, str] | None,
    settings: Settings,
) -> dict[int, Assignment]:
    """Books are files, or the rows of a table that share a value. `groups` is the metadata's."""
    by_rows = {part.input for part in parts.values() if part.category is not None}
    if parts and settings.group_by is not None and groups is None and not by_rows:
        raise WordfieldError(
            f"--group-by {settings.group_by} needs a table: give --metadata, or read CSV, TSV or "
            "JSON Lines files."
        )
    assigned = {}
    for k, (number, category) in parts.items():
        source = sources[number]
        if category is not None:
            assigned[k] = Assignment(
                f"{source.book}: {category}" if len(by_rows) > 1 else category, category
            )
        else:
            group = source.group if groups is None else groups.get(source, UNGROUPED)
            assigned[k] = Assignment(source.book, group)
    order = [*(groups or {}).values(), *(place.group for place in assigned.values())]
    if groups is not None and (left := [s.book for s in assigned.values() if s.group == UNGROUPED]):
        warn(f'The metadata gives no group for {some(left)}; they are in the group "{UNGROUPED}".')
    return _arranged(assigned, in_order(order) if settings.group_by or groups else order)


def assign_texts(
    parts: dict[int, Part], names: Sequence[str], groups: Mapping[str, Iterable[str]]
) -> dict[int, Assignment]:
    group_of: dict[str, str] = {}
    known = set(names)
    for group, books in groups.items():
        for book in map(str, [books] if isinstance(books, str) else books):
            if book not in known:
                raise WordfieldError(f'The group "{group}" names "{book}", which is not a book.')
            if group_of.setdefault(book, str(group)) != str(group):
                raise WordfieldError(f'"{book}" is in two groups. Put each book in one.')
    books_of_parts = {k: names[part.input] for k, part in parts.items()}
    assigned = {k: Assignment(book, group_of.get(book, book)) for k, book in books_of_parts.items()}
    return _arranged(assigned, [*group_of.values(), *names])


def _arranged(assigned: dict[int, Assignment], order: list[str]) -> dict[int, Assignment]:
    """Put books in the order of their groups, and let no name mean two different things."""
    rank = {group: k for k, group in enumerate(dict.fromkeys(order))}
    sizes = Counter(place.group for place in assigned.values())
    taken: set[str] = set()
    arranged = {}
    for k in sorted(assigned, key=lambda k: rank[assigned[k].group]):
        book, group = assigned[k]
        while book in taken or (book in sizes and (book != group or sizes[group] > 1)):
            book = f"{group}/{book}"
        taken.add(book)
        arranged[k] = Assignment(book, group)
    return arranged
