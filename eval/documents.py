"""Each reader of running text beside its library alone: docs/documents.md. Run it alone."""

import lzma
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from html import escape, unescape
from pathlib import Path

import mwparserfromhell
from lxml import etree

from eval import ours, protocol, report, timing
from logdice.parallel import ordered_map, set_threads
from simtag.formats import inputs, markup
from simtag.formats.documents import office, tei, usfm, web, wiki, wikitext
from simtag.formats.documents.prose import prose_of
from simtag.formats.reading import Reading
from simtag.system.files import Source

LINES, WIKI_LINES = 60_000, 8_000  # Wiki markup is slow to parse.
WORD = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'


def marked(line: str, plain: str, styled: str) -> str:
    """With one word in ten styled."""
    words = escape(line, quote=False).split()
    return "".join(
        plain.format(" ".join(words[i : i + 9]) + " ")
        + styled.format("".join(words[i + 9 : i + 10]) + " ")
        for i in range(0, len(words), 10)
    )


def texts(lines: list[str]) -> Iterator[tuple[str, str]]:
    """The same text in each format."""

    def body(paragraph: str, plain: str, styled: str, some: list[str] = lines) -> str:
        return "".join(paragraph.format(marked(line, plain, styled)) for line in some)

    def grouped(form: str, some: list[str], inner: Callable[[list[str]], str]) -> str:
        return "".join(form.format(i, inner(some[i : i + 20])) for i in range(0, len(some), 20))

    yield "html", "<html><body>" + body('<p class="a">{}</p>\n', "{}", '<a href="b.html">{}</a>')
    run = '<w:r><w:rPr>{}<w:lang w:val="sw"/></w:rPr><w:t xml:space="preserve">{{}}</w:t></w:r>'
    text = body("<w:p>{}</w:p>", run.format(""), run.format("<w:i/>"))
    yield "docx", f"<w:document {WORD}><w:body>{text}</w:body></w:document>"
    span = '<text:span text:style-name="T1">{}</text:span>'
    text = body('<text:p text:style-name="P1">{}</text:p>', "{}", span)
    yield "odt", f'<document-content xmlns:text="text">{text}</document-content>'
    text = body("<p>{}</p>\n", "{}", '<hi rend="italic">{}</hi>')
    yield "tei", f"<TEI><text><body>{text}</body></text></TEI>"
    yield "xml", "<texts>" + body("<line>{}</line>\n", "{}", "<name>{}</name>") + "</texts>"
    page = "<page><title>A</title><ns>0</ns><id>{}</id><revision><text>{}</text></revision></page>"
    article = partial(body, "{}&lt;ref&gt;{{{{cite|url=a}}}}&lt;/ref&gt;\n\n", "{}", "[[a|{}]]")
    yield "wiki", f"<mediawiki>{grouped(page, lines[:WIKI_LINES], article)}</mediawiki>"
    verses = partial(body, "\\v 1 {}\n", "{}", "\\add {}\\add*")
    yield "usfm", "\\id GEN\n" + unescape(grouped("\\c {}\n\\p\n{}", lines, verses))
    yield "wikiextractor", grouped('<doc id="{}" title="A">\n{}\n</doc>\n', lines, "\n".join)


PARTS = {"docx": "word/document.xml", "odt": "content.xml"}


def saved(format: str, text: str) -> Path:
    path = protocol.cache_path(f"documents.{format}")
    if format in PARTS:
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.writestr(PARTS[format], text)
    else:
        path.write_bytes(text.encode())
    return path


def by_library(format: str, path: Path) -> object:
    """Parse the file, and take all its text, with no rules for what is seen."""
    if format == "wiki":
        found = (element.text for _, element in etree.iterparse(path, tag="text"))
        return [mwparserfromhell.parse(text).strip_code() for text in found]
    data = zipfile.ZipFile(path).read(PARTS[format]) if format in PARTS else path.read_bytes()
    root = etree.fromstring(data, etree.HTMLParser(encoding="utf-8") if format == "html" else None)
    text = etree.tostring(root, method="text", encoding="utf-8")
    del root  # The allocator tidies up after a tree only at its next large request, so make one.
    return bytearray(text)


def by_simtag(format: str, path: Path) -> object:
    """As far as the paragraphs."""
    source = Source(str(path))
    if format == "wiki":
        return [wikitext.paragraphs(x.wikitext, {}) for x in wiki.articles(source, {})]
    if format in ("usfm", "wikiextractor"):
        return sum(1 for _ in (usfm.passages_of if format == "usfm" else wiki.extracted)(source))
    if format == "html":
        return web.content(source.name, web.page_bytes(source))
    if format in PARTS:
        with markup.open_zip(source) as archive:
            found = office.word_pieces if format == "docx" else office.writer_pieces
            return [prose_of(piece) for piece in found(source.name, archive)]
    return [prose_of(piece) for piece in tei.pieces_of(source)]


def words(path: Path, threads: int) -> int:
    set_threads(threads)
    return sum(ordered_map(lambda job: len(job()), inputs.jobs(path, Reading(as_raw=True))))


def row(format: str, path: Path) -> list[str]:
    count = words(path, 2)
    own = timing.call(partial(by_simtag, format, path)).seconds
    alone = (
        None
        if format in ("usfm", "wikiextractor")
        else timing.call(partial(by_library, format, path)).seconds
    )
    cut = [timing.call(partial(words, path, threads)).seconds for threads in (1, 2)]
    times = [f"{x:.2g} s" if x else "none" for x in (alone, own, *cut)]
    return [
        f"`{format}`",
        f"{count:,}",
        *times[:2],
        f"{own / alone:.2f}" if alone else "",
        *times[2:],
    ]


def main() -> None:
    folder = report.arguments(__doc__).corpora / "no"
    with lzma.open(folder / "raw.txt.xz", "rt", encoding="utf-8") as stream:
        lines = [line.strip() for line, _ in zip(stream, range(LINES), strict=False)]
    paths = {format: saved(format, text) for format, text in texts(lines)}
    header = [
        "Format",
        "Words",
        "Library alone",
        "simtag",
        "Ratio",
        "Cut into words",
        "On two cores",
    ]
    report.publish(
        "documents.md", "reading", report.table(header, [row(*x) for x in paths.items()])
    )
    tagger, copy = ours.train(folder, 10_000), protocol.cache_path("documents-tagged.xml")
    jobs = {
        "TEI to CoNLL-U": (paths["tei"], protocol.cache_path("documents.conllu")),
        "TEI in place": (paths["tei"], copy),
        "Tagged TEI in place again": (copy, protocol.cache_path("documents-again.xml")),
    }
    rows = [
        [name, f"{timing.stopwatch(partial(tagger.tag_files, *files, force=True)).seconds:.2g} s"]
        for name, files in jobs.items()
    ]
    report.publish("documents.md", "tagging", report.table(["Tagging", "Time"], rows))


if __name__ == "__main__":
    main()
