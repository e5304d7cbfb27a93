"""The flags that every command which reads texts shares."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from .. import model as library
from .._errors import WordfieldError
from .._progress import Report
from ._flags import client_at, refuse_idle
from ._output import note

if TYPE_CHECKING:
    from ..corpus import Corpus
    from ..model import Model

Paths = Annotated[
    list[Path] | None,
    typer.Argument(
        metavar="[PATH]...", help="Files and folders, or one model.", show_default="the sample"
    ),
]


def _flag(name: str, help: str, **more: Any) -> Any:
    return typer.Option(name, help=help, rich_help_panel="Reading", **more)


@dataclass(frozen=True)
class GroupingFlags:
    """The flags that apply to a saved model as they do to texts."""

    metadata: Annotated[
        list[str] | None,
        _flag(
            "--metadata",
            "A table (CSV or Excel) with a row for each file, or a pattern: {year}_{author}.",
            metavar="FILE",
        ),
    ] = None
    group_by: Annotated[
        list[str] | None, _flag("--group-by", "The column to group by. Repeat it for more.")
    ] = None
    bin: Annotated[
        str | None,
        _flag("--bin", "Periods: a width (10), year, month or day, or edges (1840,1860,1921)."),
    ] = None
    where: Annotated[
        str | None, _flag("--where", 'Use only these documents: "year >= 1900 and party = Whig".')
    ] = None

    def refuse_groups(self, when: str, remedy: str = "") -> None:
        """Call this where the result would be the same under any groups."""
        metadata = self.where is None and self.metadata
        refuse_idle(when, remedy, group_by=self.group_by, bin=self.bin, metadata=metadata)

    def load(self, path: Path) -> "Model":
        """A saved model, regrouped if the flags ask for that."""
        model = library.load(path)
        if not self.group_by and not self.metadata and self.where is self.bin is None:
            return model
        model = model.regroup(self.group_by or None, self.where, self.bin, self.metadata or None)
        self._say_joins(model.corpus)
        return model

    def _say_joins(self, corpus: "Corpus") -> None:
        for source in dict.fromkeys(corpus.metadata.sources.values() if self.metadata else ()):
            note(f"Metadata: {source}.")


@dataclass(frozen=True)
class ReadingFlags(GroupingFlags):
    """Each but `scheduler` is the argument of `wordfield.read` with the same name."""

    min_count: Annotated[
        int | None,
        _flag("--min-count", "Keep words this frequent.", min=1, show_default="1 to 10, by size"),
    ] = None
    max_words: Annotated[
        int | None,
        _flag("--max-words", "Keep at most this many words.", min=1, show_default="100000"),
    ] = None
    stop_words: Annotated[Path | None, _flag("--stop-words", "A file of words to drop.")] = None
    keep_words: Annotated[
        Path | None, _flag("--keep-words", "A file of words to keep, however rare.")
    ] = None
    keep_case: Annotated[bool, _flag("--keep-case", "Tell Rose from rose.")] = False
    tokenized: Annotated[
        bool, _flag("--tokenized", "Split at white space only; keep tokens exactly.")
    ] = False
    encoding: Annotated[
        str | None, _flag("--encoding", "The texts' encoding.", show_default="detected")
    ] = None
    lemma: Annotated[bool, _flag("--lemma", "Read CoNLL-U or VRT lemmas, not forms.")] = False
    text_column: Annotated[
        str | None, _flag("--text-column", "The column of a table that holds the text.")
    ] = None
    language: Annotated[
        str | None, _flag("--language", "The texts' language, such as fr or tr.", metavar="CODE")
    ] = None
    include: Annotated[
        list[str] | None,
        _flag(
            "--include",
            "Read what is left out: notes, stage... inspect names the kinds.",
            metavar="KIND",
        ),
    ] = None
    scheduler: Annotated[
        str | None, _flag("--scheduler", "Work on this Dask cluster.", metavar="ADDRESS")
    ] = None

    def corpus(
        self,
        paths: Sequence[Path] | None,
        progress: Report | None = None,
        threads: int | None = None,
    ) -> "Corpus":
        """The sample if there are no paths, a saved model's corpus, or else what the paths hold."""
        from .. import corpus

        if model := self.model(paths):
            return model.corpus
        with client_at(self.scheduler) as client:
            options = self.given()
            options.update(threads=threads, client=client, progress=progress)
            texts = corpus.read(paths, **options) if paths else corpus.sample(**options)
        self._say_joins(texts)
        return texts

    def model(self, paths: Sequence[Path] | None) -> "Model | None":
        """The saved model that `paths` name, under the grouping flags; None if they name texts."""
        if path := self.model_path(paths):
            refuse_idle("on a saved model", scheduler=self.scheduler)
        return self.load(path) if path else None

    def model_path(self, paths: Sequence[Path] | None) -> Path | None:
        """The saved model that `paths` name, if they name one."""
        if not paths or not any(map(library.is_model_file, paths)):
            return None
        if len(paths) > 1:
            raise WordfieldError("Give either one model or texts, not several models or both.")
        fixed = [name for name in self.given() if not hasattr(GroupingFlags, name)]
        if flags := [f"--{name.replace('_', '-')}" for name in fixed]:
            raise WordfieldError(
                f"{', '.join(flags)} cannot change a saved model. Give the texts themselves."
            )
        return paths[0]

    def given(self) -> dict[str, Any]:
        """The arguments of `wordfield.read` that the user set."""
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        del values["scheduler"]
        return {name: value for name, value in values.items() if value not in (None, False, [])}


def with_reading(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the reading flags, which reach it as its argument `reading`."""
    return with_flags(command, "reading", ReadingFlags)


def with_grouping(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command on a saved model the grouping flags, as its argument `grouping`."""
    return with_flags(command, "grouping", GroupingFlags)


def with_flags(command: Callable[..., None], argument: str, kind: type) -> Callable[..., None]:
    """Give a command the fields of a dataclass as flags, gathered in one `argument`."""
    flags = inspect.signature(kind).parameters
    own = inspect.signature(command, eval_str=True).parameters

    @wraps(command)
    def run(**arguments: Any) -> None:
        given = kind(**{name: arguments.pop(name) for name in flags})
        command(**arguments, **{argument: given})

    parameters = [
        parameter.replace(kind=inspect.Parameter.KEYWORD_ONLY)
        for name, parameter in (*own.items(), *flags.items())
        if name != argument
    ]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run
