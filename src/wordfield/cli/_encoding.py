"""The options that choose an encoder, and the words that it reads."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from .._errors import some
from ._output import counted, note

if TYPE_CHECKING:
    from ..model import Words

Encoder = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help="What reads passages for their senses: auto, english, multilingual, counts, a name on "
        "the Hugging Face Hub (name@revision too), or a folder.",
    ),
]
WordsFlag = Annotated[
    str | None,
    typer.Option(
        "--words",
        metavar="N",
        help="Find the senses of the N most ambiguous words, of words with commas between, or of "
        "all. Those found before are always included.",
    ),
]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Read the passages on this Dask cluster.")
]


def words_of(typed: str | None) -> "Words | None":
    if typed is None or typed == "all":
        return None if typed is None else "all"
    return int(typed) if typed.isdecimal() else [word for word in typed.split(",") if word.strip()]


def note_covered(words: Sequence[str], encoder: str) -> None:
    listed = f": {some(words)}" * bool(words)
    note(f"It has the senses of {counted(len(words), 'word')}{listed}. Encoder: {encoder}.")
