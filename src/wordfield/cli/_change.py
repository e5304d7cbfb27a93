"""`wordfield compare`, `keywords`, `trend` and `frequency`: words between groups and over time."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from .. import analysis
from .. import corpus as corpora
from .. import model as library
from .._errors import UnknownWordError, WordfieldError, counted, some
from .._tables import attributes
from ._flags import (
    QUERY_HELP,
    CourseFlags,
    FigureFlags,
    ModelPath,
    Seed,
    TableOutput,
    Threads,
    Unit,
    refuse_idle,
    words_of,
)
from ._output import Printout, matched, progress_bar
from ._reading import GroupingFlags, Paths, ReadingFlags
from ._senses import note_key

_QUOTED_ROWS = 3
_MOST_ARROWS = 10
_OVER_PERIODS = "by", "bin", "unit", "p", "summary", "warning", "method", "rows"  # for --json
_WITHIN_HELP = "Compare like with like: inside each value, or each --bin, of it."
_BY_HELP = "The column of times or categories. --bin sets its periods."
_BY = "the first of dates or years, or else the groups"
_TOP_HELP = "Early passages of each sense, or words ranked."
_FDR_HELP = "The false-discovery rate."
_RANKED_HELP = "What a ranking reads: a number of words, all, or words with commas between."

Within = Annotated[str | None, Option(metavar="COLUMN", help=_WITHIN_HELP)]
Side = list[str] | None
_name = partial(Option, metavar="NAME")


@dataclass(frozen=True)
class SideFlags:
    """The two groups of books that are compared, and how they are tested."""

    a: Annotated[Side, _name("--a", help="A group or book on the first side. Repeatable.")] = None
    b: Annotated[Side, _name("--b", help="A group or book on the second side. Repeatable.")] = None
    unit: Unit = None
    within: Within = None
    fdr: Annotated[float, Option(help=_FDR_HELP)] = 0.05

    def read(
        self, reading: ReadingFlags, paths: Paths, threads: int | None = None
    ) -> tuple["library.Model | corpora.Corpus", dict[str, Any]]:
        """The texts, and the arguments that test their sides."""
        bin = reading.bin if self.within else None
        source = replace(reading, bin=None) if bin else reading
        model = source.model(paths)
        corpus = model.corpus if model else source.corpus(paths, threads)
        # Text has no periods, so --bin was meant for the groups after all.
        if bin and reading.group_by and not corpora.classes(corpus, str(self.within)).ordered:
            model = model and model.regroup(reading.group_by, None, bin)
            corpus = model.corpus if model else corpus.regrouped(reading.group_by, None, bin)
            bin = None
        a, b = self._named(corpus)
        return model or corpus, vars(self) | {"a": a, "b": b, "bin": bin}

    def _named(self, corpus: "corpora.Corpus") -> tuple[Sequence[str], Sequence[str]]:
        """A side that is left out is everything else."""
        if self.a or self.b:
            named = set(corpus.select(self.a or self.b))
            rest = [book for index, book in enumerate(corpus.books) if index not in named]
            return self.a or rest, self.b or rest
        grouped = len(corpus.groups) > 1
        kind, names = ("groups", list(corpus.groups)) if grouped else ("books", corpus.books)
        if len(names) == 1:
            raise WordfieldError(
                "There is only one book to compare. Give two folders or files, or form groups "
                "with --group-by."
            )
        if len(names) > 2:
            raise WordfieldError(
                f"There are {len(names)} {kind}: {some(names)}. Choose two sides with --a NAME and "
                "--b NAME, form groups with --metadata and --group-by, or follow one word with "
                "compare --trace WORD."
            )
        return names[:1], names[1:]


def compare(
    sides: SideFlags,
    out: TableOutput,
    drawing: FigureFlags,
    reading: ReadingFlags,
    paths: Paths = None,
    top: Annotated[int | None, Option(min=1, help="Words to list.", show_default="20")] = None,
    word: Annotated[
        Side, Option(help="Show and draw this word, or say why it has no score.")
    ] = None,
    trace: Annotated[
        str | None, Option(metavar="WORD", help="Follow one word through all the groups.")
    ] = None,
    through: Annotated[Side, _name(help="The next group of --trace. Repeatable.")] = None,
    min_each: Annotated[int, Option(min=1, help="The uses that a word needs in each group.")] = 10,
    seed: Seed = 0,
    threads: Threads = None,
) -> None:
    """Find the words that changed meaning between two groups of books."""
    options: dict[str, Any] = {"seed": seed, "min_each": min_each, "threads": threads}
    if trace is not None:
        idle = {"a": sides.a, "b": sides.b, "word": word, "within": sides.within, "top": top}
        refuse_idle("with --trace", "--through names its groups.", **idle)
        texts = reading.model(paths) or reading.corpus(paths, threads)
        options |= {"unit": sides.unit, "fdr": sides.fdr}
        with progress_bar() as progress:
            way = analysis.trace(texts, trace, through, progress=progress, **options)
        out.write(way)
        drawing.draw(way.plot)
        out.show(_path_text(way), way.records)
        return
    refuse_idle("without --trace WORD", "Name two sides with --a and --b.", through=through)
    if word and not (out.csv or drawing.figure):
        refuse_idle("with --word", top=top)
    arrows, top = min(top or (0 if word else _MOST_ARROWS), _MOST_ARROWS), top or 20
    texts, design = sides.read(reading, paths, threads)
    with progress_bar() as progress:
        result = analysis.compare(texts, progress=progress, **design, **options)
    if out.csv:
        result.to_csv(out.csv, top)
    rows, unscored = [] if word else result[:top], {}
    for each in word or ():
        try:
            rows.append(result.row(each))
        except UnknownWordError as reason:
            unscored[each] = str(reason)
    # If no word that was named has a score, drawing the first says why.
    named = [each for each in word or () if each not in unscored] or word or ()
    drawing.draw(partial(result.plot, topn=arrows, words=named))
    data = {"a": result.name_a, "b": result.name_b, "unit": result.unit, "fdr": sides.fdr}
    data |= {"scored": len(result), "significant": sum(row.significant for row in result)}
    data |= attributes(result, "method", "warning")
    out.show(
        _words_text(result, rows, unscored) if word else _comparison_text(result, rows),
        lambda: data | {"rows": [row.details() for row in rows], "unscored": unscored},
    )


def _comparison_text(result: "analysis.Comparison", rows: list["analysis.Shift"]) -> Printout:
    yield f"{result.summary}. a: {result.name_a}; b: {result.name_b}."
    yield [
        attributes(row, "word", "shift", "q")
        | {"moved": row.significant, "in a": row.count_a, "in b": row.count_b}
        | {"nearest in a": row.neighbours_a[:3], "nearest in b": row.neighbours_b[:3]}
        for row in rows
    ]
    for row in rows[:_QUOTED_ROWS]:
        yield f"\n{result.explain(row.word)}"
        yield from _evidence(result, row, passages=1)
    yield f"\n--word WORD shows the senses and passages of any word.\n\n{result.method}"


def _words_text(
    result: "analysis.Comparison", rows: list["analysis.Shift"], unscored: dict[str, str]
) -> Printout:
    for row in rows:
        yield result.explain(row.word)
        yield from (f"  sense {sense}" for sense in row.senses)
        if row.sense_p is not None:
            yield f"  sense change {row.sense_change:.0%}, {analysis.stated(row.sense_p)}"
        yield from _evidence(result, row, passages=None)
        yield ""
    yield from (f"{reason}\n" for reason in unscored.values())
    yield result.method


def _evidence(
    result: "analysis.Comparison", row: "analysis.Shift", passages: int | None
) -> Printout:
    for name, count, near, quoted in (
        (result.name_a, row.count_a, row.neighbours_a, row.passages_a),
        (result.name_b, row.count_b, row.neighbours_b, row.passages_b),
    ):
        yield f"  {name}: {counted(count, 'time')}, near {', '.join(near)}"
        yield from (f"    {passage}" for passage in quoted[:passages])


def _path_text(way: "analysis.WordPath") -> Printout:
    yield f"{way.word}: each shift is from the last group in which it has a place."
    columns = "group", "count", "shift", "significant", "q", "neighbours"
    yield [attributes(step, *columns) for step in way.steps]
    yield f"\n{way.summary}\n"
    for step in way.steps:
        yield from (f"{step.group}: {line}" for line in (step.passage, step.note) if line)


def keywords(
    sides: SideFlags,
    out: TableOutput,
    reading: ReadingFlags,
    paths: Paths = None,
    top: Annotated[int, Option(min=1, help="How many words to show for each side.")] = 20,
    least: Annotated[int, Option(min=1, help="The uses that a word needs in all.")] = 5,
) -> None:
    """Find the words that one group of books uses more than another."""
    texts, design = sides.read(reading, paths)
    found = analysis.keywords(texts, min_count=least, **design)
    data = attributes(found, "unit", "summary", "method", "warning")
    data |= {"a": found.name_a, "b": found.name_b}
    data["rows"] = found.of("a")[:top] + found.of("b")[:top]
    out.write(found)
    out.show(_keywords_text(found, top), lambda: data)


def _keywords_text(found: "analysis.Keywords", top: int) -> Printout:
    yield f"a: {found.name_a}; b: {found.name_b}. {found.summary}"
    for side, name in (("a", found.name_a), ("b", found.name_b)):
        columns = "count_a", "count_b", "log_ratio", f"units_{side}", f"dispersion_{side}", "q"
        yield f"\nCommoner in {name}"
        yield [attributes(row, "word", *columns, "significant") for row in found.of(side)[:top]]
    yield f"\n{found.method}"


@dataclass(frozen=True)
class AxisFlags:
    """The periods or categories that texts are sorted into, and how those are tested."""

    by: Annotated[str | None, Option(metavar="COLUMN", help=_BY_HELP, show_default=_BY)] = None
    unit: Unit = None
    within: Within = None

    def load(self, path: Path, grouping: GroupingFlags) -> tuple["library.Model", dict[str, Any]]:
        """The model, and the arguments that sort it into periods. --group-by may stand for --by."""
        by, groups = self.by, grouping.group_by
        if by is None and groups:
            by = "group" if groups[1:] else groups[0]
        elif not {"group", "book"} & {by, self.unit, self.within}:
            refuse_idle("with --by", "Name the one column that you want.", group_by=groups)
        if by in ("group", "book") and groups:
            return grouping.load(path), vars(self) | {"by": by}
        return replace(grouping, bin=None).load(path), vars(self) | {"by": by, "bin": grouping.bin}


def trend(
    axis: AxisFlags,
    out: TableOutput,
    drawing: CourseFlags,
    grouping: GroupingFlags,
    model: ModelPath,
    query: Annotated[str | None, Argument(help=f"{QUERY_HELP} Leave it out to rank all.")] = None,
    words: Annotated[str | None, Option(metavar="N", help=_RANKED_HELP, show_default="240")] = None,
    top: Annotated[int | None, Option(min=0, help=_TOP_HELP, show_default="3 or 20")] = None,
    fdr: Annotated[float | None, Option(help=_FDR_HELP, show_default="0.05")] = None,
) -> None:
    """Show when a word's senses rose and fell, or find the words whose senses did."""
    if query is None:
        if drawing.figure:
            raise WordfieldError("--figure draws one word. Name it: wordfield trend MODEL QUERY.")
        loaded, design = axis.load(model, grouping)
        design |= {"words": words_of(words), "fdr": 0.05 if fdr is None else fdr}
        with progress_bar() as progress:
            ranking = analysis.trends(loaded, progress=progress, **design)
        first = ranking[: 20 if top is None else top]
        out.write(ranking)
        out.show(_ranking_text(ranking, first), lambda: _ranking_data(ranking, first))
        return
    refuse_idle("on one word", "Leave it out to rank all words.", fdr=fdr is not None, words=words)
    loaded, design = axis.load(model, grouping)
    found = analysis.trend(loaded, query, **design)
    if not found.ordered:
        refuse_idle("on categories, which have no earliest passages", top=top)
    note_key(loaded, query)
    keys = [sense.key for sense in found.senses if found.ordered]
    earliest = {key: found.earliest(key, 3 if top is None else top) for key in keys}
    out.write(found)
    drawing.draw(found.plot)
    out.show(_trend_text(found, earliest), lambda: _trend_data(found, earliest))


