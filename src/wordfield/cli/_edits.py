"""The commands on a study's work as a whole: list it, and take it elsewhere."""

import shlex
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .. import model as library
from .._errors import WordfieldError, some
from .._tables import write_csv
from ._edit import for_editing
from ._flags import Csv, Json, ModelPath
from ._output import note, say, show, show_json

if TYPE_CHECKING:
    from ..edits import Edits

_COLUMNS = "word", "origin", "key", "label", "count", "by_user", "examples"
_HEADINGS = {
    "aside": "Set aside, until `wordfield restore` brings them back:",
    "audits": "Audits:",
    "tables": "Attached tables:",
    "unfitted": "These do not fit the texts. They are kept, and are tried again after each build:",
}


def edits(model: ModelPath, as_json: Json = False, csv: Csv = None) -> None:
    """List your work: edited senses, passages set aside, tables, and what no longer fits."""
    from ..edits import edits_path

    loaded, rows, aside = library.load(model), [], []
    for query in library.known_words(loaded):
        if "senses" not in (record := loaded.edits.records.get(query, {})):
            continue
        found, origin = loaded.senses(query), record.get("origin", "edited")
        examples = {sense["key"]: len(sense.get("examples", ())) for sense in record["senses"]}
        for index, sense in enumerate(found):
            counts = int(found.by_user[found.labels == index].sum()), examples.get(sense.key, 0)
            rows.append((query, origin, sense.key, sense.label, sense.count, *counts))
        if count := len(found.aside):
            rows.append((query, origin, "", "(set aside)", count, count, 0))
        passages = loaded.corpus.passages(found.aside)
        aside += [{"word": query, "position": p.position, "passage": str(p)} for p in passages]
    senses, path = [dict(zip(_COLUMNS, row, strict=True)) for row in rows], edits_path(model)
    audits = [
        {
            "name": name,
            "word": audit["word"],
            "answers": sum("answer" in p for p in audit["passages"]),
        }
        for name, audit in loaded.edits.section("audits").items()
    ]
    tables, unfitted = list(loaded.tables.listed()), list(map(vars, loaded.unfitted))
    others = {"aside": aside, "audits": audits, "tables": tables, "unfitted": unfitted}
    if csv is not None:
        write_csv(csv, senses, _COLUMNS)
    if as_json:
        show_json({"file": str(path) if path.exists() else None, "senses": senses, **others})
        return
    show(senses)
    others["tables"] = [table | {"unmatched": some(table["unmatched"])} for table in tables]
    for name in filter(others.get, others):
        say(f"\n{_HEADINGS[name]}")
        show(others[name])
    if senses or any(others.values()):
        note(f"The edits are in {path if path.exists() else model}.")
    else:
        note("No senses have been edited.")


def attach(
    model: ModelPath,
    table: Annotated[
        str, typer.Argument(help="CSV or Excel. TABLE#COLUMN names the column to join on.")
    ],
    remove: Annotated[bool, typer.Option("--remove", help="Take the table away again.")] = False,
) -> None:
    """Keep a table of metadata with a model's edits, for every command and the explorer."""
    loaded = for_editing(model)
    if remove:
        loaded.tables.remove(Path(table).name)
    else:
        loaded.tables.attach(table)
    note(f"{'Removed' if remove else 'Attached'} {table}. Saved in {loaded.edits.path}.")


def take_edits(
    source: Annotated[
        Path, typer.Argument(help="An edits file, or the model, bundle or texts that have one.")
    ],
    target: Annotated[Path, typer.Argument(help="The model or the texts that get its edits.")],
) -> None:
    """Bring the work done on one model or folder of texts to another."""
    from ..edits import SUFFIX, listed

    if not target.exists() and not target.name.endswith(SUFFIX):
        raise WordfieldError(f"{target} does not exist.")
    own = library.edits_at(target)
    brought, clashes = own.take(library.edits_to_take(source), overruling=True)
    if clashes:
        note(f"Both had edits of {listed(clashes)}. `wordfield undo` brings a word's senses back.")
    if brought or clashes:
        note(f"Took the edits of {listed(brought + clashes)}. Saved in {own.path}.")
    else:
        note(f"{source} has nothing that has not been taken.")


def carry(source: "Edits", own: "Edits", model: Path, filtered: bool) -> None:
    """Take the work on the texts along to a model that is built from them."""
    from ..edits import listed

    command = f"wordfield take-edits {shlex.join([str(source.path), str(model)])}"
    if filtered and source.revision and source.path != own.path:
        note(f"The edits may quote what --where leaves out. To take them along, run: {command}")
        return
    brought, clashes = own.take(source)
    if brought:
        note(f"Took the edits of {listed(brought)} along.")
    if clashes:
        note(f"{model} keeps its own edits of {listed(clashes)}. For the others, run: {command}")


def edits_file(paths: list[Path] | None) -> Path:
    """The one that the explorer uses for these texts. One that exists is kept to."""
    from platformdirs import user_data_path

    from ..edits import edits_path

    places = list(map(edits_path, paths or [user_data_path("wordfield") / "sample"]))
    if not paths:
        with suppress(OSError):  # The first edit would say that it cannot be written.
            places[0].parent.mkdir(parents=True, exist_ok=True)
    return next(filter(Path.exists, places), places[0])
