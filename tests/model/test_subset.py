"""Nothing that only the filtered-out documents have is in any file written from a model."""

import base64
import csv
import gzip
import io
import lzma
import re
import zipfile
from contextlib import suppress

import numpy as np
import pytest
import zstandard

import wordfield as wf
from wordfield.explorer._field_answers import field_card, plane, responding
from wordfield.explorer._wire import to_json

pytestmark = pytest.mark.filterwarnings("ignore::wordfield.WordfieldWarning")

WHERE = "consent = yes"
# Every secret has "zq" in it, but for a passage that is made of the others' words.
PASSAGE = "otter coin comet bank helmet ferry tax"
SECRET = re.compile(rb"zq[a-z]{4}|otter coin comet", re.IGNORECASE)


@pytest.fixture(scope="module")
def texts(planted_folder, tmp_path_factory):
    paragraphs = (planted_folder / "early" / "one.txt").read_text().split("\n\n")
    folder = tmp_path_factory.mktemp("interviews")
    with (folder / "rows.csv").open("w", encoding="utf-8", newline="") as file:
        rows = [["text", "author", "year", "consent", "zqcolumn"]]
        for k in range(12):
            text = "\n\n".join(paragraphs[12 * k : 12 * k + 12])
            hidden = re.sub("bank|water", r"zqcommon \g<0> zqcommon", text)
            hidden += f" Zqrare{'x' * k}, {PASSAGE}."
            rows += [[hidden, f"Zqname {k}", 1990 + k, "no", "zqcell"]] * (k % 3 == 1)
            rows += [[text, f"Ann {k}", 1900 + k, "yes", ""]] * (k % 3 != 1)
        csv.writer(file).writerows(rows)
    (folder / "zqfile.txt").write_text(paragraphs[-1] + "zqword")
    (folder / "zqskipped.txt").write_text("...")
    return folder


@pytest.fixture(scope="module")
def whole(texts, tmp_path_factory):
    """With every kind of work, done on passages of both kinds."""
    model = wf.build(wf.read(texts, min_count=2, keep_words=["zqword"]), effort=0.1, threads=1)
    table = tmp_path_factory.mktemp("tables") / "homes.csv"
    table.write_text("author,home\nAnn 0,York\nZqname 1,Zqtown\n")
    model.tables.attach(table)
    bank = model.senses("bank")
    examples = {"zqcommon": ["zqcommon bank loan"], "wet": [PASSAGE, "reed bank mud otter willow"]}
    bank = bank.teach(examples | {"dry": ["credit bank loan debt"]})
    model.keep(bank.retag(bank.positions[::20], "wet").set_aside(bank.positions[5::40]))
    model.keep(model.senses("zqcommon").rename(0, "hidden"))
    model.keep(model.senses("river|zqrarex").rename(0, "stream"))
    model.senses("water"), model.senses("zqcommon|loan")
    audit = model.audit("bank", 10, by="author")
    model.keep(audit.answer(dict.fromkeys(audit.positions, True)))
    return model


def unpacked(data):
    """The bytes, and all that is packed in them."""
    yield data
    for found in re.finditer(rb"\x28\xb5\x2f\xfd", data):
        with suppress(zstandard.ZstdError):
            yield zstandard.ZstdDecompressor().decompressobj().decompress(data[found.start() :])
    for found in re.finditer(rb'application/gzip">([^<]+)', data):
        yield gzip.decompress(base64.b64decode(found[1]))
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(io.BytesIO(data)) as archive:
        for name in archive.namelist():
            yield from unpacked(archive.read(name))
    with suppress(lzma.LZMAError):
        yield lzma.decompress(data)


def secrets_in(folder):
    """Base64 has any letters by chance."""
    found = {}
    for path in filter(lambda path: path.is_file(), folder.rglob("*")):
        parts = (re.sub(rb"[A-Za-z0-9+/]{60,}", b"", x) for x in unpacked(path.read_bytes()))
        found[path.name] = {secret.lower() for part in parts for secret in SECRET.findall(part)}
    return {name: secrets for name, secrets in found.items() if secrets}


