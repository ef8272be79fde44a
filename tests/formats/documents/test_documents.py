"""Running text out of web pages, office files, scripture and wikis."""

import io
import json
import random
import zipfile
from html import escape

import pytest
from conftest import INPUTS, SAMPLES, needs_shared
from lxml import etree

from logdice import parallel
from simtag import SimtagError
from simtag.formats import inputs, office_zips, running_text
from simtag.formats.documents import web, wiki, wikitext
from simtag.formats.reading import Reading

WORD = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" xmlns:mc="mc"'
WRITER = 'xmlns:office="o" xmlns:text="t" xmlns:draw="d" xmlns:svg="s" xmlns:style="y"'


def batch_of(path, **options):
    return inputs.read_whole(path, Reading.of(options))


def shown(path, **options):
    """Words, with | between sentences and ¶ between paragraphs."""
    batch = batch_of(path, **options)
    return " ".join(
        ("¶ " if number in batch.outline.paragraphs else "| ") + " ".join(words)
        for number, words in enumerate(batch.split(batch.words.tolist()))
    )[2:]


def zipped(**parts):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return stream.getvalue()


def docx(body, **parts):
    main = f"<w:document {WORD}><w:body>{body}</w:body></w:document>"
    return zipped(**{"word/document.xml": main}, **parts)


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def field(kind):
    return f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>'


def odt(body, styles=""):
    content = f"<office:document-content {WRITER}><office:automatic-styles>{styles}</office:automatic-styles><office:body><office:text>{body}</office:text></office:body></office:document-content>"
    return zipped(**{"content.xml": content})


def page(title, text, space=0, more=""):
    return f"<page><title>{title}</title><ns>{space}</ns><id>7</id>{more}<revision><id>99</id><text>{escape(text)}</text></revision></page>"


def dump(*pages):
    names = '<namespace key="6">Faili</namespace><namespace key="14">Jamii</namespace>'
    return f'<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/"><siteinfo><namespaces>{names}</namespaces></siteinfo>{"".join(pages)}</mediawiki>'


def test_the_faults():
    path = INPUTS / "faults" / "page.html"
    assert shown(path) == "The goats ran home . ¶ We followed them & rested ."
    assert batch_of(path).outline.documents[0]["title"] == "Goats"
    path = INPUTS / "faults" / "wikiextractor"
    assert shown(path) == "The goats ran home . | We followed them . ¶ They ran to the river ."
    assert batch_of(path).outline.documents == {0: {"id": "1", "title": "x"}}


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<p><b>G</b>o<!-- no -->a&shy;ts\nr\xadan<p>home", "Goats ran ¶ home"),
        ("<ul><li>one<li>two</ul><table><tr><td>a<td>b</table>", "one ¶ two ¶ a ¶ b"),
        ("one<br>two<pre><code>a\nb</code></pre>", "one | two ¶ a | b"),
        ("<p>a</p></body></html><p>b</p>", "a ¶ b"),
        ("<head><title>no</title><main>yes", "yes"),
        ("<font>a " * 2100 + "<p>b", "a " * 2100 + "¶ b"),
        ('a<i hidden>no</i><p style="DISPLAY: none">no</p><svg><text>no</text></svg>', "a"),
        ("<noscript>no</noscript><select><option>no</select><ruby>ka<rt>no</rt></ruby>", "ka"),
        ('It<sup class="reference"><a href="#cite_note-1">[1]</a></sup> ran<a href="#x"><sup>2</sup></a>.', "It ran ."),
        ('<span class="verse" id="V1">1&#160;</span>In <span class="verse">the end</span>', "In the end"),
        ('We <span class="footnote">A note.</span>ran.<p>So.', "We ran . ¶ A note . ¶ So ."),
        ('See <a href="#top">page 2</a>, ma<sup>55</sup>', "See page 2 , ma55"),
        ("<p a\"b='c>'>caf&eacute; &lt;b&gt;", "café < b >"),
    ],
    ids=range(13),
)  # fmt: skip
def test_web_pages(write, markup, expected):
    assert shown(write("a.html", markup)) == expected


