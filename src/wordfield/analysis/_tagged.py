"""The whole corpus with its sense keys, as CSV or CoNLL-U."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._errors import WordfieldError
from .._files import PathLike, check_writable, replacing
from .._progress import Progress, Report, reporting, silent
from .._tables import csv_cells
from .._workers import ranges
from ..contexts import COUNTS
from ..corpus import (
    Corpus,
    UseColumns,
    edges,
    hidden_words,
    position_index,
    search,
    shown_text,
    stretch,
)
from ..model import MOST_AMBIGUOUS, Model, Words

Array = NDArray[Any]

_TOKENS_AT_ONCE = 1 << 16
_NONE, _USER, _ASIDE = 101, 102, 103  # After the machine's confidences, in hundredths.
_IN_MISC = str.maketrans(
    {"|": "\\p", " ": "\\s", "\\": "\\\\", "\t": "\\t", "\n": "\\n", "\r": "\\r"}
)


def write_tagged(
    model: Model,
    path: PathLike,
    *,
    words: Words | None = None,
    progress: Report | None = None,
    client: Any = None,
) -> list[str]:
    """Write every word of the corpus with its sense's key, its confidence and whose tag it is.

    The name's ending, .csv or .conllu, chooses the format. `words` and `client` are those of
    `Model.find_senses`, whose list is returned: by default 100 words, or with counts "all". Other
    words have no sense, nor has a use that the user set aside. Raises `WordfieldError` for another
    ending.

    >>> write_tagged(model, "tagged.conllu", words="all")
    """
    formats = {".csv": (_csv, "utf-8-sig"), ".conllu": (_conllu, "utf-8")}
    if (kind := Path(path).suffix.lower()) not in formats:
        raise WordfieldError(f"Cannot tell the format of {path}. End it in .csv or .conllu.")
    check_writable(path)
    report, (write, encoding) = progress or silent, formats[kind]
    words = ("all" if model.encoder == COUNTS else MOST_AMBIGUOUS) if words is None else words
    # An earlier search is no edit, and must not take its tokens from the words in it.
    listed = isinstance(words, Iterable) and not isinstance(words, str)
    covered = [
        query
        for query in model.find_senses(words, report, client)
        if listed or query in model.corpus.vocabulary.index or query in model.edits.edited
        if not hidden_words(model.corpus).within(query)
    ]
    tags = _Tags(model, covered, words == "all", report)
    with replacing(path) as partial, partial.open("w", encoding=encoding, newline="") as file:
        for position, text in write(model.corpus, tags):
            file.write(text)
            report(Progress("Writing", position, len(model.corpus.ids)))
    return covered


class _Tags:
    """For each token, an index into `keys`, and a `mark`: the confidence, or one of the above."""

    def __init__(self, model: Model, listed: list[str], every_word: bool, report: Report) -> None:
        corpus = model.corpus
        # A word that is too rare for a search of its senses has one.
        self.keys = [f"{word}/a" for word in corpus.vocabulary.words] + [""]
        none = len(self.keys) - 1
        self.key = np.minimum(corpus.ids, none) if every_word else np.full_like(corpus.ids, none)
        self.mark = np.where(self.key == none, np.uint8(_NONE), np.uint8(100))
        position_index(corpus).sort()
        # The user's queries come after the plain words, and so take their tokens over.
        queries = sorted(listed, key=lambda text: text not in corpus.vocabulary.index)
        for query in reporting("Reading senses", queries, report):
            senses = model.senses(query)
            positions = np.concatenate([senses.positions, senses.aside]).astype(np.int64)
            key, mark = np.full(len(positions), none), np.full(len(positions), _ASIDE)
            key[: len(senses.labels)] = len(self.keys) + senses.labels.astype(np.int64)
            sure = np.rint(100 * senses.confidence.astype(float))
            mark[: len(senses.labels)] = np.where(senses.by_user, _USER, sure)
            self.keys += [sense.key for sense in senses]
            lengths = np.ones_like(positions)
            if query not in corpus.vocabulary.index:
                hits = search(corpus, query)
                lengths = hits.lengths[hits.positions.searchsorted(positions)]
            for offset in range(lengths.max(initial=0)):
                rows = np.flatnonzero(lengths > offset)
                rows = rows[(self.mark[positions[rows] + offset] < _USER) | (mark[rows] >= _USER)]
                self.key[positions[rows] + offset] = key[rows]
                self.mark[positions[rows] + offset] = mark[rows]


def _joined(*columns: Any) -> str:
    """Columns of strings as one text, row after row."""
    table = np.empty((len(columns[-1]), len(columns)), object)
    for k, column in enumerate(columns):
        table[:, k] = column
    return "".join(table.ravel().tolist())


def _csv(corpus: Corpus, tags: _Tags) -> Iterator[tuple[int, str]]:
    books = csv_cells(corpus.books)
    words, keys = (
        np.array([f",{cell}" for cell in csv_cells(names)], object)
        for names in (corpus.vocabulary.types, tags.keys)
    )
    marks = [f",{n / 100:g},machine" for n in range(_NONE)]
    ends = np.array([*marks, ",,", ",1,user", ",,user"], object)
    own = ["book", "document", "line", "position", "word", "sense", "confidence", "tagged_by"]
    metadata = UseColumns(corpus, own).metadata
    cells = zip([""] * len(corpus.document_books), *map(csv_cells, metadata.values()), strict=True)
    tails = np.array([",".join(row) + "\r\n" for row in cells], object)
    yield 0, ",".join(csv_cells([*own, *metadata])) + "\r\n"
    for start, stop in ranges(len(corpus.ids), _TOKENS_AT_ONCE):
        here = np.arange(start, stop)
        here = here[corpus.included(here)]
        documents, lines = corpus.documents_of(here), corpus.lines_of(here)
        new = (np.diff(documents, prepend=-1) != 0) | (np.diff(lines, prepend=-1) != 0)
        places = corpus.document_books[documents[new]], documents[new], lines[new]
        heads = [f"{books[b]},{d},{line}," for b, d, line in np.transpose(places).tolist()]
        tagged = (
            words[corpus.ids[here]],
            keys[tags.key[here]],
            ends[tags.mark[here]],
            tails[documents],
        )
        positions = list(map(str, here.tolist()))
        yield stop, _joined(np.array(heads, object)[new.cumsum() - 1], positions, *tagged)


def _conllu(corpus: Corpus, tags: _Tags) -> Iterator[tuple[int, str]]:
    """A row for each word. Punctuation, which is no token, stays in the sentence's `text`."""
    keys = [key and f"Sense={key.translate(_IN_MISC)}|" for key in tags.keys]
    marks = [f"Confidence={n / 100:g}|TaggedBy=machine\n" for n in range(_NONE)]
    senses = np.array(["\t_" * 7 + "\t" + key for key in keys], object)
    ends = np.array([*marks, "_\n", *["TaggedBy=user\n"] * 2], object)
    numbers = np.array([f"{n + 1}\t" for n in range(_TOKENS_AT_ONCE)], object)
    read = _sentences if corpus.has_text else _bare_lines
    for document, (first, last) in enumerate(corpus.spans().tolist()):
        book, start = shown_text(corpus.books[corpus.document_books[document]]), first
        while start < last:
            starts, texts, forms = read(corpus, start, min(start + _TOKENS_AT_ONCE, last))
            if start + len(forms) < last and len(starts) > 1:  # The last sentence may go on.
                starts, texts, forms = starts[:-1], texts[:-1], forms[: starts[-1]]
            here = slice(start, start + len(forms))
            ids = numbers[np.arange(len(forms)) - starts.repeat(np.diff([*starts, len(forms)]))]
            places = zip((start + starts).tolist(), corpus.lines_of(start + starts), strict=True)
            ids[starts] = [
                f"# sent_id = {position}\n# book = {book}\n# line = {line}\n# text = {text}\n1\t"
                for (position, line), text in zip(places, texts, strict=True)
            ]
            closing = ends[tags.mark[here]]
            closing[starts - 1] += "\n"
            heading = f"# newdoc id = {document}\n" * (start == first)
            yield here.stop, heading + _joined(ids, forms, senses[tags.key[here]], closing)
            start = here.stop


