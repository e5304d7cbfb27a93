"""A pretrained encoder: what a transformer makes of a word in its passage.

A use's state is the mean over its word pieces at the last layer but one. A linear *frame* turns the
state into a point. The English default has one that was fitted to SemCor's senses. For any other
model it standardises each dimension over the corpus's words, so that one threshold serves them all.
"""

import json
import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache, partial
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple, Protocol

import numpy as np
from xxhash import xxh3_64_intdigest, xxh3_128_digest

from .._cache import Cache
from .._errors import WordfieldError, warn
from .._progress import Progress, Report, silent
from .._workers import Workers, one_thread, ranges
from ..corpus import Corpus
from ..vectors import unit
from ._bert import Bert, Weights, WordHead
from ._checkpoint import fingerprint, first_line, folder_of
from ._counts import random_uses
from ._encoder import SUBSTITUTES, Geometry, best_words, from_bytes, to_bytes
from ._uses import Array, Quote, Uses, is_name

_READING = "Reading passages"
_FRAME = Path(__file__).with_name("english_frame.npz")  # by benchmarks/fit_frame.py
_METHOD = 1  # Raise it with any change in the way from a passage to its point.
_FITTED_THRESHOLD, _STANDARD_THRESHOLD, _SHARPNESS = 0.14, 0.2, 17.0
_CAPITAL = 0.5  # the coordinate of a word with a capital, beside a point of length one
_MOST_PIECES = 256  # in a passage
_MOST_SUBSTITUTES = 20_000  # of the commonest words
_TOO_FOREIGN = 0.2  # the share of pieces that the model does not know
_loading = Lock()


class Network(Protocol):
    tokenizer: Any
    depth: int
    longest: int  # passage, in pieces
    n_pieces: int
    pieces_at_once: int
    threads: Any  # that may run it at once; None for any number

    def run(self, ids: Array, rows: Array, layers: Sequence[int]) -> list[Array]: ...


class _Batch(NamedTuple):
    """Passages of one length, and for some uses their indices and their places in the flat ids."""

    ids: Array
    targets: dict[int, range]


