"""Which encoder a model uses, and its encoders as they are needed."""

import os
from collections.abc import Callable, Mapping
from io import BytesIO
from pathlib import Path
from threading import Lock

import numpy as np

from .._cache import Cache
from .._errors import warn
from .._files import PathLike
from .._progress import Progress, Report, silent
from ..corpus import Corpus
from ._checkpoint import COUNTS, EncoderUnavailable, folder_of, full_name, without_revision
from ._counts import Counts, counts_tables
from ._encoder import Encoder
from ._pretrained import Pretrained
from ._uses import Array

# These are a tenth of English text or more, and under 3% of any other language's.
_ENGLISH, _ENOUGH_ENGLISH = {"the", "of", "and", "to", "that", "with", "you", "it"}, 0.05


def chosen_encoder(encoder: PathLike, corpus: Corpus | None = None) -> str:
    """The full name of the encoder for a corpus. A folder is checked, and nothing is fetched."""
    if encoder == "auto":
        encoder = os.environ.get("WORDFIELD_ENCODER") or "auto"
    if encoder == "auto":
        encoder = "english" if corpus is None or _is_english(corpus) else "multilingual"
    if Path(name := full_name(encoder)).is_absolute():
        folder_of(name, silent)
    return name


def _is_english(corpus: Corpus) -> bool:
    vocabulary = corpus.vocabulary
    if language := vocabulary.language:
        return language == "en"
    pairs = zip(vocabulary.types, vocabulary.type_counts.tolist(), strict=True)
    english = sum(count for word, count in pairs if word.lower() in _ENGLISH)
    return english > _ENOUGH_ENGLISH * corpus.n_tokens


class Encoders:
    """`name` is that of a model's own encoder. `tables` are those of `Counts`, if it has any."""

    def __init__(
        self,
        corpus: Corpus,
        vectors: Array,
        name: str,
        tables: Mapping[str, Array],
        cache: Callable[[], Cache],
    ) -> None:
        self._corpus, self._vectors, self._cache = corpus, vectors, cache
        self.name, self.tables = name, tables
        self._made: dict[str, Encoder | EncoderUnavailable] = {}
        self._making = Lock()
        self.missing = False  # whether counts have stood in for it

    def is_own(self, name: str) -> bool:
        return name == without_revision(self.name) or self.name in (name, without_revision(name))

    def own(self, progress: Report) -> Encoder:
        """The model's encoder, or with a warning `Counts` if that cannot be had."""
        try:
            encoder, self.missing = self.named(self.name, progress), False
            return encoder
        except EncoderUnavailable as error:
            self.missing = True
            warn(
                f"{error} Until then, senses are found with counts, which follow topic more than "
                "meaning, and are not stored as the model's."
            )
            return self.named(COUNTS, progress)

    def named(self, name: str, progress: Report, again: bool = False) -> Encoder:
        """Raises EncoderUnavailable, and does not try `again` unless it is told to."""
        name = max(name, self.name, key=len) if self.is_own(name) else name
        while not self._making.acquire(timeout=0.5):
            progress(Progress("Waiting for the encoder", 0, 1))
        try:
            if name not in self._made or (again and name != COUNTS):
                self._made[name] = self._make(name, progress)
        except EncoderUnavailable as error:
            self._made[name] = error
        finally:
            self._making.release()
        if isinstance(made := self._made[name], EncoderUnavailable):
            raise made
        if self.is_own(name):
            self.name, self._made[made.name] = made.name, made  # with the revision that was fetched
        return made

    def _make(self, name: str, progress: Report) -> Encoder:
        if name != COUNTS:
            return Pretrained(name, self._corpus, progress)
        if not self.tables and not (kept := self._cache().get([b"tables"])):
            progress(Progress("Counting contexts", 0, 1))
            np.savez(file := BytesIO(), **counts_tables(self._corpus, self._vectors))  # type: ignore[arg-type]
            self._cache().put(kept := {b"tables": file.getvalue()})
        self.tables = self.tables or dict(np.load(BytesIO(kept[b"tables"])))
        return Counts(self._corpus, self._vectors, self.tables)
