"""`wordfield audit`: judge a random sample, and get each sense's precision and recall."""

from dataclasses import replace
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from .. import model as library
from .._errors import WordfieldError, some
from .._tables import write_csv
from . import _asking
from ._edit import WordArg, for_editing
from ._flags import Books, Json, ModelPath, csv_option, refuse_idle
from ._output import counted, note, say, show, show_json
from ._reading import GroupingFlags, with_grouping
from ._sheets import entries

if TYPE_CHECKING:
    from ..model import Audit, Model, Senses

_VERDICTS = dict.fromkeys(["y", "yes", "1", "true", "right"], True)
_VERDICTS |= dict.fromkeys(["n", "no", "0", "false", "wrong"], False)
_BACK = "u"
_OF_A_PASSAGE = "before", "word", "after", "citation", "book", "line", "position"


@with_grouping
def audit(
    model: ModelPath,
    word: WordArg,
    sample: Annotated[
        int | None, typer.Option(min=1, help="Passages of each period or sense.", show_default="20")
    ] = None,
    by: Annotated[
        str | None,
        typer.Option(
            metavar="COLUMN",
            help='Draw within its periods, which --bin sets; or with "sense", within each sense.',
            show_default="the first of dates or years, or else sense",
        ),
    ] = None,
    books: Books = None,
    seed: Annotated[int, typer.Option(min=0, help="Another seed draws another sample.")] = 0,
    auditor: Annotated[
        str | None, typer.Option(help="Who answers. Two people's answers are compared.")
    ] = None,
    csv: Annotated[Path | None, csv_option("Write the sample to this file, to fill in.")] = None,
    table: Annotated[
        Path | None, typer.Option("--from", help="Read the sample that you have filled in.")
    ] = None,
    listing: Annotated[bool, typer.Option("--list", help="Show the word's kept audits.")] = False,
    discard: Annotated[
        str | None, typer.Option(metavar="NAME", help="Delete one of the kept audits.")
    ] = None,
    as_json: Json = False,
    *,
    grouping: GroupingFlags,
) -> None:
    """Judge a random sample of a word's tags, for precision, recall and corrected trends."""
    if sum(map(bool, (csv, table, listing, discard))) > 1:
        raise WordfieldError("Give one of --csv, --from, --list and --discard at a time.")
    if table or listing or discard:
        refuse_idle("where no sample is drawn", sample=sample, by=by, books=books, seed=seed)
    elif not csv and not _asking.on_a_terminal():
        raise WordfieldError(
            "Without a terminal, write the sample with --csv FILE, fill it in, and read it with "
            "--from FILE. --list shows the audits that are kept."
        )
    bin = None if grouping.group_by and not by else grouping.bin
    loaded = for_editing(model, grouping if bin is None else replace(grouping, bin=None))
    found = library.senses_of(loaded, word)
    if discard:
        kept = {one.name: one for one in loaded.audits(found.word)}
        if discard not in kept:
            raise WordfieldError(f'There is no audit "{discard}". Kept: {some([*kept]) or "none"}.')
        loaded.discard(kept[discard])
        note(f"Deleted {discard}, with {counted(len(kept[discard].answers), 'answer')}.")
    elif listing:
        _list(loaded.audits(found.word), as_json)
    elif table:
        _show(loaded, _read(loaded, found, table, auditor), as_json)
    else:
        settings: dict[str, Any] = {"by": by, "bin": bin, "books": books or None, "seed": seed}
        begun = loaded.audit(word, sample or 20, auditor=auditor or "", **settings)
        if csv:
            _write(loaded, found, begun, csv, as_json)
        else:
            _show(loaded, _asked(loaded, found, begun), as_json)


def _write(model: "Model", found: "Senses", audit: "Audit", path: Path, as_json: bool) -> None:
    """The sample is kept, so that the answers count whatever happens to the senses meanwhile."""
    tags = audit.tags
    rows = [
        {"right": "", "key": tags[passage.position][0], "label": tags[passage.position][1]}
        | {name: getattr(passage, name) for name in _OF_A_PASSAGE}
        for passage in found.passages_at(audit.positions, 25)
    ]
    write_csv(path, rows)
    model.keep(audit)
    note(
        f'Wrote {counted(len(rows), "passage")} to {path}. In the column "right" put y, n, none or '
        f"the right sense's key, from the top down. Then run this command with --from {path}."
    )
    if as_json:
        show_json(rows)


