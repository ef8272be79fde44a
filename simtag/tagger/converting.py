"""Any readable format to any writable one, with no model."""

from collections import defaultdict
from dataclasses import replace
from typing import Unpack

from simtag.formats.base import CHOICES, MORPHOLOGY, Columns, Format, Reading, Results, Writing
from simtag.formats.options import TextOptions
from simtag.system.errors import log
from simtag.system.keywords import spelled_out
from simtag.system.paths import PathLike, Paths
from simtag.tagger.streaming import Stream
from simtag.text.batch import Batch

_NAMES = {
    "tag": "tags",
    "lemma": "lemmas",
    "feats": "features",
    "xpos": "a second tag",
    "upos": "a second tag",
    "multiwords": "multiword tokens",
    "spacing": "which words have no space between them",
    "documents": "documents and their metadata",
    CHOICES: "competing analyses",
}


@spelled_out
def convert(
    files: Paths,
    output: PathLike | None = None,
    *,
    to: str | None = None,
    force: bool = False,
    **options: Unpack[TextOptions],
) -> int:
    """Write files in another format. What that format cannot hold is logged as a warning.

    Args:
        files: Files or folders in any readable format. Plain text is cut into words.
        output: A file, a folder for one output for each input, or None for standard output.
        to: The format to write. By default, that of the output's ending.
        force: Replace the output whatever it holds, and keep no backup.

    Returns:
        The number of words written.
    """
    lost: dict[str, dict[str, None]] = defaultdict(dict)

    def watch(format: Format, results: Results) -> Results:
        for batch, _ in results:
            columns = _own_columns(batch, format)
            missing = (_NAMES[x] for x in _contents(batch, columns) if x not in format.holds)
            if not format.edits_copy:
                lost[format.name] |= dict.fromkeys([*missing, *_extras_lost(batch, format)])
            yield batch, {k: v for k, v in columns.items() if k == "tag" or k in format.holds}

    reading = replace(Reading.of(options), tags_if_any=True, live=True)
    stream = Stream(lambda batch: {}, reading, Writing(guessed=False), to, force, watch)
    words = stream.run(files, output)
    for name, contents in lost.items():
        if contents:
            log.warning("Left out, since %s cannot hold them: %s.", name, "; ".join(contents))
    return words


def _own_columns(batch: Batch, format: Format) -> Columns:
    names = [name for name in ("tag", *MORPHOLOGY) if name in batch.columns]
    filled = {name: batch.columns[name] for name in names if not batch.columns[name].blank().all()}
    main = next((name for name in ("tag", "upos", "xpos") if name in filled), "tag")
    return {"tag": filled.pop(main, batch.column("tag")), **filled}


def _contents(batch: Batch, columns: Columns) -> list[str]:
    sections = batch.sections
    documents = sections.documents if sections else {}
    found = {
        "multiwords": len(batch.multiwords.firsts) > 0,
        "spacing": batch.glued is not None and bool(batch.glued.any()),
        "documents": bool(sections and sections.about) or sum(map(len, documents.values())) > 1,
        CHOICES: not batch.column(CHOICES).blank().all(),
    }
    filled = [name for name, cells in columns.items() if not cells.blank().all()]
    return filled + [name for name, there in found.items() if there]


def _extras_lost(batch: Batch, format: Format) -> list[str]:
    return []
