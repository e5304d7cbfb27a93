"""The flag that enables some of the books."""

from typing import Annotated

import typer

Books = Annotated[
    list[str] | None,
    typer.Option("--books", help="A book or group to use. Repeat it for more.", show_default="all"),
]
