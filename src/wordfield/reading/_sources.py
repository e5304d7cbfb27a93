"""Finds the files behind the paths that a user gives, and names their books and groups."""

import os
import re
import unicodedata
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path, PurePosixPath

from .._errors import WordfieldError
from .._files import stored_kind
from ._limits import LARGEST_ARCHIVE, MB, check_unpacked
from ._unpacking import UNPACKERS, member_name, naming

EPUB_MARK = "META-INF/container.xml"
NO_FILES = "it has no files to read."
_MOST_LOOSE_GROUPS = 10
_SYSTEM_FILES = {"__MACOSX", "Thumbs.db", "desktop.ini"}
_OUR_OWN = re.compile(r"\.edits\.json(?:\.\w+)?$")  # The explorer's, kept among the texts.


@dataclass(frozen=True)
class InputFile:
    """One file, on disk or in a zip archive."""

    path: Path
    member: str | None
    size: int
    place: tuple[str, ...]  # Every folder down to the file, an archive counting as one.
    depth: int = 1  # How many parts of `place` the user pointed at: 1 for a file by itself.
    unpacked_epub: bool = False  # Then `path`, or `member`, is a folder.
    book: str = ""
    group: str = ""

    @property
    def file(self) -> str:
        """How reports name it. It stops short of the user's own folders."""
        return "/".join(self.place[-max(self.depth, self.book.count("/") + 1) :])

    @property
    def suffix(self) -> str:
        return ".epub" if self.unpacked_epub else suffix_of(self.place[-1])

    @property
    def named(self) -> bool:
        """Whether the user asked for this very file, and not for its folder."""
        return self.depth == 1

    @property
    def hidden(self) -> bool:
        inside = self.place[len(self.place) - self.depth + 1 :]
        return any(map(_is_hidden, inside))


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "~$")) or name in _SYSTEM_FILES


def find(
    paths: Sequence[Path], ignore: Iterable[Path]
) -> tuple[list[InputFile], list[tuple[str, str]]]:
    """The files to read, in order, and each other file with the reason for passing it over."""
    seen = {(path.resolve(), ""): "it is the metadata table or a word list." for path in ignore}
    passed = []
    roots = []
    for path in paths:
        roots.append(sources := list[InputFile]())
        for source in (found := list(_under(path))):
            key = (source.path.resolve(), source.member or "")
            if not source.hidden and source.path.is_dir() and not source.unpacked_epub:
                passed.append((source.file, NO_FILES))
            elif source.hidden or key in seen:
                passed.append((source.file, seen.get(key, "it is a hidden or system file.")))
            else:
                seen[key] = "it was given twice, and read once."
                sources.append(source)
        if not found:  # An empty archive.
            passed.append((_printable(path.resolve().name), NO_FILES))
    return _with_books(_with_groups([sources for sources in roots if sources])), passed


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


def _is_epub(path: Path) -> bool:
    return path.is_dir() and (path / EPUB_MARK).is_file()


def _walk(folder: Path, visited: set[Path]) -> Iterator[Path]:
    """Files in natural order, through links too, but into no folder twice, nor a hidden one.

    A folder that has nothing to read stands for itself.
    """
    visited.add(folder.resolve())
    paths = [path for path in folder.iterdir() if not _is_our_own(path)]
    if all(_is_hidden(path.name) for path in paths):
        yield folder
    for path in sorted(paths, key=lambda path: natural(path.name)):
        if not path.is_dir() or path.name.startswith(".") or _is_epub(path):
            yield path
        elif path.resolve() not in visited:
            yield from _walk(path, visited)


