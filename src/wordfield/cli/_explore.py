"""`wordfield explore`: the map and the fields in a browser."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .._errors import recorded_warnings
from ._edits import edits_file
from ._flags import EncoderFlag, Seed, refuse_idle
from ._output import note, progress_bar, say
from ._reading import Paths, ReadingFlags, with_reading

if TYPE_CHECKING:
    from ..corpus import Corpus


@with_reading
def explore(
    paths: Paths = None,
    port: Annotated[
        int, typer.Option(min=0, max=65535, help="If it is taken, a free one is used.")
    ] = 8765,
    browser: Annotated[bool, typer.Option(help="Open the page in the browser.")] = True,
    seed: Seed = 0,
    edits: Annotated[
        Path | None,
        typer.Option(help="The file that keeps your work.", show_default="beside the texts"),
    ] = None,
    encoder: EncoderFlag = None,
    *,
    reading: ReadingFlags,
) -> None:
    """Explore your texts in a browser: map, senses, concordance, trends and comparison."""
    import sys
    import webbrowser
    from threading import Thread

    from ..contexts import chosen_encoder
    from ..corpus import SAMPLE_FOLDERS
    from ..explorer import Explorer, recall_or_read

    def read() -> "Corpus":
        from ..corpus import one_off

        with one_off(), progress_bar() as progress:
            return reading.corpus(paths, progress)

    files = paths or SAMPLE_FOLDERS
    if reading.model_path(paths):
        refuse_idle("on a model", "To change its encoder, use wordfield upgrade.", encoder=encoder)
    else:
        chosen_encoder(encoder := encoder or "auto")  # A wrong one is met before the work.
    with recorded_warnings() as warnings:
        texts = reading.model(paths) or recall_or_read(files, reading.given(), seed, read)
        edits = edits or edits_file(paths)
        explorer = Explorer(texts, port, seed, edits, encoder)
    note(f"Your work is kept in {edits}.")
    if port not in (0, explorer.port):
        note(f"Port {port} is taken, so the explorer uses {explorer.port}.")
    note("The explorer runs until you press Ctrl-C, at:")
    say(explorer.url)
    sys.stdout.flush()
    if browser:
        # Some browsers do not return until they are closed.
        Thread(target=webbrowser.open, args=[explorer.url], daemon=True).start()
    explorer.run(sys.argv[1:], warnings)
