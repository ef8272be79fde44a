"""Slips of the hand, other keyboards and scripts, small windows, and servers that go away."""

import codecs
import os
import signal

import browsing
import pytest
from browsing import WORDS, labels, needs_chromium, running, serving, village
from conftest import conllu
from playwright.sync_api import expect

from simtag.formats.tagset import UPOS

pytestmark = needs_chromium
context, visit = browsing.context, browsing.visit


@pytest.fixture
def path(write):
    return write("a.conllu", conllu(WORDS))


def test_words_that_were_undone_come_again(visit, path):
    tab, words = visit(path), []
    for _ in range(10):
        words.append(tab.word)
        tab.type("v")
    tab.rush(*["Backspace"] * 10)
    expect(tab.status).to_have_text(f"Undid {words[0]} as VERB")
    for word in words:
        assert tab.word == word
        tab.type("x")


def test_tabs_go_on_by_themselves_after_a_kill_or_a_suspension(visit, path, tmp_path):
    with running(path) as (address, _):
        one, other = visit(address, patient=False), visit(address)
        first = one.word
        one.type("v")
        second = one.word
    assert labels(path) == [(first, "VERB")]
    assert [x.name for x in tmp_path.iterdir() if x.is_file()] == [path.name]
    one.rush(*"no")
    expect(one.page.get_by_role("alert")).to_contain_text(f"Not saved yet: “{second}” as NOUN")
    with running(path) as (same, process):
        assert same == address
        expect(one.status).to_have_text(f"Saved {second} as NOUN")
        for tab in (one, other):
            expect(tab["#trouble"]).to_be_empty()
        assert len({one.word, other.word, visit(address).word}) == 3
        if hasattr(signal, "SIGSTOP"):
            third = one.word
            process.send_signal(signal.SIGSTOP)
            one.rush(*"xvv")
            expect(one["#trouble"]).to_contain_text("does not answer")
            expect(one["#trouble"]).to_contain_text("2 later keystrokes were not used")
            expect(one.status).to_be_empty()
            process.send_signal(signal.SIGCONT)
            expect(one.status).to_have_text(f"Saved {third} as X")
            assert len(labels(path)) == 3


def test_a_lost_reply_is_asked_for_again(visit, path):
    tab = visit(path)
    word = tab.word
    for action, key, message in [("change", "v", "Saved"), ("undo", "Backspace", "Undid")]:
        tab.page.route(f"**/api/{action}", lambda x: (x.fetch(), x.abort()), times=1)
        tab.press(key)
        expect(tab.status).to_have_text(f"{message} {word} as VERB")
        expect(tab["#trouble"]).to_be_empty()


def test_a_tab_never_writes_into_another_text(visit, path, write):
    with serving(path) as address:
        tab = visit(address)
    other = write("b.conllu", conllu(WORDS))
    with serving(other, port=int(address.split(":")[2].split("/")[0])):
        tab.rush(*"pp")
        expect(tab["#trouble"]).to_contain_text("serves another file")
    path.write_text(conllu("new words " + WORDS))
    with serving(path):
        expect(tab.status).to_contain_text("have changed, so the page was loaded again. Not saved")
    assert not labels(path) + labels(other)


def test_double_clicks_and_held_keys_act_once(visit, write):
    path = write("a.conllu", conllu("old/_/ADJ " + WORDS))
    tab = visit(path)
    tab["#tags button"].first.dblclick(delay=60)
    tab.settle()
    tab["#accept"].dblclick(delay=60)
    tab.settle()
    assert len(labels(path)) == 3
    for target, count in [("#accept", 4), ("#asked", 5), ("#undo", 4)]:
        tab[target].focus()
        tab.look()
        for _ in range(4):
            tab.page.keyboard.down("Enter")
            tab.settle()
        tab.page.keyboard.up("Enter")
        assert len(labels(path)) == count


def test_typing_ahead_loses_nothing_and_names_choose_their_tags(visit, path):
    tab = visit(path)
    tab.rush(*"av" * 20, *"".join(UPOS).lower())
    assert tab.given() == ["ADV"] * 20 + list(UPOS)


def test_no_slip_saves_another_tag(visit, write):
    tab = visit(write("a.conllu", conllu("old/_/ADJ " + WORDS)))
    meant = [["a", "Shift", "V"], "adverb", "auxiliary", "particle", [*"noun", "Enter"], "ajd"]
    meant += [["a", "Dead", "CapsLock", "p"], ["n", "Backspace", "v", "Enter"]]
    for keys in [*meant, "afv", "bverb", "daj", "a.v", ["a", "Enter"]]:
        tab.rush(*keys, "Escape")
    assert tab.given()[1:] == "ADV ADV AUX PART NOUN ADJ ADP VERB".split()


