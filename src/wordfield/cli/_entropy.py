"""`wordfield entropy`: how predictable the texts are, order by order."""

from dataclasses import asdict
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from .._progress import Progress
from ._books import Books
from ._output import Csv, Json, Seed, note, progress_bar, refuse_idle, show
from ._reading import Paths, ReadingFlags, with_reading

if TYPE_CHECKING:
    from ..corpus import Corpus

_TITLE = (
    "Bits a word. Where entropy falls and held_out does not, the model is memorising;\n"
    "seen_once is the share of contexts that occur once."
)


class Part(StrEnum):
    BOOK = "book"
    GROUP = "group"


@with_reading
def entropy(
    paths: Paths = None,
    books: Books = None,
    order: Annotated[int, typer.Option(min=0, max=8, help="The highest order to list.")] = 8,
    by: Annotated[Part | None, typer.Option(help="Give each book or group its own rows.")] = None,
    equal: Annotated[
        bool,
        typer.Option(
            "--equal", help="Compare books (or --by group) on samples the size of the smallest."
        ),
    ] = False,
    seed: Seed = 0,
    as_json: Json = False,
    csv: Csv = None,
    *,
    reading: ReadingFlags,
) -> None:
    """Measure how well each word is predicted by the words before it."""
    from ..markov import entropy_ladder

    by = by or (Part.BOOK if equal else None)
    if not equal:
        refuse_idle("without --equal", seed=seed)
    if not (by or books):
        reading.refuse_groups("without --books or --by")
    rows: list[dict[str, object]] = []
    with progress_bar() as progress:
        corpus = reading.corpus(paths, progress)
        parts = _parts(corpus, books, by)
        sizes = {name: _size(corpus, members) for name, members in parts.items()}
        smallest = min(sizes, key=sizes.__getitem__)
        sample = sizes[smallest] if equal else None
        for done, (name, members) in enumerate(parts.items()):
            progress(Progress("Measuring entropy", done, len(parts)))
            ladder = entropy_ladder(corpus, members, order, sample=sample, seed=seed)
            part = {by.value: name, "tokens": sample or sizes[name]} if by else {}
            rows += [part | asdict(rung) for rung in ladder]
            if len(ladder) <= order:
                note(f"{name}: no document is long enough for order {len(ladder)} or more.")
    if equal:
        note(f"Each sample has {sample:,} words, the size of {smallest}.")
    elif len(set(sizes.values())) > 1:
        note("Entropy depends on size as much as on style. To compare these, add --equal.")
    show(rows, as_json=as_json, csv=csv, title=_TITLE)


def _parts(corpus: "Corpus", books: list[str] | None, by: Part | None) -> dict[str, list[str]]:
    """The enabled books: all together, one by one, or by group."""
    enabled = {corpus.books[book]: None for book in corpus.select(books or None)}
    if by is None:
        return {"The text": list(enabled)}
    if by is Part.BOOK:
        return {book: [book] for book in enabled}
    groups = {name: [b for b in members if b in enabled] for name, members in corpus.groups.items()}
    return {name: members for name, members in groups.items() if members}


def _size(corpus: "Corpus", books: list[str]) -> int:
    starts = corpus.book_starts
    return sum(int(starts[book + 1] - starts[book]) for book in corpus.select(books))
