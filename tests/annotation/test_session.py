"""The page's server, without a browser."""

import codecs
import gzip
import json
import mimetypes
import os
import threading

import pytest
import requesting
from browsing import WORDS, labels
from conftest import INPUTS, STORY, conllu

from simtag import SimtagError, Tagger
from simtag.annotation.choosing import Chooser
from simtag.annotation.serving import saving
from simtag.annotation.serving.asking import wilson
from simtag.formats.lines import journal

open_page = requesting.open_page


def test_labels_go_beside_plain_text_and_a_restart_resumes(open_page, write, tmp_path):
    text = write("story.txt", STORY.read_text())
    page = open_page(text)
    assert page.label(3, "NOUN")["step"]
    assert "4\tgate\t_\tNOUN\t" in (tmp_path / "story.conllu").read_text()
    with pytest.raises(SimtagError, match="open in another"):
        open_page(text)
    page.session.close()
    page = open_page(text)
    assert page.post("progress")["progress"]["labelled"] == 1
    page.session.close()
    assert text.read_text() == STORY.read_text()
    with pytest.raises(SimtagError, match="holds another text"):
        open_page(write("story.txt", "Something else."))


@pytest.mark.parametrize(
    "encode",
    [
        str.encode,
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
        lambda text: text.rstrip().encode(),
    ],
)
def test_conllu_is_filled_in_place_and_undo_restores_it(open_page, write, encode):
    full = (INPUTS / "keep-everything.conllu").read_text()
    path = write("a.conllu", before := encode(full.replace("\tNOUN\t", "\t_\t")))
    page = open_page(path)
    assert page.answer_all("NOUN") == ["mercado"] and path.read_bytes() == encode(full)
    page.step("undo")
    assert path.read_bytes() == before


def test_training_sees_labels_that_a_large_file_has_yet_to_get(open_page, write, monkeypatch):
    monkeypatch.setattr(saving, "QUICK_BYTES", 0)
    monkeypatch.setattr(saving.LineFile, "_follow", lambda _: None)
    path = write("a.conllu", conllu(WORDS))
    page = open_page(path)
    for position, tag, old in [(0, "NOUN", "_"), (1, "VERB", "_"), (0, "ADJ", "NOUN")]:
        page.label(position, tag, old)
    with monkeypatch.context() as killed:
        killed.setattr(saving.LineFile, "catch_up", lambda _: None)
        page.session.close()
    with journal.journal(str(path)).open("a") as file:
        file.write('\n[[3, "torn')
    draft = journal.journal(str(path)).with_name(".simtag-0-1-0.tmp")
    draft.touch()
    os.utime(draft, (0, 0))
    assert path.read_text() == conllu(WORDS) and Tagger.train(path).tags == ["ADJ", "VERB"]
    open_page(path)
    assert "\tADJ\t" in path.read_text() and not journal.journal(str(path)).exists()
    assert not draft.exists()


def test_a_waiting_label_finds_its_word_after_an_editor_saved(open_page, write, monkeypatch):
    monkeypatch.setattr(saving, "QUICK_BYTES", 0)
    monkeypatch.setattr(saving.LineFile, "_follow", lambda _: None)
    page = open_page(path := write("a.conllu", conllu("one two three")))
    page.label(1, "NUM")
    path.write_text(conllu("new/_/ADJ words", "one two three"))
    assert page.labels == labels(path) == [("new", "ADJ"), ("two", "NUM")]


def test_labels_wait_while_the_file_cannot_be_replaced(open_page, write, monkeypatch):
    def refuse(*_):
        raise PermissionError(13, "open in another program")

    page = open_page(path := write("a.conllu", conllu("one two")))
    with monkeypatch.context() as windows:
        windows.setattr(os, "replace", refuse)
        assert "labels wait" in page.label(0, "NUM")["progress"]["problem"]
        assert labels(path) == [("one", "NUM")]
    assert not page.label(1, "X")["progress"]["problem"] and "\tNUM\t" in path.read_text()


def test_neither_a_second_tab_nor_an_editor_loses_a_label(open_page, write, tmp_path):
    page = open_page(write("a.txt", "one two three"), tags="N,V")
    assert page.word()["position"] != page.word(tab="other")["position"]
    page.label(0, "N")
    assert "gave N to “one”" in page.label(0, "V", tab="other")["conflict"]
    assert page.step("undo", tab="other")["step"] is None
    saved = tmp_path / "a.conllu"
    assert "1\tone\t_\t_\tN\t" in saved.read_text()
    saved.write_text("# mine\n" + saved.read_text())
    assert page.label(1, "V")["step"]
    assert saved.read_text().startswith("# mine") and labels(saved) == [("one", "N"), ("two", "V")]


