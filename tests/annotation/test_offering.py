"""Which tags the page offers, in which column, and by which keys."""

import pytest
import requesting
from conftest import conllu
from hypothesis import given
from hypothesis import strategies as st

from simtag import SimtagError
from simtag.annotation.serving import offering
from simtag.annotation.serving.shortcuts import shortcuts
from simtag.formats.reading import Reading
from simtag.formats.tagset import UPOS

open_page = requesting.open_page


@pytest.mark.parametrize("option", ["my tags.txt", "tags", "my,tags.csv", "lists/tags.xlsx"])
def test_a_missing_file_of_tags_is_no_list(option):
    with pytest.raises(SimtagError, match="no such file"):
        offering.read_tags(option, Reading())


@pytest.mark.parametrize(
    "name, content",
    [
        ("tags.txt", "# comment\nADJ: adjective\n\n  #more\nN noun\n"),
        ("tags.txt", "ADJ = adjective\nN - noun\n"),
        ("tags.tsv", "# my tags\nADJ:\tadjective\nN\tnoun\n"),
        ("tags.csv", "# tag, meaning\nADJ,adjective\nN,noun\n"),
    ],
)
def test_a_file_of_tags_may_have_comments_and_colons(write, name, content):
    tags = offering.read_tags(str(write(name, content)), Reading())
    assert tags == {"ADJ": "adjective", "N": "noun"}


def test_punctuation_may_be_a_tag(write):
    path = write("tags.tsv", "#\tpound sign\n:\tcolon\n$:\tother\nNN\tnoun\n")
    assert list(offering.read_tags(str(path), Reading())) == ["#", ":", "$:", "NN"]


def test_a_treebank_with_xpos_alone_gets_a_hint(open_page, write):
    page = open_page(path := write("a.conllu", conllu("dogs/_/_/NNS run/_/_/VBP")))
    assert "--tag-column upos" in page.post("setup")["progress"]["notice"]
    page.session.close()
    assert open_page(path, tag_column="upos").tags == list(UPOS)
    with pytest.raises(SimtagError, match="--tag-column upos"):
        open_page(write("b.conllu", conllu(*(f"a/_/_/T{i}" for i in range(90)))))


def test_the_page_says_when_its_column_has_another_tagset(open_page, write):
    page = open_page(write("a.conllu", conllu("dogs/_/NOUN/NNS run/_/VERB/VBP")), tags="N,V,A")
    assert "other tags already, such as NNS, VBP" in page.post("setup")["progress"]["notice"]


@pytest.mark.parametrize(
    "tags, upos, xpos, column",
    [
        ("NOUN VERB IDEO", "NOUN DET", "", "upos"),
        ("noun verb", "NOUN DET", "NN", "upos"),
        ("N V ADJ", "NOUN ADJ DET", "", "xpos"),
        ("NN VB IDEO", "NOUN", "NN VB", "xpos"),
        ("NOUN VERB IDEO", "", "", "xpos"),
    ],
)
def test_tags_go_to_the_column_that_has_their_like(tags, upos, xpos, column):
    used = {"upos": upos.split(), "xpos": xpos.split()}
    assert offering.column_for(tags.split(), used, "upos") == column


def assert_unmistakable(tags):
    codes = shortcuts(dict.fromkeys(tags, ""))
    for tag, (keys, _, _) in codes.items():
        others = [
            x for other in tags if other != tag for x in codes[other].keys + codes[other].names
        ]
        assert keys[-1].isascii() and not any(code.startswith(tuple(keys)) for code in others)


def test_no_shortcut_begins_another_or_another_tag_s_name():
    for tags in (list(UPOS), [f"N{i}" for i in range(80)], [chr(0x4E00 + i) for i in range(80)]):
        assert_unmistakable(tags)


@given(st.lists(st.text("NnñaÁv1$ስ∅Ŋж", min_size=1, max_size=3), unique=True, max_size=80))
def test_any_tagset_gets_shortcuts(tags):
    assert_unmistakable(tags)
