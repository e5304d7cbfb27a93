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
from typing import TYPE_CHECKING, Any

import numpy as np
from xxhash import xxh3_64_intdigest, xxh3_128_digest

from .._cache import Cache
from .._errors import WordfieldError, warn
from .._progress import Progress, Report, silent
from .._workers import Workers, one_thread, ranges
from ..corpus import Corpus
from ..vectors import unit
from ._checkpoint import fingerprint, first_line, folder_of
from ._counts import random_uses
from ._encoder import SUBSTITUTES, Geometry, best_words, from_bytes, to_bytes
from ._uses import Array, Quote, Uses, is_name

if TYPE_CHECKING:
    from ._bert import Bert, Weights, WordHead
    from ._transformers import Transformer

    Network = Bert | Transformer

# Passages of one length, as pieces; and for each use in one, its index and the places of its own.
_Passages = dict[tuple[int, ...], dict[int, Array]]

_FRAME = Path(__file__).with_name("english_frame.npz")  # by benchmarks/fit_frame.py
_METHOD = 1  # Raise it with any change in the way from a passage to its point.
_FITTED_THRESHOLD, _STANDARD_THRESHOLD, _SHARPNESS = 0.14, 0.2, 17.0
_CAPITAL = 0.5  # the coordinate of a word with a capital, beside a point of length one
_MOST_PIECES = 256  # in a passage
_MOST_SUBSTITUTES = 20_000  # of the commonest words
_MOST_UNKNOWN = 0.2  # the share of pieces that the model may not know, without a warning
_loading = Lock()


