import io
import json
import re

import numpy as np
import pandas as pd
import pytest
from conftest import TAGGED, TEST, pairs, with_tree, words
from scipy import stats
from udtools import udeval

from simtag import Tagger, compare, evaluate
from simtag.evaluation.intervals import Tally, bootstrap, interval
from simtag.evaluation.segmentation import f1_scores
from simtag.formats import corpus
from simtag.formats.reading import Reading

# Every other sentence has nothing but wrong tags.
WRONG = [[(w, "DET" if i % 2 else t) for w, t in s] for i, s in enumerate(pairs(TEST))]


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


def test_an_interval_of_single_words_is_wilson_s():
    right = np.arange(4000) < 3600
    wilson = stats.binomtest(3600, 4000).proportion_ci(method="wilson")
    assert interval(Tally(right, np.ones(4000))) == pytest.approx(100 * np.array(wilson), abs=0.01)
    low, high = interval(Tally(np.full(10, 13), np.full(10, 13)))
    assert 94 < low < 98 and high == 100
    low, high = interval(Tally(np.array([90]), np.array([100])))
    assert 80 < low < 90 < high < 96


def test_intervals_hold_the_truth_where_errors_come_in_clusters():
    rng, held = np.random.default_rng(0), []
    for _ in range(1000):
        words = rng.integers(5, 50, 35)
        low, high = interval(Tally(rng.binomial(words, rng.beta(8.5, 1.5, 35)), words))
        held.append(low <= 85 <= high)
    assert 0.93 < np.mean(held) < 0.975


def test_a_gold_file_given_twice_is_no_surer(tagger):
    once, twice = evaluate(tagger, WRONG), evaluate(tagger, WRONG * 2)
    assert once["interval"][0] < once["accuracy"] < once["interval"][1]
    assert twice["interval"] == pytest.approx(once["interval"])


def test_another_tagset_is_named(cli, model, tagger, write, caplog):
    gold = write("gold.txt", re.sub(r"/([A-Z])[A-Z]+\b(?<!PUNCT)", r"/\1x", TEST.read_text()))
    for command in (["eval", model], ["compare", model, model], ["curve", TAGGED, "--test"]):
        error = cli(*command, gold, fails=True).err
        assert "different tagset" in error and "'Nx'" in error and "--tag-map" in error
    renamed = write("renamed.txt", TEST.read_text().replace("/VERB", "/V"))
    assert evaluate(tagger, renamed)["accuracy"] < 90 and "'V'" in caplog.text
    mapped = evaluate(tagger, renamed, tag_map=write("map.tsv", "V\tVERB\n"))
    assert mapped == evaluate(tagger, TEST)


def test_a_tagger_with_only_some_of_the_tags_is_scored():
    few = Tagger.train([[("the", "DET"), ("on", "ADP")]], method="frequent")
    assert 0 < evaluate(few, TEST)["accuracy"] < 50


def test_scores_as_csv(cli, model, tagger, tmp_path):
    cli("eval", model, TEST, "-o", tmp_path / "eval.csv")
    table, report = pd.read_csv(tmp_path / "eval.csv", index_col="name"), evaluate(tagger, TEST)
    assert list(table.loc["all", ["low", "high"]]) == pytest.approx(report["interval"], abs=1e-4)
    assert table.loc["NOUN", "f1"] == pytest.approx(report["tags"]["NOUN"]["f1"], abs=1e-4)
    cli("compare", model, model, TEST, "-o", tmp_path / "compare.csv")
    assert set(pd.read_csv(tmp_path / "compare.csv")["difference"]) == {0}
    assert ".csv" in cli("eval", model, TEST, "-o", tmp_path / "eval.pdf", fails=True).err
