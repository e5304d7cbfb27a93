"""A damaged model gets one clear message: never a traceback, and in format 2 never an answer."""

import json
import re
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import save_file

import wordfield as wf
from wordfield.corpus import report
from wordfield.model import _container
from wordfield.model._validation import FORMS, TEXT, ModelFile, verify

FORMAT_1 = Path(__file__).parent / "data" / "format-1.wordfield"
FORMAT_2 = FORMAT_1.with_stem("format-2")


def read(path):
    file = _container.File(path)
    return file.arrays, file.header


def places(path):
    """The bytes of the header and of each array that has any."""
    data = path.read_bytes()
    start = 8 + int.from_bytes(data[:8], "little")
    layouts = _container.File(path).layouts.items()
    found = {name: range(*(start + x for x in each.data_offsets)) for name, each in layouts}
    return {"header": range(start)} | {name: place for name, place in found.items() if place}


def flipped(path, byte, bit, folder):
    data = bytearray(path.read_bytes())
    data[byte] ^= 1 << bit
    target = folder / f"{byte}-{bit}.bin"
    target.write_bytes(data)
    return target


def sweep(path, folder, each):
    """(part, copy of the file with one bit of that part flipped), `each` times for each part."""
    rng = np.random.default_rng(0)
    for name, place in places(path).items():
        for byte in rng.choice(place, each * (8 if name == "header" else 1)):
            yield name, flipped(path, byte, rng.integers(8), folder)


def test_any_flipped_bit_of_format_2_is_refused(tmp_path):
    for name, path in sweep(FORMAT_2, tmp_path, each=20):
        fault = "damaged" if name == "header" else f'damaged: the part "{re.escape(name)}"'
        with pytest.raises(wf.WordfieldError, match=fault):
            ModelFile(path).arrays[name]


def test_so_is_one_in_what_identifies_the_format_or_pads_the_header(tmp_path):
    for byte in [*range(88), *places(FORMAT_2)["header"][-8:]]:
        for bit in range(8):
            with pytest.raises(wf.WordfieldError, match="damaged"):
                wf.load(flipped(FORMAT_2, byte, bit, tmp_path))


def test_verifying_finds_damage_to_any_part(tmp_path):
    assert verify(FORMAT_2) == (2, ["header", *sorted(read(FORMAT_2)[0])], [])
    for _, path in sweep(FORMAT_2, tmp_path, each=1):
        with pytest.raises(wf.WordfieldError, match="damaged"):
            verify(path)


def test_verifying_format_1_finds_what_it_claims_to(tmp_path):
    verified = verify(FORMAT_1)
    assert {"header", "vectors", "parameters"} <= set(verified.unchecked)
    assert {"corpus.ids", "corpus.lines", "corpus.text"} <= set(verified.checked)
    assert "only for impossible values: header, " in str(verified)
    for name, path in sweep(FORMAT_1, tmp_path, each=10):
        if name in verified.checked:
            with pytest.raises(wf.WordfieldError, match="damaged"):
                verify(path)


def test_the_fingerprint_of_format_1_holds_without_the_text(tmp_path):
    arrays, header = read(FORMAT_1)
    header["corpus"]["has_text"] = False
    save_as_format_1(tmp_path / "bare", arrays.without(*TEXT), header)
    assert "corpus.ids" in verify(tmp_path / "bare").checked


USES = [
    lambda model: report(model.corpus),
    lambda model: model.corpus.passages(range(0, model.corpus.n_tokens, 20)),
    lambda model: model.corpus.book_counts(),
    lambda model: wf.Markov(model.corpus, order=2).walk(10),
    lambda model: model.vectors.most_similar("river"),
    lambda model: model.fields.most_similar("river"),
    lambda model: model.fields["usury"],
]


def test_no_flipped_bit_of_format_1_gives_a_traceback(tmp_path):
    refused = set()
    for name, path in sweep(FORMAT_1, tmp_path, each=8):
        for use in USES:
            try:
                with suppress(wf.UnknownWordError):
                    use(wf.load(path))
            except wf.WordfieldError:
                refused.add(name)
    assert refused >= {"header", "corpus.ids", "corpus.text", "corpus.words", "reference"}


def save_as_format_1(path, arrays, header):
    save_file(dict(arrays), path, metadata={"wordfield": json.dumps({"format": 1, **header})})


def put(index, value):
    def change(array):
        array[index] = value
        return array

    return change


def spelled(text):
    return lambda _: np.frombuffer(text.encode(), np.uint8)


@pytest.mark.parametrize("save", [save_as_format_1, _container.write])
@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("vectors", put((3, 1), np.nan)),
        ("vectors", put((3, 1), 2)),
        ("parameters", put((3, 1), -np.inf)),
        ("levels", put(3, 1e30)),
        ("scale", put(1, 0)),
        ("reference", put(0, 9)),
        ("reference", put(0, -1)),
        ("reference", lambda rows: rows[:0]),
        ("corpus.words", spelled('["a", "b"')),
        ("corpus.words", spelled('["a", "b"]')),
        ("corpus.words", spelled(json.dumps(list("aabcdefgh")))),
        ("corpus.words", spelled(json.dumps(list(range(9))))),
        ("corpus.words", spelled('"abcdefghi"')),
        ("corpus.other_words", spelled('["\\ud800"]')),
        ("corpus.other_words", spelled("[]")),
        ("corpus.other_words", spelled("[" * 100_000)),
        ("corpus.counts", put(0, 1)),
        ("corpus.counts", lambda counts: put([0, 1], counts[:2] + np.array([99, -99]))(counts)),
        ("corpus.ids", put(5, 9)),
        ("corpus.ids", lambda ids: put([0, 1], ids[:2] + np.array([99, -99]))(ids)),
        ("corpus.book_starts", put(1, 161)),
        ("corpus.book_starts", put(1, 0)),
        ("corpus.book_starts", put(2, 999)),
        ("corpus.document_starts", put(1, 999)),
        ("corpus.document_starts", put(2, 999)),
        ("corpus.lines", put((0, 0), 1)),
        ("corpus.lines", put((0, -1), 321)),
        ("corpus.frames", put((1, 1), 999)),
        ("corpus.frames", put((0, 0), 1)),
        ("corpus.blocks", put((0, 1), 0)),
        ("corpus.blocks", put((2, 1), 99_999)),
        ("corpus.blocks", put((2, 1), 0)),
    ],
)
def test_impossible_values_are_refused_whatever_the_checksums_say(name, change, save, tmp_path):
    arrays, header = read(FORMAT_1)
    save(tmp_path / "model", {**arrays, name: change(arrays[name].copy())}, header)
    parts = ModelFile(tmp_path / "model").arrays
    for _ in range(2):
        with pytest.raises(wf.WordfieldError, match=f'"{name}" has impossible values'):
            parts[name]


