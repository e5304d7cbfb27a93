"""`wordfield evaluate`: scores on public evaluation sets, beside their trivial baselines."""

from __future__ import annotations

from dataclasses import asdict
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from .._tables import Row, write_csv
from ._flags import Csv, Json
from ._output import note, progress_bar, say, show, show_json

if TYPE_CHECKING:
    from ..evaluation import Score


def evaluate(
    model: Annotated[
        Path,
        typer.Argument(
            help="A file made by `build`, a firelang folder, or word2vec or GloVe vectors."
        ),
    ],
    path: Annotated[
        Path,
        typer.Argument(help="Word pairs, STS, WiC, WordNet-542 or CoarseWSD: a file or a folder."),
    ],
    protocol: Annotated[
        Literal["default", "paper"],
        typer.Option(help="Score the similarities that users get, or follow the FIRE paper."),
    ] = "default",
    corpus: Annotated[
        Path | None,
        typer.Option(
            metavar="MODEL",
            help="For a file of vectors: take word counts from this model's corpus.",
            show_default="estimated from the order of the words",
        ),
    ] = None,
    encoding: Annotated[
        str | None, typer.Option(help="The encoding of the sets.", show_default="detected")
    ] = None,
    passages: Annotated[
        int, typer.Option(help="The most passages that a pretrained encoder reads for a task.")
    ] = 4000,
    as_json: Json = False,
    csv: Csv = None,
) -> None:
    """Score fields, vectors and senses on public evaluation sets, or on word pairs of your own."""
    from .. import evaluation
    from ..model import load

    counted = None if corpus is None else load(corpus).corpus
    with progress_bar() as progress:
        scores = evaluation.evaluate(
            model,
            path,
            protocol=protocol,
            corpus=counted,
            encoding=encoding,
            passages=passages,
            progress=progress,
        )
    records = [asdict(score) for score in scores]
    if csv is not None:
        write_csv(csv, records)
    if as_json:
        show_json(records)
    else:
        _show_tasks(scores)
    if any(score.score is None for score in scores):
        note("Where a score is missing, the model knows too few of that set's words to give one.")


def _show_tasks(scores: list[Score]) -> None:
    for at, (task, group) in enumerate(groupby(scores, key=lambda score: score.task)):
        members = list(group)
        if at:
            say()
        show(
            _side_by_side(members),
            title=f"{task.capitalize()} (baseline: {members[0].baseline_name})",
        )


def _side_by_side(scores: list[Score]) -> list[Row]:
    """A row for each set, measure and sample of items, with a column for each model."""
    rows: dict[tuple[object, ...], dict[str, Any]] = {}
    for _, own in groupby(scores, key=lambda score: score.model):
        for at, score in enumerate(own):
            blank = {
                "set": score.name,
                "measure": score.measure,
                **{each.model: "" for each in scores},
                "baseline": score.baseline,
                "covered": score.covered,
                "of": score.total,
                "known words": score.known_words,
            }
            row = rows.setdefault((at, score.covered, score.known_words), blank)
            row[score.model] = score.score
    return list(rows.values())
