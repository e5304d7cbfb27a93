"""`wordfield teach` and `audit`: the user judges passages, on a terminal or in a spreadsheet."""

import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from decimal import Decimal
from itertools import combinations
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from .. import model as library
from .. import reading
from .._errors import WordfieldError, counted, some
from .._tables import attributes, write_csv
from ._edit import others_changed, report_edit
from ._flags import (
    BooksFlag,
    EncoderFlag,
    ModelPath,
    Output,
    Seed,
    WordArg,
    csv_option,
    refuse_idle,
)
from ._output import CONTROLS, note, progress_bar
from ._reading import GroupingFlags

_WIDTH = 25  # words each way
_STOP, _ASIDE, _SKIP, _UNDO = "q", "x", "s", "u"
_SENSE_KEYS = "1234567890ABCDEFGHIJKLMOPRTVWZ"  # but for the letters that are commands
_VERDICTS = dict.fromkeys(["y", "yes", "1", "true", "right"], True)
_VERDICTS |= dict.fromkeys(["n", "no", "0", "false", "wrong"], False)
# A spreadsheet may give a number separators between its thousands, or decimals.
_WHOLE = re.compile(r"(\d{1,18}|\d{1,3}(?:[,. '’\u00a0\u202f]\d{3}){1,5})(?:[.,]0{1,2})?")
_SCIENTIFIC = re.compile(r"\d(?:[.,]\d{1,18})?E\+?\d\d?", re.IGNORECASE)
# The apostrophe with which `write_csv` keeps a text from being a formula.
_GUARDED = re.compile(r"^'(?=\s*[=+\-@＝＋－＠])")
_AUDIT_COLUMNS = "key", "label", "judged", "right", "precision", "recall"
_EXAMPLES_HELP = 'A sense with a text or a position: "river=a muddy bank" finance=1234.'
_CAUTION = (
    "A rare sense tends to get too many uses at first. Give more answers (`wordfield teach` on a "
    "terminal, or `retag --learn`), and measure the result with `wordfield audit`."
)


def on_a_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty()


def _ask(
    found: "library.Senses", at: int, heading: str, commands: dict[str, str], question: str = ""
) -> "library.Sense | str":
    """Show a passage, and read a sense, a command's key, or _STOP, as Ctrl-C and Ctrl-D are too."""
    [passage] = found.passages_at([at], _WIDTH)
    note(f"\n{heading}  {passage.citation}, position {at}")
    parts = passage.before, f"[{passage.word}]", passage.after
    before, word, after = (part.translate(CONTROLS) for part in parts)
    typer.echo(before + typer.style(word, bold=True, reverse=True) + after, err=True)
    in_order = sorted(found, key=lambda s: (len(s.key), s.key))  # which no answer changes
    senses, commands = dict(zip(_SENSE_KEYS, in_order, strict=False)), commands | {_STOP: "stop"}
    menu = "".join(f"  {key}  {sense.key}, {sense.label}\n" for key, sense in senses.items())
    note(f"{menu}  {question}{', '.join(map(' '.join, commands.items()))}")
    with suppress(EOFError, KeyboardInterrupt):
        while key := typer.getchar():
            if key in senses or key.lower() in commands:
                return senses.get(key, key.lower())
    return _STOP


def _sheet(path: Path, needed: list[str], others: Sequence[str] = ()) -> dict[int, dict[str, str]]:
    """By line, the cells of each row that has the first column filled in. `others` are optional."""
    names, lines = reading.read_table(path, needed[:1])
    keys = list(map(reading.column_key, names))
    for name in [*needed, *others]:
        if f"{name} (2)" in keys:
            raise WordfieldError(f'{path} has two columns "{name}". Rename one.')
        if name in needed and name not in keys:
            found = ", ".join(name[:40] for name in names[:30] if name) or "none"
            raise WordfieldError(f'{path} has no column "{name}". Its columns: {found}.')
    rows = {}
    for line, cells in lines:
        row = {key: _GUARDED.sub("", cell.strip()) for key, cell in zip(keys, cells, strict=False)}
        rows[line] = dict.fromkeys(others, "") | row
    while _ends_in_footer(list(rows.values())):
        note(f"Line {rows.popitem()[0]:,} names no passage, and was passed over.")
    filled = {line: row for line, row in rows.items() if row[needed[0]]}
    if 0 < len(filled) < len(rows):
        note(f'Rows with no "{needed[0]}", which were passed over: {len(rows) - len(filled):,}.')
    return filled


