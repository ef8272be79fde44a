"""Accuracy on real corpora, where they are present. The benchmarks in eval/ measure all of it."""

from statistics import mean

import pytest
import regex
from conftest import CORPORA, needs_shared

from eval.protocol import AFRICAN, conllu_text, tagged
from simtag import Tagger, Thesaurus, evaluate, learning_curve

pytestmark = needs_shared


def test_african_languages_from_1000_words():
    reports = {"crf": [], "kernel": []}
    for folder in (CORPORA / name for name in AFRICAN):
        thesaurus = Thesaurus.build(folder / "raw.txt.xz")
        for method, found in reports.items():
            tagger = Tagger.train(tagged(folder, "train", 1000), thesaurus=thesaurus, method=method)
            found.append(evaluate(tagger, folder / "test.conllu.gz"))
    assert mean(report["accuracy"] for report in reports["crf"]) >= 84.5
    assert mean(report["calibration_error"] for report in reports["crf"]) <= 0.03
    assert mean(report["accuracy"] for report in reports["kernel"]) >= 78


@pytest.mark.parametrize(("method", "floor"), [("hmm", 88), ("memory", 86), ("crf", 91.5)])
def test_german(method, floor):
    tagger = Tagger.train(CORPORA / "de/train.conllu.gz", method=method, skip="lemma,feats,xpos")
    report = evaluate(tagger, CORPORA / "de/test.conllu.gz", from_text=True)
    assert report["accuracy"] >= floor and report["from_text"]["tokens"] >= 99


def test_chosen_words_beat_running_text():
    train, test, raw = (
        CORPORA / "wol" / name for name in ("train.conllu.gz", "test.conllu.gz", "raw.txt.xz")
    )
    running, chosen = learning_curve(train, test=test, raw=raw, sizes=[300], active=True)
    assert chosen["accuracy"] > running["accuracy"] + 1


def test_danish_morphology_and_epos():
    tagger = Tagger.train(CORPORA / "da/train.conllu.gz")
    columns = evaluate(tagger, CORPORA / "da/test.conllu.gz")["columns"]
    assert columns["feats"] >= 86.6 and columns["lemma"] >= 89.8
    text = "\n".join(regex.findall("# text = (.*)", conllu_text(CORPORA / "da", "test")))
    tags = {token["xpos"] for sentence in tagger.tag(text, tagset="epos") for token in sentence}
    shape = r"PUNCT|[A-Z][A-Z-]:[sp#-][id#-][ugn-][cn#-]:[st#-][ap#-]:[pcsa#-][123#-][yn-][sp#-]"
    assert all(regex.fullmatch(shape, tag) for tag in tags)
    assert {"NC", "NP", "VF", "VI", "VT", "AC", "PP", "PO", "PM", "UI", "US"} <= {
        t[:2] for t in tags
    }