class Pretrained:
    """Making one fetches the model's files. They are loaded only for a passage not yet cached.

    Raises EncoderUnavailable if they cannot be had.
    """

    def __init__(self, name: str, corpus: Corpus, progress: Report) -> None:
        self._folder, self._corpus = folder_of(name, progress), corpus
        self.name = (
            name if "@" in name or Path(name).is_absolute() else f"{name}@{self._folder.name}"
        )
        self.fingerprint: str | None = fingerprint(self._folder)
        self._model = self.name, str(self.fingerprint), os.environ.get("WORDFIELD_DEVICE", "")
        with np.load(_FRAME) as fitted:
            self._fitted = str(fitted["fingerprint"]) == self.fingerprint
            self._frame = (fitted["mean"], fitted["axes"].astype("f4")) if self._fitted else None

    @cached_property
    def _reference(self) -> list[Quote]:
        return [] if self._fitted else random_uses(self._corpus, 100, run=4).quotes()

    @cached_property
    def _space(self) -> int:
        facts = json.dumps([_METHOD, self.fingerprint, self._reference]).encode()
        return xxh3_64_intdigest(facts + _FRAME.read_bytes() * self._fitted)

    @cached_property
    def _cache(self) -> Cache:
        """Integers and floats give slightly different points, and a run must not mix them."""
        return Cache(f"points-{self._space:016x}" + "-torch" * bool(self._model[2]))

    def geometry(self) -> Geometry:
        threshold = _FITTED_THRESHOLD if self._fitted else _STANDARD_THRESHOLD
        return Geometry(self._space, threshold, _SHARPNESS)

    def encode(self, uses: Uses, progress: Report) -> Array:
        found = self.read(uses.quotes(), False, progress)
        size = len(found[0]) if found else self._framed(progress)[1].shape[1] + 1
        return from_bytes(np.frombuffer(b"".join(found), np.int8).reshape(-1, size))

    def substitutes(self, uses: Uses, progress: Report) -> Array:
        """By the model's own word head, with the word left in its place."""
        if self._head is None:
            return np.full((len(uses), SUBSTITUTES), -1, np.int32)
        found = self.read(uses.quotes(), True, progress)
        states = np.frombuffer(b"".join(found), "<f2").reshape(len(uses), -1)
        words, outputs = self._candidates
        with one_thread():
            return best_words(self._head.logits(states.astype(np.float32), outputs), words)

    @cached_property
    def _head(self) -> WordHead | None:
        return WordHead.of(_network(*self._model)[1])

    @cached_property
    def _candidates(self) -> tuple[Array, tuple[Array, Array]]:
        """The corpus's words that are one piece, and their part of the head."""
        assert self._head
        words = self._corpus.vocabulary.words[:_MOST_SUBSTITUTES]
        tokenizer = _network(*self._model)[0].tokenizer
        cuts = tokenizer.encode_batch([f" {word}" for word in words], add_special_tokens=False)
        unknown = _unknown(tokenizer)
        pairs = [
            (i, *cut.ids) for i, cut in enumerate(cuts) if len(cut) == 1 and cut.ids != unknown
        ]
        ids, pieces = np.array(pairs or [(-1, 0)]).T
        return ids, self._head.outputs(pieces)

    def read(
        self, quotes: Sequence[Quote], last: bool, progress: Report, client: Any = None
    ) -> list[bytes]:
        """Each use's point, or its state at the `last` layer. Reading that caches its point too."""
        last = last and self._head is not None
        keys = [xxh3_128_digest(json.dumps(quote).encode()) + b"last" * last for quote in quotes]
        known, fresh = self._cache.get(keys), dict[bytes, bytes]()
        left = [(k, q) for k, q in dict(zip(keys, quotes, strict=True)).items() if k not in known]
        if left:
            (mean, axes), total = self._framed(progress), len(known) + len(left)
            progress(Progress(_READING, len(known), total))
        try:
            for index, states in self.states([quote for _, quote in left], last, client):
                key, quote = left[index]
                point = np.append(unit((states[0] - mean) @ axes), _CAPITAL * is_name(quote))
                fresh[key[:16]] = to_bytes(point).tobytes()
                known[key] = fresh[key] = states[1].astype("<f2").tobytes() if last else fresh[key]
                progress(Progress(_READING, len(known), total))
                if len(fresh) > 200:
                    self._cache.put(fresh)
                    fresh = {}
        finally:
            self._cache.put(fresh)
        return [known[key] for key in keys]

    def _framed(self, progress: Report) -> tuple[Array, Array]:
        if self._frame is None:
            if not (kept := self._cache.get([b"frame"])):
                found = {}
                for index, [state] in self.states(self._reference, False, None):
                    found[index] = state
                    progress(Progress("Measuring the encoder", len(found), len(self._reference)))
                states = np.array([found[index] for index in sorted(found)])
                kept = {b"frame": np.array([states.mean(axis=0), states.std(axis=0)]).tobytes()}
                self._cache.put(kept)
            mean, deviation = np.frombuffer(kept[b"frame"], np.float32).reshape(2, -1)
            self._frame = mean, np.diag(1 / (deviation + 1e-6))
        return self._frame

    def states(self, quotes: list[Quote], last: bool, client: Any) -> Iterator[tuple[int, Array]]:
        """Each use's index, and its states, as they are worked out."""
        if quotes:
            network = _network(*self._model)[0]
            run = partial(states_of, self._model, last)
            with one_thread(), Workers(network.threads, client) as workers:
                for found in workers.map(run, self._batches(network, quotes)):
                    yield from found.items()

    def _batches(self, network: Network, quotes: list[Quote]) -> Iterator[_Batch]:
        """Passages of equal length need no padding. One that several uses share is read once."""
        lengths: dict[int, dict[tuple[int, ...], dict[int, range]]] = defaultdict(dict)
        cuts = network.tokenizer.encode_batch(["".join(quote) for quote in quotes])
        for index, (cut, quote) in enumerate(zip(cuts, quotes, strict=True)):
            ids, target = _pieces(cut, quote, min(network.longest, _MOST_PIECES))
            lengths[len(ids)].setdefault(ids, {})[index] = target
        unknown = np.isin([i for cut in cuts for i in cut.ids], _unknown(network.tokenizer))
        if unknown.mean() > _TOO_FOREIGN:
            warn(
                f"{self.name} cannot read much of this text, so its senses may be poor. "
                'Choose an encoder that knows the language, such as "multilingual".'
            )
        for length, passages in lengths.items():
            every = list(passages.items())
            for start, stop in ranges(len(every), max(network.pieces_at_once // length, 1)):
                targets = {
                    index: range(row * length + target.start, row * length + target.stop)
                    for row, (_, own) in enumerate(every[start:stop])
                    for index, target in own.items()
                }
                yield _Batch(np.array([ids for ids, _ in every[start:stop]]), targets)


def _unknown(tokenizer: Any) -> list[int]:
    return [i for name in ("[UNK]", "<unk>") if (i := tokenizer.token_to_id(name)) is not None]


def _pieces(cut: Any, quote: Quote, longest: int) -> tuple[tuple[int, ...], range]:
    """A passage's pieces, and the target's among them. One too long keeps those nearest to it."""
    starts, stops = np.reshape(cut.offsets or [(0, 0)], (-1, 2)).T
    is_text = np.array([part is not None for part in cut.sequence_ids or [0]])
    overlaps = np.minimum(stops, len(quote[0] + quote[1])) - np.maximum(starts, len(quote[0]))
    # A target that the tokeniser drops, such as a control character, has the nearest piece.
    overlaps = np.where(is_text | ~is_text.any(), np.minimum(overlaps, 1), -np.inf)
    first, last = np.flatnonzero(overlaps == overlaps.max())[[0, -1]]
    places = np.arange(len(starts))
    distances = np.maximum(np.maximum(first - places, places - last), 0)
    kept = np.sort(np.lexsort([distances, is_text])[:longest])
    target = range(kept.searchsorted(first), kept.searchsorted(last, "right"))
    return tuple(np.array(cut.ids or [0])[kept].tolist()), target


def states_of(model: tuple[str, str, str], last: bool, batch: _Batch) -> dict[int, Array]:
    """The mean over each target's pieces, at the layer of points, and perhaps at the last too."""
    network = _network(*model)[0]
    layers = [max(network.depth - 1, 1), network.depth][: 1 + last]
    rows, sizes = np.concatenate([*batch.targets.values()]), [*map(len, batch.targets.values())]
    states = np.stack(network.run(batch.ids, rows, layers), axis=1)
    if not np.isfinite(states).all():
        raise WordfieldError(f"{model[0]} gives vectors that are not finite.")
    parts = np.split(states, np.cumsum(sizes)[:-1])
    return {index: part.mean(axis=0) for index, part in zip(batch.targets, parts, strict=True)}


def _network(name: str, fingerprint: str, device: str) -> tuple[Network, Weights | None]:
    with _loading:
        return _loaded(name, fingerprint, device)


@lru_cache(1)
def _loaded(name: str, fingerprint: str, device: str) -> tuple[Network, Weights | None]:
    """The last network stays loaded for the next word."""
    folder = folder_of(name, silent)
    try:
        network: Network
        if (weights := Weights.of(folder)) and not device:
            network = Bert(folder, weights)
        else:
            from ._transformers import Transformer

            network = Transformer(folder, device or "cpu")
        tokenizer = network.tokenizer
        if tokenizer.get_vocab_size() > network.n_pieces:
            raise ValueError("its tokeniser has more pieces than its model")
        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer.encode_special_tokens = True  # "[SEP]" in a book is text
        network.run(np.zeros((1, 2), np.int64), np.zeros(1, np.int64), [network.depth])
    except WordfieldError:
        raise
    except Exception as error:  # A folder can be wrong in any way that its readers can fail.
        raise WordfieldError(
            f"{name} cannot be used as an encoder of text: {first_line(error)}."
        ) from error
    return network, weights
