"""The model: a corpus, and all that was learned from it."""

from collections.abc import Iterable, Mapping, Sequence
from copy import copy, deepcopy
from pathlib import Path
from typing import Any, Self

import numpy as np

from .. import edits as editing
from .._errors import WordfieldError, some, warn
from .._files import PathLike, check_writable, protect_sources, stored_kind
from .._progress import Report, ambient, listening
from ..contexts import COUNTS, Array, chosen_encoder, without_revision
from ..corpus import Books, Corpus, Subset, default_column
from ..edits import SUFFIX, Edits, Unfitted, edits_path, unfitted
from ..fields import Fields, Shape
from ..senses import Word
from ..vectors import Vectors
from . import _audit, _container, _subset, _vocabulary_senses
from ._attached import AttachedTables
from ._audit import Audit
from ._inventory import Inventory, InventoryRows
from ._sampling import design_of
from ._sense import Sense, Shown
from ._senses import Senses
from ._validation import ModelFile
from ._vocabulary_senses import Words

_OF_SENSES = "senses.", "contexts.", "found"  # the arrays that the inventory writes


class Model:
    """A `corpus`, its spectral `vectors`, its `fields` and its senses. From `build` or `load`."""

    def __init__(
        self,
        corpus: Corpus,
        arrays: Mapping[str, Any],
        record: Mapping[str, Any],
        edits: Edits | None = None,
    ) -> None:
        self._arrays, self._record = _container.Parts.of(arrays), record
        self.edits = edits or Edits()
        self.edits.texts = corpus.texts_checksum
        inventory = Inventory(corpus.whole, self._arrays, record.get("encoder"), self.edits)
        self.tables, self.inventory = AttachedTables(corpus, self.edits), inventory
        vectors = InventoryRows(inventory, inventory.vectors_of)
        self.vectors = Vectors(corpus.vocabulary, arrays["vectors"], vectors)
        shape = Shape(*(record["settings"][name] for name in ("dim", "layers", "locations")))
        fields = InventoryRows(inventory, inventory.fields_of)
        inventory.fields = Fields(corpus.vocabulary, shape, self._arrays, fields)
        self.fields = inventory.fields.named_from(corpus)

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
        """The version, seed and settings that built this model; and its encoder, with revision."""
        named = {"encoder": self.inventory.encoders.name} if "encoder" in self._record else {}
        return deepcopy(dict(self._record)) | named

    @property
    def encoder(self) -> str:
        """The name of what finds senses: the model's encoder, or "counts" if it cannot be had."""
        encoders = self.inventory.encoders
        return COUNTS if encoders.missing else without_revision(encoders.name)

    def with_encoder(self, encoder: PathLike, progress: Report | None = None) -> Self:
        """The model with another encoder, which finds the machine's senses anew.

        Edited words keep their senses, and the user's names and tags, which teach the new encoder.
        That is an edit, and the two models share their edits. Raises WordfieldError if the
        encoder cannot be had.
        """
        report = progress or ambient
        name = self.inventory.encoder(encoder, report).name
        if self.inventory.encoders.is_own(name):
            return self
        arrays, record = self._arrays.without(*_OF_SENSES), {**self._record, "encoder": name}
        moved = type(self)(self.tables.base, arrays, record, self.edits)
        inventory, new = moved.inventory, moved.inventory.encoders.own(report)
        for word in map(self.inventory.word, self.inventory.edited()):
            word = Word(inventory, word.hits, word.entry, word.revision, report)
            inventory.keep(editing.with_encoder(word, new), "changing the encoder")
        return moved

    def save(self, path: PathLike, text: bool = True, progress: Report | None = None) -> None:
        """Write the model as one file that holds its edits too, and the edits in a file beside it.

        Without `text`, spelling and punctuation are left out. Every word is still there, in
        order, so such a model is no way to share a book that may not be copied. The senses found
        so far are in it, and their last uses are tagged first, unless those are many thousands.
        The edits of a model that is at `path` already are taken over. Raises WordfieldError if
        the path cannot be written, and EditConflict if a word that was edited here has been
        edited there since.
        """
        check_writable(path, "model")
        if self.corpus.filtered and not _subset.is_stored_whole(self.corpus, path):
            return self.subset(progress).save(path, text, progress)
        found, record = self.inventory.to_arrays(progress or ambient), self.describe()
        if "found" in found and "contexts.syntax" not in found:
            record["encoder"] = self.inventory.encoders.name
        corpus, edits = _subset.to_save(self.tables, path)
        arrays, header = corpus.to_arrays(text)
        named = {f"corpus.{name}": array for name, array in arrays.items()}
        whole = {**named, **found, **self._arrays.without(*_OF_SENSES)}
        return _container.write(path, whole, {"model": record, "corpus": header, "edits": edits})

    def subset(self, progress: Report | None = None) -> Self:
        """A model of only the documents that pass the filter, from which every file is written.

        It has no word, metadata or edit that only the others have, and positions of its own. Warns
        that it was still trained on them. A model with no filter is its own subset.
        """
        if not self.corpus.filtered:
            return self
        subset = Subset(self.corpus)
        arrays, edits = _subset.what_is_left(self._arrays, self.edits, subset)
        record = {**self._record, "encoder": self.inventory.encoders.name}
        model = type(self)(subset.corpus, arrays, record, edits)
        _subset.carry_senses(self.inventory, subset, model.inventory, progress or ambient)
        return model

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
        regrouped.fields = self.fields.named_from(regrouped.corpus)
        regrouped.vectors = copy(self.vectors)
        regrouped.vectors.subset = regrouped.subset
        return regrouped

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    def senses(
        self, word: str, encoder: PathLike | None = None, progress: Report | None = None
    ) -> Senses:
        """The senses of a word or of any query: the user's if some are kept, else the machine's.

        They are found now if need be, and then kept. Another `encoder` than the model's finds other
        senses, with other letters. `progress` also hears of later work on them, such as tagging.
        Raises UnknownWordError for a word that is not kept, and WordfieldError for a bad query.

        >>> [(sense.key, sense.label) for sense in model.senses("bank")]
        """
        inventory, report = self.inventory, progress or ambient
        if encoder is None:
            return Senses(inventory.word(word, report), self.corpus)
        return Senses(inventory.with_encoder(word, encoder, report), self.corpus)

    def find_senses(
        self, words: Words = 0, progress: Report | None = None, client: Any = None
    ) -> list[str]:
        """Find many words' senses and tag all their uses, reading each passage once for them all.

        `words` is a number of the most ambiguous, a list, or "all" that have enough uses. The
        result lists them. A number or "all" adds the words asked for before. A Dask `client` does
        the reading.
        """
        return _vocabulary_senses.find_senses(self.inventory, words, progress or ambient, client)

    def points(self, query: str, positions: Iterable[int], progress: Report | None = None) -> Array:
        """The encoder's point, of length one, for each of these uses of a query."""
        uses = self.inventory.blank(self.inventory.spelling(query))
        rows = Shown(uses, self.inventory.corpus)._rows_at(np.asarray(positions))
        return self.inventory.points(uses.hits, rows, progress or ambient)[1]

    def keep(self, senses: Senses | Audit) -> str:
        """Use these senses for their word from now on, in everything; or keep an audit.

        Says what was done. `save` stores it. Raises EditConflict if other senses of the word have
        been kept since these were read.
        """
        if isinstance(senses, Audit):
            senses._keep_in(self.edits)
            return f"keeping the audit {senses.name}"
        if not isinstance(senses, Senses):
            raise TypeError(
                f"keep takes the Senses that an edit returns, not {type(senses).__name__}."
            )
        action = some(senses._actions, "; ") or f"keeping the senses that {senses.encoder} found"
        self.inventory.keep(senses._word, action)
        senses._actions = ()
        return action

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
        senses, one, corpus = senses_of(self, query), sense_named(self, query), self.corpus
        if by is None and one is None:
            by = default_column(corpus)
            by = None if by in ("group", "book") else by
        elif by == "sense" and by not in corpus.metadata:
            by = None
        design = design_of(corpus, count, seed, one.key if one else None, by, bin, books)
        return _audit.of_design(senses, design, auditor)

    def audits(self, word: str) -> list[Audit]:
        """The kept audits of a word, oldest first, as they bear on its present senses."""
        return [audit for audit in _audit.stored(self.senses(word)) if audit.answers]

    def discard(self, audit: Audit) -> None:
        """Delete an audit and its answers. This cannot be undone."""
        self.edits.change("audits", audit.name, lambda _: None)

    def undo(self, word: str) -> str:
        """Take back a word's last `keep` or `revert`, and say what that did.

        Raises WordfieldError if there is none, and EditConflict if this program has edited the
        word but another did so last.
        """
        return self.edits.undo(self.inventory.as_recorded(word))

    def redo(self, word: str) -> str:
        """Make again what `undo` last took back, and say what that is. Raises as `undo` does."""
        return self.edits.undo(self.inventory.as_recorded(word), redo=True)

    def revert(self, word: str) -> None:
        """Return to the machine's senses of a word. Raises WordfieldError if it has no edits."""
        record, revision = self.edits.current(word := self.inventory.as_recorded(word))
        if "senses" not in record:
            raise WordfieldError(f'The senses of "{word}" are the machine\'s already.')
        self.edits.put(word, {}, revision, "returning to the machine's senses")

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
        parts, here = [], self.inventory.edited()
        for query in self.edits.edited:
            gone = Unfitted(query, "", "", "the word is not in these texts")
            parts += unfitted(self.inventory.word(query)) if query in here else [gone]
        return parts

    def polysemy(self, word: str, progress: Report | None = None) -> float:
        """From 0 to 1: higher for a word with more distinct meanings. Raises UnknownWordError."""
        kept = self.corpus.vocabulary.words[self.corpus.vocabulary.lookup(word)]
        return _vocabulary_senses.polysemy(self.inventory, kept, progress or ambient)

    def most_ambiguous(
        self, topn: int = 20, progress: Report | None = None
    ) -> list[tuple[str, float]]:
        """(word, polysemy) pairs, highest first, among some hundreds of common words."""
        return _vocabulary_senses.most_ambiguous(self.inventory, topn, progress or ambient)

    def to_html(
        self,
        passages: int = 2,
        progress: Report | None = None,
        max_share: float = 1.0,
        words: Words | None = None,
    ) -> str:
        """The explorer as one page that works offline, with at most so many passages a word.

        It has the senses of `words`, as `find_senses` takes them: by default 100. It quotes at most
        `max_share` of the text, and with no such cap warns if it quotes over half. Raises
        WordfieldError for `passages` outside 0 to 10, or a share outside 0 to 1.
        """
        from ..explorer import Contents, make_page

        with listening(progress or ambient):
            page = make_page(self, Contents(passages, max_share, words))
        if max_share == 1 and page.share > 0.5:
            warn(f"{page.notice} max_share sets a limit.")
        return page.html

    def _repr_html_(self) -> str:
        from ..explorer import notebook_html

        return notebook_html(self)