def _read(model: "Model", found: "Senses", path: Path, auditor: str | None) -> "Audit":
    """Unless somebody is named, a sheet stands for a person."""
    rows = entries(path, ["right", "position", "key"], [])
    if not (answered := [row for row in rows if row.cells["right"]]):
        raise WordfieldError("No passage was judged.")
    tags = {row.position: row.cells["key"] for row in answered}
    audit = library.audit_of_sheet(
        model.edits, found, tags, path.stem if auditor is None else auditor
    )
    given: dict[int, Any] = {}
    for row in answered:
        answer = _VERDICTS.get(row.cells["right"].lower(), row.cells["right"])
        if given.setdefault(row.position, answer) != answer:
            raise row.mistake(f"position {row.position} has another answer further up.")
        try:
            audit = audit.answer({row.position: answer}, as_drawn=True)
        except WordfieldError as error:
            raise row.mistake(str(error).replace("True or False", "y or n")) from None
    if blank := len(rows) - len(answered):
        note(f"Rows with no answer, which were passed over: {blank:,}.")
    model.keep(audit)
    return audit


def _asked(model: "Model", found: "Senses", audit: "Audit") -> "Audit":
    """No passage can be skipped, as leaving out the hard ones would flatter the tags."""
    numbered = dict(zip("123456789", found, strict=False))
    keys: dict[str, Any] = {"y": True, "n": False, "-": "none", **numbered}
    choices = "".join(f"\n  {key}  {sense.key}, {sense.label}" for key, sense in numbered.items())
    while audit.unanswered:
        position, size = audit.unanswered[0], len(audit.positions)
        sense = found[int(found.labels_at([position])[0])]
        menu = f"  Is this {sense.key}, {sense.label}?  y yes, n no, - none, {_BACK} back, q stop"
        heading = f"{size - len(audit.unanswered) + 1} of {size}."
        key = _asking.ask(found, position, heading, menu + choices, {*keys, _BACK})
        if key == _asking.STOP:
            break
        answer = dict.fromkeys([*audit.answers][-1:]) if key == _BACK else {position: keys[key]}
        model.keep(audit := audit.answer(answer))
    return audit


def _as_json(audit: "Audit") -> dict[str, Any]:
    tags = audit.tags
    judged = [
        {"position": position, "right": answer == tags[position][0], "answer": answer}
        for position, answer in audit.answers.items()
    ]
    about = {name: getattr(audit, name) for name in ("word", "name", "auditor", "design")}
    return about | {"rows": list(audit.records()), "methods": audit.methods, "judged": judged}


def _table(audit: "Audit") -> None:
    def percent(share: float | None, low: float, high: float) -> str | None:
        return None if share is None else f"{share:.0%} ({low:.0%} to {high:.0%})"

    rows = [
        {name: row[name] for name in ("key", "label", "judged", "right")}
        | {"precision": percent(row["precision"], row["low"], row["high"])}
        | {"recall": percent(row["recall"], row["recall_low"], row["recall_high"])}
        for row in audit.records()
    ]
    whose = audit.auditor and f", by {audit.auditor}"
    show(rows, title=f"{audit.name}{whose}: {len(audit.answers):,} of {len(audit.positions):,}")
    say(f"\n{audit.methods}\n")


def _agreements(pairs: Any, as_json: bool) -> list[dict[str, Any]]:
    found = [(a, b, a.agreement(b)) for a, b in pairs if a.answers.keys() & b.answers.keys()]
    for a, b, agreement in () if as_json else found:
        say(f"{a.auditor or a.name} and {b.auditor or b.name} {agreement}.")
    return [{"audits": [a.name, b.name], **vars(agreement)} for a, b, agreement in found]


def _show(model: "Model", audit: "Audit", as_json: bool) -> None:
    if not audit.answers:
        raise WordfieldError("No passage was judged.")
    others = [other for other in model.audits(audit.word) if other.auditor != audit.auditor]
    if not as_json:
        _table(audit)
    agreements = _agreements([(audit, other) for other in others], as_json)
    if as_json:
        show_json(_as_json(audit) | {"agreement": agreements})
    note(f"The answers are kept in {model.edits.path}.")


def _list(audits: list["Audit"], as_json: bool) -> None:
    for audit in () if as_json else audits:
        _table(audit)
    agreements = _agreements(combinations(audits, 2), as_json)
    if as_json:
        show_json({"audits": list(map(_as_json, audits)), "agreement": agreements})
    elif not audits:
        note("No audit of this word is kept.")
