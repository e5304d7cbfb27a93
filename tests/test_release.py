"""A program written for release 1.0 keeps working: things may be added, and none taken away.

`data/release-1.0.json` is what this file prints when it is run with that release installed.
"""

import csv
import inspect
import io
import json
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import redirect_stdout
from functools import cache
from numbers import Integral, Real
from pathlib import Path

import numpy as np
import pytest
import typer

import wordfield as wf
from wordfield.cli import app, main

RECORD = Path(__file__).parent / "data" / "release-1.0.json"
FORMAT_1 = Path(__file__).parent / "model" / "data" / "format-1.wordfield"

FUNCTIONS = """read from_texts sample build load compare trace evaluate plot_fields plot_map
    write_word2vec write_projector Markov"""
COMMANDS = "explore build inspect similar compare senses entropy walk plot export evaluate"
QUERIES = """index_to_key key_to_index similarity most_similar __contains__ __len__ __iter__
    __getitem__"""
MEMBERS = {
    "Corpus": """books groups n_tokens counts positions passages has_text describe fingerprint ids
        vocabulary select book_starts spans book_counts""",
    "Vocabulary": "types words tokenize",
    "Passage": "book group line position text before word after",
    "Markov": "counts transitions words next_words embed entropy walk",
    "Model": """corpus vectors fields senses polysemy most_ambiguous describe save to_html
        _repr_html_""",
    "Vectors": f"{QUERIES} vectors",
    "Fields": f"""{QUERIES} sentence parse pair_similarities integrals layers locations weights
        peaks responding regions extent""",
    "Field": """locations weights layers coefficients __call__ __add__ __sub__ __rmul__ __truediv__
        __matmul__""",
    "Peak": "location words height",
    "Region": "location words",
    "Senses": """word verdict positions labels counts shares passages assign to_csv __len__
        __getitem__""",
    "Sense": "label words count share group_shares passages location stability",
    "Comparison": """name_a name_b summary method unscored row explain to_csv plot __len__
        __getitem__""",
    "Shift": """word count_a count_b shift p q significant neighbours_a neighbours_b passages_a
        passages_b senses sense_change record details""",
    "WordPath": "word steps to_csv plot",
    "Step": "group count shift q significant neighbours passage xy landmarks note record",
    "Score": "task name model measure score baseline baseline_name covered total known_words",
    "Progress": "done total stage loss",
}
# Each is run with --json, and with --csv if the release had it. A word in capitals is a file.
RUNS = """inspect EARLY LATE
inspect MODEL
similar MODEL river
similar MODEL river --vectors
similar MODEL river --stability
compare MODEL --a early --b late
compare MODEL --a early --b late --word bank --word unseen
compare MODEL --trace bank
senses MODEL
senses MODEL bank
senses MODEL bank --assign bank
entropy MODEL --order 2
entropy MODEL --order 2 --by group --equal
walk MODEL --order 6
evaluate MODEL PAIRS""".splitlines()
TOPICS = {
    "river": "river water stream shore fish boat reed mud flood willow ferry otter",
    "money": "money loan credit debt coin financial fund interest cash price tax wage",
    "sky": "sky star moon sun cloud comet planet night orbit dawn eclipse meteor",
}


def write_texts(folder):
    """Early books have "bank" among words of the river, and late ones among those of money."""
    rng = np.random.default_rng(0)
    for group, home in (("early", "river"), ("late", "money")):
        (folder / group).mkdir()
        for book in "abc":
            topics = [TOPICS[name] + " bank" * (name == home) for name in rng.choice([*TOPICS], 90)]
            lines = [" ".join(rng.choice(f"{topic} the of and".split(), 60)) for topic in topics]
            (folder / group / f"{group}-{book}.txt").write_text(".\n\n".join(lines))
    words = " ".join(TOPICS.values()).split()
    pairs = [f"{a}\t{b}\t{n % 7}" for n, (a, b) in enumerate(zip(words, words[3:], strict=False))]
    (folder / "pairs.tsv").write_text("\n".join(pairs))


def class_of(value):
    return next((base.__name__ for base in type(value).__mro__ if base.__name__ in MEMBERS), None)


def outline(value, path=""):
    """A line for each key and item at any depth, with the kind of its value."""
    kinds = {"bool": bool | np.bool_, "number": Integral | Real, "str": str}
    if value is None:
        return {path}
    if kind := class_of(value):
        return {path, f"{path}: {kind}"}
    if isinstance(value, np.ndarray):
        return {path, f"{path}: array of {value.ndim} axes"}
    for kind, types in kinds.items():
        if isinstance(value, types):
            return {path, f"{path}: {kind}"}
    if isinstance(value, Mapping):
        words = set(" ".join(TOPICS.values()).split())
        keys = {key: "WORD" if words & set(value) else key for key in value}
        return {path}.union(*(outline(value[key], f"{path}.{name}") for key, name in keys.items()))
    if isinstance(value, Sequence):
        return {path}.union(*(outline(item, f"{path}[]") for item in value))
    return {path, f"{path}: {type(value).__name__}"}


def arguments(function, name=""):
    """How each argument may be given, and that no more of them have to be."""
    given = inspect.signature(function).parameters.values()
    needed = [p.name for p in given if p.default is p.empty and "VAR" not in p.kind.name]
    facts = {f"{name}() needs {needed}"}
    for position, each in enumerate(given):
        if each.kind <= each.POSITIONAL_OR_KEYWORD:
            facts.add(f"{name}() takes {each.name} at {position}")
        if each.kind is not each.POSITIONAL_ONLY:
            facts.add(f"{name}({each.replace(annotation=each.empty)})")
    return facts


