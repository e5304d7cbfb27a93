"""A word's senses as the commands print them."""

from collections.abc import Collection, Sequence
from math import isnan
from typing import TYPE_CHECKING, Any

from .. import model as library
from .._errors import some
from .._progress import listening
from ._output import counted, matched, note, progress_bar, say, show

if TYPE_CHECKING:
    from ..corpus import Passage
    from ..edits import Unfitted
    from ..model import Model, Senses

_GROUPS_AS_COLUMNS = 6
_MOST_UNFITTED = 5


def as_record(found: "Senses", passages: int = 0, seed: int | None = None) -> dict[str, Any]:
    """For --json. With a `seed` the passages are random ones."""
    senses = [
        sense.record()
        | {
            name: getattr(sense, name)
            for name in ("group_shares", "words", "substitutes", "location")
        }
        | {"by_user": int(found.by_user[found.labels == index].sum())}
        | {"passages": _uses(found, found.passages(index, topn=passages, seed=seed))}
        for index, sense in enumerate(found)
    ]
    return {
        "word": found.word,
        "count": len(found.positions),
        **{name: getattr(found, name) for name in ("forms", "verdict", "unsure", "encoder")},
        "aside": found.aside,
        "unfitted": [vars(each) for each in found.unfitted],
        "senses": senses,
    }


def _uses(found: "Senses", passages: Sequence["Passage"]) -> list[dict[str, Any]]:
    uses: Any = found.uses
    return [uses.record(passage) | {"text": passage.text} for passage in passages]


def finish_tagging(found: "Senses") -> None:
    note(f"Tagging the other {found.pending:,} uses. Ctrl-C stops, and the next run goes on.")
    with progress_bar() as progress, listening(progress):
        found.counts()


def show_senses(found: "Senses", groups: Collection[str] = ()) -> None:
    """The verdict and the table. Given the corpus's `groups`, the shares in each of them too."""
    so_far, about = library.estimates(found), "about " * bool(found.pending)
    totals, rows = sum((own.uses for own in so_far[1:]), so_far[0].uses), []
    by_group = {
        group: [f"{own.uses[k] / totals[k]:.0%}" if totals[k] else None for own in so_far]
        for k, group in enumerate(groups if len(groups) > 1 else ())
    }
    columns = by_group if len(by_group) <= _GROUPS_AS_COLUMNS else {}
    for index, (sense, own) in enumerate(zip(found, so_far, strict=True)):
        spread = {"books": own.n_books, "largest": f"{own.largest_book_share:.0%}"}
        rows.append(
            {
                **{"sense": index, "key": sense.key, "label": sense.label},
                f"{about}count": round(own.uses.sum()),
                "share": f"{own.uses.sum() / max(totals.sum(), 1):.0%}",
                **{f"in {group}": shares[index] for group, shares in columns.items()},
                **({} if about else spread),
                "stability": None if isnan(sense.stability) else f"{sense.stability:.2f}",
            }
        )
    say(f"{found.word}: {found.verdict}")
    if set(found.forms) - {found.word}:
        say(matched(found.word, found.forms))
    show(rows)
    say(_remarks(found))
    if by_group and not columns:
        say()
        keys = [sense.key for sense in found]
        show(
            [
                {"group": group, "uses": round(uses), **dict(zip(keys, shares, strict=True))}
                for uses, (group, shares) in zip(totals, by_group.items(), strict=True)
            ]
        )
    note_unfitted(found.unfitted)


def _remarks(found: "Senses") -> str:
    yours, aside, least = int(found.by_user.sum()), len(found.aside), library.UNSURE
    remarks = {
        f"Unsure (confidence under {least}): {found.unsure:.0%} of the tags.": len(found) > 1,
        f"Tagged by you: {yours:,}.": yours,
        f"Set aside: {aside:,}.": aside,
        f"Estimated from a sample: {found.pending:,} uses have no tag yet.": found.pending,
        f"Encoder: {found.encoder}.": True,
    }
    return " ".join(remark for remark, applies in remarks.items() if applies)


def note_key(model: "Model", text: str) -> None:
    """For a command that takes a key for its word."""
    if named := library.sense_named(model, text):
        note(
            f'{named.key} is one sense of "{named.key.rpartition("/")[0]}", and all are shown. '
            "`wordfield concordance` lists the uses of one."
        )


def note_unfitted(unfitted: Sequence["Unfitted"]) -> None:
    if unfitted:
        count = "1 of your edits does" if len(unfitted) == 1 else f"{len(unfitted):,} edits do"
        note(f"{count} not fit these texts. `wordfield edits` lists all; none is deleted.")
    for each in unfitted[:_MOST_UNFITTED]:
        note(f"  {each}")


def show_passages(found: "Senses", count: int, seed: int | None) -> None:
    """Each sense's keywords and passages. A passage begins with its position, for `retag`."""
    for index, sense in enumerate(found):
        say(f"\nSense {index}, {sense.key}: {', '.join(sense.words)}")
        passages = found.passages(index, topn=count, seed=seed)
        for passage, use in zip(passages, _uses(found, passages), strict=True):
            sure = "user" if use["tagged_by"] == "user" else f"{use['confidence']:.2f}"
            say(f"  {passage.position}  {sure}  {quoted(passage)}")


def quoted(passage: "Passage") -> str:
    return f"{passage.citation}: {passage.before}[{passage.word}]{passage.after}"


def note_covered(words: Sequence[str], encoder: str) -> None:
    listed = f": {some(words)}" * bool(words)
    note(f"It has the senses of {counted(len(words), 'word')}{listed}. Encoder: {encoder}.")
