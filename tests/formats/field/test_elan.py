from collections import Counter
from itertools import chain

import pympi
import pytest
from conftest import ROOT, SAMPLES, flat, needs_shared, read
from lxml import etree

from simtag.formats import corpus
from simtag.formats.columns import CHOICES, OR, PLACE
from simtag.formats.reading import Reading

ONE, PARTS, TIMED = "Symbolic_Association", "Symbolic_Subdivision", "Time_Subdivision"
VISIT = ROOT / "examples" / "field" / "recordings" / "visit.eaf"


def eaf(*tiers, backwards=False):
    """A tier is (id, parent, constraint, values), with `|` between the values for each annotation
    of the parent and spaces between the parts of one. Parts of a time have no times of their own."""
    slots, body, known, number = [], [], {}, 0

    def slot(time=None):
        value = "" if time is None else f'TIME_VALUE="{time}"'
        slots.append(f'<TIME_SLOT TIME_SLOT_ID="t{len(slots)}" {value}/>')
        return f"t{len(slots) - 1}"

    for row, (name, parent, constraint, values) in enumerate(tiers):
        known[name], annotations = [], []
        for i, group in enumerate(values.split("|")):
            parts = group.split() if constraint in (PARTS, TIMED) else [group]
            above, begin, end = (
                known[parent][i] if parent else ("", slot(i * 1000 + row), slot(i * 1000 + 900))
            )
            for k, part in enumerate(parts):
                number += 1
                stop = slot() if constraint == TIMED and k < len(parts) - 1 else end
                kind, links = "ALIGNABLE", f'TIME_SLOT_REF1="{begin}" TIME_SLOT_REF2="{stop}"'
                if constraint in (ONE, PARTS):
                    kind, links = "REF", f'ANNOTATION_REF="{above}"'
                    links += f' PREVIOUS_ANNOTATION="a{number - 1}"' if k else ""
                annotations.append(
                    f'<ANNOTATION><{kind}_ANNOTATION ANNOTATION_ID="a{number}" {links}>'
                    f"<ANNOTATION_VALUE>{part}</ANNOTATION_VALUE></{kind}_ANNOTATION></ANNOTATION>"
                )
                known[name].append((f"a{number}", begin, stop))
                begin = stop
        link = f'PARENT_REF="{parent}"' if parent else ""
        inside = "".join(reversed(annotations) if backwards else annotations)
        body.append(
            f'<TIER TIER_ID="{name}" LINGUISTIC_TYPE_REF="x{constraint[-6:]}{len(constraint)}" {link}>{inside}</TIER>\n'
        )
    types = "".join(
        f'<LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="x{x[-6:]}{len(x)}" {x and f"CONSTRAINTS={x!r}"}/>'
        for x in ("", ONE, PARTS, TIMED)
    )
    return (
        '<ANNOTATION_DOCUMENT AUTHOR="" DATE="2020-01-01T00:00:00Z" VERSION="3.0"><HEADER/>'
        f"<TIME_ORDER>{''.join(slots)}</TIME_ORDER>\n{''.join(body)}{types}</ANNOTATION_DOCUMENT>"
    )


def interlinear(ref, words, morphemes, tags, kind=PARTS):
    return [
        (ref, None, "", "one|two"),
        (words, ref, kind, "dogs ran|cats"),
        (morphemes, words, kind, "dog -s|run|cat -s"),
        (tags, morphemes, ONE, "n|sfx|v|n|sfx"),
    ]


def tiers(path):
    return {
        x.get("TIER_ID"): x.xpath(".//ANNOTATION_VALUE/text()")
        for x in etree.parse(path).iter("TIER")
    }


