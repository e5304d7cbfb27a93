"""The columns of a table whose rows are uses of a word."""

from collections.abc import Sequence
from typing import Any

from .._tables import columns_of
from ._corpus import Corpus
from ._passages import Passage
from ._subset import hidden_words


class UseColumns:
    """The passage's fields, then the table's `own` columns, then the document's metadata.

    A column of metadata whose name is taken is `metadata.NAME`, unless it only repeats the books
    or the groups.
    """

    def __init__(self, corpus: Corpus, own: Sequence[str]) -> None:
        self._corpus, self._fields = corpus, columns_of(Passage)
        books = [corpus.books[book] for book in corpus.document_books.tolist()]
        repeats = {"book": books, "group": [corpus._view.books.group_of[book] for book in books]}
        taken = [*self._fields, *own]
        self.metadata = {
            f"metadata.{name}" if name in taken else name: values
            for name, values in corpus.metadata.items()
            if values != repeats.get(name) and not hidden_words(corpus).within(name)
        }
        self.names = [*taken, *self.metadata]

    def record(self, passage: Passage, **own: Any) -> dict[str, Any]:
        """The row of one use."""
        document = int(self._corpus.documents_of(passage.position))  # type: ignore[arg-type]
        row = {name: getattr(passage, name) for name in self._fields} | own
        return row | {name: values[document] for name, values in self.metadata.items()}
