import pytest

import wordfield as wf
from wordfield.fields import weighted_words

# 1,000 tokens, so that a word's weight in a sentence is 1 / (1 + its count).
COUNTS = {"the": 989, "river": 4, "bank": 3, "well-being": 1, "40": 1, "days": 1, "c++": 1}
KEYS = {key: key for key in ("bank/b", "{river}/a", "river bank/a", "40 days/a", "riv*/a")}


@pytest.fixture(scope="module")
def vocabulary():
    tokens = [word for word, count in COUNTS.items() for _ in range(count)]
    return wf.from_texts([tokens], min_count=1, tokenized=True).vocabulary


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        (" river ", {"river": 1}),
        ("river+bank", {"river": 1, "bank": 1}),
        ("bank - 0.5 * river", {"bank": 1, "river": -0.5}),
        ("bank − 0,5×river", {"bank": 1, "river": -0.5}),
        ("-bank + .5 river", {"bank": -1, "river": 0.5}),
        ("2*river", {"river": 2}),
        ("well-being - bank", {"well-being": 1, "bank": -1}),
        ("c++", {"c++": 1}),
        ("the river - the bank", {"the": 1 / 990, "river": 1 / 5, "bank": 1 / 4}),
        ("the river - bank", {"the": 1 / 990, "river": 1 / 5, "bank": 1 / 4}),
        ("river -- bank", {"river": 1 / 5, "bank": 1 / 4}),
        ("river bank -", {"river": 1 / 5, "bank": 1 / 4}),
        ("river bank - 1 * days", {"river": 1 / 5, "bank": 1 / 4, "days": -1}),
        ("bank/b - 2 * {river}/a", {"bank/b": 1, "{river}/a": -2}),
        ("river bank/a - bank", {"river bank/a": 1, "bank": -1}),
        ("40 days/a + riv*/a", {"40 days/a": 1, "riv*/a": 1}),
        ("the bank/b river", {"the": 1 / 990, "river": 1 / 5, "bank/b": 1 / 4}),
        ("40 days", {"40": 1 / 2, "days": 1 / 2}),
        ("bank + 40 days", {"bank": 1, "days": 40}),
        ("days - 2 * river bank", {"days": 1, "river": -2 / 5, "bank": -2 / 4}),
    ],
)
def test_what_a_user_types(vocabulary, text, terms):
    assert dict(weighted_words(text, vocabulary, KEYS.get)) == pytest.approx(terms)


@pytest.mark.parametrize("text", ["{river}", "river*", "river|bank"])
def test_a_search_is_not_taken_for_its_words_in_silence(vocabulary, text, recwarn):
    with pytest.raises(wf.UnknownWordError, match=r"several forms.*name a sense"):
        weighted_words(text, vocabulary)
    assert not recwarn
    with pytest.warns(wf.WordfieldWarning) as warned:
        assert "the" in dict(weighted_words(f"the {text}", vocabulary))
    assert "name a sense" in str(warned[0].message)


def test_unknown_words_are_left_out_of_a_sentence_with_a_warning(vocabulary):
    with pytest.warns(wf.WordfieldWarning, match="vocabulary: unheard, of.$"):
        terms = weighted_words("river unheard of unheard bank", vocabulary)
    assert dict(terms) == pytest.approx({"river": 1 / 5, "bank": 1 / 4})


@pytest.mark.parametrize(
    ("text", "error", "message"),
    [
        (" ", wf.WordfieldError, "Give a word"),
        ("river +", wf.WordfieldError, 'must follow "\\+"'),
        ("river + + bank", wf.WordfieldError, "must follow"),
        ("river * 2", wf.WordfieldError, "weight before its word"),
        ("bank + 1e-3 * river", wf.WordfieldError, "weight before its word"),
        ("bank + 2 * rivr", KeyError, "never seen.*river"),
        ("bank/z + river", KeyError, 'no sense "bank/z"'),
        ("bnk/a", KeyError, "never seen.*bank"),
        ("river -", wf.WordfieldError, 'must follow "-"'),
        ("nothing known", KeyError, "None of the words"),
    ],
)
def test_a_slip_is_not_read_as_something_else(vocabulary, text, error, message):
    with pytest.raises(error, match=message):
        weighted_words(text, vocabulary)


def test_a_sentence_is_the_weighted_sum_of_its_known_words(planted_model):
    fields, counts = planted_model.fields, planted_model.corpus.counts
    total = sum(counts.values())
    expected = sum(0.001 / (0.001 + counts[w] / total) * fields[w] for w in ["the", "river"] * 2)
    for found in (fields.sentence("The river, THE Thames river!"), fields.parse("the river " * 2)):
        assert found.weights == pytest.approx(expected.weights)
        assert found([0, 1]) == pytest.approx(expected([0, 1]))
