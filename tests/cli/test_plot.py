import re

import pytest

import wordfield as wf


def test_words_draw_their_fields(run, planted_file, planted_model, tmp_path):
    words = ["bank", "river + financial"]
    flags = "--size", "127x76.2mm", "--greyscale", "-o", tmp_path / "command.svg"
    assert run("plot", planted_file, *words, *flags).code == 0
    wf.plot_fields(planted_model, words, tmp_path / "library.svg", size=(5, 3), greyscale=True)
    colours = re.findall(r"#(\w\w)(\w\w)(\w\w)[;\"]", (tmp_path / "command.svg").read_text())
    assert {len(set(colour)) for colour in colours} == {1}
    assert (tmp_path / "command.svg").read_bytes() == (tmp_path / "library.svg").read_bytes()


def test_the_word_field_is_one_switch_away(run, planted_file, tmp_path):
    for flags in ([], ["--word-field"]):
        assert run("plot", planted_file, "bank", "-o", tmp_path / "a.svg", *flags).code == 0
        assert (b"bank/b" in (tmp_path / "a.svg").read_bytes()) == (not flags)


def test_no_words_draw_the_map_of_a_model_or_of_texts(run, planted_file, planted_folder, tmp_path):
    flags = "--order", 2, "--weighting", "hellinger", "-o"
    folders = planted_folder / "early", planted_folder / "late"
    assert run("plot", planted_file, *flags, tmp_path / "model.pdf").code == 0
    assert run("plot", *folders, *flags, tmp_path / "texts.pdf").code == 0
    wf.plot_map(wf.load(planted_file), tmp_path / "library.pdf", order=2, weighting="hellinger")
    assert len({path.read_bytes() for path in tmp_path.iterdir()}) == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["rivver"], "river"),
        (["bank", "--order", 2], "are for the map"),
        (["{bank}", "--word-field"], "has senses, but no word field"),
        (["--word-field"], "needs a model and a word"),
        (["bank/z"], 'no sense "bank/z"'),
        (["--weighting", "tfidf"], "probability, hellinger, ppmi"),
        (["--size", "large"], "85x60mm"),
        (["--books", "erly"], "early"),
    ],
)
def test_a_mistake_leaves_the_old_figure(run, planted_file, tmp_path, arguments, message):
    (tmp_path / "figure.png").write_text("old")
    outcome = run("plot", planted_file, *arguments, "-o", tmp_path / "figure.png")
    assert (outcome.code, (tmp_path / "figure.png").read_text()) == (1, "old")
    assert message in outcome.err


def test_words_without_a_model_say_how_to_get_one(run, planted_folder, tmp_path):
    outcome = run("plot", planted_folder, "bank", "-o", tmp_path / "figure.png")
    assert outcome.code == 1
    assert "wordfield build" in outcome.err


def test_without_an_output_the_figure_goes_to_the_working_folder(
    run, planted_file, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    assert "Wrote wordfield.png" in run("plot", planted_file, "bank").err
    assert (tmp_path / "wordfield.png").read_bytes().startswith(b"\x89PNG")
