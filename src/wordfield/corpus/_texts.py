"""Strings and token lists that come from Python, not from files."""

import hashlib
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain, islice
from typing import Any

from .._errors import WordfieldError
from ..reading import Document, ReadLog, ReadSettings, Segment, marked, naming, prose
from ._shard import Shard, ShardWriter

_MOST_BOOKS = 1000
_TOKENS_IN_BLOCK = 500
_MIXED = (
    "strings and lists of tokens are mixed. Where a list of tokens is due, give text.split(); "
    "or give every text as a string."
)


def read_texts(texts: Any, settings: ReadSettings) -> tuple[Shard, list[str], ReadSettings]:
    """The shard of these texts, a name for each input, and the settings that then hold."""
    if isinstance(texts, str | bytes) or not isinstance(texts, Iterable):
        raise WordfieldError(
            f"Expected several texts, not one {type(texts).__name__}. Put it in a list: [text]."
        )
    writer = ShardWriter(settings.tokenizer)
    names, formats = [], set()
    for name, documents in _books(texts):
        record = writer.begin(settings)
        with naming(name):
            deque(writer.write(_documents(documents, settings, record)), maxlen=0)
            formats.add(record.format)
            if len(formats) > 1:
                raise WordfieldError(_MIXED)
        names.append(name)
    return (
        writer.finish(),
        names,
        replace(settings, tokenized=settings.tokenized or formats == {"tokens"}),
    )


def _books(texts: Iterable[Any]) -> Iterator[tuple[str, Iterable[Any]]]:
    """Each text is a book, unless there are so many that they must be sentences or rows."""
    if isinstance(texts, Mapping):
        if len(set(map(str, texts))) < len(texts):
            raise WordfieldError("Two books have the same name. Give each its own.")
        yield from ((str(name), [text]) for name, text in texts.items())
        return
    rest = map(_own_copy, texts)
    first = list(islice(rest, _MOST_BOOKS + 1))
    if len(first) > _MOST_BOOKS:
        yield "texts", chain(first, rest)
    else:
        yield from ((f"book {number}", [text]) for number, text in enumerate(first, 1))


def _own_copy(text: Any) -> Any:
    """A generator may hand out the same list again, refilled."""
    return text if isinstance(text, str | bytes) or not isinstance(text, Iterable) else list(text)


def _documents(texts: Iterable[Any], settings: ReadSettings, record: ReadLog) -> Iterator[Document]:
    digest = hashlib.sha256()

    def hashed(segments: Iterable[Segment]) -> Iterator[Segment]:
        for segment in segments:
            try:
                digest.update(segment.text.encode())
            except UnicodeEncodeError:
                raise WordfieldError("it holds a lone surrogate. Decode it again.") from None
            yield segment

    for number, text in enumerate(texts):
        kind = "text" if isinstance(text, str) else "tokens"
        if number and kind != record.format:
            raise WordfieldError(_MIXED)
        record.format = kind
        if isinstance(text, str):
            text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
            segments = prose([text], record)
        else:
            segments = _token_segments(text, record)
        yield Document(hashed(s._replace(line=s.line + number) for s in segments))
    record.sha256 = digest.hexdigest()


def _token_segments(tokens: Any, record: ReadLog) -> Iterator[Segment]:
    if isinstance(tokens, bytes) or not isinstance(tokens, Iterable):
        raise WordfieldError(
            f"a text is a string or a list of tokens, not {type(tokens).__name__}."
        )
    rest = iter(tokens)
    while block := list(islice(rest, _TOKENS_IN_BLOCK)):
        if odd := [token for token in block if not isinstance(token, str)]:
            raise WordfieldError(f"a token must be a string, not {type(odd[0]).__name__}.")
        words = [str(token) for token in block if token.strip()]
        record.removed["blank tokens"] += len(block) - len(words)
        yield Segment("".join(f"{marked(word)} " for word in words), 1, words)
