"""Save a tiny model in the present file format, with its answers, for the tests to reopen.

Run it once for each new format version, and keep the files of every version that was released.
The model has metadata, lemmas, a word joined across lines and an edited word, so as to hold
every kind of array.
"""

import json
import shutil
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

import numpy as np

import wordfield as wf
from wordfield.model._container import FORMAT_VERSION
from wordfield.model._validation import FORMS, verify

FOLDER = Path(__file__).resolve().parents[1] / "tests" / "model" / "data"
TOPICS = {
    "Rivers": "river water reed boat otter flood bank spring",
    "Money": "money loan coin café debt price bank spring",
}


def tiny_corpus() -> wf.Corpus:
    rng = np.random.default_rng(0)
    files = {
        f"{name}.txt": "\n".join(
            " ".join(rng.choice(words.split(), 8)).title() + "." for _ in range(60)
        )
        for name, words in TOPICS.items()
    }
    files["Rivers.txt"] += "\nThe riv-\ner, the wa-\nter."
    files["Money.txt"] += "\nUsury."
    files["Tagged.conllu"] = "1\tloans\tloan" + "\t_" * 7 + "\n\n"
    table = "file,year\nRivers.txt,1790\nMoney.txt,1850\nTagged.conllu,1851\n"
    # Relative names keep this machine's folders out of the model.
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for name, text in (files | {"years.csv": table}).items():
            Path(name).write_text(text, encoding="utf-8")
        return wf.read(list(files), metadata="years.csv", min_count=2)


def main() -> None:
    model = wf.build(tiny_corpus(), seed=3).regroup(by="year", bin=50)
    first, *_, last = model.corpus.positions("bank").tolist()
    model.keep(model.senses("bank").teach({"shore": [first], "finance": [last]}))
    path = FOLDER / f"format-{FORMAT_VERSION}.wordfield"
    # Saving also leaves a lock and a history of the edits, which are no part of a format.
    with tempfile.TemporaryDirectory() as folder:
        model.save(Path(folder) / path.name)
        for made in Path(folder).glob("format-*"):
            shutil.copy(made, FOLDER)
    corpus, fields = model.corpus, model.fields
    answers = {
        "describe": model.describe(),
        "groups": corpus.groups,
        "counts": dict(corpus.counts),
        "passage": str(corpus.passages(corpus.positions("café")[-1:], width=3)[0]),
        "vectors": dict(model.vectors.most_similar("river")),
        "fields": dict(fields.most_similar("river")),
        "integral": fields["bank"] @ fields.sentence("river loan"),
        "metadata": dict(corpus.metadata),
        "senses": {
            word: {
                "names": [f"{sense.key} {sense.label}" for sense in model.senses(word)],
                "tags": "".join(map(str, model.senses(word).labels)),
                "chances": model.senses(word).probabilities([f"reed {word} debt"])[0].tolist(),
            }
            for word in ("bank", "spring")
        },
    }
    text = json.dumps(answers, ensure_ascii=False, indent=2)
    path.with_suffix(".json").write_text(text + "\n", encoding="utf-8")
    if missing := sorted(set(FORMS) - set(verify(path).checked)):
        sys.exit(f"Change the texts or the edits, for {path.name} lacks: {', '.join(missing)}.")


if __name__ == "__main__":
    main()