class Pretrained:
    """Making one fetches the model's files. They are loaded only for a passage not yet cached.

    Raises EncoderUnavailable if they cannot be had.
    """

    def __init__(self, name: str, corpus: Corpus, progress: Report) -> None:
        self._corpus, folder = corpus, folder_of(name, progress)
        self.name = name if "@" in name or Path(name).is_absolute() else f"{name}@{folder.name}"
        files, device = fingerprint(folder), os.environ.get("WORDFIELD_DEVICE", "")
        self.fingerprint: str | None = files
        self._model = self.name, files, device
        with np.load(_FRAME) as frame:
            fitted = str(frame["fingerprint"]) == files
            self._frame = (frame["mean"], frame["axes"].astype("f4")) if fitted else None
        self._reference = [] if fitted else random_uses(corpus, 100, run=4).quotes()
        facts = json.dumps([_METHOD, files, self._reference]).encode()
        space = xxh3_64_intdigest(facts + _FRAME.read_bytes() * fitted)
        threshold = _FITTED_THRESHOLD if fitted else _STANDARD_THRESHOLD
        self.geometry = Geometry(space, threshold, _SHARPNESS)
        # Integers and floats give slightly different points, and a run must not mix them.
        self._cache = Cache(f"points-{space:016x}" + "-torch" * bool(device))

    def encode(self, uses: Uses, progress: Report) -> Array:
        found = self.read(uses.quotes(), False, progress)
        size = len(found[0]) if found else self._framed(progress)[1].shape[1] + 1
        return from_bytes(np.frombuffer(b"".join(found), np.int8).reshape(-1, size))

    def substitutes(self, uses: Uses, progress: Report) -> Array:
        """By the model's own word head, with the word left in its place."""
        if self._head is None:
            return np.full((len(uses), SUBSTITUTES), -1, np.int32)
        (head, words), found = self._head, self.read(uses.quotes(), True, progress)
        states = np.frombuffer(b"".join(found), "<f2").reshape(len(uses), -1)
        with one_thread():
            return best_words(head.logits(states.astype(np.float32)), words)

    @cached_property
    def _head(self) -> "tuple[WordHead, Array] | None":
        """For the corpus's words that are one piece; and their ids."""
        from ._bert import WordHead

        network, weights = _network(self._model)
        if not weights.has_head:
            return None
        spaced = [f" {word}" for word in self._corpus.vocabulary.words[:_MOST_SUBSTITUTES]]
        cuts = enumerate(network.tokenizer.encode_batch(spaced, add_special_tokens=False))
        unknown = _unknown(network.tokenizer)
        pairs = [(word, *cut.ids) for word, cut in cuts if len(cut) == 1 and cut.ids != unknown]
        words, pieces = np.array(pairs or [(-1, 0)]).T
        return WordHead(weights, pieces), words

    def read(
        self, quotes: Sequence[Quote], last: bool, progress: Report, client: Any = None
    ) -> list[bytes]:
        """Each use's point, or its state at the `last` layer. Reading that caches its point too."""
        last = last and self._head is not None
        keys = [xxh3_128_digest(json.dumps(quote).encode()) + b"last" * last for quote in quotes]
        known, fresh = self._cache.get(keys), dict[bytes, bytes]()
        left = [(k, q) for k, q in dict(zip(keys, quotes, strict=True)).items() if k not in known]
        if not left:
            return [known[key] for key in keys]
        (mean, axes), total = self._framed(progress), len(known) + len(left)
        report = partial(Progress, "Reading passages", total=total)
        progress(report(len(known)))
        try:
            for index, states in self.states([quote for _, quote in left], last, client):
                key, quote = left[index]
                point = np.append(unit((states[0] - mean) @ axes), _CAPITAL * is_name(quote))
                fresh[key[:16]] = to_bytes(point).tobytes()
                known[key] = fresh[key] = states[1].astype("<f2").tobytes() if last else fresh[key]
                progress(report(len(known)))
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
        network, run = _network(self._model)[0], partial(states_of, self._model, last)
        with one_thread(), Workers(network.threads, client) as workers:
            for found in workers.map(run, self._batches(network, quotes)):
                yield from found.items()

    def _batches(self, network: "Network", quotes: list[Quote]) -> Iterator[_Passages]:
        """Passages of equal length need no padding. One that several uses share is read once."""
        cuts = network.tokenizer.encode_batch(["".join(quote) for quote in quotes])
        unknown = np.isin([i for cut in cuts for i in cut.ids], _unknown(network.tokenizer))
        if unknown.sum() > _MOST_UNKNOWN * len(unknown):
            warn(
                f"{self.name} cannot read much of this text, so its senses may be poor. "
                'Choose an encoder that knows the language, such as "multilingual".'
            )
        by_length: dict[int, _Passages] = defaultdict(dict)
        for index, (cut, quote) in enumerate(zip(cuts, quotes, strict=True)):
            ids, target = _pieces(cut, quote, min(network.longest, _MOST_PIECES))
            by_length[len(ids)].setdefault(ids, {})[index] = target
        for length, batch in by_length.items():
            passages = list(batch.items())
            for start, stop in ranges(len(passages), max(network.pieces_at_once // length, 1)):
                yield dict(passages[start:stop])


def _unknown(tokenizer: Any) -> list[int]:
    return [i for name in ("[UNK]", "<unk>") if (i := tokenizer.token_to_id(name)) is not None]


def _pieces(cut: Any, quote: Quote, longest: int) -> tuple[tuple[int, ...], Array]:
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
    target = np.flatnonzero((first <= kept) & (kept <= last))
    return tuple(np.array(cut.ids or [0])[kept].tolist()), target


def states_of(model: tuple[str, str, str], last: bool, batch: _Passages) -> dict[int, Array]:
    """The mean over each target's pieces, at the layer of points, and perhaps at the last too."""
    network, ids, targets = _network(model)[0], np.array(list(batch)), dict[int, Array]()
    for row, uses in enumerate(batch.values()):
        targets |= {index: row * ids.shape[1] + places for index, places in uses.items()}
    layers = [max(network.depth - 1, 1), network.depth][: 1 + last]
    states = np.stack(network.run(ids, np.concatenate([*targets.values()]), layers), axis=1)
    if not np.isfinite(states).all():
        raise WordfieldError(f"{model[0]} gives vectors that are not finite.")
    parts = np.split(states, np.cumsum([*map(len, targets.values())])[:-1])
    return {index: part.mean(axis=0) for index, part in zip(targets, parts, strict=True)}


def _network(model: tuple[str, str, str]) -> "tuple[Network, Weights]":
    with _loading:
        return _loaded(*model)


@lru_cache(1)
def _loaded(name: str, fingerprint: str, device: str) -> "tuple[Network, Weights]":
    """The last network stays loaded for the next word."""
    from ._bert import Bert, Weights

    folder = folder_of(name, silent)
    try:
        network: Network
        if (weights := Weights(folder)).is_bert and not device:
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
