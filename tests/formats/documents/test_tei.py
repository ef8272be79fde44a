"""TEI and other XML: read as text, tagged in place, and read back."""

import random
import re

import pytest
from conftest import SAMPLES, flat, needs_shared, read
from lxml import etree
from test_documents import batch_of, shown

from simtag.formats import inputs
from simtag.formats.documents import tei
from simtag.formats.documents.tei import stretches
from simtag.formats.reading import Reading, Writing
from simtag.system import files
from simtag.text.strings import Strings

ADDED = re.compile(r'<(?:\w+:)?(?:w|pc) [^>]*resp="simtag:[^>]*>|</(?:\w+:)?(?:w|pc)>')


def document(body, title="Goats", more=""):
    header = (
        f"<teiHeader><fileDesc><titleStmt><title>{title}</title></titleStmt></fileDesc></teiHeader>"
    )
    return f'<TEI xmlns="http://www.tei-c.org/ns/1.0"{more}>{header}<text><body>{body}</body></text></TEI>'


def tagged(path, **guesses):
    """The copy in which each word's tag is the word in capitals, unless `guesses` say otherwise."""
    batches = [job() for job in inputs.open_one(str(path), Reading(output=Writing())).jobs]
    results = [
        (
            x,
            {"tag": x.words.map(str.upper)}
            | {k: Strings.repeat(v, len(x)) for k, v in guesses.items()},
        )
        for x in batches
    ]
    copy = path.with_name("copy-" + path.name)
    with copy.open("wb") as stream:
        tei.TEI.write(results, stream, Writing())
    return copy


def body_of(path):
    return re.sub(r' resp="simtag:[^"]*"', "", re.search("(?s)<p>(.*)</p>", path.read_text())[1])


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("<head>One</head><p><hi>G</hi>oats\n ran<note>A <hi>note</hi>.</note> home.</p>", "One ¶ Goats ran home . ¶ A note ."),
        ("<p>a<choice>\n<sic>x</sic>\n<corr>b</corr>\n</choice> <choice><abbr>x</abbr><expan>c</expan></choice></p>", "ab c"),
        ("<p><app><rdg>x</rdg><lem>a</lem></app> <app><rdg>b</rdg><rdg>x</rdg></app> c<subst> <del>x</del> <add>d</add> </subst></p>", "a b cd"),
        ('<p>go-\n<lb break="no"/>\n ats<lb/>ra¬<lb/>n ho&#173;<lb/>me we<pb/>ll-<lb/>fed</p>', "goats ran home well-fed"),
        ('<p>go <fw>12</fw>\n<pb break="no"/><lb/>ats<ref target="#n1">1</ref> at <ref target="#p2">2</ref></p>', "goats at 2"),
        ("<lg><l>We ran</l><l>home.</l></lg><lg><l>So</l></lg>", "We ran home . ¶ So"),
        ("<sp><speaker>Ann</speaker><p>We <stage>Runs</stage>ran</p></sp>", "Ann ¶ We ran ¶ Runs"),
        ("<p><s>No. Yes</s><s>so</s></p><figure><figDesc>x</figDesc></figure>", "No . Yes | so"),
        ('<p>We<hi rend="sup">1</hi><note><label>1</label> So</note> <hi>a</hi><note/></p>', "We a ¶ So"),
        ("<p><name>Ann</name> <date>ran</date></p>", "Ann ran"),
        ("<p><w>New\n York</w><w>s</w>, we <w>\n<m>r</m>\n<m>an</m>\n</w></p>", "New York s , we ran"),
    ],
    ids=range(11),
)  # fmt: skip
def test_the_reading_text(write, body, expected):
    assert shown(write("a.xml", document(body))) == expected


