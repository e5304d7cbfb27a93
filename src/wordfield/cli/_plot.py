"""`wordfield plot`: a figure of some fields, or of the map."""

from pathlib import Path
from typing import Annotated

import typer

from .._errors import WordfieldError
from ._books import Books
from ._output import note, progress_bar
from ._reading import ReadingFlags, with_reading


@with_reading
def plot(
    model: Annotated[
        Path | None,
        typer.Argument(
            metavar="[MODEL]",
            help="A file made by `build`, or a firelang folder. For the map, texts will also do.",
            show_default="the sample",
        ),
    ] = None,
    words: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[WORD]...",
            help='Words, senses like bank/b, sums like "river + bank", or sentences. '
            "With none, the map is drawn.",
            show_default=False,
        ),
    ] = None,
    output: Annotated[
        Path, typer.Option("--output", "-o", help="The figure: .png, .svg or .pdf.")
    ] = Path("wordfield.png"),
    word_field: Annotated[
        bool, typer.Option("--word-field", help="Draw a word's own field, not its senses.")
    ] = False,
    books: Books = None,
    order: Annotated[
        int | None, typer.Option(min=1, max=8, help="The map's order.", show_default="1")
    ] = None,
    weighting: Annotated[
        str | None,
        typer.Option(help="The map's: probability, hellinger or ppmi.", show_default="probability"),
    ] = None,
    *,
    reading: ReadingFlags,
) -> None:
    """Draw the senses of words side by side, or with no words the map."""
    from ..export import is_checkpoint
    from ..plots._style import check_figure_path

    check_figure_path(output)
    paths = [Path(argument) for argument in (model, *(words or [])) if argument]
    if model and words and (is_checkpoint(model) or reading.model_path([model])):
        if books or order or weighting:
            raise WordfieldError("--books, --order and --weighting are for the map. Give no words.")
        _plot_fields(model, words, output, word_field)
    elif missing := [path for path in paths[1:] if not path.exists()]:
        raise WordfieldError(
            f"{missing[0]} is not a file or folder, and {model} is not a model. "
            "To draw the field of a word, first make a model with `wordfield build`."
        )
    elif word_field:
        raise WordfieldError("--word-field needs a model and a word: plot MODEL WORD --word-field.")
    else:
        from ..plots._map import plot_map

        with progress_bar() as progress:
            corpus = reading.corpus(paths, progress)
        weighting = weighting or "probability"
        plot_map(corpus, output, books=books or None, order=order or 1, weighting=weighting)
    note(f"Wrote {output}")


def _plot_fields(model: Path, words: list[str], output: Path, word_fields: bool) -> None:
    from ..export import load_firelang
    from ..model import load
    from ..plots._fields import plot_fields

    source = load_firelang(model) if model.is_dir() else load(model)
    plot_fields(source, words, output, word_fields=word_fields)
