"""The user's edits of senses, and the passages that teaching and auditing offer."""

import hashlib
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from .._errors import UnknownWordError, WordfieldError
from ..edits import EditConflict
from ..model import Model, Senses
from ._quotes import Quotes
from ._sense_answers import inventory, senses_of, tagged
from ._wire import Answer

_WIDTH = 30
_UNKNOWN = dict.fromkeys(["precision", "low", "high"])
_AUDITED, _OF_A_SENSE = 60, (10, 20)


def edit(model: Model, word: str, revision: str, body: bytes, path: Path | None) -> str:
    """Make an edit to the senses that the page showed, and say what was done."""
    found = model.senses(word)
    if found._word.revision != revision:
        raise EditConflict(
            f'The senses of "{found.word}" were changed in another tab or by a command, so this '
            "edit was not made. Here they are as they stand now."
        )
    try:
        asked = json.loads(body)
        done, make = _actions(model, found, asked)[asked["action"]]
        edited = make()
    except (UnknownWordError, WordfieldError):
        raise
    except (KeyError, TypeError, ValueError, OverflowError) as error:
        raise WordfieldError(f"That is no edit that the explorer knows ({error!r}).") from error
    if isinstance(edited, Senses):
        model.keep(edited)
    return f"{done}. Saved in {path}." if path else f"{done}, until the explorer stops."


def _actions(model: Model, found: Senses, asked: Any) -> dict[str, tuple[str, Callable[[], Any]]]:
    def retag(learn: bool) -> Senses:
        return found.retag([asked["position"]], asked["sense"], learn=learn)

    def teach() -> Senses:
        if len(examples := dict(asked["examples"])) < len(asked["examples"]):
            raise WordfieldError("Two of those senses have the same name.")
        return found.teach(examples)

    return {
        "rename": ("Renamed", lambda: found.rename(asked["sense"], asked["label"])),
        "merge": ("Merged", lambda: found.merge(asked["sense"], asked["other"])),
        "split": ("Split", lambda: found.split(asked["sense"], into=2)),
        "retag": ("Tagged", lambda: retag(learn=False)),
        "correct": ("Tagged, and the rest tagged anew", lambda: retag(learn=True)),
        "aside": ("Set aside", lambda: found.set_aside([asked["position"]])),
        "teach": ("Every use is tagged from your examples", teach),
        "undo": ("Undone", lambda: model.undo(found.word)),
        "revert": ("Back to the machine's senses", lambda: model.revert(found.word)),
    }


def lesson(model: Model, text: str, skip: int) -> Answer:
    """The least sure passage but for `skip` of them. With one sense, a random one."""
    found = senses_of(model, text)
    offered = found.least_sure(skip + 1) if len(found) > 1 else found.sample(1, seed=skip)
    return inventory(found) | {
        "passage": _passage(model, found, offered[skip % len(offered)]) if len(offered) else None,
        "tagged": int(found.by_user.sum()),
        "unsure": found.unsure,
        "undoable": model._undoable(found.word),
    }


def audit(model: Model, text: str, seed: int, judged: str) -> Answer:
    """`judged` is the sample's name and then a letter for each passage, joined by points.

    So the address holds an audit, and verdicts on another sample are never taken for this one's.
    """
    found = senses_of(model, text)
    sample = found.sample(int(np.clip(_AUDITED // len(found), *_OF_A_SENSE)), seed=seed)
    if not len(sample):
        raise WordfieldError(f'The machine has tagged no use of "{found.word}" in these texts.')
    keys = [sense.key for sense in found]
    known = [model.corpus.fingerprint, keys, sample.tolist()]
    name = hashlib.sha256(json.dumps(known).encode()).hexdigest()[:8]
    given, *letters = judged.split(".")
    letters = letters[: len(sample)] if given == name else []
    answer = inventory(found) | {"verdicts": [name, *letters], "size": len(sample)}
    if len(letters) < len(sample):
        passage = _passage(model, found, sample[len(letters)])
        return answer | {"passage": passage, "rows": [], "sentence": ""}
    tags = found.labels[found.positions.searchsorted(sample)]
    right = [
        keys[tag] == f"{found.word}/{letter}" for tag, letter in zip(tags, letters, strict=True)
    ]
    result = found.audit(dict(zip(sample.tolist(), right, strict=True)))
    rows = list(result.records())
    return answer | {"passage": None, "rows": rows, "sentence": result.methods}


def _passage(model: Model, found: Senses, position: int) -> Answer:
    [hit] = tagged(found, np.array([position]))
    [passage] = model.corpus.passages([position], _WIDTH, [hit["length"]])
    return Quotes(model.corpus).quoted(passage) | {"position": hit["position"]}
