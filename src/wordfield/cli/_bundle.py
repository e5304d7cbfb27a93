"""`wordfield bundle` and `rebuild`: a study as one file, and the study again from that file."""

from pathlib import Path
from typing import Annotated

import typer

from .. import model as library
from .._files import check_writable
from ._flags import ModelPath, Threads
from ._output import note, progress_bar
from ._reading import GroupingFlags, with_grouping
from ._sense_output import note_unfitted


@with_grouping
def bundle(
    model: ModelPath,
    output: Annotated[Path, typer.Option("--output", "-o", help="The zip file to write.")],
    with_model: Annotated[
        bool,
        typer.Option("--model/--no-model", help="Leave it out if the texts may not be shared."),
    ] = True,
    *,
    grouping: GroupingFlags,
) -> None:
    """Write a study as one file for a reviewer: edits, audits, metadata, senses and the model."""
    with progress_bar() as progress:
        library.bundle(grouping.load(model), output, with_model, progress)
    if with_model:
        note(f"Wrote {output}. It holds the whole text; --no-model leaves that out.")
    else:
        note(f"Wrote {output}. With the texts, run: wordfield rebuild {output} TEXTS -o MODEL")


def rebuild(
    bundle: Annotated[Path, typer.Argument(help="A file that `wordfield bundle` wrote.")],
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="The study's texts.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The model file to write.")],
    threads: Threads = None,
) -> None:
    """Build the study in a bundle again, from the same texts."""
    check_writable(output, "model")
    with progress_bar() as progress:
        rebuilt = library.rebuild(bundle, paths, threads, progress)
        rebuilt.save(output, progress=progress)
    note_unfitted(rebuilt.unfitted)
    note(f"Wrote {output}.")
