"""The senses that a model of format 2 stores for its commonest words, as format 3 holds them."""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np

from ..contexts import COUNTS, Array, counts_space, from_bytes
from ..corpus import Vocabulary
from ..senses import SURE, Description, Entry, Identity, Tagger


def format_2_senses(
    arrays: Mapping[str, Array], vocabulary: Vocabulary, word_vectors: Array
) -> dict[str, Callable[[], Entry]]:
    """For each word that has stored senses, a function that converts them.

    Word i has the senses from `starts[i]` to `starts[i + 1]`. Only a word that has several has
    `centres`, `biases`, `fixed` and `vectors` for them, and `tags` and `confidence` for its uses.
    """
    words, starts = vocabulary.words, arrays["starts"]
    sizes = np.column_stack([np.diff(starts), vocabulary.counts[: len(starts) - 1]])
    ends = np.cumsum(sizes * (sizes[:, :1] > 1), axis=0)

    def converted(word: int) -> Entry:
        count, uses = sizes[word].tolist()
        tags, confidence = np.zeros(uses, np.uint8), np.full(uses, SURE, np.uint8)
        tagger, fixed, vectors = None, [False], word_vectors[[word]]
        if count > 1:
            own, hits = map(slice, ends[word] - sizes[word], ends[word])
            tags, confidence = arrays["tags"][hits], arrays["confidence"][hits]
            fixed, vectors = arrays["fixed"][own].tolist(), from_bytes(arrays["vectors"][own])
            if not any(fixed):  # Where set phrases had their own rule, the tags teach a tagger.
                prototypes = arrays["centres"][own], arrays["biases"][own], np.arange(count)
                sharpness = float(arrays["searches"][word, -1])
                tagger = Tagger(*prototypes, np.full(count, -1), sharpness, counts_space(arrays))
        senses, descriptions = [], []
        for number, row in enumerate(range(*starts[word : word + 2])):
            keywords = tuple(words[i] for i in arrays["keywords"][row].tolist() if i >= 0)
            others = tuple(words[i] for i in arrays["substitutes"][row].tolist() if i >= 0)
            senses.append(Identity(number, float(arrays["stability"][row]), substitutes=others))
            neighbour, follows = divmod(int(arrays["phrases"][row]), 2)
            pair = words[neighbour], words[word]
            phrase = " ".join(pair[::-1] if follows else pair) if neighbour >= 0 else None
            parts = phrase, fixed[number], vectors[number], arrays["fields"][row]
            descriptions.append(Description(keywords, *parts))
        tagged = tuple(senses), tags, confidence, np.zeros(uses, bool)
        return Entry(*tagged, count, COUNTS, None, tagger, tuple(descriptions))

    return {word: partial(converted, i) for i, word in enumerate(words[: len(sizes)])}
