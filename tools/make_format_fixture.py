"""Save a tiny model in the present file format, with its answers, for the tests to reopen.

Run it once for each new format version, and keep the files of every version that was released.
"""

import json
from pathlib import Path

import numpy as np

import wordfield as wf
from wordfield.model._container import FORMAT_VERSION

FOLDER = Path(__file__).parents[1] / "tests" / "model" / "data"
TOPICS = {"Rivers": "river water reed boat bank", "Money": "money loan coin café bank"}


def main() -> None:
    rng = np.random.default_rng(0)
    books = {
        name: "\n".join(" ".join(rng.choice(words.split(), 8)).title() + "." for _ in range(20))
        for name, words in TOPICS.items()
    }
    books["Money"] += "\nUsury."
    corpus = wf.from_texts(books, groups={"All": list(books)}, min_count=2)
    model = wf.build(corpus, seed=3)
    path = FOLDER / f"format-{FORMAT_VERSION}.wordfield"
    model.save(path)
    answers = {
        "describe": model.describe(),
        "groups": corpus.groups,
        "counts": dict(corpus.counts),
        "passage": str(corpus.passages(corpus.positions("café")[-1:], width=3)[0]),
        "vectors": dict(model.vectors.most_similar("river")),
        "fields": dict(model.fields.most_similar("river")),
        "integral": model.fields["bank"] @ model.fields.sentence("river loan"),
    }
    text = json.dumps(answers, ensure_ascii=False, indent=2)
    path.with_suffix(".json").write_text(text + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
