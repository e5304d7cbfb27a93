"""Answers for the panel of senses, for teaching and for audits; and the edits made there."""

from collections.abc import Callable, Iterable
from pathlib import Path
from threading import Lock
from typing import Literal, NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from .._errors import WordfieldError
from .._tables import attributes
from ..edits import EditConflict
from ..model import Audit, Model, Sense, Senses, senses_of
from ._study import Study
from ._wire import Answer, BookNames, by_group

_WIDE = 30  # words on each side, in a passage that is to be judged
_PREFETCHED, _MOST_LISTED = 20, 500
_COLUMNS = "key", "label", "phrase", "fixed", "stability", "n_books", "largest_book_share"


def inventory(found: Senses) -> Answer:
    named = [attributes(sense, "key", "label") for sense in found]
    return {"word": found.word, "revision": found.revision, "senses": named}


def tagged(found: Senses, positions: NDArray[np.int64]) -> list[Answer]:
    """The hits at some of the senses' positions, with their tags. Only these are read."""
    columns = {
        "position": positions.tolist(),
        "length": found.lengths_at(positions).tolist(),
        "sense": [found[index].key for index in found.labels_at(positions)],
        "confidence": found.confidence_at(positions).round(3).tolist(),
        "byUser": found.by_user[found.positions.searchsorted(positions)].tolist(),
    }
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def senses(study: Study, word: str, books: BookNames, random: int = 0) -> Answer:
    """With `random`, the passages are drawn with that seed, and are not the clearest.

    While some uses are `pending`, the counts are estimates from the sample.
    """
    model, quotes = study.model, study.quotes
    found = senses_of(model, word)
    estimates = found.estimates(books)
    edited = found.word in model.edits.edited
    # A saved page has passages of every plain word already, for the map.
    plain = len(found) == 1 and not edited and found.word in model.corpus.vocabulary.index

    def described(sense: Sense) -> Answer:
        record, passages = sense.record(), None
        if not (plain and quotes.saved):
            seed = random if random and sense.share else None
            examples = found.examples(record["sense"], books, quotes.most, seed)
            passages = quotes(tagged(found, examples))
        row = {name: record[name] for name in _COLUMNS}
        return row | {"counts": by_group(sense.group_counts()), "passages": passages}

    told = inventory(found) | {
        "senses": list(map(described, estimates)),
        "forms": [] if plain else list(found.forms.items()),
        "verdict": found.verdict,
        "encoder": Path(found.encoder).name,
        "pending": found.pending,
        "unsure": by_group(sum(sense.group_counts(unsure=True) for sense in estimates)),
        "aside": len(found.aside),
        "edited": edited,
        "unfitted": [],
    }
    if not quotes.saved:  # These quote the text without a count, and name who edited it.
        aside = _passages(study, found, found.aside[:_MOST_LISTED], quotes.width)
        told["asidePassages"] = [passage | {"byUser": True} for passage in aside]
        told |= _history(model, found.word) | {"unfitted": list(map(str, found.unfitted))}
    return told


def tagging(model: Model, word: str) -> int:
    """The number of uses, once every one has its tag."""
    return len(senses_of(model, word).labels)


def lesson(study: Study, text: str, count: int) -> Answer:
    """The least sure passages. With one sense, random ones."""
    found, count = senses_of(study.model, text), min(count, _MOST_LISTED)
    offered = found.least_sure(count) if len(found) > 1 else found.sample(count)
    return (inventory(found) | _history(study.model, found.word)) | {
        "passages": _passages(study, found, offered),
        "tagged": found.by_user.sum(),
        "unsure": found.unsure,
    }


def _history(model: Model, word: str) -> Answer:
    steps = {way: model.edits.step(word, way == "redo") for way in ("undo", "redo")}
    return {way: step and step._asdict() for way, step in steps.items()}


def _passages(study: Study, found: Senses, at: Iterable[int], width: int = _WIDE) -> list[Answer]:
    return [study.quotes.quoted(passage) for passage in found.passages_at(at, width)]


class WhichAudit(NamedTuple):
    """The kept audit that has this `name`, or else this person's with these settings."""

    text: str
    books: BookNames
    seed: int
    name: str = ""
    auditor: str = ""
    by: str | None = None
    step: str | None = None

    def of(self, model: Model) -> Audit:
        word = senses_of(model, self.text).word
        if named := [audit for audit in model.audits(word) if audit.name == self.name]:
            return named[0]
        return model.audit(
            word, books=self.books, by=self.by, bin=self.step, seed=self.seed, auditor=self.auditor
        )


