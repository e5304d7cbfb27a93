"""`wordfield inspect`: what was read, kept and dropped, and how a model was made."""

from collections.abc import Mapping
from typing import Annotated, Any

from typer import Option

from .. import corpus as corpora
from .. import model as library
from .._errors import WordfieldError, counted
from ._flags import TableOutput, Threads
from ._output import Printout
from ._reading import Paths, ReadingFlags, names_model

Facts = Mapping[str, Any]

_LISTED_WORDS = 12
_LONGEST_EXAMPLE = 30


def inspect(
    out: TableOutput,
    reading: ReadingFlags,
    paths: Paths = None,
    threads: Threads = None,
    verify: Annotated[bool, Option("--verify", help="Check all of a model for damage.")] = False,
) -> None:
    """Show what was read, kept and dropped; of a model, also its settings, seed and checksums."""
    if verify and not names_model(paths):
        raise WordfieldError("--verify checks a saved model. Give one, not texts.")
    verified = library.verify(paths[0]) if verify and paths else None
    model = reading.model(paths)
    made = model.describe() if model else {}
    facts = corpora.report(model.corpus if model else reading.corpus(paths, threads))
    books = [book | {"sample": " ".join(book["sample"])} for book in facts["books"]]
    text = [books, "", *_inputs(facts, bool(model)), "", *_columns(facts), *_totals(facts)]
    if model:
        text += ["\nReading", *_settings(facts["reading"]), "\nModel", *_settings(made)]
    if verified:
        text.append(f"\n{verified}")
        facts["verified"] = verified._asdict()
    out.write(books)
    out.show(text, lambda: made | facts)


def _inputs(facts: Facts, with_checksums: bool) -> Printout:
    """Plain UTF-8 from which nothing was removed needs no line, unless checksums are wanted."""
    for entry in facts["inputs"]:
        plain = entry["format"] == "text" and entry["encoding"] in ("ascii", "utf-8")
        details = [f"  removed {what}: {count:,}" for what, count in entry["removed"].items()]
        details += [f"  SHA-256 {entry['sha256']}"] * with_checksums
        details += [f"  {warning}" for warning in entry["warnings"]]
        if details or not plain:
            kind = ", ".join(filter(None, (entry["format"], entry["encoding"])))
            yield "\n".join([f"{entry['file']}: {kind}", *details])
    yield from (f"Skipped {entry['file']}: {entry['reason']}" for entry in facts["skipped"])
    yield [
        {"left out": row["what"], "count": row["count"], "read it with": f"--include {row['kind']}"}
        for row in facts["left_out"]
    ]


def _columns(facts: Facts) -> Printout:
    rows, sources = [], dict[str, list[str]]()
    for entry in facts["columns"]:
        examples = [example[:_LONGEST_EXAMPLE] for example in entry["examples"]]
        if entry["values"] > len(examples):
            examples = [" to ".join(examples)] if entry["ordered"] else [*examples, "..."]
        row = {name: entry[name] for name in ("column", "type", "values", "missing")}
        rows.append(row | {"examples": examples})
        sources.setdefault(entry["source"], []).append(entry["column"])
    yield rows
    yield from (f"From {source}: {', '.join(names)}" for source, names in sources.items() if source)


def _totals(facts: Facts) -> Printout:
    groups = [f"{name} ({len(books):,})" for name, books in facts["groups"].items()]
    yield f"\nBooks: {len(facts['books']):,}, in the groups {', '.join(groups)}"
    if facts["regrouped"] and (where := facts["regrouped"]["where"]):
        yield f"Where {where}: {sum(book['tokens'] for book in facts['books']):,} tokens"
    yield f"Read: {facts['n_tokens']:,} tokens of {facts['n_types']:,} words"
    yield f"Minimum count: {facts['reading']['min_count']:,}"
    for name in ("kept", "rare", "stopped"):
        if words := facts[name]["words"]:
            share = f"{facts[name]['tokens'] / facts['n_tokens']:.1%} of the tokens"
            examples = " ".join(facts[name]["examples"])
            yield f"{name.title()}: {counted(words, 'word')}, {share}: {examples}"


def _settings(settings: Facts, prefix: str = "  ") -> Printout:
    for name, value in settings.items():
        if isinstance(value, Mapping):
            yield from _settings(value, f"{prefix}{name}.")
        elif isinstance(value, list) and len(value) > _LISTED_WORDS:
            yield f"{prefix}{name}: {len(value):,} entries (--json lists them)"
        elif value is not None and value != []:
            yield f"{prefix}{name}: {value}"
