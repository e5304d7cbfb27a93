"""What printers and transcribers add to plain text."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import wordfield as wf
from wordfield.corpus import _shard

VERSE = "".join(f"line{f'      {k}' * (k % 5 == 0)}\n" for k in range(1, 16))
LEFT = "".join(f"{k if k % 5 == 0 else '':<4}line\n" for k in range(1, 16))


@pytest.mark.parametrize(
    ("text", "kind", "without"),
    [
        ("one [Illustration] two", "illustrations", "one two"),
        ("one\n[Illustration: A [sic]\ncart.]\nillustration", "illustrations", "one illustration"),
        ("one\n[Footnote 1: A toll.]\ntwo", "notes", "one two"),
        ("one [Sidenote: A toll.] two", "notes", "one two"),
        ("king[1] and [he] went", "numbers", "king and he went"),
        ("Go. [_Exit Ann._] [Entering] so", "stage", "go entering so"),
        ("lan[Pg 18]tern", "numbers", "lantern"),
        (VERSE, "numbers", " ".join(["line"] * 15)),
        (LEFT, "numbers", " ".join(["line"] * 15)),
    ],
)
def test_each_kind_is_left_out_counted_and_brought_back(words_of, left_out, text, kind, without):
    assert words_of("a.txt", text) == without
    assert list(left_out("a.txt", text)) == [kind]
    assert len(words_of("a.txt", text, include=kind).split()) > len(without.split())


@pytest.mark.parametrize("step", [1, 5])
def test_the_numbers_of_a_list_are_text(words_of, step):
    text = "".join(f"{k}  item    {k}\n" for k in range(5, 30, step))
    assert words_of("a.txt", text) == " ".join(text.split())


def test_inspect_counts_what_was_left_out_and_names_the_flag(write, run):
    path = write("a.txt", "one [Footnote: two] three[1] [Footnote: four]")
    assert "notes 2 --include notes" in " ".join(run("inspect", path).out.split())
    facts = run("inspect", path, "--include", "notes", "--json").json
    assert (facts["n_tokens"], [entry["kind"] for entry in facts["left_out"]]) == (6, ["numbers"])


def test_a_paragraph_is_a_note_if_a_word_bears_its_mark(words_of, left_out):
    text = "[1] The king[2] left.\n\nFOOTNOTES:\n\n[2] Or the\nqueen.\n\n[3] He came back."
    assert words_of("a.txt", text) == "1 the king left 3 he came back"
    assert left_out("a.txt", text) == {"notes": 1, "numbers": 1}


def test_italics_inside_a_word(words_of):
    text = "_un_happy im_possible_ *un*kind **un**fit snake_case_name"
    assert words_of("a.md", text) == "unhappy impossible unkind unfit snake_case_name"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("govern-\n  ment government", "government government"),
        ("GOVERN-\nMENT government", "government government"),
        ("прави-\nтель правитель", "правитель правитель"),
        ("Regie⸗\nrung Regierung", "regierung regierung"),
        ("well-\nknown", "well known"),
        ("to-\nday to-day to-day today", "to day to day to day today"),
        ("Anglo-\nSaxon anglosaxon", "anglo saxon anglosaxon"),
        ("12-\n14 1214", "12 14 1214"),
        ("govern¬ ment har¬bour, p ¬ q", "government harbour p q"),
    ],
)
def test_a_hyphen_at_a_lines_end(words_of, text, expected):
    assert words_of("a.txt", text) == expected


def test_the_evidence_may_be_in_another_book_and_a_printers_habit_is_evidence(tokens):
    broken = "har-\nbour " * 5 + "ferry-\nman ferry man quin-\nces ferry-\nboat man-\nhood"
    corpus = wf.from_texts([broken, "harbour childhood"])
    assert (
        " ".join(tokens(corpus)[4:-2]) == "harbour ferry man ferry man quinces ferry boat manhood"
    )


@given(
    words=st.lists(st.sampled_from(["harbour", "har-\nbour", "well-\nknown", "a\n"]), max_size=40)
)
def test_joined_words_keep_their_passages_and_lines(words):
    text = " ".join(["harbour", *words])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(_shard, "_BLOCK", 40)
        corpus = wf.from_texts([text])
    expected, line = [], 1
    for word in ["harbour", *words]:
        halves = [("well", line), ("known", line + 1)]
        expected += halves if "well" in word else [(word.replace("-\n", "").strip(), line)]
        line += word.count("\n")
    assert [(p.word, p.line) for p in corpus.passages(range(corpus.n_tokens))] == expected
