"""The page keeps its place, and shows the files as they are now."""

import shutil

import browsing
from browsing import WORDS, labels, needs_chromium, serving, village
from conftest import conllu
from field_files import SENTENCES, toolbox
from playwright.sync_api import expect

from simtag.annotation.serving import desk

pytestmark = needs_chromium
context, visit = browsing.context, browsing.visit


def test_reload_page_up_and_back_return_to_where_one_was(visit, write):
    tab = visit(write("a.conllu", village()))
    tab.press("2")
    number, chosen = tab["#number"], tab["#words [aria-selected=true]"]
    first = number.input_value()
    number.select_text()
    tab.press("1", "2", "Enter", "End")
    word = chosen.get_attribute("id")
    tab.page.reload()
    expect(number).to_have_value("12")
    expect(chosen).to_have_id(word)
    tab.press("PageUp")
    expect(number).to_have_value(first)
    tab.press("3")
    for expected in (first, "12", first):
        tab.page.go_back()
        expect(tab["#sentence-view"]).to_be_visible()
        expect(number).to_have_value(expected)
        tab.settle()
    tab.page.go_back()
    expect(tab["#word-view"]).to_be_visible()


def test_a_waiting_label_warns_of_a_reload_and_outlives_it(visit, write):
    tab, warnings = visit(path := write("a.conllu", conllu(WORDS))), []
    word = tab.word
    tab.page.on("dialog", lambda dialog: (warnings.append(dialog.type), dialog.accept()))
    reloads = []
    tab.page.on("domcontentloaded", lambda page: reloads.append(page))
    tab.page.route("**/api/change", lambda route: route.continue_() if reloads else route.abort())
    with tab.page.expect_request("**/api/change"):
        tab.page.keyboard.press("v")
    tab.page.reload()
    expect(tab.status).to_have_text(f"Saved “{word}” as VERB")
    assert warnings == ["beforeunload"] and labels(path) == [(word, "VERB")]


def test_skipped_sentences_come_round_again(visit, write):
    tab, seen = visit(write("a.conllu", conllu("one two", "three four", "five six"))), []
    tab.press("2")
    for _ in range(6):
        seen.append(tab["#number"].input_value())
        tab.rush("PageDown")
        tab.settle()
    assert sorted(seen[:3]) == ["1", "2", "3"] and seen[3:] == seen[:3]


def test_the_review_goes_on_past_its_first_list_and_opens_sentences(visit, write, monkeypatch):
    monkeypatch.setattr(desk, "ROWS", 2)
    odd = [f"the/_/{tag} dog/_/NOUN" for tag in ("ADJ", "X", "NUM")]
    tab = visit(write("a.conllu", conllu(*["the/_/DET dog/_/NOUN"] * 20, *odd)))
    tab.press("4")
    expect(tab["#doubts"]).to_contain_text("3 labels to look at")
    tab.press("Enter", "Enter")
    expect(tab["#doubts"]).to_contain_text("1 label to look at")
    place = tab["#findings .place"].inner_text()
    tab.press("ArrowLeft")
    assert place == f"sentence {tab['#number'].input_value()}"
    tab.page.go_back()
    expect(tab["#findings [aria-selected=true] .place"]).to_have_text(place)


def test_labels_follows_a_restart_and_a_new_address_is_explained(visit, write, tmp_path):
    path = write("a.conllu", conllu("one/_/NUM two/_/NUM three"))
    with serving(path) as address:
        tab = visit(address)
        tab.press("3")
    write("a.conllu", conllu("one/_/NUM two three"))
    with serving(path):
        expect(tab["#labels .form"]).to_have_text(["one"])
        expect(tab["#found"]).to_contain_text("1 label.")
    shutil.rmtree(tmp_path / ".a.conllu.simtag")
    expect(tab["#trouble"]).to_contain_text("If the command prints another address, open that one")


def test_an_edited_source_is_taken_in_and_comes_back_with_its_labels(visit, write, tmp_path):
    tab = visit(source := write("a.txt", toolbox(SENTENCES)))
    word = tab.word
    tab.choose("adj")
    source.write_text(source.read_text().replace("mvuvi ", "wavuvi"))
    expect(tab["#notice"]).to_contain_text("The changes in a.txt were taken in")
    tab.click("#dismiss")
    expect(tab["#notice"]).to_be_hidden()
    tab.click("nav >> text=Finish")
    expect(tab["#kept-in"]).to_have_text(str(tmp_path / "a.conllu"))
    copy = tab.download("text=Download the Toolbox file", tmp_path)
    assert labels(copy) == [*labels(source), (word, "adj")]
