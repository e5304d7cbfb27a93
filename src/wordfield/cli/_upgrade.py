"""`wordfield upgrade`: save a model again, in the present format."""

from ._output import Json, ModelPath, progress_bar, say, show_json


def upgrade(model: ModelPath, as_json: Json = False) -> None:
    """Store the senses in a model that an earlier version made, and your edits in any model."""
    from ..model import load
    from ..model._container import FORMAT_VERSION

    loaded = load(model)
    edited = sum("senses" in record for record in loaded._inventory.edits.records.values())
    with progress_bar() as progress:
        loaded.save(model, progress=progress)
    stored = len(loaded._inventory.stored())
    if as_json:
        show_json(
            {"model": str(model), "format": FORMAT_VERSION, "words": stored, "edited": edited}
        )
    else:
        say(
            f"Wrote {model} in format {FORMAT_VERSION}, with the senses of {stored:,} words"
            + f" and your edits of {edited:,}" * bool(edited)
            + "."
        )
