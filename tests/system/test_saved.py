"""What a saved file gives away, and what a forged one can do."""

import io
import json
import re
import zipfile

import numpy as np
import pytest
from conftest import RAW, ROOT, TAGGED, conllu, pairs
from invented import as_conllu, sentences

from simtag import SimtagError, Tagger, Thesaurus
from simtag.methods.options import METHODS

SECRETS = [
    "amara.k@clinic.example",
    "https://pay.example/reset?token=k3j4h5g6",
    "www.diary.example/page",
    "+255-712-345678",
    "4111 2222 3333 4444",
    "DE89370400440532013000",
]


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.fixture(scope="module")
def private_text(tmp_path_factory):
    path = tmp_path_factory.mktemp("private") / "raw.txt"
    lines = (f"The {verb} quillet is at {x} today.\n" for x in SECRETS for verb in ("old", "new"))
    path.write_text(RAW.read_text() + "".join(lines))
    return path


def test_a_thesaurus_keeps_only_the_class_of_addresses_and_numbers(private_text, tmp_path):
    Thesaurus.build(private_text).save(tmp_path / "saved")
    content = b"".join(members(tmp_path / "saved").values())
    assert b"\nquillet\n" in content and b"\nname@example.org\n" in content
    assert not re.search(rb"amara|k3j4h5g6|diary\.|345678|\n4111\n|37040044", content)


@pytest.mark.parametrize(
    "secret",
    [
        "67 71 82 93 64",
        "+33 (0)6 71.82.93.64",
        "67-71-82",
        "٦٧ ٧١ ٨٢ ٩٣",
        "ssn678-75-1120",
        "drive.secret.com/file/d/secretid",
        "(t.me/+secret)",
        "WWW.SECRET3.ORG",
        "secret.museum:8080/secret",
        "secret.io?key=secret",
        "192.168.1.7/secret",
        "secret=secret@secret.org",
        "secret%secret&secret@secret.co.uk",
        "o'secret." + "secret." * 12 + "x@secret.za",
    ],
)
@pytest.mark.parametrize("tokenized", [False, True])
def test_no_part_of_a_secret_is_left(secret, tokenized):
    text = f"The maj6 {secret} ka33-ma55-ta21 ran 12 km , e.g. at 3.5 km/h ."
    words = set(Thesaurus.from_texts(text, tokenized=tokenized))
    assert {"maj6", "ka33-ma55-ta21", "12", "3.5"} <= words
    others = " ".join(words - {"maj6", "ka33-ma55-ta21", "12", "3.5"})
    assert "secret" not in others and set(re.findall(r"\d", others)) <= {"0"}


@pytest.mark.parametrize("method", ["crf", "kernel"])
def test_a_model_holds_no_raw_word_that_can_be_read(method, private_text, tmp_path):
    Tagger.train(TAGGED, raw=private_text, method=method).save(tmp_path / "saved")
    assert not re.search(rb"quillet|amara", b"".join(members(tmp_path / "saved").values()))


@pytest.mark.parametrize("method", METHODS)
def test_a_model_holds_no_words_in_the_order_of_the_text(method, write, tmp_path):
    words = [f"{a}{b}o" for a in "bcdfghk" for b in "lmnprst"]
    text = conllu(" ".join(f"{word}/{word}n/NOUN/N/Case=Nom" for word in words), "x/x/VERB/V/_")
    Tagger.train(write("a.conllu", text), method=method).save(tmp_path / "saved")
    found = re.findall(rb"[a-k][l-t]o(?=n?\n)", b"".join(members(tmp_path / "saved").values()))
    places = [words.index(word.decode()) for word in found if word.decode() in words]
    assert len(set(places)) == len(words) and np.mean(np.abs(np.diff(places)) == 1) < 0.15


def test_a_glosser_holds_no_translation_and_no_order_of_words(write, tmp_path):
    text = [(words, f"Quillets {translation}") for words, translation in sentences(150)]
    Tagger.train(write("a.conllu", as_conllu(text))).save(tmp_path / "saved")
    content = b"".join(members(tmp_path / "saved").values())
    forms = list(dict.fromkeys(word.form for words, _ in text for word in words if word.gloss))
    saved = re.findall(r"(?<=\n)[a-z]+(?=\n)", content.decode("latin-1"))
    places = [forms.index(word) for word in saved if word in forms]
    assert len(set(places)) > 80 and np.mean(np.abs(np.diff(places)) == 1) < 0.15
    assert b"uillets" not in content


def test_info_gives_the_version_of_the_file(cli, model):
    for path, version in ((ROOT / "tests/released/1-hmm.model.xz", 1), (model, 3)):
        assert json.loads(cli("info", path, "--json").out)["format version"] == version


def forgeries(content):
    """One array made shorter or, if it holds numbers of rows, given one that is out of range."""
    for name in content.keys() - {"manifest.json"}:
        array = np.load(io.BytesIO(content[name]))
        changed = [array[: len(array) // 2], array[..., :-1]] if array.size > 1 else []
        if array.size and array.dtype in (np.int16, np.int32, np.int64):
            for value in (np.iinfo(array.dtype).max, np.iinfo(array.dtype).min):
                changed.append(np.full_like(array, value))
        for forged in changed:
            np.save(stream := io.BytesIO(), forged)
            yield content | {name: stream.getvalue()}


def forged_files(path):
    for content in forgeries(members(path)):
        with zipfile.ZipFile(forged := path.with_name("forged"), "w") as archive:
            for name in sorted(content, key=lambda name: name != "manifest.json"):
                archive.writestr(name, content[name])
        yield forged


@pytest.mark.parametrize("method", METHODS)
def test_a_forged_model_is_refused_or_harmless(method, write, tmp_path):
    lines = [
        " ".join(f"{w}/{w.lower()}/{t}/_/A={len(w) % 2}" for w, t in s) for s in pairs(TAGGED)[:6]
    ]
    options = {"method": method, "lexicon": write("list.tsv", "word\ttag\ngoat\tNOUN\n")}
    skip = () if method == "crf" else "lemma,feats"
    Tagger.train(write("a.conllu", conllu(*lines)), **options, skip=skip).save(tmp_path / "model")
    refused = 0
    for path in forged_files(tmp_path / "model"):
        try:
            tagger = Tagger.load(path)
        except SimtagError:
            refused += 1
        else:
            tagged = tagger.tag("The village zebras lie on 12 hills.", confidence=True)
            assert all(token["upos"] for sentence in tagged for token in sentence)
    assert refused > 15


def test_a_forged_glosser_is_refused_or_harmless(write, tmp_path):
    text = as_conllu(sentences(12), ("morphemes", "gloss", "tag"))
    Tagger.train(write("a.conllu", text), raw_texts="zomim zomste zom").save(tmp_path / "model")
    refused = 0
    for path in forged_files(tmp_path / "model"):
        try:
            tagger = Tagger.load(path)
        except SimtagError:
            refused += 1
        else:
            words = tagger.predict_sentences([["zomim", "timika"]], translations=["Cats see."])
            assert all(word.tag for word in words)
    assert refused > 80


def test_a_forged_thesaurus_is_refused_or_harmless(write, tmp_path):
    Thesaurus.build(write("raw.txt", RAW.read_text()[:900])).save(tmp_path / "thesaurus")
    refused = 0
    for path in forged_files(tmp_path / "thesaurus"):
        try:
            thesaurus = Thesaurus.load(path)
        except SimtagError:
            refused += 1
        else:
            assert len(thesaurus.similar("the", 3, rare=True)) <= 3
    assert refused > 15
