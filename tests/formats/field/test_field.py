"""FLEx, dictionaries, and what holds for all field formats."""

import json
import random
import re
import shlex
import shutil

import pytest
from conftest import INPUTS, ROOT, SAMPLES, flat, needs_shared, read
from lxml import etree

from simtag import SimtagError
from simtag.formats import corpus, wordlist
from simtag.formats.columns import CHOICES, OR, PLACE
from simtag.formats.reading import Reading

EXAMPLES = ROOT / "examples" / "field"
GUESS = re.compile(rb'\s*<item type="\w+" lang="\w+" analysisStatus="guessByStat\w+">[^<]*</item>')
NOTE = re.compile(rb'\s*<item type="note" lang="\w+">simtag guesses: [^<]*</item>')


def item(type, text, more='lang="en"'):
    return f'<item type="{type}" {more}>{text}</item>'


def word(form, *inside):
    return f"<word>{item('txt', form, 'lang=' + repr('xx'))}{''.join(inside)}</word>"


def morphemes(*morphs, status=""):
    parts = (
        f'<morph type="{type}">{item("txt", form, "lang=" + repr("xx"))}{tag and item("msa", tag)}</morph>'
        for type, form, tag in morphs
    )
    return f"<morphemes {status}>{''.join(parts)}</morphemes>"


def phrase(*words):
    return f"<phrase>{item('segnum', 1)}<words>{''.join(words)}</words></phrase>"


def flex(*phrases):
    body = "\n".join(phrases)
    return (
        f"<document><interlinear-text>{item('title', 'Dogs')}<paragraphs><paragraph><phrases>\n"
        f"{body}</phrases></paragraph></paragraphs></interlinear-text></document>"
    )


STOP = f"<word>{item('punct', '.')}</word>"
ANALYSED = flex(
    phrase(
        word(
            "undogs",
            morphemes(("prefix", "un", "adj"), ("root", "dog", "n"), ("suffix", "-s", "n:Any")),
        ),
        word("ran", morphemes(("stem", "run", "v")), item("pos", "vi")),
        word("tsu", morphemes(("clitic", "tsu", "prt"))),
        word("blackbird", morphemes(("root", "black", "adj"), ("root", "bird", "n"))),
        word("ons", morphemes(("root", "on", "&lt;Not Sure&gt;"), ("suffix", "-s", "n:Any"))),
        word("far", morphemes(("root", "far", "adv"), status='analysisStatus="guess"')),
        word("so", morphemes(("root", "so", "")), item("pos", "")),
        STOP,
    )
)


def entries(path, **options):
    batch = wordlist.read_word_lists(path, Reading.of(options))
    pairs = zip(batch.words.tolist(), batch.columns["tag"].tolist(), strict=True)
    return sorted("/".join(pair) for pair in pairs)


def test_flextext_counts_only_approved_analyses(write):
    statuses = [
        "",
        *(f'analysisStatus="{x}"' for x in ("humanApproved", "guess", "guessByHumanApproved")),
    ]
    forms = zip(["a", "b&amp;", "c", "<![CDATA[<d>]]>"], statuses, strict=True)
    words = phrase(*(word(form, item("pos", "n", status)) for form, status in forms), STOP)
    assert flat(read(write("a.flextext", flex(words, words)))) == " | ".join(
        ["a/n b&/n c/_ <d>/_ ./PUNCT"] * 2
    )
    with pytest.raises(SimtagError, match="line 3: this is not whole XML"):
        read(write("b.flextext", flex(words, words)[:-30]))


def test_runs_and_writing_systems():
    assert flat(read(INPUTS / "faults" / "runs.flextext")) == "dog/n awai/v ./PUNCT"
    two = INPUTS / "faults" / "two-writing-systems.flextext"
    assert flat(read(two)) == "dom/сущ kot/сущ"
    assert flat(read(two, tier=["word=ru", "tag=en"])) == "дом/n"


