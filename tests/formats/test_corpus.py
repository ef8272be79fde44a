import numpy as np
import pandas as pd
import pytest
from conftest import conllu, flat, read

from simtag import SimtagError, Tagger

UNIVERSAL = "We/_/PRON ran/_/VERB home/_/NOUN to/_/ADP town/_/NOUN"


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("a/_/NOUN b/_/VERB", "c/_/_/NOUN d/_/_/ADJ", "a/NOUN b/VERB | c/NOUN d/ADJ"),
        ("a/_/NOUN/nn b/_/VERB/vb", "c/_/_/nn d/_/_/jj", "a/nn b/vb | c/nn d/jj"),
        ("a/_/NOUN b/_/VERB", "c/_/_/nn d/_/_/jj", "a/NOUN b/VERB | c/nn d/jj"),
        ("a/_/NOUN/nn b/_/_/vb", "c/_/VERB/vb", "a/NOUN b/_ | c/VERB"),
    ],
)
def test_files_tagged_in_upos_and_in_xpos(write, first, second, expected):
    paths = [write("a.conllu", conllu(first)), write("b.conllu", conllu(second))]
    assert flat(read(paths)) == expected


@pytest.mark.parametrize(
    ("slip", "learned"), [("NUON", 11), ("NOUNN", 11), ("nuon", 11), ("ADK", 10)]
)
def test_a_slip_leaves_the_tags_universal(write, slip, learned):
    path = write("a.conllu", conllu(UNIVERSAL, UNIVERSAL, f"dog/_/{slip}"))
    about = Tagger.train(path, method="frequent").info()
    assert about["columns"] == ["upos"] and about["tagged words"] == learned


@pytest.mark.parametrize("tag", ["IDEO", "DEM", "CONJ", "PAST"])
def test_a_tag_of_the_users_own_is_no_slip(tag):
    usual = [(word, word) for word in ["NOUN", "DET", "CCONJ", "PART"] * 9]
    assert read([usual, [("x", tag)]])[1] == [("x", tag)]


@pytest.mark.parametrize(
    "sentences",
    [
        [(["we", "ran"], ["p", "q"])],
        [[["we", "p"], ["ran", "q"]]],
        [[("we", "p"), ("ran", "q")]],
        [(("we", "ran"), ("N", "V"))],
        [[["we", "ran"], ["P", "Q"]]],
        [(("we", "P"), ("ran", "Q"))],
        [(np.array(["we", "ran"]), pd.Series(["p", "q"])), (["a"], ["p"])],
        [zip(["we", "ran"], "pq", strict=True)],
    ],
)
def test_two_words_in_memory(sentences):
    assert [word for word, _ in read(sentences)[0]] == ["we", "ran"]


@pytest.mark.parametrize("missing", [None, float("nan"), np.float32("nan"), pd.NA, pd.NaT])
def test_a_missing_tag_is_untagged(missing):
    assert flat(read([[("a", "N"), ("b", missing), ("c", "nan")]])) == "a/N b/_ c/nan"
    assert flat(read([[{"form": "a", "upos": "X"}, {"form": "b", "upos": missing}]])) == "a/X b/_"


@pytest.mark.parametrize("token", [("a", 3), ("a", 1.5), ("a", b"N"), ("a", ["N"]), (np.nan, "N")])
def test_what_is_not_a_string_is_refused(token):
    with pytest.raises(SimtagError, match="not a string"):
        read([[token]])
