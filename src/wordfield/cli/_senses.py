"""`wordfield senses`: the senses of a word, or the most ambiguous words of a corpus."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .._errors import WordfieldError
from ._output import Json, ModelPath, csv_option, note, progress_bar, say, show, show_json

if TYPE_CHECKING:
    from ..model import Model
    from ..senses import Senses

_GROUPS_IN_THE_TABLE = 6


def senses(
    model: ModelPath,
    word: Annotated[
        str | None, typer.Argument(help="Leave it out to list the most ambiguous words.")
    ] = None,
    assign: Annotated[
        list[str] | None,
        typer.Option(metavar="SENTENCE", help="Say which sense a new sentence has. Repeatable."),
    ] = None,
    top: Annotated[
        int | None,
        typer.Option(
            min=0, help="Passages for each sense, or words in the list.", show_default="3 or 20"
        ),
    ] = None,
    as_json: Json = False,
    csv: Annotated[
        Path | None,
        csv_option("Write every occurrence with its sense, or else the list."),
    ] = None,
) -> None:
    """Show a word's senses with the passages behind them."""
    from ..model import load

    if assign and word is None:
        raise WordfieldError("--assign needs the word to tag: wordfield senses MODEL WORD.")
    loaded = load(model)
    if word is None:
        _show_ranking(loaded, 20 if top is None else top, as_json, csv)
        return
    found = loaded.senses(word)
    if csv is not None:
        found.to_csv(csv)
        note(f"Wrote {len(found.positions):,} occurrences to {csv}.")
    passages = 3 if top is None else top
    if assign:
        rows = [
            {"sense": sense, "label": found[sense].label, "text": text}
            for text, sense in zip(assign, found.assign(assign), strict=True)
        ]
        show(rows, as_json=as_json)
    elif as_json:
        _show_json(found, loaded.polysemy(word), passages)
    else:
        _show_text(found, passages)


def _show_ranking(model: "Model", top: int, as_json: bool, csv: Path | None) -> None:
    with progress_bar() as progress:
        ranking = model.most_ambiguous(top, progress=progress)
    rows = [
        {
            "word": word,
            "count": model.corpus.counts[word],
            "polysemy": score,
            "senses": " | ".join(sense.label for sense in model.senses(word)),
        }
        for word, score in ranking
    ]
    if top and not rows:
        note("Too little evidence: no word occurs often enough to be ranked.")
    show(rows, as_json=as_json, csv=csv)


def _show_text(found: "Senses", passages: int) -> None:
    groups = list(found[0].group_shares)
    shown = groups if 1 < len(groups) <= _GROUPS_IN_THE_TABLE else []
    rows = [
        {
            "sense": index,
            "label": sense.label,
            "count": sense.count,
            "share": f"{sense.share:.0%}",
            **{f"in {group}": _percent(sense.group_shares[group], found, group) for group in shown},
            "stability": f"{sense.stability:.2f}",
        }
        for index, sense in enumerate(found)
    ]
    show(rows, title=f"{found.word}: {found.verdict}")
    for index, sense in enumerate(found):
        say(f"\nSense {index}: {', '.join(sense.words)}")
        for passage in found.passages(index, topn=passages):
            say(f"  {passage}")


def _percent(share: float, found: "Senses", group: str) -> str | None:
    return f"{share:.0%}" if any(found.counts(group)) else None


def _show_json(found: "Senses", polysemy: float, passages: int) -> None:
    records = [
        {
            "sense": index,
            **vars(sense),
            "passages": [
                vars(passage) | {"text": passage.text}
                for passage in found.passages(index, topn=passages)
            ],
        }
        for index, sense in enumerate(found)
    ]
    summary = {"word": found.word, "count": len(found.positions), "polysemy": polysemy}
    show_json(summary | {"verdict": found.verdict, "senses": records})