@pytest.mark.parametrize(
    "layout",
    [
        interlinear("ref@A", "tx@A", "mb@A", "ps@A"),
        interlinear("ref@A", "tx@A", "mb@A", "ps@A", TIMED),
        interlinear("A_phrase-segnum-en", "A_word-txt-pos", "A_morph-txt-pos", "A_morph-msa-en"),
        interlinear("Transcription", "Words", "Morphemes", "Part of Speech"),
        interlinear("Satz", "Einheit", "Teil", "POS"),
    ],
)
def test_usual_layouts_need_no_option(write, layout):
    path = write("a.eaf", eaf(*layout, (f"gloss {layout[1][0]}", layout[1][0], ONE, "a|b|c")))
    assert flat(read(path)) == "dogs/n ran/v | cats/n"
    assert flat(read(path, unit="morpheme")) == "dog/n -s/sfx run/v | cat/n -s/sfx"


def test_order_follows_the_links_and_the_clock(write):
    other = [
        ("ref@B", None, "", "b1"),
        ("word@B", "ref@B", PARTS, "oh no"),
        ("pos@B", "word@B", ONE, "i|?"),
    ]
    path = write(
        "a.eaf", eaf(*interlinear("ref@A", "tx@A", "mb@A", "ps@A"), *other, backwards=True)
    )
    assert flat(read(path)) == "dogs/n ran/v | oh/i no/_ | cats/n"
    assert corpus.read(path, Reading()).columns[PLACE].tolist()[2::2] == [
        "b1, B, 00:00:00.004",
        "two, A, 00:00:01.000",
    ]


def test_tiers_that_only_share_times(write):
    layout = [
        ("sentence", None, "", "a b"),
        ("words", None, "", "a|b|c"),
        ("pos", None, "", "n||v"),
    ]
    assert flat(read(write("a.eaf", eaf(*layout)))) == "a/n | b/_ c/v"


def test_competing_analyses_are_ambiguous(write):
    layout = [
        ("orth", None, "", "saw dogs"),
        ("word", "orth", PARTS, "saw dogs"),
        ("lemma", "word", PARTS, "see saw|dog"),
        ("pos", "lemma", PARTS, "V|N V|N N"),
    ]
    columns = corpus.read(write("a.eaf", eaf(*layout)), Reading()).columns
    found = [columns[name].tolist() for name in ("tag", CHOICES, "lemma")]
    assert found == [["_", "N"], [f"N{OR}V", "_"], ["_", "dog"]]


def test_a_real_choice_is_put_to_the_user(cli, write, model):
    path = write("a.eaf", eaf(("Ana", None, "", "the dog"), ("Ben", None, "", "a cat")))
    message = cli("tag", model, path, fails=True).err
    assert "--tier text=NAME" in message and "Ana ('the dog'); Ben ('a cat')" in message
    assert flat(read(path, tier="text=Ana, ben")) == "the/_ dog/_ | a/_ cat/_"
    assert "ROLE=NAME" in cli("info", path, "--tier", "Ana", fails=True).err
    words = [("tx", None, "", "a"), ("word", "tx", PARTS, "a")]
    path = write("b.eaf", eaf(*words, ("pos-en", "word", ONE, "n"), ("pos-ru", "word", ONE, "с")))
    assert "pos-en ('n'); pos-ru ('с')" in cli("info", path, fails=True).err
    assert flat(read(path, tier="tag=pos-ru")) == "a/с"
    assert "pos-simtag" in cli("tag", model, path).out
    path = write("c.eaf", eaf(*words, ("Klasse", "word", ONE, "z")))
    message = cli("train", path, "-o", path.with_suffix(".model"), fails=True).err
    assert "--tier tag=NAME" in message and "Klasse ('z')" in message


def test_utterances_without_words_get_a_word_tier(tagger, write, tmp_path):
    layout = [
        ("tx@A ", None, "", "The dog|Salt &amp; fish."),
        ("word@A", "tx@A ", PARTS, "The dog|"),
    ]
    once, twice = tmp_path / "1.eaf", tmp_path / "2.eaf"
    tagger.tag_files(write("a.eaf", eaf(*layout)), once)
    tagger.tag_files(once, twice)
    found = tiers(once)
    assert found["word-simtag@A "] == ["The", "dog", "Salt", "&", "fish", "."]
    assert [name for name in found if "pos" in name] == ["pos-simtag@A "]
    assert etree.parse(once).xpath("//TIER[@TIER_ID='word-simtag@A ']/@PARENT_REF") == ["tx@A "]
    assert twice.read_bytes() == once.read_bytes()
    assert flat(read(once)) == "The/_ dog/_ | Salt/_ &/_ fish/_ ./_"


