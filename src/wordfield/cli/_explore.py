"""`wordfield explore`: the map and the fields in a browser."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .._errors import recorded_warnings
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
    edits: Annotated[
        Path | None,
        typer.Option(help="The file for your edits of senses.", show_default="beside the texts"),
    ] = None,
    *,
    reading: ReadingFlags,
) -> None:
    """Explore your texts in a browser: map, senses, concordance, trends and comparison."""
    import sys
    import webbrowser
    from threading import Thread

    from ..corpus._read import SAMPLE_FOLDERS
    from ..explorer._cache import recall_or_read
    from ..explorer._server import Explorer

    def read() -> "Corpus":
        from ..corpus._tasks import one_off

        with one_off(), progress_bar() as progress:
            return reading.corpus(paths, progress)

    files = paths or SAMPLE_FOLDERS
    with recorded_warnings() as warnings:
        texts = reading.model(paths) or recall_or_read(files, reading.given(), seed, read)
    edits = edits or _edits_file(paths)
    explorer = Explorer(texts, port, seed, edits)
    note(f"Edits of senses are kept in {edits}.")
    if port not in (0, explorer.port):
        note(f"Port {port} is taken, so the explorer uses {explorer.port}.")
    note("The explorer runs until you press Ctrl-C, at:")
    say(explorer.url)
    sys.stdout.flush()
    if browser:
        # Some browsers do not return until they are closed.
        Thread(target=webbrowser.open, args=[explorer.url], daemon=True).start()
    explorer.run(sys.argv[1:], warnings)


def _edits_file(paths: list[Path] | None) -> Path:
    """With the user's data: in a folder of texts, or beside a file. One that exists is kept to."""
    from platformdirs import user_data_path

    from ..edits import edits_path

    if not paths:
        with suppress(OSError):  # the first edit would say that it cannot be written
            user_data_path("wordfield").mkdir(parents=True, exist_ok=True)
        return user_data_path("wordfield") / "sample.edits.json"
    places = [
        path / "wordfield.edits.json" if path.is_dir() else edits_path(path) for path in paths
    ]
    return next(filter(Path.exists, places), places[0])
