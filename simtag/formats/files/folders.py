"""Which files of a folder are read. A file that is named itself always is."""

import os
import re
import sys
from collections import defaultdict
from contextlib import suppress

from simtag.formats import registry
from simtag.formats.files import authorship, repeats
from simtag.formats.format import Format
from simtag.formats.lines import text
from simtag.formats.reading import Purpose, Reading
from simtag.system import replacing, walking
from simtag.system.errors import SimtagError, log
from simtag.system.paths import PathLike, Paths, extension, listed, shown, split_name

_OUTPUT, _UNTAGGED, _SAME_TEXT = "unchanged output of simtag", "no tags", "repeats a text"
_WORD_LIST = "word list"
_FIRST_CELL = re.compile(rb"\S+\t")
_DOWNLOAD = re.compile(r"(.*)\.tagged ?(\(\d+\))?")  # Browsers number those of one name.
_SHOWN_NAMES = 3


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
    held = {path: authorship.holds(path) for path, reason in reasons.items() if not reason}
    reasons |= {path: _by_content(path, reading) for path in held}
    readable = [path for path in held if not reasons[path]]
    outputs = [path for path in readable if _is_guesswork(path, held[path], reading)]
    # A folder of nothing but outputs is what the user means, unless labels are wanted.
    if len(outputs) < len(readable) or reading.purpose is Purpose.ANNOTATION:
        reasons |= dict.fromkeys(outputs, _OUTPUT)
    reasons |= {path: _OUTPUT for path in held if held[path] in ("plot", "export", "report")}
    reasons |= dict.fromkeys(_downloads_beside_labels(readable, held), _OUTPUT)
    readable = [path for path in readable if not reasons[path]]
    derived = _derived(readable, held, reading)
    if 0 < len(derived) < len(readable):
        others = [path for path in readable if path not in derived]
        reasons |= dict.fromkeys(repeats.repeated(list(derived), others, reading), _SAME_TEXT)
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
    if output is not None and authorship.holds(output):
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
    """The reason to pass over a file, if there is one."""
    named, wants_labels = registry.by_ending(path), reading.purpose is Purpose.ANNOTATION
    if named and all(x.read for x in named) and not (wants_labels and text.FORMAT in named):
        return ""
    format = _format(path, reading)
    if format is None:
        return walking.NO_TEXT
    if format.read is None and reading.purpose is not Purpose.CONTENTS:
        return _WORD_LIST
    return _UNTAGGED if wants_labels and format is text.FORMAT else ""


def _is_guesswork(path: str, held: str | None, reading: Reading) -> bool:
    """Where labels are wanted, a copy that marks its guesses still has those of its source."""
    if held in (None, authorship.CONVERTED, authorship.MARKED_GUESSES):
        return False
    format = _format(path, reading) if reading.purpose is Purpose.ANNOTATION else None
    return not (format and format.edits_copy)


def _downloads_beside_labels(files: list[str], held: dict[str, str | None]) -> list[str]:
    """What the page gave, and nobody has changed, holds only an earlier state of its labels."""
    marking = (authorship.MARKED_GUESSES, authorship.GUESSES_AND_LABELS)
    names = ((x, _DOWNLOAD.fullmatch(split_name(x)[0])) for x in files if held[x] in marking)
    return [
        path
        for path, name in names
        if name and any(name[1] + ending in held for ending in (".conllu", ".labels.conllu"))
    ]


def _is_table_as_txt(path: str) -> bool:
    if path.lower().endswith(".txt"):
        with suppress(OSError), open(path, "rb", buffering=0) as stream:
            return bool(_FIRST_CELL.match(stream.read(100)))
    return False


def _derived(files: list[str], held: dict[str, str | None], reading: Reading) -> dict[str, None]:
    """Files that may have been made from others: outputs and, where text is wanted, corpora."""
    made = [path for path in files if held[path]]
    if reading.purpose is not Purpose.ANNOTATION:
        written = {x for f in registry.FORMATS if f.write and not f.edits_copy for x in f.endings}
        corpora = [path for path in files if extension(path) in written or _is_table_as_txt(path)]
        labels = [path for path in corpora if path.lower().endswith(".labels.conllu")]
        made += corpora if len(corpora) < len(files) else labels
    return dict.fromkeys(made)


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
