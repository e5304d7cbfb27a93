"""`wordfield build`, `upgrade` and `explore`: from texts to a model, in a file or a browser."""

import sys
from dataclasses import replace
from functools import partial
from pathlib import Path
from threading import Thread
from typing import Annotated, Literal

from typer import Option

from .. import contexts, explorer, fields
from .. import corpus as corpora
from .. import model as library
from .._errors import counted, recorded_warnings
from .._files import check_writable
from ._flags import EncoderFlag, ModelPath, NewModel, Output, Seed, Threads, refuse_idle
from ._output import note, progress_bar
from ._reading import Paths, ReadingFlags, client_at, names_model
from ._senses import note_unfitted
from ._study import carry, edits_file

_flag = partial(Option, rich_help_panel="Training")


def build(
    out: Output,
    reading: ReadingFlags,
    output: NewModel,
    paths: Paths = None,
    text: Annotated[bool, Option(help="Keep the text in the model, for passages.")] = True,
    encoder: EncoderFlag = "auto",
    dim: Annotated[int, _flag(help="Dimensions of the fields' space (D).", min=1)] = 2,
    layers: Annotated[int, _flag(help="Layers of a field (L).", min=1)] = 4,
    locations: Annotated[int, _flag(help="Locations of a word (K).", min=1)] = 10,
    start: Annotated[
        Literal["spectral", "random"], _flag(help="random: skip-gram alone, as in the FIRE paper.")
    ] = "spectral",
    effort: Annotated[float, _flag(help="Train this many times as long.")] = 1.0,
    families: Annotated[bool, _flag(help="Let forms like walk and walked share evidence.")] = True,
    device: Annotated[str | None, _flag(help="Train in PyTorch, on cuda, mps or cpu.")] = None,
    seed: Seed = 0,
    threads: Threads = None,
) -> None:
    """Build a model from texts. If it is interrupted, the same command resumes."""
    # A wrong setting, encoder or destination, or a damaged edits file, is met before the work.
    options = library.training_settings(dim, layers, locations, start, effort, families, device)
    contexts.chosen_encoder(encoder := encoder or "auto")
    check_writable(output, "model")
    own, *others = map(library.edits_at, [output, *(paths or [edits_file(None)])])

    # A saved model needs no reading, so there the cluster only trains.
    source = replace(reading, scheduler=None) if names_model(paths) else reading
    corpus = source.corpus(paths, threads)
    memory = library.memory_needed(corpus, fields.Shape(dim, layers, locations)) / 1e9
    note(f"Read {corpus.n_tokens:,} tokens. Building needs up to {memory:.1f} GB of memory.")
    checkpoint = output.with_name(f".{output.name}.checkpoint")
    options.update(encoder=encoder, seed=seed, checkpoint=checkpoint)
    with progress_bar() as progress, client_at(reading.scheduler) as client:
        built = library.build(corpus, threads=threads, client=client, progress=progress, **options)
    for other in others:
        carry(other, own, output, filtered=bool(reading.where))
    built.save(output, text=text)
    checkpoint.unlink(missing_ok=True)
    if own.revision:
        note(f"The edits in {own.path} apply to the new model.")
        note_unfitted(library.load(output).unfitted)
    note(f"Senses are found when you ask for them, by {built.encoder}.")
    size = {"books": len(corpus.books), "tokens": corpus.n_tokens, "words": len(corpus.vocabulary)}
    wrote = f"Wrote {output}: {size['words']:,} words from {counted(size['books'], 'book')}."
    out.show([wrote], lambda: {"model": str(output), **size})


def upgrade(out: Output, model: ModelPath, encoder: EncoderFlag = None) -> None:
    """Put the senses found so far, and your edits, in the model. --encoder changes its encoder."""
    loaded, version = library.load(model), library.FORMAT_VERSION
    edited = len(loaded.edits.edited)
    with progress_bar() as progress:
        loaded = loaded if encoder is None else loaded.with_encoder(encoder, progress)
        loaded.save(model, progress=progress)
    words = len(loaded.inventory.known())
    wrote = f"Wrote {model} in format {version}, with the senses of {counted(words, 'word')}"
    wrote += f" and your edits of {edited:,}" * bool(edited) + f". Encoder: {loaded.encoder}."
    facts = {"format": version, "words": words, "edited": edited, "encoder": loaded.encoder}
    out.show([wrote], lambda: {"model": str(model), **facts})


def explore(
    reading: ReadingFlags,
    paths: Paths = None,
    port: Annotated[int, Option(min=0, max=65535, help="If taken, a free one is used.")] = 8765,
    browser: Annotated[bool, Option(help="Open the page in the browser.")] = True,
    seed: Seed = 0,
    edits: Annotated[
        Path | None, Option(help="The file that keeps your work.", show_default="beside the texts")
    ] = None,
    encoder: EncoderFlag = None,
) -> None:
    """Explore your texts in a browser: map, senses, concordance, trends and comparison."""
    import webbrowser

    def read() -> "corpora.Corpus":
        with corpora.one_off():
            return reading.corpus(paths)

    if names_model(paths):
        refuse_idle("on a model", "To change its encoder, use wordfield upgrade.", encoder=encoder)
    else:
        contexts.chosen_encoder(encoder := encoder or "auto")  # A wrong one is met before the work.
    files = paths or corpora.SAMPLE_FOLDERS
    with recorded_warnings() as warnings:
        model = reading.model(paths)
        texts = model or explorer.recall_or_read(files, reading.options(), seed, read)
        edits = edits or edits_file(paths)
        server = explorer.Explorer(explorer.Session(texts, seed, edits, encoder, warnings), port)
    note(f"Your work is kept in {edits}.")
    if port not in (0, server.port):
        note(f"Port {port} is taken, so the explorer uses {server.port}.")
    note("The explorer runs until you press Ctrl-C, at:")
    print(server.url, flush=True)
    if browser:
        # Some browsers do not return until they are closed.
        Thread(target=webbrowser.open, args=[server.url], daemon=True).start()
    server.run(sys.argv[1:])
