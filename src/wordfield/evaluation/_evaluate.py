"""Scoring a model on every set under a path."""

import os
import warnings
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Any, Literal, get_args

import numpy as np

from .._errors import WordfieldError, WordfieldWarning
from .._files import PathLike
from .._progress import Progress, Report, silent
from ..corpus import Corpus
from ..export import load_firelang, read_word2vec
from ..fields import Fields
from ..model import Model, is_model_file, load
from ..vectors import Vectors
from ._lexicon import OutsideLexicon
from ._sets import ContextPairs, SenseCounts, SenseLabels, Set, read_sets
from ._subjects import FieldSubject, Subject, VectorSubject
from ._tasks import TASKS, Score, Trial

Protocol = Literal["default", "paper"]


def evaluate(
    model: Any,
    path: PathLike,
    *,
    protocol: Protocol = "default",
    corpus: Corpus | None = None,
    encoding: str | None = None,
    progress: Report | None = None,
) -> list[Score]:
    """Score `model` on the evaluation set at `path`, or on every set under that folder.

    `model` is a Model (its fields and its vectors are both scored), `model.fields`,
    `model.vectors`, gensim's KeyedVectors, or the path of a saved model, a firelang checkpoint,
    or a word2vec or GloVe file. The default protocol scores the similarities that users get;
    "paper" is the FIRE authors'. Other tools' vectors take their word counts from `corpus`, and
    without one from the order of their words. `encoding` is that of the sets, where it is not
    detected rightly. Returns a `Score` for each set and measure. Raises WordfieldError for a
    model or a set that cannot be read.

        for score in wf.evaluate(model, "word-similarity/"):
            print(score.name, score.model, score.score)
    """
    if protocol not in get_args(Protocol):
        raise WordfieldError(f'The protocol is "default" or "paper", not {protocol!r}.')
    if is_model_file(path):
        raise WordfieldError(f"{path} is a model. The model comes first, and the set second.")
    report = progress or silent
    sets = read_sets(Path(path), encoding)
    subjects = _subjects(model, corpus)
    scores = []
    for kind, task in TASKS.items():
        chosen = [one for one in sets if isinstance(one, kind)]
        for subject in subjects if chosen else ():
            scores += _task(task, chosen, subject, protocol == "paper", report)
    return scores


def _subjects(model: Any, corpus: Corpus | None) -> list[Subject]:
    if isinstance(model, str | os.PathLike):
        if is_model_file(model):
            model = load(model)
        elif Path(model).is_dir():
            model = load_firelang(model)
        else:
            words, vectors = read_word2vec(model)
            return [VectorSubject(OutsideLexicon(words, corpus), vectors)]
    if isinstance(model, Model | Fields | Vectors) and corpus is not None:
        raise WordfieldError(
            "A model or a checkpoint has its own word counts. A corpus is only for other tools' "
            "vectors: leave it out."
        )
    if isinstance(model, Model):
        return [FieldSubject(model.fields, model), *_subjects(model.vectors, None)]
    if isinstance(model, Fields):
        return [FieldSubject(model)]
    if isinstance(model, Vectors):
        return [VectorSubject(model._vocabulary, model.vectors)]
    if hasattr(model, "index_to_key") and hasattr(model, "vectors"):
        lexicon = OutsideLexicon(list(model.index_to_key), corpus)
        return [VectorSubject(lexicon, np.asarray(model.vectors))]
    raise WordfieldError(
        f"Cannot score a {type(model).__name__}. Give a model, its fields or its vectors, "
        "gensim's KeyedVectors, or the path of a model or of a word2vec file."
    )


def _task(task: str, sets: list[Set], subject: Subject, paper: bool, report: Report) -> list[Score]:
    """The scores on the sets of one task, then their mean."""
    needs_senses = isinstance(sets[0], SenseLabels if paper else SenseLabels | SenseCounts)
    if needs_senses and not subject.has_senses:
        warnings.warn(
            f"Left out {task}: senses need the text. Score the model, and not its fields alone.",
            WordfieldWarning,
            stacklevel=3,
        )
        return []
    stage = f"Scoring {task}" if needs_senses else f"Scoring {subject.name} on {task}"
    scores = []
    for done, one in enumerate(sets):

        def advance(share: float, done: int = done) -> None:
            report(Progress(stage, done + share, len(sets)))

        advance(0)
        scores += Trial(subject, paper, advance).score(one)
    report(Progress(stage, len(sets), len(sets)))
    # WiC's files are splits of one set, and counts of senses have several measures.
    averaged = len(sets) > 1 and not isinstance(sets[0], ContextPairs | SenseCounts)
    return [*scores, _mean(scores)] if averaged else scores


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
