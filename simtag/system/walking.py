"""The files in a folder, less those that their names show to be no texts."""

import os
import re
from collections.abc import Iterator
from pathlib import PurePath
from typing import NamedTuple

from simtag.system.errors import SimtagError
from simtag.system.paths import PathLike, Paths, listed

BACKUP, NO_TEXT, NO_FILE, REPEAT = "backup", "no text", "no file", "linked twice"

_BACKUP = re.compile(
    r".*(~|\.(bak\d*|backup|old|orig|tmp|swp|wbk|xlk|asd|eaf\.\d+))|#.*#|~\$.*"
    r"|.*\.backup-\d+(\..*)?|backup of .*",
    re.IGNORECASE,
)
# As file managers name a copy. It is a backup only where the original stands beside it.
_COPY = re.compile(
    r"^copy of |[ _.-]+(copy|backup|bak|old)( ?\(?\d+\)?)?(?=\.[^.]+$|$)| \([^()]*conflict[^()]*\)",
    re.IGNORECASE,
)
# What operating systems, browsers and the field tools keep beside texts.
_NO_TEXT = re.compile(
    r"thumbs\.db|icon\r|__macosx|\$recycle\.bin|(readme|licen[cs]e)(\.(txt|md|rst))?"
    r"|.*\.(ini|lnk|url|webloc|css|js|svg|xsd|dtd|xslt?|pfsx?|typ|lng|prj|lift-ranges|ldml|vec)",
    re.IGNORECASE,
)


class Entry(NamedTuple):
    path: str
    passed_over: str = ""  # The reason, if it is.


def _by_name(name: str, beside: set[str]) -> str:
    original = _COPY.sub("", name)
    if _BACKUP.fullmatch(name) or (original != name and original in beside):
        return BACKUP
    return NO_TEXT if _NO_TEXT.fullmatch(name) else ""


def walk(folder: str, seen: set[str] | None = None) -> Iterator[Entry]:
    """All that is not hidden, by name. Links are followed, but nothing is reached twice."""
    seen = set() if seen is None else seen
    seen.add(real := os.path.realpath(folder))
    try:
        with os.scandir(folder) as found:
            # Links come last, so that a file is known by its own name.
            items = sorted((x.is_symlink(), x.name, x.is_symlink() or x.is_file()) for x in found)
    except OSError as error:
        raise SimtagError(f"cannot be read ({error.strerror}); allow it", file=folder) from error
    names = {name for _, name, _ in items}
    for linked, name, plain in items:
        if name.startswith("."):
            continue
        path = os.path.join(folder, name)
        target = os.path.realpath(path) if linked else os.path.join(real, name)
        above = linked and PurePath(real).is_relative_to(target)
        if reason := _by_name(name, names) or (REPEAT if target in seen or above else ""):
            yield Entry(path, reason)
        elif (plain and not linked) or os.path.isfile(path):
            seen.add(target)
            yield Entry(path)
        elif os.path.isdir(path):
            yield from walk(path, seen)
        else:
            yield Entry(path, NO_FILE)


def is_folder(path: PathLike) -> bool:
    """Whether this input is a folder. It has to exist."""
    if path != "-" and not os.path.exists(path):
        raise SimtagError("no such file or folder; check the name", file=path)
    return path != "-" and os.path.isdir(path)


def files_in(paths: Paths) -> Iterator[str]:
    for path in listed(paths):
        if is_folder(path):
            yield from (entry.path for entry in walk(path) if not entry.passed_over)
        else:
            yield path