@pytest.mark.parametrize(
    ("head", "encoding", "options"),
    [
        ("", "utf-8", {}),
        ("", "utf-16", {}),
        ("", "cp1250", {"encoding": "cp1250"}),
        ("<meta charset=windows-1250>", "cp1250", {}),
        ("<meta charset=windows-1250>", "utf-8-sig", {}),
        ("<meta charset=windows-1250>", "utf-8", {"encoding": "utf-8"}),
        ('<META http-equiv="Content-Type" content="text/html; charset=ISO-8859-2">', "latin2", {}),
    ],
)
def test_a_page_names_its_encoding(write, head, encoding, options):
    assert shown(write("page", f"<html>{head}<p>kůň".encode(encoding)), **options) == "kůň"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (run("Go") + "\n " + run("ats &amp; e") + "<w:r><w:noBreakHyphen/><w:t>m</w:t><w:softHyphen/><w:t>ail</w:t><w:tab/><w:t>x</w:t><w:br/><w:t>y</w:t></w:r>", "Goats & e-mail x | y"),
        (f'<w:del><w:r><w:delText>no</w:delText></w:r></w:del><w:moveFrom>{run("no")}</w:moveFrom><w:ins>{run("a ")}</w:ins><w:moveTo>{run("b")}</w:moveTo>', "a b"),
        (run("a") + f'</w:p><w:p><w:pPr><w:rPr><w:del/></w:rPr></w:pPr>{run("b ")}</w:p><w:p>' + run("c"), "a ¶ b c"),
        (run("no", "<w:vanish/>") + run("a", '<w:vanish w:val="0"/>'), "a"),
        (field("begin") + "<w:r><w:instrText>IF</w:instrText></w:r>" + field("begin") + field("separate") + run("no") + field("end") + field("separate") + run("a") + field("end"), "a"),
        (run("a") + field("begin") + "<w:r><w:instrText>NOTEREF x</w:instrText></w:r>" + field("separate") + run("1") + field("end") + run(" b"), "a b"),
        (run("We ") + f'<w:r><mc:AlternateContent><mc:Choice><posOffset>95</posOffset><w:txbxContent><w:p>{run("Box")}</w:p></w:txbxContent></mc:Choice><mc:Fallback><w:p>{run("Box")}</w:p></mc:Fallback></mc:AlternateContent></w:r>' + run("ran"), "We ran ¶ Box"),
        (run("b") + '<w:r><w:sym w:char="0254"/></w:r><w:r><w:footnoteReference w:customMarkFollows="1" w:id="1"/><w:t>*</w:t></w:r>', "bɔ"),
    ],
    ids=range(8),
)  # fmt: skip
def test_word(write, body, expected):
    assert shown(write("a.docx", docx(f"<w:p>{body}</w:p>"))) == expected


def test_word_has_notes_and_a_title_but_no_page_headers(write):
    parts = {
        "word/footnotes.xml": f"<w:footnotes {WORD}><w:footnote><w:p>{run('Note')}</w:p></w:footnote></w:footnotes>",
        "word/header1.xml": f"<w:hdr {WORD}><w:p>{run('no')}</w:p></w:hdr>",
        "docProps/core.xml": "<core><title>A &amp; B</title></core>",
    }
    path = write("no-ending", docx(f"<w:p>{run('Text')}</w:p>", **parts))
    assert shown(path) == "Text ¶ Note"
    assert batch_of(path).outline.documents[0]["title"] == "A & B"


def test_libreoffice(write):
    body = """<text:tracked-changes><text:deletion><text:p>no</text:p></text:deletion></text:tracked-changes>
    <text:h><text:number>1.</text:number>Head</text:h>
    <text:p>W<text:span>e</text:span><text:note><text:note-citation>1</text:note-citation><text:note-body><text:p>Note</text:p></text:note-body></text:note><text:s/>r<text:soft-page-break/>an<office:annotation><text:p>no</text:p></office:annotation><draw:frame><svg:title>no</svg:title><draw:text-box><text:p>Box</text:p></draw:text-box></draw:frame><text:tab/>home<text:span text:style-name="T1">no</text:span><text:line-break/>So</text:p>"""
    styles = (
        '<style:style style:name="T1"><style:text-properties text:display="none"/></style:style>'
    )
    assert shown(write("a.odt", odt(body, styles))) == "Head ¶ We ran home | So ¶ Note ¶ Box"


