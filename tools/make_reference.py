"""Write docs/reference.md, below its marker, from the commands' help and the public docstrings.

python tools/make_reference.py
"""

import ast
import inspect
import re
import textwrap
from collections import defaultdict
from collections.abc import Iterator
from enum import Enum
from pathlib import Path
from typing import Any

import typer

import wordfield as wf
from wordfield.cli import app

PAGE = Path(__file__).parents[1] / "docs" / "reference.md"
MARKER = "<!-- tools/make_reference.py writes the rest. -->"
COMMANDS = typer.main.get_command(app).commands
PUBLIC = {name: getattr(wf, name) for name in wf.__all__ if not name.startswith("_")}
# Flags that always go together, each set known by one of its members.
FLAG_SETS = {"reading": "--min-count", "grouping": "--where", "figure": "--measure"}
# Members that serve the other packages, and are not public.
INTERNAL = {
    "Corpus": "view regrouped unmatched whole included quote to_arrays",
    "Vocabulary": "language tokenizer stop_words index type_counts counts encode find lookup",
    "WordQueries": "vocabulary sense_key require_learned",
    "Field": "shape rows keys rest",
    "Plane": "shape table named_from",
    "Fields": "shape table levels unit reference from_table levels_of",
    "Vectors": "subset",
    "Model": "inventory",
    "Sense": "group_counts",
    "Shown": "revision estimates examples",
    "Senses": "origin changed_since check_example",
    "Trend": "rise",
}


def text(words: str) -> str:
    """One line of Markdown, in which a wildcard does not start italics."""
    return re.sub(r"(`[^`]*`)|\*", lambda found: found[1] or r"\*", " ".join(words.split()))


def summary(thing: Any) -> str:
    """The first sentence of a docstring."""
    return text(re.split(r"\n|(?<=\.) ", inspect.getdoc(thing) or "")[0])


def description(kind: type) -> str:
    """The first two paragraphs of a class's docstring, the second of which explains attributes."""
    paragraphs = (inspect.getdoc(kind) or "").split("\n\n")[:2]
    return text(" ".join(paragraphs)).partition(" Raises ")[0]


def spelling(option: Any) -> str:
    return "/".join(f"`{name}`" for name in [*option.opts, *option.secondary_opts])


def flag(option: Any) -> str:
    """A flag's line in a list."""
    default = option.show_default if isinstance(option.show_default, str) else option.default
    default = default.value if isinstance(default, Enum) else default
    told = "" if default is None or isinstance(default, bool) else f" ({default})"
    return f"- {spelling(option)}{told}: {text(option.help or '')}"


def options(command: Any) -> list[Any]:
    return [each for each in command.params if each.param_type_name == "option"]


def usage(name: str, command: Any) -> str:
    words = [name]
    for each in command.params:
        if each.param_type_name == "argument":
            word = (each.metavar or each.name).upper().strip("[].") + "..." * (each.nargs < 0)
            words.append(word if each.required else f"[{word}]")
    return " ".join(words)


def commands() -> Iterator[str]:
    """Each flag is described once: under its command, or beforehand if several commands have it."""
    users: dict[str, list[str]] = defaultdict(list)
    panels: dict[str, str | None] = {}
    for name, command in COMMANDS.items():
        for option in options(command):
            users[flag(option)].append(name)
            panels.setdefault(flag(option), option.rich_help_panel)
    home = {line: (panel, *users[line]) for line, panel in panels.items()}
    titles = {
        home[line]: title
        for title, member in FLAG_SETS.items()
        for line in home
        if line.startswith(f"- `{member}`")
    }
    sets = {line: titles.get(home[line], "other shared") for line in users if len(users[line]) > 1}
    for title in [*FLAG_SETS, "other shared"]:
        yield f"### {title.capitalize()} flags"
        yield "\n".join(line for line in sets if sets[line] == title)
    yield "### Each command"
    for name, command in COMMANDS.items():
        lines = {flag(option): spelling(option) for option in options(command)}
        shared = [sets[n] if sets[n] in FLAG_SETS else lines[n] for n in lines if n in sets]
        takes = f" Flags: {', '.join(dict.fromkeys(shared))}." if shared else ""
        yield f"**`{usage(name, command)}`** {summary(command.callback)}{takes}"
        yield "\n".join(line for line in lines if line not in sets)


