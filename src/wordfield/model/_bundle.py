"""A study as one file for a reviewer, and the study again from such a file and the texts."""

import hashlib
import json
import platform
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from importlib.metadata import version
from inspect import signature
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from xxhash import xxh3_64, xxh3_64_intdigest

from .._errors import UnknownWordError, WordfieldError, some, warn
from .._files import PathLike, check_writable
from .._progress import Report
from .._version import __version__
from .._workers import ranges
from ..contexts import COUNTS, EncoderUnavailable
from ..corpus import WITHHELD, Corpus, MetadataTable, read, search
from ..edits import Edits, Json, written
from ..senses import Anchors
from . import _archive
from ._build import build
from ._model import Model, load, with_edits
from ._subset import carried_edits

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
    edited = {*model.inventory.known()} & {*model.edits.records}
    for word in sorted(edited.union(filter(model.inventory.occurs, audited))):
        with suppress(EncoderUnavailable):  # `save` warns of the uses that have no tag.
            model.senses(word, progress=progress).counts()
    with TemporaryDirectory(prefix="wordfield-") as folder:
        model.save(file := Path(folder, _archive.MODEL), progress=progress)
        saved = with_edits(load(file), Edits(edits := carried_edits(file)))
        found = saved._arrays.get("found", np.empty(0))
        members: dict[str, bytes | Path] = {_archive.SENSES: found.tobytes()}
        if with_model:
            members[_archive.MODEL] = file
        else:
            edits = _with_texts(edits, lambda _, text: _concealed(text))
        members[_archive.EDITS] = written(edits)
        _archive.write(path, _manifest(saved), members)


def _manifest(model: Model) -> Json:
    corpus = model.tables.base
    facts = corpus.describe()
    return {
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


def _with_texts(edits: Json, new: Callable[[str, str], str]) -> Json:
    """The edits, with `new(word, text)` for the text of each passage."""

    def walked(word: str, value: Any) -> Any:
        if isinstance(value, dict):
            return {k: new(word, v) if k == "text" else walked(word, v) for k, v in value.items()}
        return [walked(word, each) for each in value] if isinstance(value, list) else value

    return edits | {
        section: {name: walked(r.get("word", name), r) for name, r in edits[section].items()}
        for section in ("words", "audits")
        if section in edits
    }


def _revealed(edits: Json, corpus: Corpus) -> Json:
    texts: dict[str, dict[str, str]] = {}

    def revealed(word: str, text: str) -> str:
        if word not in texts:
            texts[word] = {}
            with suppress(UnknownWordError, WordfieldError):
                rows = np.arange(len((hits := search(corpus, word)).positions))
                anchors = Anchors(corpus, hits).name(rows) if len(rows) else []
                texts[word] = {_concealed(anchor["text"]): anchor["text"] for anchor in anchors}
        return texts[word].get(text, text)

    return _with_texts(edits, revealed)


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
    with _archive.opened(path) as archive:
        manifest, edits = (json.loads(archive.read(n)) for n in (_archive.MANIFEST, _archive.EDITS))
        edits = Edits(edits).document()
        settings = {k: v for k, v in manifest["reading"].items() if k in signature(read).parameters}
        tables = {name: MetadataTable(name, **t) for name, t in manifest["metadata"].items()}
        named = (settings["metadata"] or "").split(", ")
        settings["metadata"] = [tables.pop(n, n) for n in named if n in tables or "{" in n]
        settings["metadata"] += tables.values()
        training = {"seed": manifest["model"]["seed"], **manifest["model"]["settings"]}
        training |= {"device": None, "encoder": COUNTS}
        found = archive.read(_archive.SENSES)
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
    model = Model(corpus, arrays, record, Edits(_revealed(edits, corpus)))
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
