"""Each view of the page, by keyboard and by mouse."""

import re

import browsing
from browsing import WORDS, labels, needs_chromium, serving, village
from conftest import conllu, read
from playwright.sync_api import expect

from simtag import Tagger

pytestmark = needs_chromium
context, visit = browsing.context, browsing.visit


def test_the_list_is_searched_and_changed_in_place_and_outlives_a_restart(visit, write):
    path = write("a.conllu", conllu("Ọ̀rọ̀/_/NOUN " + WORDS))
    with serving(path) as address:
        tab, words = visit(address), []
        for keys in ["v", "aj"] * 5:
            words.append(tab.word)
            tab.type(keys)
        tab.press("3")
        expect(tab["#labels .form"]).to_have_text([*words[::-1], "Ọ̀rọ̀"])
        for query, found in [("oro", ["Ọ̀rọ̀"]), ("verb", words[8::-2]), (words[0], words[:1])]:
            tab["#search"].fill(query)
            expect(tab["#labels .form"]).to_have_text(found)
        tab.press("ArrowDown")
        tab.type("adv")
        expect(tab.status).to_have_text(f"Changed {words[0]} from VERB to ADV")
        assert (words[0], "ADV") in labels(path) and len(labels(path)) == 11
    with serving(path):
        tab.page.reload()
        tab["#search"].fill("")
        expect(tab["#labels .form"]).to_have_text([words[0], *words[:0:-1], "Ọ̀rọ̀"])
        tab.press("Escape", "Backspace")
        expect(tab.status).to_have_text(f"Undid the change: {words[0]} is VERB again")
        tab.press("Control+y")
        expect(tab.status).to_have_text(f"Redone: Changed {words[0]} from VERB to ADV")
        tab.press("End", "ArrowDown", "Delete")
        assert words[0] not in dict(labels(path))


def test_beside_the_word_are_its_labels_and_its_other_sentences(visit, write):
    text = ["a/_/DET fish/_/NOUN", "we/_/PRON Fish/_/VERB", "one/_/NUM fish/_/NOUN"]
    tab = visit(write("a.conllu", conllu(*text, "red/_/ADJ fish", "big/_/ADJ fish")))
    beside = tab["#word-elsewhere"]
    expect(beside).to_contain_text("fish is labelled elsewhere as NOUN ×2, VERB ×1")
    other = "big" if "red" in tab["#sentence"].inner_text() else "red"
    examples = ["a fish", "we Fish", "one fish", f"{other} fish"]
    expect(beside.locator(".line")).to_have_text(examples)
    tab.click("#word-elsewhere button:has-text('VERB')")
    expect(tab["#words [aria-selected=true]"]).to_have_attribute(
        "aria-label", "Fish, your label VERB"
    )


def test_a_sentence_s_guesses_become_labels_only_when_confirmed(visit, write):
    path = write("a.conllu", village())
    tab, before = visit(path), labels(path)
    tab.press("2")
    expect(tab["#guess"]).to_contain_text("Confirm")
    number = int(tab["#number"].input_value())
    assert tab["#words .doubtful"].count() and tab["#words .tag:not(.doubtful)"].count()
    tab.press("Home", "ArrowRight")
    tab.type("x")
    shown = [tag.rstrip("?") for tag in tab["#words .tag"].all_inner_texts()]
    assert shown[1] == "X" and len(labels(path)) == len(before) + 1
    tab.rush("Enter", "Enter")
    tab.settle()
    assert [tag for _, tag in read(path)[number - 1]] == shown
    assert len(labels(path)) == len(before) + len(shown)
    expect(tab["#number"]).not_to_have_value(str(number))
    tab.press("Backspace")
    expect(tab.status).to_contain_text(f"Undid {len(shown) - 1} labels")
    assert len(labels(path)) == len(before) + 1
    tab["#number"].fill("2")
    tab.click("#earlier")
    expect(tab["#words .written"]).to_have_text([word for word, _ in read(path)[0]])


