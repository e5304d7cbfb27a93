"""See what the words of your own texts mean: a spectral map, word fields and senses.

The names below are the whole public interface. Each is imported on first use, so that a
query does not pay for the libraries that training needs.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from ._errors import UnknownWordError, WordfieldError, WordfieldWarning
from ._progress import Progress
from ._version import __version__

if TYPE_CHECKING:
    from .comparison import Comparison as Comparison
    from .comparison import compare as compare
    from .comparison import trace as trace
    from .corpus import Corpus as Corpus
    from .corpus import Passage as Passage
    from .corpus import from_texts as from_texts
    from .corpus import read as read
    from .corpus import sample as sample
    from .evaluation import Score as Score
    from .evaluation import evaluate as evaluate
    from .export import write_projector as write_projector
    from .export import write_word2vec as write_word2vec
    from .fields import Field as Field
    from .fields import Fields as Fields
    from .markov import Markov as Markov
    from .markov._vectors import Vectors as Vectors
    from .model import Model as Model
    from .model import build as build
    from .model import load as load
    from .plots._fields import plot_fields as plot_fields
    from .plots._map import plot_map as plot_map
    from .senses import Sense as Sense
    from .senses import Senses as Senses

_HOMES = {
    "Corpus": "corpus",
    "Passage": "corpus",
    "from_texts": "corpus",
    "read": "corpus",
    "sample": "corpus",
    "Markov": "markov",
    "Vectors": "markov._vectors",
    "Field": "fields",
    "Fields": "fields",
    "Model": "model",
    "build": "model",
    "load": "model",
    "plot_fields": "plots._fields",
    "plot_map": "plots._map",
    "Sense": "senses",
    "Senses": "senses",
    "Comparison": "comparison",
    "compare": "comparison",
    "trace": "comparison",
    "Score": "evaluation",
    "evaluate": "evaluation",
    "write_projector": "export",
    "write_word2vec": "export",
}

__all__ = ["Progress", "UnknownWordError", "WordfieldError", "WordfieldWarning", "__version__"]
__all__ += list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'wordfield' has no attribute {name!r}")
    return getattr(import_module(f".{_HOMES[name]}", __name__), name)


def __dir__() -> list[str]:
    return sorted(__all__)
