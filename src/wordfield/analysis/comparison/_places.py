"""Where every word stands in each group, and what a reader needs to see of that."""

from collections.abc import Callable

import numpy as np

from ..._progress import Progress, Report
from ..._query import best
from ..._workers import Workers
from ...corpus import Corpus
from ...model import Model
from ...vectors import spectral_vectors, unit, with_families
from .._contexts import Contexts, Means
from .._permutation import Floats, Integers
from .._units import FEWEST_UNITS

_NEIGHBOURS = 5


def vectors_of(texts: Corpus | Model, workers: Workers, progress: Report) -> Floats:
    """Those of the whole corpus, which know nothing of any split. A model has them already."""
    if isinstance(texts, Model):
        return texts.vectors.vectors
    plain = spectral_vectors(texts, workers=workers, progress=progress)
    return with_families(texts.vocabulary.words, plain)


class Places:
    """Each array begins with (groups, words). A frequent and widespread word is `usable`."""

    def __init__(self, contexts: Contexts, min_each: int) -> None:
        self.contexts, groups = contexts, np.arange(len(contexts.design.names))
        self._members = (contexts.design.cells.group == groups[:, None]).astype(np.int64)
        self.counts: Integers = self._members @ contexts.counts
        self.units: Integers = self._members @ (contexts.counts > 0)
        self.usable = (self.counts >= min_each) & (self.units >= FEWEST_UNITS)
        self.places = np.zeros((*self.counts.shape, len(contexts.centre)), np.float32)

    def locate(
        self,
        workers: Workers,
        progress: Report,
        also: Callable[[Integers, Means], None] | None = None,
    ) -> None:
        """Fill the `places`, of length one, and show each batch of words to `also`."""

        def work(words: Integers) -> None:
            found = self.contexts.means(words)
            places = found.places(self._members.astype(np.float32))
            self.places[:, words] = unit(places - self.contexts.centre)
            if also:
                also(words, found)

        batches = self.contexts.batches(np.flatnonzero(self.usable.any(axis=0)))
        for done, _ in enumerate(workers.map(work, batches), 1):
            progress(Progress("Comparing", done, len(batches)))

    def nearest(self, word: int, group: int) -> list[int]:
        """The words of one group whose places are closest in angle."""
        cosines = np.where(self.usable[group], self.places[group] @ self.places[group, word], -2)
        return [near for near in best(cosines, _NEIGHBOURS, [word]).tolist() if cosines[near] > -2]


def plane(*clouds: Floats) -> Floats:
    """The two axes (dim, 2) that keep most of the clouds, each cloud counting equally."""
    scaled = np.vstack([cloud / max(float(np.linalg.norm(cloud)), 1e-9) for cloud in clouds])
    scaled = np.pad(scaled, [(0, 2), (0, 2)])  # so that there are always two axes
    axes = np.linalg.svd(scaled, full_matrices=False)[2][:2, :-2]
    return (axes * np.sign(axes[[0, 1], np.abs(axes).argmax(axis=1)])[:, None]).T
