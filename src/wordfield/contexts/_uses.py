"""Some uses of one query, in a corpus or in new texts, with what stands around each."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np
import regex
from numpy.typing import NDArray

from ..corpus import Corpus, Hits, Vocabulary, document_bounds, shown_text

Array = NDArray[Any]
Quote = tuple[str, str, str]  # the text before a use, the use, and the text after it

REACH = 30  # words each way, in a window of ids
OFFSETS = np.r_[-REACH:0, 1 : REACH + 1]
CLOSENESS = np.abs(OFFSETS).astype(np.float32) ** -0.65

_RUN = 8  # words: a passage is three runs
_BEFORE_A_NAME = regex.compile(r"(?:\w|\b\p{Lu}\p{Ll}{0,2}\.) \Z")
_HASHED = np.r_[-4:0, 1:5]
_MIXERS = np.random.default_rng(0).integers(2**63, size=8, dtype=np.uint64) * 2 + 1


@dataclass(frozen=True)
class Uses:
    """Each use has `lengths` tokens from its position in `ids`, in a text from start to stop.

    `quote` gives the wording from a first token to a last, cut around a use's first and last.
    """

    hits: Hits
    blank: int  # the first id that is no kept word's
    ids: Array
    positions: Array
    lengths: Array
    starts: Array
    stops: Array
    quote: Callable[[int, int, int, int], Quote]

    def __len__(self) -> int:
        return len(self.positions)

    @classmethod
    def in_corpus(cls, corpus: Corpus, hits: Hits, rows: Array | slice) -> Self:
        """A *row* is the index of a use among the hits."""
        positions = hits.positions[rows]
        bounds = document_bounds(corpus, positions)
        blank, lengths = len(corpus.vocabulary), hits.lengths[rows]
        return cls(hits, blank, corpus.ids, positions, lengths, *bounds, corpus.quote)

    @classmethod
    def at(cls, corpus: Corpus, positions: Array, lengths: Array | None = None) -> Self:
        """Of whatever stands there: single tokens, unless they have `lengths`."""
        lengths = np.ones_like(positions) if lengths is None else lengths
        return cls.in_corpus(corpus, Hits("", positions, lengths, {}, None), np.s_[:])

    @classmethod
    def in_texts(
        cls, vocabulary: Vocabulary, hits: Hits, texts: Sequence[str]
    ) -> tuple[Self, Array]:
        """Every use in the texts, and the text of each.

        A text that has none gets uses of no length, which stand for the words around them.
        """
        ids, found, firsts, blank = list[int](), [], [], len(vocabulary)
        for owner, text in enumerate(texts):
            tokens, start = vocabulary.tokenize(text), len(ids)
            ids += [*(vocabulary.index.get(token, blank) for token in tokens), blank]
            middles = range(min(len(tokens) // 2, REACH), len(tokens) + 1, 2 * REACH)
            places = places_of(hits, tokens) or dict.fromkeys(middles, 0)
            found += [(start + at, n, start, len(ids) - 1, owner) for at, n in places.items()]
            firsts.append(start)
        positions, lengths, starts, stops, owners = np.array(found, np.int64).reshape(-1, 5).T
        columns = np.array(ids, np.int32), positions, lengths, starts, stops
        quote = partial(_quote, vocabulary, texts, np.array(firsts))
        return cls(hits, blank, *columns, quote), owners

    def windows(self) -> Array:
        """An id for each use and each of `OFFSETS`; `blank` for a rare word, or beyond the text."""
        places = self.positions[:, None] + OFFSETS
        places[:, REACH:] += self.lengths[:, None] - 1
        inside = (self.starts[:, None] <= places) & (places < self.stops[:, None])
        return np.where(inside, self.ids.take(places, mode="clip"), self.blank).clip(max=self.blank)

    def quotes(self) -> list[Quote]:
        """Each use in its passage, as written.

        A text is cut into runs of a few words, and a passage is a run with one more on each side.
        So the words of one run share a passage, and an encoder reads it once for them all.
        """
        size, ends = 3 * _RUN, self.positions + self.lengths - 1
        firsts = self.positions - (self.positions - self.starts) % _RUN - _RUN
        firsts = np.maximum(np.minimum(firsts, self.stops - size), self.starts)
        lasts = np.minimum(np.maximum(firsts + size - 1, ends + _RUN), self.stops - 1)
        begins, ends = np.where(self.lengths > 0, [self.positions, ends], [firsts, lasts])
        wanted = list(map(tuple, np.transpose([firsts, begins, lasts, ends]).tolist()))
        # In order of position, each block of text is unpacked once.
        found = {place: self.quote(*place) for place in sorted(wanted)}
        return [found[place] for place in wanted]


def is_name(quote: Quote) -> bool:
    """Whether the word has a capital that no opening of a sentence, speech or line explains."""
    before, word, _ = quote
    return word[:1].isupper() and not word.isupper() and bool(_BEFORE_A_NAME.search(before))


def places_of(hits: Hits, tokens: list[str]) -> dict[int, int]:
    """The first token and the length of each place where one of a query's forms stands."""
    found = {
        at: length
        for length in sorted({form.count(" ") + 1 for form in hits.forms})
        for at in range(len(tokens) - length + 1)
        if " ".join(tokens[at : at + length]) in hits.forms
    }
    return dict(sorted(found.items()))


def _quote(vocabulary: Vocabulary, texts: Sequence[str], firsts: Array, *tokens: int) -> Quote:
    owner = int(firsts.searchsorted(tokens[0], "right")) - 1
    text, (first, position, last, end) = texts[owner], np.subtract(tokens, firsts[owner])
    if not (spans := vocabulary.tokenizer.spans(text)):
        return "", text, ""
    # A passage that reaches an end of the text keeps the punctuation there.
    start, stop = spans[first][0] if first else 0, spans[last][1] if last + 1 < len(spans) else None
    left, right = spans[position][0], spans[end][1]
    return shown_text(text[start:left]), shown_text(text[left:right]), shown_text(text[right:stop])


def draws(corpus: Corpus, positions: Array) -> Array:
    """A number from 0 to 1 for each position, as if at random.

    Its words choose it, so a sample does not depend on the order of the books.
    """
    hashes = corpus.ids.take(positions[:, None] + _HASHED, mode="clip").astype(np.uint64) @ _MIXERS
    order = hashes.argsort(kind="stable")
    copies = np.arange(len(order)) - hashes[order].searchsorted(hashes[order])
    hashes[order] += copies.astype(np.uint64) * _MIXERS[1]  # or all copies would be drawn together
    return ((hashes ^ hashes >> np.uint64(31)) * _MIXERS[0] + 0.5) / 2.0**64


def drawn(corpus: Corpus, positions: Array, most: int) -> Array:
    """The indices of up to `most` of these positions, by their `draws`."""
    return draws(corpus, positions).argsort(kind="stable")[:most]
