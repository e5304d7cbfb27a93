"""Scores on the public sets for word similarity, sentences and senses."""

from ._evaluate import evaluate
from ._tasks import Score

__all__ = ["Score", "evaluate"]
