import itertools
import json

import numpy as np
import pytest
from conftest import CORPORA, needs_shared

from simtag import Tagger, Thesaurus
from simtag.evaluation.segmentation import f1_scores
from simtag.formats import corpus
from simtag.formats.lines.text import sentence_texts
from simtag.formats.reading import Reading
from simtag.raw.evidence import Evidence, RawText
from simtag.text.segmenting import model
from simtag.text.segmenting.training import _slopes
from simtag.text.segmenting.units import FIXED, OPEN
from simtag.text.tokenizer import Layout

SLOTS = {
    "PRON": ["我们", "他", "你们", "她"],
    "ADV": ["今天", "也", "常常", "昨天"],
    "VERB": ["喜欢", "看", "学习", "买", "需要"],
    "NOUN": ["图书馆", "书", "电脑", "自行车", "水果", "茶"],
    "PUNCT": ["。"],
}


def sentences(count, seed):
    rng = np.random.default_rng(seed)
    return [[(str(rng.choice(x)), tag) for tag, x in SLOTS.items()] for _ in range(count)]


def run_together(tagged):
    return "".join(word for sentence in tagged for word, _ in sentence)


def table(tagged):
    return "".join("".join(f"{word}\t{tag}\n" for word, tag in s) + "\n" for s in tagged)


def forms(tagger, text, **options):
    return [" ".join(token["form"] for token in s) for s in tagger.tag(text, **options)]


@pytest.fixture(scope="module")
def chinese(tmp_path_factory):
    path = tmp_path_factory.mktemp("chinese") / "model"
    Tagger.train(sentences(15, 0), raw_texts=[run_together(sentences(200, 1))]).save(path)
    return path


def test_unseen_sentences_are_segmented_and_tagged(chinese):
    gold = sentences(30, 2)
    tagged = Tagger.load(chinese).tag(run_together(gold))
    assert [[(token["form"], token["upos"]) for token in s] for s in tagged] == gold


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("他买3.5电脑。Anna Lee喜欢MP3。", {}, ["他 买 3.5 电脑 。", "Anna Lee 喜欢 MP3 。"]),
        ("他看https://a.org/b我们看a@b.org书", {}, ["他 看 https://a.org/b 我们 看 a@b.org 书"]),
        ("他喜欢图\n书馆。她买\n茶。", {"wrapped": True}, ["他 喜欢 图书馆 。", "她 买 茶 。"]),
        ("他 也 看书 和 报纸 。", {}, ["他 也 看书 和 报纸 。"]),
        ("他看书 。", {"tokenized": True}, ["他看书 。"]),
    ],
)
def test_mixed_text_and_layouts(chinese, text, options, expected):
    assert forms(Tagger.load(chinese), text, **options) == expected


def test_offsets_point_into_the_text(chinese, cli, write):
    text = "他喜欢图书馆。Anna买茶。"
    lines = cli("tag", chinese, write("a.txt", text), "--to", "jsonl").out.splitlines()
    tokens = [token for line in lines for token in json.loads(line)["tokens"]]
    assert [
        text[x["start"] : x["end"]] for x in tokens
    ] == "他 喜欢 图书馆 。 Anna 买 茶 。".split()


@pytest.mark.parametrize("like_model", [False, True])
def test_a_thesaurus_is_built_like_an_annotation_or_a_model(like_model, chinese, cli, write):
    raw, annotation = run_together(sentences(200, 1)), write("a.tsv", table(sentences(15, 0)))
    built, trained = annotation.with_name("thesaurus"), annotation.with_name("model")
    assert "--like" in cli("thesaurus", "build", write("a.txt", raw), "-o", built, fails=True).err
    like = chinese if like_model else annotation
    cli("thesaurus", "build", "-", "--like", like, "-o", built, stdin=raw.encode())
    assert len(Thesaurus.load(built)) == sum(map(len, SLOTS.values()))
    cli("train", annotation, "--thesaurus", built, "-o", trained)
    scores = cli("eval", trained, write("b.tsv", table(sentences(20, 2))), "--from-text", "--json")
    assert '"words": 100.0' in scores.out


