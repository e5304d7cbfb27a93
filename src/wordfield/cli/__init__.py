"""The `wordfield` command. The packages load their modules only when a command uses them."""

import os
import sys
import warnings
from collections.abc import Callable
from typing import Annotated

import typer

from .._errors import UnknownWordError, WordfieldError
from .._progress import listening
from .._version import __version__
from ._build import build, explore, upgrade
from ._change import compare, frequency, keywords, trend
from ._concordance import collocates, concordance
from ._edit import merge, recut, redo, rename, restore, retag, revert, set_aside, split, undo
from ._evaluate import evaluate
from ._export import export, plot, tag
from ._flags import with_flag_groups
from ._inspect import inspect
from ._judging import audit, teach
from ._markov import entropy, walk
from ._output import Log, note
from ._senses import senses, similar
from ._study import attach, bundle, edits, rebuild, take_edits

_INTERRUPTED = 130  # Typer's exit status after Ctrl-C
_STUDY = "Your work on a study"

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _add(*commands: Callable[..., None], panel: str | None = None) -> None:
    for command in commands:
        app.command(rich_help_panel=panel)(with_flag_groups(command))


_add(explore, build, upgrade, inspect, similar, senses, concordance, collocates, compare, keywords)
_add(trend, frequency, entropy, walk, plot, export, tag, evaluate)
_add(teach, rename, merge, split, recut, retag, set_aside, restore, undo, redo, panel=_STUDY)
_add(revert, audit, edits, attach, take_edits, bundle, rebuild, panel=_STUDY)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"wordfield {__version__}")
        raise typer.Exit


_VERSION = typer.Option("--version", callback=_print_version, help="Show the version.")


@app.callback()
def _options(version: Annotated[bool, _VERSION] = False) -> None:
    """See what the words of your own texts mean."""


def main(arguments: list[str] | None = None) -> None:
    """Run a command, by default this process's own.

    A user's mistake ends in one message, and never in a traceback.
    """
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        with warnings.catch_warnings(), listening(Log(after=1)):
            warnings.showwarning = lambda message, *where: note(f"Warning: {message}")
            try:
                app(arguments, prog_name="wordfield")
            finally:
                _flush()
    except SystemExit as stop:
        # Python would first wait for its threads, and one that is compiling takes seconds.
        if stop.code == _INTERRUPTED and arguments is None:
            os._exit(_INTERRUPTED)
        raise
    except (WordfieldError, UnknownWordError) as error:
        note(f"Error: {error}")
    except BrokenPipeError:
        pass
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        note(f"Error: {where}{error.strerror}." if error.strerror else f"Error: {error}")
    except MemoryError:
        note("Error: Out of memory. Lower --max-words, or raise --min-count.")
    sys.exit(1)


def _flush() -> None:
    """Meet a closed pipe or a full disk now, and not in Python's own flush at exit."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise
