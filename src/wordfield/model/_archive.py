"""A bundle's zip file: a manifest, the edits, the senses found and perhaps the model."""

import json
import shutil
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, ZipInfo

from .._errors import WordfieldError
from .._files import PathLike, cache_folder, prune_cache, replacing, stored_kind

MANIFEST, MODEL = "wordfield-bundle.json", "model.wordfield"
EDITS, SENSES = "edits.json", "senses.msgpack"
VERSION = 1

_UNPACKED_KEPT = 3


def is_bundle(path: PathLike) -> bool:
    return Path(path).is_file() and stored_kind(Path(path)) == "bundle"


def write(path: PathLike, manifest: Mapping[str, Any], members: Mapping[str, bytes | Path]) -> None:
    """The manifest comes first, which is how a bundle is told from a zip of texts."""
    text = json.dumps({"wordfield bundle": VERSION, **manifest}, indent=2).encode()
    with replacing(path, "bundle") as partial, ZipFile(partial, "w") as archive:
        for name, content in {MANIFEST: text, **members}.items():
            member = ZipInfo(name)  # It has no date, so the same study gives the same bytes.
            member.external_attr = 0o644 << 16
            if isinstance(content, bytes):
                archive.writestr(member, content, ZIP_DEFLATED)
            else:
                with content.open("rb") as file, archive.open(member, "w", force_zip64=True) as out:
                    shutil.copyfileobj(file, out)


@contextmanager
def opened(path: PathLike) -> Iterator[ZipFile]:
    if not is_bundle(path):
        raise WordfieldError(f"{path} is not a bundle. Make one with: wordfield bundle MODEL")
    try:
        with ZipFile(path) as archive:
            if json.loads(archive.read(MANIFEST))["wordfield bundle"] > VERSION:
                raise WordfieldError(f"{path} was made by a newer wordfield. Upgrade wordfield.")
            yield archive
    except WordfieldError:
        raise
    except (BadZipFile, zlib.error, EOFError, LookupError, TypeError, ValueError) as error:
        raise WordfieldError(f"{path} is truncated or damaged: {error}. Copy it again.") from error


def unpacked_model(path: PathLike) -> Path:
    """A copy in the cache, since a model is mapped into memory."""
    with opened(path) as archive:
        if MODEL not in archive.namelist():
            raise WordfieldError(
                f"{path} is a bundle without its model. Build that from the same texts: "
                f"wordfield rebuild {path} TEXTS -o MODEL"
            )
        member = archive.getinfo(MODEL)
        copy = cache_folder() / f"bundled-{member.CRC:08x}-{member.file_size}.wordfield"
        if not copy.exists():
            prune_cache("bundled-*", _UNPACKED_KEPT - 1)
            with replacing(copy, "model") as partial, partial.open("wb") as out:
                shutil.copyfileobj(archive.open(member), out)
    return copy
