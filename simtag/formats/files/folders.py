"""Which files of a folder are read. A file that is named itself always is."""

import os
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from simtag.formats import registry
from simtag.formats.format import Format
from simtag.formats.lines import text
from simtag.formats.reading import Reading
from simtag.system import replacing, walking
from simtag.system.errors import SimtagError, log
from simtag.system.paths import PathLike, Paths, extension, listed, shown
from simtag.system.stamps import COPY, GUESSES, stamp_of

_OUTPUT, _UNTAGGED, _SAME_TEXT = "unchanged output of simtag", "no tags", "repeats a text"
_WORD_LIST = "word list"
_FIRST_CELL = re.compile(rb"\S+\t")
_SHOWN_NAMES = 3
# Two files hold the same text if this many of their first characters agree, spaces aside.
_OPENING, _SHORTEST = 400, 12


def gather(paths: Paths, reading: Reading, output: PathLike | None = None) -> list[str]:
    """The files named, with each folder replaced by those of its files that are to be read."""
    return [
        file
        for path in listed(paths)
        for file in (_read_in(path, reading, output) if walking.is_folder(path) else [path])
    ]


def _read_in(folder: str, reading: Reading, output: PathLike | None) -> list[str]:
    reasons = {entry.path: entry.passed_over for entry in walking.walk(folder)}
    for path in _being_written(folder, list(reasons), output):
        del reasons[path]
    for path in [path for path, reason in reasons.items() if not reason]:
        reasons[path] = _by_content(path, reading)
    if all(reasons.values()):  # Then the outputs are what is meant, and nothing counts twice.
        for path in [path for path, reason in reasons.items() if reason == _OUTPUT]:
            reasons[path] = "" if _may_stand_alone(path, reading) else _OUTPUT
    else:
        files = [path for path, reason in reasons.items() if not reason]
        reasons |= dict.fromkeys(_repeated_texts(files, reading), _SAME_TEXT)
    files = [path for path, reason in reasons.items() if not reason]
    passed = _listing(folder, reasons)
    if not files:
        raise SimtagError(
            f"{folder}: nothing to read here, after passing over {passed}; name a file to read it"
            if passed
            else f"{folder}: the folder holds no files; check the name"
        )
    read = f"{shown(folder)}: reading {len(files):,} file{'s' * (len(files) > 1)}"
    if passed:
        log.warning("%s; passing over %s. Name a file to have it read.", read, passed)
    else:
        log.info("%s.", read)
    return files


def _being_written(folder: str, paths: list[str], output: PathLike | None) -> list[str]:
    """An output folder, this output from an earlier run, and files that the shell just made."""
    if output is not None and os.path.isdir(output):
        inner = os.path.relpath(os.path.realpath(output), os.path.realpath(folder))
        return [path for path in paths if path.startswith(os.path.join(folder, inner, ""))]
    own = {replacing.identity(sys.stderr)}
    if replacing.is_new_file(sys.stdout):
        own.add(replacing.identity(sys.stdout))
    if output is not None and stamp_of(os.fspath(output)):
        own.add(replacing.identity(output))
    own.discard(None)
    return [path for path in paths if own and replacing.identity(path) in own]


def _format(path: str, reading: Reading) -> Format | None:
    """None for what is no text: a model, a recording, a picture."""
    try:
        source = reading.open(path)
    except SimtagError as error:
        if error.__cause__:  # It is damaged or locked, which must not pass in silence.
            raise
        return None
    format = registry.format_of(source, reading)
    zipped = source.start.startswith(b"PK") and format in registry.by_ending(path)
    foreign = source.other_kind() or ("\0" in source.head and "\ufffd" in source.head)
    return None if foreign and not zipped and not registry.by_ending(path) else format


def _by_content(path: str, reading: Reading) -> str:
    stamp, named = stamp_of(path), registry.by_ending(path)
    # One file in millions has a stamp by chance, but simtag never writes plain text.
    if stamp not in (None, COPY) and _format(path, Reading(tags_if_any=True)) is not text.FORMAT:
        return _OUTPUT
    if named and all(x.read for x in named) and not (reading.annotated and text.FORMAT in named):
        return ""
    format = _format(path, reading)
    if format is None:
        return walking.NO_TEXT
    if format.read is None and not reading.tags_if_any:
        return _WORD_LIST
    return _UNTAGGED if reading.annotated and format is text.FORMAT else ""


def _may_stand_alone(path: str, reading: Reading) -> bool:
    stamp = stamp_of(path)
    if stamp == GUESSES and reading.annotated:  # A copy that was edited tells guesses apart.
        format = _format(path, reading)
        return bool(format and format.edits_copy)
    return stamp in (GUESSES, "lexicon")


def _opening(path: str, reading: Reading) -> str:
    with suppress(SimtagError):  # A fault is reported when the file is read.
        source = reading.open(path)
        format = registry.format_of(source, reading)
        if format is text.FORMAT:
            return "".join(source.head.split(None, _OPENING)[:_OPENING])[:_OPENING]
        for job in format.read(source, replace(reading, format=format.name)) if format.read else ():
            return "".join(job().tokens()[0][:_OPENING].text().split())[:_OPENING]
    return ""


def _is_table_as_txt(path: str) -> bool:
    if path.lower().endswith(".txt"):
        with suppress(OSError), open(path, "rb", buffering=0) as stream:
            return bool(_FIRST_CELL.match(stream.read(100)))
    return False


def _repeated_texts(files: list[str], reading: Reading) -> Iterator[str]:
    """Files made from another that is there too.

    Those from `convert` add nothing. Those from `annotate`, or from `tag` and then corrected, add
    labels but no text.
    """
    made = {path for path in files if stamp_of(path) == COPY}
    if not reading.annotated:
        written = {x for f in registry.FORMATS if f.write and not f.edits_copy for x in f.endings}
        corpora = {path for path in files if extension(path) in written or _is_table_as_txt(path)}
        labels = {path for path in corpora if path.lower().endswith(".labels.conllu")}
        made |= labels | (corpora if len(corpora) < len(files) else set())
    if made and len(made) < len(files):
        reading = replace(reading, as_raw=True, annotated=False)
        openings = {_opening(path, reading) for path in files if path not in made} - {""}
        for path in made:
            own = _opening(path, reading)
            # An output of several texts goes on where its first one ends.
            if own in openings or any(own[:n] in openings for n in range(_SHORTEST, len(own))):
                yield path


def _listing(folder: str, reasons: dict[str, str]) -> str:
    groups = defaultdict(list)
    for path, reason in reasons.items():
        if reason:
            groups[reason].append(shown(path[len(os.path.join(folder, "")) :]))
    return ", ".join(
        ", ".join(names[:_SHOWN_NAMES])
        + (f" and {len(names) - _SHOWN_NAMES:,} more" if len(names) > _SHOWN_NAMES else "")
        + f" ({reason})"
        for reason, names in groups.items()
    )
