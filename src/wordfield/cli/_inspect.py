"""`wordfield inspect`: what was read, kept and dropped, and how a model was made."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Any

import typer

from .. import model as library
from .._errors import WordfieldError
from .._tables import write_csv
from ._flags import Csv, Json, Threads
from ._output import progress_bar, say, show, show_json
from ._reading import Paths, ReadingFlags, with_reading

_LISTED_WORDS = 12
_LONGEST_EXAMPLE = 30

Facts = dict[str, Any]


@with_reading
def inspect(
    paths: Paths = None,
    as_json: Json = False,
    csv: Csv = None,
    threads: Threads = None,
    verify: Annotated[
        bool, typer.Option("--verify", help="Check every part of a model for damage.")
    ] = False,
    *,
    reading: ReadingFlags,
) -> None:
    """Show what was read, kept and dropped; of a model, also its settings, seed and checksums."""
    from ..corpus import report

    made: Facts = {}
    verified = None
    if verify:
        if not (path := reading.model_path(paths)):
            raise WordfieldError("--verify checks a saved model. Give one, not texts.")
        verified = library.verify(path)
    if saved := reading.model(paths):
        corpus, made = saved.corpus, saved.describe()
    else:
        with progress_bar() as progress:
            corpus = reading.corpus(paths, progress, threads)
    facts = report(corpus)
    if csv is not None:
        write_csv(csv, [book | {"sample": " ".join(book["sample"])} for book in facts["books"]])
    if as_json:
        show_json(made | facts | ({"verified": verified._asdict()} if verified else {}))
        return
    _show_books(facts)
    _show_inputs(facts, with_checksums=bool(made))
    _show_left_out(facts)
    _show_columns(facts)
    _show_totals(facts)
    if made:
        for title, settings in (("Reading", facts["reading"]), ("Model", made)):
            say(f"\n{title}")
            for line in _settings(settings):
                say(f"  {line}")
    if verified:
        say(f"\n{verified}")


def _show_books(facts: Facts) -> None:
    several = any(book["documents"] > 1 for book in facts["books"])
    rows = [
        {
            "book": book["book"],
            "group": book["group"],
            **({"documents": book["documents"]} if several else {}),
            "tokens": book["tokens"],
            "dropped": book["dropped"],
            "sample": " ".join(book["sample"]),
        }
        for book in facts["books"]
    ]
    show(rows)


def _show_inputs(facts: Facts, *, with_checksums: bool) -> None:
    """Plain UTF-8 from which nothing was removed needs no line, unless checksums are wanted."""
    lines = []
    for entry in facts["inputs"]:
        plain = entry["format"] == "text" and entry["encoding"] in ("ascii", "utf-8")
        if with_checksums or entry["removed"] or entry["warnings"] or not plain:
            lines.append(
                f"{entry['file']}: " + ", ".join(filter(None, (entry["format"], entry["encoding"])))
            )
            lines += [f"  removed {what}: {count:,}" for what, count in entry["removed"].items()]
            lines += [f"  SHA-256 {entry['sha256']}"] * with_checksums
        lines += [f"  {warning}" for warning in entry["warnings"]]
    lines += [f"Skipped {entry['file']}: {entry['reason']}" for entry in facts["skipped"]]
    if lines:
        say("\n" + "\n".join(lines))


def _show_left_out(facts: Facts) -> None:
    rows = [
        {"left out": row["what"], "count": row["count"], "read it with": f"--include {row['kind']}"}
        for row in facts["left_out"]
    ]
    if rows:
        say()
        show(rows)


def _show_columns(facts: Facts) -> None:
    rows = []
    for entry in facts["columns"]:
        examples = [example[:_LONGEST_EXAMPLE] for example in entry["examples"]]
        more = entry["values"] > len(examples)
        shown = (
            " to ".join(examples)
            if entry["ordered"] and more
            else ", ".join(examples + ["..."] * more)
        )
        rows.append(
            {key: entry[key] for key in ("column", "type", "values", "missing")}
            | {"examples": shown}
        )
    say("")
    show(rows)
    for source in dict.fromkeys(filter(None, (entry["source"] for entry in facts["columns"]))):
        names = [entry["column"] for entry in facts["columns"] if entry["source"] == source]
        say(f"From {source}: {', '.join(names)}")


def _show_totals(facts: Facts) -> None:
    groups = [f"{name} ({len(books):,})" for name, books in facts["groups"].items()]
    say(f"\nBooks: {len(facts['books']):,}, in the groups {', '.join(groups)}")
    if facts["regrouped"] and (where := facts["regrouped"]["where"]):
        say(f"Where {where}: {sum(book['tokens'] for book in facts['books']):,} tokens")
    say(f"Read: {facts['n_tokens']:,} tokens of {facts['n_types']:,} words")
    say(f"Minimum count: {facts['reading']['min_count']:,}")
    for name in ("kept", "rare", "stopped"):
        part = facts[name]
        if part["words"]:
            say(
                f"{name.capitalize()}: {part['words']:,} words, "
                f"{part['tokens'] / facts['n_tokens']:.1%} of the tokens: "
                + " ".join(part["examples"])
            )


def _settings(settings: Mapping[str, Any], prefix: str = "") -> Iterator[str]:
    for name, value in settings.items():
        if isinstance(value, Mapping):
            yield from _settings(value, f"{prefix}{name}.")
        elif isinstance(value, list) and len(value) > _LISTED_WORDS:
            yield f"{prefix}{name}: {len(value):,} entries (--json lists them)"
        elif value is not None and value != []:
            yield f"{prefix}{name}: {value}"
