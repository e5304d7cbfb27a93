"""`wordfield export` and `tag`: a model as a page, as vectors, or as its tagged corpus."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from .. import analysis
from .. import model as library
from .._errors import WordfieldError
from .._files import check_writable
from ._flags import ModelPath, Scheduler, WordsFlag, client_at, refuse_idle, words_of
from ._output import counted, note, progress_bar
from ._reading import GroupingFlags, with_grouping
from ._sense_output import note_covered


class Format(StrEnum):
    html = "html"
    word2vec = "word2vec"
    word2vec_binary = "word2vec-binary"
    projector = "projector"


_BY_SUFFIX = {
    ".html": Format.html,
    ".htm": Format.html,
    ".txt": Format.word2vec,
    ".vec": Format.word2vec,
    ".bin": Format.word2vec_binary,
    ".tsv": Format.projector,
}


def export(
    model: ModelPath,
    output: Annotated[
        Path,
        typer.Option(
            "--output",
            "-o",
            help="The file to write: .html (the explorer), .txt or .vec (word2vec text), "
            ".bin (word2vec binary) or .tsv (Embedding Projector). "
            "Add .gz, .bz2 or .xz to compress it.",
        ),
    ],
    kind: Annotated[
        Format | None, typer.Option("--format", help="The format, whatever the file is called.")
    ] = None,
    passages: Annotated[
        int, typer.Option(min=0, max=10, help="Most passages for a word in a page; 0 for none.")
    ] = 2,
    max_share: Annotated[
        float, typer.Option(min=0, max=1, help="Most of the text that a page may quote: 0.1.")
    ] = 1.0,
    words: WordsFlag = None,
    scheduler: Scheduler = None,
) -> None:
    """Write the explorer as one offline page, or the vectors for another tool."""
    from ..exchange import unpacked_name, write_projector, write_word2vec, writing

    plain, _ = unpacked_name(output)
    kind = kind or _format_of(plain)
    if kind is not Format.html:
        of_page = {"passages": passages != 2, "max_share": max_share != 1, "words": words}
        refuse_idle("on vectors", "Leave it out.", **of_page, scheduler=scheduler)
    loaded = library.load(model)
    check_writable(output)
    written = str(output)
    if kind is Format.html:
        from ..explorer import make_page

        with progress_bar() as progress, client_at(scheduler) as client:
            page = make_page(loaded, passages, max_share, progress, words_of(words), client)
        with writing(output) as file:
            file.write(page.html.encode())
        note(page.notice + " --max-share sets a limit." * (page.share > 0 and max_share == 1))
        note_covered(page.words, loaded.encoder)
    elif kind is Format.projector:
        written += f" and {write_projector(loaded.vectors, output)}"
    else:
        write_word2vec(loaded.vectors, output, binary=kind is Format.word2vec_binary)
    note(f"Wrote {written}.")


def _format_of(output: Path) -> Format:
    if output.suffix.lower() not in _BY_SUFFIX:
        raise WordfieldError(
            f"Cannot tell the format from the name {output.name}. End it in .html (the explorer), "
            ".txt or .bin (word2vec) or .tsv (Embedding Projector), or give --format."
        )
    return _BY_SUFFIX[output.suffix.lower()]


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
    loaded = grouping.load(model)
    with progress_bar() as progress, client_at(scheduler) as client:
        covered = analysis.write_tagged(
            loaded, output, words=words_of(words), progress=progress, client=client
        )
    note(f"Wrote {counted(loaded.corpus.book_sizes.sum(), 'word')} to {output}.")
    note_covered(covered, loaded.encoder)