def sense_named(model: Model, text: str) -> Sense | None:
    """The sense that bank/b or bank/river names, or None for any other text."""
    named = model.inventory.named(text)
    return named and Senses(named[0], model.corpus)[named[1]]


def query_of(model: Model, text: str) -> str:
    """A key stands for its word. Any other text is left as it is, even of a word that is gone."""
    named = model.inventory.named(text)
    return named[0].hits.query if named else text


def senses_of(model: Model, text: str) -> Senses:
    """The senses of a query, or those that a key is one of."""
    return model.senses(query_of(model, text))


def with_edits(model: Model, edits: Edits, encoder: str | None = None) -> Model:
    """The model with this store in the place of its own; if just built, with another `encoder`."""
    corpus, arrays, record, _ = model._parts
    chosen = {"encoder": chosen_encoder(encoder, corpus)} if encoder else {}
    return Model(corpus, arrays, {**record, **chosen}, edits)


def edits_at(place: PathLike) -> Edits:
    """The store of a model, a text or a folder of texts, or that in an edits file itself.

    Each change to it is written at once.
    """
    path = Path(place).absolute()
    is_edits = path.name.endswith(SUFFIX) or stored_kind(path) == "edits"
    edits = Edits(_subset.carried_edits(path))
    edits.share(path if is_edits else edits_path(path))
    return edits


def edits_to_take(source: PathLike) -> Edits:
    if not (edits := edits_at(source)).revision:
        raise WordfieldError(f"There are no edits in {source}, nor beside it.")
    return edits


def load(path: PathLike) -> Model:
    """Open a saved model, with the edits in it and beside it.

    Its parts are read and checked as they are needed. Raises WordfieldError for a file that is
    not a model, is damaged, or comes from a newer version.
    """
    file = ModelFile(path)
    arrays, header = file.arrays, file.header
    protect_sources(header["corpus"], Path(path).parent)
    corpus = Corpus(arrays.under("corpus."), header["corpus"])
    edits = Edits(header.get("edits"), edits_path(path))
    return Model(corpus, arrays.without("corpus."), header["model"], edits)
