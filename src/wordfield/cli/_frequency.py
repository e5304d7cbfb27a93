"""`wordfield frequency`: several words, phrases or senses side by side over time."""

from itertools import groupby
from typing import Annotated

import typer

from ._concordance import QUERY_HELP
from ._figure import CourseFlags, with_figure
from ._output import Csv, Figure, Json, ModelPath, say, show, show_json
from ._reading import GroupingFlags, with_grouping
from ._trend import By, Unit, Within, cell, opened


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
    from .. import analysis

    drawing = look.options(figure)
    loaded, axis = opened(model, by, unit, within, grouping)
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
        table.append(cells | {f'"{row.query}"': cell(row) for row in rows})
    title = "For each: count, share of their sum (95% interval), uses per million words."
    show(table, title=found.caution + title)
    say(f"\n{found.summary.removeprefix(found.caution)}\n\n{found.method}")
