"""From what a user calls an encoder to the folder that holds it, and a hash of what is there."""

import hashlib
import os
from functools import lru_cache
from pathlib import Path

from .._errors import WordfieldError, needing
from .._files import PathLike

DEFAULTS = {
    "english": "google-bert/bert-base-uncased",
    "multilingual": "FacebookAI/xlm-roberta-base",
}
PURPOSE = "A pretrained encoder"

_SETTINGS = ("*.json", "*.txt", "*.model", "*.codes")
# The second kind is fetched only for a model that lacks the first.
_WEIGHTS = ("model*.safetensors", "pytorch_model*.bin")
_VOCABULARY = ("tokenizer.json", "vocab*", "*.model")
_CHOICES = 'Give "english", "multilingual", a name on the Hugging Face Hub, or a folder.'


def full_name(encoder: PathLike) -> str:
    """The one spelling of an encoder: its name on the hub, or its folder's absolute path."""
    if not isinstance(encoder, str | os.PathLike):
        raise TypeError(f"An encoder is a name or a folder, not {type(encoder).__name__}.")
    if encoder in DEFAULTS:
        return DEFAULTS[str(encoder)]
    typed = os.fspath(encoder)
    if not typed.strip():
        raise WordfieldError(f"The encoder's name is empty. {_CHOICES}")
    path = Path(os.path.expanduser(typed))  # noqa: PTH111, as Path's raises for an unknown user
    # A mistyped path must not become a download.
    is_path = (
        not isinstance(encoder, str)
        or typed.startswith((".", "~"))
        or path.anchor
        or os.path.exists(path.parts[0])  # noqa: PTH110, as Path's raises for a long name
    )
    return str(path.resolve()) if is_path else typed


def folder_of(name: str, download: bool) -> Path:
    """Where the encoder of this full name is. A copy on this machine is used with no network."""
    if Path(name).is_absolute():
        if not os.path.isdir(name):  # noqa: PTH112
            raise WordfieldError(f"There is no folder {name} to read an encoder from. {_CHOICES}")
        folder = Path(name)
    else:
        folder = _from_hub(name, download)
    if lacking := _lacking(folder):
        raise WordfieldError(f"{name} is not a Transformers model of text: it has no {lacking}.")
    return folder


def _lacking(folder: Path) -> str | None:
    if not (folder / "config.json").is_file():
        return "config.json"
    if not _files(folder, _VOCABULARY):
        return "tokenizer.json"
    return None if _has_weights(folder) else "model.safetensors"


def _files(folder: Path, patterns: tuple[str, ...]) -> list[Path]:
    return sorted(path for pattern in patterns for path in folder.glob(pattern) if path.is_file())


def _from_hub(name: str, download: bool) -> Path:
    with needing("transformers", PURPOSE):
        from huggingface_hub import errors, snapshot_download, try_to_load_from_cache

    try:
        config = try_to_load_from_cache(name, "config.json")
        if isinstance(config, str) and not _lacking(Path(config).parent):
            return Path(config).parent
        if download:
            # The weights come last, so a download that was cut off is not taken for a whole one.
            for patterns in (_SETTINGS, _WEIGHTS[:1], _WEIGHTS[1:]):
                folder = Path(
                    snapshot_download(name, allow_patterns=[*patterns], ignore_patterns="*/*")
                )
                if _lacking(folder) != "model.safetensors":
                    break
            return folder
    except errors.HFValidationError:
        raise WordfieldError(
            f'The encoder "{name}" is neither a folder nor a possible name on the hub. {_CHOICES}'
        ) from None
    except errors.RepositoryNotFoundError:
        raise WordfieldError(
            f'The encoder "{name}" is not a folder, and the hub has no open model of that name. '
            f"{_CHOICES} For a private or gated model, set HF_TOKEN."
        ) from None
    except Exception as error:  # Each release of the client has its own library for HTTP.
        raise WordfieldError(
            f'The encoder "{name}" is not on this machine, and could not be downloaded '
            f"({first_line(error)}). Check the name and the connection, or give a folder."
        ) from error
    raise WordfieldError(
        f'These senses need the encoder "{name}", which is not on this machine. To download it, '
        f'ask for it by name: model.senses(word, encoder="{name}"), or --encoder {name}.'
    )


def _has_weights(folder: Path) -> bool:
    """Whether all the weights are there. A large model's are in files named ...-00001-of-00003."""
    for pattern in _WEIGHTS:
        if files := _files(folder, (pattern,)):
            _, of, total = files[0].stem.rpartition("-of-")
            return not of or not total.isdecimal() or len(files) >= int(total)
    return False


def fingerprint(folder: Path) -> str:
    """A hash of an encoder's weights, settings and vocabulary."""
    weights = _files(folder, _WEIGHTS[:1]) or _files(folder, _WEIGHTS)
    files = _files(folder, ("config.json", "tokenizer_config.json", *_VOCABULARY)) + weights
    try:
        hashes = [_hash(path, path.stat().st_mtime_ns, path.stat().st_size) for path in files]
    except OSError as error:
        raise WordfieldError(f"Cannot read {error.filename}: {error.strerror}.") from error
    return hashlib.sha256(b"".join(hashes)).hexdigest()[:32]


@lru_cache(64)
def _hash(path: Path, changed: int, size: int) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def first_line(error: Exception) -> str:
    """What another library's error says, without its advice."""
    return (str(error).strip() or type(error).__name__).splitlines()[0].split(". ")[0].rstrip(".")
