"""`wordfield senses` and `similar`: a word's senses, and the words nearest to it."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from .. import analysis, fields
from .. import model as library
from .._errors import WordfieldError, counted, some
from .._progress import listening, reporting, silent
from .._tables import attributes
from ._flags import EncoderFlag, ModelPath, Output, Seed, TableOutput, csv_option, refuse_idle
from ._output import Printout, matched, note, progress_bar
from ._reading import GroupingFlags

_GROUPS_AS_COLUMNS = 6
_MOST_UNFITTED = 5
_WORD_HELP = 'A word, "a phrase", bear|bore, bear* or {bear}. Without one, the most ambiguous.'
_SUM_HELP = 'A word, a sense like bank/b, a sum like "river + bank", or a sentence.'
_STABILITY_HELP = "How often each neighbour survives resampling the documents (implies --vectors)."
_BY_FIELDS = "Ranked by the fields (--vectors ranks by the spectral vectors)"
_BY_VECTORS = "Ranked by the spectral vectors (the default is the fields)"


def senses(
    out: Output,
    grouping: GroupingFlags,
    model: ModelPath,
    word: Annotated[str | None, Argument(help=_WORD_HELP)] = None,
    assign: Annotated[
        list[str] | None,
        Option(metavar="SENTENCE", help="Say which sense a new sentence has. Repeatable."),
    ] = None,
    top: Annotated[
        int | None,
        Option(
            min=0, help="Passages for each sense, or words in the list.", show_default="3 or 20"
        ),
    ] = None,
    random: Annotated[bool, Option("--random", help="Random passages, not the clearest.")] = False,
    seed: Annotated[int | None, Option(min=0, help="Draw other random passages.")] = None,
    encoder: EncoderFlag = None,
    keep: Annotated[
        bool, Option("--keep", help="Use the encoder's senses of this word from now on.")
    ] = False,
    csv: Annotated[
        Path | None, csv_option(help="Write every occurrence with its sense, or else the list.")
    ] = None,
) -> None:
    """Show a word's senses with the passages behind them."""
    sampling = {"random": random, "seed": seed is not None}
    if keep and encoder is None:
        raise WordfieldError("--keep stores the senses that --encoder finds. Give both.")
    if word is None:
        remedy = "Each needs the word: wordfield senses MODEL WORD."
        refuse_idle("on the ranking", remedy, assign=assign, encoder=encoder, **sampling)
        grouping.refuse_groups("on the ranking")
        TableOutput(out.json, csv).give(_ranking(grouping.load(model), 20 if top is None else top))
        return
    if assign:
        refuse_idle("with --assign", "", top=top is not None, **sampling)
    loaded = grouping.load(model, editing=keep)
    found = loaded.senses(library.query_of(loaded, word), encoder)
    note_key(loaded, word)
    if keep:
        loaded.keep(found)
        note(f"Kept in {loaded.edits.path}.")
    elif encoder and found.encoder != _encoder_in_use(loaded, found.word):
        note("These senses are not kept. Add --keep to use them in every command.")
    if csv:
        found.to_csv(csv)
        note(f"Wrote {counted(len(found.positions), 'occurrence')} to {csv}.")
    if assign:
        TableOutput(out.json).give(_assigned(found, assign, nested=out.json))
        return
    top, seed = 3 if top is None else top, 0 if random and seed is None else seed
    out.show(
        _with_passages(found, loaded.corpus.groups, top, seed),
        lambda: {"polysemy": _polysemy(loaded, found.word)} | senses_data(found, top, seed),
    )


def _encoder_in_use(model: "library.Model", query: str) -> str:
    return model.senses(query).encoder if query in model.edits.edited else model.encoder


def _polysemy(model: "library.Model", query: str) -> float | None:
    return model.polysemy(query) if query in model.corpus.vocabulary.index else None


def _ranking(model: "library.Model", top: int) -> list[dict[str, object]]:
    rows: list[dict[str, object]] = []
    with progress_bar() as progress, listening(silent):
        ranking = model.most_ambiguous(top, progress)
        for word, score in reporting("Finding senses", ranking, progress):
            found = model.senses(word)
            labels = " | ".join(sense.label for sense in found)
            row = {"word": word, "count": model.corpus.counts[word], "polysemy": score}
            rows.append(row | {"senses": labels, "encoder": found.encoder})
    if top and not rows:
        note("Too little evidence: no word occurs often enough to be ranked.")
    return rows