def _ranking_data(ranking: "analysis.Trends", first: list["analysis.Discovery"]) -> dict[str, Any]:
    data = attributes(ranking, "by", "bin", "unit", "screened", "warning", "method")
    data |= {"tested": len(ranking), "significant": sum(found.significant for found in ranking)}
    return data | {"rows": [found.record(found.moved) for found in first]}


def _ranking_text(ranking: "analysis.Trends", first: list["analysis.Discovery"]) -> Printout:
    yield f"{ranking.summary}."
    for rank, found in enumerate((each for each in first if each.moved), 1):
        verdict = "" if found.significant else ", which may be chance"
        yield f"\n{rank}. {found.word}: shift {found.shift:.2f}, q = {found.q:.2g}{verdict}"
        yield f"   {found.what}"
        yield from (f"     {passage}" for passage in found.passages)
    if ranking.unread:
        yield f"\n{counted(ranking.unread, 'word')} not read. A larger --words, or all, goes on."
    yield f"\n{ranking.method}"


def _trend_data(found: "analysis.Trend", earliest: dict[str, list["corpora.Passage"]]) -> object:
    def dated(passage: "corpora.Passage") -> dict[str, Any]:
        return {"time": found.time_of(passage.position), **vars(passage), "text": passage.text}

    data = attributes(found, "word", "forms", *_OVER_PERIODS, "size", "unsure", "changes")
    return data | {"earliest": {key: list(map(dated, first)) for key, first in earliest.items()}}