def _members(path: Path, place: tuple[str, ...], depth: int) -> Iterator[InputFile]:
    if depth > 1 and (path.name.startswith(".") or not zipfile.is_zipfile(path)):
        # In a folder, one broken archive is reported like any other unreadable file.
        yield InputFile(path, None, 0, (*place[:-1], f"{place[-1]}.zip"), depth)
        return
    with naming(path), zipfile.ZipFile(path) as archive:
        members = [member for member in archive.infolist() if not member.is_dir()]
        total = sum(member.file_size for member in members)
        if total > LARGEST_ARCHIVE:
            raise WordfieldError(
                f"it unpacks to over {LARGEST_ARCHIVE // MB // 1024} GB, the limit for an "
                "archive. Unpack it, and read the folder."
            )
        check_unpacked(path.stat().st_size, total)
    inner = {member: _member_place(member) for member in members}
    epubs = tuple(
        m.filename.removesuffix(EPUB_MARK) for m in members if m.filename.endswith(EPUB_MARK)
    )
    for member in sorted(members, key=lambda member: list(map(natural, inner[member]))):
        name, parts = member.filename, inner[member]
        if name.endswith(EPUB_MARK):
            name, parts = name.removesuffix(EPUB_MARK), parts[:-2]
            size = sum(m.file_size for m in members if m.filename.startswith(name))
            yield InputFile(path, name, size, place + parts, depth + len(parts), unpacked_epub=True)
        elif not name.startswith(epubs):
            yield InputFile(path, name, member.file_size, place + parts, depth + len(parts))


def _is_our_own(path: Path) -> bool:
    is_zip = path.suffix == ".zip" and path.is_file()
    return bool(_OUR_OWN.search(path.name)) or (is_zip and stored_kind(path) == "bundle")


def _member_place(member: zipfile.ZipInfo) -> tuple[str, ...]:
    parts = member_name(member).replace("\\", "/").split("/")
    return tuple(_printable(part) for part in parts if part.strip(".")) or ("unnamed",)


def _printable(name: str) -> str:
    """A name as it was typed, whatever the locale, and composed, as macOS does not store it."""
    return unicodedata.normalize(
        "NFC", name.encode(errors="surrogateescape").decode(errors="replace")
    )


def natural(name: str) -> tuple[list[str | int], str]:
    """A sort key that puts "chapter 2" before "Chapter 10" on every system."""
    parts = re.split(r"([0-9]{1,30})", _printable(name).casefold())
    return [int(part) if k % 2 else part for k, part in enumerate(parts)], name


def _with_groups(roots: list[list[InputFile]]) -> list[InputFile]:
    """Each folder given is a group; if only one is given, so is each of its subfolders."""
    sources = [source for root in roots for source in root]
    if len(roots) == 1 and not sources[0].named:
        levels = zip(*(source.place[:-1] for source in sources), strict=False)
        shared = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
        homes = [source.place[: min(shared + 1, len(source.place) - 1)] for source in sources]
    else:
        few = sum(source.named for source in sources) <= _MOST_LOOSE_GROUPS
        homes = [_home(source, few) for source in sources]
    names = _shortest_names({home for home in homes if home})
    return [replace(s, group=names.get(home, "")) for s, home in zip(sources, homes, strict=True)]


def _home(source: InputFile, few: bool) -> tuple[str, ...]:
    """The folder that gives a file its group; none for one of a few loose files."""
    if source.named:
        return () if few else source.place[:-1]
    return source.place[: len(source.place) - source.depth + 1]


def _with_books(sources: list[InputFile]) -> list[InputFile]:
    """Name each book by its file, with as much of the path as tells it from the others."""
    stems = [(*source.place[:-1], stem(source.place[-1])) for source in sources]
    repeats = Counter(stems)
    keys = [key if repeats[key] == 1 else s.place for key, s in zip(stems, sources, strict=True)]
    names = _shortest_names(set(keys))
    return [
        replace(source, book=names[key], group=source.group or names[key])
        for source, key in zip(sources, keys, strict=True)
    ]


def _shortest_names(places: set[tuple[str, ...]]) -> dict[tuple[str, ...], str]:
    names: dict[tuple[str, ...], str] = {}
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
