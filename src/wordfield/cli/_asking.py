"""Showing a passage on a terminal, and reading the one key that answers it."""

import sys
from collections.abc import Container
from typing import TYPE_CHECKING

import typer

from ._output import _CONTROLS, note

if TYPE_CHECKING:
    from ..model import Senses

STOP = "q"
_WIDTH = 25  # words each way


def on_a_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty()


def ask(found: "Senses", position: int, heading: str, menu: str, keys: Container[str]) -> str:
    """One of `keys`, or STOP, which Ctrl-C and Ctrl-D stand for too."""
    from rich.console import Console
    from rich.text import Text

    [passage] = found.passages_at([position], _WIDTH)
    note(f"\n{heading}  {passage.citation}, position {position}")
    parts = [part.translate(_CONTROLS) for part in (passage.before, passage.word, passage.after)]
    Console(stderr=True).print(Text.assemble(parts[0], (f"[{parts[1]}]", "bold reverse"), parts[2]))
    note(menu)
    while True:
        try:
            key = typer.getchar()
        except (EOFError, KeyboardInterrupt):
            return STOP
        for each in (key, key.lower()):
            if each in keys:
                return each
        if key.lower() in (STOP, ""):
            return STOP
