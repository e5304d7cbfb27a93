"""`wordfield teach`: name the senses, give examples, and answer the least sure passages."""

import re
from collections import defaultdict
from pathlib import Path
from string import ascii_uppercase
from typing import TYPE_CHECKING, Annotated

import typer

from .. import model as library
from .._errors import WordfieldError
from . import _asking
from ._edit import WordArg, for_editing, others_changed, report
from ._flags import EncoderFlag, Json, ModelPath, refuse_idle
from ._output import counted, note, progress_bar
from ._reading import GroupingFlags, with_grouping
from ._sheets import entries

if TYPE_CHECKING:
    from ..model import Model, Senses

Examples = dict[str, list[int | str]]

_SENSE_KEYS = "1234567890" + ascii_uppercase.translate(dict.fromkeys(b"QSUX"))
_ASIDE, _SKIP, _UNDO = "x", "s", "u"
_CAUTION = (
    "A rare sense tends to get too many uses at first. Give more answers (`wordfield teach` on a "
    "terminal, or `retag --learn`), and measure the result with `wordfield audit`."
)


@with_grouping
def teach(
    model: ModelPath,
    word: WordArg,
    examples: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="NAME=EXAMPLE",
            help='A sense with a text or a position: "river=a muddy bank" finance=1234.',
            show_default=False,
        ),
    ] = None,
    table: Annotated[
        Path | None,
        typer.Option("--from", help="A table of examples: sense, and text or position."),
    ] = None,
    add: Annotated[
        bool, typer.Option("--add", help="Keep the present senses that are not named, too.")
    ] = False,
    encoder: EncoderFlag = None,
    ask: Annotated[
        bool | None,
        typer.Option(help="Then offer the least sure passages.", show_default="on a terminal"),
    ] = None,
    as_json: Json = False,
    *,
    grouping: GroupingFlags,
) -> None:
    """Name a word's senses, give a few examples of each, and have the rest tagged."""
    from ..reading import column_key

    if ask and not _asking.on_a_terminal():
        raise WordfieldError("--ask needs a terminal. Give the examples with --from FILE.")
    ask = _asking.on_a_terminal() and not as_json if ask is None else ask
    if not (examples or table or encoder or ask):
        raise WordfieldError('Give examples, as in "river=a muddy bank", or --from FILE.')
    if not (examples or table):
        refuse_idle("without examples", add=add)
    loaded = for_editing(model, grouping)
    found, done = library.senses_of(loaded, word), []
    given: Examples = defaultdict(list)
    # A spreadsheet capitalises some cells and not others: River is river.
    names = {
        column_key(x): s.key for s in found for x in (s.label, s.key, s.key.rpartition("/")[2])
    }
    for name, example in [*map(_typed, examples or ()), *(_listed(table, found) if table else ())]:
        given[names.setdefault(column_key(name), name)].append(example)
    if given or encoder:
        if len(given) == 1 and not add:
            raise WordfieldError(
                "One sense would take every use. Give examples of another, or --add to keep the "
                "present senses."
            )
        with progress_bar() as progress:
            loaded.keep(taught := found.teach(given, encoder, progress, add or not given))
        done.append(f"Taught {len(taught)} senses")
    if ask and (answered := _session(loaded, found.word)):
        done.append(f"You tagged {counted(answered, 'use')}")
    if done:
        done.append(others_changed(found, loaded.senses(found.word)))
        report(loaded, found.word, ". ".join(done), as_json)
        note(_CAUTION)
    else:
        note("Nothing was changed.")


def _typed(argument: str) -> tuple[str, int | str]:
    name, _, example = argument.partition("=")
    if not name.strip() or not example.strip():
        raise WordfieldError(f'"{argument}" is not NAME=EXAMPLE, as in "river=a muddy bank".')
    return name.strip(), int(example) if re.fullmatch(r"\s*\d{1,18}\s*", example) else example


def _listed(path: Path, found: "Senses") -> list[tuple[str, int | str]]:
    """A row with a position is that use, whatever its text."""
    rows = entries(path, ["sense"], ["position", "text"])
    examples: list[tuple[str, int | str]] = []
    for row in (row for row in rows if row.cells["sense"]):
        if not row.cells["position"] and not row.cells["text"]:
            raise row.mistake('it has nothing in a column "position" or "text".')
        example = row.position if row.cells["position"] else " ".join(row.cells["text"].split())
        try:
            found._check_example(example)
        except WordfieldError as error:
            raise row.mistake(str(error)) from None
        examples.append((row.cells["sense"], example))
    if not examples:
        raise WordfieldError(f'{path} has no row with a name in its column "sense".')
    if blank := len(rows) - len(examples):
        note(f"Rows with no sense, which were passed over: {blank:,}.")
    return examples


def _session(model: "Model", word: str) -> int:
    """Each answer is saved, and the rest are tagged anew. Returns how many there were."""
    skipped: set[int] = set()
    answered = 0
    while True:
        found = model.senses(word)
        if not 1 < len(found) <= len(_SENSE_KEYS):
            note(f"Passages are offered for a word of 2 to {len(_SENSE_KEYS)} senses.")
            return answered
        offered = [at for at in found.least_sure(len(skipped) + 1).tolist() if at not in skipped]
        if not offered:
            note("No passage is left to ask about.")
            return answered
        # In the order of their keys, which no answer changes.
        senses = dict(
            zip(_SENSE_KEYS, sorted(found, key=lambda s: (len(s.key), s.key)), strict=False)
        )
        menu = "".join(f"  {key}  {sense.label}\n" for key, sense in senses.items())
        menu += f"  {_ASIDE} set aside, {_SKIP} skip, {_UNDO} undo, {_asking.STOP} stop"
        heading = f"{answered} answered, {found.unsure:.0%} unsure."
        key = _asking.ask(found, offered[0], heading, menu, {*senses, _ASIDE, _SKIP, _UNDO})
        if key == _asking.STOP:
            return answered
        if key == _SKIP:
            skipped.add(offered[0])
        elif key == _UNDO and not answered:
            note("There is no answer of yours to undo.")
        else:
            try:
                if key == _UNDO:
                    note(f"Undone: {model.undo(word)}.")
                elif key == _ASIDE:
                    model.keep(found.set_aside(offered[:1]))
                else:
                    model.keep(found.retag(offered[:1], senses[key], learn=True))
                answered += -1 if key == _UNDO else 1
            except WordfieldError as refusal:
                note(str(refusal))
