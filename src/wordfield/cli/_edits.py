"""`wordfield edits`: all that the user has changed, and what no longer fits."""

from .._tables import write_csv
from ._output import Csv, Json, ModelPath, note, say, show, show_json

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
