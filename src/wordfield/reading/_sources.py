"""Finds the files behind the paths that a user gives, names their books and groups, opens them."""

import io
import os
import posixpath
import re
import unicodedata
import zipfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path, PurePosixPath
from typing import IO

from .._errors import WordfieldError
from .._files import stored_kind
from ._limits import ARCHIVE, PARSED, UnreadableError, check_unpacked, naming
from ._unpacking import UNPACKERS, member, member_name

EPUB_MARK = "META-INF/container.xml"
NO_FILES = "it has no files to read."
_MOST_LOOSE_GROUPS = 10
_SYSTEM_FILES = {"__MACOSX", "Thumbs.db", "desktop.ini"}
_OUR_OWN = re.compile(r"\.edits\.json(?:\.\w+)?$")  # The explorer's, kept among the texts.

Folders = tuple[str, ...]  # Every folder down to a file, an archive counting as one.
Archives = Callable[[Path], zipfile.ZipFile]
Beside = Callable[[str], tuple[Folders, bytes]]  # From a relative path, to that file.


@dataclass(frozen=True)
class InputFile:
    """One file, on disk or in a zip archive."""

    path: Path
    member: str | None
    size: int
    place: Folders
    depth: int = 1  # How many parts of `place` the user pointed at: 1 for a file by itself.
    unpacked_epub: bool = False  # Then `path`, or `member`, is a folder.
    book: str = ""
    group: str = ""

    @property
    def file(self) -> str:
        """How reports name it. It stops short of the user's own folders."""
        return "/".join(self.place[-max(self.depth, self.book.count("/") + 1) :])

    @property
    def root(self) -> Folders:
        """What the user pointed at."""
        return self.place[: len(self.place) - self.depth + 1]

    def open(self, archive: Archives) -> IO[bytes]:
        if not self.path.is_file() and not self.unpacked_epub:
            raise UnreadableError("it is not an ordinary file, or it is a link that leads nowhere.")
        try:
            if self.unpacked_epub:
                return self._packed(archive)
            return archive(self.path).open(self.member) if self.member else self.path.open("rb")
        except RuntimeError:
            raise UnreadableError(
                "its archive has a password, or an unusual compression. Unpack it first."
            ) from None

    def _packed(self, archive: Archives) -> IO[bytes]:
        """A folder as a zip archive in memory, whose bytes depend on its files alone."""
        PARSED.check(self.size)
        if self.member is None:
            paths = (path for path in self.path.rglob("*") if path.is_file())
            files = {path.relative_to(self.path).as_posix(): path.read_bytes() for path in paths}
        else:
            zipped, depth = archive(self.path), self.member.count("/")
            inside = (e for e in zipped.infolist() if e.filename.startswith(self.member))
            files = {member_name(e).split("/", depth)[-1]: zipped.read(e) for e in inside}
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as packed:
            for name in sorted(filter(None, files)):
                packed.writestr(zipfile.ZipInfo(name), files[name])
        return io.BytesIO(buffer.getvalue())

    def beside(self, archive: Archives, relative: str) -> tuple[Folders, bytes]:
        """A file inside what the user gave: the folder, the archive, or a lone file's folder."""
        outside = UnreadableError(
            f"it includes {relative}, which is outside the folder that was given. Copy that file "
            "into the folder, or give a folder that holds both."
        )
        place = tuple(posixpath.normpath(posixpath.join(*self.place[:-1], relative)).split("/"))
        if self.member is not None:
            own = member_name(archive(self.path).getinfo(self.member))
            name = posixpath.normpath(posixpath.join(posixpath.dirname(own), relative))
            if name.startswith(("../", "/")):
                raise outside
            return place, member(archive(self.path), name)
        path = (self.path.parent / relative).resolve()
        if not path.is_relative_to(self.path.parents[max(self.depth - 2, 0)].resolve()):
            raise outside
        if not path.is_file():
            raise UnreadableError(f"it includes {relative}, which is missing. Put that file there.")
        PARSED.check(path.stat().st_size)
        return place, path.read_bytes()


def find(
    paths: Sequence[Path], ignore: Iterable[Path]
) -> tuple[list[InputFile], list[tuple[str, str]]]:
    """The files to read, in order, and each other file with the reason for passing it over."""
    seen = {(path.resolve(), ""): "it is the metadata table or a word list." for path in ignore}
    passed, roots = [], []
    for path in paths:
        found, sources = list(_under(path)), []
        for source in found:
            key = (source.path.resolve(), source.member or "")
            if any(map(_is_hidden, source.place[len(source.root) :])):
                passed.append((source.file, seen.get(key, "it is a hidden or system file.")))
            elif source.path.is_dir() and not source.unpacked_epub:
                passed.append((source.file, NO_FILES))
            elif key in seen:
                passed.append((source.file, seen[key]))
            else:
                seen[key] = "it was given twice, and read once."
                sources.append(source)
        if sources:
            roots.append(sources)
        elif not found:  # An empty archive.
            passed.append((_printable(path.resolve().name), NO_FILES))
    return _with_names([source for root in roots for source in root], len(roots)), passed


def _under(path: Path) -> Iterator[InputFile]:
    if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises if the name is too long)
        shown = str(path) if len(str(path)) < 200 else f"{str(path)[:60]}..."
        raise WordfieldError(f"There is no file or folder called {shown}. Check the path.")
    if not path.is_dir() and not path.is_file():
        raise WordfieldError(f"{path} is not an ordinary file. Save the text to a file first.")
    path = Path(os.path.abspath(path))  # noqa: PTH100 (a link keeps the name that the user knows)
    for file in _walk(path, set()) if path.is_dir() and not _is_epub(path) else [path]:
        place = tuple(map(_printable, file.parts[1:]))
        depth = len(file.parts) - len(path.parts) + 1
        if _is_epub(file):
            size = sum(part.stat().st_size for part in file.rglob("*") if part.is_file())
            yield InputFile(file, None, size, place, depth, unpacked_epub=True)
        elif file.suffix.lower() == ".zip" and not file.is_dir():
            yield from _members(file, (*place[:-1], place[-1][:-4]), depth)
        else:
            yield InputFile(file, None, file.stat().st_size if file.is_file() else 0, place, depth)


