"""A word's senses as the commands print them."""

from collections.abc import Sequence
from math import isnan
from typing import TYPE_CHECKING, Any

from ._output import matched, note, say, show

if TYPE_CHECKING:
    from ..corpus import Passage
    from ..model import Model, Senses
    from ..senses import Unfitted

_GROUPS_AS_COLUMNS = 6
_MOST_UNFITTED = 5
_MEMBERS = (
    *("key", "label", "count", "share", "group_shares", "words", "substitutes", "phrase", "fixed"),
    *("location", "stability"),
)


def as_record(found: "Senses", passages: int = 0, seed: int | None = None) -> dict[str, Any]:
    """For --json. With a `seed` the passages are random ones."""
    senses = [
        {
            "sense": index,
            **{name: getattr(sense, name) for name in _MEMBERS},
            "by_user": int(found.by_user[found.labels == index].sum()),
            "passages": [
                vars(passage) | {"text": passage.text} | _tag(found, passage)
                for passage in found.passages(index, topn=passages, seed=seed)
            ],
        }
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


def _tag(found: "Senses", passage: "Passage") -> dict[str, Any]:
    row = found.positions.searchsorted(passage.position)
    whose = "user" if found.by_user[row] else "machine"
    return {"confidence": round(found.confidence[row], 3), "tagged_by": whose}


def show_senses(found: "Senses", groups: bool = False) -> None:
    """The verdict and the table. With `groups`, the shares in each group of books too."""
    by_group = _shares_by_group(found) if groups and len(found[0].group_shares) > 1 else {}
    columns = by_group if len(by_group) <= _GROUPS_AS_COLUMNS else {}
    rows = [
        {
            "sense": index,
            "key": sense.key,
            "label": sense.label,
            "count": sense.count,
            "share": f"{sense.share:.0%}",
            **{f"in {group}": shares[index] for group, (_, shares) in columns.items()},
            "stability": None if isnan(sense.stability) else f"{sense.stability:.2f}",
            **({"set phrase": sense.fixed} if any(each.fixed for each in found) else {}),
        }
        for index, sense in enumerate(found)
    ]
    say(f"{found.word}: {found.verdict}")
    if set(found.forms) - {found.word}:
        say(matched(found.word, found.forms))
    show(rows)
    if remarks := _remarks(found):
        say(remarks)
    if by_group and not columns:
        say()
        keys = [sense.key for sense in found]
        show(
            [
                {"group": group, "uses": uses, **dict(zip(keys, shares, strict=True))}
                for group, (uses, shares) in by_group.items()
            ]
        )
    note_unfitted(found.unfitted)


def _shares_by_group(found: "Senses") -> dict[str, tuple[int, Sequence[str | None]]]:
    """The word's uses in each group, and each sense's share of them, if there are any."""
    return {
        group: (uses, [f"{sense.group_shares[group]:.0%}" if uses else None for sense in found])
        for group, uses in zip(found[0].group_shares, found._totals().tolist(), strict=True)
    }


def _remarks(found: "Senses") -> str:
    from ..model import UNSURE

    yours, aside = int(found.by_user.sum()), len(found.aside)
    remarks = {
        f"Unsure (confidence under {UNSURE}): {found.unsure:.0%} of the tags.": len(found) > 1,
        f"Tagged by you: {yours:,}.": yours,
        f"Set aside: {aside:,}.": aside,
        f"Encoder: {found.encoder}.": found.encoder,
    }
    return " ".join(remark for remark, applies in remarks.items() if applies)


def note_key(model: "Model", text: str) -> None:
    """For a command that takes a key for its word."""
    if named := model._sense(text):
        found, index = named
        note(
            f'{found[index].key} is one sense of "{found.word}", and all are shown. '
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
        for passage in found.passages(index, topn=count, seed=seed):
            tag = _tag(found, passage)
            sure = "user" if tag["tagged_by"] == "user" else f"{tag['confidence']:.2f}"
            say(f"  {passage.position}  {sure}  {quoted(passage)}")


def quoted(passage: "Passage") -> str:
    return f"{passage.citation}: {passage.before}[{passage.word}]{passage.after}"
