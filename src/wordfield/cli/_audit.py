"""`wordfield audit`: judge a random sample, and get each sense's precision."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .._errors import WordfieldError
from .._tables import write_csv
from . import _asking
from ._edit import Word, senses_of
from ._output import Json, ModelPath, Seed, counted, csv_option, note, say, show, show_json
from ._reading import GroupingFlags, with_grouping
from ._sheets import entries

if TYPE_CHECKING:
    from ..model import Sense, Senses

_ANSWERS = dict.fromkeys(["y", "yes", "1", "true", "right"], True)
_ANSWERS |= dict.fromkeys(["n", "no", "0", "false", "wrong"], False)
_BACK = "u"
_OF_A_PASSAGE = "before", "word", "after", "citation", "book", "line", "position"


@with_grouping
def audit(
    model: ModelPath,
    word: Word,
    sample: Annotated[int, typer.Option(min=1, help="Passages of each sense.")] = 20,
    seed: Seed = 0,
    csv: Annotated[Path | None, csv_option("Write the sample to this file, to fill in.")] = None,
    table: Annotated[
        Path | None, typer.Option("--from", help="Read the sample that you have filled in.")
    ] = None,
    as_json: Json = False,
    *,
    grouping: GroupingFlags,
) -> None:
    """Judge a random sample of a word's tags, and get each sense's precision."""
    if csv and table:
        raise WordfieldError("Give --csv to write a sample, and later --from to read it: not both.")
    if csv and csv.exists():
        raise WordfieldError(
            f"{csv} exists, and may hold answers. Read it with --from, or move it."
        )
    if not (csv or table or _asking.on_a_terminal()):
        raise WordfieldError(
            "Without a terminal, write the sample with --csv FILE, fill it in, and read it with "
            "--from FILE."
        )
    loaded = grouping.load(model)
    found, named = senses_of(loaded, word), loaded._sense(word)
    if table:
        _show(found, _read(found, table), as_json)
        return
    positions = found.sample(sample, named[1] if named else None, seed).tolist()
    if not positions:
        raise WordfieldError(f'The machine has tagged no use of "{word}" in these texts.')
    if csv:
        _write(found, positions, csv, as_json)
    else:
        _show(found, _asked(found, positions), as_json)


def _sense_at(found: "Senses", position: int) -> "Sense | None":
    """None unless the machine has tagged a use there."""
    row = found.positions.searchsorted(position)
    if row < len(found.positions) and found.positions[row] == position and not found.by_user[row]:
        return found[int(found.labels[row])]
    return None


def _write(found: "Senses", positions: list[int], path: Path, as_json: bool) -> None:
    rows = [
        {"right": "", "key": sense.key, "label": sense.label}
        | {name: getattr(passage, name) for name in _OF_A_PASSAGE}
        for passage in found._quote(positions, 25)
        if (sense := _sense_at(found, passage.position))
    ]
    write_csv(path, rows)
    note(
        f'Wrote {counted(len(rows), "passage")} to {path}. Put y or n in the column "right", '
        f"and then run this command with --from {path}."
    )
    if as_json:
        show_json(rows)


def _read(found: "Senses", path: Path) -> dict[int, bool]:
    rows, judgments = entries(path, ["right", "position", "key"], []), dict[int, bool]()
    answered = [row for row in rows if row.cells["right"]]
    for row in answered:
        right, sense = _ANSWERS.get(row.cells["right"].lower()), _sense_at(found, row.position)
        if right is None:
            raise row.mistake(f'"{row.cells["right"]}" is no answer. Put y or n, or nothing.')
        if sense is None or sense.key.casefold() != row.cells["key"].casefold():
            raise row.mistake(
                f'the machine has no tag "{row.cells["key"]}" for "{found.word}" at position '
                f"{row.position}. If the senses or the texts have changed, draw a new sample."
            )
        if judgments.setdefault(row.position, right) != right:
            raise row.mistake(f"position {row.position} has another answer further up.")
    if blank := len(rows) - len(answered):
        note(f"Rows with no answer, which were passed over: {blank:,}.")
    return judgments


def _asked(found: "Senses", positions: list[int]) -> dict[int, bool]:
    """No passage can be skipped, as leaving out the hard ones would flatter the tags."""
    answers: list[bool] = []
    while len(answers) < len(positions):
        position = positions[len(answers)]
        sense = _sense_at(found, position)
        assert sense
        menu = f"  Is this {sense.key}, {sense.label}?  y yes, n no, {_BACK} back, q stop"
        heading = f"{len(answers) + 1} of {len(positions)}."
        key = _asking.ask(found, position, heading, menu, {"y", "n", _BACK})
        if key == _asking.STOP:
            break
        answers = answers[:-1] if key == _BACK else [*answers, key == "y"]
    return dict(zip(positions, answers, strict=False))


def _show(found: "Senses", judgments: dict[int, bool], as_json: bool) -> None:
    if not judgments:
        raise WordfieldError("No passage was judged.")
    result = found.audit(judgments)
    if as_json:
        judged = [{"position": at, "right": right} for at, right in judgments.items()]
        rows = list(map(vars, result.rows))
        show_json({"word": found.word, "rows": rows, "methods": result.methods, "judged": judged})
        return
    show(
        [
            {name: getattr(row, name) for name in ("key", "label", "judged", "right")}
            | {"precision": f"{row.precision:.0%}" if row.judged else None}
            | {"95% interval": f"{row.low:.0%} to {row.high:.0%}" if row.judged else None}
            for row in result.rows
        ]
    )
    say(f"\n{result.methods}")
