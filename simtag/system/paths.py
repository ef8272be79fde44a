"""File names."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TypeAlias

PathLike: TypeAlias = str | os.PathLike[str]
Paths: TypeAlias = PathLike | Iterable[PathLike]

COMPRESSED = (".gz", ".xz", ".bz2", ".zst")


def extension(path: PathLike) -> str:
    """The ending of a file's name, looking past that of its compression."""
    name = Path(os.fspath(path).lower())
    return (name.with_suffix("") if name.suffix in COMPRESSED else name).suffix
