"""What an output may replace.

An output's `kind` is a format's name, or model, thesaurus, plot, export, lexicon or report.
"""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import IO

from simtag.formats import registry
from simtag.formats.base import Format
from simtag.system import archive
from simtag.system.errors import SimtagError
from simtag.system.paths import PathLike, extension
from simtag.system.replacing import refuse_overwrite, write_atomically


def output_format(
    inputs: Sequence[str], own: Format, path: PathLike | None, to: str | None
) -> Format:
    """The format asked for, or that of the name, or else `own`, which the first input has."""
    named = [format for format in registry.by_ending(path or "") if format.write]
    if to:
        format = registry.named(to)
    elif named:
        # Several formats share .xml.
        shared = own.edits_copy and own.write and all(x.edits_copy for x in named)
        same = own in named or (shared and extension(path or "") in (".xml", extension(inputs[0])))
        format = own if same else named[0]
    else:
        format = own if own.write else registry.named("tsv")
    if format.write is None:
        raise SimtagError(f"cannot write {format.name!r}; use {registry.WRITABLE}")
    if format.edits_copy and format is not own:
        raise SimtagError(
            f"{inputs[0]}: this is {own.name}, and {format.name} is written only into a copy of "
            f"a file that is {format.name} already; choose another format, as with --to conllu"
        )
    if format.edits_copy and len(inputs) > 1:
        raise SimtagError(
            f"{inputs[0]}: {format.name} is written into a copy of one file, and there are "
            f"{len(inputs):,}; name a folder, as in -o tagged/, or another format with --to"
        )
    return format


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