def _walk(folder: Path, visited: set[Path]) -> Iterator[Path]:
    """Files in natural order, through links too, but into no folder twice, nor a hidden one.

    A folder that has nothing to read stands for itself.
    """
    visited.add(folder.resolve())
    paths = [path for path in folder.iterdir() if not _is_our_own(path)]
    if all(_is_hidden(path.name) for path in paths):
        yield folder
    for path in sorted(paths, key=lambda path: _natural(path.name)):
        if not path.is_dir() or path.name.startswith(".") or _is_epub(path):
            yield path
        elif path.resolve() not in visited:
            yield from _walk(path, visited)


def _members(path: Path, place: Folders, depth: int) -> Iterator[InputFile]:
    if depth > 1 and (path.name.startswith(".") or not zipfile.is_zipfile(path)):
        # In a folder, one broken archive is reported like any other unreadable file.
        yield InputFile(path, None, 0, (*place[:-1], f"{place[-1]}.zip"), depth)
        return
    with naming(path), zipfile.ZipFile(path) as archive:
        inner = {entry: _member_place(entry) for entry in archive.infolist() if not entry.is_dir()}
        ARCHIVE.check(total := sum(entry.file_size for entry in inner))
        check_unpacked(path.stat().st_size, total)
    epubs = tuple(e.filename[: -len(EPUB_MARK)] for e in inner if e.filename.endswith(EPUB_MARK))
    for entry in sorted(inner, key=lambda entry: list(map(_natural, inner[entry]))):
        name, parts = entry.filename, inner[entry]
        if name.endswith(EPUB_MARK):
            name, parts = name.removesuffix(EPUB_MARK), parts[:-2]
            size = sum(e.file_size for e in inner if e.filename.startswith(name))
            yield InputFile(path, name, size, place + parts, depth + len(parts), unpacked_epub=True)
        elif not name.startswith(epubs):
            yield InputFile(path, name, entry.file_size, place + parts, depth + len(parts))


def _is_epub(path: Path) -> bool:
    return path.is_dir() and (path / EPUB_MARK).is_file()


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "~$")) or name in _SYSTEM_FILES


def _is_our_own(path: Path) -> bool:
    is_zip = path.suffix == ".zip" and path.is_file()
    return bool(_OUR_OWN.search(path.name)) or (is_zip and stored_kind(path) == "bundle")


def _member_place(entry: zipfile.ZipInfo) -> Folders:
    parts = member_name(entry).replace("\\", "/").split("/")
    return tuple(_printable(part) for part in parts if part.strip(".")) or ("unnamed",)


def _printable(name: str) -> str:
    """A name as it was typed, whatever the locale, and composed, as macOS does not store it."""
    typed = name.encode(errors="surrogateescape").decode(errors="replace")
    return unicodedata.normalize("NFC", typed)


def _natural(name: str) -> tuple[list[str | int], str]:
    """A sort key that puts "chapter 2" before "Chapter 10" on every system."""
    parts = re.split(r"([0-9]{1,30})", _printable(name).casefold())
    return [int(part) if k % 2 else part for k, part in enumerate(parts)], name


def _with_names(sources: list[InputFile], n_roots: int) -> list[InputFile]:
    """Each folder given is a group; if only one is given, so is each of its subfolders.

    A book is named by its file, with as much of the path as tells it from the others.
    """
    if n_roots == 1 and sources[0].depth > 1:
        levels = zip(*(source.place[:-1] for source in sources), strict=False)
        shared = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
        homes = [source.place[:-1][: shared + 1] for source in sources]
    else:  # Each of a few loose files is a group by itself.
        few = sum(source.depth == 1 for source in sources) <= _MOST_LOOSE_GROUPS
        homes = [s.root if s.depth > 1 else () if few else s.place[:-1] for s in sources]
    stems = [(*source.place[:-1], stem(source.place[-1])) for source in sources]
    repeats = Counter(stems)
    keys = [key if repeats[key] == 1 else s.place for key, s in zip(stems, sources, strict=True)]
    books, groups = _shortest_names(set(keys)), _shortest_names(set(homes) - {()})
    return [
        replace(source, book=books[key], group=groups.get(home) or books[key])
        for source, key, home in zip(sources, keys, homes, strict=True)
    ]


def _shortest_names(places: set[Folders]) -> dict[Folders, str]:
    names: dict[Folders, str] = {}
    for length in range(1, max(map(len, places), default=0) + 1):
        endings = Counter(place[-length:] for place in places)
        for place in places - names.keys():
            if endings[place[-length:]] == 1:
                names[place] = "/".join(place[-length:])
    return names


def _uncompressed(name: str) -> str:
    path = PurePosixPath(name)
    return path.stem if path.suffix.lower() in UNPACKERS else name


def suffix_of(name: str) -> str:
    """The extension that says what a file holds, under any compression."""
    return PurePosixPath(_uncompressed(name)).suffix.lower()


def stem(name: str) -> str:
    """A file's name without its extensions; the dot in "Mrs. Dalloway" starts none."""
    return re.sub(r"(?<=.)\.[A-Za-z][A-Za-z0-9]{1,5}$", "", _uncompressed(name))
