"""A study as one file for a reviewer, and the study again from such a file and the texts."""

import hashlib
import json
import platform
import re
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from importlib.metadata import version
from inspect import signature
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import numpy as np
from xxhash import xxh3_64, xxh3_64_intdigest

from .._errors import UnknownWordError, WordfieldError, some, warn
from .._files import PathLike, check_writable, replacing
from .._progress import Report
from .._version import __version__
from .._workers import ranges
from ..contexts import COUNTS, EncoderUnavailable
from ..corpus import WITHHELD, Corpus, MetadataTable, read, search
from ..edits import Edits, Json, written
from ..senses import Anchors
from ._build import build
from ._container import BUNDLE_VERSION, BUNDLED_MODEL, MANIFEST, opened_bundle
from ._model import Model, load, with_edits
from ._subset import carried_edits

_EDITS, _SENSES = "edits.json", "senses.msgpack"
_LIBRARIES = "numpy", "scipy", "numba", "scikit-learn", "icu4py", "simplemma"


def bundle(
    model: Model, path: PathLike, with_model: bool = True, progress: Report | None = None
) -> None:
    """Write a study as one zip file, which `load` and every command open.

    It has the edits, audits and metadata, the senses found, and the checksums, settings and
    versions. Without its model it quotes no passage, and `rebuild` needs the texts.

    >>> bundle(model, "study.zip")
    """
    check_writable(path, "bundle")
    audited = {audit["word"] for audit in model.edits.section("audits").values()}
    for word in sorted({*model.inventory.edited(), *filter(model.inventory.occurs, audited)}):
        with suppress(EncoderUnavailable):  # `save` warns of the uses that have no tag.
            model.senses(word, progress=progress).counts()
    with TemporaryDirectory(prefix="wordfield-") as folder:
        model.save(file := Path(folder, BUNDLED_MODEL), progress=progress)
        saved = with_edits(load(file), Edits(edits := carried_edits(file)))
        members = {  # The manifest comes first, which is how a bundle is told from a zip of texts.
            MANIFEST: json.dumps(_manifest(saved), indent=2).encode(),
            _SENSES: saved._arrays.get("found", np.empty(0)).tobytes(),
            _EDITS: written(edits if with_model else _with_texts(edits, _concealed)),
        }
        with replacing(path, "bundle") as partial, ZipFile(partial, "w") as archive:
            for name, content in members.items():
                archive.writestr(_member(name), content, ZIP_DEFLATED)
            if with_model:
                member = archive.open(_member(BUNDLED_MODEL), "w", force_zip64=True)
                with member, file.open("rb") as source:
                    shutil.copyfileobj(source, member)


def _member(name: str) -> ZipInfo:
    """It has no date, so the same study gives the same bytes."""
    member = ZipInfo(name)
    member.external_attr = 0o644 << 16
    return member


def _manifest(model: Model) -> Json:
    corpus = model.tables.base
    facts = corpus.describe()
    return {
        "wordfield bundle": BUNDLE_VERSION,
        "versions": {"wordfield": __version__, "python": platform.python_version()}
        | {name: version(name) for name in _LIBRARIES},
        "model": {"encoder": model.encoder} | model.describe(),
        "senses": model.inventory.known(),
        "reading": facts["settings"],
        "regrouped": facts.get("regrouped"),
        "inputs": [{"file": each["file"], "sha256": each["sha256"]} for each in facts["inputs"]],
        "tokens": _tokens_checksum(corpus),
        "columns": list(corpus.metadata),
        "metadata": dict(_tables(corpus)),
    }


def _tokens_checksum(corpus: Corpus) -> str:
    spellings = (each.encode(errors="replace") for each in corpus.vocabulary.types)
    hashes, digest = np.array(list(map(xxh3_64_intdigest, spellings)), "<u8"), xxh3_64()
    for start, stop in ranges(corpus.n_tokens, 1 << 20):
        digest.update(hashes[corpus.ids[start:stop]].tobytes())
    return digest.hexdigest()


def _tables(corpus: Corpus) -> Iterator[tuple[str, Json]]:
    """The tables that a corpus was read with, made again from the columns that they gave."""
    metadata = corpus.metadata
    for source in dict.fromkeys(metadata.sources.values()):
        name, _, joined = source.rpartition(", joined on ")
        keys = [key for key in re.findall('"(.*?)"', joined) if key in metadata]
        own = [column for column, its in metadata.sources.items() if its == source]
        columns = list(dict.fromkeys(keys + own))
        rows = dict.fromkeys(zip(*(metadata[column] for column in columns), strict=True))
        cells = [["" if x is None else str(x) for x in row] for row in rows if row[0] is not None]
        yield name, {"key": keys[0] if len(keys) == 1 else None, "columns": columns, "rows": cells}


