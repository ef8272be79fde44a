import base64
import json
import unicodedata

import numpy as np
import pytest
import regex
from conftest import INPUTS, RAW, TAGGED
from hypothesis import given
from hypothesis import strategies as st

from simtag import SimtagError, Tagger, Thesaurus
from simtag.formats.lines import text as text_format
from simtag.formats.reading import Reading
from simtag.system import files, limits
from simtag.text.batch import Batch
from simtag.text.learning import learn_tokenizer
from simtag.text.spelling import STANDARD
from simtag.text.strings import byte_array
from simtag.text.tokenizer import Layout, Tokenizer

CASES = [json.loads(line) for line in (INPUTS / "tokens.jsonl").read_text().split("\n") if line]
SPELLINGS = map(json.loads, (INPUTS / "spelling.jsonl").read_text("utf-8").strip().split("\n"))
TAUGHT = [case for case in SPELLINGS if "sentences" in case]
INVISIBLE = regex.compile(r"[\s\p{Cc}\p{Cf}]")
fragments = [
    *"aAbé1 .!?,-'’\"()@:/\n\r፡።ል",
    ". ",
    "\n\n",
    "e\u0301",
    "\u200d",
    "👩",
    "http://",
    "www.",
]
tricky = st.lists(st.sampled_from(fragments), max_size=60).map("".join)


def cut(text, tokenizer=None, **layout):
    tokenizer = tokenizer or Tokenizer()
    batch = tokenizer.unwrapped_tokens(byte_array(text.encode()), Layout(**layout))[0]
    batch = tokenizer.words(batch)
    return batch.split(batch.words.tolist())


def taught(*sentences):
    return learn_tokenizer(Batch.of([sentence.split() for sentence in sentences]))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_shared_cases(case, tagger):
    assert cut(case["text"]) == case["sentences"]
    assert [[token["form"] for token in s] for s in tagger.tag(case["text"])] == case["sentences"]


@pytest.mark.parametrize("case", TAUGHT, ids=lambda case: case["name"])
def test_a_few_sentences_teach_the_orthography(case, cli, write, tmp_path):
    cli("train", write("a.tsv", case["train"]), "--method", "frequent", "-o", tmp_path / "model")
    out = cli("tag", tmp_path / "model", write("a.txt", case["text"]), *case["options"]).out
    blocks = out.strip("\n").split("\n\n")
    assert [[row.split("\t")[0] for row in x.split("\n")] for x in blocks] == case["sentences"]


@given(st.one_of(st.text(), tricky), st.booleans(), st.booleans())
def test_tokens_cover_every_visible_character_once_in_order(text, tokenized, wrapped):
    batch = Tokenizer().tokens(byte_array(text.encode()), Layout(tokenized, False, wrapped))
    sentences = batch.split(batch.words.tolist())
    tokens = [token for sentence in sentences for token in sentence]
    assert INVISIBLE.sub("", "".join(tokens)) == INVISIBLE.sub("", text)
    assert all(sentences) and all(token.split() == [token] for token in tokens)


@pytest.mark.parametrize("seed", range(12))
def test_the_result_does_not_depend_on_where_a_batch_ends(seed, tmp_path, monkeypatch):
    rng = np.random.default_rng(seed)
    pieces = [piece for piece in fragments if piece != "\r" and (seed % 2 or "\n" not in piece)]
    text = "a" + "".join(rng.choice([*pieces, " ", " ", " Ab"], 3000))
    (tmp_path / "text.txt").write_bytes(text.encode())
    reading = Reading(
        layout=Layout(wrapped=seed % 3 == 0), tokenizer=taught("A b. ab 1. Ab .", "Ab a' b !")
    )
    monkeypatch.setattr(limits, "TOKEN_BYTES", 150)
    monkeypatch.setattr(files, "_HEAD_BYTES", 32)  # A file that ends in its head is one block.
    for module in (files, text_format):
        monkeypatch.setattr(module, "BLOCK_BYTES", 64 + seed)
    source = reading.open(str(tmp_path / "text.txt"))
    batches = [job() for job in text_format.read(source, reading)]
    assert len(batches) > 3
    found = [sentence for batch in batches for sentence in batch.split(batch.words.tolist())]
    assert found == cut(text, reading.tokenizer, wrapped=seed % 3 == 0)
    before = np.cumsum([0, *(len(batch.sizes) for batch in batches)])
    openers = [i + n for x, n in zip(batches, before, strict=False) for i in x.outline.paragraphs]
    whole = reading.tokenizer.tokens(byte_array(text.encode()), reading.layout)
    assert openers == whole.outline.paragraphs.tolist()


