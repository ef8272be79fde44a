"""The same tagged sentences as a file of each format, for timing."""

import csv
import io
import json
import zipfile
from collections.abc import Callable, Iterator
from itertools import chain
from xml.sax.saxutils import escape

import xlsxwriter

from eval.protocol import Tagged

_WORD = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'


def _escaped(text: Tagged) -> Tagged:
    return [[(escape(word), tag) for word, tag in sentence] for sentence in text]


def _line(sentence: list[tuple[str, str]]) -> str:
    return " ".join(word for word, _ in sentence)


def _rows(text: Tagged) -> Iterator[tuple[str, ...]]:
    return chain([("word", "tag")], *([*sentence, ()] for sentence in text))


def elan(text: Tagged, with_words: bool = True) -> Iterator[str]:
    def annotation(kind: str, attributes: str, value: str) -> str:
        return (
            f"        <ANNOTATION>\n            <{kind}_ANNOTATION {attributes}>\n"
            f"                <ANNOTATION_VALUE>{value}</ANNOTATION_VALUE>\n"
            f"            </{kind}_ANNOTATION>\n        </ANNOTATION>\n"
        )

    yield '<ANNOTATION_DOCUMENT>\n    <HEADER TIME_UNITS="milliseconds"/>\n    <TIME_ORDER>\n'
    for i in range(len(text) + 1):
        yield f'        <TIME_SLOT TIME_SLOT_ID="ts{i}" TIME_VALUE="{i * 2000}"/>\n'
    yield '    </TIME_ORDER>\n    <TIER LINGUISTIC_TYPE_REF="u" TIER_ID="orth@A">\n'
    for i, sentence in enumerate(text):
        slots = f'ANNOTATION_ID="a{i}" TIME_SLOT_REF1="ts{i}" TIME_SLOT_REF2="ts{i + 1}"'
        yield annotation("ALIGNABLE", slots, " ".join(word for word, _ in sentence))
    yield '    </TIER>\n    <TIER LINGUISTIC_TYPE_REF="w" PARENT_REF="orth@A" TIER_ID="word@A">\n'
    number = len(text)
    for i, sentence in enumerate(text if with_words else []):
        for position, (word, _) in enumerate(sentence):
            link = f' PREVIOUS_ANNOTATION="a{number - 1}"' if position else ""
            yield annotation("REF", f'ANNOTATION_ID="a{number}" ANNOTATION_REF="a{i}"{link}', word)
            number += 1
    yield '    </TIER>\n    <LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="u"/>\n'
    yield '    <LINGUISTIC_TYPE CONSTRAINTS="Symbolic_Subdivision" LINGUISTIC_TYPE_ID="w"/>\n'
    yield "</ANNOTATION_DOCUMENT>\n"


def flextext(text: Tagged) -> Iterator[str]:
    yield "<document><interlinear-text><paragraphs><paragraph><phrases>\n"
    for i, sentence in enumerate(text):
        yield f'  <phrase>\n    <item type="segnum" lang="en">{i}</item>\n    <words>\n'
        for word, _ in sentence:
            yield f'      <word>\n        <item type="txt" lang="xx">{word}</item>\n      </word>\n'
        yield "    </words>\n  </phrase>\n"
    yield "</phrases></paragraph></paragraphs></interlinear-text></document>\n"


def toolbox(text: Tagged) -> Iterator[str]:
    yield "\\_sh v3.0  400  Text\n\n\\id Example\n"
    for i, sentence in enumerate(text):
        yield f"\n\\ref {i}\n"
        for marker, side in (("tx", 0), ("mb", 0), ("ps", 1)):
            cells = (pair[side].ljust(max(map(len, pair))) for pair in sentence)
            yield f"\\{marker} {' '.join(cells).rstrip()}\n"


def _styled(text: Tagged, paragraph: str, plain: str, styled: str) -> Iterator[str]:
    """Paragraphs of four sentences, with one word in ten styled."""
    for start in range(0, len(text), 4):
        words = [word for sentence in text[start : start + 4] for word, _ in sentence]
        runs = (
            plain.format(" ".join(words[i : i + 9]) + " ")
            + styled.format("".join(words[i + 9 : i + 10]) + " ")
            for i in range(0, len(words), 10)
        )
        yield paragraph.format("".join(runs))


