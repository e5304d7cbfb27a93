"""Training in PyTorch, against the compiled kernel."""

import subprocess
import sys

import numpy as np
import pytest
import torch

import wordfield as wf
from wordfield._workers import Workers
from wordfield.fields import Shape
from wordfield.fields._descent import Descent
from wordfield.fields._device import DeviceDescent
from wordfield.fields._start import random_start, spectral_start
from wordfield.fields._training import _fitting, _skip_gram
from wordfield.model import _container

DEVICES = ["cpu"] + ["cuda"] * torch.cuda.is_available() + ["mps"] * torch.mps.is_available()


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize(
    ("shape", "taught", "tolerance"),
    [(Shape(2, 4, 10), True, 0.1), (Shape(3, 2, 5), True, 0.005), (Shape(2, 4, 10), False, 0.005)],
    ids=["peak axes", "free layers", "skip-gram"],
)
def test_steps_are_those_of_the_kernel(planted_model, device, shape, taught, tolerance):
    rng, workers, corpus = np.random.default_rng(0), Workers(1), planted_model.corpus
    teacher = np.array(planted_model.vectors.vectors) if taught else None
    if taught:
        stage = _fitting(teacher, corpus, rng, workers)
        rows = spectral_start(shape, teacher, rng, workers)
    else:
        stage, rows = _skip_gram(corpus, rng), random_start(shape, len(corpus.vocabulary), rng)
    steps = [(stage.draw(rng, 32), pace) for pace in (0.05, 0.02, 0.01)]
    both = (
        Descent(shape, rows, teacher, workers),
        DeviceDescent(shape, rows, teacher, workers, device),
    )
    for descent in both:
        descent.state[1] = 1  # else a first step is the same for any size of gradient
    losses = [descent.learn(stage, steps) for descent in both]
    assert losses[1] == pytest.approx(losses[0], rel=tolerance / 4)
    kernel, ours = (descent.rows - rows for descent in both)
    assert np.linalg.norm(ours - kernel) < tolerance * np.linalg.norm(kernel)


@pytest.mark.parametrize("device", DEVICES)
def test_a_build_learns_as_much_as_with_the_kernel(planted_corpus, device):
    def losses(**more):
        reports = []
        model = wf.build(planted_corpus, effort=0.15, progress=reports.append, **more)
        return model, [report.loss for report in reports if report.loss is not None]

    (_, kernel), (model, ours) = losses(), losses(device=device)
    assert ours[-1] == pytest.approx(kernel[-1], rel=0.15)
    assert ours[-1] < kernel[0] / 2
    assert model.describe()["settings"]["device"] == device


def test_the_command_records_the_device_and_the_model_opens_without_it(
    planted_folder, tmp_path, run
):
    path = tmp_path / "model"
    assert run("build", planted_folder, "-o", path, "--device=cpu", "--effort=0.001").code == 0
    file = _container.File(path)
    arrays, header = file.arrays, file.header
    assert header["model"]["settings"]["device"] == "cpu"
    header["model"]["settings"]["device"] = "cuda:99"
    _container.write(tmp_path / "other", arrays, header)
    assert wf.load(tmp_path / "other").describe()["settings"]["device"] == "cuda:99"


@pytest.mark.parametrize(
    ("device", "message"),
    [("cuda:99", 'finds no device "cuda:99"'), ("mps:9", "finds no"), ("gpu", 'must be "cuda"')],
)
def test_a_missing_device_is_refused_before_any_work(
    planted_corpus, tmp_path, run, device, message
):
    with pytest.raises(wf.WordfieldError, match=message):
        wf.build(planted_corpus, device=device, progress=pytest.fail)
    outcome = run("build", tmp_path / "no texts", "-o", tmp_path / "model", "--device", device)
    assert outcome.code
    assert message in outcome.err


def test_without_the_extra_there_is_one_clear_message(tmp_path):
    program = "import sys; sys.modules['torch'] = None; from wordfield.cli import main; main()"
    command = [sys.executable, "-c", program, "build", "-o", tmp_path / "model", "--device=cuda"]
    error = subprocess.run(command, capture_output=True, text=True).stderr
    assert "Traceback" not in error
    assert 'pip install "wordfield[torch]"' in " ".join(error.split())
