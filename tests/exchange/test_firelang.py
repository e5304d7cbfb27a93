"""Checkpoints laid out as firelang saves them, against integrals worked out by autograd."""

import json
import sys
from argparse import Namespace

import numpy as np
import pytest
import torch

import wordfield as wf
from wordfield.torch import FieldEmbedding

# Rows follow the ids as numbers, which is not their order as text.
IDS = {"<unk>": 0, "the": 1, "bank": 2, "river": 10, "money": 11, "boat": 100}
FUNC, MEASURE = "MLPlanarDivFast(dim, 3).neg()", "DiracMixture(dim, 4)"


def save(folder, func=FUNC, measure=MEASURE, **vocabulary):
    torch.manual_seed(0)
    prefix = "funcs." + "fs.0.f." * func.count(".neg()")
    sizes = {"v": (6, 2), "u": (6, 2), "b": (6,)}
    layers = [{name: torch.randn(size) for name, size in sizes.items()} for _ in range(3)]
    state = {f"{prefix}layers.{i}.{n}": t for i in range(3) for n, t in layers[i].items()}
    state["measures._x"] = 3 * torch.randn(6, 4, 2)
    if "mfix=True" not in measure:
        state["measures._m"] = torch.randn(6, 4)
    torch.save(state, folder / "pytorch_model.bin")
    (folder / "config.json").write_text(json.dumps({"dim": 2, "func": func, "measure": measure}))
    vocabulary |= {"i2s": {i: word for word, i in IDS.items()}, "special_name2i": {"<unk>": 0}}
    (folder / "vocab.json").write_text(json.dumps(vocabulary, sort_keys=True))
    return layers, state


def half_trace(layers, row, point):
    def flow(x):
        for layer in layers:
            x = x + torch.tanh(layer["v"][row] @ x + layer["b"][row]) * layer["u"][row]
        return x

    return torch.autograd.functional.jacobian(flow, point).trace().item() / 2


@pytest.mark.parametrize(
    ("func", "measure", "sign", "half_sides"),
    [
        (FUNC, MEASURE, -1, None),
        ("MLPlanarDivFast(dim, 3)", "DiracMixture(dim, 4, mfix=True)", 1, None),
        ("MLPlanarDivFast(2, nlayers=3).neg().neg()", "DiracMixture(dim, 4, 2.5)", 1, [2.5, 2.5]),
        (FUNC, "DiracMixture(dim, k=4, limits=(-1, 3))", -1, [2, 2]),
        (FUNC, "DiracMixture(dim, 4, limits=[(-1, 1), (-4, 4)], mfix=False)", -1, [1, 4]),
    ],
)
def test_the_integral_is_firelangs(tmp_path, func, measure, sign, half_sides):
    layers, state = save(tmp_path, func, measure)
    x, m = state["measures._x"], state.get("measures._m", torch.ones(6, 4)).abs()
    if half_sides:
        x = torch.tensor(half_sides) * torch.tanh(x / torch.tensor(half_sides))
    values = [[sign * half_trace(layers, a, s) for s in x[b]] for a, b in [(2, 4), (4, 2)]]
    expected = (torch.tensor(values) * m[[4, 2]]).sum().item()
    fields = wf.load_firelang(tmp_path)
    assert fields.index_to_key == list(IDS)[1:]
    assert fields["bank"] @ fields["money"] == pytest.approx(expected, abs=1e-4)
    assert fields["bank"](x[4]) == pytest.approx(values[0], abs=1e-4)
    assert dict(fields.responding(x[4, 0]))["bank"] == pytest.approx(values[0][0], abs=1e-4)
    assert FieldEmbedding.from_model(fields)(1, 3).item() == pytest.approx(expected, abs=1e-4)
    top = fields.peaks("bank")[0]
    assert top.height == pytest.approx(fields["bank"](top.location))
    assert top.height >= fields["bank"](np.linspace(*fields.extent, 99)).max()


