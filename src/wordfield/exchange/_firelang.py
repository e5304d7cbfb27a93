"""Reading the checkpoints of firelang, the FIRE authors' code. Nothing in one is ever run."""

import ast
import json
import re
from pathlib import Path
from typing import Any

import numpy as np

from .._errors import WordfieldError, needing
from .._files import PathLike
from .._query import Array
from ..corpus import Vocabulary, pack_words
from ..fields import LARGEST_SHAPE, Fields, Shape

_FILES = _CONFIG, _VOCABULARY, _WEIGHTS = "config.json", "vocab.json", "pytorch_model.bin"
_LONGEST_EXPRESSION = 500
_PREFIX = re.compile(r"^funcs\..*?(?=layers\.)")
_MALFORMED = (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError)


def is_checkpoint(path: PathLike) -> bool:
    """Whether `load_firelang` is the one to judge this path."""
    folder = Path(path)
    return (folder / _WEIGHTS).exists() or all((folder / name).exists() for name in _FILES[:2])


def load_firelang(path: PathLike) -> Fields:
    """Open a folder that firelang saved, as `Fields`. This needs the extra `wordfield[torch]`.

    The function must be `MLPlanarDivFast`, negated or not, and the measure `DiracMixture`.
    Raises WordfieldError for any other, and for a missing or damaged file.

        wf.load_firelang("checkpoints/wacky").most_similar("bank")
    """
    folder = Path(path)
    if missing := [name for name in _FILES if not (folder / name).is_file()]:
        raise WordfieldError(f"{folder} is not a firelang checkpoint: it has no {missing[0]}.")
    name = _CONFIG
    try:
        shape, half_sides, fixed = _read_config(json.loads((folder / name).read_bytes()))
        name = _VOCABULARY
        n_rows, rows, vocabulary = _read_vocabulary(json.loads((folder / name).read_bytes()))
        name = _WEIGHTS
        table = _read_table(folder / name, shape, n_rows, fixed)[rows]
    except ImportError:
        raise
    except WordfieldError as error:
        raise WordfieldError(f"Cannot read {folder / name}: {error}") from None
    except _MALFORMED as error:
        why = f"it is not as firelang writes it ({type(error).__name__}: {error})."
        raise WordfieldError(f"Cannot read {folder / name}: {why}") from None
    if half_sides is not None:
        shape.locations(table)[:] = half_sides * np.tanh(shape.locations(table) / half_sides)
    return Fields.from_table(vocabulary, shape, table)


def _read_config(config: dict[str, Any]) -> tuple[Shape, Array | None, bool]:
    """The shape, half the sides of the locations' limits if any, and whether weights are fixed."""
    dim, func, rest = config["dim"], _expression(config["func"]), 1
    while isinstance(func, ast.Call) and getattr(func.func, "attr", "") == "neg" and not func.args:
        func, rest = func.func.value, -rest  # type: ignore[attr-defined]
    f = _arguments(func, "MLPlanarDivFast", dim, ["dim", "nlayers"], {"activation": "tanh"})
    names = ["dim", "k", "limits", "mfix"]
    m = _arguments(_expression(config["measure"]), "DiracMixture", dim, names, {"signed": False})
    shape, most = Shape(dim, f["nlayers"], m["k"], rest), LARGEST_SHAPE
    if dim > most.dim or shape.n_layers > most.n_layers or shape.n_locations > most.n_locations:
        raise WordfieldError(
            f"fields may have up to {most.dim} dimensions, {most.n_layers} layers and "
            f"{most.n_locations} locations."
        )
    if m.get("limits") is None:
        return shape, None, bool(m.get("mfix"))
    # firelang takes a radius, one (low, high), or one for each axis, and uses only their sides.
    limits = np.array(m["limits"], np.float32)
    half_sides = np.full(dim, np.diff(limits)[..., 0] / 2 if limits.ndim else limits, np.float32)
    if not (half_sides > 0).all():
        raise WordfieldError(f"the limits {m['limits']} enclose nothing.")
    return shape, half_sides, bool(m.get("mfix"))