def _trend_text(found: "analysis.Trend", earliest: dict[str, list["corpora.Passage"]]) -> Printout:
    yield found.caution + matched(found.word, found.forms)
    yield from (f"  {sense.key}: {sense.label}" for sense in found.senses)
    table: dict[str, dict[str, object]] = {}
    audited: dict[str, dict[str, object]] = {}
    for row in found.rows:
        unsure = None if row.unsure is None else f"{row.unsure:.0%}"
        table.setdefault(row.period, _period(found.by, row) | {"unsure": unsure})
        table[row.period][row.sense] = _cell(row)
        if row.corrected is not None:
            share = f"{row.corrected:>4.0%} ({row.corrected_low:.0%}–{row.corrected_high:.0%})"
            audited.setdefault(row.period, {found.by: row.period})[row.sense] = share
    yield "\nFor each sense: count, share (95% interval), uses per million words."
    yield list(table.values())
    if audited:
        yield "\nThe shares as the audit corrects them (95% interval)."
        yield list(audited.values())
    yield f"\n{found.summary.removeprefix(found.caution)}"
    for key in filter(earliest.get, earliest):
        yield f"\nEarliest confident passages of {key}:"
        yield from (f"  {p.position}  ({found.time_of(p.position)}) {p}" for p in earliest[key])
    yield f"\n{found.method}"


