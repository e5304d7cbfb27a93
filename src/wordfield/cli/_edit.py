"""The commands that correct a word's senses in one step. Each writes the edits file at once."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from .. import model as library
from .._errors import UnknownWordError, WordfieldError, counted
from ._flags import ModelPath, Output, WordArg
from ._output import note
from ._reading import GroupingFlags
from ._senses import senses_data, senses_text

SenseArg = Annotated[
    str, Argument(metavar="SENSE", help="Its key, bank/a, or its name, bank/river.")
]
LabelArg = Annotated[str, Argument(help="Its new label.")]
Others = Annotated[list[str], Argument(metavar="OTHER", help="The senses that join it.")]
PartsFlag = Annotated[int, Option(min=2, help="The number of parts.")]
Count = Annotated[int, Argument(min=1, help="The number of senses.")]
PositionsArg = Annotated[
    list[int], Argument(metavar="POSITION", help="Of uses, as `senses` prints them.")
]
Learn = Annotated[bool, Option("--learn", help="Then make the machine's tags again, from yours.")]

_TO_ADD = "To add a sense: wordfield teach MODEL WORD NAME=POSITION --add"


def for_editing(path: Path) -> "library.Model":
    return GroupingFlags().load(path, editing=True)


def _sense(
    model: "library.Model", text: str, advice: str = ""
) -> tuple["library.Senses", "library.Sense"]:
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


def _among(found: "library.Senses", name: str) -> "library.Sense":
    """By its letter, its label or its index."""
    for each in (f"{found.word}/{name.lower()}", name):
        with suppress(WordfieldError):
            return found[each]
    return found[found.index(int(name) if name.isdecimal() and len(name) < 4 else name)]


def _keep(out: Output, model: "library.Model", edited: "library.Senses") -> None:
    report_edit(out, model, edited.word, f"Done: {model.keep(edited)}")


def report_edit(out: Output, model: "library.Model", word: str, done: str) -> None:
    """Say where the edit is, and show the senses as they now stand."""
    note(f"{done}. Saved in {model.edits.path}.")
    if model.inventory.occurs(word):
        found = model.senses(word)
        out.show(senses_text(found), lambda: senses_data(found))
    else:
        out.show([], lambda: [])


def others_changed(before: "library.Senses", after: "library.Senses") -> str:
    return f"{counted(after.changed_since(before), 'other tag')} changed"


def rename(out: Output, model: ModelPath, sense: SenseArg, name: LabelArg) -> None:
    """Give a sense a name."""
    loaded = for_editing(model)
    found, one = _sense(loaded, sense)
    _keep(out, loaded, found.rename(one, name))


def merge(out: Output, model: ModelPath, sense: SenseArg, others: Others) -> None:
    """Make one sense of several. The first keeps its key, and the first name stays."""
    loaded = for_editing(model)
    found, first = _sense(loaded, sense)
    joining = [_sense(loaded, each)[1] if "/" in each else _among(found, each) for each in others]
    _keep(out, loaded, found.merge(first, *joining))


def split(out: Output, model: ModelPath, sense: SenseArg, into: PartsFlag = 2) -> None:
    """Cut a sense into parts by its contexts."""
    loaded = for_editing(model)
    found, one = _sense(loaded, sense)
    _keep(out, loaded, found.split(one, into))


def recut(out: Output, model: ModelPath, word: WordArg, count: Count) -> None:
    """Cut a word into fewer or more senses, along the same tree."""
    loaded = for_editing(model)
    _keep(out, loaded, library.senses_of(loaded, word).recut(count))


def retag(
    out: Output, model: ModelPath, sense: SenseArg, positions: PositionsArg, learn: Learn = False
) -> None:
    """Give some uses of a word another sense."""
    loaded = for_editing(model)
    found, one = _sense(loaded, sense, _TO_ADD)
    edited = found.retag(positions, one, learn=learn)
    done = f"Done: {loaded.keep(edited)}"
    report_edit(
        out, loaded, found.word, f"{done}. {others_changed(found, edited)}" if learn else done
    )


def set_aside(out: Output, model: ModelPath, word: WordArg, positions: PositionsArg) -> None:
    """Leave some uses of a word out of every sense. `restore` brings them back."""
    loaded = for_editing(model)
    _keep(out, loaded, library.senses_of(loaded, word).set_aside(positions))


def restore(out: Output, model: ModelPath, word: WordArg, positions: PositionsArg) -> None:
    """Bring back uses that were set aside, with the machine's tags. `edits` lists them."""
    loaded = for_editing(model)
    _keep(out, loaded, library.senses_of(loaded, word).restore(positions))


def undo(out: Output, model: ModelPath, word: WordArg) -> None:
    """Take back the last edit of a word."""
    loaded = for_editing(model)
    word = library.query_of(loaded, word)
    report_edit(out, loaded, word, f"Undone: {loaded.undo(word)}")


def redo(out: Output, model: ModelPath, word: WordArg) -> None:
    """Make again the edit of a word that `undo` took back."""
    loaded = for_editing(model)
    word = library.query_of(loaded, word)
    report_edit(out, loaded, word, f"Redone: {loaded.redo(word)}")


def revert(out: Output, model: ModelPath, word: WordArg) -> None:
    """Return to the machine's senses of a word. `undo` brings yours back."""
    loaded = for_editing(model)
    loaded.revert(word := library.query_of(loaded, word))
    report_edit(out, loaded, word, "Back to the machine's senses")
