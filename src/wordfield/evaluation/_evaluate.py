"""Scoring a model on every set under a path."""

import os
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Any, Literal

import numpy as np

from .._errors import WordfieldError, require_at_least, warn
from .._files import PathLike
from .._progress import Progress, Report, in_stages, silent
from ..corpus import Corpus
from ..exchange import load_firelang, read_word2vec
from ..fields import Fields
from ..model import Model, is_model_file, load
from ..vectors import Vectors
from ._sets import IN_CONTEXT, INDUCTION, POLYSEMY, read_sets
from ._subjects import ContextSubject, FieldSubject, OutsideLexicon, Subject, VectorSubject
from ._tasks import TASKS, Score, Trial


def evaluate(
    model: Any,
    path: PathLike,
    *,
    protocol: Literal["default", "paper"] = "default",
    corpus: Corpus | None = None,
    encoding: str | None = None,
    passages: int = 4000,
    progress: Report | None = None,
) -> list[Score]:
    """Score `model` on the evaluation set at `path`, or on every set under that folder.

    `model` is a Model (its fields, vectors and contexts are all scored), `model.fields`,
    `model.vectors`, gensim's KeyedVectors, or the path of a saved model, a firelang checkpoint,
    or a word2vec or GloVe file. The default protocol scores the similarities that users get;
    "paper" is the FIRE authors'. Other tools' vectors take their word counts from `corpus`, and
    without one from the order of their words. `encoding` is that of the sets, where it is not
    detected rightly. A pretrained encoder reads up to `passages` for each task, and so may score
    a sample. Returns a `Score` for each set and measure. Raises WordfieldError for a model or a
    set that cannot be read.

        for score in wf.evaluate(model, "word-similarity/"):
            print(score.name, score.model, score.score)
    """
    if protocol not in ("default", "paper"):
        raise WordfieldError(f'The protocol is "default" or "paper", not {protocol!r}.')
    if is_model_file(path):
        raise WordfieldError(f"{path} is a model. The model comes first, and the set second.")
    require_at_least(1, passages=passages)
    report, paper = progress or silent, protocol == "paper"
    sets, scores = read_sets(Path(path), encoding), []
    if isinstance(model, str | os.PathLike) and is_model_file(model):
        model = load(model)
    static = _subjects(model, corpus)
    for task in TASKS:
        if not (chosen := [one for one in sets if one.task == task]):
            continue
        subjects: list[Any] = [s for s in static if task != INDUCTION or s.name != "fields"]
        # The paper's protocols are for fields and vectors, and have none for sense induction.
        by_contexts = task == INDUCTION or (task in (IN_CONTEXT, POLYSEMY) and not paper)
        if by_contexts and isinstance(model, Model):
            place = len(subjects) if task == IN_CONTEXT else 0
            subjects.insert(place, ContextSubject(model, report))
        if not subjects:
            warn(f"Left out {task}: senses need the text. Score the model, not its fields.")
        for subject in subjects:
            stage, each, own = f"Scoring {subject.name} on {task}", passages / len(chosen), []
            for part, step in in_stages(len(chosen), 1, stage, report):
                own += Trial(subject, chosen[part.start], paper, each, step).scores()
            report(Progress(stage, len(chosen), len(chosen)))
            # WiC's files are splits of one set, and counts of senses have several measures.
            averaged = len(chosen) > 1 and task not in (IN_CONTEXT, POLYSEMY)
            scores += [*own, _mean(own)] if averaged else own
    return scores


def _subjects(model: Any, corpus: Corpus | None) -> list[Subject]:
    if isinstance(model, str | os.PathLike):
        if not Path(model).is_dir():
            words, vectors = read_word2vec(model)
            return [VectorSubject(OutsideLexicon(words, corpus), vectors)]
        model = load_firelang(model)
    if isinstance(model, Model | Fields | Vectors) and corpus is not None:
        raise WordfieldError(
            "A model or a checkpoint has its own word counts. A corpus is only for other tools' "
            "vectors: leave it out."
        )
    if isinstance(model, Model):
        return [FieldSubject(model.fields), *_subjects(model.vectors, None)]
    if isinstance(model, Fields):
        return [FieldSubject(model)]
    if isinstance(model, Vectors):
        return [VectorSubject(model.vocabulary, model.vectors)]
    if hasattr(model, "index_to_key") and hasattr(model, "vectors"):
        lexicon = OutsideLexicon(list(model.index_to_key), corpus)
        return [VectorSubject(lexicon, np.asarray(model.vectors))]
    raise WordfieldError(
        f"Cannot score a {type(model).__name__}. Give a model, its fields or its vectors, "
        "gensim's KeyedVectors, or the path of a model or of a word2vec file."
    )


def _mean(scores: list[Score]) -> Score:
    """Every set weighs the same. One without a score still counts against coverage."""
    scored = [one for one in scores if one.score is not None]
    return replace(
        scores[0],
        name="mean",
        score=_average([one.score for one in scored]),
        baseline=_average([one.baseline for one in scored]),
        covered=sum(one.covered for one in scored),
        total=sum(one.total for one in scores),
        known_words=fmean(one.known_words for one in scores),
    )


def _average(values: list[float | None]) -> float | None:
    present = [value for value in values if value is not None]
    return fmean(present) if present else None
