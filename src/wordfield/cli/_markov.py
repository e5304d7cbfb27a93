"""`wordfield entropy` and `walk`: how predictable the texts are, and text made from them."""

from dataclasses import asdict
from typing import Annotated, Literal

from typer import Option

from .. import corpus as corpora
from .. import markov
from .._progress import reporting
from ._flags import BooksFlag, Output, Seed, TableOutput, refuse_idle
from ._output import note, progress_bar
from ._reading import Paths, ReadingFlags

_TITLE = (
    "Bits a word. Where entropy falls and held_out does not, the model is memorising;\n"
    "seen_once is the share of contexts that occur once."
)


def entropy(
    out: TableOutput,
    reading: ReadingFlags,
    paths: Paths = None,
    books: BooksFlag = None,
    order: Annotated[int, Option(min=0, max=8, help="The highest order to list.")] = 8,
    by: Annotated[
        Literal["book", "group"] | None, Option(help="Give each book or group its own rows.")
    ] = None,
    equal: Annotated[
        bool,
        Option(
            "--equal", help="Compare books (or --by group) on samples the size of the smallest."
        ),
    ] = False,
    seed: Seed = 0,
) -> None:
    """Measure how well each word is predicted by the words before it."""
    by = by or ("book" if equal else None)
    if not equal:
        refuse_idle("without --equal", seed=seed)
    if not (by or books):
        reading.refuse_groups("without --books or --by")
    corpus, rows = reading.corpus(paths), []
    parts = _parts(corpus, books, by)
    sizes = {name: int(corpus.book_sizes[corpus.select(own)].sum()) for name, own in parts.items()}
    smallest = min(sizes, key=sizes.__getitem__)
    sample = sizes[smallest] if equal else None
    with progress_bar() as progress:
        for name, members in reporting("Measuring entropy", parts.items(), progress):
            ladder = markov.entropy_ladder(corpus, members, order, sample=sample, seed=seed)
            part = {by: name, "tokens": sample or sizes[name]} if by else {}
            rows += [part | asdict(rung) for rung in ladder]
            if len(ladder) <= order:
                note(f"{name}: no document is long enough for order {len(ladder)} or more.")
    if equal:
        note(f"Each sample has {sample:,} words, the size of {smallest}.")
    elif len(set(sizes.values())) > 1:
        note("Entropy depends on size as much as on style. To compare these, add --equal.")
    out.give(rows, _TITLE)


def _parts(corpus: "corpora.Corpus", books: BooksFlag, by: str | None) -> dict[str, list[str]]:
    """The enabled books: all together, one by one, or by group."""
    enabled = {corpus.books[book]: None for book in corpus.select(books)}
    if by != "group":
        return {book: [book] for book in enabled} if by else {"The text": list(enabled)}
    groups = {name: [b for b in members if b in enabled] for name, members in corpus.groups.items()}
    return {name: members for name, members in groups.items() if members}


def walk(
    out: Output,
    reading: ReadingFlags,
    paths: Paths = None,
    books: BooksFlag = None,
    order: Annotated[int, Option(min=0, max=8, help="Words of context.")] = 2,
    length: Annotated[int, Option(min=1, max=100_000, help="Words to generate.")] = 50,
    seed: Seed = 0,
) -> None:
    """Generate text, and say which stretches of it are copied from a book."""
    if not (books or out.json):
        refuse_idle("without --books", group_by=reading.group_by, bin=reading.bin)
    walked = markov.traced_walk(markov.Text(reading.corpus(paths), books), order, length, seed)
    out.show([" ".join(walked.words)], lambda: walked)
    for stretch in () if out.json else walked.copied:
        copied = " ".join(walked.words[stretch.start : stretch.stop])
        note(f"Copied from {stretch.work}, {stretch.place}: {copied}")
