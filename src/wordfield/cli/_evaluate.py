"""`wordfield evaluate`: scores on public evaluation sets, beside their trivial baselines."""

from dataclasses import asdict
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

from .. import model as library
from ._flags import TableOutput
from ._output import Printout, note, progress_bar

if TYPE_CHECKING:
    from ..evaluation import Score


def evaluate(
    out: TableOutput,
    model: Annotated[Path, Argument(help="A model, a firelang folder, word2vec or GloVe vectors.")],
    path: Annotated[
        Path, Argument(help="Word pairs, STS, WiC, WordNet-542 or CoarseWSD: a file or a folder.")
    ],
    protocol: Annotated[
        Literal["default", "paper"],
        Option(help="Score the similarities that users get, or follow the FIRE paper."),
    ] = "default",
    corpus: Annotated[
        Path | None,
        Option(
            metavar="MODEL",
            help="For a file of vectors: take word counts from this model's corpus.",
            show_default="estimated from the order of the words",
        ),
    ] = None,
    encoding: Annotated[
        str | None, Option(help="The encoding of the sets.", show_default="detected")
    ] = None,
    passages: Annotated[
        int, Option(help="The most passages that a pretrained encoder reads for a task.")
    ] = 4000,
) -> None:
    """Score fields, vectors and senses on public evaluation sets, or on word pairs of your own."""
    from .. import evaluation

    options: dict[str, Any] = {"protocol": protocol, "encoding": encoding, "passages": passages}
    counts = library.load(corpus).corpus if corpus else None
    with progress_bar() as progress:
        scores = evaluation.evaluate(model, path, corpus=counts, progress=progress, **options)
    rows = [asdict(score) for score in scores]
    out.write(rows)
    out.show(_scores_text(scores), lambda: rows)
    if any(score.score is None for score in scores):
        note("Where a score is missing, the model knows too few of that set's words to give one.")


def _scores_text(scores: list["Score"]) -> Printout:
    """A table for each task. Its rows are sets, measures and samples; its columns, models."""
    for number, (task, group) in enumerate(groupby(scores, lambda score: score.task)):
        of_task, rows = list(group), dict[object, dict[str, object]]()
        models: dict[str, object] = {score.model: "" for score in of_task}
        for _, of_model in groupby(of_task, lambda score: score.model):
            for at, score in enumerate(of_model):
                row = {"set": score.name, "measure": score.measure, **models}
                row |= {"baseline": score.baseline, "covered": score.covered, "of": score.total}
                row["known words"] = score.known_words
                row = rows.setdefault((at, score.covered, score.known_words), row)
                row[score.model] = score.score
        yield "\n" * bool(number) + f"{task.capitalize()} (baseline: {of_task[0].baseline_name})"
        yield list(rows.values())