@pytest.mark.parametrize(
    ("layout", "openers"),
    [({}, [0, 2, 3]), ({"wrapped": True}, [0, 3]), ({"sentence_per_line": True}, [0, 2])],
)
def test_a_line_is_a_paragraph_unless_the_layout_says_otherwise(layout, openers):
    batch = Tokenizer().tokens(byte_array(b"One. Two.\nThree.\n\nFour."), Layout(**layout))
    assert batch.outline.paragraphs.tolist() == openers


@given(tricky)
def test_normal_forms_and_apostrophes_are_cut_alike(text):
    tokenizer = taught("l' é a. b .", "Aé d' a - b .")
    variants = [
        unicodedata.normalize("NFD", text),
        unicodedata.normalize("NFC", text).replace("'", "’"),
    ]
    first, second = ([list(map(STANDARD.normal, s)) for s in cut(v, tokenizer)] for v in variants)
    assert first == second


@pytest.mark.parametrize(
    ("annotation", "text", "expected"),
    [
        (
            ["Se bl.a. side fem .", "Han kom ca. kl. to .", "Det tok ca. fem dager ."],
            "Vi var ca. Ti her.",
            "Vi var ca. Ti her .",
        ),
        (
            ["Am 3. Mai kam er .", "Der 12. Juni war warm .", "Bis zum 1. April ."],
            "Am 25. Januar ging sie.",
            "Am 25. Januar ging sie .",
        ),
        (["A y' a fo .", "U k' u ye .", "N b' i fe ."], "A t'a don.", "A t' a don ."),
        (
            ["Sun ga 'yan wasa .", "Ya ba 'ya'ya ruwa .", "Ga 'yar gida ."],
            "Mun ga 'yan uwa.",
            "Mun ga 'yan uwa .",
        ),
        (
            ["An eye - tracking test .", "A well - known man .", "The north - east wind ."],
            "A long-term plan.",
            "A long - term plan .",
        ),
        (
            ["John 's dog ran .", "Mary 's cat sat .", "The boy 's hat fell ."],
            "The girl's bag.",
            "The girl 's bag .",
        ),
    ],
)
def test_the_annotation_teaches_where_to_cut(annotation, text, expected):
    assert cut(text, taught(*annotation * 2)) == [expected.split()] != cut(text)


def test_multiword_tokens_are_learned_saved_and_written(write, tmp_path):
    def block(token, first, second):
        rows = [
            ("1", "Wir", "PRON"),
            ("2-3", token, "_"),
            ("2", first, "ADP"),
            ("3", second, "DET"),
        ]
        return "".join(f"{i}\t{form}\t_\t{tag}\t_\t_\t_\t_\t_\t_\n" for i, form, tag in rows) + "\n"

    annotation = block("zum", "zu", "dem") + "".join(
        block(f"{stem}'s", stem, "'s") for stem in ("ab", "cd", "ef")
    )
    Tagger.train(write("a.conllu", annotation), method="frequent").save(tmp_path / "model")
    tagger = Tagger.load(tmp_path / "model")
    assert [(t["id"], t["form"]) for t in tagger.tag("Zum Anna’s")[0]] == [
        ((1, "-", 2), "Zum"), (1, "Zu"), (2, "dem"), ((3, "-", 4), "Anna’s"), (3, "Anna"), (4, "’s"),
    ]  # fmt: skip
    tagger.tag_files(write("a.txt", "zum ab's"), tmp_path / "out.tsv")
    assert (tmp_path / "out.tsv").read_text() == "zum\tADP+DET\nab\tADP\n's\tDET\n\n"


