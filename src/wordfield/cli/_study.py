"""The commands on a study's work as a whole: list it, add tables to it, and take it elsewhere."""

import shlex
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from .. import edits as work
from .. import model as library
from .._errors import WordfieldError, some
from .._files import check_writable
from ._edit import for_editing
from ._flags import ModelPath, NewModel, TableOutput, Threads
from ._output import note, progress_bar
from ._reading import GroupingFlags
from ._senses import note_unfitted

_COLUMNS = "word", "origin", "key", "label", "count", "by_user", "examples"
_HEADINGS = {
    "aside": "Set aside, until `wordfield restore` brings them back:",
    "audits": "Audits:",
    "tables": "Attached tables:",
    "unfitted": "These do not fit the texts. They are kept, and are tried again after each build:",
}


def edits(out: TableOutput, model: ModelPath) -> None:
    """List your work: edited senses, passages set aside, tables, and what no longer fits."""
    loaded, path = library.load(model), work.edits_path(model)
    rows, aside, audits = [], [], []
    for query in sorted(loaded.inventory.edited()):
        found, record = loaded.senses(query), loaded.edits.edited[query]
        origin = record.get("origin", "edited")
        examples = {sense["key"]: len(sense.get("examples", ())) for sense in record["senses"]}
        for index, sense in enumerate(found):
            counts = int(found.by_user[found.labels == index].sum()), examples.get(sense.key, 0)
            rows.append((query, origin, sense.key, sense.label, sense.count, *counts))
        if count := len(found.aside):
            rows.append((query, origin, "", "(set aside)", count, count, 0))
        passages = loaded.corpus.passages(found.aside)
        aside += [{"word": query, "position": p.position, "passage": str(p)} for p in passages]
    for name, audit in loaded.edits.section("audits").items():
        answers = sum("answer" in passage for passage in audit["passages"])
        audits.append({"name": name, "word": audit["word"], "answers": answers})
    senses = [dict(zip(_COLUMNS, row, strict=True)) for row in rows]
    tables, unfitted = list(loaded.tables.listed()), list(map(vars, loaded.unfitted))
    others = {"aside": aside, "audits": audits, "tables": tables, "unfitted": unfitted}
    brief = others | {"tables": [each | {"unmatched": some(each["unmatched"])} for each in tables]}
    text: list[Any] = [senses]
    for name in filter(brief.get, brief):
        text += [f"\n{_HEADINGS[name]}", brief[name]]
    file = str(path) if path.exists() else None
    out.write(senses, _COLUMNS)
    out.show(text, lambda: {"file": file, "senses": senses, **others})
    note(f"The edits are in {file or model}." if any(text) else "No senses have been edited.")


def attach(
    model: ModelPath,
    table: Annotated[str, Argument(help="CSV or Excel. TABLE#COLUMN names the column to join on.")],
    remove: Annotated[bool, Option("--remove", help="Take the table away again.")] = False,
) -> None:
    """Keep a table of metadata with a model's edits, for every command and the explorer."""
    loaded = for_editing(model)
    if remove:
        loaded.tables.remove(Path(table).name)
    else:
        loaded.tables.attach(table)
    note(f"{'Removed' if remove else 'Attached'} {table}. Saved in {loaded.edits.path}.")


def take_edits(
    source: Annotated[Path, Argument(help="An edits file, or a model, bundle or texts with one.")],
    target: Annotated[Path, Argument(help="The model or the texts that get its edits.")],
) -> None:
    """Bring the work done on one model or folder of texts to another."""
    if not target.exists() and not target.name.endswith(work.SUFFIX):
        raise WordfieldError(f"{target} does not exist.")
    own = library.edits_at(target)
    brought, clashes = own.take(library.edits_to_take(source), overruling=True)
    if clashes:
        both = work.listed(clashes)
        note(f"Both had edits of {both}. `wordfield undo` brings a word's senses back.")
    if brought or clashes:
        note(f"Took the edits of {work.listed(brought + clashes)}. Saved in {own.path}.")
    else:
        note(f"{source} has nothing that has not been taken.")


def carry(source: "work.Edits", own: "work.Edits", model: Path, filtered: bool) -> None:
    """Take the work on the texts along to a model that is built from them."""
    command = f"wordfield take-edits {shlex.join([str(source.path), str(model)])}"
    if filtered and source.revision and source.path != own.path:
        note(f"The edits may quote what --where leaves out. To take them along, run: {command}")
        return
    brought, clashes = own.take(source)
    if brought:
        note(f"Took the edits of {work.listed(brought)} along.")
    if clashes:
        kept = work.listed(clashes)
        note(f"{model} keeps its own edits of {kept}. For the others, run: {command}")


def edits_file(paths: list[Path] | None) -> Path:
    """The one that the explorer uses for these texts. One that exists is kept to."""
    from platformdirs import user_data_path

    places = list(map(work.edits_path, paths or [user_data_path("wordfield") / "sample"]))
    if not paths:
        with suppress(OSError):  # The first edit would say that it cannot be written.
            places[0].parent.mkdir(parents=True, exist_ok=True)
    return next(filter(Path.exists, places), places[0])


def bundle(
    grouping: GroupingFlags,
    model: ModelPath,
    output: Annotated[Path, Option("--output", "-o", help="The zip file to write.")],
    with_model: Annotated[
        bool, Option("--model/--no-model", help="Leave it out if the texts may not be shared.")
    ] = True,
) -> None:
    """Write a study as one file for a reviewer: edits, audits, metadata, senses and the model."""
    with progress_bar() as progress:
        library.bundle(grouping.load(model), output, with_model, progress)
    if with_model:
        note(f"Wrote {output}. It holds the whole text; --no-model leaves that out.")
    else:
        note(f"Wrote {output}. With the texts, run: wordfield rebuild {output} TEXTS -o MODEL")


def rebuild(
    bundle: Annotated[Path, Argument(help="A file that `wordfield bundle` wrote.")],
    paths: Annotated[list[Path], Argument(metavar="PATH...", help="The study's texts.")],
    output: NewModel,
    threads: Threads = None,
) -> None:
    """Build the study in a bundle again, from the same texts."""
    check_writable(output, "model")
    with progress_bar() as progress:
        rebuilt = library.rebuild(bundle, paths, threads, progress)
        rebuilt.save(output, progress=progress)
    note_unfitted(rebuilt.unfitted)
    note(f"Wrote {output}.")
