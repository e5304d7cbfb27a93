"""The senses of one word, found in its contexts, and how ambiguous a word is."""

from ._polysemy import most_ambiguous, polysemy
from ._senses import Sense, Senses, find_senses

__all__ = ["Sense", "Senses", "find_senses", "most_ambiguous", "polysemy"]
