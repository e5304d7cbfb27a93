"""One object that holds a corpus, its vectors and its fields; how it is built; and its file."""

from ._build import build
from ._container import is_model_file
from ._model import Model, load

__all__ = ["Model", "build", "is_model_file", "load"]
