"""MediaWiki's dumps, and what WikiExtractor makes of them."""

import html
import os
import pickle
import queue
import re
import subprocess
import sys
import weakref
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from logdice.parallel import threads
from simtag.formats import running_text, xml
from simtag.formats.documents import wikitext
from simtag.formats.format import CERTAIN, UNLIKE, Format, most
from simtag.formats.lines import vertical
from simtag.formats.lines.breaks import whole_lines
from simtag.formats.reading import Jobs, Reading
from simtag.formats.running_text import Paragraph
from simtag.system.files import BLOCK_BYTES, Source
from simtag.system.paths import extension
from simtag.text.batch import Batch

_EVERYWHERE = {"file": wikitext.FILE, "image": wikitext.FILE, "category": wikitext.CATEGORY}
_REDIRECT = re.compile(r"\s*#(?:REDIRECT|\w+\s*:?\s*\[\[[^\]]*\]\]\s*\Z)", re.IGNORECASE)
_DOC = re.compile(r'<doc (?=.*\btitle=")(?=.*\bid=").*>')
_ATTRIBUTE = re.compile(
    r' ([\w:-]+)="(.{0,2000}?)"(?= +[\w:-]+="|\s*>$)'
)  # Titles may hold bare quotes.
_LEFT_OVER = re.compile(
    r"</?(?:a|b|i|br|ref|nowiki|onlyinclude|templatestyles)\b[^<>]*>|__[A-Z]+__"
)


class Article(NamedTuple):
    about: dict[str, str]
    wikitext: str


def articles(source: Source, namespaces: dict[str, int]) -> Iterator[Article]:
    """The last revision of each. The dump's `namespaces` are filled in before the first."""
    text, model = "", None
    tags = ["{*}namespace", "{*}revision", "{*}page"]
    for element in xml.finished(source.name, source.raw, tags):
        if element.tag.endswith("namespace"):
            if element.text and re.fullmatch(r"-?\d+", key := element.get("key", "")):
                namespaces[element.text.lower()] = int(key)
            continue
        if element.tag.endswith("revision"):
            text, model = element.findtext("{*}text") or "", element.findtext("{*}model")
        else:
            title = element.findtext("{*}title") or ""
            # Old dumps show the namespace only in the title.
            prefix, colon, _ = title.lower().partition(":")
            space = element.findtext("{*}ns") or str(namespaces.get(prefix, 0) if colon else 0)
            redirect = element.find("{*}redirect") is not None or _REDIRECT.match(text)
            if space.strip() == "0" and model in (None, "wikitext") and not redirect:
                about = {"id": element.findtext("{*}id") or "", "title": title}
                yield Article({name: value for name, value in about.items() if value}, text)
            text, model = "", None
        xml.release(element)


class _Workers:
    """Parsing holds Python's lock, so each thread hands it to a process of its own.

    multiprocessing would run the user's script again in each, where there is no fork.
    """

    def __init__(self) -> None:
        self._idle: queue.SimpleQueue[subprocess.Popen[bytes]] = queue.SimpleQueue()

    def articles(self, wikitexts: list[str], namespaces: dict[str, int]) -> list[list[str]]:
        try:
            worker = self._take()
            assert worker.stdin and worker.stdout
            pickle.dump((wikitexts, namespaces), worker.stdin)
            worker.stdin.flush()
            found = pickle.load(worker.stdout)
        except OSError, EOFError, pickle.UnpicklingError:
            return wikitext.articles(wikitexts, namespaces)  # Which shows the cause, if it recurs.
        self._idle.put(worker)
        return found

    def _take(self) -> subprocess.Popen[bytes]:
        try:
            return self._idle.get_nowait()
        except queue.Empty:
            worker = subprocess.Popen(
                [sys.executable, "-P", wikitext.__file__],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
            )
            weakref.finalize(self, _stop, worker)
            return worker


def _stop(worker: subprocess.Popen[bytes]) -> None:
    worker.kill()
    worker.communicate()


def _parse(
    name: str, some: list[Article], strip: Callable[[list[str]], list[list[str]]], reading: Reading
) -> Batch:
    found = [
        Paragraph(paragraph, None if number else article.about)
        for article, paragraphs in zip(some, strip([x.wikitext for x in some]), strict=True)
        for number, paragraph in enumerate(paragraphs)
    ]
    return running_text.batch_of(name, found, reading)


def _read_dump(source: Source, reading: Reading) -> Jobs:
    namespaces = dict(_EVERYWHERE)
    strip = partial(wikitext.articles, namespaces=namespaces)
    held, size, shared = [], 0, threads() > 1 and not getattr(sys, "frozen", False)
    workers = _Workers()
    for article in articles(source, namespaces):
        held.append(article)
        size += len(article.wikitext) + len(str(article.about))
        if size >= BLOCK_BYTES // 2:
            if shared:  # Only now: a small dump is done before a process has started.
                strip = partial(workers.articles, namespaces=namespaces)
            yield partial(_parse, source.name, held, strip, reading)
            held, size = [], 0
    if held:
        yield partial(_parse, source.name, held, strip, reading)


def extracted(source: Source) -> Iterator[Paragraph]:
    """It only looks like XML: some versions escape nothing."""
    document, title = None, None
    for block in source.blocks(whole_lines):
        for line in map(str.strip, block.data.decode().split("\n")):
            if not line or line == "</doc>":
                continue
            if line.startswith("<doc") and line.endswith(">"):
                document = {name: html.unescape(x) for name, x in _ATTRIBUTE.findall(line)}
                title = document.get("title")
                continue
            line = html.unescape(line)
            if line != title and (text := _LEFT_OVER.sub("", line)):  # The title heads the text.
                yield Paragraph(text, document)
                document = None
            title = None


def _is_extracted(source: Source, reading: Reading) -> int:
    """A vertical file has further structure, or a token on each line."""
    lines = source.lines
    if not lines or not _DOC.fullmatch(lines[0]):
        return UNLIKE
    if extension(source.path) in vertical.FORMAT.endings:
        return UNLIKE
    texts = [line for line in lines if not re.match("</?doc", line)]
    structured = any(re.match(r"<(p|s|g/|head|text)[ >]", line) for line in texts)
    tokens = most(r"\S+(\t.*)?", texts) and ' url="' not in lines[0]
    return UNLIKE if structured or tokens or any("\t" in x for x in texts[:3]) else CERTAIN


DUMP = Format(
    "wiki",
    (),
    "[MediaWiki dumps](documents.md#wikipedia)",
    _read_dump,
    lambda source, reading: CERTAIN if xml.root_name(source) == "mediawiki" else UNLIKE,
)
EXTRACTED = Format(
    "wikiextractor",
    (),
    "[WikiExtractor's output](documents.md#wikipedia)",
    lambda source, reading: running_text.jobs(source.name, extracted(source), reading),
    _is_extracted,
)
