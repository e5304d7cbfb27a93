"""`wordfield tag`: the whole corpus with its sense keys."""

from pathlib import Path
from typing import Annotated

import typer

from ._cluster import client_at
from ._encoding import Scheduler, WordsFlag, note_covered, words_of
from ._output import ModelPath, counted, note, progress_bar
from ._reading import GroupingFlags, with_grouping


@with_grouping
def tag(
    model: ModelPath,
    output: Annotated[
        Path, typer.Option("--output", "-o", help="The file to write: .csv or .conllu.")
    ],
    words: WordsFlag = None,
    scheduler: Scheduler = None,
    *,
    grouping: GroupingFlags,
) -> None:
    """Write every word of the corpus with its sense, and whose tag that is.

    With a pretrained encoder, the default is the senses of the 100 most ambiguous words.
    """
    from ..analysis import write_tagged

    loaded = grouping.load(model)
    with progress_bar() as progress, client_at(scheduler) as client:
        covered = write_tagged(
            loaded, output, words=words_of(words), progress=progress, client=client
        )
    note(f"Wrote {counted(loaded.corpus.book_sizes.sum(), 'word')} to {output}.")
    note_covered(covered, loaded.encoder)
