"""What the page shows can be read: at any size, in either direction, with what the file says."""

import browsing
from browsing import needs_chromium
from conftest import conllu
from field_files import GLOSSED, SENTENCES, elan
from playwright.sync_api import expect

pytestmark = needs_chromium
context, visit = browsing.context, browsing.visit
LONG = ["PRON.PERS", "PRON.POSS", "NOUN.COMMON.ANIMATE.PLURAL.WITH.A.POSSESSOR.IN.THE.THIRD.PERSON"]
# Each tag whose letters stick out of its own box or of the window, or lie on a row's sentence.
_CUT = """() => [...document.querySelectorAll(".tag, #tags button, #accept, #skip")].filter(node => {
    if (!node.checkVisibility()) return false;
    const own = node.getBoundingClientRect();
    const line = node.closest(".rows > *")?.querySelector(".line").getBoundingClientRect();
    const overlaps = line && own.right > line.left && own.bottom > line.top + 1;
    return overlaps || node.scrollWidth > node.clientWidth + 1 || own.right > innerWidth || own.left < 0;
}).map(node => node.textContent)"""
# Where each of these words stands on the screen, from the left.
_LEFTS = """(box, words) => words.map(word => {
    const texts = document.createTreeWalker(box, NodeFilter.SHOW_TEXT), range = new Range();
    while (texts.nextNode() && !texts.currentNode.data.includes(word));
    const at = texts.currentNode.data.indexOf(word);
    range.setStart(texts.currentNode, at);
    range.setEnd(texts.currentNode, at + word.length);
    return range.getBoundingClientRect().left;
})"""


def runs_rightwards(box, *words):
    lefts = box.evaluate(_LEFTS, words)
    return lefts == sorted(set(lefts))


def test_no_tag_is_cut_and_everything_can_be_reached(visit, write):
    usual, odd = (f"we/_/_/{LONG[0]} dogs/_/_/{tag}" for tag in (LONG[2], LONG[1]))
    tags = ",".join([*LONG, *(f"TAG{i}" for i in range(60))])
    tab = visit(write("a.conllu", conllu(*[usual] * 20, odd, *["we dogs"] * 3)), tags=tags)
    shown = {"1": "#word-elsewhere .tag", "2": "#words .tag", "3": "#labels .tag"}
    for view, tag in (shown | {"4": "#findings .tag"}).items():
        tab.press("Escape", view)
        expect(tab[tag].first).to_be_attached()
        for width, height in [(360, 640), (640, 325), (1366, 650)]:
            tab.page.set_viewport_size({"width": width, "height": height})
            assert tab.page.evaluate(_CUT) == []
            tab[tag].last.scroll_into_view_if_needed()
            expect(tab[tag].last).to_be_in_viewport(ratio=0.5)
    expect(tab["#more-tags"]).to_contain_text("↓")
    tab.click("#more-tags")
    expect(tab["#tags button"].last).to_be_in_viewport()


def test_right_to_left_text_keeps_its_order_and_is_found_without_vowels(visit, write):
    words = "قال الولد في New York Times عن الذي كَتَبَ".split()
    token = "1-2\tوقال" + "\t_" * 8 + "\n" + conllu("و/_/CCONJ يقول")
    tab = visit(write("a.conllu", conllu(" ".join(f"{x}/_/X" for x in words)) + token))
    assert runs_rightwards(tab["#parts"], "يقول", "و")
    tab.page.wait_for_selector("#similar .pairs > span")
    for pair in tab["#similar .pairs > span"].all():
        word, tag = (x.bounding_box() for x in pair.locator("bdi").all())
        assert 0 < word["x"] - tag["x"] - tag["width"] < 8
    tab.press("3")
    row = tab["#labels .line:has(mark:text-is('York'))"]
    assert runs_rightwards(row, "عن", "New", "York", "Times", "في")
    tab["#search"].fill("كتب")
    expect(tab["#labels .form"]).to_have_text(["كَتَبَ"])
    tab.click("#labels .place")
    assert runs_rightwards(tab["#words"], "عن", "New", "York", "Times", "في")


def test_translations_morphemes_and_glosses_stand_under_the_sentence(visit, write):
    first = GLOSSED.read_text().partition("\\ref market.002")[0]
    tab = visit(write("a.txt", first.replace("\\ps", "\\nt")))
    for key, view in [("1", "#word-view"), ("2", "#sentence-view")]:
        tab.press(key)
        expect(tab[f"{view} .translations"]).to_have_text("Yesterday mother went to the market.")
        expect(tab[f"{view} .morphemes"].nth(2)).to_have_text("a-li-enda")
        expect(tab[f"{view} .gloss"].nth(2)).to_have_text("3SG-PST-go")


def test_competing_analyses_are_shown_and_their_tags_offered(visit, write):
    tab = visit(write("a.eaf", elan([SENTENCES[0], [("kaa", "n+ideo")]])))
    expect(tab["#word-choices .tag"]).to_have_text(["ideo", "n"])
    expect(tab["#tags .choice b"]).to_have_text(["ideo", "n"])
    tab.click("#word-choices >> text=ideo")
    expect(tab.status).to_have_text("Saved kaa as ideo")
