"""`wordfield build` and `upgrade`: from texts to a model file, and to the present format."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from .. import model as library
from .._files import check_writable
from ._edits import carry, edits_file
from ._flags import EncoderFlag, Json, ModelPath, Seed, Threads, client_at
from ._output import counted, note, progress_bar, say, show_json
from ._reading import Paths, ReadingFlags, with_reading
from ._sense_output import note_unfitted


def _option(help: str, *names: str, **more: Any) -> Any:
    return typer.Option(*names, help=help, rich_help_panel="Training", **more)


@with_reading
def build(
    reading: ReadingFlags,
    output: Annotated[Path, typer.Option("--output", "-o", help="The model file to write.")],
    paths: Paths = None,
    text: Annotated[bool, typer.Option(help="Keep the text in the model, for passages.")] = True,
    encoder: EncoderFlag = "auto",
    dim: Annotated[int, _option("Dimensions of the fields' space (D).", min=1)] = 2,
    layers: Annotated[int, _option("Layers of a field (L).", min=1)] = 4,
    locations: Annotated[int, _option("Locations of a word (K).", min=1)] = 10,
    start: Annotated[
        Literal["spectral", "random"], _option("random: skip-gram alone, as in the FIRE paper.")
    ] = "spectral",
    effort: Annotated[float, _option("Train this many times as long.")] = 1.0,
    families: Annotated[bool, _option("Let forms like walk and walked share evidence.")] = True,
    device: Annotated[
        str | None, _option("Train the fields in PyTorch, on cuda, mps or cpu.")
    ] = None,
    seed: Seed = 0,
    threads: Threads = None,
    as_json: Json = False,
) -> None:
    """Build a model from texts. If it is interrupted, the same command resumes."""
    from ..contexts import chosen_encoder

    settings = library.BuildSettings(dim, layers, locations, start, effort, families, device)
    settings.require_device()
    chosen_encoder(encoder or "auto")  # A wrong one is met before the work.
    check_writable(output, "model")
    # A damaged edits file is met before the work.
    own, *others = map(library.edits_at, [output, *(paths or [edits_file(None)])])
    checkpoint = output.with_name(f".{output.name}.checkpoint")
    with progress_bar() as progress:
        # A saved model needs no reading, so there the cluster only trains.
        source = replace(reading, scheduler=None) if reading.model_path(paths) else reading
        corpus = source.corpus(paths, progress, threads)
        memory = library.memory_needed(corpus, settings.shape)
        needs = f"Building needs up to {memory / 1e9:.1f} GB of memory."
        note(f"Read {corpus.n_tokens:,} tokens. {needs}")
        with client_at(reading.scheduler) as client:
            built = library.build(
                corpus,
                encoder=encoder or "auto",
                seed=seed,
                **settings.as_json(),
                threads=threads,
                client=client,
                checkpoint=checkpoint,
                progress=progress,
            )
    for other in others:
        carry(other, own, output, filtered=bool(reading.where))
    built.save(output, text=text)
    checkpoint.unlink(missing_ok=True)
    if own.revision:
        note(f"The edits in {own.path} apply to the new model.")
        note_unfitted(library.load(output).unfitted)
    note(f"Senses are found when you ask for them, by {built.encoder}.")
    size = {"books": len(corpus.books), "tokens": corpus.n_tokens, "words": len(corpus.vocabulary)}
    if as_json:
        show_json({"model": str(output), **size})
    else:
        books = counted(size["books"], "book")
        say(f"Wrote {output}: {size['words']:,} words from {books}.")


def upgrade(model: ModelPath, encoder: EncoderFlag = None, as_json: Json = False) -> None:
    """Put the senses found so far, and your edits, in the model. --encoder changes its encoder."""
    loaded = library.load(model)
    edited = sum("senses" in record for record in loaded.edits.records.values())
    with progress_bar() as progress:
        loaded = loaded if encoder is None else loaded.with_encoder(encoder, progress)
        loaded.save(model, progress=progress)
    facts = {"words": len(library.known_words(loaded)), "edited": edited, "encoder": loaded.encoder}
    if as_json:
        show_json({"model": str(model), "format": library.FORMAT_VERSION, **facts})
    else:
        say(
            f"Wrote {model} in format {library.FORMAT_VERSION}, with the senses of "
            + counted(len(library.known_words(loaded)), "word")
            + f" and your edits of {edited:,}" * bool(edited)
            + f". Encoder: {loaded.encoder}."
        )
