"""The kinds of text that are not the author's words. Each is left out unless it is asked for."""

from collections.abc import Iterable

from .._errors import WordfieldError

# The name that --include takes, and the one under which reports count it.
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


def checked_kinds(include: str | Iterable[str] | None) -> tuple[str, ...]:
    """Kinds may come as a list, or with commas between them."""
    given = [include] if isinstance(include, str) else include or ()
    kinds = {kind.strip().lower() for item in given for kind in str(item).split(",")}
    if unknown := sorted(kinds - {*KINDS, "all"}):
        raise WordfieldError(f'--include takes {", ".join(KINDS)} or all, not "{unknown[0]}".')
    return tuple(kind for kind in KINDS if kinds & {kind, "all"})
