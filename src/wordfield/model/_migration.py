"""The senses that a model of format 2 stores for its commonest words, as format 3 holds them.

Format 1 stores none, which a model of any format may.
"""

from collections.abc import Iterator, Mapping
from functools import cached_property

import numpy as np

from ..contexts import COUNTS, Array, counts_space, from_bytes
from ..corpus import Vocabulary
from ..senses import SURE, Description, Entry, Identity, Tagger
from ._found import SENSES, packed


class Format2Senses(Mapping[str, bytes]):
    """A word's senses are converted when they are asked for.

    Word i has the senses from `starts[i]` to `starts[i + 1]`. Only a word that has several has
    `centres`, `biases`, `fixed` and `vectors` for them, and `tags` and `confidence` for its uses.
    """

    def __init__(self, arrays: Mapping[str, Array], vocabulary: Vocabulary, vectors: Array) -> None:
        self._arrays, self._vocabulary, self._vectors = arrays, vocabulary, vectors
        self._sizes = np.diff(arrays["starts"])
        self._words = {
            SENSES + word: i for i, word in enumerate(vocabulary.words[: len(self._sizes)])
        }

    def __len__(self) -> int:
        return len(self._words)

    def __iter__(self) -> Iterator[str]:
        return iter(self._words)

    def __contains__(self, key: object) -> bool:
        return key in self._words

    @cached_property
    def _ends(self) -> Array:
        sizes = np.column_stack([self._sizes, self._vocabulary.counts[: len(self)]])
        return np.cumsum(sizes * (self._sizes > 1)[:, None], axis=0)

    def __getitem__(self, key: str) -> bytes:
        arrays, word, words = self._arrays, self._words[key], self._vocabulary.words
        count, uses = int(self._sizes[word]), int(self._vocabulary.counts[word])
        tags, confidence = np.zeros(uses, np.uint8), np.full(uses, SURE, np.uint8)
        tagger, fixed, vectors = None, [False], self._vectors[[word]]
        if count > 1:
            own, hits = map(slice, self._ends[word] - (count, uses), self._ends[word])
            tags, confidence = arrays["tags"][hits], arrays["confidence"][hits]
            fixed, vectors = arrays["fixed"][own].tolist(), from_bytes(arrays["vectors"][own])
            if not any(fixed):  # Where set phrases had their own rule, the tags teach a tagger.
                prototypes = arrays["centres"][own], arrays["biases"][own], np.arange(count)
                sharpness = float(arrays["searches"][word, -1])
                tagger = Tagger(*prototypes, np.full(count, -1), sharpness, counts_space(arrays))
        senses, descriptions = [], []
        for number, row in enumerate(range(*arrays["starts"][word : word + 2])):
            keywords, substitutes = (
                tuple(words[i] for i in arrays[name][row].tolist() if i >= 0)
                for name in ("keywords", "substitutes")
            )
            senses.append(
                Identity(number, float(arrays["stability"][row]), substitutes=substitutes)
            )
            other, follows = divmod(int(arrays["phrases"][row]), 2)
            pair = words[other], words[word]
            phrase = " ".join(pair[::-1] if follows else pair) if other >= 0 else None
            parts = phrase, fixed[number], vectors[number], arrays["fields"][row]
            descriptions.append(Description(keywords, *parts))
        tagged = tuple(senses), tags, confidence, np.zeros(uses, bool)
        return packed(Entry(*tagged, count, COUNTS, None, tagger, tuple(descriptions)))
