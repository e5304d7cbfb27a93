"""`wordfield trend` and `frequency`: senses, words and phrases over time."""

from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from .. import analysis
from .._errors import WordfieldError
from ._figure import CourseFlags, with_figure
from ._flags import (
    QUERY_HELP,
    By,
    Csv,
    Figure,
    Json,
    ModelPath,
    Unit,
    Within,
    refuse_idle,
    words_of,
)
from ._output import matched, progress_bar, say, show, show_json
from ._reading import GroupingFlags, with_grouping
from ._sense_output import note_key

if TYPE_CHECKING:
    from ..analysis import FrequencyRow, Trend, TrendRow, Trends
    from ..corpus import Passage
    from ..model import Model


def _with_axis(
    path: Path, by: str | None, unit: str | None, within: str | None, grouping: GroupingFlags
) -> tuple["Model", dict[str, Any]]:
    """The model, and the arguments that sort it into periods. --group-by may stand for --by."""
    groups, bin = grouping.group_by or [], grouping.bin
    if by is None and groups:
        by = "group" if groups[1:] else groups[0]
    elif not {"group", "book"} & {by, unit, within}:
        refuse_idle("with --by", "Name the one column that you want.", group_by=groups)
    if by in ("group", "book") and groups:
        bin = None
    else:
        grouping = replace(grouping, bin=None)
    return grouping.load(path), {"by": by, "bin": bin, "unit": unit, "within": within}


@with_grouping
@with_figure(CourseFlags)
def trend(
    model: ModelPath,
    query: Annotated[
        str | None, typer.Argument(help=f"{QUERY_HELP} Leave it out to rank all words.")
    ] = None,
    by: By = None,
    unit: Unit = None,
    within: Within = None,
    words: Annotated[
        str | None,
        typer.Option(
            metavar="N",
            help="What a ranking reads: a number of words, all, or words with commas between.",
            show_default="240",
        ),
    ] = None,
    top: Annotated[
        int | None,
        typer.Option(
            min=0, help="Early passages for each sense, or words ranked.", show_default="3 or 20"
        ),
    ] = None,
    fdr: Annotated[
        float | None, typer.Option(help="The false-discovery rate.", show_default="0.05")
    ] = None,
    figure: Figure = None,
    csv: Csv = None,
    as_json: Json = False,
    *,
    look: CourseFlags,
    grouping: GroupingFlags,
) -> None:
    """Show when a word's senses rose and fell, or find the words whose senses did."""
    if figure and query is None:
        raise WordfieldError("--figure draws one word. Name it: wordfield trend MODEL QUERY.")
    if query is not None:
        refuse_idle(
            "on one word", "Leave the word out to rank them all.", fdr=fdr is not None, words=words
        )
    drawing = look.options(figure)
    loaded, axis = _with_axis(model, by, unit, within, grouping)
    if query is None:
        with progress_bar() as progress:
            ranking = analysis.trends(
                loaded,
                **axis,
                words=words_of(words),
                fdr=0.05 if fdr is None else fdr,
                progress=progress,
            )
        if csv:
            ranking.to_csv(csv)
        _show_ranking(ranking, 20 if top is None else top, as_json)
        return
    found = analysis.trend(loaded, query, **axis)
    if not found.ordered:
        refuse_idle("on categories, which have no earliest passages", top=top)
    note_key(loaded, query)
    if csv:
        found.to_csv(csv)
    if figure:
        found.plot(figure, **drawing)
    (_show_json if as_json else _show_text)(found, 3 if top is None else top)


def _show_ranking(ranking: "Trends", top: int, as_json: bool) -> None:
    if as_json:
        head = {name: getattr(ranking, name) for name in ("by", "bin", "unit", "screened")}
        head |= {"tested": len(ranking), "significant": sum(t.significant for t in ranking)}
        rows = [found.record(found.moved) for found in ranking[:top]]
        show_json(head | {"warning": ranking.warning, "method": ranking.method, "rows": rows})
        return
    say(f"{ranking.summary}.")
    for rank, found in enumerate((each for each in ranking[:top] if each.moved), 1):
        verdict = "" if found.significant else ", which may be chance"
        say(f"\n{rank}. {found.word}: shift {found.shift:.2f}, q = {found.q:.2g}{verdict}")
        say(f"   {found.what}")
        for passage in found.passages:
            say(f"     {passage}")
    if ranking.unread:
        say(f"\n{ranking.unread:,} words were not read. A larger --words, or all, goes on.")
    say(f"\n{ranking.method}")


