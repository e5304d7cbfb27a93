"""Ways to write input files, and to look at what was read."""

import io
import zipfile

import pytest

import wordfield as wf


@pytest.fixture
def write(tmp_path):
    """Write a file under a temporary folder: text as UTF-8, a dict as a zip archive."""

    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, dict):
            buffer = io.BytesIO()
            with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
                for member, data in content.items():
                    archive.writestr(member, data)
            content = buffer.getvalue()
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture(scope="session")
def tokens():
    """Every token of a corpus, in order."""
    return lambda corpus: [corpus.vocabulary.types[i] for i in corpus.ids]


@pytest.fixture
def words_of(write, tokens):
    """The tokens of one file, with spaces between them."""
    return lambda name, content, **options: " ".join(
        tokens(wf.read(write(name, content), **options))
    )


@pytest.fixture(scope="session")
def first():
    """The first passage of a word."""

    def first(corpus, word, width=12):
        return corpus.passages(corpus.positions(corpus.vocabulary.lookup(word))[:1], width)[0]

    return first