def write_all(model, folder):
    model.save(folder / "text.wordfield")
    model.save(folder / "bare.wordfield", text=False)
    wf.bundle(model, folder / "with.zip")
    wf.bundle(model, folder / "without.zip", False)
    wf.write_word2vec(model.vectors, folder / "vectors.txt.xz")
    wf.write_projector(model.vectors, folder / "projector.tsv")
    model.senses("water").to_csv(folder / "uses.csv")
    wf.trend(model, "water", "year").to_csv(folder / "trend.csv")
    for name in ("tagged.csv", "tagged.conllu"):
        wf.write_tagged(model, folder / name)
    (folder / "page.html").write_text(model.to_html(), encoding="utf-8")


def test_the_search_finds_the_secrets_of_a_model_with_no_filter(whole, tmp_path):
    whole.save(tmp_path / "m.wordfield")
    found = secrets_in(tmp_path)
    assert "zqcommon" in whole.senses("water")[0].label
    assert found["m.wordfield"] >= {b"zqname", b"zqcell", b"zqrare", b"zqfile", b"zqtown"}
    assert b"otter coin comet" in found["m.wordfield.edits.json"]


def test_no_file_from_a_filtered_model_has_a_secret(whole, tmp_path):
    with pytest.warns(wf.WordfieldWarning, match="still trained on them"):
        write_all(whole.regroup("author", f"{WHERE} and author != 'Zqname 1'"), tmp_path)
    assert secrets_in(tmp_path) == {}


def test_nor_does_a_picture_of_its_fields(whole):
    def shown(model):
        drawn = [field_card(model, word, "word") for word in ("bank", "water", "loan")]
        home = whole.fields.peaks("zqcommon")[0].location
        return [
            bool(SECRET.search(to_json(part)))
            for part in (
                plane(model)["regions"],
                [each["peaks"] for each in drawn],
                [each["nearest"] for each in drawn],
                responding(model, *home),
            )
        ]

    assert all(shown(whole))
    assert not any(shown(filtered := whole.regroup(where=WHERE)))
    assert all(shown(filtered.regroup(where="")))


def test_nor_does_one_that_was_read_with_the_filter(whole, texts, tmp_path_factory, tmp_path):
    whole.save(source := tmp_path_factory.mktemp("whole") / "m.wordfield")
    model = wf.build(wf.read(texts, min_count=2, where=WHERE), effort=0.1, threads=1)
    model.take_edits(source)
    model.save(tmp_path / "m.wordfield")
    # This model cannot know that a query, a name or an example of the user's is a secret.
    assert set().union(*secrets_in(tmp_path).values()) == {
        b"zqrare",
        b"zqcomm",
        b"otter coin comet",
    }


def test_the_saved_subset_has_all_else(whole, tmp_path):
    model = whole.regroup("author", WHERE)
    model.save(path := tmp_path / "m.wordfield")
    saved = wf.load(path)

    def facts(model):
        bank = model.senses("bank")
        passages = model.corpus.passages(np.append(bank.positions, bank.aside))
        return [
            [(p.text, p.citation, p.book) for p in passages],
            {word: count for word, count in model.corpus.counts.items() if count},
            [model.corpus.groups, model.corpus.metadata["home"], model.vectors["loan"].tolist()],
            pytest.approx(model.fields["loan"] @ model.fields["cash"]),
            np.array([sense.key for sense in bank])[bank.labels].tolist(),
            bank.by_user.tolist(),
            [(sense.key, sense.label, sense.count) for sense in model.senses("water")],
            sorted((row.key, row.judged, row.right) for row in model.audits("bank")[0].rows),
        ]

    for after, before in zip(facts(saved), facts(model), strict=True):
        assert after == before
    assert [part.sense for part in saved.unfitted] == [model.senses("bank")["zqcommon"].key]
    assert WHERE in wf.trend(saved, "bank", "year").method
    whole.regroup(where="year < 1995").save(wider := tmp_path / "wider.wordfield")
    whole.save(everything := tmp_path / "all.wordfield")
    for taken, cause in ((wider, "would be taken over"), (everything, "would be lost")):
        with pytest.raises(wf.WordfieldError, match=cause):
            model.save(taken)
