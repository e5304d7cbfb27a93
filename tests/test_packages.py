"""Packages keep out of one another's private members.

Ruff's SLF001 cannot hold this, since it also refuses such use between the modules of one package.
"""

import ast
from pathlib import Path

import pytest

import wordfield

SOURCE = Path(wordfield.__file__).parent
PACKAGES = {path.parent.name: [*path.parent.rglob("*.py")] for path in SOURCE.glob("*/__init__.py")}
PACKAGES["top"] = [*SOURCE.glob("*.py")]
PUBLIC_IN_PYTHON = {"_asdict", "_exit", "_fields", "_make", "_replace"}


def defined_by(node):
    match node:
        case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.Name(name, ast.Store()):
            return name
        case ast.Attribute(ast.Name("self"), name, ast.Store()):
            return name
    return None


@pytest.mark.parametrize("package", sorted(PACKAGES))
def test_a_package_uses_only_the_private_members_that_it_defines(package):
    nodes = [
        (path, n) for path in PACKAGES[package] for n in ast.walk(ast.parse(path.read_bytes()))
    ]
    own = {defined_by(node) for _, node in nodes} | PUBLIC_IN_PYTHON
    foreign = [
        f"{path.name}:{node.lineno}: {ast.unparse(node)}"
        for path, node in nodes
        if isinstance(node, ast.Attribute)
        and node.attr.startswith("_")
        and not node.attr.endswith("__")
        and node.attr not in own
        and ast.unparse(node.value) != "self"  # a subclass may use what it inherits
    ]
    assert not foreign
