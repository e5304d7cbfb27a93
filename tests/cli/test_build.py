import pytest

import wordfield as wf


def test_build_writes_the_model_that_python_builds(run, planted_folder, planted_file, tmp_path):
    groups, output = sorted(planted_folder.iterdir()), tmp_path / "my model.wordfield"
    built = run("build", *groups, "--min-count", 5, "-o", output)
    assert built.out == f"Wrote {output}: 55 words from 4 books.\n"
    assert built.err.index("GB of memory") < built.err.index("loss")
    assert output.read_bytes() == planted_file.read_bytes()


def test_the_flags_reach_the_model_and_a_model_can_be_built_again(run, planted_file, tmp_path):
    output = tmp_path / "model"
    output.write_bytes(planted_file.read_bytes())
    flags = ["--start=random", "--effort=0.01", "--no-families", "--no-text", "--seed=5"]
    printed = run("build", output, "-o", output, *flags, "--json").json
    assert printed == {"model": str(output), "books": 4, "tokens": 38_400, "words": 55}
    model = wf.load(output)
    assert (model.describe()["seed"], model.corpus.has_text) == (5, False)
    asked = {"start": "random", "effort": 0.01, "families": False}
    assert model.describe()["settings"].items() >= asked.items()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-o", "missing/model"], "Cannot write missing"),
        (["-o", "."], "is a folder"),
        (["-o", "book.txt"], "book.txt exists and is not a model"),
        (["-o", "model", "--effort", "0"], "effort must be"),
        (["-o", "model", "--layers", "99"], "up to 8 dimensions, 32 layers"),
        (["-o", "model", "missing.txt"], "no file or folder called missing.txt"),
    ],
)
def test_a_mistake_is_found_before_reading(run, arguments, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "book.txt").write_text("Years of work.")
    failed = run("build", *arguments)
    assert (failed.code, failed.out, failed.err.count("\n")) == (1, "", 1)
    assert message in failed.err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["Years of work."]


def test_a_failed_build_leaves_the_old_model(run, planted_file, tmp_path):
    (tmp_path / "tiny.txt").write_text("Too few words.")
    (tmp_path / "model").write_bytes(planted_file.read_bytes())
    failed = run("build", tmp_path / "tiny.txt", "-o", tmp_path / "model")
    assert failed.code == 1
    assert "Error: Too little text" in failed.err
    assert (tmp_path / "model").read_bytes() == planted_file.read_bytes()