def _ends_in_footer(rows: list[dict[str, str]]) -> bool:
    """A note, a code fence or a row of totals has no position, or the sum of those above it."""
    if len(rows) < 2 or rows[-1].get("text"):
        return False
    *above, last = (row["position"] for row in rows)
    with suppress(WordfieldError):
        return _position(last) == sum(map(_position, filter(None, above)))
    return not re.search(r"\d", last)


def _position(cell: str) -> int:
    if whole := _WHOLE.fullmatch(cell):
        return int(re.sub(r"\D", "", whole[1]))
    number = Decimal(cell.replace(",", ".")) if _SCIENTIFIC.fullmatch(cell) else None
    if number is None or number != int(number):
        raise WordfieldError(f'the position "{cell}" is not a whole number.')
    if len(number.as_tuple().digits) < len(str(int(number))):
        raise WordfieldError(
            f'the position "{cell}" may have lost digits to scientific notation. Format the column '
            "as whole numbers, and save the sheet again."
        )
    return int(number)


@contextmanager
def _at_line(path: Path, line: int) -> Iterator[None]:
    """Say where in a sheet a mistake is."""
    try:
        yield
    except WordfieldError as error:
        fault = str(error).replace("True or False", "y or n")
        raise WordfieldError(f"{path}, line {line:,}: {fault}") from None


def teach(
    out: Output,
    grouping: GroupingFlags,
    model: ModelPath,
    word: WordArg,
    examples: Annotated[
        list[str] | None, Argument(metavar="NAME=EXAMPLE", help=_EXAMPLES_HELP)
    ] = None,
    table: Annotated[
        Path | None, Option("--from", help="A table of examples: sense, and text or position.")
    ] = None,
    add: Annotated[bool, Option("--add", help="Keep the senses that are not named, too.")] = False,
    encoder: EncoderFlag = None,
    ask: Annotated[
        bool | None,
        Option(help="Then offer the least sure passages.", show_default="on a terminal"),
    ] = None,
) -> None:
    """Name a word's senses, give a few examples of each, and have the rest tagged."""
    if ask and not on_a_terminal():
        raise WordfieldError("--ask needs a terminal. Give the examples with --from FILE.")
    ask = on_a_terminal() and not out.json if ask is None else ask
    if not (examples or table or encoder or ask):
        raise WordfieldError('Give examples, as in "river=a muddy bank", or --from FILE.')
    if not (examples or table):
        refuse_idle("without examples", add=add)
    loaded = grouping.load(model, editing=True)
    found, done = library.senses_of(loaded, word), []
    given: dict[str, list[int | str]] = defaultdict(list)
    # A spreadsheet capitalises some cells and not others: River is river.
    names = {}
    for sense in found:
        for name in (sense.label, sense.key, sense.key.rpartition("/")[2]):
            names[reading.column_key(name)] = sense.key
    for name, example in [*map(_typed, examples or ()), *(_listed(table, found) if table else ())]:
        given[names.setdefault(reading.column_key(name), name)].append(example)
    if len(given) == 1 and not add:
        raise WordfieldError(
            "One sense would take every use. Give examples of another, or --add to keep the "
            "present senses."
        )
    if given or encoder:
        with progress_bar() as progress:
            loaded.keep(taught := found.teach(given, encoder, progress, add or not given))
        done.append(f"Taught {counted(len(taught), 'sense')}")
    if ask and (answered := _ask_least_sure(loaded, found.word)):
        done.append(f"You tagged {counted(answered, 'use')}")
    if done:
        done.append(others_changed(found, loaded.senses(found.word)))
        report_edit(out, loaded, found.word, ". ".join(done))
    note(_CAUTION if done else "Nothing was changed.")


def _typed(argument: str) -> tuple[str, int | str]:
    name, _, example = argument.partition("=")
    if not name.strip() or not example.strip():
        raise WordfieldError(f'"{argument}" is not NAME=EXAMPLE, as in "river=a muddy bank".')
    return name.strip(), int(example) if re.fullmatch(r"\s*\d{1,18}\s*", example) else example