def _assigned(found: "library.Senses", texts: list[str], nested: bool) -> list[dict[str, object]]:
    rows = []
    for text, chances in zip(texts, found.probabilities(texts), strict=True):
        index = int(chances.argmax())
        each = {sense.key: round(p, 3) for sense, p in zip(found, chances.tolist(), strict=True)}
        row = {"sense": index} | attributes(found[index], "key", "label")
        rows.append(row | ({"probabilities": each} if nested else each) | {"text": text})
    return rows


def senses_data(found: "library.Senses", top: int = 0, seed: int | None = None) -> dict[str, Any]:
    """For --json. With a `seed` the passages are random ones."""
    senses = [
        sense.record()
        | attributes(sense, "group_shares", "words", "substitutes", "location")
        | {"by_user": int(found.by_user[found.labels == index].sum())}
        | {"passages": _uses(found, index, top, seed)}
        for index, sense in enumerate(found)
    ]
    return (
        {"word": found.word, "count": len(found.positions)}
        | attributes(found, "forms", "verdict", "unsure", "encoder", "aside")
        | {"unfitted": list(map(vars, found.unfitted)), "senses": senses}
    )


def _uses(found: "library.Senses", index: int, top: int, seed: int | None) -> list[dict[str, Any]]:
    uses: Any = found.uses
    return [uses.record(p) | {"text": p.text} for p in found.passages(index, topn=top, seed=seed)]


def _with_passages(
    found: "library.Senses", groups: Collection[str], top: int, seed: int | None
) -> Printout:
    """While some uses have no tag, estimates come first, and the counts once all have one."""
    pending = found.pending
    yield from senses_text(found, () if pending else groups)
    for index, sense in enumerate(found):
        yield f"\nSense {index}, {sense.key}: {', '.join(sense.words)}"
        for use in _uses(found, index, top, seed):
            sure = "user" if use["tagged_by"] == "user" else f"{use['confidence']:.2f}"
            quoted = f"{use['citation']}: {use['before']}[{use['word']}]{use['after']}"
            yield f"  {use['position']}  {sure}  {quoted}"
    if pending:
        yield ""
        note(f"Tagging the other {counted(found.pending, 'use')}. Ctrl-C stops; a new run goes on.")
        with progress_bar() as progress, listening(progress):
            found.counts()
        yield from senses_text(found, groups)


def senses_text(found: "library.Senses", groups: Collection[str] = ()) -> Printout:
    """The verdict and the table. Given the corpus's `groups`, the shares in each of them too."""
    estimates, count = found.estimates(), "about count" if found.pending else "count"
    totals: Any = sum(sense.group_counts() for sense in estimates)
    by_group = [{"group": name, "uses": round(totals[k])} for k, name in enumerate(groups)]
    rows = []
    for sense in estimates:
        record = sense.record()
        row = {name: record[name] for name in ("sense", "key", "label")}
        row |= {count: record["count"], "share": f"{record['share']:.0%}"}
        for k, name in enumerate(groups):
            by_group[k][sense.key] = f"{sense.group_shares[name]:.0%}" if totals[k] else None
            if 1 < len(groups) <= _GROUPS_AS_COLUMNS:
                row[f"in {name}"] = by_group[k][sense.key]
        if not found.pending:
            row |= {"books": record["n_books"], "largest": f"{record['largest_book_share']:.0%}"}
        row["stability"] = None if record["stability"] is None else f"{record['stability']:.2f}"
        rows.append(row)
    yours, aside, least = int(found.by_user.sum()), len(found.aside), library.UNSURE
    remarks = {
        f"Unsure (confidence under {least}): {found.unsure:.0%} of the tags.": len(found) > 1,
        f"Tagged by you: {yours:,}.": yours,
        f"Set aside: {aside:,}.": aside,
        f"Estimated from a sample: {counted(found.pending, 'use')} with no tag yet.": found.pending,
        f"Encoder: {found.encoder}.": True,
    }
    yield f"{found.word}: {found.verdict}"
    if set(found.forms) - {found.word}:
        yield matched(found.word, found.forms)
    yield rows
    yield " ".join(remark for remark, applies in remarks.items() if applies)
    if len(groups) > _GROUPS_AS_COLUMNS:
        yield ""
        yield by_group
    note_unfitted(found.unfitted)


