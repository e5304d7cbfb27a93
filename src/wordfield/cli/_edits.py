"""The commands on a study's work as a whole: list it, and take it elsewhere."""

import shlex
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .._errors import WordfieldError
from .._tables import write_csv
from ._edit import for_editing
from ._output import Csv, Json, ModelPath, note, say, show, show_json

if TYPE_CHECKING:
    from ..edits import Edits

_COLUMNS = "word", "origin", "key", "label", "count", "by_user", "examples"


def edits(model: ModelPath, as_json: Json = False, csv: Csv = None) -> None:
    """List the senses that you have edited, and the edits that no longer fit the texts."""
    from ..edits import edits_path
    from ..model import load

    loaded, rows = load(model), []
    for query, word in sorted(loaded._inventory.edited().items()):
        if word is None:
            continue
        found, entry = loaded.senses(query), word.entry
        for index, sense in enumerate(found):
            yours = int(found.by_user[found.labels == index].sum())
            examples = len(entry.senses[index].examples)
            rows.append((query, entry.origin, sense.key, sense.label, sense.count, yours, examples))
        if aside := len(found.aside):
            rows.append((query, entry.origin, "", "(set aside)", aside, aside, 0))
    table = [dict(zip(_COLUMNS, row, strict=True)) for row in rows]
    unfitted, path = [vars(each) for each in loaded.unfitted], edits_path(model)
    if csv is not None:
        write_csv(csv, table, _COLUMNS)
    if as_json:
        file = str(path) if path.exists() else None
        show_json({"file": file, "senses": table, "unfitted": unfitted})
        return
    show(table)
    if unfitted:
        say("\nThese do not fit the texts. They are kept, and are tried again after each build:")
        show(unfitted)
    if not table and not unfitted:
        note("No senses have been edited.")
    else:
        note(f"The edits are in {path if path.exists() else model}.")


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
    from ..model import edits_at, edits_to_take

    if not target.exists() and not target.name.endswith(SUFFIX):
        raise WordfieldError(f"{target} does not exist.")
    own = edits_at(target)
    brought, clashes = own.take(edits_to_take(source), overruling=True)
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