def _listed(path: Path, found: "library.Senses") -> Iterator[tuple[str, int | str]]:
    """A row with a position is that use, whatever its text."""
    if not (rows := _sheet(path, ["sense"], ["position", "text"])):
        raise WordfieldError(f'{path} has no row with a name in its column "sense".')
    for line, row in rows.items():
        with _at_line(path, line):
            if not row["position"] and not row["text"]:
                raise WordfieldError('it has nothing in a column "position" or "text".')
            use = _position(row["position"]) if row["position"] else " ".join(row["text"].split())
            found.check_example(use)
        yield row["sense"], use


def _ask_least_sure(model: "library.Model", word: str) -> int:
    """Each answer is saved, and the rest are tagged anew. Returns how many there were."""
    skipped, answered = set[int](), 0
    while 1 < len(found := model.senses(word)) <= len(_SENSE_KEYS):
        offered = [at for at in found.least_sure(len(skipped) + 1).tolist() if at not in skipped]
        if not offered:
            note("No passage is left to ask about.")
            return answered
        heading = f"{answered} answered, {found.unsure:.0%} unsure."
        key = _ask(found, offered[0], heading, {_ASIDE: "set aside", _SKIP: "skip", _UNDO: "undo"})
        try:
            if key == _STOP:
                return answered
            if key == _SKIP:
                skipped.add(offered[0])
            elif key == _UNDO and not answered:
                note("There is no answer of yours to undo.")
            elif key == _UNDO:
                note(f"Undone: {model.undo(word)}.")
                answered -= 1
            elif key == _ASIDE:
                model.keep(found.set_aside(offered[:1]))
                answered += 1
            else:
                model.keep(found.retag(offered[:1], key, learn=True))
                answered += 1
        except WordfieldError as refusal:
            note(str(refusal))
    note(f"Passages are offered for a word of 2 to {len(_SENSE_KEYS)} senses.")
    return answered


def audit(
    out: Output,
    grouping: GroupingFlags,
    model: ModelPath,
    word: WordArg,
    sample: Annotated[
        int | None, Option(min=1, help="Passages of each period or sense.", show_default="20")
    ] = None,
    by: Annotated[
        str | None,
        Option(
            metavar="COLUMN",
            help='Draw within its periods, which --bin sets; or with "sense", within each sense.',
            show_default="the first of dates or years, or else sense",
        ),
    ] = None,
    books: BooksFlag = None,
    seed: Seed = 0,
    auditor: Annotated[str | None, Option(help="Who answers. Two auditors are compared.")] = None,
    csv: Annotated[Path | None, csv_option(help="Write the sample here, to fill in.")] = None,
    table: Annotated[Path | None, Option("--from", help="Read a sample that is filled in.")] = None,
    listing: Annotated[bool, Option("--list", help="Show the word's kept audits.")] = False,
    discard: Annotated[str | None, Option(metavar="NAME", help="Delete a kept audit.")] = None,
) -> None:
    """Judge a random sample of a word's tags, for precision, recall and corrected trends."""
    if sum(map(bool, (csv, table, listing, discard))) > 1:
        raise WordfieldError("Give one of --csv, --from, --list and --discard at a time.")
    if table or listing or discard:
        refuse_idle("where no sample is drawn", sample=sample, by=by, books=books, seed=seed)
    elif not csv and not on_a_terminal():
        raise WordfieldError(
            "Without a terminal, write the sample with --csv FILE, fill it in, and read it with "
            "--from FILE. --list shows the audits that are kept."
        )
    bin = None if grouping.group_by and not by else grouping.bin
    loaded = (grouping if bin is None else replace(grouping, bin=None)).load(model, editing=True)
    found = library.senses_of(loaded, word)
    if discard:
        kept = {one.name: one for one in loaded.audits(found.word)}
        if discard not in kept:
            raise WordfieldError(f'There is no audit "{discard}". Kept: {some([*kept]) or "none"}.')
        loaded.discard(kept[discard])
        note(f"Deleted {discard}, with {counted(len(kept[discard].answers), 'answer')}.")
    elif listing:
        if not (audits := loaded.audits(found.word)):
            note("No audit of this word is kept.")
        _show(out, audits, combinations(audits, 2), {"audits": list(map(_audit_data, audits))})
    elif table:
        _show_answered(out, loaded, _read_sample(loaded, found, table, auditor))
    else:
        design: dict[str, Any] = {"by": by, "bin": bin, "books": books, "seed": seed}
        begun = loaded.audit(word, sample or 20, auditor=auditor or "", **design)
        if csv:
            _write_sample(out, loaded, found, begun, csv)
        else:
            _show_answered(out, loaded, _ask_sample(loaded, found, begun))