def _period(by: str, row: "analysis.TrendRow | analysis.FrequencyRow") -> dict[str, object]:
    return {by: row.period, "documents": row.documents, "units": row.units}


def _cell(row: "analysis.TrendRow | analysis.FrequencyRow") -> str | None:
    if row.share is None:
        return None if row.per_million is None else f"{0:>5}"
    ends = f"({row.low:.0%}–{row.high:.0%})"
    return f"{row.count:>5,} {row.share:>4.0%} {ends:<11} {row.per_million:>6,.1f}"


def frequency(
    axis: AxisFlags,
    out: TableOutput,
    drawing: CourseFlags,
    grouping: GroupingFlags,
    model: ModelPath,
    queries: Annotated[list[str], Argument(help=QUERY_HELP)],
) -> None:
    """Show how often some words, phrases or senses occur in each period."""
    loaded, design = axis.load(model, grouping)
    found, table = analysis.frequency(loaded, queries, **design), dict[str, dict[str, object]]()
    for row in found.rows:
        table.setdefault(row.period, _period(found.by, row))[f'"{row.query}"'] = _cell(row)
    title = "For each: count, share of their sum (95% interval), uses per million words."
    ending = f"\n{found.summary.removeprefix(found.caution)}\n\n{found.method}"
    out.write(found)
    drawing.draw(found.plot)
    text = found.caution + title, list(table.values()), ending
    out.show(text, lambda: attributes(found, "queries", "share_p", *_OVER_PERIODS))
