"""How long tables and workbooks take to read and write: the tables of docs/tables.md."""

import io
import lzma
import tempfile
import zipfile
from functools import partial
from pathlib import Path

import numpy as np
import openpyxl
from lxml import etree

from eval import ours, report, timing
from simtag import Tagger
from simtag.formats import inputs, registry
from simtag.formats.reading import Reading, Writing
from simtag.text.batch import Batch
from simtag.text.strings import Strings

WORKBOOK_WORDS = 200_000


def tagging(tagger: Tagger, folder: Path) -> str:
    jobs = [("txt", "tsv"), ("txt", "csv"), ("tsv", "tsv"), ("csv", "csv")]
    seconds = []
    for source, target in jobs:
        out = folder / f"{'text' if source == 'txt' else 'again'}.{target}"
        work = partial(tagger.tag_files, folder / f"text.{source}", out, force=True)
        work()
        seconds.append(timing.call(work).seconds)
    rows = [
        [
            f"{source.replace('txt', 'text')} to {target}",
            f"{took:.2f} s",
            f"{took / seconds[0]:.2f}",
        ]
        for (source, target), took in zip(jobs, seconds, strict=True)
    ]
    return report.table(["Tagging", "Time", "Times as long"], rows)


def workbooks(batch: Batch, path: Path) -> str:
    rows = [["word", "tag"]]
    for sentence in batch.split(
        list(zip(batch.words.tolist(), batch.columns["tag"].tolist(), strict=True))
    ):
        rows += [*map(list, sentence), []]

    def write(words: Batch, tags: Strings) -> None:
        registry.named("xlsx").write([(words, {"tag": tags})], io.BytesIO(), Writing())  # type: ignore[misc]

    def copy() -> None:
        [job] = inputs.open_one(str(path), Reading(), "xlsx").jobs
        write(found := job(), Strings.repeat("TAG", len(found)))

    def their_write() -> None:
        book = openpyxl.Workbook(write_only=True)
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
        book.save(path)

    def their_read() -> object:
        return list(openpyxl.load_workbook(path, read_only=True).worksheets[0].values)

    def their_copy() -> None:
        openpyxl.load_workbook(path).save(io.BytesIO())

    def parse() -> list[etree._Element]:
        with zipfile.ZipFile(path) as archive:
            return [etree.fromstring(archive.read(name)) for name in archive.namelist()]

    def parse_and_write() -> None:
        with zipfile.ZipFile(io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for number, part in enumerate(parse()):
                archive.writestr(str(number), etree.tostring(part))

    jobs = {
        "Write": (partial(write, batch, batch.columns["tag"]), their_write, None),
        "Read": (partial(inputs.read_whole, path, Reading()), their_read, parse),
        "Read, and write a copy": (copy, their_copy, parse_and_write),
    }
    table = [
        [name, *(work and f"{timing.stopwatch(work).seconds:.2f} s" for work in works)]
        for name, works in jobs.items()
    ]
    return report.table(["Workbook", "simtag", "openpyxl", "lxml"], table)


def main() -> None:
    czech = report.arguments(__doc__).corpora / "cs"
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "text.txt").write_bytes(lzma.decompress((czech / "raw.txt.xz").read_bytes()))
        report.publish("tables.md", "tables", tagging(ours.train(czech, 1000), folder))
        whole = inputs.read_whole(folder / "text.tsv", Reading())
        batch = whole.select(np.flatnonzero(whole.offsets[1:] <= WORKBOOK_WORDS))
        report.publish("tables.md", "workbooks", workbooks(batch, folder / "words.xlsx"))


if __name__ == "__main__":
    main()
