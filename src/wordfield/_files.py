"""Writing files so that a failure never damages what was there."""

import errno
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ._errors import WordfieldError

PathLike = str | os.PathLike[str]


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
    temporary = target.with_name(f".wordfield-{os.urandom(6).hex()}.partial")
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