def test_a_word_takes_the_category_of_its_stem(write):
    path = write("a.xml", ANALYSED)
    assert flat(read(path)) == "undogs/n ran/vi tsu/prt blackbird/_ ons/_ far/_ so/_ ./PUNCT"
    batch = corpus.read(path, Reading())
    assert batch.columns[CHOICES].tolist()[2:5] == ["_", f"adj{OR}n", "_"]
    assert batch.columns[PLACE].at(0) == "Dogs, 1"
    assert flat(read(path, unit="morpheme")) == (
        "un/adj dog/n -s/n:Any run/v tsu/prt black/adj bird/n on/_ -s/n:Any far/_ so/_ ./PUNCT"
    )


@pytest.mark.parametrize(("unit", "added"), [("word", 4), ("morpheme", 3)])
def test_guesses_as_items_are_not_learned(tagger, write, tmp_path, unit, added):
    path, once, twice = write("a.flextext", ANALYSED), tmp_path / "1.xml", tmp_path / "2.xml"
    tagger.tag_files(path, once, unit=unit, to="flextext-items")
    tagger.tag_files(once, twice, unit=unit, to="flextext-items")
    rest, count = GUESS.subn(b"", once.read_bytes())
    empty = item("pos", "") if unit == "word" else item("msa", "&lt;Not Sure&gt;")
    assert (rest.decode(), count) == (ANALYSED.replace(empty, ""), added)
    assert twice.read_bytes() == once.read_bytes()
    assert read(once, unit=unit) == read(path, unit=unit)


def test_a_copy_for_flex_gains_only_notes(tagger, write, tmp_path):
    def tagged(text):
        tagger.tag_files(write("a.flextext", text), tmp_path / "b.flextext", force=True)
        return (tmp_path / "b.flextext").read_text()

    once = tagged(ANALYSED)
    assert NOTE.sub(b"", once.encode()).decode() == ANALYSED and tagged(once) == once
    guessed = dict(re.findall(r"(\w+) = (\w+)", once))
    assert list(guessed) == ["blackbird", "ons", "far", "so"] and guessed["blackbird"] in "adj n"
    edited = once.replace("far = ", "far (ask Ana) = ")
    assert "ask Ana" in tagged(edited) and tagged(edited).count("simtag guesses") == 2


@pytest.mark.parametrize("words", ["", "<words/>", "<words>\n</words>"])
def test_a_phrase_without_words_gets_them(tagger, write, tmp_path, words):
    bare = f"<phrase>{item('txt', 'The dog &amp; I ran.')}{words}{item('gls', 'x')}</phrase>"
    tagger.tag_files(write("a.flextext", flex(bare)), tmp_path / "b.flextext", to="flextext-items")
    tree = etree.parse(tmp_path / "b.flextext")
    assert [child.tag for child in tree.find(".//phrase")] == ["item", "words", "item"]
    assert tree.xpath("//word/item[@type='pos']/text()")[:2] == ["DET", "NOUN"]
    assert flat(read(tmp_path / "b.flextext")) == "The/_ dog/_ &/_ I/_ ran/_ ./_"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "iso-8859-1"])
def test_xml_in_any_encoding_and_with_entities(write, encoding):
    head = f'<?xml version="1.0" encoding="{encoding.removesuffix("-sig")}"?>\r\n<!-- <word> -->'
    for doctype, form in (
        ("", "caf&#233;"),
        ("", "café"),
        ('<!DOCTYPE d [<!ENTITY e "é">]>', "caf&e;"),
    ):
        text = head + doctype + flex(phrase(word(form, item("pos", "n", "lang='a>b'"))))
        assert flat(read(write("a.flextext", text.encode(encoding)))) == "café/n"