def test_keys_go_by_their_letters_on_any_layout(visit, path):
    tab = visit(path, tags="VERB,ÉTAT,N,NP")
    assert tab["#tags kbd"].all_inner_texts() == ["ve", "et", "n␣", "np"]
    for key, code in [(".", "KeyV"), ("Dead", "KeyV"), ("v", "KeyU"), ("м", "KeyV")]:
        tab.rush({"key": key, "code": code}, "e", "Escape")
    tab.rush({"key": "é", "code": "KeyW"}, *"tat")
    tab.rush(*"n np")
    assert tab.given() == ["VERB", "VERB", "ÉTAT", "N", "NP"]


def test_direction_cuts_and_multiword_tokens(visit, write):
    def sentence(text):  # Only the word with a star is left to ask.
        return " ".join(x[1:] if x[0] == "*" else f"{x}/_/X" for x in text.split())

    arabic, english = "Google *أعلنت عن هاتف جديد", "كتاب *means book in Arabic"
    text = conllu(*map(sentence, [arabic, english, f"{WORDS} *middle {WORDS}"]))
    text += "1-2\tzum" + "\t_" * 8 + "\n" + conllu(sentence("zu *dem Haus"))
    tab, seen = visit(write("a.conllu", text)), {}
    for _ in range(4):
        direction = tab["#sentence"].evaluate("node => getComputedStyle(node).direction")
        seen[tab.word] = direction, tab["#sentence"].inner_text(), tab["#parts"].inner_text()
        tab.press("ArrowRight")
    assert seen["أعلنت"][0] == "rtl" and seen["means"][0] == "ltr"
    assert seen["middle"][1].startswith("… ") and seen["middle"][1].endswith(" …")
    assert seen["zum"][1] == "zum Haus" and seen["zum"][2].endswith("zu + dem")


def test_resuming_keeps_the_tags_their_meanings_and_their_column(visit, write):
    path = write("a.conllu", village(3, 5))
    count, tags = len(labels(path)), write("tags.csv", "tag,meaning\nIDEO,ideophone\nNOUN,\nVERB,")
    with serving(path, str(tags)) as address:
        tab = visit(address)
        expect(tab["#count"]).to_contain_text(f"{count} of")
        before = tab["#tags button"].all_inner_texts()
        tab.type("ideo")
    assert "ideophone" in before[0] and len(labels(path, tag_column="upos")) == count + 1
    assert visit(path)["#tags button"].all_inner_texts() == before


@pytest.mark.parametrize("width, height", [(320, 480), (1400, 800)])
def test_the_word_and_messages_stay_in_view_and_buttons_in_place(visit, write, width, height):
    long = WORDS.replace(" ", "/_/X ").replace("gan/_/X", "gan") + "/_/X"
    tab = visit(write("a.conllu", conllu(long, "a", "quite short", "y" * 50, "z")))
    tab.page.set_viewport_size({"width": width, "height": height})
    places = set()
    for _ in range(5):
        tab.rush("q")
        for selector in ("#word", "#status.problem"):
            expect(tab[selector]).to_be_in_viewport(ratio=0.95)
        places.add(str([tab[x].bounding_box() for x in ("#accept", "#undo", "#tags")]))
        tab.rush("Escape")
        tab.type("x")
    assert len(places) == 1


def test_skipped_words_are_reached_again_and_a_byte_order_mark_stays(visit, write):
    path = write("a.conllu", codecs.BOM_UTF8 + conllu("one two").encode())
    tab = visit(path)
    first = tab.word
    tab.press("ArrowRight", "ArrowRight", "3")
    tab["#only"].select_option("Skipped words")
    expect(tab["#labels .form"]).to_have_count(2)
    tab.click("#labels .form")
    tab.choose("NUM")
    tab.press("1")
    expect(tab["#sentence"]).to_contain_text("You skipped 1 word")
    tab.press("ArrowRight")
    assert tab.word == first and path.read_bytes().startswith(codecs.BOM_UTF8 + b"1\tone")
    assert len(labels(path)) == 1


def test_the_address_has_a_secret_that_only_its_owner_can_read(context, path, tmp_path):
    with serving(path) as address, context.new_page() as page:
        root, secret = address.rstrip("/").rsplit("/", 1)
        for other in ("/", "/page.js", f"/{'0' * len(secret)}/"):
            assert page.goto(root + other).status == 403
        files = [x for x in tmp_path.rglob("*") if x.is_file() and secret in x.read_text()]
        modes = [x.stat().st_mode | x.parent.stat().st_mode for x in files]
        assert len(secret) >= 32 and (os.name != "posix" or not any(x & 0o77 for x in modes))
        page.goto(next(x for x in files if x.suffix == ".html").as_uri(), wait_until="commit")
        expect(page.locator("#word")).to_be_visible()
