"""The model: a corpus, and all that was learned from it."""

from collections.abc import Mapping
from copy import deepcopy
from typing import Any

from .._files import PathLike
from .._progress import Report
from ..corpus import Corpus
from ..fields import Fields, Shape
from ..senses import Senses, find_senses, most_ambiguous, polysemy
from ..vectors import Vectors
from . import _container
from ._container import Arrays


class Model:
    """A `corpus`, its spectral `vectors` and its `fields`. Made by `build` or `load`."""

    def __init__(self, corpus: Corpus, arrays: Arrays, record: Mapping[str, Any]) -> None:
        self._arrays, self._record = arrays, record
        settings = record["settings"]
        shape = Shape(settings["dim"], settings["layers"], settings["locations"])
        self.corpus = corpus
        self.vectors = Vectors(corpus.vocabulary, arrays["vectors"])
        self.fields = Fields(corpus.vocabulary, shape, arrays)

    def __repr__(self) -> str:
        return f"<Model: {len(self.vectors):,} words from {self.corpus.n_tokens:,} tokens>"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.corpus, self._arrays, self._record)

    def describe(self) -> dict[str, Any]:
        """The version, seed and settings that built this model."""
        return deepcopy(dict(self._record))

    def save(self, path: PathLike, text: bool = True) -> None:
        """Write the model as one file. Without `text`, passages will show bare tokens."""
        arrays, header = self.corpus._to_arrays(text)
        named = {f"corpus.{name}": array for name, array in arrays.items()}
        _container.write(path, named | self._arrays, {"model": self._record, "corpus": header})

    def senses(self, word: str) -> Senses:
        """The senses of a word in this corpus, with their passages."""
        return find_senses(self.corpus, self.vectors, self.fields, word)

    def polysemy(self, word: str) -> float:
        """Higher for a word with more distinct meanings."""
        return polysemy(self.corpus, self.vectors, word)

    def most_ambiguous(
        self, topn: int = 20, progress: Report | None = None
    ) -> list[tuple[str, float]]:
        """The words with the highest `polysemy`."""
        return most_ambiguous(self.corpus, self.vectors, topn, progress)


def load(path: PathLike) -> Model:
    """Open a saved model. Its parts are read from the file as they are needed."""
    arrays, header = _container.read(path)
    of_corpus = [name for name in arrays if name.startswith("corpus.")]
    corpus_arrays = {name.removeprefix("corpus."): arrays.pop(name) for name in of_corpus}
    try:
        model = Model(Corpus(corpus_arrays, header["corpus"]), arrays, header["model"])
        model.corpus._to_arrays()  # names every part that the corpus should have, and reads none
    except (KeyError, TypeError, ValueError) as error:
        raise _container.damaged(path) from error
    if not len(arrays["vectors"]) == len(arrays["parameters"]) == len(model.corpus.vocabulary):
        raise _container.damaged(path)
    return model