SCRIPTURE = r"""\id MRK some edition
\usfm 3.0
\h Mark
\toc1 The long name
\rem no
\mt1 Good news
\c 1 \ca 2\ca*
\s1 A heading
\r (Luke 3:1)
\p
\v 1 \va 3\va* The \w goats|lemma="goat" strong="G1"\w*\f + \fr 1:1 \ft Or \fq sheep\fq*.\f* of
the \nd Lord\nd*s ran\x - \xo 1:1 \xt Gen 1:1\x*.
\v 2-3 \zaln-s |x-content="no"\*\wj \+w They|x-o="1"\+w*\wj*\zaln-e\* sang:
\q1 \qt-s |who="no"\*high~and
\q2 low\qt-e\* \fig A hill|src="no.png" ref="1:2"\fig*today. \ts\*
\c 2
\tr \tc1 One \tcr2 Two
"""


def test_scripture(write):
    path = write("41MRK.txt", SCRIPTURE.replace("\n", "\r\n"))
    assert shown(path) == (
        "Good news ¶ A heading ¶ The goats of the Lords ran . ¶ Or sheep . ¶ "
        "They sang : high and low today . ¶ A hill ¶ One ¶ Two"
    )
    outline = batch_of(path).outline
    assert outline.documents == {0: {"id": "MRK", "book": "MRK", "title": "Mark"}}
    assert outline.about[4] == {"book": "MRK", "chapter": "1", "verse": "2-3"}
    assert outline.about[6] == {"book": "MRK", "chapter": "2"}


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("'''Goat'''s ({{lang|x|{{{1}}}}}) [[run|ran]] [[home]]ward<ref name=a>no {{cite}}</ref><ref name=b/>.\nSo.", ["Goats ran homeward. So."]),
        ("[[Faili:A.jpg|thumb|200px|alt=no no|A [[big]] goat]]Text[[Jamii:No]][[en:No]][[Picha:b.png|left]]", ["Text", "A big goat"]),
        ("== Head ==\n* one\n* two\nthree\n\nfour<br>five __NOTOC__", ["Head", "one", "two", "three", "four", "five"]),
        ('{| class="no"\n|+ Title\n|-\n! a !! b\n|-\n| style="no" | c || colspan=2 {{yes}} d\n|}', ["Title", "a", "b", "c", "d"]),
        ("{{start}}\n|-\n| no\n|}\nText", ["Text"]),
        ("a<!-- [[no -->b <math>x}}</math><span style='no'>c [http://no.org d][http://no.org] &amp; <nowiki>[[e]]</nowiki>", ["ab c d & [[e]]"]),
        ("<gallery>\nNo.jpg|no\n</gallery>[[:Jamii:A|b]] 1 < 2", ["b 1 < 2"]),
    ],
    ids=range(7),
)  # fmt: skip
def test_wiki_markup(markup, expected):
    assert wikitext.paragraphs(markup, {"faili": 6, "jamii": 14}) == expected


def test_a_dump_gives_the_last_revision_of_articles(write):
    old = "<revision><text>no</text></revision>"
    pages = [page("Talk:A", "no", 1), page("B", "no", more='<redirect title="A"/>')]
    pages += [page("C", "#ELEKEZA [[A]]"), page("A", "Goats ran.[[Jamii:No]]", more=old)]
    path = write("a.xml", dump(*pages))
    assert shown(path) == "Goats ran ."
    assert batch_of(path).outline.documents == {0: {"id": "7", "title": "A"}}


def test_worker_processes_give_the_same_and_end(write, monkeypatch):
    path = write("a.xml", dump(*(page("A", f"Mbuzi [[a|ŋ{i}]].") for i in range(30))))
    expected, stopped, stop = shown(path), [], wiki._stop
    monkeypatch.setattr(wiki, "BLOCK_BYTES", 400)
    monkeypatch.setattr(parallel, "_limit", 2)
    monkeypatch.setattr(wiki, "_stop", lambda worker: stopped.append(stop(worker)))
    monkeypatch.setattr(wikitext, "paragraphs", None)
    assert shown(path) == expected
    assert stopped


