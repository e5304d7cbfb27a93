"""`wordfield plot`, `export` and `tag`: a model as a figure, a page, vectors or tagged text."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from .. import analysis, explorer, plots
from .. import model as library
from .._errors import WordfieldError, counted
from .._files import check_writable
from .._progress import listening
from ._flags import BooksFlag, ModelPath, StyleFlags, refuse_idle, words_of
from ._output import note, progress_bar
from ._reading import GroupingFlags, ReadingFlags, client_at, names_model
from ._senses import note_covered

_DRAWN_HELP = "A file made by `build`, or a firelang folder. For the map, texts will also do."
_FIELDS_HELP = 'Words, senses like bank/b, sums like "river + bank", or sentences.'
_OUTPUT_HELP = (
    "The file to write: .html (the explorer), .txt or .vec (word2vec text), .bin (word2vec binary) "
    "or .tsv (Embedding Projector). Add .gz, .bz2 or .xz to compress it."
)
_WORDS_HELP = (
    "Find the senses of the N most ambiguous words, of words with commas between, or of all. Those "
    "found before are added, but not to a list for `tag`."
)
_BY_SUFFIX = {".html": "html", ".htm": "html", ".txt": "word2vec", ".vec": "word2vec"}
_BY_SUFFIX |= {".bin": "word2vec-binary", ".tsv": "projector"}

Format = Literal["html", "word2vec", "word2vec-binary", "projector"]
WordsFlag = Annotated[str | None, Option(metavar="N", help=_WORDS_HELP)]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Read passages on this Dask cluster.")
]


def plot(
    style: StyleFlags,
    reading: ReadingFlags,
    model: Annotated[Path | None, Argument(help=_DRAWN_HELP, show_default="the sample")] = None,
    words: Annotated[list[str] | None, Argument(metavar="[WORD]...", help=_FIELDS_HELP)] = None,
    output: Annotated[
        Path, Option("--output", "-o", help="The figure: .png, .svg or .pdf.")
    ] = Path("wordfield.png"),
    word_field: Annotated[
        bool, Option("--word-field", help="Draw a word's own field, not its senses.")
    ] = False,
    books: BooksFlag = None,
    order: Annotated[
        int | None, Option(min=1, max=8, help="The map's order.", show_default="1")
    ] = None,
    weighting: Annotated[
        str | None, Option(help="The map's: probability (the default), hellinger or ppmi.")
    ] = None,
    xlabel: Annotated[str | None, Option(help="The title of the map's x axis.")] = None,
    ylabel: Annotated[str | None, Option(help="The title of the map's y axis.")] = None,
) -> None:
    """Draw the senses of words side by side, or with no words the map."""
    from ..exchange import is_checkpoint, load_firelang

    plots.check_figure_path(output)
    options, paths = style.options(), [Path(path) for path in (model, *(words or [])) if path]
    of_map = {"books": books, "order": order, "weighting": weighting}
    of_map |= {"xlabel": xlabel, "ylabel": ylabel}
    if model and words and (is_checkpoint(model) or names_model([model])):
        refuse_idle("on fields", "Such flags are for the map: give no words.", **of_map)
        if model.is_dir():
            refuse_idle("on a firelang folder", **vars(reading))
        reading.refuse_groups("on fields")
        source = reading.model([model]) or load_firelang(model)
        plots.plot_fields(source, words, output, word_fields=word_field, **options)
    elif missing := [path for path in paths[1:] if not path.exists()]:
        raise WordfieldError(
            f"{missing[0]} is not a file or folder, and {model} is not a model. "
            "To draw the field of a word, first make a model with `wordfield build`."
        )
    else:
        refuse_idle("on the map", "It needs a model and a word.", word_field=word_field)
        options |= {name: value for name, value in of_map.items() if value is not None}
        plots.plot_map(reading.corpus(paths), output, **options)
    note(f"Wrote {output}")


def export(
    model: ModelPath,
    output: Annotated[Path, Option("--output", "-o", help=_OUTPUT_HELP)],
    format: Annotated[
        Format | None, Option(help="The format, whatever the file is called.")
    ] = None,
    passages: Annotated[
        int, Option(min=0, max=10, help="Most passages for a word in a page; 0 for none.")
    ] = 2,
    max_share: Annotated[
        float, Option(min=0, max=1, help="Most of the text that a page may quote: 0.1.")
    ] = 1.0,
    words: WordsFlag = None,
    scheduler: Scheduler = None,
) -> None:
    """Write the explorer as one offline page, or the vectors for another tool."""
    from ..exchange import unpacked_name, write_projector, write_word2vec, writing

    plain, _ = unpacked_name(output)
    if not (kind := format or _BY_SUFFIX.get(plain.suffix.lower())):
        raise WordfieldError(
            f"Cannot tell the format from the name {plain.name}. End it in .html (the explorer), "
            ".txt or .bin (word2vec) or .tsv (Embedding Projector), or give --format."
        )
    if kind != "html":
        of_page = {"passages": passages != 2, "max_share": max_share != 1, "words": words}
        refuse_idle("on vectors", "Leave it out.", **of_page, scheduler=scheduler)
    loaded, written = library.load(model), str(output)
    check_writable(output)
    if kind == "html":
        contents = explorer.Contents(passages, max_share, words_of(words))
        with progress_bar() as progress, listening(progress), client_at(scheduler) as client:
            page = explorer.make_page(loaded, contents, client)
        with writing(output) as file:
            file.write(page.html.encode())
        note(page.notice + " --max-share sets a limit." * (page.share > 0 and max_share == 1))
        note_covered(page.words, loaded.encoder)
    elif kind == "projector":
        written += f" and {write_projector(loaded.vectors, output)}"
    else:
        write_word2vec(loaded.vectors, output, binary=kind == "word2vec-binary")
    note(f"Wrote {written}.")


def tag(
    grouping: GroupingFlags,
    model: ModelPath,
    output: Annotated[Path, Option("--output", "-o", help="The file to write: .csv or .conllu.")],
    words: WordsFlag = None,
    scheduler: Scheduler = None,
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
