import wordfield as wf


def test_the_command_walks_as_the_library_does(run, planted_file, planted_corpus):
    outcome = run("walk", planted_file, "--books", "late", "--order", 3, "--seed", 7)
    assert outcome.out.split() == wf.Markov(planted_corpus, 3, "late").walk(50, seed=7)


def test_a_copy_is_reported_with_its_book(run, planted_folder):
    arguments = "walk", planted_folder, "--books", "two", "--order", 8, "--length", 12
    [copy] = run(*arguments, "--json").json["copied"]
    assert (copy["start"], copy["stop"], copy["book"]) == (0, 12, "two")
    assert f"Copied from two, {copy['place']}: " in run(*arguments).err


def test_an_order_longer_than_the_text_is_one_message(run, tmp_path):
    (tmp_path / "short.txt").write_text("a b a")
    outcome = run("walk", tmp_path / "short.txt", "--order", 3)
    assert (outcome.code, outcome.out) == (1, "")
    assert "Lower the order" in outcome.err