def test_wikiextractor_in_both_forms(write):
    text = '<doc id="3" url="u?a=1&b" title="The "A" &amp; B">\nThe "A" &amp; B\n\nR&D ran.\nSo.\n</doc>\n'
    path = write("wiki_00", '<doc id="2" url="u" title="Empty">\nEmpty\n\n</doc>\n' + text)
    assert shown(path) == "R&D ran . ¶ So ."
    assert batch_of(path).outline.documents[0]["title"] == 'The "A" & B'
    path = write("wiki_01", json.dumps({"id": "3", "title": "A", "text": "R&D ran.\nSo."}) + "\n")
    assert shown(path) == "R&D ran . ¶ So ."
    assert batch_of(path).outline.documents[0]["title"] == "A"


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a", '<doc id="1" title="x">\n<s>\nWe\tPRON\nran\tVERB\n</s>\n</doc>\n', "vertical"),
        ("a", '<doc id="1" title="x">\nWe\nran\n</doc>\n', "vertical"),
        ("a.vert", '<doc id="1" title="x">\n<p>\nWe ran home.\n</p>\n</doc>\n', "vertical"),
        ("a.vert", '<doc id="1" title="x">\nWe ran home.\n</doc>\n', "vertical"),
        ("a.xml", '<?xml version="1.0"?>\n<text>\n<s>\nWe\tPRON\nran\tVERB\n</s>\n</text>\n', "vertical"),
        ("a.xml", "<text>\n<p>\nWe ran home.\n</p>\n</text>\n", "xml"),
        ("a", "<text><p>We ran home.</p></text>\n", "xml"),
        ("a", "<b>We</b> ran home.\n", "text"),
        ("a.xml", "<TEI>\n<text>\n<p>\nWe\n</p>\n<p>\nran\n</p>\n</text>\n</TEI>\n", "tei"),
        ("a.xml", '<?xml version="1.0"?>\n<html><p>We ran</p></html>', "html"),
        ("a.xml", "<document><interlinear-text></interlinear-text></document>", "flextext"),
        ("a.sfm", "\\id GEN\n\\c 1\n\\p\n\\v 1 We ran", "usfm"),
    ],
    ids=range(12),
)  # fmt: skip
def test_detection(write, name, content, expected):
    assert inputs.open_one(str(write(name, content)), Reading()).format.name == expected


LAUGHS = "".join(f'<!ENTITY e{i + 1} "{f"&e{i};" * 10}">' for i in range(9))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.xml", f'<!DOCTYPE a [<!ENTITY e0 "ha">{LAUGHS}]><a>&e9;</a>', "without bound"),
        ("a.xml", f'<!DOCTYPE mediawiki [<!ENTITY e0 "ha">{LAUGHS}]><mediawiki>&e9;</mediawiki>', "without bound"),
        ("a.xml", '<!DOCTYPE a [<!ENTITY e SYSTEM "secret.txt">]><a>&e;</a>', "points outside"),
        ("a.xml", "<TEI><text>\n<p>We ran", "line 2: this is not whole XML"),
        ("a.xml", dump(page("A", "We ran"))[:-20], "not whole XML"),
        ("a.docx", docx(run("a"))[:-30], "cut off or damaged"),
        ("a.docx", docx("<w:p/>" * 4_000_000), "times its size"),
        ("a.docx", zipped(other="a"), "no Word document"),
        ("a.odt", zipped(**{"content.xml": "?", "META-INF/manifest.xml": "<a><encryption-data/></a>"}), "password"),
        ("a.html", "<div>" * 3000, "nest past the limit"),
        ("a.html", "<p>kůň".encode("cp1250"), "encoding"),
    ],
    ids=range(11),
)  # fmt: skip
def test_refusals(write, name, content, message):
    write("secret.txt", "secret")
    with pytest.raises(SimtagError, match=f"{name}.*{message}"):
        batch_of(write(name, content))


