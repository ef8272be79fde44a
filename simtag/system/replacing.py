"""Writing output so that a failure leaves the old file intact."""

import errno
import os
import secrets
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from xopen import xopen

from simtag.system.errors import SimtagError
from simtag.system.files import expand
from simtag.system.paths import COMPRESSED, PathLike


def refuse_overwrite(output: PathLike | None, inputs: Iterable[PathLike | None]) -> None:
    """Stop before any work if the output is one of the inputs, or cannot be made."""
    if output is None or output == "-":
        return
    if not Path(output).resolve().parent.is_dir() or os.path.isdir(output):
        raise SimtagError(f"{output}: cannot be written; name a file in a folder that exists")
    if not os.path.isfile(output):
        return
    for path in expand(path for path in inputs if path is not None):
        status = os.stat(path) if path != "-" else None
        with suppress(OSError):
            if os.path.samestat(status or os.fstat(sys.stdin.fileno()), os.stat(output)):
                raise SimtagError(f"{output}: this is also an input; choose another output name")


@contextmanager
def write_atomically(path: PathLike | None) -> Iterator[IO[bytes]]:
    """A stream that replaces the file only when all is on disk. None or `-` is standard output."""
    if path is None or path == "-":
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    try:
        if os.path.exists(path) and not os.path.isfile(path):  # A device or a pipe.
            with open(path, "wb") as stream:
                yield stream
            return
        target = Path(path).resolve()
        draft = target.with_name(f".{secrets.token_hex(4)}.{target.name[-100:]}")
        try:
            with open(draft, "xb") as stream:
                if target.exists():
                    shutil.copymode(target, draft)
                if target.suffix in COMPRESSED:
                    with xopen(draft, "wb", threads=0) as packed:
                        yield packed
                else:
                    yield stream
                stream.flush()
                os.fsync(stream.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        remedy = "free some space" if error.errno == errno.ENOSPC else "choose another place"
        raise SimtagError(f"{path}: cannot be written ({error.strerror}); {remedy}") from error