@pytest.mark.parametrize("words", [("học sinh", "giáo viên"), ("n!om", "g!u")])
def test_a_thesaurus_that_has_the_words_in_parts_is_noticed(words, cli, write, caplog):
    tagged = [
        [(a, "NOUN"), ("gặp", "VERB"), (b, "NOUN")] for a, b in itertools.product(words, words)
    ]
    annotation, raw = write("a.tsv", table(tagged)), write("a.txt", " gặp ".join(words * 20))
    built, trained = raw.with_name("thesaurus"), raw.with_name("model")
    cli("thesaurus", "build", raw, "-o", built)
    cli("train", annotation, "--thesaurus", built, "-o", trained)
    assert caplog.text.count("only in parts") == 1
    cli("thesaurus", "build", raw, "--like", annotation, "-o", built, "--force")
    cli("train", annotation, "--thesaurus", built, "-o", trained, "--force")
    assert caplog.text.count("only in parts") == 1
    evidence = Evidence(RawText(raw), corpus.read(annotation, Reading()))
    assert set(evidence.usage.counts.keys.tolist()) == {"", "gặp", *words}


@pytest.mark.parametrize(
    ("annotation", "expected"),
    [
        ("ฉัน|กิน|ข้าว/เขา|ไป|โรงเรียน/แม่|ซื้อ|ผลไม้|ที่|ตลาด/เขา|อ่าน|หนังสือ", "แม่|อ่าน|หนังสือ|ที่|โรงเรียน"),
        ("သူ|ကျောင်း|ကို|သွား|တယ်|။/သူမ|စာအုပ်|ဖတ်|တယ်|။", "သူမ|ကျောင်း|ကို|သွား|တယ်|။"),
        (
            "私|は|学校|に|行き|ます|。/彼|は|コーヒー|を|飲み|ます|。",
            "私|は|コーヒー|を|飲み|ます|。",
        ),
    ],
    ids=["Thai", "Burmese", "Japanese"],
)
def test_a_few_sentences_teach_their_words(annotation, expected):
    tagged = [[(word, "X") for word in x.split("|")] for x in annotation.split("/")]
    found = forms(Tagger.train(tagged, method="frequent"), expected.replace("|", ""))
    assert found == [expected.replace("|", " ")]


def test_a_damaged_segmenter_is_refused(chinese):
    state = Tagger.load(chinese)._pipeline.tokenizer.segmenter.state()
    for name in ("scores", "strings", "lengths"):
        with pytest.raises(ValueError, match="fit"):
            model.Segmenter.from_state(state | {name: state[name][:0]})


def test_the_likelihood_and_its_slopes_match_brute_force():
    rng, count = np.random.default_rng(0), 7
    places = np.array([FIXED, OPEN, OPEN, OPEN, FIXED, OPEN, OPEN], np.uint8)
    gold = np.array([1, 0, 1, 1, 1, 0, 0], bool)
    strings = [(a, n) for n in (1, 2, 3) for a in range(count - n + 1) if not a < 4 < a + n]
    starts, sizes = (np.array(x) for x in zip(*strings, strict=True))
    scores = rng.normal(size=(len(strings), model.ROLES)).astype(np.float32)
    lengths = rng.normal(size=3).astype(np.float32)

    def score(scores, cuts):
        words = {(a, b - a) for a, b in itertools.pairwise(cuts)}
        if not words <= set(strings):
            return -np.inf
        roles = [
            [
                (a, n) in words,
                a in cuts,
                a + n in cuts,
                n > 1 and a + 1 in cuts,
                n > 1 and a + n - 1 in cuts,
            ]
            for a, n in strings
        ]
        return (scores * roles).sum(dtype=float) + sum(float(lengths[n - 1]) for _, n in words)

    def loss(scores):
        inner = (x for n in range(count) for x in itertools.combinations(range(1, count), n))
        every = [score(scores, (0, *x, count)) for x in inner]
        return np.logaddexp.reduce(every) - score(scores, (*np.flatnonzero(gold), count))

    slopes, step = scores.copy(), 1e-5 * rng.normal(size=scores.shape)
    value, _ = _slopes(slopes, starts, sizes, lengths, places, gold)
    assert value == pytest.approx(loss(scores.astype(float)), abs=1e-4)
    assert (slopes * step).sum() == pytest.approx(
        loss(scores + step) - loss(scores + 0.0 * step), rel=1e-2
    )


@needs_shared
def test_word_f1_from_a_thousand_words():
    found = []
    for name in ("th", "km", "zh", "vi"):
        train, test = (
            corpus.read(CORPORA / name / f"{x}.conllu.gz", Reading()) for x in ("train", "test")
        )
        train = train.select(np.flatnonzero(train.offsets[:-1] < 1000))
        tokenizer = Evidence(RawText(CORPORA / name / "raw.txt.xz"), train).tokenizer
        cut = tokenizer.tokens(sentence_texts(test)[0].joined(), Layout(sentence_per_line=True))
        found.append(f1_scores(test, cut)["words"])
    assert np.mean(found) > 82