def test_documents_and_paragraphs(write):
    texts = document('<p xml:id="p1">We</p>', "A", ' xml:id="a"') + document(
        '<u who="#ann">ran</u>', "B"
    )
    corpus = f"<teiCorpus><teiHeader><titleStmt><title>All</title></titleStmt></teiHeader>{texts}</teiCorpus>"
    outline = batch_of(write("a.xml", corpus)).outline
    assert outline.documents == {0: {"id": "a", "title": "A"}, 1: {"title": "B"}}
    assert outline.about == {0: {"id": "p1"}, 1: {"speaker": "ann"}}


def test_other_xml(write):
    text = '<all><doc id="1" year="1890"><meta><title>A</title></meta><name>One</name><story>G<x>oats</x> ran</story></doc><doc id="2">So</doc></all>'
    path = write("a.xml", text)
    assert shown(path) == "One ¶ Goats ran ¶ So"
    assert batch_of(path).outline.documents == {
        0: {"id": "1", "year": "1890", "title": "A"},
        2: {"id": "2"},
    }
    assert shown(tagged(path)) == shown(path)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a &amp; b.", '<w pos="A">a</w> <pc pos="&amp;">&amp;</pc> <w pos="B">b</w><pc pos=".">.</pc>'),
        ("<hi>a</hi> <hi>b</hi>c", '<hi><w pos="A">a</w></hi> <w pos="BC"><hi>b</hi>c</w>'),
        ('a-<lb break="no"/>b <g>c</g>', '<w pos="AB">a-<lb break="no"/>b</w> <w pos="C"><g>c</g></w>'),
        ("<hi>a b</hi>c", '<hi><w pos="A">a</w> <w pos="BC" part="I">b</w></hi><w pos="BC" part="F">c</w>'),
        ("<name>a</name>b", '<name><w pos="AB" part="I">a</w></name><w pos="AB" part="F">b</w>'),
        ("<w n='1'>a</w> b <w pos=''>c</w>", '<w n=\'1\' pos="A">a</w> <w pos="B">b</w> <w pos=\'C\'>c</w>'),
    ],
    ids=range(6),
)  # fmt: skip
def test_tagging_in_place(write, text, expected):
    assert body_of(tagged(write("a.xml", document(f"<p>{text}</p>")))) == expected


def test_prefixes_entities_and_encodings(write):
    text = '<?xml version="1.0" encoding="ISO-8859-1"?>\r\n<!DOCTYPE t:TEI SYSTEM "tei.dtd" [<!ENTITY a "å"><!-- it\'s > --><!ENTITY two "x y">]><t:TEI xmlns:t="t"><t:p>bl&a;b&aelig;r på &two;</t:p></t:TEI>'
    copy = tagged(write("a.xml", text.encode("latin-1")))
    assert shown(copy) == "blåbær på x y"
    assert '<t:w pos="BLÅBÆR"' in copy.read_text()
    assert ADDED.sub("", copy.read_bytes().decode()) == text.replace("ISO-8859-1", "UTF-8")


def test_guesses_are_renewed_and_a_persons_work_stays(write):
    path = write(
        "a.xml",
        document('<p>a b c <w pos="N" resp="#ann">d</w> <w lemma="own" resp="#ann">e</w></p>'),
    )
    copy = tagged(path, tag="X", lemma="x")
    assert flat(read(copy)) == "a/_ b/_ c/_ d/N e/_"
    text = copy.read_text().replace('pos="X"', 'pos="V"', 1)  # One is corrected, one approved.
    text = re.sub(r' resp="[^"]*">b<', ">b<", text)
    assert flat(read(write("b.xml", text))) == "a/V b/X c/_ d/N e/_"
    again = tagged(write("b.xml", text), tag="Y", lemma="y")
    assert flat(read(again)) == "a/V b/X c/_ d/N e/_"
    words = [
        (x.get("pos"), x.get("lemma"), x.get("resp", "")[:4])
        for x in etree.parse(again).iter("{*}w")
    ]
    assert words == [
        ("V", "x", "simt"),
        ("X", "x", ""),
        ("Y", "y", "simt"),
        ("N", None, "#ann"),
        ("Y", "own", "#ann"),
    ]


