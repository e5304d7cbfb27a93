"""The concordance and its collocates in a browser, held to the library's own answers."""

import wordfield as wf


def cited(lines):
    return [line.citation for line in lines]


def test_lines_are_filtered_sampled_sorted_and_aligned(visit, live, planted_model):
    tab = visit(live, "view=concordance&seed=3").type("#concordance-input", "bank").switch("early")
    tab.choose("#concordance-sense", "bank/b").choose("#sort", "left").type("#sample", "20")
    lines = wf.concordance(planted_model, "bank/b", sort="left", books="late", sample=20, seed=3)
    assert [cite.split(" · ")[0] for cite in tab.texts("#lines cite")] == cited(lines)
    rows = [(row["position"], row["sense"], row["books"]) for row in tab.rows()]
    assert rows == [(str(line.position), "bank/b", "all but early") for line in lines]
    lefts = "() => [...document.querySelectorAll('#lines mark')].map((mark) => mark.offsetLeft)"
    assert max(tab.run(lefts)) - min(tab.run(lefts)) <= 2
    assert len(tab.choose("#context", "paragraph").texts("#lines p")[0].split()) == 60


def test_a_query_shows_its_forms_and_a_bad_one_its_cause(visit, live, planted_corpus):
    tab, counts = visit(live, "view=concordance&field=f*d"), planted_corpus.counts
    assert all(f"{word} ({counts[word]})" in tab.text(".forms") for word in ("flood", "fund"))
    assert len(tab.rows()) == counts["flood"] + counts["fund"] > len(tab.texts("#lines li"))
    assert "{" in tab.type("#concordance-input", "{bank").text("#concordance-message")
    assert tab.texts("#lines li") == []


def test_collocates_of_two_senses_stand_side_by_side(visit, live, planted_model):
    tab = visit(live, "view=concordance&field=bank").choose("#score", "log_likelihood")
    options = {"sort": "log_likelihood", "min_count": 2, "topn": 15}
    both = [wf.collocates(planted_model, key, **options) for key in ("bank/a", "bank/b")]
    expected = [row.word for rows in both for row in rows]
    assert tab.texts("#collocate-lists .word") == expected
    assert [row["word"] for row in tab.rows("collocates")] == expected
