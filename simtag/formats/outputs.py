"""What an output may replace.

An output's `kind` is a format's name, or model, thesaurus, plot, export, lexicon or report.
"""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import IO

from simtag.formats import registry
from simtag.system import archive
from simtag.system.errors import SimtagError
from simtag.system.paths import PathLike
from simtag.system.replacing import refuse_overwrite, write_atomically


def check_output(
    path: PathLike | None, kind: str, inputs: Iterable[PathLike | None] = (), force: bool = False
) -> None:
    """Stop before any work if the output would take the place of an input, or of a corpus."""
    refuse_overwrite(path, inputs)
    if force or path is None or kind not in ("model", "thesaurus") or not os.path.isfile(path):
        return
    if (
        registry.by_ending(path)
        and os.path.getsize(path)
        and not archive.is_archive(os.fspath(path))
    ):
        raise SimtagError(f"{path}: this text file would be lost; choose another output name")


@contextmanager
def replacing(path: PathLike | None, kind: str, force: bool = False) -> Iterator[IO[bytes]]:
    """The stream to write a result to. None or `-` is standard output."""
    check_output(path, kind, force=force)
    with write_atomically(path) as stream:
        yield stream