def _expression(text: str) -> ast.expr:
    try:
        if len(text) <= _LONGEST_EXPRESSION:
            return ast.parse(text.strip(), mode="eval").body
    except SyntaxError:
        pass
    raise WordfieldError(f"{text[:80]!r} names no function or measure.")


def _arguments(
    call: ast.expr, supported: str, dim: int, names: list[str], defaults: dict[str, Any]
) -> dict[str, Any]:
    """The arguments of a call by name. Those in `defaults` may not be changed."""
    if not (isinstance(call, ast.Call) and ast.unparse(call.func) == supported):
        raise WordfieldError(f"{ast.unparse(call)} is not supported; only {supported} is.")
    given = dict(zip([*names, *defaults], call.args, strict=False))
    given |= {str(keyword.arg): keyword.value for keyword in call.keywords}
    values = {}
    for name, node in given.items():
        values[name] = dim if ast.unparse(node) == "dim" else ast.literal_eval(node)
        wanted = {"dim": dim, **defaults}.get(name, values[name])
        if name not in [*names, *defaults] or values[name] != wanted:
            raise WordfieldError(f"{name}={ast.unparse(node)} is not supported in {supported}.")
    return values


def _read_vocabulary(saved: dict[str, Any]) -> tuple[int, list[int], Vocabulary]:
    """The number of rows, those that are words from the commonest down, and their vocabulary.

    Without counts, Zipf's law gives them from the order of the ids.
    """
    ids = sorted(saved["i2s"], key=int)
    special = set(saved.get("special_name2i", {}).values())
    counted = saved.get("i2count") or {i: 10 * len(ids) // (at + 1) for at, i in enumerate(ids)}
    counts = np.array([max(counted.get(i, 1), 1) for i in ids], np.int64)
    rows = [row for row in np.argsort(-counts, kind="stable") if int(ids[row]) not in special]
    words = [saved["i2s"][ids[row]] for row in rows]
    if not words:
        raise WordfieldError("it has no words.")
    arrays: dict[str, Any] = {"words": pack_words(words), "other_words": pack_words([])}
    arrays["counts"] = counts[rows]
    cased = any(word != word.lower() for word in words)
    settings = {"keep_case": cased, "tokenized": False, "stop_words": []}
    return len(ids), rows, Vocabulary(arrays, settings)


def _read_table(path: Path, shape: Shape, n_rows: int, fixed: bool) -> Array:
    """The weights as a row of parameters for each id."""
    with needing("torch", "Reading a firelang checkpoint"):
        import torch
    try:
        tensors = torch.load(path, map_location="cpu", weights_only=True)
    except Exception:  # a damaged pickle can raise anything
        raise WordfieldError(
            "it is damaged, or holds more than weights. Save only the model's state_dict."
        ) from None
    # Each negation wraps the layers' names in another prefix.
    named = {_PREFIX.sub("", name): each.detach().float().numpy() for name, each in tensors.items()}

    def part(name: str, *sizes: int) -> Array:
        found = named.pop(name, None)
        if found is None or found.shape not in ((n_rows, *sizes), (n_rows, *sizes, 1)):
            raise WordfieldError(
                f"{_CONFIG} and {_VOCABULARY} call for {name} of shape {(n_rows, *sizes)}, and it "
                + ("is missing." if found is None else f"has {found.shape}.")
            )
        return found.reshape(n_rows, *sizes)

    table = np.ones((n_rows, shape.size), np.float32)
    for i in range(shape.n_layers):
        v, u = (part(f"layers.{i}.{name}", shape.dim) for name in "vu")
        shape.layers(table)[:, i] = np.column_stack([v, u, part(f"layers.{i}.b")])
    shape.locations(table)[:] = part("measures._x", shape.n_locations, shape.dim)
    if not fixed:
        shape.weights(table)[:] = np.abs(part("measures._m", shape.n_locations))
    if named:
        raise WordfieldError(f"{_CONFIG} does not account for its {next(iter(named))}.")
    return table
