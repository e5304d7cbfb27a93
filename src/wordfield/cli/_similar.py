"""`wordfield similar`: the words nearest to a word, a sum of words or a sentence."""

from typing import Annotated

import typer

from .._errors import WordfieldError
from ._output import Csv, Json, ModelPath, Seed, progress_bar, show


def similar(
    model: ModelPath,
    word: Annotated[
        str,
        typer.Argument(metavar="WORD", help='A word, a sum like "river + bank", or a sentence.'),
    ],
    top: Annotated[int, typer.Option(min=1, help="How many neighbours to list.")] = 10,
    vectors: Annotated[
        bool, typer.Option("--vectors", help="Rank by the spectral vectors, not the fields.")
    ] = False,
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
    from ..model import load

    loaded = load(model)
    terms = weighted_words(word, loaded.corpus.vocabulary)
    if stability and len(terms) > 1:
        raise WordfieldError("--stability takes a single word, not a sum or a sentence.")
    table = loaded.vectors if vectors or stability else loaded.fields
    found = table.most_similar(terms, topn=top)
    rows: list[dict[str, object]] = [{"word": near, "similarity": score} for near, score in found]
    if stability:
        from ..analysis.comparison import neighbour_stability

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
    show(rows, as_json=as_json, csv=csv)
