"""What the readers of texts that come already split into words share."""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import groupby, islice
from typing import NamedTuple

from .._documents import Document, ReadLog, Segment, Token, marked, unmarked
from .._settings import ReadSettings

_LONGEST_SEGMENT = 500  # Words.


class SplitWord(NamedTuple):
    form: str
    lemma: str | None
    punctuation: bool = False
    spaced: bool = True  # Whether a space stands before it.
    written: str | None = None  # In a contraction: all of it for the first word, then nothing.


class SentencePlace(NamedTuple):
    """Where a word stands: in which document, with what metadata, and in which sentence."""

    document: int
    cells: dict[str, str]
    line: int


def split_documents(
    words: Iterable[tuple[SentencePlace, SplitWord]], settings: ReadSettings, record: ReadLog
) -> Iterator[Document]:
    """A segment for each sentence. Its text shows the forms, even when its tokens are lemmas."""
    spelled = lru_cache(1 << 16)(settings.tokenizer.normalize)

    def segments(document: Iterable[tuple[SentencePlace, SplitWord]]) -> Iterator[Segment]:
        for line, entries in groupby(document, lambda entry: entry[0].line):
            while sentence := [word for _, word in islice(entries, _LONGEST_SEGMENT)]:
                yield _segment(sentence, line, spelled, settings, record)

    for (_, cells), document in groupby(words, lambda entry: entry[0][:2]):
        yield Document(segments(document), cells.items())
    if missing := record.removed.pop("no lemma", 0):
        record.warnings.append(f"{missing:,} words have no lemma, so their forms were read.")


def _segment(
    words: list[SplitWord],
    line: int,
    spelled: Callable[[str], str],
    settings: ReadSettings,
    record: ReadLog,
) -> Segment:
    shown, tokens = list[str](), list[Token]()
    for word in words:
        form, lemma = spelled(word.form), spelled(word.lemma or "").strip()
        written = word.form if word.written is None else word.written
        wordless = word.punctuation or not any(map(str.isalnum, word.form))
        shown.append(" " * (word.spaced and bool(shown)))
        if not form.strip() or (wordless and not settings.tokenized):
            shown.append(unmarked(written))
            continue
        shown.append(marked(written))
        if settings.lemma:
            record.removed["no lemma"] += not lemma
            tokens.append(lemma or form)
        else:
            tokens.append((form, lemma) if lemma else form)
    return Segment("".join(shown) + " ", line, tokens)