@pytest.mark.parametrize("name", ["a.flextext", "a.eaf", "a.lift"])
def test_hostile_entities_are_refused(cli, write, name):
    secret = write("secret.txt", "hidden")
    growing = "".join(f'<!ENTITY e{i + 1} "{f"&e{i};" * 10}">' for i in range(9))
    for entities in (f'<!ENTITY e0 "x">{growing}', f'<!ENTITY e9 SYSTEM "{secret.as_uri()}">'):
        outcome = cli("info", write(name, f"<!DOCTYPE d [{entities}]><d>&e9;</d>"), fails=True)
        assert "entit" in outcome.err.lower().partition(name)[2] and outcome.err.count("\n") == 1


def test_lift_has_variants_and_senses(write):
    def form(text, lang="xx"):
        return f'<form lang="{lang}"><text>{text}</text></form>'

    def info(tag):
        return f'<grammatical-info value="{tag}"/>'

    lift = f"""<lift version="0.13">
    <entry id="bank_1"><lexical-unit>{form("ba<span>n</span>k")}{form("a.wav", "xx-Zxxx-x-audio")}</lexical-unit>
      <variant>{form("banque")}<pronunciation>{form("bãk")}</pronunciation></variant>
      <sense>{info("Noun")}<subsense>{info("Verb &amp; more")}</subsense>
        <example>{form("a bank")}</example><reversal>{info("Other")}</reversal></sense></entry>
    <entry id="v"><lexical-unit>{form("banc")}</lexical-unit>
      <relation type="_component-lexeme" ref="bank_1"><trait name="variant-type" value="Free"/></relation></entry>
    <entry id="s"><lexical-unit>{form("-s")}</lexical-unit><trait name="morph-type" value="suffix"/>
      <sense>{info("Noun")}</sense></entry>
    <entry dateDeleted="2020"><lexical-unit>{form("gone")}</lexical-unit><sense>{info("Noun")}</sense></entry>
    </lift>"""
    words = [f"{x}/{tag}" for x in ("banc", "bank", "banque") for tag in ("Noun", "Verb & more")]
    assert entries(write("a.lift", lift)) == words
    assert entries(write("a.xml", lift), unit="morpheme") == ["-s/Noun", *words]


MDF = (
    "\\lx bank\n\\va banque; bancke\n\\ps n\n\\sn 1\n\\de a long\ndefinition\n\\sn 2\n\\ps v\n"
    "\\se bank on\n\\ps phrasal verb\n\n\\lx banc\n\\mn bank2\n\n\\lx odd\n\\ps ???\n"
)


def test_toolbox_dictionary_has_variants_subentries_and_senses(cli, write):
    words = [f"{x}/{tag}" for x in ("banc", "bancke", "bank", "banque") for tag in "nv"]
    expected = sorted([*words, "bank on/phrasal verb"])
    assert entries(write("a.txt", MDF), marker="tag=p") == expected
    own = "\ufeff\\_sh v3.0  400  Lexicon\r\n\r\n" + MDF.replace("\\lx", "\\w").replace(
        "\\ps", "\\wc"
    )
    assert entries(write("b.db", own), marker="tag=\\wc") == expected
    assert "--marker tag=NAME" in cli("info", write("b.db", own), fails=True).err
    assert "--lexicon" in cli("train", write("a.txt", MDF), "-o", "x.model", fails=True).err


@pytest.mark.parametrize(
    ("page", "output", "holds"),
    [
        ("field.md", "tagged/visit.eaf", 'TIER_ID="pos-simtag@B"'),
        ("gloss-tutorial.md", "guessed-again.txt", "\\ge_simtag children 3PL- PST- read book"),
    ],
)
def test_the_tutorial_runs(cli, tmp_path, monkeypatch, page, output, holds):
    tutorial = (ROOT / "docs" / page).read_text("utf-8").partition("\n## ELAN")[0]
    shutil.copytree(EXAMPLES, tmp_path / "field")
    monkeypatch.chdir(tmp_path / "field")
    steps = re.findall(r"^\$ simtag (.*)\n((?:[^$`\n].*\n)*)", tutorial, re.MULTILINE)
    assert len(steps) >= 5
    for command, shown in steps:
        printed = [line.split() for line in cli(*shlex.split(command)).out.splitlines()]
        assert all(line.split() in printed for line in shown.splitlines() if line != "...")
    assert holds in (tmp_path / "field" / output).read_text("utf-8")


