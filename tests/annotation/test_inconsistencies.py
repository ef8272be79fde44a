"""check, on glosses."""

from invented import as_conllu, noun, sentences, verb

import simtag

SLIPS = [
    ([noun("pura", "dog"), verb("mika", "sea")], ""),
    ([noun("mesa", "goat", plural=True)._replace(gloss="goat-pl")], ""),
]


def test_a_slip_and_another_spelling_come_first(cli, write):
    text = as_conllu(SLIPS + sentences(80))
    findings = simtag.check(path := write("a.conllu", text), n=2)
    assert {(x["morpheme"], x["tag"], x["likelier"], x["line"]) for x in findings} == {
        ("mika", "sea", "see", 2),
        ("im", "pl", "PL", 4),
    }
    assert cli("check", path, "-n", 2).out.split()[:4] == ["place", "morpheme", "gloss", "likelier"]


def test_tags_and_glosses_are_both_checked(write):
    wrong_tag = [noun("pura", "dog")._replace(tag="VERB"), verb("mika", "see")], ""
    text = as_conllu([wrong_tag, *SLIPS, *sentences(60)], ("morphemes", "gloss", "tag"))
    of_tag, of_gloss = simtag.check(write("a.conllu", text), n=2)
    assert (of_tag["form"], of_tag["likelier"], of_tag["morpheme"]) == ("pura", "NOUN", None)
    assert of_gloss["morpheme"] in ("mika", "im")
