from math import log, log2

import pytest

import wordfield as wf

TEXTS = {
    "one": "Zeal: the bank is éclat. Mr. J. Smith's bank, he\nsaid, fell. All ran.\n\nA new day.",
    "two": "Bank of apples and =1+1 banks were dry",
}


@pytest.fixture(scope="module")
def corpus():
    return wf.from_texts(TEXTS, min_count=1)


def test_lines_are_cited_and_say_which_forms_matched(corpus):
    lines = wf.concordance(corpus, "bank*", context=1)
    assert [(line.book, line.line, line.text) for line in lines] == [
        ("one", 1, "the bank is"),
        ("one", 1, "Smith's bank, he"),
        ("two", 1, "Bank of"),
        ("two", 1, "1 banks were"),
    ]
    assert lines.forms == {"bank": 3, "banks": 1}
    assert wf.concordance(corpus, "bank*", books="two").forms == {"bank": 1, "banks": 1}
    (phrase,) = wf.concordance(corpus, "he said", context=1)
    assert (phrase.before, phrase.word, phrase.after) == ("bank, ", "he said", ", fell.")
    assert list(wf.concordance(corpus, "day bank")) == []


def test_lines_sort_by_their_neighbours(corpus):
    def texts(query, sort):
        return [line.text for line in wf.concordance(corpus, query, sort=sort, context=1)]

    assert texts("bank", "left") == ["Bank of", "Smith's bank, he", "the bank is"]
    assert texts("bank", "right") == ["Smith's bank, he", "the bank is", "Bank of"]
    assert texts("is|said|were", "right") == ["banks were dry", "bank is éclat.", "he said, fell."]


def test_a_line_widens_to_its_sentence_or_paragraph(corpus):
    sentence, paragraph = (
        wf.concordance(corpus, "said", context=extent)[0] for extent in ("sentence", "paragraph")
    )
    assert sentence.text == "Mr. J. Smith's bank, he said, fell."
    assert paragraph.text == f"Zeal: the bank is éclat. {sentence.text} All ran."
    assert wf.concordance(corpus, "day", context="paragraph")[0].text == "A new day."


def test_a_sense_has_its_own_lines_with_tags_and_metadata(history, banks):
    lines = wf.concordance(history, banks["money"])
    assert len(lines) == 21 * 4
    assert {(line.sense, line.tagged_by) for line in lines} == {(banks["money"], "machine")}
    assert (lines[0].metadata["year"], lines[-1].metadata["year"]) == (1950, None)
    ranked = [line.confidence for line in wf.concordance(history, "star", sort="confidence")]
    assert ranked == sorted(history.senses("star").confidence)[::-1]


def test_a_query_is_tagged_by_its_own_senses_and_a_rare_word_is_not(history):
    line, senses = wf.concordance(history, "bank|star")[0], history.senses("star|bank")
    assert (line.sense, line.confidence) == (senses[senses.labels[0]].key, senses.confidence[0])
    model = wf.build(wf.from_texts(["a b c d e " * 40 + "hapax"], min_count=2))
    assert [(line.word, line.sense) for line in wf.concordance(model, "hapax")] == [("hapax", None)]


def test_a_pretrained_encoder_reads_only_the_lines_that_are_looked_at(
    planted_model, tiny_bert, run, tmp_path, monkeypatch
):
    monkeypatch.setenv("WORDFIELD_CACHE", str(tmp_path))
    monkeypatch.setattr("wordfield.analysis._concordance._MOST_READ", 100)
    model = planted_model.with_encoder(tiny_bert)
    model.save(tmp_path / "m.wordfield")
    printed = run("concordance", tmp_path / "m.wordfield", "bank")
    assert "bank/" not in printed.out and "--senses" in printed.err
    wf.collocates(model, "bank")
    with pytest.warns(wf.WordfieldWarning, match="no tags"):
        assert wf.concordance(model, "bank").to_pandas().sense.isna().all()
    assert model.inventory.known() == []
    line = next(iter(wf.concordance(model, "bank", senses=True)))
    senses = model.senses("bank")
    assert line.sense == senses[senses.labels_at([line])[0]].key
    assert senses.pending > 100
    assert all(line.sense for line in wf.concordance(model, "bank", sample=9))


def test_a_sample_depends_on_its_seed_and_not_on_the_order(history):
    def drawn(**options):
        return wf.concordance(history, "bank", sample=20, **options).positions.tolist()

    assert len(set(drawn())) == 20
    assert drawn() == sorted(drawn(sort="left")) != drawn(seed=1)


