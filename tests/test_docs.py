"""The manual is held to the code."""

import dataclasses
import inspect
import re
import runpy
from pathlib import Path

import pytest
import typer

import wordfield as wf
from wordfield.cli import app
from wordfield.model import _container
from wordfield.model._validation import FORMS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
PUBLIC = {name: getattr(wf, name) for name in wf.__all__}
# Few members of a vocabulary are public.
CLASSES = [
    kind
    for kind in PUBLIC.values()
    if inspect.isclass(kind) and not issubclass(kind, Exception | wf.Vocabulary)
]


def prose(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text(encoding="utf-8"))


def test_the_reference_is_up_to_date():
    generator = runpy.run_path(str(ROOT / "tools" / "make_reference.py"))
    written = generator["PAGE"].read_text(encoding="utf-8")
    assert written == generator["page"](), "Run: python tools/make_reference.py"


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


def test_the_manual_lists_what_a_model_file_holds(planted_file):
    page = prose(ROOT / "docs" / "development.md").partition("## The model file")[2]
    file = _container.File(planted_file)
    arrays, header = file.arrays, file.header
    listed = array_types(page)
    assert listed == {name: dtype for name, (dtype, _) in FORMS.items()}
    assert listed.items() >= {name: array.dtype.name for name, array in arrays.items()}.items()
    assert {*header, *header["model"], *header["corpus"]} <= set(re.findall(r"`(\w+)`", page))


def test_commands_in_examples_exist_with_their_flags():
    commands = typer.main.get_command(app).commands
    text = "\n".join(page.read_text(encoding="utf-8") for page in [*PAGES, ROOT / "CHANGELOG.md"])
    code = "".join(re.findall(r"(?ms)^```sh\n.*?^```|`wordfield [a-z][^`]*`", text))
    examples = re.findall(r"(?m)(?:^|`)wordfield ([a-z-]+)([^`#\n]*)", code)
    unknown = [
        (name, flag)
        for name, rest in examples
        for flag in re.findall(r" (--?[a-z][a-z-]*)", rest)
        if not any(flag in each.opts + each.secondary_opts for each in commands[name].params)
    ]
    assert len(examples) > 50
    assert unknown == []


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


def test_the_readme_quotes_its_figures_from_the_results():
    headline = prose(ROOT / "README.md").partition("## Results")[2].partition("\n## ")[0]
    quoted, measured = (
        set(re.findall(r"\b\d+(?:\.\d+)?\b", text))
        for text in (headline, prose(ROOT / "docs" / "results.md"))
    )
    assert quoted
    assert quoted <= measured


def test_the_readme_lists_every_page():
    readme, *others = PAGES
    assert [page.name for page in others if f"(docs/{page.name})" not in prose(readme)] == []