@pytest.mark.parametrize(
    "words",
    [
        '<w pos="N" lemma="goat">Goats</w><pc pos="P">.</pc>',
        '<w msd="UPosTag=N|Number=Plur">Goats</w><pc msd="UPosTag=P">.</pc>',
        '<w type="N">Goats </w><c type="P">.</c>',
        '<w ana="#N\n" resp="#a\n #b">Goats</w><pc ana="#P">.</pc>',
    ],
)
def test_others_annotation(write, words):
    path = write("a.xml", document(f"<p><s>{words}</s><s>{words}</s></p>"))
    assert flat(read(path)) == flat(read(tagged(path))) == "Goats/N ./P | Goats/N ./P"


def random_text(chance, depth=0):
    def inner():
        return random_text(chance, depth + 1)

    plain = [
        "go",
        "ŋa",
        " ",
        " ",
        "\n",
        ". ",
        "-",
        "&amp;",
        "&#233;",
        "\xad",
        "<!-- > -->",
        "<?a b?>",
    ]
    plain += [
        "<lb/>",
        '<lb break="no"/>',
        "<pb n='>'/>",
        "<![CDATA[a <b]]>",
        "<hi></hi>",
        "<g>x</g>",
    ]
    nested = ["<hi>{}</hi>", "<name>{}</name>", "<note>{}</note>", "<del>{}</del>"]
    nested += [
        "<choice><sic>x</sic><corr>{}</corr></choice>",
        "<note><p>{}</p></note>",
        "<s>{}</s>",
    ]
    return "".join(
        chance.choice(nested).format(inner())
        if depth < 3 and chance.random() < 0.25
        else chance.choice(plain)
        for _ in range(chance.randrange(9))
    )


@pytest.mark.parametrize("seed", range(40))
def test_random_markup_survives(write, monkeypatch, seed):
    chance = random.Random(seed)
    text = document("".join(f"<div><p>so {random_text(chance)}</p></div>\n" for _ in range(12)))
    path = write("a.xml", text)
    copy = tagged(path).read_bytes()
    words = batch_of(path).words.tolist()
    assert batch_of(write("b.xml", copy)).words.tolist() == words
    assert tagged(write("b.xml", copy)).read_bytes() == copy
    root = etree.fromstring(copy)
    assert not root.xpath("//*[@pos]//*[@pos]")
    assert len(root.xpath("//*[@pos and not(@part='M' or @part='F')]")) == len(words)
    etree.strip_tags(root, "{*}w", "{*}pc")
    assert etree.tostring(root, method="c14n") == etree.tostring(
        etree.fromstring(text), method="c14n"
    )
    if "CDATA" not in text:
        assert ADDED.sub("", copy.decode()) == text
    whole = shown(path), batch_of(path).outline.documents
    monkeypatch.setattr(stretches, "LOOK_AHEAD", 2000)
    monkeypatch.setattr(files, "BLOCK_BYTES", 150 + seed)
    assert (shown(path), batch_of(path).outline.documents) == whole
    assert tagged(path).read_bytes() == copy


def test_commands(cli, model, write, tmp_path):
    path, copy = write("a.xml", document("<p>The goats ran home.</p>")), tmp_path / "b.xml"
    cli("tag", model, path, "-o", copy)
    assert cli("tag", model, path).out == cli("tag", model, copy).out == copy.read_text()
    assert "goats\t_\tNOUN" in cli("convert", copy, "--to", "conllu").out
    assert "guesses" in cli("train", copy, "-o", tmp_path / "model", fails=True).err


@needs_shared
def test_the_novel(write):
    original = (SAMPLES / "novel-tei.xml").read_bytes()
    path = write("a.xml", original)
    text = "".join(etree.fromstring(original).find("{*}text").itertext())
    assert "".join(batch_of(path).words.text().split()) == "".join(text.split())
    assert ADDED.sub("", tagged(path).read_bytes().decode()) == original.decode()