def test_a_long_document_is_read_in_pieces(write, monkeypatch):
    path = write("a.docx", docx("".join(f"<w:p>{run(f'a {i}')}</w:p>" for i in range(50))))
    monkeypatch.setattr(running_text, "BLOCK_BYTES", 30)
    monkeypatch.setattr(office_zips, "BLOCK_BYTES", 70)
    assert len(list(inputs.open_one(str(path), Reading()).jobs)) > 5
    assert shown(path) == " ¶ ".join(f"a {i}" for i in range(50))


def test_a_long_page_is_cut_into_batches(write, monkeypatch):
    path = write("a.html", "<title>A</title>" + "".join(f"<p>a {i}" for i in range(50)))
    monkeypatch.setattr(web, "BLOCK_BYTES", 30)
    monkeypatch.setattr(running_text, "BLOCK_BYTES", 30)
    assert len(list(inputs.open_one(str(path), Reading()).jobs)) > 5
    assert shown(path) == " ¶ ".join(f"a {i}" for i in range(50))
    assert batch_of(path).outline.documents == {0: {"title": "A"}}


MUTATED = {
    "a.html": (INPUTS / "faults" / "page.html").read_text() + '<a href="#n"><sup>1</sup></a>',
    "a.usfm": SCRIPTURE,
    "wiki_00": (INPUTS / "faults" / "wikiextractor").read_text(),
    "a.docx": f"<w:p>{field('begin')}{run('a', '<w:vanish/>')}{field('end')}{run('we ran home ' * 30)}</w:p>",
    "a.odt": "<text:p>a<text:note><text:p>b</text:p></text:note><text:s/>we ran all the way home &amp; rested by the river</text:p>",
    "dump.xml": "== a ==\n{|\n| [[Faili:a|b c]] || {{d}}\n|}\n* <ref>e</ref> [http://f g] &#x41;",
    "a.xml": '<!DOCTYPE a [<!ENTITY e "b">]><a x="1"><w pos="N">&e;</w><![CDATA[c]]><!-- d --><lb/></a>',
}


@pytest.mark.parametrize("name", MUTATED)
def test_damage_gives_words_or_a_message(write, name):
    pack = {"a.docx": docx, "a.odt": odt, "dump.xml": lambda x: dump(page("A", x))}.get(name, str)
    chance, outcomes = random.Random(0), set()
    for _ in range(150):
        text = MUTATED[name]
        for _ in range(chance.randint(1, 3)):
            at, source = chance.randrange(len(text)), chance.randrange(len(text))
            text = (
                text[:at]
                + text[source : source + chance.randrange(9)]
                + text[at + chance.randrange(4) :]
            )
        try:
            outcomes.add(shown(write(name, pack(text))))
        except SimtagError as error:
            assert name in str(error)
    assert len(outcomes) > 1


@needs_shared
def test_samples():
    def letters(text):
        return "".join(text.split())

    for name, part, tags in (
        ("glossed.docx", "word/document.xml", "{*}t"),
        ("nkonya.odt", "content.xml", "{*}p"),
    ):
        root = etree.fromstring(zipfile.ZipFile(SAMPLES / name).read(part))
        expected = "".join("".join(x.itertext()) for x in root.iter(tags, "{*}h"))
        assert letters(batch_of(SAMPLES / name).words.text()) == letters(expected)
    for name in "english.usfm", "aligned.usfm":
        batch = batch_of(SAMPLES / name)
        assert shown(SAMPLES / name).count("Paul , a servant of Jesus Christ , called to be") == 1
        assert (
            len({(x["chapter"], x["verse"]) for x in batch.outline.about.values() if "verse" in x})
            > 430
        )
        assert not {"\\", "*", "+", "|", "UTF-8", "Habakkuk"} & set(batch.words.tolist())
    batch = batch_of(SAMPLES / "bgwiki.xml.bz2")
    assert list(batch.outline.documents.values()) == [
        {"id": "558", "title": "Григориански календар"}
    ]
    assert not {"thumb", "File", "{", "[", "|", "ref", "Категория", "frac"} & set(
        batch.words.tolist()
    )
