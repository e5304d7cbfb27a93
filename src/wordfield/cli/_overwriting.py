"""No command writes over its own input: a text, a table of metadata, the model or its edits."""

import hashlib
import os
from collections.abc import Callable, Iterator
from functools import wraps
from pathlib import Path
from typing import Any

from .._errors import WordfieldError

_OUTPUTS = "output", "csv", "figure"  # Any other argument that is a path is an input.


def sparing_inputs(command: Callable[..., None]) -> Callable[..., None]:
    """Check a command's outputs against its inputs before it starts."""

    @wraps(command)
    def run(**arguments: Any) -> None:
        for output in filter(None, map(arguments.get, _OUTPUTS)):
            inputs = list(_inputs(arguments))
            if command.__name__ == "build":  # A model may be built again in its place.
                inputs = [path for path in inputs if not _is_model_at(path, output)]
            refuse_input(output, *inputs)
            if "text_column" in arguments and output.is_file():
                _refuse_text(output, inputs, arguments)
        command(**arguments)

    return run


def _inputs(arguments: dict[str, Any]) -> Iterator[Path]:
    from ..model._container import is_model_file

    given = dict(arguments, metadata=list(map(Path, arguments.get("metadata") or ())))
    if given.get("words") and not is_model_file(arguments["model"]):  # A map has more texts.
        given["words"] = list(map(Path, given["words"]))
    for value in (value for name, value in given.items() if name not in _OUTPUTS):
        values = value if isinstance(value, list | tuple) else [value]
        yield from (each for each in values if isinstance(each, Path))


def refuse_input(output: Path, *inputs: Path) -> None:
    """Refuse an output that is one of these files, or that belongs to a model among them."""
    from ..edits._edits_file import edits_path
    from ..model._container import is_model_file

    for path in filter(os.path.exists, inputs):
        model = is_model_file(path)
        if _same(output, path):
            raise refusal(output, "is the model itself" if model else "is an input of this command")
        if model and _same(output, edits_path(path)):
            raise refusal(output, "is the file of the model's edits")
        if model and output.is_file() and (cause := _as_source(output, path)):
            raise refusal(output, cause)


def refusal(output: Path, cause: str) -> WordfieldError:
    return WordfieldError(f"{output} {cause}. Give the output another name.")


def _same(one: Path, other: Path) -> bool:
    if one.exists() and other.exists():
        return one.samefile(other)
    return one.resolve() == other.resolve()


def _is_model_at(path: Path, output: Path) -> bool:
    from ..model._container import is_model_file

    return output.is_file() and _same(path, output) and is_model_file(path)


def _as_source(file: Path, model: Path) -> str | None:
    """A model has no paths. It knows a text by its checksum, or by its name if it has changed."""
    from ..model._validation import read_model

    read = read_model(model)[1]["corpus"]
    with file.open("rb") as stream:
        checksum = hashlib.file_digest(stream, "sha256").hexdigest()
    if any(entry.get("sha256") == checksum for entry in read["inputs"]):
        return f"is a text that {model} was built from"
    for name in (entry["file"] for entry in read["inputs"]):
        in_its_folder = "/" in name and file.resolve().as_posix().endswith(f"/{name}")
        if in_its_folder or file.resolve() == model.resolve().parent / name:
            return f"has the name of a text that {model} was built from"
    if file.name in (read["settings"].get("metadata") or "").split(", "):
        return f"has the name of the metadata that {model} was built with"
    return None


def _refuse_text(output: Path, inputs: list[Path], flags: dict[str, Any]) -> None:
    """A file in a folder of texts may be replaced only if it would not be read."""
    for folder in filter(os.path.isdir, inputs):
        from ..corpus._build import is_read
        from ..reading._settings import Settings

        settings = Settings(text_column=flags["text_column"], encoding=flags["encoding"])
        if is_read(output, folder, settings):
            raise refusal(output, f"is one of the texts in {folder}")