def tei(text: Tagged) -> Iterator[str]:
    body = _styled(text, "<p>{}</p>\n", "{}", '<hi rend="italic">{}</hi>')
    return chain(["<TEI><text><body>"], body, ["</body></text></TEI>"])


def tei_words(text: Tagged) -> Iterator[str]:
    lines = (" ".join(f'<w lemma="{i}">{x}</w>' for i, (x, _) in enumerate(own)) for own in text)
    body = (f"<p><s>{line}</s></p>\n" for line in lines)
    return chain(["<TEI><text><body>"], body, ["</body></text></TEI>"])


def html(text: Tagged) -> Iterator[str]:
    body = _styled(text, '<p class="a">{}</p>\n', "{}", '<a href="b.html">{}</a>')
    return chain(["<html><body>"], body)


def wiki(text: Tagged) -> Iterator[str]:
    page = "<page><title>A</title><ns>0</ns><id>1</id><revision><text>{}</text></revision></page>"
    paragraph = "{}&lt;ref&gt;{{{{cite|url=a}}}}&lt;/ref&gt;\n\n"
    articles = (
        _styled(text[i : i + 40], paragraph, "{}", "[[a|{}]]") for i in range(0, len(text), 40)
    )
    return chain(["<mediawiki>"], (page.format("".join(x)) for x in articles), ["</mediawiki>"])


def _zipped(part: str, content: str) -> bytes:
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(part, content)
    return stream.getvalue()


def docx(text: Tagged) -> bytes:
    run = '<w:r><w:rPr>{}<w:lang w:val="sw"/></w:rPr><w:t xml:space="preserve">{{}}</w:t></w:r>'
    body = "".join(_styled(_escaped(text), "<w:p>{}</w:p>", run.format(""), run.format("<w:i/>")))
    return _zipped("word/document.xml", f"<w:document {_WORD}><w:body>{body}</w:body></w:document>")


def odt(text: Tagged) -> bytes:
    span = '<text:span text:style-name="T1">{}</text:span>'
    body = "".join(_styled(_escaped(text), '<text:p text:style-name="P1">{}</text:p>', "{}", span))
    return _zipped("content.xml", f'<document-content xmlns:text="text">{body}</document-content>')


def json_texts(text: Tagged) -> bytes:
    records = ({"id": i, "text": _line(sentence)} for i, sentence in enumerate(text))
    return "".join(json.dumps(x, ensure_ascii=False) + "\n" for x in records).encode()


def json_tokens(text: Tagged) -> bytes:
    records = ({"tokens": [{"form": x, "tag": tag} for x, tag in own]} for own in text)
    return "".join(json.dumps(x, ensure_ascii=False) + "\n" for x in records).encode()


def table(text: Tagged) -> bytes:
    csv.writer(stream := io.StringIO()).writerows(_rows(text))
    return stream.getvalue().encode()


def cldf(text: Tagged) -> bytes:
    writer = csv.writer(stream := io.StringIO())
    writer.writerow(["ID", "Primary_Text", "Analyzed_Word", "Gloss", "Part_of_Speech"])
    for number, sentence in enumerate(text):
        words, tags = ("\t".join(cells) for cells in zip(*sentence, strict=True))
        writer.writerow([number, _line(sentence), words, words, tags])
    return stream.getvalue().encode()


def workbook(text: Tagged) -> bytes:
    with xlsxwriter.Workbook(stream := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        for row, cells in enumerate(_rows(text)):
            for column, cell in enumerate(cells):
                sheet.write_string(row, column, cell)
    return stream.getvalue()


def conllu(text: Tagged) -> bytes:
    rows = (
        (f"{i}\t{x}\t_\t{tag}" + "\t_" * 6 + "\n" for i, (x, tag) in enumerate(own, 1))
        for own in text
    )
    return "".join("".join(lines) + "\n" for lines in rows).encode()


def markup(make: Callable[[Tagged], Iterator[str]]) -> Callable[[Tagged], bytes]:
    return lambda text: "".join(make(_escaped(text))).encode()
