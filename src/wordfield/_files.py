"""Writing files so that a failure never damages what was there."""

import errno
import os
import platform
import re
import tempfile
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ._errors import WordfieldError

PathLike = str | os.PathLike[str]

FIGURE_CREATOR = "wordfield figure"  # marks a PDF, so that it is not read as a text

_DAY = 24 * 60 * 60


def check_writable(path: PathLike) -> None:
    """Refuse, before any long work, a destination that could not be written."""
    target = Path(path)
    try:
        if target.exists() and not target.is_file():
            kind = "folder" if target.is_dir() else "device or a pipe"
            raise WordfieldError(f"{target} is a {kind}. Give the name of a file to write.")
        if target.exists() and not os.access(target, os.W_OK):
            raise OSError(errno.EACCES, "It is read-only")
        tempfile.TemporaryFile(dir=target.resolve().parent).close()
    except OSError as error:
        raise _unwritable(target, error) from error


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Give a temporary path to write, which takes the place of `path` only once it is whole."""
    check_writable(path)
    target = Path(path).resolve()
    _clear_abandoned(target.parent)
    name = f".wordfield-{_machine()}-{os.getpid()}-{os.urandom(6).hex()}.partial"
    temporary = target.with_name(name)
    try:
        temporary.touch()
        # Some writers put a private file of their own in the place of the one they are given.
        mode = (target if target.exists() else temporary).stat().st_mode
        yield temporary
        with temporary.open("rb+") as written:
            os.fsync(written.fileno())
        if temporary.stat().st_mode != mode:
            temporary.chmod(mode)
        temporary.replace(target)
    except OSError as error:
        raise _unwritable(Path(path), error) from error
    finally:
        temporary.unlink(missing_ok=True)


def _machine() -> str:
    return f"{zlib.crc32(platform.node().encode()):08x}"


def _clear_abandoned(folder: Path) -> None:
    """Delete what a kill left: the partial files of dead processes, and any that are a day old."""
    for partial in folder.glob(".wordfield-*.partial"):
        from psutil import pid_exists

        owner = re.match(rf"\.wordfield-{_machine()}-(\d{{1,9}})-", partial.name)
        with suppress(OSError):
            if (
                owner and not pid_exists(int(owner[1]))
            ) or partial.stat().st_mtime < time.time() - _DAY:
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
