"""A stored model of format 1 gives the answers that the release which wrote it gave."""

import json
from pathlib import Path

import numpy as np
import pytest

import wordfield as wf

DATA = Path(__file__).parent / "data"


def answers():
    """What the file in format 1 says, but for its senses."""
    model = wf.load(DATA / "format-1.wordfield")
    corpus, fields, markov = model.corpus, model.fields, wf.Markov(model.corpus, order=2)
    mix = fields.parse("bank - 0.5 * river")
    exact = {
        "records": [model.describe(), corpus.describe(), corpus.fingerprint],
        "layout": [corpus.books, corpus.book_starts.tolist(), corpus.spans().tolist()],
        "types": corpus.vocabulary.types,
        "positions": corpus.positions("Café").tolist(),
        "book counts": corpus.book_counts().toarray().ravel().tolist(),
        "passages": [str(passage) for passage in corpus.passages([0, 159, 160, 320])],
        "walk": markov.walk(12, seed=1),
        "neighbours": [word for word, _ in fields.most_similar(mix)],
    }
    close = {
        "entropy": markov.entropy(),
        "coordinates": [markov.embed(3, name) for name in ("probability", "hellinger", "ppmi")],
        "vector": model.vectors["bank"],
        "cosine": model.vectors.similarity("river", "loan"),
        "similarities": fields.pair_similarities(["river", mix], ["water", "loan"]),
        "integrals": fields.integrals(["bank", mix], ["river", fields.sentence("coin and loan")]),
        "values": fields["bank"](fields["river"].locations),
        "weights": fields["bank"].weights,
    }
    return exact, {name: np.ravel(value).tolist() for name, value in close.items()}


def test_a_model_of_format_1_gives_the_same_answers():
    recorded = json.loads((DATA / "format-1-answers.json").read_text(encoding="utf-8"))
    exact, close = answers()
    assert exact == recorded["exact"]
    for name, values in recorded["close"].items():
        assert close[name] == pytest.approx(values, abs=1e-5), name
