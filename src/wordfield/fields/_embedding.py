"""Word fields as a PyTorch layer: the formulas of `_planar`, differentiable and on any device."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np

from .._errors import WordfieldError, needing, require_at_least
from ..corpus import Corpus, Vocabulary
from ._fields import Fields
from ._phrases import read_sentence
from ._planar import field_values, two_way_integrals
from ._shape import Floats, Shape

with needing("torch", "Using fields in PyTorch"):
    import torch
    from torch import Tensor, nn

_PROBED_WORDS = 256


class FieldEmbedding(nn.Module):
    """A trainable field for each of `n_words` words, at random as in the FIRE paper.

    `dim`, `layers` and `locations` are D, L and K. The numbers come from PyTorch's generator.
    With `sparse`, gradients are sparse, as in `nn.Embedding`.

        layer = FieldEmbedding.from_model(model)
        layer.integral(ids_a, ids_b).sum().backward()
        layer.to_fields().most_similar("bank")
    """

    units: Tensor

    def __init__(
        self, n_words: int, dim: int = 2, layers: int = 4, locations: int = 10, sparse: bool = False
    ) -> None:
        super().__init__()
        require_at_least(1, n_words=n_words)
        self.shape, self.sparse = Shape(dim, layers, locations), sparse
        self._vocabulary: Vocabulary | None = None
        rows: Any = torch.randn(n_words, self.shape.size)
        self.shape.layers(rows)[..., dim:-1] *= 0.03
        self.shape.weights(rows)[:] = 1 / locations
        self.table = nn.Parameter(rows)  # a word's parameters are its row times `units`
        self.register_buffer("units", torch.ones(self.shape.size))

    @classmethod
    def from_model(cls, model: Any, sparse: bool = False) -> Self:
        """A layer with a copy of the word fields of a `Model`, or of `Fields`.

        A word's id is its `key_to_index`. Raises TypeError for anything else.
        """
        fields = getattr(model, "fields", model)
        if not isinstance(fields, Fields):
            raise TypeError(f"Give a model or its fields, not a {type(model).__name__}.")
        shape = fields.shape
        with torch.random.fork_rng(devices=[]):
            layer = cls(1, shape.dim, shape.n_layers, shape.n_locations, sparse)
        layer.shape, layer._vocabulary = shape, fields.vocabulary
        layer.units = _units(shape, fields.table).to(layer.units)
        layer.table = nn.Parameter(torch.tensor(fields.table).to(layer.units) / layer.units)
        return layer

    def extra_repr(self) -> str:
        shape = self.shape
        sizes = f"dim={shape.dim}, layers={shape.n_layers}, locations={shape.n_locations}"
        return f"{len(self.table)}, {sizes}"

    def rows(self, ids: Any) -> Tensor:
        """These words' parameters, (..., size): layers as [v, u, b], then locations as [s, m]."""
        ids = torch.as_tensor(ids, device=self.table.device)
        rows = nn.functional.embedding(ids, self.table, sparse=self.sparse) * self.units
        is_weight: Any = rows.new_zeros(self.shape.size, dtype=torch.bool)
        self.shape.weights(is_weight)[:] = True
        return torch.where(is_weight, rows.abs(), rows)

    def integral(
        self, ids_a: Any, ids_b: Any, weights_a: Any = None, weights_b: Any = None
    ) -> Tensor:
        """`a @ b` for each pair of words or sentences. The two sides' axes are broadcast.

        A side that has weights is of sentences: its last axis runs over their words, and a
        weight of zero is padding. Calling the layer does the same.
        """
        a, x = self._sums(ids_a, weights_a)
        b, y = self._sums(ids_b, weights_b)
        each = two_way_integrals(self.shape, a[..., :, None, :], b[..., None, :, :], torch)
        return (x[..., :, None] * each * y[..., None, :]).sum((-2, -1))

    forward = integral

    def _sums(self, ids: Any, weights: Any) -> tuple[Tensor, Tensor]:
        """(..., terms, size) and (..., terms). A word is a sum of one term."""
        if weights is None:
            return self.rows(ids)[..., None, :], self.units.new_ones(1)
        ids = torch.as_tensor(ids, device=self.table.device)
        weights = torch.as_tensor(weights, dtype=self.table.dtype, device=self.table.device)
        if ids.shape != weights.shape or not ids.ndim:
            raise WordfieldError(
                f"Sentences need a weight for each id, not {tuple(weights.shape)} "
                f"for {tuple(ids.shape)}."
            )
        return self.rows(ids.masked_fill((weights == 0) & (ids < 0), 0)), weights

    def encode(self, texts: Iterable[str], corpus: Corpus | None = None) -> tuple[Tensor, Tensor]:
        """The padded ids and weights of some sentences, as `Fields.sentence` weighs them.

        A layer made at random needs the `corpus` whose words its ids stand for. Raises
        UnknownWordError for a text with no known word.
        """
        if isinstance(texts, str):
            raise WordfieldError("encode takes a list of texts: put a single one in brackets.")
        vocabulary = self._words(corpus)
        sentences = [read_sentence(text, vocabulary)[0] for text in texts]
        ids = np.zeros((len(sentences), max(map(len, sentences), default=0)), np.int64)
        weights = np.zeros(ids.shape)
        for row, sentence in enumerate(sentences):
            ids[row, : len(sentence)] = [vocabulary.index[word] for word, _ in sentence]
            weights[row, : len(sentence)] = [weight for _, weight in sentence]
        return torch.tensor(ids, device=self.table.device), torch.tensor(weights).to(self.units)

    def to_fields(self, corpus: Corpus | None = None) -> Fields:
        """A copy of the layer as `Fields`, calibrated afresh, for any query, plot or score.

        A layer made at random needs the `corpus` whose words its ids stand for. Raises
        WordfieldError if training has left a parameter that is not finite.
        """
        table = self.rows(torch.arange(len(self.table))).detach().cpu().float().numpy()
        return Fields.from_table(self._words(corpus), self.shape, table)

    def _words(self, corpus: Corpus | None) -> Vocabulary:
        vocabulary = self._vocabulary if corpus is None else corpus.vocabulary
        if vocabulary is None:
            raise WordfieldError("This layer was made at random. Give the corpus of its words.")
        if len(vocabulary) != len(self.table):
            raise WordfieldError(
                f"The layer has {len(self.table):,} words, and the corpus {len(vocabulary):,}."
            )
        return vocabulary


def _units(shape: Shape, table: Floats) -> Tensor:
    """For each column, the change that moves f by about one, if that is less than one.

    Trained layers hold numbers a million times apart, and an optimiser's equal steps in all of
    them would ruin the field. The units are powers of two, so dividing by them loses nothing.
    """
    words = table[:: max(len(table) // _PROBED_WORDS, 1)].astype(np.float64)
    points = torch.tensor(shape.locations(words))
    with torch.inference_mode(False), torch.enable_grad():
        copies = shape.layers(words)[:, None].repeat(shape.n_locations, axis=1)
        layers = torch.tensor(copies, requires_grad=True)
        (slopes,) = torch.autograd.grad(field_values(layers, points.clone(), torch).sum(), layers)
    steepness = slopes.square().mean((0, 1)).sqrt().flatten().clamp(min=1)
    units = 2 ** -steepness.log2().round()
    return torch.cat([units, units.new_ones(shape.size - len(units))])
