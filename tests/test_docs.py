"""The reference pages are held to the code."""

import ast
import dataclasses
import inspect
import re
from pathlib import Path

import pytest
import typer

import wordfield as wf
from wordfield.cli import app
from wordfield.model import _container
from wordfield.model._validation import RULES

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
COMMANDS = typer.main.get_command(app).commands
PUBLIC = {name: getattr(wf, name) for name in wf.__all__}
# Of a vocabulary, only the members that the page names are public.
CLASSES = [
    kind
    for kind in PUBLIC.values()
    if inspect.isclass(kind) and not issubclass(kind, Exception | wf.Vocabulary)
]


def prose(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text(encoding="utf-8"))


def sections(name):
    """Each second-level heading of a page, with the text under it."""
    parts = re.split(r"(?m)^## (.*)", prose(ROOT / "docs" / name))
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def flags_in(text):
    return set(re.findall(r"`(--?[a-z][a-z-]*)", text))


def call(name, function):
    """A call as the page writes it: with its defaults, and without its annotations."""
    given = inspect.signature(function).parameters.values()
    bare = [each.replace(annotation=each.empty) for each in given if each.name != "self"]
    return f"`{name}{inspect.Signature(bare)}`".replace("'", '"')


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_is_documented_with_exactly_its_flags(name):
    page = sections("commands.md")
    documented = flags_in(page[name])
    text = " ".join(page[name].split())
    if "figure flags" in text:
        documented |= flags_in(page["Figure flags"])
    if "reading flags" in text:
        documented |= flags_in(page["Reading flags"])
    if "reading flags" in text or "grouping flags" in text:
        documented |= flags_in(page["Grouping flags"])
    options = [option for each in COMMANDS[name].params for option in each.opts]
    options += [option for each in COMMANDS[name].params for option in each.secondary_opts]
    assert documented == {option for option in options if option.startswith("-")}


def test_every_public_name_is_documented_and_every_function_with_its_arguments():
    page = prose(ROOT / "docs" / "python.md")
    for name, value in PUBLIC.items():
        called = inspect.isfunction(value) or value is wf.Markov
        assert (call(name, value) if called else name) in page


@pytest.mark.parametrize("kind", CLASSES, ids=lambda kind: kind.__name__)
def test_every_public_member_is_documented(kind):
    (text,) = (t for title, t in sections("python.md").items() if kind.__name__ in title.split())
    text += sections("python.md")["Tables of results"]
    ours = [base for base in kind.__mro__ if base.__module__.startswith("wordfield")]
    names = {name for base in ours for name in vars(base)}
    if dataclasses.is_dataclass(kind):
        names |= {field.name for field in dataclasses.fields(kind)}
    for node in ast.walk(ast.parse(inspect.getsource(kind))):
        stored = isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
        if stored and ast.unparse(node.value) == "self":
            names.add(node.attr)
    members = {name: getattr(kind, name, None) for name in names if not name.startswith("_")}
    written = [call(n, m) if inspect.isfunction(m) else f"`{n}`" for n, m in members.items()]
    assert [member for member in written if member not in text] == []


def test_every_type_that_is_returned_can_be_imported():
    package = Path(wf.__file__).parent
    sources = (path.read_text(encoding="utf-8") for path in package.rglob("*.py"))
    ours = {name for source in sources for name in re.findall(r"(?m)^class (\w+)", source)}
    members = [
        getattr(member, "fget", None) or getattr(member, "func", member)
        for kind in CLASSES
        for name, member in inspect.getmembers(kind)
        if not name.startswith("_")
    ]
    functions = filter(inspect.isfunction, [*PUBLIC.values(), *members])
    hints = [function.__annotations__.get("return") for function in functions]
    for kind in filter(dataclasses.is_dataclass, CLASSES):
        hints += [field.type for field in dataclasses.fields(kind) if field.name[0] != "_"]
    assert set(re.findall(r"\w+", str(hints))) & ours <= set(PUBLIC)


def array_types(table):
    """A row may name several arrays, with a type for each or one for them all."""
    types = {}
    for names, kinds in re.findall(r"(?m)^\| (`[^|]+)\|([^|]+)", table):
        names, kinds = re.findall(r"[\w.]+", names), re.findall(r"bool|[a-z]+\d+", kinds)
        kinds *= len(names) if len(kinds) == 1 else 1
        types |= dict(zip(names, kinds, strict=True))
    return types


def test_the_file_format_page_lists_what_a_file_holds(planted_file):
    page, (arrays, header) = sections("file-format.md"), _container.read(planted_file)
    listed = array_types(page["Arrays"])
    assert listed == {name: rule.dtype for name, rule in RULES.items() if rule.group != "senses"}
    assert listed.items() >= {name: array.dtype.name for name, array in arrays.items()}.items()
    assert {*header, *header["model"], *header["corpus"]} <= set(
        re.findall(r"`(\w+)`", page["Header"] + page["Arrays"])
    )


def anchors(page):
    titles = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    broken = []
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose(page)):
        file, _, anchor = link.partition("#")
        target = page.parent / file if file else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert broken == []


def test_the_readme_lists_every_page():
    readme, *others = PAGES
    assert [page.name for page in others if f"(docs/{page.name})" not in prose(readme)] == []