def note_key(model: "library.Model", text: str) -> None:
    """For a command that takes a key for its word."""
    if named := library.sense_named(model, text):
        note(
            f'{named.key} is one sense of "{named.key.rpartition("/")[0]}", and all are shown. '
            "`wordfield concordance` lists the uses of one."
        )


def note_unfitted(unfitted: Sequence[object]) -> None:
    if unfitted:
        count = "1 of your edits does" if len(unfitted) == 1 else f"{len(unfitted):,} edits do"
        note(f"{count} not fit these texts. `wordfield edits` lists all; none is deleted.")
    for each in unfitted[:_MOST_UNFITTED]:
        note(f"  {each}")


def note_covered(words: Sequence[str], encoder: str) -> None:
    listed = f": {some(words)}" * bool(words)
    note(f"It has the senses of {counted(len(words), 'word')}{listed}. Encoder: {encoder}.")


def similar(
    out: TableOutput,
    model: Annotated[Path, Argument(metavar="MODEL", help="A model, or a firelang folder.")],
    word: Annotated[str, Argument(metavar="WORD", help=_SUM_HELP)],
    top: Annotated[int, Option(min=1, help="How many neighbours to list.")] = 10,
    vectors: Annotated[bool, Option("--vectors", help="Rank by the spectral vectors.")] = False,
    senses: Annotated[bool, Option("--senses", help="List senses, such as bank/b, too.")] = False,
    words: Annotated[
        int | None,
        Option(min=0, help="Find the senses of so many nearest words.", show_default="--top"),
    ] = None,
    stability: Annotated[bool, Option("--stability", help=_STABILITY_HELP)] = False,
    seed: Seed = 0,
) -> None:
    """List the words nearest to a word."""
    if not stability:
        refuse_idle("without --stability", seed=seed)
    if not senses:
        refuse_idle("without --senses", "Add it.", words=words is not None)
    if model.is_dir():
        from ..exchange import load_firelang

        if vectors or stability or senses:
            raise WordfieldError(
                "--vectors, --senses and --stability need a model made by `build`. "
                f"{model} is a folder, and a firelang checkpoint has only fields."
            )
        checkpoint = load_firelang(model)
        found = checkpoint.most_similar(
            fields.weighted_words(word, checkpoint.vocabulary), topn=top
        )
        out.give(_neighbours(found), "Ranked by the checkpoint's fields")
        return
    loaded = library.load(model)
    table = loaded.vectors if vectors or stability else loaded.fields
    terms = fields.weighted_words(word, loaded.corpus.vocabulary, table.sense_key)
    if stability and (len(terms) > 1 or senses or table.sense_key(terms[0][0])):
        raise WordfieldError("--stability takes a single word: no sum, sentence or senses.")
    rows = _neighbours(table.most_similar(terms, topn=top, senses=senses, words=words))
    if senses:
        note_covered(loaded.inventory.known(), loaded.encoder)
        for row in rows:
            sense = table.sense_key(row["word"]) and library.sense_named(loaded, row["word"])
            row["label"] = sense.label if sense else None
    if stability:
        near, families = [row["word"] for row in rows], loaded.describe()["settings"]["families"]
        with progress_bar() as progress:
            shares = analysis.neighbour_stability(
                loaded.corpus, terms[0][0], near, seed=seed, families=families, progress=progress
            )
        rows = [row | {"stability": share} for row, share in zip(rows, shares, strict=True)]
    out.give(rows, _BY_VECTORS if vectors or stability else _BY_FIELDS)


def _neighbours(found: list[tuple[str, float]]) -> list[dict[str, Any]]:
    return [{"word": near, "similarity": score} for near, score in found]
