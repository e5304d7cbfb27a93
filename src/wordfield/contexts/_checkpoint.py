"""From what a user calls a pretrained model to the folder that holds it."""

import io
import os
from functools import lru_cache
from pathlib import Path
from typing import Any

from xxhash import xxh3_128

from .._errors import WordfieldError
from .._files import PathLike
from .._progress import Progress, Report

COUNTS = "counts"
DEFAULTS = {
    "english": "google-bert/bert-base-uncased@86b5e0934494bd15c9632b12f734a8a67f723594",
    "multilingual": "FacebookAI/xlm-roberta-base@e73636d4f797dec63c3081bb6ed5c7b0bb3f2089",
}
WEIGHTS = "model.safetensors"

_SETTINGS = ["*.json", "*.txt", "*.model", "*.codes"]
_OTHER_WEIGHTS = ("model*.safetensors", "pytorch_model*.bin")  # the second, only without the first
_VOCABULARY = ("tokenizer.json", "vocab*", "*.model")
_CHOICES = (
    'Give "auto", "counts", "english", "multilingual", a name on the Hugging Face Hub, or a folder.'
)


class EncoderUnavailable(WordfieldError):
    """A pretrained model that is not on this machine, and cannot be fetched."""


def full_name(encoder: PathLike) -> str:
    """The one spelling of an encoder: "counts", name or name@revision, or an absolute path."""
    if not isinstance(encoder, str | os.PathLike):
        raise TypeError(f"An encoder is a name or a folder, not {type(encoder).__name__}.")
    if encoder == COUNTS:
        return COUNTS
    for short, pinned in DEFAULTS.items():
        if encoder in (short, without_revision(pinned)):
            return pinned
    if not (typed := os.fspath(encoder)).strip():
        raise WordfieldError(f"The encoder's name is empty. {_CHOICES}")
    path = Path(os.path.expanduser(typed))  # noqa: PTH111, as Path's raises for an unknown user
    # A mistyped path must not become a download.
    if (
        not isinstance(encoder, str)
        or typed.startswith((".", "~"))
        or path.anchor
        or os.path.exists(path.parts[0])  # noqa: PTH110, as Path's raises for a long name
    ):
        return str(path.resolve())
    from huggingface_hub.utils import validate_repo_id  # type: ignore[attr-defined]

    try:
        validate_repo_id(without_revision(typed))
    except ValueError:
        raise WordfieldError(
            f'The encoder "{typed}" is neither a folder nor a possible name on the hub. {_CHOICES}'
        ) from None
    return typed


def without_revision(name: str) -> str:
    return name if Path(name).is_absolute() else name.partition("@")[0]


def folder_of(name: str, progress: Report) -> Path:
    """Where the model of this full name is. A copy on this machine is used with no network."""
    folder = Path(name) if Path(name).is_absolute() else _from_hub(name, progress)
    if not os.path.isdir(folder):  # noqa: PTH112
        raise EncoderUnavailable(f"There is no folder {name} to read an encoder from. {_CHOICES}")
    if lacking := _lacking(folder):
        raise WordfieldError(f"{name} is not a Transformers model of text: it has no {lacking}.")
    return folder


def _files(folder: Path, *patterns: str) -> list[Path]:
    return sorted(path for pattern in patterns for path in folder.glob(pattern) if path.is_file())


def _weight_files(folder: Path) -> list[Path]:
    """Nothing unless all are there. A large model's are in files named ...-00001-of-00003."""
    for pattern in _OTHER_WEIGHTS:
        if files := _files(folder, pattern):
            _, of, total = files[0].stem.rpartition("-of-")
            return [] if of and total.isdecimal() and len(files) < int(total) else files
    return []


def _lacking(folder: Path) -> str | None:
    if not (folder / "config.json").is_file():
        return "config.json"
    if not _files(folder, *_VOCABULARY):
        return "tokenizer.json"
    return None if _weight_files(folder) else WEIGHTS


def _from_hub(name: str, progress: Report) -> Path:
    import huggingface_hub as hub
    from huggingface_hub import errors

    repository, _, revision = name.partition("@")
    where: dict[str, Any] = {"repo_id": repository, "revision": revision or None}
    config = hub.try_to_load_from_cache(filename="config.json", **where)
    if isinstance(config, str) and not _lacking(Path(config).parent):
        return Path(config).parent
    stopped: list[Exception] = []
    where["tqdm_class"] = _bar(f"Downloading {repository}", progress, stopped)
    try:
        # The weights come last, so a download that was cut off is not taken for a whole one.
        folder = Path(
            hub.snapshot_download(allow_patterns=_SETTINGS, ignore_patterns="*/*", **where)
        )
        try:
            hub.hf_hub_download(filename=WEIGHTS, **where)
        except errors.RemoteEntryNotFoundError:
            for pattern in _OTHER_WEIGHTS:
                if not _weight_files(folder):
                    hub.snapshot_download(allow_patterns=pattern, ignore_patterns="*/*", **where)
        return folder
    except (errors.RepositoryNotFoundError, errors.RevisionNotFoundError):
        raise EncoderUnavailable(
            f'The encoder "{name}" is not a folder, and the hub has no open model of that name and '
            f"revision. {_CHOICES} For a private or gated model, set HF_TOKEN."
        ) from None
    except Exception as error:  # Each release of the client has its own library for HTTP.
        if stopped:
            raise stopped[0] from None
        raise EncoderUnavailable(
            f'The encoder "{repository}" is not on this machine, and could not be downloaded '
            f"({first_line(error)}). Check the connection, or give a folder that holds it."
        ) from error


def _bar(stage: str, progress: Report, stopped: list[Exception]) -> type:
    """The hub's client reports to a tqdm class. What the callback raises is put in `stopped`."""
    from tqdm import tqdm

    class Bar(tqdm):  # type: ignore[misc]
        def __init__(self, *arguments: Any, **settings: Any) -> None:
            settings.pop("name", None)
            super().__init__(*arguments, **settings | {"file": io.StringIO(), "disable": False})

        def update(self, n: float | None = 1) -> None:
            super().update(n)
            try:
                if self.unit == "B" and self.total:
                    progress(Progress(stage, self.n, self.total))
            except Exception as error:
                stopped.append(error)
                raise

    return Bar


def fingerprint(folder: Path) -> str:
    """A hash of a model's weights, settings and vocabulary."""
    vocabulary = _files(folder, _VOCABULARY[0]) or _files(folder, *_VOCABULARY)
    files = [folder / "config.json", *vocabulary, *_weight_files(folder)]
    try:
        hashes = [_hash(path, path.stat().st_mtime_ns, path.stat().st_size) for path in files]
    except OSError as error:
        raise WordfieldError(f"Cannot read {error.filename}: {error.strerror}.") from error
    return xxh3_128(b"".join(hashes)).hexdigest()


@lru_cache(64)
def _hash(path: Path, changed: int, size: int) -> bytes:
    from hashlib import file_digest

    with path.open("rb") as file:
        return file_digest(file, xxh3_128).digest()


def first_line(error: Exception) -> str:
    """What another library's error says, without its advice."""
    return (str(error).strip() or type(error).__name__).splitlines()[0].split(". ")[0].rstrip(".")