def audit(study: Study, which: WhichAudit) -> Answer:
    """The next passages, without their tags; the results so far; and the word's other audits."""
    found = which.of(study.model)
    judged, answers = study.model.senses(found.word), found.answers
    others = [
        attributes(other, "name", "auditor", "drawn")
        | {"answered": len(other.answers)}
        | {"agreement": str(found.agreement(other)) if answers.keys() & other.answers else ""}
        for other in study.model.audits(found.word)
        if other.name != found.name
    ]
    return (inventory(judged) | attributes(found, "name", "auditor", "drawn")) | {
        "passages": _passages(study, judged, found.unanswered[:_PREFETCHED]),
        "size": len(found.positions),
        "answered": [at for at in answers if at not in found.unanswered],
        "rows": list(found.records()) if answers else [],
        "sentence": found.methods if answers else "",
        "others": others,
    }


def judge(
    model: Model, which: WhichAudit, body: tuple[int, str | bool | None] | Literal["discard"]
) -> str:
    """`body` is a position and its answer, or None to take one back."""
    if body == "discard":
        model.discard(which.of(model))
        return "The audit is deleted."
    model.keep(which.of(model).answer(dict([body])))
    return f"Saved in {path}." if (path := model.edits.path) else "Kept until the explorer stops."


class _Edit(Struct):
    action: str
    sense: str | int = ""
    other: str = ""
    label: str = ""
    position: int = -1
    count: int = 0
    examples: tuple[tuple[str, list[int | str]], ...] = ()
    add: bool = False
    anyway: bool = False


class Editor:
    """Makes the tabs' edits one by one, to the whole model, whatever a page has filtered out."""

    def __init__(self, model: Callable[[], Model]) -> None:
        self._model, self._lock = model, Lock()
        self._left: dict[tuple[str, str], str] = {}  # the revision at which a tab left a word

    def edit(self, word: str, revision: str, body: _Edit, tab: str = "") -> str:
        """Make an edit to the senses that were shown at `revision`, and say what was done.

        A passage's tag holds whatever else has changed, since a key never means another sense.
        """
        model = self._model()
        with self._lock, model.edits.acting(tab):
            word = model.senses(word).word
            current, left = model.edits.current(word)[1], self._left.get((tab, word))
            if body.position < 0 and current not in (revision, left):
                raise EditConflict(
                    f'The senses of "{word}" were changed in another tab or by a command, so this '
                    "edit was not made. Here they are as they stand now."
                )
            done = _made(model, word, current, body)
            self._left[tab, word] = model.edits.current(word)[1]
        path = model.edits.path
        return f"{done}. Saved in {path}." if path else f"{done}, until the explorer stops."


def _made(model: Model, word: str, revision: str, asked: _Edit) -> str:
    if asked.action in ("undo", "redo"):
        action = model.edits.undo(word, asked.action == "redo", revision, asked.anyway)
        return f"{asked.action.title()}ne: {action}"
    if asked.action == "revert":
        model.revert(word)
        return "Back to the machine's senses"
    if (edit := _EDITS.get(asked.action)) is None:
        raise WordfieldError(f"That is no edit that the explorer knows: {asked.action!r}.")
    return f"Done: {model.keep(edit(model.senses(word), asked))}"


def _taught(found: Senses, asked: _Edit) -> Senses:
    if not asked.examples:
        raise WordfieldError("Give a sense a name and an example.")
    if len(examples := dict(asked.examples)) < len(asked.examples):
        raise WordfieldError("Two of those senses have the same name.")
    # One sense alone would take every use.
    return found.teach(examples, add=asked.add or len(examples) == 1)


_EDITS: dict[str, Callable[[Senses, _Edit], Senses]] = {
    "rename": lambda found, asked: found.rename(asked.sense, asked.label),
    "merge": lambda found, asked: found.merge(asked.sense, asked.other),
    "split": lambda found, asked: found.split(asked.sense, into=2),
    "recut": lambda found, asked: found.recut(asked.count),
    "retag": lambda found, asked: found.retag([asked.position], asked.sense),
    "correct": lambda found, asked: found.retag([asked.position], asked.sense, learn=True),
    "aside": lambda found, asked: found.set_aside([asked.position]),
    "restore": lambda found, asked: found.restore([asked.position]),
    "teach": _taught,
}
