"""Where edits files lie: beside what they belong to, and in a list of those of the same texts.

The list lets a copied or renamed model say where its work was left. It is in the cache, since a
model that is handed on must not tell the paths of its maker's machine.
"""

import os
from contextlib import suppress
from pathlib import Path

from xxhash import xxh3_64_hexdigest

from .._files import PathLike, cache_folder

SUFFIX = ".edits.json"


def edits_path(source: PathLike) -> Path:
    """The edits file that belongs beside a model or a text, or in a folder of texts."""
    path = Path(source).absolute()
    return path / f"wordfield{SUFFIX}" if path.is_dir() else Path(f"{path}{SUFFIX}")


def note_place(texts: str, path: Path) -> None:
    with suppress(OSError):
        note = cache_folder() / "edits" / texts / xxh3_64_hexdigest(os.fsencode(path))
        if not note.exists():
            note.parent.mkdir(parents=True, exist_ok=True)
            note.write_bytes(os.fsencode(path))


def known_places(texts: str) -> list[Path]:
    """The edits files that were used with these texts, the one last written first."""
    with suppress(OSError):
        notes = (cache_folder() / "edits" / texts).iterdir()
        paths = (Path(os.fsdecode(note.read_bytes())) for note in notes)
        return sorted(filter(os.path.isfile, paths), key=os.path.getmtime, reverse=True)
    return []
