"""`wordfield entropy` and `walk`: how predictable the texts are, and text made from them."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from .._progress import Progress
from ._flags import Books, Csv, Json, Seed, refuse_idle
from ._output import note, progress_bar, say, show, show_json
from ._reading import Paths, ReadingFlags, with_reading

if TYPE_CHECKING:
    from ..corpus import Corpus

_TITLE = (
    "Bits a word. Where entropy falls and held_out does not, the model is memorising;\n"
    "seen_once is the share of contexts that occur once."
)


@with_reading
def entropy(
    paths: Paths = None,
    books: Books = None,
    order: Annotated[int, typer.Option(min=0, max=8, help="The highest order to list.")] = 8,
    by: Annotated[
        Literal["book", "group"] | None, typer.Option(help="Give each book or group its own rows.")
    ] = None,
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

    by = by or ("book" if equal else None)
    if not equal:
        refuse_idle("without --equal", seed=seed)
    if not (by or books):
        reading.refuse_groups("without --books or --by")
    rows: list[dict[str, object]] = []
    with progress_bar() as progress:
        corpus = reading.corpus(paths, progress)
        parts = _parts(corpus, books, by)
        sizes = {
            name: int(corpus.book_sizes[corpus.select(own)].sum()) for name, own in parts.items()
        }
        smallest = min(sizes, key=sizes.__getitem__)
        sample = sizes[smallest] if equal else None
        for done, (name, members) in enumerate(parts.items()):
            progress(Progress("Measuring entropy", done, len(parts)))
            ladder = entropy_ladder(corpus, members, order, sample=sample, seed=seed)
            part = {by: name, "tokens": sample or sizes[name]} if by else {}
            rows += [part | asdict(rung) for rung in ladder]
            if len(ladder) <= order:
                note(f"{name}: no document is long enough for order {len(ladder)} or more.")
    if equal:
        note(f"Each sample has {sample:,} words, the size of {smallest}.")
    elif len(set(sizes.values())) > 1:
        note("Entropy depends on size as much as on style. To compare these, add --equal.")
    show(rows, as_json=as_json, csv=csv, title=_TITLE)


def _parts(corpus: "Corpus", books: list[str] | None, by: str | None) -> dict[str, list[str]]:
    """The enabled books: all together, one by one, or by group."""
    enabled = {corpus.books[book]: None for book in corpus.select(books or None)}
    if by is None:
        return {"The text": list(enabled)}
    if by == "book":
        return {book: [book] for book in enabled}
    groups = {name: [b for b in members if b in enabled] for name, members in corpus.groups.items()}
    return {name: members for name, members in groups.items() if members}


@with_reading
def walk(
    paths: Paths = None,
    books: Books = None,
    order: Annotated[int, typer.Option(min=0, max=8, help="Words of context.")] = 2,
    length: Annotated[int, typer.Option(min=1, max=100_000, help="Words to generate.")] = 50,
    seed: Seed = 0,
    as_json: Json = False,
    *,
    reading: ReadingFlags,
) -> None:
    """Generate text, and say which stretches of it are copied from a book."""
    from ..markov import traced_walk

    if not (books or as_json):
        refuse_idle("without --books", group_by=reading.group_by, bin=reading.bin)
    with progress_bar() as progress:
        walked = traced_walk(reading.corpus(paths, progress), books or None, order, length, seed)
    if as_json:
        show_json(asdict(walked))
        return
    say(" ".join(walked.words))
    for stretch in walked.copied:
        copied = " ".join(walked.words[stretch.start : stretch.stop])
        note(f"Copied from {stretch.work}, {stretch.place}: {copied}")
