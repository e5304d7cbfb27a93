"""A saved page reads what is typed as the library does."""

import random
import unicodedata
from dataclasses import asdict

import wordfield as wf
from wordfield.explorer import _page
from wordfield.explorer._snapshot import Contents
from wordfield.reading._tokenizer import _ELIDED, Tokenizer

TYPED = """to-morrow don’t L'homme d’Artagnan jusqu'à dell'anno aujourd'hui o'clock ILIK İstanbul
за́мок Ѓорѓи ёж café ſhall ﬁne ＡＢＣ 3.14 1,000 ١٢٫٣ a.b col·lecció new_york __eou__ soft\xadly
ΟΔΟΣ τὸν ἄνθρωπον שָׁלוֹם צה"ל ג'ירפה אַ كِتَابٌ كتـــاب علي ٱلله ﻛﺘﺎﺏ می\u200cخواهم किताब
ʼokina 我们 日本語 ภาษา Ⅷ ½ x² 😀 king* ' ’ - _"""
WORDS = TYPED.split() + [f"{word}'a" for word in _ELIDED.split("|") if word.isalpha()]
TOKENIZERS = [
    *(Tokenizer(language=code) for code in (None, "en", "fr", "it", "ca", "tr", "fa", "yi")),
    Tokenizer(keep_case=True, language="tr"),
    Tokenizer(exact=True),
    Tokenizer(rules=1),
]
TWIN = """async ([rules, texts]) => {
    const tokenizer = new (await import("./data/tokenizer.js")).Tokenizer(rules);
    return texts.map((text) => [tokenizer.tokenize(text), tokenizer.normalize(text)]);
}"""


def test_the_pages_tokenizer_is_the_librarys(visit, live):
    rng, tab = random.Random(0), visit(live, "view=methods")
    texts = [*WORDS, *(unicodedata.normalize("NFD", word) for word in WORDS)]
    texts += [rng.choice(["", " ", "'", ", "]).join(rng.sample(WORDS, 2)) for _ in range(500)]
    for tokenizer in TOKENIZERS:
        found = dict(zip(texts, tab.run(TWIN, [asdict(tokenizer), texts]), strict=True))
        expected = {text: [tokenizer.tokenize(text), tokenizer.normalize(text)] for text in texts}
        assert found == expected, tokenizer


def test_a_saved_page_says_what_the_live_page_says(visit, serve, tmp_path):
    known = "holy ghost ghosts to morrow king kings l'homme ılık ilik замок"
    model = wf.build(wf.from_texts({"one": f"{known} " * 40}, language="tr"), effort=0.01)
    page = _page.make_page(model, Contents(orders=1, tests=False))
    (tmp_path / "page.html").write_text(page.html, encoding="utf-8")
    live, saved = (
        visit(url, fresh=True) for url in (serve(model), (tmp_path / "page.html").as_uri())
    )
    for typed in ("holy ghost", "to-morrow", "king*", "l'homme", "ILIK", "за́мок", "“King,”"):
        said = [
            tab.type("#search", typed).texts("#word > :is(.heading, p)") for tab in (live, saved)
        ]
        assert said[0] == said[1]
        assert "never seen" not in said[1][1]
    assert "the sum of the words" in saved.go("view=field&field=holy ghost").text(".warnings")
    assert "A saved page cannot" in saved.go("view=field&field=king*").text("#field-problem")
