"""The `wordfield` command. The packages load their modules only when a command uses them."""

import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Annotated

import typer

from .._errors import UnknownWordError, WordfieldError
from .._progress import listening
from .._version import __version__
from ._output import Log, note

_INTERRUPTED = 130  # Typer's exit status after Ctrl-C

# For each panel of --help: its modules, and the commands in each.
_COMMANDS = {
    None: {
        "_explore": "explore",
        "_build": "build upgrade",
        "_inspect": "inspect",
        "_similar": "similar",
        "_senses": "senses",
        "_concordance": "concordance collocates",
        "_compare": "compare keywords",
        "_trend": "trend frequency",
        "_markov": "entropy walk",
        "_plot": "plot",
        "_export": "export tag",
        "_evaluate": "evaluate",
    },
    "Your work on a study": {
        "_teach": "teach",
        "_edit": "rename merge split recut retag set_aside restore undo redo revert",
        "_audit": "audit",
        "_edits": "edits attach take_edits",
        "_bundle": "bundle rebuild",
    },
}

app = typer.Typer(
    help="See what the words of your own texts mean.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for _panel, _modules in _COMMANDS.items():
    for _module, _names in _modules.items():
        for _name in _names.split():
            _command = getattr(import_module(f".{_module}", __name__), _name)
            app.command(rich_help_panel=_panel)(_command)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"wordfield {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """See what the words of your own texts mean."""


def main(arguments: list[str] | None = None) -> None:
    """Run a command, by default this process's own.

    A user's mistake ends in one message, and never in a traceback.
    """
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        with warnings.catch_warnings(), _flushing(), listening(Log(after=1)):
            warnings.showwarning = lambda message, *where: note(f"Warning: {message}")
            app(arguments, prog_name="wordfield")
    except SystemExit as stop:
        # Python would first wait for its threads, and one that is compiling takes seconds.
        if stop.code == _INTERRUPTED and arguments is None:
            os._exit(_INTERRUPTED)
        raise
    except (WordfieldError, UnknownWordError) as error:
        _fail(str(error))
    except BrokenPipeError:
        sys.exit(1)
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        _fail(f"{where}{error.strerror}." if error.strerror else str(error))
    except MemoryError:
        _fail("Out of memory. Lower --max-words, or raise --min-count.")


@contextmanager
def _flushing() -> Iterator[None]:
    """Meet a closed pipe or a full disk now, and not in Python's own flush at exit."""
    try:
        yield
    finally:
        try:
            sys.stdout.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            raise


def _fail(message: str) -> None:
    note(f"Error: {message}")
    sys.exit(1)
