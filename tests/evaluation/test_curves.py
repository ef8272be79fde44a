import json
import logging

import numpy as np
import pandas as pd
import pytest
from conftest import RAW, TAGGED, TEST, pairs
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from simtag import SimtagError, Tagger, evaluate, learning_curve
from simtag.evaluation.folds import cross_validation
from simtag.evaluation.forecasting import POWER, Measured, forecasts
from simtag.evaluation.intervals import Tally
from simtag.evaluation.sizes import default_sizes
from simtag.text.batch import Batch

SENTENCES = pairs(TAGGED)
WORDS = sum(map(len, SENTENCES))


def test_a_curve_stops_at_the_size_of_the_data_and_equals_training(thesaurus, tagger):
    points = learning_curve(TAGGED, test=TEST, sizes="200,1M,2M", thesauri=[thesaurus])
    assert [point["size"] for point in points] == [200, WORDS]
    report = evaluate(tagger, TEST)
    assert points[0]["accuracy"] < points[1]["accuracy"] == report["accuracy"]
    assert (points[1]["interval"], points[1]["scored"]) == (report["interval"], report["words"])


@given(
    st.lists(st.lists(st.sampled_from("abA"), min_size=1, max_size=3), min_size=2, max_size=30),
    st.integers(2, 7),
    st.integers(0, 9),
)
def test_folds_score_each_sentence_once_and_keep_copies_together(sentences, count, seed):
    sentences = [*sentences, ["c"]]
    batch = Batch.of(sentences, tag=["T"] * sum(map(len, sentences)))
    splits = cross_validation(batch, count, seed)
    assert 2 <= len(splits) <= count
    assert sorted(np.concatenate([x.scored for x in splits])) == list(range(len(sentences)))
    for train, test, _ in splits:
        known, asked = (
            {"".join(s).lower() for s in x.split(x.words.tolist())} for x in (train, test)
        )
        assert known and not known & asked and len(train) + len(test) == len(batch)


def test_cross_validation_equals_training_on_each_fold():
    batch = Batch.of([[w for w, _ in s] for s in SENTENCES], tag=["T"] * WORDS)
    right = 0
    for split in cross_validation(batch, 3, 7):
        held = [SENTENCES[i] for i in split.scored]
        report = evaluate(Tagger.train([s for s in SENTENCES if s not in held], seed=7), held)
        right += report["accuracy"] * report["words"]
    (point,) = learning_curve(TAGGED, sizes="all", folds=3, seed=7)
    # A curve seeks neighbours for fewer words at once, so a near tie may round the other way.
    assert point["accuracy"] == pytest.approx(right / WORDS, abs=2 * 100 / WORDS)
    assert (point["size"], point["scored"], point["folds"]) == (WORDS, WORDS, 3)
    assert point["trained"] == round(WORDS * 2 / 3) and "forecast" not in point


def test_a_file_given_twice_scores_as_it_does_once():
    once, twice = (learning_curve([TAGGED] * n, sizes="all", method="frequent")[0] for n in (1, 2))
    assert twice["accuracy"] == pytest.approx(once["accuracy"], abs=1.5)
    assert np.ptp(twice["interval"]) == pytest.approx(np.ptp(once["interval"]), abs=0.5)


def test_only_tagged_words_are_scored():
    partly = [
        [(w, t if (i + j) % 3 == 0 and i % 4 else None) for j, (w, t) in enumerate(s)]
        for i, s in enumerate(SENTENCES)
    ]
    tagged = sum(tag is not None for s in partly for _, tag in s)
    points = learning_curve(partly, method="hmm")
    assert {point["scored"] for point in points} == {points[-1]["size"]} == {tagged}


def test_test_sentences_that_occur_in_training_are_counted_and_left_out(caplog):
    options = {"sizes": "all", "method": "frequent"}
    copies = [[(word.upper(), tag) for word, tag in s] for s in SENTENCES[:7]]
    (clean,) = learning_curve(TAGGED, test=TEST, **options)
    (mixed,) = learning_curve(TAGGED, test=pairs(TEST) + copies, **options)
    assert mixed.pop("with_overlap") > clean.pop("with_overlap") == pytest.approx(clean["accuracy"])
    assert mixed == clean | {"overlap": 7} and "7 of 42 test sentences" in caplog.text
    with pytest.raises(SimtagError, match="every test sentence also occurs in training"):
        learning_curve(TAGGED, test=TAGGED)


@pytest.mark.parametrize(
    ("available", "sizes"),
    [(2, [1]), (70, [10, 30]), (500, [30, 100]), (1010, [100, 300]), (25_000, [100, 1000, 10_000])],
)
def test_default_sizes_make_a_curve(available, sizes):
    assert default_sizes(available) == [*sizes, available]


def ahead(error, sizes=(1000, 3000, 10_000)):
    words = np.full(2000, 20)
    points = [Measured(n, Tally(words * (1 - error(n)), words)) for n in sizes]
    now = 100 * points[-1].tally.share
    return forecasts(points, sizes[-1], sizes[-1], [now - 0.3, now + 0.3], with_raw=False)


def test_a_forecast_follows_a_power_law():
    def error(n):
        return 0.03 + 1.2 * n**-POWER

    for forecast, size in zip(ahead(error), (20_000, 50_000), strict=True):
        gain = 100 * (error(10_000) - error(size))
        assert forecast["size"] == size and forecast["gain"] == pytest.approx(gain, rel=0.15)
        assert forecast["gain_range"][0] < gain < forecast["gain_range"][1]
        assert forecast["range"][0] < 100 * (1 - error(size)) < forecast["range"][1]


