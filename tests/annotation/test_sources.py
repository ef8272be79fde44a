"""Work goes on after the source file was edited in its own tool."""

import csv
import shutil

import pytest
import requesting
from browsing import labels
from conftest import conllu
from field_files import GLOSSED, SENTENCES, WRITERS, elan, toolbox

import simtag
from simtag import SimtagError, Tagger

open_page = requesting.open_page
FIRST, SECOND, THIRD = SENTENCES


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize("restarts", [False, True])
def test_labels_stay_on_their_words_and_new_categories_arrive(open_page, write, name, restarts):
    page = open_page(source := write(name, WRITERS[name](SENTENCES)))
    for form, tag in [("mtoto", "n"), ("alirudi", "v"), ("polepole", "adj")]:
        page.relabel(form, tag)
    if restarts:
        page.session.close()
    added, changed = [("jana", "adv"), ("mama", "n")], [*FIRST[:2], ("sokoni", "loc")]
    corrected = [THIRD[0], ("alirudia", ""), ("tena", ""), THIRD[2]]
    write(name, WRITERS[name]([added, changed, SECOND, corrected]))
    expected = [*added, *changed, *SECOND, ("mtoto", "n"), ("alirudia", "v")]
    if restarts:
        assert Tagger.train(source.parent).info()["tagged words"] == len(expected)
        page = open_page(source)
    assert page.labels == expected
    assert "words that you labelled: polepole" in page.post("setup")["progress"]["notice"]
    [backup] = source.parent.glob("a.backup-*")
    assert ("polepole", "adj") in labels(backup)
    assert page.step("undo")["step"]["changes"][0]["form"] == "alirudia"


def test_a_tag_that_was_changed_in_both_places_goes_to_the_review(open_page, write):
    page = open_page(write("a.txt", toolbox(SENTENCES)))
    page.relabel("mama", "v")
    write("a.txt", toolbox([[("mama", "adj"), *FIRST[1:]], SECOND, THIRD]))
    assert page.labels[0] == ("mama", "v")
    [row] = page.post("doubts")["rows"]
    assert (row["form"], row["likelier"], row["disputed"]) == ("mama", "adj", True)
    page.step("change", kind="keep", changes=[[0, "v", "v"]])
    assert not page.post("doubts")["rows"]


@pytest.mark.parametrize("name", WRITERS)
def test_work_goes_on_in_a_download_that_took_the_source_s_place(open_page, write, tmp_path, name):
    page = open_page(source := write(name, WRITERS[name](SENTENCES)))
    page.relabel("mama", "v")
    page.relabel("mtoto", "n")
    page.download("tagged_source", tmp_path).replace(source)
    assert len(page.labels) == 8
    page.relabel("mama", "adj")
    page.relabel("alirudi", "v")
    assert len(page.labels) == 9
    assert labels(page.download("tagged_source", tmp_path)) == page.labels


def test_plain_text_may_be_corrected_too(open_page, write):
    page = open_page(write("a.txt", "The dog barcks. A cat sleeps."))
    page.relabel("barcks", "VERB")
    page.relabel("cat", "NOUN")
    write("a.txt", "Listen! The dog barks. A black cat sleeps.")
    assert page.labels == [("barks", "VERB"), ("cat", "NOUN")]


def test_labels_from_before_sources_were_followed_stay(open_page, write, tmp_path):
    source = write("a.txt", toolbox(SENTENCES))
    given = [[("mama", "v"), *FIRST[1:]], SECOND, [("mtoto", "n"), *THIRD[1:]]]
    write("a.conllu", conllu(*(" ".join(f"{x}/_/_/{y or '_'}" for x, y in s) for s in given)))
    assert Tagger.train(tmp_path).info()["tagged words"] == 8
    assert open_page(source).labels == [pair for s in given for pair in s if pair[1]]


def test_the_hidden_folder_may_be_deleted_at_any_time(open_page, write, tmp_path):
    page = open_page(path := write("a.conllu", conllu("one two")), tags="N,V")
    page.label(0, "N")
    shutil.rmtree(tmp_path / ".a.conllu.simtag")
    assert page.label(1, "V")["step"] and len(labels(path)) == 2
    with pytest.raises(SimtagError, match="open in another"):
        open_page(path)
    page.session.close()
    assert open_page(path).tags == ["N", "V"]


def test_sheets_show_what_the_file_says_and_teach_only_their_answers(write, cli, tmp_path):
    source = write("a.txt", GLOSSED.read_text().replace("\\ps", "\\nt"))
    cli("suggest", source, "-n", "30", "-o", sheet := tmp_path / "sheet.csv")
    rows = list(csv.DictReader(sheet.read_text("utf-8-sig").splitlines()))
    row = next(x for x in rows if x["word"] == "alienda")
    assert (row["morphemes"], row["gloss"]) == ("a-li-enda", "3SG-PST-go")
    assert row["translation"] == "Yesterday mother went to the market."
    with sheet.open("w", newline="") as file:
        csv.writer(file).writerows([row.keys(), (row | {"tag": "v"}).values()])
    assert labels(sheet) == [("alienda", "v")]
    competing = write("b.eaf", elan([FIRST, [("kaa", "n+v")]]))
    assert [x["choices"] for x in simtag.suggest(competing, 5)] == [["n", "v"]]
