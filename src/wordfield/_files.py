"""Writing files so that no failure damages what was there, and no output destroys an input."""

import errno
import hashlib
import os
import platform
import re
import time
import unicodedata
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Literal

from ._errors import WordfieldError

PathLike = str | os.PathLike[str]
Kind = Literal["model", "edits", "bundle"] | None  # of stored work; None is any other output

FIGURE_CREATOR = "wordfield figure"  # marks a PDF, so that it is not read as a text

_DAY = 24 * 60 * 60
_CELL = rb'(?=(?:.*[,;|\t])?[ "]*%s[ "]*(?:[,;|\t]|$))'  # that a line has

# Stored work, which only its own kind replaces: what it is called, and how its file begins.
_STORED: dict[str | None, tuple[str, bytes]] = {
    # Either half of {"__metadata__":{"wordfield":"{\"format, so that one wrong byte cannot hide it.
    "model": ("a model", rb'(?s).{15,23}:\{"wordfield"|.{0,8}\{"__metadata__".{13}:"\{\\"format'),
    "edits": ("a file of edits", rb'(?s).{0,80}"wordfield edits"\s*:'),
    "bundle": ("a bundle", rb"(?s)PK\x03\x04.{0,26}wordfield"),
    "sheet": (
        "an audit sheet, which may hold answers",
        rb"(?im)(?s:.*?)^" + b"".join(_CELL % name for name in (b"right", b"key", b"position")),
    ),
}

# The inputs of this process and of the models that it has opened, and what it has written itself.
_input_checksums: set[str] = set()
_input_places: set[tuple[str, ...]] = set()  # each the end of a path
_outputs: dict[Path, tuple[int, int]] = {}


def protect(path: PathLike) -> None:
    """Let no output of this process replace a file that it has read."""
    _input_places.add(_place(Path(path).resolve()))


def protect_named(*names: str) -> None:
    """Protect files that were read at some time, and are known only by their names."""
    _input_places.update(map(_place, names))


def protect_sources(header: Mapping[str, Any], folder: Path | None = None) -> None:
    """Protect the files that a corpus was read from, given its header and its model's folder.

    A header has no paths. It knows a file by its checksum, and one that has changed since by its
    name: a text's with its own folder or in `folder`, a word list's or a table's anywhere.
    """
    texts, others = header["inputs"], header.get("side_files", [])
    _input_checksums.update(entry["sha256"] for entry in (*texts, *others))
    if folder:
        home, places = _place(folder.resolve()), [_place(entry["file"]) for entry in texts]
        _input_places.update(place if len(place) > 1 else home + place for place in places)
        tables = (header["settings"].get("metadata") or "").split(", ")
        protect_named(*tables, *(entry["file"] for entry in others))


def check_writable(path: PathLike, kind: Kind = None) -> None:
    """Refuse, before any long work, a destination that could not or must not be written."""
    target = Path(path)
    try:
        if target.exists() and not target.is_file():
            what = "folder" if target.is_dir() else "device or a pipe"
            raise WordfieldError(f"{target} is a {what}. Give the name of a file to write.")
        if objection := _objection(target.resolve(), kind):
            raise WordfieldError(f"{target} {objection}. Give the output another name.")
        if target.exists() and not os.access(target, os.W_OK):
            raise OSError(errno.EACCES, "It is read-only")
        # Not tempfile, which on Windows retries almost for ever in a folder that denies writing.
        (probe := _partial_beside(target.resolve())).touch()
        probe.unlink()
    except OSError as error:
        raise _unwritable(target, error) from error


def _objection(target: Path, kind: Kind) -> str | None:
    """Why an output of this kind may not take the place of `target`."""
    if target.name.casefold().endswith(".edits.json"):
        return None if kind == "edits" else "has the name of a file of edits"
    if not target.exists() or not target.stat().st_size:
        return None
    # A model that is damaged is still known by its name.
    if found := stored_kind(target) or ("model" if target.suffix == ".wordfield" else None):
        return None if found == kind else f"is {_STORED[found][0]}"
    if kind:
        return f"exists and is not {_STORED[kind][0]}"
    if _input_checksums and file_checksum(target) in _input_checksums:
        return "is a file that the corpus was read from"
    place = _place(target)
    named = any(place[start:] in _input_places for start in range(len(place)))
    return "is an input" if named and _outputs.get(target) != _stamp(target) else None


def stored_kind(file: PathLike) -> str | None:
    """By its first bytes, in UTF-16 too."""
    if not Path(file).is_file():
        return None
    with Path(file).open("rb") as stream:
        head = stream.read(1024).replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xfe\xff")
    head = head.replace(b"\r", b"\n")
    return next((kind for kind, (_, opening) in _STORED.items() if re.match(opening, head)), None)


def _place(path: PathLike) -> tuple[str, ...]:
    """Some file systems tell neither case nor composed accents apart."""
    return Path(unicodedata.normalize("NFC", os.fspath(path)).casefold()).parts


def file_checksum(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _stamp(file: Path) -> tuple[int, int]:
    return (status := file.stat()).st_mtime_ns, status.st_size


@contextmanager
def replacing(path: PathLike, kind: Kind = None) -> Iterator[Path]:
    """Give a temporary path to write, which takes the place of `path` only once it is whole.

    Every output is written through this, and so passes `check_writable`.
    """
    check_writable(path, kind)
    target = Path(path).resolve()
    _clear_abandoned(target.parent)
    temporary = _partial_beside(target)
    try:
        temporary.touch()
        # Some writers put a private file of their own in the place of the one they are given.
        mode = (target if target.exists() else temporary).stat().st_mode
        yield temporary
        with temporary.open("rb+") as written:
            os.fsync(written.fileno())
        if temporary.stat().st_mode != mode:
            temporary.chmod(mode)
        _outputs[target] = _stamp(temporary)
        temporary.replace(target)
    except OSError as error:
        raise _unwritable(Path(path), error) from error
    finally:
        temporary.unlink(missing_ok=True)


def _partial_beside(target: Path) -> Path:
    return target.with_name(f".wordfield-{_machine()}-{os.getpid()}-{os.urandom(6).hex()}.partial")


def _machine() -> str:
    return f"{zlib.crc32(platform.node().encode()):08x}"


def _clear_abandoned(folder: Path) -> None:
    """Delete what a kill left: the partial files of dead processes, and any that are a day old."""
    for partial in folder.glob(".wordfield-*.partial"):
        from psutil import pid_exists

        owner = re.match(rf"\.wordfield-{_machine()}-(\d{{1,9}})-", partial.name)
        with suppress(OSError):
            stale = partial.stat().st_mtime < time.time() - _DAY
            if stale or (owner and not pid_exists(int(owner[1]))):
                partial.unlink()


def _unwritable(target: Path, error: OSError) -> WordfieldError:
    return WordfieldError(
        f"Cannot write {target}: {error.strerror or error}. "
        "Choose a file in a folder that exists, may be written to and has room."
    )


def cache_folder() -> Path:
    """Where results that can be made again are kept: WORDFIELD_CACHE, or the system's place."""
    from platformdirs import user_cache_path

    folder = Path(os.environ.get("WORDFIELD_CACHE") or user_cache_path("wordfield"))
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def prune_cache(pattern: str, kept: int) -> None:
    """Delete all but the newest `kept` of the cache's files that match a pattern."""
    for old in sorted(cache_folder().glob(pattern), key=os.path.getmtime)[:-kept]:
        old.unlink(missing_ok=True)
