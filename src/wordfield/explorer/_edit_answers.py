"""The user's edits of senses, and the passages that teaching and auditing offer."""

from collections.abc import Callable
from threading import Lock

from msgspec import Struct

from .._errors import WordfieldError
from ..edits import EditConflict
from ..model import Model, Senses, senses_of
from ._questions import decoded
from ._quotes import Quotes
from ._sense_answers import inventory
from ._wire import Answer

_WIDTH, _NARROW = 30, 12
_MOST_LISTED = 500


class _Edit(Struct):
    action: str
    sense: str | int = ""
    other: str = ""
    label: str = ""
    position: int = -1
    count: int = 0
    examples: tuple[tuple[str, list[int | str]], ...] = ()
    add: bool = False
    anyway: bool = False


class Editor:
    """Makes the tabs' edits one by one, to the whole model, whatever a page has filtered out."""

    def __init__(self, model: Callable[[], Model]) -> None:
        self._model, self._lock = model, Lock()
        self._left: dict[tuple[str, str], str] = {}  # the revision at which a tab left a word

    def edit(self, word: str, shown: str, tab: str, body: bytes) -> str:
        """Make an edit to the senses whose revision was `shown`, and say what was done.

        A passage's tag holds whatever else has changed, since a key never means another sense.
        """
        asked, model = decoded(body, _Edit, "edit"), self._model()
        with self._lock, model.edits.acting(tab):
            word = model.senses(word).word
            revision, left = model.edits.current(word)[1], self._left.get((tab, word))
            if asked.position < 0 and revision not in (shown, left):
                raise EditConflict(
                    f'The senses of "{word}" were changed in another tab or by a command, so this '
                    "edit was not made. Here they are as they stand now."
                )
            done = _made(model, word, revision, asked)
            self._left[tab, word] = model.edits.current(word)[1]
        path = model.edits.path
        return f"{done}. Saved in {path}." if path else f"{done}, until the explorer stops."


def _made(model: Model, word: str, revision: str, asked: _Edit) -> str:
    if asked.action in ("undo", "redo"):
        action = model.edits.undo(word, asked.action == "redo", revision, asked.anyway)
        return f"{asked.action.title()}ne: {action}"
    if asked.action == "revert":
        model.revert(word)
        return "Back to the machine's senses"
    if (edit := _EDITS.get(asked.action)) is None:
        raise WordfieldError(f"That is no edit that the explorer knows: {asked.action!r}.")
    return f"Done: {model.keep(edit(model.senses(word), asked))}"


def _taught(found: Senses, asked: _Edit) -> Senses:
    if not asked.examples:
        raise WordfieldError("Give a sense a name and an example.")
    if len(examples := dict(asked.examples)) < len(asked.examples):
        raise WordfieldError("Two of those senses have the same name.")
    # One sense alone would take every use.
    return found.teach(examples, add=asked.add or len(examples) == 1)


_EDITS: dict[str, Callable[[Senses, _Edit], Senses]] = {
    "rename": lambda found, asked: found.rename(asked.sense, asked.label),
    "merge": lambda found, asked: found.merge(asked.sense, asked.other),
    "split": lambda found, asked: found.split(asked.sense, into=2),
    "recut": lambda found, asked: found.recut(asked.count),
    "retag": lambda found, asked: found.retag([asked.position], asked.sense),
    "correct": lambda found, asked: found.retag([asked.position], asked.sense, learn=True),
    "aside": lambda found, asked: found.set_aside([asked.position]),
    "restore": lambda found, asked: found.restore([asked.position]),
    "teach": _taught,
}


def history(model: Model, word: str) -> Answer:
    steps = {way: model.edits.step(word, way == "redo") for way in ("undo", "redo")}
    return {way: step and step._asdict() for way, step in steps.items()}


def set_aside(model: Model, found: Senses) -> Answer:
    passages = [_passage(model, found, at, _NARROW) for at in found.aside[:_MOST_LISTED]]
    return {"asidePassages": [passage | {"byUser": True} for passage in passages]}


def lesson(model: Model, text: str, count: int) -> Answer:
    """The least sure passages. With one sense, random ones."""
    found, count = senses_of(model, text), min(count, _MOST_LISTED)
    offered = found.least_sure(count) if len(found) > 1 else found.sample(count)
    return (inventory(found) | history(model, found.word)) | {
        "passages": [_passage(model, found, position) for position in offered],
        "tagged": int(found.by_user.sum()),
        "unsure": found.unsure,
    }


def _passage(model: Model, found: Senses, position: int, width: int = _WIDTH) -> Answer:
    [passage] = found.passages_at([position], width)
    return Quotes(model.corpus).quoted(passage) | {"position": int(position)}