def mutated(data, chance):
    pieces = re.findall(rb"[\w.-]+|\s+|[^\w\s]", data)
    lines = data.splitlines(keepends=True)
    values = re.split(rb'(?<==")([^"]*)|(?<=>)([^<]*)', data)
    parts = chance.choice([pieces, lines, [x for x in values if x is not None]])
    for _ in range(chance.randint(1, 4)):
        at = chance.randrange(len(parts))
        parts[at] = chance.choice([b"", chance.choice(parts), parts[at] * 2, b" ", "é-".encode()])
    return b"".join(parts)


def fuzz(tagger, samples, folder, rounds, seed=0):
    """Any damage gives a message of one line, or a copy that reads as the input does."""
    chance, output = random.Random(seed), None
    for _ in range(rounds):
        name, data = chance.choice(samples)
        path, unit = folder / name, chance.choice(["word", "morpheme"])
        path.write_bytes(mutated(data, chance))
        options = {"unit": unit, "format": "toolbox" if name.endswith(".txt") else None}
        try:
            if name.endswith((".lift", ".db")):
                assert entries(path)
                continue
            before, output = read(path, **options), folder / f"tagged-{name}"
            tagger.tag_files(path, output, force=True, **options)
        except SimtagError as error:
            assert "\n" not in str(error) and name in str(error)
        else:
            assert read(output, **options) == before
    assert output


def test_damaged_files_give_a_result_or_a_message(tagger, tmp_path):
    names = ("texts/market.txt", "recordings/visit.eaf", "dictionary.lift")
    samples = [(x.rpartition("/")[2], (EXAMPLES / x).read_bytes()) for x in names]
    tagger.tag_files(EXAMPLES / names[1], tmp_path / "words.eaf")
    samples.append(("b.eaf", (tmp_path / "words.eaf").read_bytes().replace(b"-simtag", b"")))
    fuzz(
        tagger, [*samples, ("a.flextext", ANALYSED.encode()), ("a.db", MDF.encode())], tmp_path, 250
    )


@needs_shared
@pytest.mark.parametrize(
    ("name", "facts"),
    [
        (
            "apalai.flextext",
            {
                "texts": 2,
                "words without punctuation": 311,
                "with their own tag": 257,
                "morphemes": 533,
            },
        ),
        ("aingae-flex.xml", {"words without punctuation": 74, "tagged by their stem": 74}),
        ("apalai.lift", {"entries": 136}),
        ("rotokas.dic", {"entries": 889}),
        ("rotokas", {"texts": 15, "sentences": 577}),
        ("khasi-text.txt", {"sentences": 1, "words without punctuation": 51}),
        ("komi-words.eaf", {"words": 279, "speakers": "S1, S2", "word tier": "word"}),
        ("komi-tagged.eaf", {"words": 279, "tag tier": "pos", "ambiguous words": 53}),
    ],
)
def test_info_on_real_files(cli, name, facts):
    assert facts.items() <= json.loads(cli("info", SAMPLES / name, "--json").out).items()


@needs_shared
@pytest.mark.parametrize("name", ["apalai.flextext", "aingae-flex.xml"])
def test_real_flex_files_keep_every_byte(tagger, tmp_path, name):
    tagger.tag_files(SAMPLES / name, tmp_path / name)
    assert NOTE.sub(b"", (tmp_path / name).read_bytes()) == (SAMPLES / name).read_bytes()
    tagger.tag_files(SAMPLES / name, tmp_path / name, to="flextext-items")
    assert GUESS.sub(b"", (tmp_path / name).read_bytes()) == (SAMPLES / name).read_bytes()
    assert read(tmp_path / name) == read(SAMPLES / name)
