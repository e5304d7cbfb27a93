"""What working out senses needs of a model: its contexts, its finder, and a way to fit fields."""

from collections.abc import Mapping
from contextlib import AbstractContextManager
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any

from xxhash import xxh3_64_hexdigest

from .._files import PathLike
from .._progress import Report, silent
from .._workers import thread_count
from ..corpus import Corpus
from ..corpus._search import Hits
from ..fields import Fields
from ..vectors._contexts import Array, Contexts
from ._encoder import BuiltIn, Encoder
from ._entry import Entry

if TYPE_CHECKING:
    from ._finding import Finder


@cache
def _thread_pools() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def one_thread() -> AbstractContextManager[object]:
    """BLAS rounds differently on more threads, and is slower on matrices this small."""
    return _thread_pools().limit(limits=1)


class Source:
    """`arrays` are the stored ones of the senses. With none, the tables are made when needed.

    `fields` is None for a corpus that has no model.
    """

    def __init__(self, corpus: Corpus, vectors: Array, arrays: Mapping[str, Array]):
        self.corpus, self.vectors, self._arrays = corpus, vectors, arrays
        self.fields: Fields | None = None

    @cached_property
    def tables(self) -> Mapping[str, Array]:
        if self._arrays:
            return self._arrays
        from ..vectors._context_tables import context_tables
        from ..vectors._cooccurrence import repeatable_algebra

        with repeatable_algebra(thread_count()) as workers:
            return context_tables(self.corpus, self.vectors, workers)

    @cached_property
    def contexts(self) -> Contexts:
        return Contexts(self.corpus, self.vectors, self.tables)

    @cached_property
    def finder(self) -> "Finder":
        from ..vectors._compiled_contexts import CompiledContexts
        from ._finding import Finder

        return Finder(CompiledContexts(self.corpus, self.vectors, self.tables))

    @cached_property
    def space(self) -> str:
        """Differs between two models whose points cannot be compared."""
        return xxh3_64_hexdigest(self.tables["topic_axes"].tobytes())

    def letters_used(self, query: str) -> int:
        """By senses that the user has kept, now or before."""
        return 0

    def encoder(
        self, hits: Hits, name: PathLike | None, asked: bool = False, progress: Report = silent
    ) -> Encoder:
        """A pretrained encoder is downloaded only if it was `asked` for by name just now."""
        if name is None:
            return BuiltIn(self.contexts, hits)
        from ._pretrained import Pretrained

        return Pretrained(self.contexts, hits, name, asked, progress)

    def find(self, hits: Hits, pretrained: Encoder | None = None) -> Entry:
        """The machine's senses, worked out now."""
        if pretrained is None:
            finder = self.finder
            with one_thread():
                return finder.find(hits)
        from ._pretrained_finding import find

        with one_thread():
            return find(pretrained, hits, self.corpus)
