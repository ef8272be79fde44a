"""Reading and writing corpora: one module a format, and here the choice among them."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from simtag.errors import SimtagError
from simtag.files import PathLike, Source, expand, extension
from simtag.formats import conllu, dialect, flextext, jsonl, slash, table, text, vertical
from simtag.formats.base import Jobs, Reading, Writer
from simtag.text.batch import Batch

_READERS = {
    "text": text.read,
    "conllu": conllu.read,
    "tsv": table.read,
    "csv": table.read,
    "vertical": vertical.read,
    "slash": slash.read,
    "jsonl": jsonl.read,
    "flextext": flextext.read,
}
EXTENSIONS = {
    **{f".{name}": name for name in _READERS if name != "text"},
    ".tab": "tsv",
    ".vert": "vertical",
    ".vrt": "vertical",
    ".ndjson": "jsonl",
}


def _by_content(head: str, annotated: bool) -> str:
    lines = [line.strip() for line in head.split("\n")[:200] if line.strip()]
    if not lines:
        return "text"

    def most(pattern: str, among: list[str], share: float = 0.8) -> bool:
        return sum(bool(re.fullmatch(pattern, x)) for x in among) > share * len(among)

    body = [line for line in lines if not line.startswith("#")]
    if most(r"\d+([-.]\d+)?(\t[^\t]*){9}", body, 0.4) or re.match(
        r"# (sent_id|newdoc)\b", lines[0]
    ):
        return "conllu"
    if "<interlinear-text" in head:
        return "flextext"
    if re.match(r'\{\s*"', lines[0]):
        return "jsonl"
    one_word = r"\S+(\t.*)?"
    tokens = [line for line in lines if not vertical.STRUCTURE.fullmatch(line)]
    if vertical.STRUCTURE.fullmatch(lines[0]) and (not tokens or most(one_word, tokens)):
        return "vertical"
    words = " ".join(lines).split()
    capitals = len(words) > 2 and most(r".+/[^/a-z\d][^/a-z]*", words)
    if most(r".+/[^/]+", words) and (annotated or capitals):
        return "slash"
    if annotated:
        found = dialect.sniff(lines, False)
        cells = [
            cell.strip()
            for line in lines
            for cell in line.split(found.separator.strip(" ") or "\t")
        ]
        prose = most(r"(\S+ +){2,}\S+", cells, 0.3) and not most(
            r"\S+ +\S+ +\S+|.*\b[A-Z]{2,}\b.*", lines
        )
        return "text" if prose else "csv" if found.quoted else "tsv"
    columns = most(r"\S+\t\S+(\t.*)?", lines) or most(r"[^\s\w]+|\w+", lines)
    return "tsv" if len(lines) > 2 and columns else "text"


def format_of(source: Source, reading: Reading) -> str:
    """The format asked for, or else the one that the name or the first lines show."""
    if reading.format:
        if reading.format not in _READERS:
            raise SimtagError(f"unknown format {reading.format!r}; use {', '.join(_READERS)}")
        return reading.format
    ending = extension(source.path)
    hopeful = reading.annotated or reading.tags_if_any
    if not hopeful and (ending == ".txt" or any(reading.layout)) and ending not in EXTENSIONS:
        return "text"
    found = _by_content(source.head, hopeful)
    named = EXTENSIONS.get(ending, found)
    return found if named == "tsv" and found == "conllu" else named


def read(source: Source, name: str, reading: Reading) -> Jobs:
    return _READERS[name](source, replace(reading, format=name))


def open_all(paths: PathLike | Iterable[PathLike], reading: Reading) -> Iterator[tuple[str, Jobs]]:
    """For each file, its format and the jobs that parse it."""
    for path in expand(paths):
        source = Source(path, reading.encoding, reading.live and not os.path.isfile(path))
        name = format_of(source, reading)
        if name == "text" and reading.annotated:
            problem = "plain text without tags" if source.head.strip() else "empty"
            raise SimtagError(
                f"{source.name}: this is {problem}; give annotated words here, "
                "such as a word, a tab and its tag on each line"
            )
        yield name, read(source, name, reading)


def jobs(paths: PathLike | Iterable[PathLike], reading: Reading) -> Jobs:
    for _, file_jobs in open_all(paths, reading):
        yield from file_jobs


def read_whole(paths: PathLike | Iterable[PathLike], reading: Reading) -> Batch:
    files = expand(paths)
    # Chaining each batch alone first lets go of the file's text.
    batches = [Batch.chain([job()]) for job in jobs(files, reading)]
    if not any(map(len, batches)):
        raise SimtagError(f"{', '.join(files) or 'the input'}: holds no words; check the file")
    return Batch.chain(batches)


def writer(name: str, tag_column: str) -> Writer:
    """A function from consecutive batches and their predictions to bytes."""
    if name == "conllu":
        return conllu.writer(tag_column)
    if name in ("tsv", "csv"):
        return table.writer(spreadsheet=name == "csv")
    others = {"vertical": vertical.writer, "slash": slash.writer, "jsonl": jsonl.writer}
    if name not in others:
        raise SimtagError(f"cannot write {name!r}; use conllu, tsv, csv, {', '.join(others)}")
    return others[name]()