def test_counts_order_the_words_and_weigh_a_sentence(tmp_path):
    save(tmp_path)
    plain = wf.load_firelang(tmp_path)
    save(tmp_path, i2count={0: 5000, 1: 989, 2: 1, 10: 4, 11: 3, 100: 3})
    fields = wf.load_firelang(tmp_path)
    assert fields.index_to_key == ["the", "river", "money", "boat", "bank"]
    assert fields["bank"] @ fields["boat"] == plain["bank"] @ plain["boat"]
    assert fields.sentence("River bank").coefficients == pytest.approx([1 / 5, 1 / 2])


def test_the_commands_take_a_checkpoint(run, tmp_path):
    save(tmp_path)
    fields = wf.load_firelang(tmp_path)
    rows = run("similar", tmp_path, "bank - river", "--json").json
    assert [tuple(row.values()) for row in rows] == fields.most_similar("bank", "river")
    assert "has only fields" in run("similar", tmp_path, "bank", "--vectors").err
    assert "never seen" in run("similar", tmp_path, "bnak").err

    assert run("plot", tmp_path, "bank", "-o", tmp_path / "command.svg").code == 0
    wf.plot_fields(fields, "bank", tmp_path / "library.svg")
    assert (tmp_path / "command.svg").read_bytes() == (tmp_path / "library.svg").read_bytes()

    ranked = fields.most_similar("bank")[1:]
    (tmp_path / "pairs.csv").write_text("".join(f"bank,{w},{score}\n" for w, score in ranked))
    (row,) = run("evaluate", tmp_path, tmp_path / "pairs.csv", "--json").json
    assert (row["model"], row["score"], row["covered"]) == ("fields", pytest.approx(1), 3)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"func": "MLPlanarJacdet(dim, 3).neg()"}, r"MLPlanarJacdet\(dim, 3\) is not supported"),
        ({"func": "MLPlanarDivFast(dim, 3).abs()"}, r"\.abs\(\) is not supported"),
        ({"func": "MLPlanarDivFast(dim, 3, activation='sigmoid')"}, "activation='sigmoid'"),
        ({"func": "MLPlanarDivFast(dim, print(3))"}, "config.json: it is not as firelang writes"),
        ({"func": "MLPlanarDivFast(dim, 3"}, "names no function"),
        ({"func": "MLPlanarDivFast(dim, 4)"}, r"layers.3.v of shape \(6, 2\), and it is missing"),
        ({"func": "MLPlanarDivFast(dim, 2)"}, "does not account for its layers.2.v"),
        ({"func": "MLPlanarDivFast(dim, 10000000000)"}, "up to 8 dimensions, 32 layers"),
        ({"measure": "Gaussian(dim, 4)"}, r"Gaussian\(dim, 4\) is not supported"),
        ({"measure": "DiracMixture(dim, 4, signed=True)"}, "signed=True is not supported"),
        ({"measure": "DiracMixture(dim, 4, range=3)"}, "range=3 is not supported"),
        ({"measure": "DiracMixture(dim, 4, limits=0)"}, "enclose nothing"),
        ({"measure": "DiracMixture(dim, 5)"}, r"measures._x .* has \(6, 4, 2\)"),
    ],
)
def test_the_rest_is_refused_by_name(tmp_path, capsys, settings, message):
    save(tmp_path, **settings)
    with pytest.raises(wf.WordfieldError, match=message):
        wf.load_firelang(tmp_path)
    assert capsys.readouterr().out == ""


def test_missing_and_damaged_parts_are_named(run, tmp_path, monkeypatch):
    def message():
        failed = run("similar", tmp_path, "bank")
        assert (failed.code, failed.err.count("\n")) == (1, 1)
        return failed.err

    assert "it has no config.json" in message()
    save(tmp_path)
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "torch", None)
        assert 'pip install "wordfield[torch]"' in message()
    torch.save({"settings": Namespace()}, tmp_path / "pytorch_model.bin")
    assert "holds more than weights" in message()
    (tmp_path / "vocab.json").write_text('{"i2s": {"0": "the", ')
    assert "vocab.json: it is not as firelang writes it" in message()
    (tmp_path / "vocab.json").write_bytes("café ".encode("latin-1") * 1000)
    assert len(message()) < 500
