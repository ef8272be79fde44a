import json
import random
from collections import Counter

import numpy as np
import pytest
from conftest import RAW, TAGGED, pairs

from simtag import SimtagError, Tagger, check, explain, suggest
from simtag.methods.related.cognates import Vocabulary, cognates

SHIFT = str.maketrans("tsoe", "dzua")
SENTENCES = pairs(TAGGED)
OWN, THEIRS = SENTENCES[:60], SENTENCES[60:]


def as_table(sentences):
    return "".join("".join(f"{w}\t{t}\n" for w, t in s) + "\n" for s in sentences)


def accuracy(tagger, sentences):
    guessed = tagger.tag_sentences([[w for w, _ in s] for s in sentences])
    return np.mean(np.concatenate(guessed) == [t for s in sentences for _, t in s])


@pytest.fixture(scope="module")
def relative(tmp_path_factory):
    path = tmp_path_factory.mktemp("related") / "dialect.tsv"
    shifted = [[(w.translate(SHIFT), t) for w, t in s] for s in THEIRS]
    path.write_text(as_table(shifted), encoding="utf-8")
    return path


def test_regular_differences_of_spelling_are_learned():
    counts = Counter(w.lower() for s in SENTENCES for w, _ in s)
    words, uses = map(list, zip(*counts.most_common(), strict=True))
    shares, shift = np.array(uses) / sum(uses), str.maketrans("tso", "ţşø")
    other = [w.translate(shift).replace("h", "γ") for w in words]
    found = cognates(Vocabulary(words, shares), Vocabulary(other, shares))
    assert np.mean(np.array(found.respelled) == words) > 0.95
    best = found.numbers[np.arange(len(words)), found.shares.argmax(axis=1)]
    assert np.mean(best == np.arange(len(words))) > 0.9


def test_a_relative_is_enough(cli, relative, tmp_path, caplog):
    caplog.set_level("INFO", "simtag")
    cli("train", "--related", relative, "--raw", RAW, "-o", tmp_path / "m")
    assert "dialect.tsv: trusted" in caplog.text
    tagger = Tagger.load(tmp_path / "m")
    assert accuracy(tagger, OWN) > 0.75
    word = explain(tagger, "the dog slept.")[0]
    assert next(iter(word["related"])) == "DET" and not word["annotated"]
    assert "a relative says" in cli("explain", tmp_path / "m", "the dog slept.").out


def test_a_relative_needs_no_raw_text(relative):
    assert accuracy(Tagger.train(related=relative), OWN) > 0.55


def test_trust_follows_the_labels(relative, write, thesaurus):
    rng, tags = random.Random(0), [t for s in THEIRS for _, t in s]
    noise = write("noise.tsv", as_table([[(w, rng.choice(tags)) for w, _ in s] for s in THEIRS]))
    helped = Tagger.train(OWN[:15], related=[noise, relative], thesaurus=thesaurus)
    trust = helped.info()["related"]
    assert trust["noise.tsv"] < 0.5 < trust["dialect.tsv"]
    alone = Tagger.train(OWN[:15], thesaurus=thesaurus)
    assert accuracy(helped, OWN[15:]) > accuracy(alone, OWN[15:]) + 0.02


def test_another_tagset_needs_a_map(cli, write, tmp_path):
    other = write("other.tsv", as_table([[(w, f"x{t[::-1]}") for w, t in s] for s in THEIRS]))
    with pytest.raises(SimtagError, match=r"other.tsv.*tag.map"):
        Tagger.train(OWN, related=other)
    names = {t for s in THEIRS for _, t in s}
    table = write("map.tsv", "".join(f"x{t[::-1]}\t{t}\n" for t in sorted(names)))
    assert set(Tagger.train(OWN[:3], related=other, tag_map=table).tags) == names


def test_other_methods_refuse_a_relative(relative):
    with pytest.raises(SimtagError, match=r"related.*hmm"):
        Tagger.train(OWN, related=relative, method="hmm")


def test_suggest_check_and_curve_take_a_relative(cli, relative, write):
    assert all(x["guess"] for x in suggest(RAW, 5, related=relative))
    wrong = [[(w, "VERB" if w == "the" else t) for w, t in OWN[0]], *OWN[1:3]]
    assert all(x["tag"] != x["likelier"] for x in check(wrong, related=relative))
    own = write("own.tsv", as_table(OWN))
    points = json.loads(cli("curve", own, "--related", relative, "--sizes", 20, "--json").out)
    assert points[0]["accuracy"] > 60
