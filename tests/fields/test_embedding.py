"""The PyTorch layer, held to the NumPy form."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch

import wordfield as wf
from wordfield.fields import Field
from wordfield.torch import FieldEmbedding

every_shape = pytest.mark.parametrize("sizes", [(2, 4, 10), (1, 1, 1), (3, 2, 5)], ids=str)
IDS = torch.tensor([[0, 1, 2], [3, 3, 0]]), torch.tensor([[4, 1], [2, 0]])
WEIGHTS = [[0.5, 1, -2], [1, 0.25, 0]], [[1, 3], [0.5, 0]]


def random_layer(*sizes):
    torch.manual_seed(0)
    layer = FieldEmbedding(5, *sizes).double()
    torch.nn.init.normal_(layer.table, std=0.7)
    return layer


@every_shape
def test_words_and_padded_sentences_equal_the_numpy_form(sizes):
    layer = random_layer(*sizes)
    rows = layer.rows(range(5)).detach().numpy()
    assert np.array_equal(layer.shape.weights(rows), abs(layer.shape.weights(layer.table.data)))
    assert np.array_equal(layer.shape.layers(rows), layer.shape.layers(layer.table.data))
    words = [Field(layer.shape, row[None], [1]) for row in rows]
    ids = torch.arange(5)
    expected = np.array([[a @ b for b in words] for a in words])
    assert layer.integral(ids[:, None], ids).detach().numpy() == pytest.approx(expected)

    a, b = (
        [Field(layer.shape, rows[i], w) for i, w in zip(*side, strict=True)]
        for side in zip(IDS, WEIGHTS, strict=True)
    )
    assert layer(*IDS, *WEIGHTS).tolist() == pytest.approx([a[0] @ b[0], a[1] @ b[1]])
    assert layer(IDS[0], 4, WEIGHTS[0]).tolist() == pytest.approx([x @ words[4] for x in a])
    assert layer([2, -1], 4, [1, 0]).item() == pytest.approx(expected[2, 4])


@every_shape
def test_gradients_by_parameters_and_by_weights(sizes):
    layer = random_layer(*sizes)
    weights = [torch.tensor(each, dtype=torch.float64, requires_grad=True) for each in WEIGHTS]

    def integrals(table, *weights):
        return torch.func.functional_call(layer, {"table": table}, (*IDS, *weights))

    assert torch.autograd.gradcheck(integrals, (layer.table, *weights), fast_mode=True)


def test_a_model_goes_there_and_back_unchanged(planted_model):
    fields, layer = planted_model.fields, FieldEmbedding.from_model(planted_model)
    back = layer.to_fields()
    assert np.array_equal(back.table, fields.table)
    near = dict(fields.most_similar("bank"))
    assert dict(back.most_similar("bank")) == pytest.approx(near, abs=1e-3)
    assert back.peaks("bank")[0].words == fields.peaks("bank")[0].words
    texts = ["the river bank", "a sword, a shield and an unheard-of spear"]
    (ids, weights), (a, b) = layer.double().encode(texts), map(fields.sentence, texts)
    assert layer(ids[0], ids[1], weights[0], weights[1]).item() == pytest.approx(a @ b)


def test_a_step_of_adam_disturbs_trained_fields_little(planted_model):
    layer, ids = FieldEmbedding.from_model(planted_model), torch.arange(50)
    before = layer(ids[:, None], ids)
    before.square().sum().backward()
    torch.optim.Adam(layer.parameters(), lr=0.003).step()
    assert 0 < (layer(ids[:, None], ids) - before).std() < 0.1 * before.std()
    assert not np.array_equal(layer.to_fields().table, planted_model.fields.table)


def test_sparse_gradients_hold_only_the_words_used():
    layer = FieldEmbedding(100, sparse=True)
    layer([3, 5], [5, 8]).sum().backward()
    assert layer.table.grad.coalesce().indices().tolist() == [[3, 5, 8]]


def test_mistakes_are_refused(planted_model, planted_corpus):
    layer = FieldEmbedding(len(planted_corpus.counts))
    assert layer.to_fields(planted_corpus).index_to_key == list(planted_corpus.counts)
    with pytest.raises(wf.WordfieldError, match="Give the corpus"):
        layer.to_fields()
    with pytest.raises(wf.WordfieldError, match="has 5 words"):
        FieldEmbedding(5).to_fields(planted_corpus)
    with pytest.raises(wf.WordfieldError, match=r"a weight for each id, not \(1,\) for \(2,\)"):
        layer([1, 2], 3, [1.0])
    with pytest.raises(wf.WordfieldError, match="list of texts"):
        layer.encode("river", planted_corpus)
    with pytest.raises(TypeError, match="not a Vectors"):
        FieldEmbedding.from_model(planted_model.vectors)
    layer.table.data[0, 0] = np.nan
    with pytest.raises(wf.WordfieldError, match="not finite"):
        layer.to_fields(planted_corpus)


def test_without_the_extra_there_is_one_clear_message():
    program = "import sys; sys.modules['torch'] = None; import wordfield.torch"
    error = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stderr
    assert error.count("Traceback") == 1
    assert 'needs torch, which is not installed. Run: pip install "wordfield[torch]"' in error


def test_the_example_in_the_docs_raises_a_held_out_score(planted_model, topics, tmp_path):
    """The texts never say that rivers go with the sky, and money with war. These scores do."""
    rng, names = np.random.default_rng(0), ["river", "sky", "money", "war"]
    drawn = rng.integers(4, size=(260, 2))
    pairs = [[" ".join(rng.choice(topics[names[i]][:12], 3)) for i in pair] for pair in drawn]
    scores = [5.0 * (a // 2 == b // 2) for a, b in drawn.tolist()]
    (tmp_path / "STS.input.held.txt").write_text("".join(f"{a}\t{b}\n" for a, b in pairs[160:]))
    (tmp_path / "STS.gs.held.txt").write_text("".join(f"{score}\n" for score in scores[160:]))
    page, example = (Path(__file__).parents[2] / "docs/fields.md").read_text(encoding="utf-8"), {}
    exec(page.split("```python")[-1].split("```")[0], example)
    torch.manual_seed(0)
    tuned = example["fine_tune"](planted_model, pairs[:160], scores[:160], epochs=12)
    before, after = (wf.evaluate(f, tmp_path)[0].score for f in (planted_model.fields, tuned))
    assert after > before + 0.1