def test_a_changed_guess_counts_at_once_and_the_others_once_approved(tagger, write, tmp_path):
    tagger.tag_files(VISIT, tmp_path / "1.eaf")
    corrected = (tmp_path / "1.eaf").read_text().replace(">PUNCT<", ">mine<", 1)
    tagger.tag_files(write("2.eaf", corrected), tmp_path / "3.eaf")
    tagger.tag_files(tmp_path / "3.eaf", tmp_path / "4.eaf")
    found = tiers(tmp_path / "4.eaf")
    assert found.keys() == tiers(tmp_path / "1.eaf").keys()
    assert "mine" in found["pos-simtag@A"] and found == tiers(tmp_path / "3.eaf")
    for name in "2.eaf", "4.eaf":
        assert [x for x in chain(*read(tmp_path / name)) if x[1] != "_"] == [(".", "mine")]
    assert "./mine" in flat(read(tmp_path / "4.eaf", tier="tag=pos-simtag"))
    approved = read(write("5.eaf", corrected.replace("pos-simtag@A", "pos@A")))
    assert approved[0][-1] == (".", "mine") and approved[1][-1] == (".", "_")


def test_morphemes_are_tagged_in_place(tagger, write, tmp_path):
    path = write("a.eaf", eaf(*interlinear("ref@A", "tx@A", "mb@A", "ps@A", TIMED)))
    tagger.tag_files(path, tmp_path / "b.eaf", unit="morpheme", keep=True)
    tier = etree.parse(tmp_path / "b.eaf").find("TIER[@TIER_ID='pos-simtag@A']")
    assert tier.get("PARENT_REF") == "mb@A"
    assert tiers(tmp_path / "b.eaf")["pos-simtag@A"] == ["n", "sfx", "v", "n", "sfx"]


@needs_shared
@pytest.mark.parametrize("name", ["komi-words.eaf", "komi-tagged.eaf", "utterances.eaf", VISIT])
def test_the_schema_holds_and_pympi_agrees(tagger, tmp_path, name):
    path, once, twice = SAMPLES / name, tmp_path / "1.eaf", tmp_path / "2.eaf"
    options = {"tier": "text=intervals"} if name == "utterances.eaf" else {}
    count = tagger.tag_files(path, once, **options)
    tagger.tag_files(once, twice, **options)
    assert twice.read_bytes() == once.read_bytes()
    assert read(once, **options) == read(path, **options)
    etree.XMLSchema(etree.parse(SAMPLES / "EAFv3.0.xsd")).assertValid(etree.parse(once))
    old, new = pympi.Eaf(path), pympi.Eaf(once)
    assert all(new.tiers[tier] == old.tiers[tier] for tier in old.tiers)
    ids = [int(x[1:]) for x in etree.parse(once).xpath("//@ANNOTATION_ID")]
    assert len({*ids}) == len(ids) and int(dict(new.properties)["lastUsedAnnotationId"]) == max(ids)
    values = {id: own[1] for tier in new.tiers.values() for id, own in tier[1].items()}
    guesses = (
        own for id, tier in new.tiers.items() if "pos-simtag" in id for own in tier[1].values()
    )
    theirs = sorted((values[parent], tag) for parent, tag, *_ in guesses)
    given = list(chain(*read(path, **options)))
    assert sorted(form for form, _ in theirs) == sorted(form for form, _ in given)
    assert len(theirs) == count and not Counter(x for x in given if x[1] != "_") - Counter(theirs)
