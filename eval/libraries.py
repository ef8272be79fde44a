"""Each format that a library parses, timed beside that library alone: docs/speed.md.

The library hands every value of the input to Python, and writes the tagged file, which is ready in
its own structures.
"""

import csv
import io
import json
import logging
import shutil
import tempfile
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import mwparserfromhell
from lxml import etree
from nltk.toolbox import ToolboxData, to_sfm_string

from eval import generated, ours, protocol, report, timing
from eval.generated import markup
from simtag import Tagger

FILES = 2_000
PATIENCE = 0.7  # There are about a hundred jobs to time.


class Library(NamedTuple):
    name: str
    read: Callable[[Path], Any]
    write: Callable[[Any], object] | None = None  # None where simtag writes another format.


def _visited(root: Any) -> Any:
    """lxml holds a file in C until each element is asked for."""
    for element in root.iter():
        _ = element.tag, element.items(), element.text, element.tail
    return root


def _parts(path: Path) -> list[Any]:
    with zipfile.ZipFile(path) as archive:
        return [_visited(etree.fromstring(archive.read(name))) for name in archive.namelist()]


def _zip(parts: list[Any]) -> None:
    with zipfile.ZipFile(io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for number, part in enumerate(parts):
            archive.writestr(str(number), etree.tostring(part))


def _toolbox(path: Path) -> Any:
    data = ToolboxData()
    data.open_string(path.read_text())
    return data.parse()


def _articles(path: Path) -> list[str]:
    texts = (element.text for _, element in etree.iterparse(path, tag="text"))
    return [mwparserfromhell.parse(text).strip_code() for text in texts]


def _records(path: Path) -> list[Any]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def _csv_rows(path: Path) -> list[list[str]]:
    return list(csv.reader(io.StringIO(path.read_text())))


XML = Library(
    "lxml",
    lambda path: _visited(etree.parse(path, etree.XMLParser(huge_tree=True))),
    partial(etree.tostring, encoding="utf-8"),
)
HTML = Library("lxml", lambda path: _visited(etree.parse(path, etree.HTMLParser(encoding="utf-8"))))
JSON = Library("json", _records, lambda found: [json.dumps(x, ensure_ascii=False) for x in found])
CSV = Library("csv", _csv_rows, lambda rows: csv.writer(io.StringIO()).writerows(rows))
JOBS = {
    "ELAN, words": (".eaf", markup(generated.elan), XML),
    "ELAN, utterances": (".eaf", markup(partial(generated.elan, with_words=False)), XML),
    "FLEx": (".flextext", markup(generated.flextext), XML),
    "Toolbox": (".txt", markup(generated.toolbox), Library("NLTK", _toolbox, to_sfm_string)),
    "CLDF to TSV": (".csv", generated.cldf, CSV._replace(write=None)),
    "TEI, text": (".xml", markup(generated.tei), XML),
    "TEI, words": (".xml", markup(generated.tei_words), XML),
    "TEI to TSV": (".xml", markup(generated.tei), XML._replace(write=None)),
    "HTML to TSV": (".html", markup(generated.html), HTML),
    "Word to TSV": (".docx", generated.docx, Library("lxml", _parts)),
    "Writer to TSV": (".odt", generated.odt, Library("lxml", _parts)),
    "Wiki to TSV": (".xml", markup(generated.wiki), Library("mwparserfromhell", _articles)),
    "JSON Lines, text": (".jsonl", generated.json_texts, JSON),
    "JSON Lines, tokens": (".jsonl", generated.json_tokens, JSON),
    "CSV": (".csv", generated.table, CSV),
    "Excel": (".xlsx", generated.workbook, Library("lxml", _parts, _zip)),
}


def _saved(folder: Path, ending: str, contents: list[bytes]) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    (folder / "in").mkdir(parents=True)
    for number, content in enumerate(contents):
        (folder / "in" / f"{number}{ending}").write_bytes(content)
    return folder


def _by_simtag(tagger: Tagger, folder: Path, to: str | None = None) -> float:
    def once() -> timing.Timing:
        shutil.rmtree(folder / "out", ignore_errors=True)
        return timing.stopwatch(partial(tagger.tag_files, folder / "in", f"{folder}/out/", to=to))

    return timing.repeated(once, PATIENCE).seconds


def _by_library(library: Library, folder: Path) -> float:
    def once() -> timing.Timing:
        runs = [timing.stopwatch(partial(library.read, x)) for x in (folder / "in").iterdir()]
        for path in (folder / "out").glob("[!.]*") if library.write else ():
            runs.append(timing.stopwatch(partial(library.write, library.read(path))))
        return timing.Timing(sum(run.seconds for run in runs))

    return timing.repeated(once, PATIENCE).seconds


def main() -> None:
    arguments = report.arguments(__doc__, JOBS)
    logging.disable(logging.WARNING)
    corpus = arguments.corpora / "en-brown"
    tagger, small = ours.train(corpus, 1000), protocol.tagged(corpus, "train", 100_000)
    sizes = {
        "100k words": [small],
        "1M words": [protocol.tagged(corpus, "train", 950_000)],
        "2,000 files": [small[i::FILES] for i in range(FILES)],
    }
    rows = {name: [name, JOBS[name][2].name] for name in arguments.only}
    baseline = ["CoNLL-U", ""]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name) / "job"
        for ending, make, library in (JOBS[job] for job in rows):  # Loads the compiled code.
            _saved(folder, ending, [make(small[:50])])
            _by_simtag(tagger, folder, None if library.write else "tsv")
        for texts in sizes.values():
            tagging = _by_simtag(
                tagger, _saved(folder, ".conllu", list(map(generated.conllu, texts)))
            )
            baseline += [f"{tagging:.2f} s", ""]
            for job, row in rows.items():
                ending, make, library = JOBS[job]
                _saved(folder, ending, list(map(make, texts)))
                mine = _by_simtag(tagger, folder, None if library.write else "tsv")
                times = (mine - tagging) / _by_library(library, folder)
                row += [f"{mine:.2f} s", f"{times:.1f}×"]
    header = ["Format", "Library", *(x for size in sizes for x in (size, ""))]
    report.publish("speed.md", "libraries", report.table(header, [baseline, *rows.values()]))


if __name__ == "__main__":
    main()
