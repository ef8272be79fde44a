"""File names."""

import os
from collections.abc import Iterable

type PathLike = str | os.PathLike[str]
type Paths = PathLike | Iterable[PathLike]

COMPRESSED = (".gz", ".xz", ".bz2", ".zst")


def split_name(path: PathLike) -> tuple[str, str, str]:
    """`a.TSV.gz` as `a`, `.TSV` and `.gz`."""
    rest, packed = os.path.splitext(path)
    return (*os.path.splitext(rest), packed) if packed.lower() in COMPRESSED else (rest, packed, "")


def extension(path: PathLike) -> str:
    """The ending of a file's name, looking past that of its compression."""
    return split_name(path)[1].lower()


def listed(paths: Paths) -> list[str]:
    return [os.fspath(x) for x in ([paths] if isinstance(paths, str | os.PathLike) else paths)]


def shown(path: str) -> str:
    """A name fit for UTF-8 output, even where the file system has it in another encoding."""
    return path if path.isascii() else os.fsencode(path).decode(errors="replace")