def _show_text(found: "Trend", passages: int) -> None:
    say(found.caution + matched(found.word, found.forms))
    for sense in found.senses:
        say(f"  {sense.key}: {sense.label}")
    table, audited = [], []
    for period, group in groupby(found.rows, lambda row: row.period):
        rows = list(group)
        cells = {found.by: period, "documents": rows[0].documents, "units": rows[0].units}
        cells["unsure"] = None if rows[0].unsure is None else f"{rows[0].unsure:.0%}"
        table.append(cells | {row.sense: _cell(row) for row in rows})
        if rows[0].corrected is not None:
            audited.append({found.by: period} | {row.sense: _corrected(row) for row in rows})
    show(table, title="\nFor each sense: count, share (95% interval), uses per million words.")
    if audited:
        show(audited, title="\nThe shares as the audit corrects them (95% interval).")
    say(f"\n{found.summary.removeprefix(found.caution)}")
    for sense in found.senses if found.ordered and passages else ():
        say(f"\nEarliest confident passages of {sense.key}:")
        for time, passage in _earliest(found, sense.key, passages):
            say(f"  {passage.position}  ({time}) {passage}")
    say(f"\n{found.method}")


def _cell(row: "TrendRow | FrequencyRow") -> str | None:
    if row.share is None:
        return None if row.per_million is None else f"{0:>5}"
    ends = f"({row.low:.0%}–{row.high:.0%})"
    return f"{row.count:>5,} {row.share:>4.0%} {ends:<11} {row.per_million:>6,.1f}"


def _corrected(row: "TrendRow") -> str:
    return f"{row.corrected:>4.0%} ({row.corrected_low:.0%}–{row.corrected_high:.0%})"


def _earliest(found: "Trend", key: str, topn: int) -> list[tuple[str, "Passage"]]:
    return [(found.time_of(p.position), p) for p in found.earliest(key, topn)]


def _show_json(found: "Trend", passages: int) -> None:
    names = "word", "forms", "by", "bin", "unit", "p", "size", "unsure"
    told = {name: getattr(found, name) for name in (*names, "summary", "warning", "method")}
    earliest = {
        sense.key: [
            {"time": time, **vars(passage), "text": passage.text}
            for time, passage in _earliest(found, sense.key, passages)
        ]
        for sense in (found.senses if found.ordered else ())
    }
    parts = {"changes": list(map(vars, found.changes)), "rows": list(map(vars, found.rows))}
    show_json(told | parts | {"earliest": earliest})


@with_grouping
@with_figure(CourseFlags)
def frequency(
    model: ModelPath,
    queries: Annotated[list[str], typer.Argument(help=QUERY_HELP)],
    by: By = None,
    unit: Unit = None,
    within: Within = None,
    figure: Figure = None,
    csv: Csv = None,
    as_json: Json = False,
    *,
    look: CourseFlags,
    grouping: GroupingFlags,
) -> None:
    """Show how often some words, phrases or senses occur in each period."""
    drawing = look.options(figure)
    loaded, axis = _with_axis(model, by, unit, within, grouping)
    found = analysis.frequency(loaded, queries, **axis)
    if csv:
        found.to_csv(csv)
    if figure:
        found.plot(figure, **drawing)
    if as_json:
        names = ("queries", "by", "bin", "unit", "p", "share_p", "summary", "warning", "method")
        show_json({name: getattr(found, name) for name in names} | {"rows": found})
        return
    table = []
    for period, group in groupby(found.rows, lambda row: row.period):
        rows = list(group)
        cells = {found.by: period, "documents": rows[0].documents, "units": rows[0].units}
        table.append(cells | {f'"{row.query}"': _cell(row) for row in rows})
    title = "For each: count, share of their sum (95% interval), uses per million words."
    show(table, title=found.caution + title)
    say(f"\n{found.summary.removeprefix(found.caution)}\n\n{found.method}")