def flags(command):
    facts = set()
    for position, each in enumerate(p for p in command.params if p.param_type_name == "argument"):
        facts |= {f"argument {position}"}
        facts |= {f"argument {position} repeats"} if each.nargs == -1 else set()
        facts |= set() if each.required else {f"argument {position} is optional"}
    for each in (p for p in command.params if p.param_type_name == "option"):
        for name in each.opts + each.secondary_opts:
            facts.add(f"{name} is a switch" if each.is_flag else f"{name} takes a value")
            facts |= {f"{name} repeats"} if each.multiple else set()
            if not each.required:
                facts.add(f"{name} is optional")
            if each.default is not None:
                facts.add(f"{name} defaults to {each.default}")
    return facts


class Session:
    """One small model, with an object of every public class."""

    def __init__(self, folder):
        write_texts(folder)
        names = {"EARLY": "early", "LATE": "late", "MODEL": "m.wordfield", "PAIRS": "pairs.tsv"}
        self.files = {key: str(folder / name) for key, name in (names | {"CSV": "t.csv"}).items()}
        self.built = self.run("build EARLY LATE -o MODEL --effort 0.1")
        model, reports = wf.load(self.files["MODEL"]), []
        corpus, fields, senses = model.corpus, model.fields, model.senses("bank")
        comparison = wf.compare(model, "early", "late", progress=reports.append)
        path = wf.trace(model, "bank")
        objects = [
            *(model, corpus, corpus.vocabulary, corpus.passages([9])[0], wf.Markov(corpus)),
            *(model.vectors, fields, fields["bank"], fields.peaks("bank")[0], fields.regions[0]),
            *(senses, senses[0], comparison, comparison.row("bank"), path, path.steps[1]),
            *(wf.evaluate(model, self.files["PAIRS"])[0], reports[0]),
        ]
        self.objects = {class_of(each): each for each in objects}

    def run(self, line):
        with redirect_stdout(io.StringIO()) as out, pytest.raises(SystemExit) as stop:
            main([*(self.files.get(word, word) for word in line.split()), "--json"])
        assert not stop.value.code
        return outline(json.loads(out.getvalue()))

    def output(self, line):
        if line.startswith("walk"):
            return self.run(line)
        facts = self.run(f"{line} --csv CSV")
        with Path(self.files["CSV"]).open(encoding="utf-8-sig", newline="") as table:
            return facts | {
                f"column {n} is {name}" for n, name in enumerate(next(csv.reader(table)))
            }

    def members(self, kind):
        facts = set()
        for name in MEMBERS[kind].split():
            member = getattr(self.objects[kind], name)
            if not inspect.isroutine(member):
                facts |= outline(member, name)
            elif not name.startswith("_"):
                facts |= arguments(member, name)
                if name in ("describe", "record", "details"):
                    facts |= outline(member(), f"{name}()")
        return facts

    def facts(self, subject):
        kind, name = subject.split(" ", 1)
        observers = {
            "function": lambda: arguments(getattr(wf, name)),
            "class": lambda: self.members(name),
            "command": lambda: flags(typer.main.get_command(app).commands[name]),
            "output": lambda: self.built if name == "build" else self.output(name),
        }
        return observers[kind]()


def old_answers():
    """What the file in format 1 says, but for its senses."""
    model = wf.load(FORMAT_1)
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


@cache
def record():
    return json.loads(RECORD.read_text(encoding="utf-8"))


SUBJECTS = [
    *(f"function {name}" for name in FUNCTIONS.split()),
    *(f"class {name}" for name in MEMBERS),
    *(f"command {name}" for name in COMMANDS.split()),
    *(f"output {line}" for line in ["build", *RUNS]),
]


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    return Session(tmp_path_factory.mktemp("release"))


@pytest.mark.parametrize("subject", SUBJECTS)
def test_what_the_release_had_is_still_there(subject, session):
    assert sorted(set(record()["facts"][subject]) - session.facts(subject)) == []


@pytest.mark.parametrize(
    ("line", "choices"),
    [
        ("build missing -o m --start", "spectral random"),
        ("entropy missing --by", "book group"),
        ("export missing -o x --format", "html word2vec word2vec-binary projector"),
        ("evaluate missing missing --protocol", "default paper"),
    ],
)
def test_flags_keep_their_choices(line, choices, run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    statuses = [run(*line.split(), choice).code for choice in [*choices.split(), "unheard-of"]]
    assert statuses == [1] * len(choices.split()) + [2]  # 1 for the missing file, 2 for the flag


def test_errors_keep_their_bases_and_the_version_its_flag(run):
    assert issubclass(wf.WordfieldError, ValueError)
    assert issubclass(wf.UnknownWordError, KeyError)
    assert issubclass(wf.WordfieldWarning, UserWarning)
    assert run("--version").out == f"wordfield {wf.__version__}\n"


def test_a_model_of_the_release_gives_the_same_answers():
    exact, close = old_answers()
    assert exact == record()["exact"]
    for name, values in record()["close"].items():
        assert close[name] == pytest.approx(values, abs=1e-5), name


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        observed = Session(Path(folder))
        facts = {subject: sorted(observed.facts(subject) - {""}) for subject in SUBJECTS}
    exact, close = old_answers()
    print(json.dumps({"facts": facts, "exact": exact, "close": close}, indent=1))
