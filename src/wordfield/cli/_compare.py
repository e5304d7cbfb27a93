"""`wordfield compare` and `keywords`: how the words of two groups of books differ."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from .. import analysis
from .._errors import UnknownWordError, WordfieldError, some
from ._figure import FigureFlags, with_figure
from ._flags import Fdr, Figure, Json, Seed, Threads, Unit, Within, csv_option, refuse_idle
from ._output import progress_bar, say, show, show_json
from ._reading import Paths, ReadingFlags, with_reading

if TYPE_CHECKING:
    from ..analysis import Comparison, Shift, WordPath
    from ..corpus import Corpus

_QUOTED_ROWS = 3
_MOST_ARROWS = 10


def _names(flag: str, help: str) -> Any:
    return typer.Option(flag, metavar="NAME", help=f"{help} Repeat it for several.")


SideA = Annotated[list[str] | None, _names("--a", "A group or book on the first side.")]
SideB = Annotated[list[str] | None, _names("--b", "A group or book on the second side.")]


@with_reading
@with_figure(FigureFlags)
def compare(
    paths: Paths = None,
    a: SideA = None,
    b: SideB = None,
    top: Annotated[
        int | None, typer.Option(min=1, help="How many words to list.", show_default="20")
    ] = None,
    word: Annotated[
        list[str] | None, typer.Option(help="Show this word's evidence, or why it has no score.")
    ] = None,
    trace: Annotated[
        str | None, typer.Option(metavar="WORD", help="Follow one word through all the groups.")
    ] = None,
    through: Annotated[list[str] | None, _names("--through", "The next group of --trace.")] = None,
    unit: Unit = None,
    within: Within = None,
    fdr: Fdr = 0.05,
    min_each: Annotated[
        int, typer.Option(min=1, help="The occurrences that a word needs in each group.")
    ] = 10,
    csv: Annotated[
        Path | None, csv_option("Also write every scored word to this CSV file.")
    ] = None,
    figure: Figure = None,
    seed: Seed = 0,
    threads: Threads = None,
    as_json: Json = False,
    *,
    look: FigureFlags,
    reading: ReadingFlags,
) -> None:
    """Find the words that changed meaning between two groups of books."""
    if trace is None:
        refuse_idle("without --trace WORD", "Name two sides with --a and --b.", through=through)
    else:
        idle = {"a": a, "b": b, "word": word, "within": within, "top": top}
        refuse_idle("with --trace", "--through names its groups.", **idle)
    if word and not (csv or figure):
        refuse_idle("with --word", top=top)
    top = top or 20

    drawing = look.options(figure)
    with progress_bar() as progress:
        options: dict[str, Any] = {"seed": seed, "fdr": fdr, "min_each": min_each}
        options |= {"unit": unit, "threads": threads, "progress": progress}
        if within is not None:
            options |= {"within": within, "bin": reading.bin}
            reading = replace(reading, bin=None)
        model = reading.model(paths)
        corpus = model.corpus if model else reading.corpus(paths, progress, threads)
        # Text has no periods, so --bin was meant for the groups after all.
        if within and options["bin"] and reading.group_by and _is_text(corpus, within):
            regrouped = reading.group_by, None, options.pop("bin")
            model = model and model.regroup(*regrouped)
            corpus = model.corpus if model else corpus.regrouped(*regrouped)
        if trace is not None:
            way = analysis.trace(model or corpus, trace, through or None, **options)
        else:
            result = analysis.compare(model or corpus, *_sides(corpus, a, b), **options)

    if trace is not None:
        if figure:
            way.plot(figure, **drawing)
        _show_path(way, as_json, csv)
        return
    if csv:
        result.to_csv(csv, top)
    if figure:
        result.plot(figure, min(top, _MOST_ARROWS), **drawing)
    if as_json:
        _show_json(result, word, top, fdr)
    elif word:
        _show_words(result, word)
    else:
        _show_table(result, top)


def _is_text(corpus: "Corpus", column: str) -> bool:
    from ..corpus import classes

    return not classes(corpus, column).ordered


def _sides(
    corpus: "Corpus", a: list[str] | None, b: list[str] | None
) -> tuple[Sequence[str], Sequence[str]]:
    """The sides as named. One that is left out is everything else."""
    if a and b:
        return a, b
    if a or b:
        named = set(corpus.select(a or b))
        rest = [book for index, book in enumerate(corpus.books) if index not in named]
        return a or rest, b or rest
    grouped = len(corpus.groups) > 1
    kind, names = ("groups", list(corpus.groups)) if grouped else ("books", corpus.books)
    if len(names) == 2:
        return names[:1], names[1:]
    if len(names) == 1:
        raise WordfieldError(
            "There is only one book to compare. Give two folders or files, or form groups "
            "with --group-by."
        )
    raise WordfieldError(
        f"There are {len(names)} {kind}: {some(names)}. Choose two sides with --a NAME and "
        "--b NAME, form groups with --metadata and --group-by, or follow one word with "
        "compare --trace WORD."
    )


def _show_table(result: "Comparison", top: int) -> None:
    rows = [
        {
            "word": row.word,
            "shift": row.shift,
            "q": row.q,
            "moved": row.significant,
            "in a": row.count_a,
            "in b": row.count_b,
            "nearest in a": row.neighbours_a[:3],
            "nearest in b": row.neighbours_b[:3],
        }
        for row in result[:top]
    ]
    show(rows, title=f"{result.summary}. a: {result.name_a}; b: {result.name_b}.")
    for row in result[: min(top, _QUOTED_ROWS)]:
        say()
        _show_evidence(result, row, in_full=False)
    say("\n--word WORD shows the senses and passages of any word.\n")
    say(result.method)


def _show_words(result: "Comparison", words: list[str]) -> None:
    rows, unscored = _look_up(result, words)
    for row in rows:
        _show_evidence(result, row, in_full=True)
        say()
    for reason in unscored.values():
        say(reason + "\n")
    say(result.method)


def _show_evidence(result: "Comparison", row: "Shift", in_full: bool) -> None:
    say(result.explain(row.word))
    for sense in row.senses if in_full else ():
        say(f"  sense {sense}")
    if in_full and row.sense_p is not None:
        say(f"  sense change {row.sense_change:.0%}, {analysis.stated(row.sense_p)}")
    for name, count, near, quoted in (
        (result.name_a, row.count_a, row.neighbours_a, row.passages_a),
        (result.name_b, row.count_b, row.neighbours_b, row.passages_b),
    ):
        say(f"  {name}: {count:,} times, near {', '.join(near)}")
        for passage in quoted[: None if in_full else 1]:
            say(f"    {passage}")


def _show_json(result: "Comparison", words: list[str] | None, top: int, fdr: float) -> None:
    rows, unscored = _look_up(result, words) if words else (result[:top], {})
    show_json(
        {
            "a": result.name_a,
            "b": result.name_b,
            "unit": result.unit,
            "fdr": fdr,
            "scored": len(result),
            "significant": sum(row.significant for row in result),
            "method": result.method,
            "warning": result.warning,
            "rows": [row.details() for row in rows],
            "unscored": unscored,
        }
    )


def _look_up(result: "Comparison", words: list[str]) -> tuple[list["Shift"], dict[str, str]]:
    """The rows of the words that have one, and for each other word the reason."""
    rows, unscored = [], {}
    for word in words:
        try:
            rows.append(result.row(word))
        except UnknownWordError as reason:
            unscored[word] = str(reason)
    return rows, unscored


def _show_path(way: "WordPath", as_json: bool, csv: Path | None) -> None:
    rows = way.records()
    if csv:
        way.to_csv(csv)
    if as_json:
        show_json(rows)
        return
    long = ("note", "passage", "path_p")
    brief = [{k: v for k, v in row.items() if k not in long} for row in rows]
    show(brief, title=f"{way.word}: each shift is from the last group in which it has a place.")
    say(f"\n{way.summary}\n")
    for step in way.steps:
        for line in filter(None, (step.passage, step.note)):
            say(f"{step.group}: {line}")


@with_reading
def keywords(
    paths: Paths = None,
    a: SideA = None,
    b: SideB = None,
    top: Annotated[int, typer.Option(min=1, help="How many words to show for each side.")] = 20,
    least: Annotated[int, typer.Option(min=1, help="The uses that a word needs in all.")] = 5,
    unit: Unit = None,
    within: Within = None,
    fdr: Fdr = 0.05,
    csv: Annotated[Path | None, csv_option("Also write every word to this CSV file.")] = None,
    as_json: Json = False,
    *,
    reading: ReadingFlags,
) -> None:
    """Find the words that one group of books uses more than another."""
    bin = None
    if within:
        bin, reading = reading.bin, replace(reading, bin=None)
    with progress_bar() as progress:
        corpus = reading.corpus(paths, progress)
    found = analysis.keywords(
        corpus, *_sides(corpus, a, b), unit=unit, within=within, bin=bin, min_count=least, fdr=fdr
    )
    if csv:
        found.to_csv(csv)
    lists = {found.name_a: found.of("a")[:top], found.name_b: found.of("b")[:top]}
    if as_json:
        told = {name: getattr(found, name) for name in ("unit", "summary", "method", "warning")}
        rows = map(vars, chain(*lists.values()))
        show_json({"a": found.name_a, "b": found.name_b, **told, "rows": rows})
        return
    say(f"a: {found.name_a}; b: {found.name_b}. {found.summary}")
    for side, (name, words) in zip("ab", lists.items(), strict=True):
        table = [
            {
                "word": row.word,
                "in a": row.count_a,
                "in b": row.count_b,
                "log ratio": row.log_ratio,
                f"{found.unit}s in {side}": getattr(row, f"units_{side}"),
                f"dispersion in {side}": getattr(row, f"dispersion_{side}"),
                "q": row.q,
                "significant": row.significant,
            }
            for row in words
        ]
        show(table, title=f"\nCommoner in {name}")
    say(f"\n{found.method}")