def test_the_csv_says_whose_each_tag_is(history, banks, table, tmp_path):
    senses = history.senses("bank")
    first, second = senses.positions[:2].tolist()
    history.keep(senses.retag([first], banks["money"]).set_aside([second]))
    wf.concordance(history, "bank").to_csv(tmp_path / "lines.csv")
    rows = table(tmp_path / "lines.csv")
    assert [(row["sense"], row["tagged_by"]) for row in rows[:3]] == [
        (banks["money"], "user"),
        ("", "user"),
        (banks["river"], "machine"),
    ]
    assert (rows[4]["year"], rows[4]["party"]) == ("1901", "'=Blue")


def test_collocates_have_the_values_worked_out_by_hand():
    corpus = wf.from_texts(["a x b x a c c", "x a c c c b c"], min_count=1)
    rows = {row.word: row for row in wf.collocates(corpus, "x", window=1)}
    # The windows hold a, b, a and a: b once, and no c from the other document. Of the 11 tokens
    # that are not x, a has 3 inside and none outside; other words have 1 inside and 7 outside.
    assert {word: row.count for word, row in rows.items()} == {"a": 3, "b": 1}
    assert rows["a"].log_dice == 14
    assert rows["b"].log_dice == pytest.approx(14 + log2(2 * 1 / (3 + 2)))
    assert rows["a"].expected == pytest.approx(12 / 11)
    by_hand = 2 * (3 * log(3 / (12 / 11)) + log(1 / (32 / 11)) + 7 * log(7 / (56 / 11)))
    assert rows["a"].log_likelihood == pytest.approx(by_hand)
    assert [(r.word, r.count) for r in wf.collocates(corpus, "x a", 1, topn=1)] == [("c", 2)]


def test_each_sense_has_its_own_collocates(history, banks, topics):
    for name, key in banks.items():
        for sort in ("log_dice", "log_likelihood"):
            rows = wf.collocates(history, key, sort=sort, topn=5)
            assert len({row.word for row in rows} & set(topics[name])) == 5


def test_collocates_by_period_are_each_periods_own_with_those_gained_and_lost(history, topics):
    found = wf.collocates(history, "bank", by="year", bin=[1900, 1915, 1950, 1970])
    first, second, last = found.periods
    assert list(found.totals.values()) == [15 * 4, 25 * 4, 20 * 4]
    alone = wf.collocates(history.regroup(where="year >= 1950"), "bank")
    rows = [row for row in found if row.period == last]
    assert [(r.word, r.count, r.expected, r.log_dice) for r in rows] == [
        (r.word, r.count, r.expected, r.log_dice) for r in alone
    ]
    gained, lost = set(found.gained[last]), set(found.lost[last])
    assert len(gained) > 5 < len(lost)
    assert gained <= set(topics["money"]) & found.significant
    assert lost <= set(topics["river"]) & found.significant
    assert gained == {row.word for row in rows if row.gained}
    assert lost == {row.word for row in found if row.lost and row.period == second}
    assert not found.gained[first] + found.lost[first]


def test_one_texts_habit_is_neither_gained_nor_a_keyword():
    """Every late text says "new car" and "radio". Only one says "car zed", but often."""
    filler = " ".join(f"w{k}" for k in range(40))
    early, late = f"old car {filler} " * 6, f"new car {filler} radio " * 6
    texts = {f"e{k}": early + "w0 " * k for k in range(10)}
    texts |= {f"l{k}": late + "w0 " * k + f"car zed {filler} " * 60 * (k == 0) for k in range(10)}
    groups = {"early": list(texts)[:10], "late": list(texts)[10:]}
    corpus = wf.from_texts(texts, groups=groups, min_count=1)
    found = wf.collocates(corpus, "car", 1, by="group")
    assert (found.gained["late"], found.lost["late"]) == (["new"], ["old"])

    keywords = wf.keywords(corpus, "late", "early")
    rows, sizes = {row.word: row for row in keywords}, (10 * 258 + 45 + 60 * 42, 10 * 252 + 45)
    assert {row.word for row in keywords[:2]} == {"new", "radio"}
    assert [rows[word].significant for word in ("new", "old", "zed")] == [True, True, False]
    zed = rows["zed"]
    assert (zed.count_a, zed.count_b, zed.units_a, zed.dispersion_b) == (60, 0, 1, None)
    assert zed.log_ratio == pytest.approx(log2((60 / sizes[0]) / (0.5 / sizes[1])))
    assert zed.dispersion_a == pytest.approx((258 + 60 * 42) / sizes[0])
    assert rows["old"].dispersion_b == pytest.approx(1, abs=0.01)
    swapped = {row.word: (-row.log_ratio, row.q) for row in wf.keywords(corpus, "early", "late")}
    for word, row in rows.items():
        assert swapped[word] == pytest.approx((row.log_ratio, row.q))


