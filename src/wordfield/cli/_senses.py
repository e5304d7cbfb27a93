"""`wordfield senses`: the senses of a word, or the most ambiguous words of a corpus."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .. import model as library
from .._errors import WordfieldError
from .._progress import Progress, listening, silent
from ._flags import EncoderFlag, Json, ModelPath, csv_option, refuse_idle
from ._output import counted, note, progress_bar, say, show, show_json
from ._reading import GroupingFlags, with_grouping
from ._sense_output import as_record, finish_tagging, note_key, show_passages, show_senses

if TYPE_CHECKING:
    from ..model import Model, Senses


@with_grouping
def senses(
    model: ModelPath,
    word: Annotated[
        str | None,
        typer.Argument(
            help='A word, "a phrase", bear|bore, bear* or {bear}. Leave it out to list the most '
            "ambiguous words."
        ),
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
    random: Annotated[
        bool, typer.Option("--random", help="Show random passages, not the clearest.")
    ] = False,
    seed: Annotated[
        int | None, typer.Option(min=0, help="Draw other random passages.", show_default="0")
    ] = None,
    encoder: EncoderFlag = None,
    keep: Annotated[
        bool, typer.Option("--keep", help="Use the encoder's senses of this word from now on.")
    ] = False,
    as_json: Json = False,
    csv: Annotated[
        Path | None,
        csv_option("Write every occurrence with its sense, or else the list."),
    ] = None,
    *,
    grouping: GroupingFlags,
) -> None:
    """Show a word's senses with the passages behind them."""
    from ..edits import edits_path

    sampling = {"random": random, "seed": seed is not None}
    if word is None:
        remedy = "Each needs the word: wordfield senses MODEL WORD."
        refuse_idle("on the ranking", remedy, assign=assign, encoder=encoder, **sampling)
        grouping.refuse_groups("on the ranking")
    elif assign:
        refuse_idle("with --assign", "", top=top is not None, **sampling)
    if keep and encoder is None:
        raise WordfieldError("--keep stores the senses that --encoder finds. Give both.")
    loaded = grouping.load(model)
    if word is None:
        _show_ranking(loaded, 20 if top is None else top, as_json, csv)
        return
    if keep:
        loaded.use_edits(edits_path(model))
    found = (
        library.senses_of(loaded, word)
        if encoder is None
        else loaded.senses(library.query_of(loaded, word), encoder)
    )
    note_key(loaded, word)
    if keep:
        loaded.keep(found)
        note(f"Kept in {edits_path(model)}.")
    elif encoder and found.encoder != loaded.encoder and found.word not in loaded.edits.records:
        note("These senses are not kept. Add --keep to use them in every command.")
    if csv is not None:
        found.to_csv(csv)
        note(f"Wrote {counted(len(found.positions), 'occurrence')} to {csv}.")
    passages, seed = 3 if top is None else top, 0 if random and seed is None else seed
    if assign:
        _show_assigned(found, assign, as_json)
    elif as_json:
        is_word = found.word in loaded.corpus.vocabulary.index
        polysemy = loaded.polysemy(found.word) if is_word else None
        show_json({"polysemy": polysemy} | as_record(found, passages, seed))
    else:
        if early := bool(found.pending):
            show_senses(found)
            show_passages(found, passages, seed)
            say()
            finish_tagging(found)
        show_senses(found, loaded.corpus.groups)
        if not early:
            show_passages(found, passages, seed)


def _show_assigned(found: "Senses", texts: list[str], as_json: bool) -> None:
    rows = []
    for text, chances in zip(texts, found.probabilities(texts), strict=True):
        index = int(chances.argmax())
        each = {sense.key: round(p, 3) for sense, p in zip(found, chances.tolist(), strict=True)}
        rows.append(
            {"sense": index, "key": found[index].key, "label": found[index].label}
            | ({"probabilities": each} if as_json else each)
            | {"text": text}
        )
    show(rows, as_json=as_json)


def _show_ranking(model: "Model", top: int, as_json: bool, csv: Path | None) -> None:
    with progress_bar() as progress:
        ranking, rows = model.most_ambiguous(top, progress=progress), list[dict[str, object]]()
        for word, score in ranking:
            progress(Progress("Finding senses", len(rows), len(ranking)))
            with listening(silent):
                found = model.senses(word)
            row = {"word": word, "count": model.corpus.counts[word], "polysemy": score}
            rows.append(
                row | {"senses": " | ".join(s.label for s in found), "encoder": found.encoder}
            )
    if top and not rows:
        note("Too little evidence: no word occurs often enough to be ranked.")
    show(rows, as_json=as_json, csv=csv)
