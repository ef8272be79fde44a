"""No slip of the hand changes a second word, and no key is lost."""

import browsing
import pytest
from browsing import WORDS, labels, needs_chromium, village
from conftest import conllu
from playwright.sync_api import expect

pytestmark = needs_chromium
context, visit = browsing.context, browsing.visit
LATER = 3000  # Milliseconds between two keys.


@pytest.fixture
def path(write):
    return write("a.conllu", conllu(WORDS))


def test_a_tag_s_name_in_full_labels_one_word_and_asks_for_nothing(visit, path):
    tab = visit(path)
    for name in ("adverb", "pronoun", "interjection", "verbose"):
        tab.rush(*name)
        tab.settle()
        expect(tab.status).to_contain_text("Saved")
        if name == "verbose":
            expect(tab["#typed"]).to_have_text("Letters left over: ose")
        tab.rush("Escape")
    tab.rush("v")
    tab.settle()
    tab.rush(LATER, "e")
    expect(tab.status).to_contain_text("No tag is typed so: e")
    tab.rush("Escape", *"posc", *"proper noun")
    assert tab.given() == "ADV PRON INTJ VERB VERB PRON SCONJ".split()


def test_digits_spaces_and_rare_letters_in_tags_can_be_typed(visit, path):
    tab = visit(path, tags="V2,N,E,∅,ŊOM,Transitive verb")
    keys = tab["#tags kbd"].all_inner_texts()
    assert "".join(keys).isascii()
    for letters in ("v2", "n", keys[3], keys[4], "ŋom", "transitive verb"):
        tab.type(letters)
    expect(tab["#word-view"]).to_be_visible()
    assert tab.given() == ["V2", "N", "∅", "ŊOM", "ŊOM", "Transitive verb"]


def test_letters_that_might_spell_a_name_are_tags_after_a_pause(visit, path):
    tab = visit(path, tags="V,E,N")
    tab.rush(*"verb", *"ve")
    expect(tab["#count"]).to_contain_text("3 of")
    assert tab.given() == ["V", "V", "E"]


def test_a_double_press_acts_once_in_every_view(visit, write):
    good, odd = "the/_/DET dog/_/NOUN runs/_/VERB", "the/_/{} dog/_/NOUN runs/_/{}"
    doubtful = [odd.format("ADJ", "VERB"), odd.format("DET", "X"), odd.format("NUM", "VERB")]
    tab = visit(path := write("a.conllu", conllu(*[good] * 20, *doubtful, *["the cat sits"] * 6)))

    def changes_by_double(key):
        before = path.read_text().splitlines()
        tab.double_press(key)
        expect(tab.status).to_contain_text("Not used: that second press")
        return sum(a != b for a, b in zip(before, path.read_text().splitlines(), strict=True))

    expect(tab["#guess"]).to_contain_text("Accept")
    assert changes_by_double("Enter") == 1
    tab.press("2")
    count = tab["#words .tag:not(.own)"].count()
    assert changes_by_double("Enter") == count
    tab.press("4")
    expect(tab["#findings [aria-selected=true]"]).to_be_visible()
    assert changes_by_double("ArrowRight") == 1


def test_every_click_on_undo_counts(visit, path):
    tab = visit(path)
    tab.type("v" * 6)
    tab["#undo"].click(click_count=5)
    tab.settle()
    assert len(labels(path)) == 1


def test_a_label_that_was_undone_does_not_come_back_as_a_guess(visit, write):
    tab = visit(write("a.conllu", village()))
    tab.press("2")
    expect(tab["#guess"]).to_contain_text("Confirm")
    with tab.page.expect_response(lambda x: "progress" in x.url) as before:
        pass
    advice = before.value.json()["progress"]["advice"]
    word = tab[f"#{tab['#words [aria-selected=true]'].get_attribute('id')} .tag"]
    guess = word.inner_text()
    tab.type("x")
    with tab.page.expect_response(lambda x: x.json()["progress"]["advice"] not in (None, advice)):
        pass  # The model has learned the wrong tag.
    tab.press("Backspace")
    assert "X" not in word.inner_text()
    expect(word).to_have_text(guess)


def test_undo_leaves_alone_the_labels_of_a_tab_that_was_closed(visit, path):
    tab = visit(path)
    other = visit(tab.page.url.partition("#")[0])
    tab.type("v")
    word = other.word
    other.type("x")
    other.page.close(run_before_unload=True)
    tab.press("Backspace", "Backspace")
    expect(tab.status).to_have_text("Nothing to undo")
    assert labels(path) == [(word, "X")]


def test_keys_go_on_working_after_a_control_was_used(visit, write):
    tab = visit(path := write("a.conllu", village()))
    tab.press("2")
    expect(tab["#guess"]).to_contain_text("Confirm")
    tab["#number"].fill("40")
    tab.settle()
    tab.type("x")
    assert sum(tag == "X" for _, tag in labels(path)) == 1
    tab.click("text=Go on in the text’s order")
    tab.press("Enter")
    expect(tab["#number"]).to_have_value("41")


def test_the_key_called_delete_on_a_mac_removes_the_chosen_label(visit, path):
    tab = visit(path)
    tab.type("vx")
    tab.press("3", "ArrowDown", "ArrowDown", "Backspace")
    assert [tag for _, tag in labels(path)] == ["X"]
    expect(tab["#found"]).to_contain_text("1 label.")
    expect(tab["#labels .tag"]).to_have_text(["X"])
    tab.press("Meta+z")
    expect(tab["#labels .tag"]).to_have_count(2)