def test_layouts():
    text = "One two. Three\nfour,five.\n\nSix"
    assert cut(text, wrapped=True) == [
        ["One", "two", "."],
        ["Three", "four", ",", "five", "."],
        ["Six"],
    ]
    assert cut(text, sentence_per_line=True)[0] == ["One", "two", ".", "Three"]
    assert cut(text, tokenized=True) == [["One", "two.", "Three"], ["four,five."], ["Six"]]


@pytest.mark.parametrize(
    "text", ["我今天去学校上课。", "ฉันไปโรงเรียนทุกวันกับเพื่อน", "わたしはがっこうにいきます。"]
)
def test_text_without_spaces_is_refused(text, tagger):
    with pytest.raises(SimtagError, match="segment the text"):
        tagger.tag(text)
    assert len(tagger.tag(text, tokenized=True)[0]) == 1


def test_segmented_text_and_quoted_names_pass(tagger):
    assert len(tagger.tag("我 今天 去 学校 。")[0]) == 5
    assert (
        len(tagger.tag("The sign at the border of the country said 中华人民共和国 in red.")[0])
        == 13
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("वह गया| हम आए|", ["वह गया |", "हम आए |"]),
        ("ልጁ መጣ::እሷ ሄደች::", ["ልጁ መጣ ::", "እሷ ሄደች ::"]),
        ("Նա եկավ: Ո՞վ գնաց:", ["Նա եկավ :", "Ո՞վ գնաց :"]),
        ("Τι λες; Ναι.", ["Τι λες ;", "Ναι ."]),
        ("He said: Go; A | B.", ["He said : Go ; A | B ."]),
        ("ka꞉ ma˥˩ o`zbek, oui\u202f!", ["ka꞉ ma˥˩ o`zbek , oui !"]),
    ],
)
def test_typed_stops_and_letters_need_no_annotation(text, expected):
    assert [" ".join(sentence) for sentence in cut(text)] == expected


@pytest.mark.parametrize(
    ("annotation", "text", "expected"),
    [
        (["ta: ku mi .", "no se: la ."], "pi: ro:na, ku.", "pi: ro:na , ku ."),
        (["ka^ni ^o mu .", "se ba^ la ."], "^u ti^ ro^na.", "^u ti^ ro^na ."),
        (["?a ku ya?u !", "mi ?oo ta?a ?", "se ?i ."], "?u la?i ku?", "?u la?i ku ?"),
        (["We use Yahoo! now .", "It is good ."], "Go now!", "Go now !"),
        (["ni+ kor se .", "ta+ mu la ."], "ki+rona se.", "ki+ rona se ."),
    ],
)
def test_marks_that_are_letters_stay_in_unseen_words(annotation, text, expected):
    assert cut(text, taught(*annotation)) == [expected.split()]


def test_any_mark_may_be_taught_to_end_sentences():
    tokenizer = taught("mi ku //", "se la no //", "ta ro //")
    assert cut("Ana ku // se a / b //", tokenizer) == [["Ana", "ku", "//"], "se a / b //".split()]


@pytest.mark.parametrize(
    "blob", [base64.b64encode(np.random.default_rng(0).bytes(9000)).decode(), "é" * 6000], ids=len
)
def test_an_overlong_token_in_raw_text_is_passed_over(blob, write):
    thesaurus = Thesaurus.build(write("a.txt", f"One two.\nThree {blob} four."))
    assert thesaurus.info()["tokens"] == 6


def test_raw_text_beside_a_thesaurus_gets_a_notice(thesaurus, caplog):
    Tagger.train(TAGGED, thesaurus=thesaurus, raw=RAW, method="frequent")
    assert "not counted" in caplog.text