def test_keywords_within_a_column_compare_like_with_like(tmp_path):
    """Late texts speak of the radio, and side b has more of those."""
    rows = ["year,side,text"]
    for k in range(40):
        side, late = "ab"[k % 2], k % 10 < (2, 8)[k % 2]
        rows.append(f"{1900 + 50 * late},{side},{'radio ' * 9 * late}{'horse ' * (50 + k % 3)}")
    (tmp_path / "t.csv").write_text("\n".join(rows))
    corpus = wf.read(tmp_path / "t.csv", group_by="side")
    with pytest.warns(wf.WordfieldWarning, match="year"):
        [plain] = wf.keywords(corpus, "a", "b").of("b")
    [alike] = [row for row in wf.keywords(corpus, "a", "b", within="year") if row.word == "radio"]
    assert (plain.word, plain.log_ratio < -1.5) == ("radio", True)
    assert alike.log_ratio == pytest.approx(0, abs=0.05)


@pytest.mark.parametrize(
    ("function", "query", "options", "cause"),
    [
        (wf.concordance, "bank/z", {}, "bank/z"),
        (wf.concordance, "bank|", {}, "each side"),
        (wf.concordance, "bank", {"sort": "up"}, "sort must be one of"),
        (wf.concordance, "bank", {"context": "page"}, "sentence, paragraph"),
        (wf.concordance, "bank", {"sample": 0}, "sample must be 1 or more"),
        (wf.collocates, "bank", {"window": 10**9}, "at most 100"),
        (wf.collocates, "bank", {"books": "speches"}, "Did you mean: speeches"),
    ],
)
def test_a_mistake_is_named(history, function, query, options, cause):
    with pytest.raises((wf.WordfieldError, wf.UnknownWordError), match=cause):
        function(history, query, **options)


def test_the_commands_align_lines_and_set_senses_side_by_side(run, history_file, banks, topics):
    head, *lines = run("concordance", history_file, "ban?", "--sample", 9).out.splitlines()
    assert head == "ban?: 244 hits, as bank 244. A sample of 9, with seed 0."
    assert len(lines) == 9
    assert len({line.index(" bank ") for line in lines}) == 1
    flags = "--where", "year = 1901", "--context", "sentence"
    assert (
        "speeches (1901), row 3, paragraph 2 (=Blue"
        in run("concordance", history_file, "bank", *flags).out
    )
    texts = history_file.with_name("speeches.csv")
    assert run("concordance", texts, "bank", "--json").json["lines"][0]["sense"] is None
    cells = run("collocates", history_file, banks["river"], banks["money"]).out.splitlines()[4]
    assert cells.split()[0] in topics["river"]
    assert cells.split()[4] in topics["money"]
    by_year = run("collocates", history_file, "bank", "--by", "year", "--bin", 50).out
    [gained] = [line for line in by_year.splitlines() if "1950-1969 gained: " in line]
    assert gained.split()[2].removesuffix("*,") in topics["money"]
    sides = "--group-by", "age", "--a", "new", "--top", 1
    first = wf.keywords(wf.load(history_file).regroup("age"), "new", "old").of("a")[0]
    assert run("keywords", history_file, *sides, "--json").json["rows"][0] == vars(first)
    assert "Commoner in old" in run("keywords", history_file, *sides).out


def test_the_method_of_collocates_says_which_text_was_counted(history, banks):
    plain = wf.collocates(history, "bank").method
    assert not any(word in plain for word in ("filter", "encoder", "books"))
    model = history.regroup("party", where="year < 1960")
    for by in (None, "year"):
        method = wf.collocates(model, banks["river"], by=by, books="Red").method
        assert method.count('the filter "year < 1960"') == 1
        assert "Senses were tagged with the encoder counts." in method
        assert f"in 1 of the {len(model.corpus.books)} books" in method


def test_collocates_of_some_books_count_only_their_units(history):
    model = history.regroup("party")
    chosen = wf.collocates(model, "bank", by="age", books="Red", unit="document")
    assert "the document: 31 in all" in chosen.method
    assert not wf.collocates(model, "bank", by="age", books=[]).periods
