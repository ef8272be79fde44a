import io
import json

import numpy as np
import pytest
from conftest import RAW, TAGGED, TEST, pairs, with_tree, words
from udtools import udeval

from simtag import Tagger, compare, evaluate, learning_curve
from simtag.evaluation.intervals import bootstrap
from simtag.evaluation.segmentation import f1_scores
from simtag.formats import corpus
from simtag.formats.base import Reading


def test_scores_of_a_worked_example():
    tagger = Tagger.train(
        [[("a", "N"), ("a", "N"), ("a", "V"), ("b", "V"), ("c", "N")]], method="frequent"
    )
    report = evaluate(tagger, [[("a", "N"), ("a", "V"), ("B", "V"), ("new", "V"), ("c", None)]])
    assert (report["words"], report["accuracy"]) == (4, 50)
    assert report["known"] == {"words": 3, "accuracy": pytest.approx(200 / 3)}
    assert report["unknown"] == {"words": 1, "accuracy": 0}
    assert report["ambiguous"] == {"words": 2, "accuracy": 50}
    assert report["tags"]["N"] == pytest.approx(
        {"precision": 100 / 3, "recall": 100, "f1": 50, "support": 1}
    )
    assert report["macro"] == pytest.approx({"precision": 200 / 3, "recall": 200 / 3, "f1": 50})
    assert report["weighted"] == pytest.approx({"precision": 250 / 3, "recall": 50, "f1": 50})
    assert report["confusions"] == [{"gold": "V", "predicted": "N", "count": 2}]


def random_cut(letters, rng):
    lines, position, number = [], 0, 0
    while position < len(letters):
        token = letters[position : position + rng.integers(1, 4)]
        position += len(token)
        parts = list(rng.choice(list("ab"), rng.integers(2, 4))) if rng.random() < 0.25 else [token]
        if len(parts) > 1:
            lines.append(f"{number + 1}-{number + len(parts)}\t{token}" + "\t_" * 8)
        for part in parts:
            number += 1
            lines.append(f"{number}\t{part}\t_\t{rng.choice(['NOUN', 'VERB'])}" + "\t_" * 6)
        if rng.random() < 0.3 or position == len(letters):
            lines.append("")
            number = 0
    return "\n".join(lines) + "\n"


@pytest.mark.parametrize("seed", range(15))
def test_f1_from_text_agrees_with_the_official_scorer(seed, write):
    rng = np.random.default_rng(seed)
    letters = "".join(rng.choice(list("ab"), 200))
    texts = random_cut(letters, rng), random_cut(letters, rng)
    official = udeval.evaluate(
        *(udeval.load_conllu(io.StringIO(with_tree(text)), "-", {}) for text in texts)
    )
    ours = f1_scores(
        *(corpus.with_tags(corpus.read(write("a.conllu", text), Reading())) for text in texts)
    )
    names = {"tokens": "Tokens", "sentences": "Sentences", "words": "Words", "tags": "UPOS"}
    assert ours == pytest.approx(
        {ours: 100 * official[theirs].f1 for ours, theirs in names.items()}
    )


def test_eval_command(cli, model, tagger):
    report = json.loads(cli("eval", model, TEST, "--json", "--from-text").out)
    gold = [tag for sentence in pairs(TEST) for _, tag in sentence]
    guessed = [tag for sentence in tagger.tag_sentences(words(TEST)) for tag in sentence]
    assert report["accuracy"] == pytest.approx(100 * np.mean(np.array(gold) == guessed))
    assert report["from_text"]["tokens"] == 100
    assert f"{report['accuracy']:.2f}" in cli("eval", model, TEST).out


def test_the_bootstrap_interval_matches_the_normal_one():
    gains = np.random.default_rng(0).integers(-2, 4, 3000)
    half = 1.96 * gains.std() / np.sqrt(3000)
    expected = [10 * (gains.mean() - half), 10 * (gains.mean() + half)]
    assert bootstrap(gains, np.full(3000, 10), seed=0) == pytest.approx(expected, abs=0.08)


def test_compare(tagger, model, cli, tmp_path):
    baseline = Tagger.train(TAGGED, method="frequent")
    report = compare(baseline, tagger, TEST)
    expected = evaluate(tagger, TEST)["accuracy"] - evaluate(baseline, TEST)["accuracy"]
    assert 0 < report["interval"][0] < report["difference"] == pytest.approx(expected)
    assert report["gained"][0]["predicted"] == "NOUN"
    assert compare(tagger, tagger, TEST)["interval"] == [0, 0]
    baseline.save(tmp_path / "baseline")
    assert "unlikely to be chance" in cli("compare", tmp_path / "baseline", model, TEST).out


def test_a_curve_stops_at_the_size_of_the_data_and_equals_training(thesaurus, tagger):
    points = learning_curve(TAGGED, test=TEST, sizes="200,1M,2M", thesauri=[thesaurus])
    assert [point["size"] for point in points] == [200, sum(map(len, pairs(TAGGED)))]
    assert points[0]["accuracy"] < points[1]["accuracy"] == evaluate(tagger, TEST)["accuracy"]


def test_held_out_sentences_are_not_trained_on():
    sentences = [[(f"w{i}", "AB"[i % 2])] for i in range(200)]
    (point,) = learning_curve(sentences, sizes=["all"], methods=["frequent"])
    assert point["size"] == point["scored"] == 200 and point["accuracy"] <= 50


@pytest.mark.parametrize(("name", "signature"), [("c.png", b"\x89PNG"), ("c.svg", b"<?xml")])
def test_curve_command(cli, thesaurus, tmp_path, name, signature):
    for file in ("a", "$b_{"):
        thesaurus.save(tmp_path / file)
    sources = ["--thesaurus", tmp_path / "a", "--thesaurus", tmp_path / "$b_{"]
    methods = ["--method", "kernel", "--method", "hmm", "--order", 2, "--search", "exact"]
    out = cli(
        "curve",
        TAGGED,
        *sources,
        *methods,
        "--sizes",
        "100,1k",
        "--repeats",
        3,
        "--plot",
        tmp_path / name,
    ).out
    assert "kernel, a" in out and "hmm, $b_{" in out and out.count("±") == 8 and "± 0.00" not in out
    assert (tmp_path / name).read_bytes().startswith(signature)


def test_a_curve_can_play_the_annotator():
    points = learning_curve(TAGGED, test=TEST, sizes=[30, 150], raw=RAW, active=True)
    assert [point["annotation"] for point in points] == ["running text"] * 2 + ["chosen words"] * 2
    assert points[2]["accuracy"] < 80 < points[3]["accuracy"]
