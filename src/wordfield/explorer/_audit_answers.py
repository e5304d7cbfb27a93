"""The audit that the page asks about, and the answers that it sends."""

from typing import Any, Literal

from ..model import Audit, Model, senses_of
from ._questions import Question, decoded
from ._quotes import Quotes
from ._wire import Answer

_WIDTH, _AT_HAND = 30, 20
_ANSWER = tuple[int, str | bool | None] | Literal["discard"]


def _audit(model: Model, q: Question) -> Audit:
    """The kept audit that is named, or else this person's of these settings."""
    word, name = senses_of(model, q.text("text")).word, q.text("name", "")
    if named := [audit for audit in model.audits(word) if audit.name == name]:
        return named[0]
    books = [model.corpus.books[k] for k in q.books("books", len(model.corpus.books))]
    settings: dict[str, Any] = {"by": q.text("by", "") or None, "bin": q.text("step", "") or None}
    return model.audit(
        word, books=books, seed=q.integer("seed"), auditor=q.text("auditor", ""), **settings
    )


def audit(model: Model, q: Question) -> Answer:
    """The next passages, without their tags; the results so far; and the word's other audits."""
    found = _audit(model, q)
    senses, answers = model.senses(found.word), found.answers
    quotes, passages = Quotes(model.corpus), senses.passages_at(found.unanswered[:_AT_HAND], _WIDTH)
    others = [
        {"name": other.name, "auditor": other.auditor, "drawn": other.drawn}
        | {"answered": len(other.answers)}
        | {"agreement": str(found.agreement(other)) if answers.keys() & other.answers else ""}
        for other in model.audits(found.word)
        if other.name != found.name
    ]
    return {
        **{name: getattr(found, name) for name in ("word", "name", "auditor", "drawn")},
        "senses": [{"key": sense.key, "label": sense.label} for sense in senses],
        "passages": [quotes.quoted(one) | {"position": one.position} for one in passages],
        "size": len(found.positions),
        "answered": [at for at in answers if at not in found.unanswered],
        "rows": list(found.records()) if answers else [],
        "sentence": found.methods if answers else "",
        "others": others,
    }


def judge(model: Model, q: Question, body: bytes) -> str:
    """`body` is [position, answer], with null to take one back; or "discard"."""
    found, given = _audit(model, q), decoded(body, _ANSWER, "answer")
    if given == "discard":
        model.discard(found)
        return "The audit is deleted."
    model.keep(found.answer(dict([given])))
    return f"Saved in {path}." if (path := model.edits.path) else "Kept until the explorer stops."
