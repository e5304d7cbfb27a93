"""Finding the work that belongs to a model, a text or a folder, and taking it to another."""

from pathlib import Path
from typing import Any

from .._errors import WordfieldError
from .._files import PathLike, stored_kind
from ..edits import SUFFIX, Edits, edits_path
from . import _container


def carried_edits(path: PathLike) -> dict[str, Any]:
    """The edits inside the model at `path`, if one can be read there."""
    try:
        return Edits(_container.File(path).header.get("edits")).document()
    except (WordfieldError, OSError):
        return {}


def edits_at(place: PathLike) -> Edits:
    """The store of a model, a text or a folder of texts, or that in an edits file itself.

    Each change to it is written at once.
    """
    path = Path(place).absolute()
    is_edits = path.name.endswith(SUFFIX) or (path.is_file() and stored_kind(path) == "edits")
    edits = Edits(carried_edits(path))
    edits.share(path if is_edits else edits_path(path))
    return edits


def edits_to_take(source: PathLike) -> Edits:
    if not (edits := edits_at(source)).revision:
        raise WordfieldError(f"There are no edits in {source}, nor beside it.")
    return edits
