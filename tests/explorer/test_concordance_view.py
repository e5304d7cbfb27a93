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


def test_collocates_are_of_the_word_a_sense_or_each_group(visit, live, planted_model):
    def words(query, **options):
        found = wf.collocates(planted_model, query, sort="log_likelihood", **options)
        return [row.word for row in found]

    tab = visit(live, "view=concordance&field=bank").choose("#score", "log_likelihood")
    assert tab.texts("#collocates .word") == words("bank")[:15]
    assert len(tab.click("#collocates .link", "More").texts("#collocates .word")) > 15
    assert [row["word"] for row in tab.rows("#collocates .csv")] == words("bank")
    senses = planted_model.senses("bank")
    tab.choose("#concordance-sense", senses[1].key)
    assert tab.texts("#collocates h3") == [f"{senses[1].label} · {senses[1].count} hits"]
    titles = tab.choose("#versus", "/senses").texts("#collocates h3")
    assert [title.split(" · ")[0] for title in titles] == [sense.label for sense in senses]
    tab.go("view=concordance&field=bank&versus=group&score=log_likelihood")
    assert [row["word"] for row in tab.rows("#collocates .csv")] == words("bank", by="group")
    gained = wf.collocates(planted_model, "bank", by="group").gained.values()
    assert tab.texts("#collocates .gained .word") == [w for each in gained for w in each[:15]]


def test_a_rare_word_has_lines_and_no_lines_have_a_reason(visit, serve):
    texts = {"one": "a b c d e " * 60 + "leviathan", "two": "a b c d e " * 60}
    tab = visit(serve(wf.build(wf.from_texts(texts, min_count=5))), "view=concordance", fresh=True)
    assert tab.type("#concordance-input", "Leviathan").texts("#lines mark") == ["leviathan"]
    assert len(tab.rows()) == 1
    assert "The others have 1." in tab.switch("one").text("#concordance-message")


def test_a_sense_that_is_merged_gives_way_to_the_merged_one(visit, serve, planted_file):
    url = serve(model := wf.load(planted_file))
    tab = visit(url, "view=concordance&field=bank&sense=bank/b", fresh=True)
    model.keep(model.senses("bank").merge("bank/a", "bank/b"))
    [merged] = model.senses("bank")
    assert merged.key != "bank/b"
    tab.until_says("#concordance-caption", f"{merged.count:,} hits of {merged.key}")
    assert tab.value("#concordance-sense") == merged.key
    assert tab.texts("#lines li") and "Undo" in tab.text("#senses")