def test_history_leaves_alone_what_was_edited_between_runs(open_page, write):
    page = open_page(path := write("a.conllu", conllu("one two three")))
    for position in range(3):
        page.label(position, "NUM")
    page.session.close()
    page = open_page(write("a.conllu", conllu("one/_/NUM two/_/X four/_/NUM")))
    assert [len(page.step("undo")["step"]["changes"]) for _ in range(2)] == [0, 1]
    assert labels(path) == [("two", "X"), ("four", "NUM")]


def test_a_downloaded_guess_is_asked_and_loses_its_mark_when_confirmed(open_page, write):
    line = "1\tdog\t_\tNOUN\t_\t_\t_\t_\t_\t{}SpaceAfter=No\n\n"
    page = open_page(path := write("a.conllu", line.format("Guess=NOUN|")))
    assert page.answer_all("NOUN") == ["dog"] and path.read_text() == line.format("")


def test_what_a_rule_or_a_word_list_knows_is_not_asked(open_page, write):
    lexicon = write("list.tsv", "dog\tNOUN\nfish\tNOUN\nfish\tVERB\n")
    page = open_page(write("a.txt", "dog, dog, 12 fish, cat."), lexicon=[lexicon])
    assert sorted(page.answer_all("VERB")) == ["cat", "fish"]
    words = [x["words"][0] for x in page.post("sentence", number=1)["sentence"]["tokens"]]
    assert [(x["tag"], x["guess"]) for x in words[2:5]] == [
        ("_", tag) for tag in ("NOUN", "PUNCT", "NUM")
    ]


def test_a_relative_gives_the_first_guesses_or_is_refused(open_page, write):
    related = [write("b.tsv", "hund\tN\nrennt\tV\n\n" * 5)]
    page = open_page(write("a.txt", "hund rennt"), related=related)
    word = page.word()
    assert (word["form"], word["guess"]) in [("hund", "N"), ("rennt", "V")]
    with pytest.raises(SimtagError, match="another tagset"):
        open_page(write("c.txt", "hund rennt"), tags="NOUN,VERB", related=related)


def test_other_annotation_gives_the_tags_and_the_model(open_page, write):
    other = write("b.tsv", "dog\tN\nruns\tV\n")
    page = open_page(write("a.txt", "dog runs"), annotated=[other])
    assert [x["tag"] for x in page.post("setup")["tags"]] == ["N", "V"]
    assert b"\tdog\t_\t_\tN\t" in page.post("tagged_text")


@pytest.mark.parametrize("name", ["out.pdf", "-"])
def test_labels_go_only_to_a_conllu_file(open_page, write, tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SimtagError, match="name a file"):
        open_page(write("a.txt", "one two"), name)


def test_a_private_file_s_history_is_private_and_a_packed_one_stays_packed(open_page, write):
    path = write("b.conllu.gz", gzip.compress(conllu("one two").encode()))
    path.chmod(0o600)
    open_page(write("a.txt", "one two"), str(path)).label(0, "NUM")
    assert b"\tNUM\t" in gzip.decompress(path.read_bytes())
    modes = path.stat().st_mode | journal.side_folder(str(path)).stat().st_mode
    assert os.name != "posix" or not modes & 0o77


def test_strangers_and_bad_requests_are_refused(open_page, write):
    page = open_page(write("a.txt", "one two"))
    label = {"tab": "", "edition": page.session.edition, "id": "1", "kind": "label"}
    label["changes"] = [[0, "_", "NOUN"]]
    post, address = page.web.post, "/secret/api/change"
    assert page.web.get("/secret/", headers={"Host": "other.example"}).status_code == 400
    assert post(address, json=label, headers={"Origin": "http://other.example"}).status_code == 403
    assert post("/api/change", json=label).status_code == 403
    assert post(address, data=json.dumps(label), content_type="text/plain").status_code == 415
    for bad in ([-1, "_", "X"], ["0", "_", "X"], [0, "_", "A\tB"], [0, "_", []], [0], None):
        assert post(address, json=label | {"changes": [bad]}).status_code in (400, 409)
    assert page.post("progress")["progress"]["labelled"] == 0
    assert "label some words first" in page.post("model")["error"]


def test_media_types_do_not_come_from_the_system(open_page, write, monkeypatch):
    monkeypatch.setattr(mimetypes, "guess_type", lambda *_: ("text/plain", None))
    web = open_page(write("a.txt", "one two")).web
    assert web.get("/secret/page.js").mimetype == "text/javascript"
    assert web.get("/secret/page.css").mimetype == "text/css"
    assert "default-src 'self'" in web.get("/secret/").headers["Content-Security-Policy"]


def test_the_page_does_not_wait_for_training(open_page, write, monkeypatch):
    release = threading.Event()
    monkeypatch.setattr(
        Chooser,
        "opinion",
        lambda _, tags, *__: None if tags.blank().all() else release.wait() and None,
    )
    asked = open_page(write("a.txt", WORDS)).answer_all("X")
    release.set()
    assert sorted(asked) == sorted(WORDS.split())


def test_wilson_interval():
    assert wilson(8, 10) == pytest.approx([49.02, 94.33], abs=0.01)
