"""From paths and the reading flags to a corpus or a model."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from .. import corpus as corpora
from .. import edits as work
from .. import model as library
from .._errors import WordfieldError, needing
from ._flags import given, refuse_idle
from ._output import note, progress_bar

Paths = Annotated[
    list[Path] | None,
    Argument(
        metavar="[PATH]...", help="Files and folders, or one model.", show_default="the sample"
    ),
]
_METADATA_HELP = "A table (CSV or Excel) with a row for each file, or a pattern: {year}_{author}."
_INCLUDE_HELP = "Read what is left out: notes, stage... inspect names the kinds."
_flag = partial(Option, rich_help_panel="Reading")


@dataclass(frozen=True)
class GroupingFlags:
    """The flags that apply to a saved model as they do to texts."""

    metadata: Annotated[list[str] | None, _flag(help=_METADATA_HELP, metavar="FILE")] = None
    group_by: Annotated[
        list[str] | None, _flag(help="The column to group by. Repeat it for more.")
    ] = None
    bin: Annotated[
        str | None,
        _flag(help="Periods: a width (10), year, month or day, or edges (1840,1860,1921)."),
    ] = None
    where: Annotated[
        str | None, _flag(help='Use only these documents: "year >= 1900 and party = Whig".')
    ] = None

    def refuse_groups(self, when: str, remedy: str = "") -> None:
        """Call this where the result would be the same under any groups."""
        metadata = self.where is None and self.metadata
        refuse_idle(when, remedy, group_by=self.group_by, bin=self.bin, metadata=metadata)

    def load(self, path: Path, editing: bool = False) -> "library.Model":
        """A saved model under these flags. With `editing`, each edit is written at once."""
        model = library.load(path)
        if given(self):
            model = model.regroup(self.group_by, self.where, self.bin, self.metadata)
            self._note_joins(model.corpus)
        if editing:
            model.use_edits(work.edits_path(path))
        return model

    def _note_joins(self, corpus: "corpora.Corpus") -> None:
        for source in dict.fromkeys(corpus.metadata.sources.values() if self.metadata else ()):
            note(f"Metadata: {source}.")


@dataclass(frozen=True)
class ReadingFlags(GroupingFlags):
    """Each but `scheduler` is the argument of `wordfield.read` with the same name."""

    min_count: Annotated[
        int | None, _flag(help="Keep words this frequent.", min=1, show_default="1 to 10, by size")
    ] = None
    max_words: Annotated[
        int | None, _flag(help="Keep at most this many words.", min=1, show_default="100000")
    ] = None
    stop_words: Annotated[Path | None, _flag(help="A file of words to drop.")] = None
    keep_words: Annotated[Path | None, _flag(help="A file of words to keep, however rare.")] = None
    keep_case: Annotated[bool, _flag("--keep-case", help="Tell Rose from rose.")] = False
    tokenized: Annotated[
        bool, _flag("--tokenized", help="Split at white space only; keep tokens exactly.")
    ] = False
    encoding: Annotated[str | None, _flag(help="The texts' encoding.", show_default="detected")] = (
        None
    )
    lemma: Annotated[bool, _flag("--lemma", help="Read CoNLL-U or VRT lemmas, not forms.")] = False
    text_column: Annotated[str | None, _flag(help="The column that holds a table's text.")] = None
    language: Annotated[
        str | None, _flag(help="The texts' language, such as fr or tr.", metavar="CODE")
    ] = None
    include: Annotated[list[str] | None, _flag(help=_INCLUDE_HELP, metavar="KIND")] = None
    scheduler: Annotated[str | None, _flag(help="Use this Dask cluster.", metavar="ADDRESS")] = None

    def options(self) -> dict[str, Any]:
        """The arguments of `wordfield.read` that the user set."""
        return {name: value for name, value in given(self).items() if name != "scheduler"}

    def corpus(self, paths: Sequence[Path] | None, threads: int | None = None) -> "corpora.Corpus":
        """The sample if there are no paths, a saved model's corpus, or else what the paths hold."""
        if model := self.model(paths):
            return model.corpus
        with progress_bar() as progress, client_at(self.scheduler) as client:
            options = self.options()
            options.update(threads=threads, client=client, progress=progress)
            corpus = corpora.read(paths, **options) if paths else corpora.sample(**options)
        self._note_joins(corpus)
        return corpus

    def model(self, paths: Sequence[Path] | None) -> "library.Model | None":
        """The saved model that `paths` name, under the grouping flags; None if they name texts."""
        if not paths or not names_model(paths):
            return None
        if len(paths) > 1:
            raise WordfieldError("Give either one model or texts, not several models or both.")
        fixed = [name for name in self.options() if not hasattr(GroupingFlags, name)]
        if flags := ", ".join(f"--{name.replace('_', '-')}" for name in fixed):
            raise WordfieldError(f"{flags} cannot change a saved model. Give the texts themselves.")
        refuse_idle("on a saved model", scheduler=self.scheduler)
        return self.load(paths[0])


def names_model(paths: Sequence[Path] | None) -> bool:
    return any(map(library.is_model_file, paths or ()))


@contextmanager
def client_at(scheduler: str | None) -> Iterator[Any]:
    """A Dask client, or None without an address."""
    if scheduler is None:
        yield None
        return
    with needing("cluster", "--scheduler"):
        from distributed import Client
        from distributed.comm.addressing import get_address_host_port
    try:
        # A Client that is given a malformed address hangs for 20 s when it is collected.
        get_address_host_port(scheduler)
        client = Client(scheduler, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise WordfieldError(
            f"No Dask scheduler answers at {scheduler} ({error}). Check the address."
        ) from None
    with client:
        yield client