def _sentences(corpus: Corpus, start: int, stop: int) -> tuple[Array, list[str], list[str]]:
    """Where in these tokens each sentence starts, the sentences, and the words as written."""
    text, origin, spans = stretch(corpus, start, stop - 1)
    spans, cuts = spans[start - origin : stop - origin], edges(text, "sentence")
    sentence, starts = np.unique(cuts.searchsorted(spans[:, 0], "right"), return_index=True)
    bounds = zip(cuts[sentence - 1].tolist(), cuts[sentence].tolist(), strict=True)
    forms = [text[a:b] for a, b in zip(*spans.T.tolist(), strict=True)]
    forms = [form if form.isalnum() else shown_text(form).strip() or "_" for form in forms]
    return starts, [shown_text(text[a:b]).strip() for a, b in bounds], forms


def _bare_lines(corpus: Corpus, start: int, stop: int) -> tuple[Array, list[str], list[str]]:
    """Without the text, lines stand for sentences and tokens for words."""
    starts = np.flatnonzero(np.diff(corpus.lines_of(np.arange(start, stop)), prepend=-1))
    forms = [shown_text(corpus.vocabulary.types[i]) for i in corpus.ids[start:stop].tolist()]
    return starts, [" ".join(forms[a:b]) for a, b in pairwise([*starts, len(forms)])], forms