def test_every_saved_array_has_a_rule(planted_file):
    assert set(ModelFile(planted_file).layouts) <= set(FORMS)


def test_a_part_that_is_missing_or_misshapen_is_refused_on_opening(tmp_path):
    arrays, header = read(FORMAT_1)
    faults = [{name: arrays[name] for name in arrays if name != lost} for lost in arrays]
    faults += [{**arrays, name: arrays[name][None]} for name in arrays]
    faults += [{**arrays, name: arrays[name].astype(np.uint64)} for name in arrays]
    faults += [{**arrays, name: arrays[name][:-1]} for name in ("vectors", "levels", "corpus.ids")]
    faults += [{**arrays, "parameters": arrays["parameters"][:, 1:]}, arrays.without(*TEXT)]
    for number, faulty in enumerate(faults):
        _container.write(tmp_path / str(number), faulty, header)
        with pytest.raises(wf.WordfieldError, match=r"is missing|wrong type or shape"):
            wf.load(tmp_path / str(number))


@pytest.mark.parametrize(
    "change",
    [
        lambda header: header.pop("model"),
        lambda header: header["model"]["settings"].update(dim=0),
        lambda header: header["model"]["settings"].pop("families"),
        lambda header: header["corpus"].update(books="Rivers"),
        lambda header: header["corpus"].update(groups=[["All", ["Rivers"]]]),
        lambda header: header["corpus"]["settings"].update(min_count="2"),
        lambda header: header["corpus"]["inputs"][0].pop("removed"),
    ],
)
def test_a_header_of_the_wrong_form_is_refused(change, tmp_path):
    arrays, header = read(FORMAT_1)
    change(header)
    save_as_format_1(tmp_path / "model", arrays, header)
    with pytest.raises(wf.WordfieldError, match="its header is not a model's"):
        wf.load(tmp_path / "model")


@pytest.mark.parametrize("kept", [0, 5, 20, 200, 100_000, -1])
def test_a_truncated_file_is_called_so(kept, planted_file, tmp_path):
    path = tmp_path / "cut.wordfield"
    path.write_bytes(planted_file.read_bytes()[:kept])
    with pytest.raises(wf.WordfieldError, match=r"cut\.wordfield is truncated"):
        wf.load(path)


def test_a_checkpoint_is_not_called_damaged(tmp_path):
    _container.write(tmp_path / "state", {"steps": np.zeros(1)}, {"checkpoint": {}})
    with pytest.raises(wf.WordfieldError, match="checkpoint of an unfinished build"):
        wf.load(tmp_path / "state")


def test_a_query_reads_only_the_parts_that_it_needs(planted_file, tmp_path, run):
    path = planted_file
    for name in ("corpus.ids", "corpus.text"):
        path = flipped(path, places(path)[name][9], 0, tmp_path)
    assert run("similar", path, "bank", "--json").json == (
        run("similar", planted_file, "bank", "--json").json
    )
    for command in (["walk", path], ["senses", path, "bank"]):
        outcome = run(*command)
        assert (outcome.code, outcome.out) == (1, "")
        assert "does not match its checksum" in outcome.err


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("corpus.metadata_cells", put(0, ord("{"))),
        ("corpus.metadata_codes", put((0, 1), 2)),
        ("corpus.metadata_codes", put((0, 1), -2)),
        ("corpus.metadata_codes", lambda codes: codes[1:]),
        ("corpus.joins", put(1, 0)),
        ("corpus.joins", put(1, 321)),
        ("corpus.lemmas", spelled("[1]")),
        ("corpus.lemma_ids", put(0, 1)),
    ],
)
def test_parts_that_only_some_corpora_have_are_checked_too(name, change, tmp_path):
    arrays, header = read(FORMAT_1)
    header["corpus"] |= {"columns": [{"name": "year", "cells": [0, 9], "places": {}}]}
    arrays = {
        **arrays,
        "corpus.metadata_cells": spelled('["1","2"]')(None),
        "corpus.metadata_codes": np.array([[-1, 1]], np.int32),
        "corpus.joins": np.array([0, 320]),
        "corpus.lemmas": spelled('["be"]')(None),
        "corpus.lemma_ids": np.zeros(321, np.int32),
    }
    _container.write(tmp_path / "whole", arrays, header)
    assert name in verify(tmp_path / "whole").checked
    _container.write(tmp_path / "model", arrays | {name: change(arrays[name].copy())}, header)
    with pytest.raises(wf.WordfieldError, match=f'"{name}" has impossible values'):
        verify(tmp_path / "model")
