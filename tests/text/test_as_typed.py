"""Letters that people type in more than one way."""

import pytest

from simtag import Tagger


def trained(*sentences, **options):
    pairs = [[tuple(item.split("/")) for item in sentence.split()] for sentence in sentences]
    return Tagger.train(pairs, **options)


def cut(tagger, text):
    return " ".join(token["form"] for sentence in tagger.tag(text) for token in sentence)


def test_an_apostrophe_that_is_a_letter_cuts_no_new_word():
    sentences = ["peek'/N ku/A hanal/V ja'/N ./P", "ma'/A in/D wojel/V ti'/R le/D che'/N ./P"]
    tagger = trained(*sentences * 5, "k'/N ka'/A ts'/N wíinik/N ./P", method="frequent")
    text = "k'iin ts'o'ok ja' uk'ik ka'ah ."
    assert cut(tagger, text) == text


def test_an_elided_word_is_still_cut_off():
    tagger = trained(*["l'/D homme/N d'/R ici/A voit/V l'/D eau/N ./P"] * 5, method="frequent")
    assert cut(tagger, "l'ami d'ici") == "l' ami d' ici"


@pytest.mark.parametrize(
    ("annotated", "typed"), [("ҫул", "çул"), ("çын", "ҫын"), ("кӗҫӗн", "кĕçĕн")]
)
def test_a_latin_twin_with_a_mark_finds_its_word(annotated, typed):
    tagger = trained(f"{annotated}/RARE вӑл/N ача/N пурт/N", "ача/N пырать/N")
    [word] = tagger.predict(typed)
    assert (word.tag, word.known) == ("RARE", True)


@pytest.mark.parametrize("header", ["word\ttag", "word\ttag\tlemma"])
def test_forms_are_shown_as_they_were_typed(cli, write, tmp_path, header):
    rows = [("كتاب", "N", "كتاب"), ("كبير", "A", "كبير"), ("k’a", "V", "k’a")]
    lines = ["\t".join(row[: header.count("\t") + 1]) for row in rows]
    cli("train", write("a.tsv", "\n".join([header, *lines])), "-o", tmp_path / "m")
    listed = [line.split("\t")[0] for line in cli("lexicon", tmp_path / "m").out.splitlines()]
    assert sorted(listed[1:]) == sorted(row[0] for row in rows)
    explained = cli("explain", tmp_path / "m", "كتابة").out
    assert "كتاب" in explained.replace("كتابة", "") and "\u06a9" not in explained