def _write_sample(
    out: Output, model: "library.Model", found: "library.Senses", audit: "library.Audit", path: Path
) -> None:
    """The sample is kept, so that the answers count whatever happens to the senses meanwhile."""
    tags = audit.tags
    rows = [
        {"right": "", "key": tags[passage.position][0], "label": tags[passage.position][1]}
        | attributes(passage, "before", "word", "after", "citation", "book", "line", "position")
        for passage in found.passages_at(audit.positions, _WIDTH)
    ]
    write_csv(path, rows)
    model.keep(audit)
    note(
        f'Wrote {counted(len(rows), "passage")} to {path}. In the column "right" put y, n, none or '
        f"the right sense's key, from the top down. Then run this command with --from {path}."
    )
    out.show([], lambda: rows)


def _read_sample(
    model: "library.Model", found: "library.Senses", path: Path, auditor: str | None
) -> "library.Audit":
    """Unless somebody is named, a sheet stands for a person."""
    rows, tags = _sheet(path, ["right", "position", "key"]), {}
    if not rows:
        raise WordfieldError("No passage was judged.")
    for line, row in rows.items():
        with _at_line(path, line):
            tags[_position(row["position"])] = row["key"]
    auditor = path.stem if auditor is None else auditor
    audit, given = library.audit_of_sheet(found, tags, auditor), dict[int, Any]()
    for line, row in rows.items():
        with _at_line(path, line):
            at = _position(row["position"])
            answer = _VERDICTS.get(row["right"].lower(), row["right"])
            if given.setdefault(at, answer) != answer:
                raise WordfieldError(f"position {at} has another answer further up.")
            audit = audit.answer({at: answer}, as_drawn=True)
    model.keep(audit)
    return audit


def _ask_sample(
    model: "library.Model", found: "library.Senses", audit: "library.Audit"
) -> "library.Audit":
    """No passage can be skipped, as leaving out the hard ones would flatter the tags."""
    commands = {"y": "yes", "n": "no", "-": "none", _UNDO: "back"}
    while audit.unanswered:
        position, size = audit.unanswered[0], len(audit.positions)
        tag = found[int(found.labels_at([position])[0])]
        heading = f"{size - len(audit.unanswered) + 1} of {size}."
        key = _ask(found, position, heading, commands, f"Is this {tag.key}, {tag.label}?  ")
        if key == _STOP:
            break
        answer = {"y": True, "n": False, "-": "none"}.get(key) if isinstance(key, str) else key
        answers = dict.fromkeys([*audit.answers][-1:]) if key == _UNDO else {position: answer}
        model.keep(audit := audit.answer(answers))
    return audit


def _audit_data(audit: "library.Audit") -> dict[str, Any]:
    tags = audit.tags
    judged = [
        {"position": position, "right": answer == tags[position][0], "answer": answer}
        for position, answer in audit.answers.items()
    ]
    about = attributes(audit, "word", "name", "auditor", "design")
    return about | {"rows": list(audit.records()), "methods": audit.methods, "judged": judged}


def _show_answered(out: Output, model: "library.Model", audit: "library.Audit") -> None:
    if not audit.answers:
        raise WordfieldError("No passage was judged.")
    others = [other for other in model.audits(audit.word) if other.auditor != audit.auditor]
    _show(out, [audit], [(audit, other) for other in others], _audit_data(audit))
    note("A sheet and the terminal show each tag, so this audit was not blind. Say so with it.")
    note(f"The answers are kept in {model.edits.path}.")


def _show(
    out: Output, audits: list["library.Audit"], pairs: Iterable[Any], data: dict[str, Any]
) -> None:
    """The audits, and how far each of these pairs of audits agrees."""
    text: list[Any] = []
    for audit in audits:
        whose = audit.auditor and f", by {audit.auditor}"
        heading = f"{audit.name}{whose}: {len(audit.answers):,} of {len(audit.positions):,}"
        rows = [attributes(row, *_AUDIT_COLUMNS) for row in audit.rows]
        text += [heading, rows, f"\n{audit.methods}\n"]
    agreements = []
    for a, b in pairs:
        if a.answers.keys() & b.answers.keys():
            agreement = a.agreement(b)
            text.append(f"{a.auditor or a.name} and {b.auditor or b.name} {agreement}.")
            agreements.append({"audits": [a.name, b.name], **vars(agreement)})
    out.show(text, lambda: data | {"agreement": agreements})
