"""`wordfield upgrade`: save a model again, in the present format."""

from ._encoding import Encoder
from ._output import Json, ModelPath, counted, progress_bar, say, show_json


def upgrade(model: ModelPath, encoder: Encoder = None, as_json: Json = False) -> None:
    """Put the senses found so far, and your edits, in the model. --encoder changes its encoder."""
    from ..model import FORMAT_VERSION, known_words, load

    loaded = load(model)
    edited = sum("senses" in record for record in loaded.edits.records.values())
    with progress_bar() as progress:
        loaded = loaded if encoder is None else loaded.with_encoder(encoder, progress)
        loaded.save(model, progress=progress)
    facts = {"words": len(known_words(loaded)), "edited": edited, "encoder": loaded.encoder}
    if as_json:
        show_json({"model": str(model), "format": FORMAT_VERSION, **facts})
    else:
        say(
            f"Wrote {model} in format {FORMAT_VERSION}, with the senses of "
            + counted(len(known_words(loaded)), "word")
            + f" and your edits of {edited:,}" * bool(edited)
            + f". Encoder: {loaded.encoder}."
        )
