"""Ways to look at what was read from one file."""

import pytest

import wordfield as wf


@pytest.fixture
def words_of(write, tokens):
    """The tokens of one file, with spaces between them."""
    return lambda name, content, **options: " ".join(
        tokens(wf.read(write(name, content), **options))
    )


@pytest.fixture(scope="session")
def lines_of(tokens):
    """Each token with its line, or its page."""

    def lines_of(path, **options):
        corpus = wf.read(path, **options)
        passages = corpus.passages(range(corpus.n_tokens))
        return " ".join(f"{w}:{p.line}" for w, p in zip(tokens(corpus), passages, strict=True))

    return lines_of


@pytest.fixture
def left_out(write):
    """How much of each kind `inspect` reports as left out of one file."""

    def left_out(name, content):
        facts = wf.corpus.report(wf.read(write(name, content)))
        return {entry["kind"]: entry["count"] for entry in facts["left_out"]}

    return left_out


@pytest.fixture
def places_of(write):
    """The words of one file under each place that they are cited by."""

    def places_of(name, content):
        corpus, places = wf.read(write(name, content)), {}
        for passage in corpus.passages(range(corpus.n_tokens)):
            places.setdefault(passage.place, []).append(passage.word)
        return {place: " ".join(words) for place, words in places.items()}

    return places_of
