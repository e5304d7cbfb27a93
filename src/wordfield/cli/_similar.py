"""`wordfield similar`: the words nearest to a word, a sum of words or a sentence."""

from pathlib import Path
from typing import Annotated

import typer

from .._errors import WordfieldError
from ._flags import Csv, Json, Seed, refuse_idle
from ._output import progress_bar, show
from ._sense_output import note_covered

_BY_FIELDS = "Ranked by the fields (--vectors ranks by the spectral vectors)"
_BY_VECTORS = "Ranked by the spectral vectors (the default is the fields)"


def similar(
    model: Annotated[
        Path,
        typer.Argument(metavar="MODEL", help="A file made by `build`, or a firelang folder."),
    ],
    word: Annotated[
        str,
        typer.Argument(
            metavar="WORD",
            help='A word, a sense like bank/b, a sum like "river + bank", or a sentence.',
        ),
    ],
    top: Annotated[int, typer.Option(min=1, help="How many neighbours to list.")] = 10,
    vectors: Annotated[
        bool, typer.Option("--vectors", help="Rank by the spectral vectors, not the fields.")
    ] = False,
    senses: Annotated[
        bool, typer.Option("--senses", help="List senses, such as bank/b, as well as words.")
    ] = False,
    words: Annotated[
        int | None,
        typer.Option(min=0, help="Find the senses of so many nearest words.", show_default="--top"),
    ] = None,
    stability: Annotated[
        bool,
        typer.Option(
            "--stability",
            help="Say how often each neighbour survives resampling the documents "
            "(implies --vectors).",
        ),
    ] = False,
    seed: Seed = 0,
    as_json: Json = False,
    csv: Csv = None,
) -> None:
    """List the words nearest to a word."""
    from ..fields import weighted_words
    from ..model import known_words, load, sense_named

    if not stability:
        refuse_idle("without --stability", seed=seed)
    if model.is_dir():
        from ..exchange import load_firelang

        if vectors or stability or senses:
            raise WordfieldError(
                "--vectors, --senses and --stability need a model made by `build`. "
                f"{model} is a folder, and a firelang checkpoint has only fields."
            )
        fields = load_firelang(model)
        found = fields.most_similar(weighted_words(word, fields.vocabulary), topn=top)
        show(_rows(found), as_json=as_json, csv=csv, title="Ranked by the checkpoint's fields")
        return
    loaded = load(model)
    table = loaded.vectors if vectors or stability else loaded.fields
    terms = weighted_words(word, loaded.corpus.vocabulary, table.sense_key)
    if stability and (len(terms) > 1 or senses or table.sense_key(terms[0][0])):
        raise WordfieldError("--stability takes a single word: no sum, sentence or senses.")
    refuse_idle("without --senses", "Add it.", words=words is not None and not senses)
    found = table.most_similar(terms, topn=top, senses=senses, words=words)
    if senses:
        note_covered(known_words(loaded), loaded.encoder)
    rows = _rows(found)
    if senses:
        for row, (near, _) in zip(rows, found, strict=True):
            sense = sense_named(loaded, near) if table.sense_key(near) else None
            row["label"] = sense and sense.label
    if stability:
        from ..analysis import neighbour_stability

        with progress_bar() as progress:
            shares = neighbour_stability(
                loaded.corpus,
                terms[0][0],
                [near for near, _ in found],
                seed=seed,
                families=loaded.describe()["settings"]["families"],
                progress=progress,
            )
        for row, share in zip(rows, shares, strict=True):
            row["stability"] = share
    title = _BY_VECTORS if vectors or stability else _BY_FIELDS
    show(rows, as_json=as_json, csv=csv, title=title)


def _rows(found: list[tuple[str, float]]) -> list[dict[str, object]]:
    return [{"word": near, "similarity": score} for near, score in found]
