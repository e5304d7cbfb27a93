"""A pretrained encoder of contexts: what a transformer makes of a word in its passage.

A use has two vectors from the last layer: the mean over the target's pieces, and the mean over
the other pieces of the passage. The first is mostly meaning and grammar, the second topic.
"""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from .._files import PathLike
from .._progress import Progress, Report, silent
from .._workers import ranges
from ..corpus import Corpus
from ..corpus._text import _tidy as tidy
from ._pretrained_cache import VectorCache, key_of
from ._pretrained_files import fingerprint, folder_of, full_name

if TYPE_CHECKING:
    from ._pretrained_network import Network, Use

Array = NDArray[Any]

WIDTH = 20  # words each side of the target

_STAGE = "Encoding passages"
_USES_AT_ONCE = 4096
_running = Lock()  # The tokeniser and PyTorch's settings are not for two threads at once.


class Pretrained:
    """An encoder from the hub or a folder. PyTorch is loaded only for a passage not yet cached.

    Without `download`, an encoder that is not on this machine raises `WordfieldError`.
    """

    def __init__(self, encoder: PathLike, download: bool = False) -> None:
        self.name = full_name(encoder)
        self._folder = folder_of(self.name, download)
        self.fingerprint = fingerprint(self._folder)
        self._cache = VectorCache(self.fingerprint)

    def in_corpus(
        self, corpus: Corpus, positions: Array, lengths: Array, progress: Report = silent
    ) -> Array:
        """The vectors of the uses that start at `positions` and have so many tokens."""
        passages = corpus.passages(positions, WIDTH, lengths)
        return self.vectors([(p.before, p.word, p.after) for p in passages], progress)

    def vectors(self, uses: Sequence["Use"], progress: Report = silent) -> Array:
        """(uses, 2, size), in half precision, and scaled so that the target has length one."""
        keys = [key_of(use) for use in uses]
        known = self._cache.get(keys)
        left = list({k: use for k, use in zip(keys, uses, strict=True) if k not in known}.items())
        total = len(known) + len(left)
        for start, stop in ranges(len(left), _USES_AT_ONCE):
            progress(Progress(_STAGE, len(known), total))
            part_keys, part = zip(*left[start:stop], strict=True)
            with _running:
                network = _network(self.name, self._folder, self.fingerprint)
                for rows, vectors in network.encode(part):
                    vectors /= np.linalg.norm(vectors[:, :1], axis=2, keepdims=True) + 1e-20
                    halves = map(bytes, vectors.astype("<f2"))
                    fresh = dict(zip((part_keys[row] for row in rows), halves, strict=True))
                    self._cache.put(fresh)
                    known |= fresh
                    progress(Progress(_STAGE, len(known), total))
        numbers = np.frombuffer(b"".join(known[key] for key in keys), "<f2")
        return numbers.reshape(len(uses), 2, -1 if uses else 0)


def passages_in(corpus: Corpus, text: str, starts: Array, lengths: Array) -> list["Use"]:
    """The passages around the uses that start at these tokens of a text outside the corpus."""
    spans = corpus.vocabulary.tokenizer.spans(text)
    # A passage that reaches an end of the text keeps the punctuation there.
    opens, closes = [0, *(start for start, _ in spans[1:])], [stop for _, stop in spans[:-1]]
    closes.append(len(text))
    uses = []
    for first, last in zip(starts.tolist(), (starts + lengths - 1).tolist(), strict=True):
        left, right = spans[first][0], spans[last][1]
        start, stop = opens[max(first - WIDTH, 0)], closes[min(last + WIDTH, len(spans) - 1)]
        uses.append((tidy(text[start:left]), tidy(text[left:right]), tidy(text[right:stop])))
    return uses


@lru_cache(1)
def _network(name: str, folder: Path, fingerprint: str) -> "Network":
    """The last network stays loaded for the next word."""
    from ._pretrained_network import Network

    return Network(name, folder)
