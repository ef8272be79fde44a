"""What an output may replace, and what is kept of the old file.

An output's `kind` is a format's name, or model, thesaurus, plot, export, lexicon or report.
"""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO

from simtag.formats.files import output_types
from simtag.system import replacing as files
from simtag.system.errors import Option, SimtagError, log
from simtag.system.paths import PathLike, listed
from simtag.system.stamps import stamp, stamp_of


def check_output(
    path: PathLike | None, kind: str, inputs: Iterable[PathLike | None] = (), force: bool = False
) -> None:
    """Stop before any work if the output would take the place of an input, or of another kind."""
    named = listed(path for path in inputs if path is not None)
    streamed = path is None or files.is_stream(path)
    old = (
        None
        if streamed or not os.path.isfile(path or "")
        else output_types.kind_of(str(path), kind)
    )
    # An earlier result of this kind in an input folder is not read, so it may be replaced.
    if output_types.family(kind) != output_types.CORPUS and (old == kind or streamed):
        named = [name for name in named if not os.path.isdir(name)]
    files.refuse_overwrite(path, named)
    if path is None or streamed:
        return
    if old is not None and not force:
        if old not in (output_types.EMPTY, output_types.family(kind)):
            raise SimtagError(
                f"this is {output_types.article(old)}, which would be lost to "
                f"{output_types.article(output_types.family(kind))}; choose another name, or give ",
                Option("force", True),
                file=path,
            )
        try:
            open(path, "r+b").close()  # It may be read-only, or on Windows open in Excel.
        except OSError as error:
            raise files.cannot_write(path, error) from error
    if (
        output_types.family(kind) != output_types.CORPUS
    ):  # `destinations` knows which endings suit a format.
        output_types.refuse_ending(path, kind)


def _tell(path: str, backup: str) -> None:
    log.warning("%s: the old file differed, and is kept as %s.", path, backup)


def _finish(
    mark: str | None, keep: bool, kept: Callable[[str, str], None], draft: str, target: str
) -> None:
    old, backup = os.path.exists(target) and os.path.getsize(target), None
    try:
        if old and keep and files.same_bytes(draft, target):
            if not (mark and stamp_of(target)):  # A person's file stays theirs.
                return os.utime(target)
        else:
            if old and keep:
                files.flush_to_disk(draft)
                files.replace_file(target, backup := files.name_beside(target, "backup"))
            files.put_in_place(draft, target)
    except PermissionError as error:
        os.replace(draft, rescued := files.name_beside(target, "new"))
        if mark:
            stamp(rescued, mark)
        raise SimtagError(
            f"cannot be replaced, as it may be open in another program; the result is in {rescued}",
            file=target,
        ) from error
    if mark:
        stamp(target, mark)
    return kept(target, backup) if backup else None


@contextmanager
def replacing(
    path: PathLike | None,
    kind: str,
    force: bool = False,
    mark: str | None = None,
    kept: Callable[[str, str], None] = _tell,
) -> Iterator[IO[bytes]]:
    """The stream to write a result to. None or `-` is standard output.

    A corpus is stamped with `mark`. `kept` is told the file's name and that of its backup.
    """
    check_output(path, kind, force=force)
    corpus = output_types.family(kind) == output_types.CORPUS
    mark = mark if corpus or kind in output_types.SAVED else kind
    # Nobody corrects a model, and a result that is just as it was written can be made again.
    keep = not force and kind not in output_types.SAVED and (corpus or not stamp_of(str(path)))
    redirected = files.descriptor(path) == 1 and files.is_new_file(sys.stdout)
    with files.write_atomically(path, partial(_finish, mark, keep, kept)) as stream:
        yield stream
    if redirected and mark:
        stamp(sys.stdout.fileno(), mark)
