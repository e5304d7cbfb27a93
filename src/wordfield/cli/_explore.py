"""`wordfield explore`: the map and the fields in a browser."""

from typing import TYPE_CHECKING, Annotated

import typer

from ._output import Seed, note, progress_bar, say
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
    *,
    reading: ReadingFlags,
) -> None:
    """Open the map, the fields and the comparison of your texts in a browser."""
    import sys
    import webbrowser
    from threading import Thread

    from ..corpus._read import SAMPLE_FOLDERS
    from ..explorer._cache import recall_or_read
    from ..explorer._server import Explorer
    from ..model import load

    def read() -> "Corpus":
        with progress_bar() as progress:
            return reading.corpus(paths, progress)

    saved, files = reading.model_path(paths), paths or SAMPLE_FOLDERS
    texts = load(saved) if saved else recall_or_read(files, reading.given(), seed, read)
    explorer = Explorer(texts, port, seed)
    if port not in (0, explorer.port):
        note(f"Port {port} is taken, so the explorer uses {explorer.port}.")
    note("The explorer runs until you press Ctrl-C, at:")
    say(explorer.url)
    sys.stdout.flush()
    if browser:
        # Some browsers do not return until they are closed.
        Thread(target=webbrowser.open, args=[explorer.url], daemon=True).start()
    explorer.run()
