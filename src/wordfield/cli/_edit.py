"""The commands that correct a word's senses in one step. Each writes the edits file at once."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .. import model as library
from .._errors import UnknownWordError, WordfieldError
from ._flags import Json, ModelPath
from ._output import counted, note, show, show_json
from ._reading import GroupingFlags
from ._sense_output import as_record, show_senses

if TYPE_CHECKING:
    from ..model import Model, Sense, Senses

WordArg = Annotated[str, typer.Argument(help="A word, or any query.")]
Key = Annotated[
    str, typer.Argument(metavar="SENSE", help="A key, bank/a, or the word and a name, bank/river.")
]
Positions = Annotated[
    list[int],
    typer.Argument(metavar="POSITION", help="Of uses, as `senses` prints them."),
]

_TO_ADD = "To add a sense: wordfield teach MODEL WORD NAME=POSITION --add"


def for_editing(path: Path, grouping: GroupingFlags | None = None) -> "Model":
    from ..edits import edits_path

    model = (grouping or GroupingFlags()).load(path)
    model.use_edits(edits_path(path))
    return model


def _sense(model: "Model", text: str, advice: str = "") -> tuple["Senses", "Sense"]:
    """A word or a name may have a slash of its own."""
    slashes = [at for at, char in enumerate(text) if char == "/"]
    if not slashes:
        raise WordfieldError(f'"{text}" is no sense. Give its word and its letter, as in bank/a.')
    for at in slashes[:0:-1]:
        with suppress(UnknownWordError, WordfieldError):
            found = model.senses(text[:at])
            return found, _among(found, text[at + 1 :])
    found = model.senses(text[: slashes[0]])
    try:
        return found, _among(found, text[slashes[0] + 1 :])
    except WordfieldError as unknown:
        raise WordfieldError(f"{unknown} {advice}".rstrip()) from None


def _among(found: "Senses", name: str) -> "Sense":
    """By its letter, its label or its index."""
    for each in (f"{found.word}/{name.lower()}", name):
        with suppress(WordfieldError):
            return found[each]
    return found[found.index(int(name) if name.isdecimal() and len(name) < 4 else name)]


def keep(model: "Model", edited: "Senses", as_json: bool) -> None:
    report(model, edited.word, f"Done: {model.keep(edited)}", as_json)


def report(model: "Model", word: str, done: str, as_json: bool) -> None:
    """Say where the edit is, and show the senses as they now stand."""
    note(f"{done}. Saved in {model.edits.path}.")
    if not model._inventory.occurs(word):
        show([], as_json=as_json)
    elif as_json:
        show_json(as_record(model.senses(word)))
    else:
        show_senses(model.senses(word))


def others_changed(before: "Senses", after: "Senses") -> str:
    return f"{counted(library.changed_tags(before, after), 'other tag')} changed"


def rename(
    model: ModelPath,
    sense: Key,
    name: Annotated[str, typer.Argument(help="Its new label.")],
    as_json: Json = False,
) -> None:
    """Give a sense a name."""
    loaded = for_editing(model)
    found, one = _sense(loaded, sense)
    keep(loaded, found.rename(one, name), as_json)


def merge(
    model: ModelPath,
    sense: Key,
    others: Annotated[list[str], typer.Argument(metavar="OTHER", help="The senses that join it.")],
    as_json: Json = False,
) -> None:
    """Make one sense of several. The first keeps its key, and the first name stays."""
    loaded = for_editing(model)
    found, first = _sense(loaded, sense)
    joining = [
        _sense(loaded, other)[1] if "/" in other else _among(found, other) for other in others
    ]
    keep(loaded, found.merge(first, *joining), as_json)


def split(
    model: ModelPath,
    sense: Key,
    into: Annotated[int, typer.Option(min=2, help="The number of parts.")] = 2,
    as_json: Json = False,
) -> None:
    """Cut a sense into parts by its contexts."""
    loaded = for_editing(model)
    found, one = _sense(loaded, sense)
    keep(loaded, found.split(one, into), as_json)


def recut(
    model: ModelPath,
    word: WordArg,
    count: Annotated[int, typer.Argument(min=1, help="The number of senses.")],
    as_json: Json = False,
) -> None:
    """Cut a word into fewer or more senses, along the same tree."""
    loaded = for_editing(model)
    keep(loaded, library.senses_of(loaded, word).recut(count), as_json)


def retag(
    model: ModelPath,
    sense: Key,
    positions: Positions,
    learn: Annotated[
        bool, typer.Option("--learn", help="Then make the machine's tags again, from yours.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Give some uses of a word another sense."""
    loaded = for_editing(model)
    found, one = _sense(loaded, sense, _TO_ADD)
    done = f"Done: {loaded.keep(edited := found.retag(positions, one, learn=learn))}"
    if learn:
        done += f". {others_changed(found, edited)}"
    report(loaded, found.word, done, as_json)


def set_aside(model: ModelPath, word: WordArg, positions: Positions, as_json: Json = False) -> None:
    """Leave some uses of a word out of every sense. `restore` brings them back."""
    loaded = for_editing(model)
    keep(loaded, library.senses_of(loaded, word).set_aside(positions), as_json)


def restore(model: ModelPath, word: WordArg, positions: Positions, as_json: Json = False) -> None:
    """Bring back uses that were set aside, with the machine's tags. `edits` lists them."""
    loaded = for_editing(model)
    keep(loaded, library.senses_of(loaded, word).restore(positions), as_json)


def undo(model: ModelPath, word: WordArg, as_json: Json = False) -> None:
    """Take back the last edit of a word."""
    loaded = for_editing(model)
    undone = loaded.undo(word := library.query_of(loaded, word))
    report(loaded, word, f"Undone: {undone}", as_json)


def redo(model: ModelPath, word: WordArg, as_json: Json = False) -> None:
    """Make again the edit of a word that `undo` took back."""
    loaded = for_editing(model)
    redone = loaded.redo(word := library.query_of(loaded, word))
    report(loaded, word, f"Redone: {redone}", as_json)


def revert(model: ModelPath, word: WordArg, as_json: Json = False) -> None:
    """Return to the machine's senses of a word. `undo` brings yours back."""
    loaded = for_editing(model)
    loaded.revert(word := library.query_of(loaded, word))
    report(loaded, word, "Back to the machine's senses", as_json)