def _concealed(text: str) -> str:
    return "#" + hashlib.sha256(text.casefold().encode(errors="replace")).hexdigest()[:24]


def _with_texts(value: Any, new: Callable[[str], str], listed: bool = False) -> Any:
    """Edits, with `new(text)` for the text of each passage, which is always `listed`."""
    if listed and isinstance(value, dict) and "text" in value:
        return value | {"text": new(value["text"])}
    if isinstance(value, dict):
        return {name: _with_texts(part, new) for name, part in value.items()}
    return [_with_texts(part, new, True) for part in value] if isinstance(value, list) else value


def _revealed(edits: Edits, corpus: Corpus) -> Edits:
    texts: dict[str, str] = {}
    for word in {*edits.edited, *(audit["word"] for audit in edits.section("audits").values())}:
        with suppress(UnknownWordError, WordfieldError):
            rows = np.arange(len((hits := search(corpus, word)).positions))
            anchors = Anchors(corpus, hits).name(rows) if len(rows) else []
            texts |= {_concealed(anchor["text"]): anchor["text"] for anchor in anchors}
    return Edits(_with_texts(edits.document(), lambda text: texts.get(text, text)))


def rebuild(
    path: PathLike,
    texts: PathLike | Iterable[PathLike],
    threads: int | None = None,
    progress: Report | None = None,
) -> Model:
    """The study in a bundle, built again from its texts with its settings.

    Raises WordfieldError if the bundle is damaged, or the texts are not the same.

    >>> rebuild("study.zip", "books").save("study.wordfield")
    """
    with opened_bundle(path) as archive:
        manifest, found = json.loads(archive.read(MANIFEST)), archive.read(_SENSES)
        edits = Edits(json.loads(archive.read(_EDITS))).document()
        settings = {k: v for k, v in manifest["reading"].items() if k in signature(read).parameters}
        tables = {name: MetadataTable(name, **t) for name, t in manifest["metadata"].items()}
        named = (settings["metadata"] or "").split(", ")
        settings["metadata"] = [tables.pop(n, n) for n in named if n in tables or "{" in n]
        settings["metadata"] += tables.values()
        training = {"seed": manifest["model"]["seed"], **manifest["model"]["settings"]}
        training |= {"device": None, "encoder": COUNTS}
    if settings.get("where") == WITHHELD:
        raise WordfieldError(
            f"The filter of {path} is withheld, as it named documents that it left out. Ask for "
            "the bundle with its model."
        )
    corpus = read(texts, **settings, threads=threads, progress=progress)
    same = _has_same_tokens(corpus, manifest, path)
    built = build(corpus, **training, threads=threads, progress=progress)
    # The senses found name their uses by number, and are the study's whatever encoder is here.
    arrays = {"found": np.frombuffer(found, np.uint8)} if found and same else {}
    arrays |= built._arrays
    record = built.describe() | {"encoder": manifest["model"]["encoder"]}
    model = Model(corpus, arrays, record, _revealed(Edits(edits), corpus))
    return model.regroup(**manifest["regrouped"]) if manifest["regrouped"] else model


def _has_same_tokens(corpus: Corpus, manifest: Json, path: PathLike) -> bool:
    """Files may differ in ways that change no token, such as their line ends."""
    if lacking := [name for name in manifest["columns"] if name not in corpus.metadata]:
        warn(f"{path} does not have the table that gave the columns {some(lacking)}. Ask for it.")
    if _tokens_checksum(corpus) == manifest["tokens"]:
        return True
    ours, theirs = (
        {each["sha256"]: each["file"] for each in facts["inputs"]}
        for facts in (corpus.describe(), manifest)
    )
    faults = {"Missing or changed": (theirs, ours), "Not in the study": (ours, theirs)}
    if listed := [
        f" {fault}: {some([file for checksum, file in one.items() if checksum not in other])}."
        for fault, (one, other) in faults.items()
        if one.keys() - other.keys()
    ]:
        raise WordfieldError(f"These are not the texts of {path}.{''.join(listed)}")
    warn(
        f"These are the files of {path}, but they give other tokens, so results may differ. Give "
        f"them in the same order, and use wordfield {manifest['versions']['wordfield']}."
    )
    return False