def test_a_flat_curve_promises_nothing_and_none_passes_100():
    assert ahead(lambda n: 0.2)[-1]["gain"] < 0.2
    assert ahead(lambda n: n / 50_000)[-1]["gain"] >= 0
    for error in (lambda n: 0, lambda n: 0.5 if n < 10_000 else 0.001):
        assert 99 < ahead(error)[-1]["range"][0] <= ahead(error)[-1]["range"][1] <= 100


def test_shares_of_the_raw_text(tmp_path):
    plot = tmp_path / "shares.svg"
    points = learning_curve(TAGGED, test=TEST, sizes=60, raw=RAW, raw_shares="0,25%,100", plot=plot)
    assert [point["thesaurus"] for point in points] == [
        f"{x}% of the raw text" for x in (0, 25, 100)
    ]
    none, quarter, whole = (point["raw_words"] for point in points)
    assert none == 0 and quarter == pytest.approx(whole / 4, rel=0.15)
    assert (
        points[2]["accuracy"] == learning_curve(TAGGED, test=TEST, sizes=60, raw=RAW)[0]["accuracy"]
    )
    assert "Words of raw text" in plot.read_text()


def test_curve_command(cli, thesaurus, tmp_path):
    for file in ("a", "$b_{"):
        thesaurus.save(tmp_path / file)
    sources = ["--thesaurus", tmp_path / "a", "--thesaurus", tmp_path / "$b_{"]
    methods = ["--method", "kernel", "--method", "hmm", "--order", 2, "--search", "exact"]
    files = ["--plot", tmp_path / "c.png", "-o", tmp_path / "c.csv"]
    out = cli("curve", TAGGED, *sources, *methods, "--sizes", "100,500", "--repeats", 2, *files).out
    assert "kernel, a" in out and "hmm, $b_{" in out and out.count("±") == 8 and "± 0.00" not in out
    assert f"{WORDS:,} words scored" in out and "forecast" in out
    assert Image.open(tmp_path / "c.png").info["dpi"] == pytest.approx((300, 300), abs=0.01)
    table = pd.read_csv(tmp_path / "c.csv")
    assert list(table["size"]) == [100, 500, 1000, 2500] * 4
    assert ((table["low"] < table["accuracy"]) & (table["accuracy"] < table["high"])).all()


def test_the_command_and_the_function_agree(cli):
    printed = json.loads(cli("curve", TAGGED, "--method", "hmm", "--folds", 2, "--json").out)
    assert printed == learning_curve(TAGGED, method="hmm", folds=2) and len(printed) >= 3


def test_plots_carry_their_texts_and_fonts(tmp_path):
    texts = {"title": "Ọ̀rọ̀ $1", "xlabel": "Mots", "ylabel": "Exactitude", "label": "Ligne"}
    for name in ("c.svg", "c.PDF"):
        learning_curve(TAGGED, test=TEST, method="frequent", plot=tmp_path / name, **texts)
    svg, pdf = (tmp_path / "c.svg").read_text("utf-8"), (tmp_path / "c.PDF").read_bytes()
    assert all(text in svg for text in (*texts.values(), "95% interval", "forecast"))
    assert b"/FontFile2" in pdf and b"/Type3" not in pdf


def test_a_plot_can_leave_out_the_forecast(cli, tmp_path):
    cli("curve", TAGGED, "--method", "frequent", "--no-forecast", "--plot", tmp_path / "c.svg")
    svg = (tmp_path / "c.svg").read_text("utf-8")
    assert "95% interval" in svg and "forecast" not in svg


def test_a_notice_is_given_once_for_all_models(caplog):
    caplog.set_level(logging.INFO, "simtag")
    learning_curve(
        [[(w, t.replace("ADV", "ADVERB")) for w, t in s] for s in SENTENCES], method="frequent"
    )
    assert len(caplog.messages) == len(set(caplog.messages))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"folds": 1}, "folds=1"),
        ({"repeats": 0}, "repeats=0"),
        ({"folds": 3, "test": TEST}, "leave out test="),
        ({"sizes": "many"}, 'sizes="many"'),
        ({"sizes": []}, "write sizes"),
        ({"raw_shares": [50]}, "with raw="),
        ({"raw_shares": "half", "raw": RAW}, "percentages"),
        ({"plot": "curve.jpg"}, r"\.png"),
        ({"output": "curve.json"}, r"\.csv"),
        ({"label": ["a", "b"]}, "once for each line"),
    ],
)
def test_wrong_options_are_refused(options, message):
    with pytest.raises(SimtagError, match=message):
        learning_curve(TAGGED, **options)


def test_one_sentence_cannot_be_cross_validated():
    with pytest.raises(SimtagError, match="too few different sentences"):
        learning_curve(SENTENCES[:1] * 3)


def test_a_curve_can_play_the_annotator():
    points = learning_curve(TAGGED, test=TEST, sizes=[30, 150], raw=RAW, active=True)
    assert [point["annotation"] for point in points] == ["running text"] * 2 + ["chosen words"] * 2
    assert points[2]["accuracy"] < points[3]["accuracy"] > 80