def test_the_review_keeps_or_changes_what_check_finds(visit, write):
    good, odd = "the/_/DET dog/_/NOUN runs/_/VERB", "the/_/{} dog/_/NOUN runs/_/{}"
    path = write(
        "a.conllu", conllu(*[good] * 20, odd.format("ADJ", "VERB"), odd.format("DET", "X"))
    )
    tab = visit(path)
    tab.press("4")
    expect(tab["#findings [aria-selected=true]"]).to_be_visible()
    first, second = tab["#findings .form"].all_inner_texts()
    assert {first, second} == {"the", "runs"}
    tab.press("Enter")
    expect(tab.status).to_contain_text(f"Kept {first}")
    tab.click("#skip")
    expect(tab.status).to_contain_text(f"Changed {second}")
    assert [word for word, tag in labels(path) if tag in ("ADJ", "X")] == [first]
    tab.click("#check")
    expect(tab["#findings"]).to_have_text("No label stands out.")


def test_finishing_gives_the_model_and_the_text_whose_guesses_are_no_gold(visit, write, tmp_path):
    path = write("a.conllu", village())
    tab = visit(path)
    tab.press("5")
    for _ in range(2):
        with tab.page.expect_download() as download:
            tab.press("Tab", "Enter")
        download.value.save_as(tmp_path / download.value.suggested_filename)
    rows = [x.split("\t") for x in (tmp_path / "a.tagged.conllu").read_text().splitlines() if x]
    assert [(row[1], row[3]) for row in rows if row[9] == "_"] == labels(path)
    guesses = [row for row in rows if row[9] != "_"]
    assert guesses and all(row[9] == f"Guess={row[3]}" != "Guess=_" for row in guesses)
    assert Tagger.train(tmp_path / "a.tagged.conllu").info()["tagged words"] == len(labels(path))
    assert Tagger.load(tmp_path / "a.model").tag_sentences([["the"]]) == [["DET"]]


def test_the_mouse_alone_will_do(visit, write):
    path = write("a.conllu", conllu("old/_/ADJ " + WORDS[:39]))
    tab = visit(path)
    word = tab.word
    tab.choose("VERB")
    tab.click("#undo")
    expect(tab.status).to_have_text(f"Undid {word} as VERB")
    tab.click("#redo")
    tab.click("nav >> text=Labels")
    tab["#only"].select_option("VERB")
    expect(tab["#labels .form"]).to_have_text([word])
    tab.click("#labels .form")
    tab.choose("NOUN")
    expect(tab["#labels"]).to_have_text("Nothing found.")
    tab["#only"].select_option("NOUN")
    tab.click("#labels .form")
    tab.click("#accept")
    tab.click("#words >> text=old")
    tab.choose("X")
    assert labels(path) == [("old", "X"), (word, "NOUN")]
    tab.click("#accept")
    expect(tab["#count"]).to_have_text("11 of 11 words labelled")


def test_a_screen_reader_gets_the_word_the_messages_and_named_controls(visit, write):
    tab = visit(write("a.conllu", conllu("old/_/ADJ " + WORDS[:39])))
    word = tab.word
    expect(tab["[aria-live=polite]"]).to_have_text(re.compile(f"{word}. Guess: ADJ. In: old ban"))
    tab.type("v")
    expect(tab.page.get_by_role("status").first).to_have_text(f"Saved {word} as VERB")
    reader = tab.page.context.new_cdp_session(tab.page)
    for view in "12345":
        tab.press("Escape", view)
        nodes = [x for x in reader.send("Accessibility.getFullAXTree")["nodes"] if not x["ignored"]]
        roles = {"button", "listbox", "option", "searchbox", "combobox", "checkbox", "spinbutton"}
        names = [x["name"]["value"] for x in nodes if x["role"]["value"] in roles]
        assert len(names) > 5 and all(names)
        assert {"alert", "status"} <= {x["role"]["value"] for x in nodes}


def test_corpus_text_stays_text(visit, write):
    text = "x <img/src=x/onerror=alert(1)> Ọ̀rọ̀ <b>here</b>"
    tab = visit(write("a.txt", text), tags="<i>N,V", tokenized=True)
    assert tab["#sentence"].inner_text() == text
    tab.type("<")
    tab.press("2", "3")
    expect(tab["#labels .tag"]).to_have_text("<i>N")
    assert tab["img, main b, i"].count() == 0
