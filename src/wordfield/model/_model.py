"""The model: a corpus, and all that was learned from it."""

from collections.abc import Mapping, Sequence
from copy import copy, deepcopy
from pathlib import Path
from typing import Any, Self

from .._errors import warn
from .._files import PathLike, check_writable, protect_sources
from .._progress import Report, silent
from ..corpus import Corpus, Subset
from ..edits import Edits, edits_path
from ..fields import Fields, Shape
from ..senses import Unfitted
from ..vectors import Vectors
from . import _container
from ._attached import AttachedTables
from ._audit import Audit, of_settings, stored
from ._container import Parts
from ._inventory import Inventory
from ._senses import Books, Senses
from ._study import edits_to_take
from ._subset import STILL_TRAINED, Pruned, is_stored_whole, learned_of, to_save
from ._validation import read_model

SENSES = "senses."


class Model:
    """A `corpus`, its spectral `vectors`, its `fields` and its senses. From `build` or `load`."""

    def __init__(
        self,
        corpus: Corpus,
        arrays: Mapping[str, Any],
        record: Mapping[str, Any],
        edits: Edits | None = None,
    ) -> None:
        parts = Parts(arrays.__getitem__, {name: name for name in arrays})
        self._arrays, self._record = parts, record
        settings = record["settings"]
        shape = Shape(settings["dim"], settings["layers"], settings["locations"])
        self.edits = edits or Edits()
        self.edits.texts = corpus.texts_checksum
        inventory = Inventory(corpus._whole, parts["vectors"], parts.under(SENSES), self.edits)
        self.tables, self._inventory = AttachedTables(corpus, self.edits), inventory
        self.vectors = Vectors(corpus.vocabulary, parts["vectors"], inventory.vector_rows)
        self.fields = inventory.fields = Fields(
            corpus.vocabulary, shape, parts, inventory.field_rows
        )

    def __repr__(self) -> str:
        return f"<Model: {len(self.vectors):,} words from {self.corpus.n_tokens:,} tokens>"

    @property
    def corpus(self) -> Corpus:
        """With the columns of the attached `tables`."""
        return self.tables.corpus

    @property
    def _parts(self) -> tuple[Corpus, Mapping[str, Any], Mapping[str, Any], Edits]:
        """The arguments that make this model."""
        return self.tables.base, self._arrays, self._record, self.edits

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self._parts

    def describe(self) -> dict[str, Any]:
        """The version, seed and settings that built this model."""
        return deepcopy(dict(self._record))

    def save(self, path: PathLike, text: bool = True, progress: Report | None = None) -> None:
        """Write the model as one file that holds its edits too, and the edits in a file beside it.

        Without `text`, spelling and punctuation are left out. Every word is still there, in
        order, so such a model is no way to share a book that may not be copied. A model of
        format 1 first finds its senses. The edits of a model that is at `path` already are taken
        over. Raises WordfieldError if the path cannot be written, and EditConflict if a word that
        was edited here has been edited there since.
        """
        check_writable(path, "model")
        if self.corpus._filtered and not is_stored_whole(self.corpus, path):
            return self.subset().save(path, text, progress)
        corpus, edits = to_save(self.tables, path)
        arrays, header = corpus._to_arrays(text)
        named = {f"corpus.{name}": array for name, array in arrays.items()}
        named |= {SENSES + name: a for name, a in self._inventory.stored(progress).arrays.items()}
        headers = {"model": self._record, "corpus": header, "edits": edits}
        return _container.write(path, named | self._arrays.without(SENSES), headers)

    def subset(self) -> Self:
        """A model of only the documents that pass the filter, from which every file is written.

        It has no word, metadata or edit that only the others have, and positions of its own. Warns
        that it was still trained on them. A model with no filter is its own subset.
        """
        if not self.corpus._filtered:
            return self
        warn(STILL_TRAINED)
        subset = Subset(self.corpus)
        edits = Edits(Pruned(self.edits.document(), subset).document)
        return type(self)(subset.corpus, learned_of(self._arrays, subset), self._record, edits)

    def regroup(
        self,
        by: str | Sequence[str] | None = None,
        where: str | None = None,
        bin: int | str | None = None,
        metadata: Any = None,
    ) -> Self:
        """The model with other groups, a filter, or the columns of a `metadata` file added.

        Nothing is trained, and the two models share their senses and edits. Raises
        WordfieldError for an unknown column, or a filter that cannot be read or leaves nothing.

        >>> model.regroup(by="party", where="year >= 1900")
        """
        regrouped = copy(self)
        regrouped.tables = self.tables.regrouped(by, where, bin, metadata)
        regrouped.vectors = copy(self.vectors)
        regrouped.vectors._subset = regrouped.subset
        return regrouped

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    def senses(
        self, word: str, encoder: PathLike | None = None, progress: Report | None = None
    ) -> Senses:
        """The senses of a word or of any query: the user's if some are kept, else the machine's.

        With `encoder`, they are found by a pretrained model: "english", "multilingual", a name on
        the Hugging Face Hub, which is downloaded, or a folder. Raises UnknownWordError for a word
        that is not kept, and WordfieldError for a bad query or encoder.

        >>> [(sense.key, sense.label) for sense in model.senses("bank")]
        """
        return Senses(self._inventory.word(word, encoder, progress or silent), self.corpus)

    def keep(self, senses: Senses | Audit) -> None:
        """Use these senses for their word from now on, in everything; or keep an audit.

        `save` stores them. Raises EditConflict if other senses of the word have been kept since
        these were read.
        """
        if isinstance(senses, Audit):
            return senses._keep_in(self.edits)
        if not isinstance(senses, Senses):
            raise TypeError(
                f"keep takes the Senses that an edit returns, not {type(senses).__name__}."
            )
        return self._inventory.keep(senses._word)

    def audit(
        self,
        query: str,
        count: int = 20,
        *,
        by: str | None = None,
        bin: Any = None,
        books: Books = None,
        seed: int = 0,
        auditor: str = "",
    ) -> Audit:
        """Go on with this person's audit of these settings, or begin it. `keep` stores answers.

        `count` uses are drawn from each period of `by`: by default the first column of dates or
        years, or with none, or `by="sense"`, each sense. A key audits one sense. A second person
        gets the first one's sample.
        """
        senses, one = self._sense(query) or (self.senses(query), None)
        return of_settings(self.edits, senses, auditor, count, one, seed, by, bin, books)

    def audits(self, word: str) -> list[Audit]:
        """The kept audits of a word, oldest first, as they bear on its present senses."""
        return [audit for audit in stored(self.edits, self.senses(word)) if audit.answers]

    def discard(self, audit: Audit) -> None:
        """Delete an audit and its answers. This cannot be undone."""
        self.edits.change("audits", audit.name, lambda _: None)

    def undo(self, word: str) -> str:
        """Take back a word's last `keep` or `revert`, and say what that did.

        Raises WordfieldError if there is none, and EditConflict if this program has edited the
        word but another did so last.
        """
        return self.edits.undo(self._inventory.as_recorded(word))

    def redo(self, word: str) -> str:
        """Make again what `undo` last took back, and say what that is. Raises as `undo` does."""
        return self.edits.undo(self._inventory.as_recorded(word), redo=True)

    def revert(self, word: str) -> None:
        """Return to the machine's senses of a word. Raises WordfieldError if it has no edits."""
        self._inventory.revert(self._inventory.as_recorded(word))

    def use_edits(self, path: PathLike) -> None:
        """Read the edits in this file, if it exists, and from now on write each one there at once.

        Raises WordfieldError if the file is damaged.
        """
        self.edits.share(Path(path).absolute())

    def take_edits(self, source: PathLike) -> None:
        """Bring in the work in an edits file, or that of a model, a text or a folder of texts.

        Where both have edited a word, the source's senses are used, and `undo` returns to these.
        Raises WordfieldError if the source has no edits.
        """
        self.edits.take(edits_to_take(source), overruling=True)

    @property
    def unfitted(self) -> list[Unfitted]:
        """The parts of the user's edits that this corpus has no place for."""
        return self._inventory.unfitted()

    def polysemy(self, word: str) -> float:
        """From 0 to 1: higher for a word with more distinct meanings. Raises UnknownWordError."""
        return self._inventory.polysemy(word)

    def most_ambiguous(
        self, topn: int = 20, progress: Report | None = None
    ) -> list[tuple[str, float]]:
        """(word, polysemy) pairs for the words of highest `polysemy`."""
        return self._inventory.most_ambiguous(topn, progress)

    def _sense(self, text: str) -> tuple[Senses, int] | None:
        """The senses that a key belongs to and its index, or None for any other text."""
        named = self._inventory.named(text)
        return named and (Senses(named[0], self.corpus), named[1])

    def _ambiguous(self, progress: Report | None = None) -> list[str]:
        return self._inventory.ambiguous(progress)

    def _stored(self) -> list[str]:
        stored = self.corpus.vocabulary.words[: len(self._inventory.stored())]
        edited = [query for query, word in self._inventory.edited().items() if word]
        return list(dict.fromkeys([*stored, *edited]))

    def _revision(self, word: str) -> str:
        return self._inventory.revision(self._inventory.spelling(word))

    def _undoable(self, word: str) -> bool:
        return bool(self.edits.step(self._inventory.spelling(word)))


def with_edits(model: Model, edits: Edits) -> Model:
    """The model with this store in the place of its own."""
    return Model(*model._parts[:-1], edits)


def load(path: PathLike) -> Model:
    """Open a saved model, with the edits in it and beside it.

    Its parts are read and checked as they are needed. Raises WordfieldError for a file that is
    not a model, is damaged, or comes from a newer version.
    """
    arrays, header = read_model(path)
    protect_sources(header["corpus"], Path(path).parent)
    corpus = Corpus(arrays.under("corpus."), header["corpus"])
    edits = Edits(header.get("edits"), edits_path(path))
    return Model(corpus, arrays.without("corpus."), header["model"], edits)
