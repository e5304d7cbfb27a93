"""`wordfield keywords`: the words that one group of books uses more than another."""

from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from ._compare import SideA, SideB, sides
from ._output import Fdr, Json, csv_option, progress_bar, say, show, show_json
from ._reading import Paths, ReadingFlags, with_reading
from ._trend import Unit, Within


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
    from .. import analysis

    bin = None
    if within:
        bin, reading = reading.bin, replace(reading, bin=None)
    with progress_bar() as progress:
        corpus = reading.corpus(paths, progress)
    found = analysis.keywords(
        corpus, *sides(corpus, a, b), unit=unit, within=within, bin=bin, min_count=least, fdr=fdr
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