def call(name: str, function: Any) -> str:
    """A signature with its defaults and without its annotations; for an attribute, its name."""
    if not (inspect.isfunction(function) or function is wf.Markov):
        return f"`{name}`"
    given = inspect.signature(function).parameters.values()
    bare = [each.replace(annotation=each.empty) for each in given if each.name != "self"]
    return f"`{name}{inspect.Signature(bare)}`".replace("'", '"')


def bases(kind: type) -> list[type]:
    return [base for base in kind.__mro__ if base.__module__.startswith("wordfield")]


def members(kind: type) -> dict[str, Any]:
    """What a class itself defines: its fields, what it assigns to `self`, properties, methods."""
    names = [n for n, hint in inspect.get_annotations(kind).items() if "Callable" not in str(hint)]
    for node in ast.walk(ast.parse(textwrap.dedent(inspect.getsource(kind)))):
        stored = isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
        if stored and ast.unparse(node.value) == "self":
            names.append(node.attr)
    internal = INTERNAL.get(kind.__name__, "").split()
    public = [name for name in [*names, *vars(kind)] if name[0] != "_" and name not in internal]
    return {name: vars(kind).get(name) for name in public}


def listed(found: dict[str, Any], said: str = "") -> tuple[str, str]:
    """A sentence with the attributes that were not `said`, and a line for each method."""
    methods = {name: each for name, each in found.items() if inspect.isfunction(each)}
    attributes = ", ".join(
        f"`{name}`" for name in found if name not in methods and f"`{name}`" not in said
    )
    lines = [f"- {call(name, method)}: {summary(method)}" for name, method in methods.items()]
    return attributes and f" Has {attributes}.", "\n".join(lines)


def python() -> Iterator[str]:
    """Members that several classes inherit are described once, after the classes."""
    yield "### Functions"
    yield "\n".join(
        f"- {call(name, each)}: {summary(each)}"
        for name, each in PUBLIC.items()
        if inspect.isfunction(each)
    )
    yield "### Classes"
    classes = [each for each in PUBLIC.values() if inspect.isclass(each)]
    heirs: dict[type, list[str]] = defaultdict(list)
    for kind in classes:
        for base in bases(kind):
            heirs[base].append(kind.__name__)
    shared = [base for base in heirs if len(heirs[base]) > 1 and base not in classes]
    for kind in classes:
        found: dict[str, Any] = {}
        inherited: dict[str, Any] = {}
        for base in reversed(bases(kind)):
            elsewhere = base in shared or (base in classes and base is not kind)
            (inherited if elsewhere else found).update(members(base))
        described = {call(name, each) for name, each in inherited.items()}
        own = {name: each for name, each in found.items() if call(name, each) not in described}
        attributes, methods = listed(own, description(kind))
        parent = "".join(f" A `{b.__name__}`." for b in bases(kind)[1:] if b in classes)
        yield f"**{call(kind.__name__, kind)}** {description(kind)}{parent}{attributes}"
        yield methods
    yield "### Shared members"
    common: dict[str, dict[str, Any]] = defaultdict(dict)
    for base in shared:
        common[", ".join(heirs[base])].update(members(base))
    for names, found in common.items():
        attributes, methods = listed(found)
        yield f"**{names}.**{attributes}"
        yield methods


def page() -> str:
    """The page as it should be. Its opening, down to the marker, is kept."""
    opening = PAGE.read_text(encoding="utf-8").partition(MARKER)[0]
    parts = [MARKER, "## Commands", *commands(), "## Python", *python()]
    return opening + "\n\n".join(filter(None, parts)) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
