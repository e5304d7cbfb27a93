"""The bytes of a source, and of the files beside it that it may include."""

import io
import posixpath
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import IO

from ._limits import UnreadableError, check_parsed
from ._sources import InputFile
from ._unpacking import member, member_name

Archives = Callable[[Path], zipfile.ZipFile]
# From a path relative to a file, to the place and the bytes of another.
Beside = Callable[[str], tuple[tuple[str, ...], bytes]]


def opened(source: InputFile, archive: Archives) -> IO[bytes]:
    if not source.path.is_file() and not source.unpacked_epub:
        raise UnreadableError("it is not an ordinary file, or it is a link that leads nowhere.")
    try:
        if source.unpacked_epub:
            return _packed(source, archive)
        if source.member is None:
            return source.path.open("rb")
        return archive(source.path).open(source.member)
    except (RuntimeError, NotImplementedError):
        raise UnreadableError(
            "its archive has a password, or an unusual compression. Unpack it first."
        ) from None


def _packed(source: InputFile, archive: Archives) -> IO[bytes]:
    """A folder as a zip archive in memory, whose bytes depend on its files alone."""
    check_parsed(source.size)
    if source.member is None:
        paths = (path for path in source.path.rglob("*") if path.is_file())
        files = {path.relative_to(source.path).as_posix(): path.read_bytes() for path in paths}
    else:
        zipped, depth = archive(source.path), source.member.count("/")
        inside = (entry for entry in zipped.infolist() if entry.filename.startswith(source.member))
        files = {member_name(e).split("/", depth)[-1]: zipped.read(e) for e in inside}
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as packed:
        for name in sorted(filter(None, files)):
            packed.writestr(zipfile.ZipInfo(name), files[name])
    buffer.seek(0)
    return buffer


def read_beside(
    source: InputFile, archive: Archives, relative: str
) -> tuple[tuple[str, ...], bytes]:
    """A file inside what the user gave: the folder, the archive, or a single file's own folder."""
    outside = UnreadableError(
        f"it includes {relative}, which is outside the folder that was given. Copy that file "
        "into the folder, or give a folder that holds both."
    )
    place = tuple(posixpath.normpath(posixpath.join(*source.place[:-1], relative)).split("/"))
    if source.member is not None:
        zipped = archive(source.path)
        own = member_name(zipped.getinfo(source.member))
        name = posixpath.normpath(posixpath.join(posixpath.dirname(own), relative))
        if name.startswith(("../", "/")):
            raise outside
        return place, member(zipped, name)
    path = (source.path.parent / relative).resolve()
    if not path.is_relative_to(source.path.parents[max(source.depth - 2, 0)].resolve()):
        raise outside
    if not path.is_file():
        raise UnreadableError(f"it includes {relative}, which is missing. Put that file there.")
    check_parsed(path.stat().st_size)
    return place, path.read_bytes()
