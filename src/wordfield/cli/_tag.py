"""`wordfield tag`: the whole corpus with its sense keys."""

from pathlib import Path
from typing import Annotated

import typer

from ._output import ModelPath, counted, note, progress_bar
from ._reading import GroupingFlags, with_grouping


@with_grouping
def tag(
    model: ModelPath,
    output: Annotated[
        Path, typer.Option("--output", "-o", help="The file to write: .csv or .conllu.")
    ],
    *,
    grouping: GroupingFlags,
) -> None:
    """Write every word of the corpus with its sense, and whose tag that is."""
    from ..analysis import write_tagged

    loaded = grouping.load(model)
    with progress_bar() as progress:
        write_tagged(loaded, output, progress=progress)
    note(f"Wrote {counted(loaded.corpus.book_sizes.sum(), 'word')} to {output}.")
