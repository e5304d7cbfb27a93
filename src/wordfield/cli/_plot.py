"""`wordfield plot`: a figure of some fields, or of the map."""

from pathlib import Path
from typing import Annotated

import typer

from .._errors import WordfieldError
from ._figure import FigureFlags, with_figure
from ._flags import Books, refuse_idle
from ._output import note, progress_bar
from ._reading import ReadingFlags, with_reading


@with_reading
@with_figure(FigureFlags)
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
    xlabel: Annotated[str | None, typer.Option(help="The title of the map's x axis.")] = None,
    ylabel: Annotated[str | None, typer.Option(help="The title of the map's y axis.")] = None,
    *,
    look: FigureFlags,
    reading: ReadingFlags,
) -> None:
    """Draw the senses of words side by side, or with no words the map."""
    from .. import plots
    from ..exchange import is_checkpoint, load_firelang

    plots.check_figure_path(output)
    options, paths = look.options(), [Path(path) for path in (model, *(words or [])) if path]
    of_map = {"books": books or None, "order": order, "weighting": weighting}
    of_map |= {"xlabel": xlabel, "ylabel": ylabel}
    if model and words and (is_checkpoint(model) or reading.model_path([model])):
        refuse_idle("on fields", "Such flags are for the map: give no words.", **of_map)
        if model.is_dir():
            refuse_idle("on a firelang folder", **vars(reading))
        reading.refuse_groups("on fields")
        source = load_firelang(model) if model.is_dir() else reading.load(model)
        plots.plot_fields(source, words, output, word_fields=word_field, **options)
    elif missing := [path for path in paths[1:] if not path.exists()]:
        raise WordfieldError(
            f"{missing[0]} is not a file or folder, and {model} is not a model. "
            "To draw the field of a word, first make a model with `wordfield build`."
        )
    else:
        refuse_idle("on the map", "It needs a model and a word.", word_field=word_field)
        with progress_bar() as progress:
            corpus = reading.corpus(paths, progress)
        options |= {name: value for name, value in of_map.items() if value is not None}
        plots.plot_map(corpus, output, **options)
    note(f"Wrote {output}")
