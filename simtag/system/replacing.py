"""Writing output so that neither a failure nor a second run loses the old file."""

import errno
import os
import platform
import re
import secrets
import shutil
import stat
import sys
import time
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any

from simtag.system import packing
from simtag.system.errors import SimtagError
from simtag.system.paths import PathLike, split_name
from simtag.system.walking import files_in

_DESCRIPTOR = re.compile(r"(?:/dev|/proc/\d+(?:/task/\d+)?)/fd/(\d+)")
_DRAFT = re.compile(r"\.simtag-([\da-f]+)-(?:(\d{1,9})-)?[\da-f]+\.tmp")
_next_tidying: dict[str, float] = {}
_MAX_LINKS = 40  # As Linux has it.
_WAITS = (0.02, 0.1, 0.4)  # Seconds. On Windows, a virus scanner holds a new file for a moment.
_COMPARED_BYTES = 1 << 20


def descriptor(path: PathLike | None) -> int | None:
    """The open file that None, `-` or a name such as /dev/stdout stands for."""
    if path is None or path == "-":
        return 1
    for _ in range(_MAX_LINKS):
        folder, name = os.path.split(path)
        if name.isdigit() and (
            match := _DESCRIPTOR.fullmatch(os.path.join(os.path.realpath(folder), name))
        ):
            return int(match[1])
        if not os.path.islink(path):
            return None
        path = os.path.join(folder, os.readlink(path))
    raise SimtagError("is a link that leads back to itself; choose another output name", file=path)


def is_stream(path: PathLike | None) -> bool:
    """Whether output goes to an open file, a device or a pipe, and so replaces nothing."""
    if path is None or descriptor(path) is not None:
        return True
    return os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path))


def followed(path: PathLike) -> str:
    """The file that a link leads to, or else the path as it is."""
    return os.path.realpath(path) if os.path.islink(path) else os.fspath(path)


def identity(file: PathLike | int | IO[Any]) -> tuple[int, int] | None:
    """What all names of a regular file have in common. None for anything else."""
    with suppress(OSError, ValueError, AttributeError):
        status = os.stat(file if isinstance(file, str | int | os.PathLike) else file.fileno())
        if stat.S_ISREG(status.st_mode) and status.st_ino:
            return status.st_dev, status.st_ino
    return None


def is_new_file(stream: IO[Any]) -> bool:
    """Whether the stream goes to an empty file, as after `> out.tsv`."""
    return identity(stream) is not None and not os.fstat(stream.fileno()).st_size


def name_of(stream: IO[Any]) -> str | None:
    """The file that the shell has sent a stream to, where the system tells."""
    with suppress(OSError, ValueError):
        name = os.readlink(f"/proc/self/fd/{stream.fileno()}")
        return name if identity(name) == identity(stream) is not None else None
    return None


def output_identity(path: PathLike | None) -> tuple[int, int] | None:
    number = descriptor(path)
    return identity(sys.stdout if number == 1 else number if number is not None else path or "")


def also_an_input(name: PathLike) -> SimtagError:
    return SimtagError("this is also an input; choose another output name", file=name)


def refuse_overwrite(output: PathLike | None, inputs: Iterable[PathLike | None]) -> None:
    """Stop before any work if the output is one of the inputs, or cannot be made."""
    if output is not None and not is_stream(output):
        folder = os.path.dirname(followed(output)) or os.curdir
        if not os.path.isdir(folder) or os.path.isdir(output) or not os.path.basename(output):
            raise SimtagError("cannot be written; name a file in a folder that exists", file=output)
    if inputs and (written := output_identity(output)):
        for path in files_in(path for path in inputs if path is not None):
            if identity(sys.stdin if path == "-" else path) == written:
                raise also_an_input(path if output in (None, "-") else output or "")


def replace_file(source: str, target: str) -> None:
    for wait in _WAITS:
        with suppress(PermissionError):
            return os.replace(source, target)
        time.sleep(wait)
    return os.replace(source, target)


def same_bytes(first: str, second: str) -> bool:
    if os.path.getsize(first) != os.path.getsize(second):
        return False
    with open(first, "rb") as one, open(second, "rb") as other:
        while (chunk := one.read(_COMPARED_BYTES)) == other.read(_COMPARED_BYTES):
            if not chunk:
                return True
    return False


def flush_to_disk(path: str) -> None:
    with open(path, "r+b") as stream:
        os.fsync(stream.fileno())


def put_in_place(draft: str, target: str) -> None:
    if os.path.exists(target):
        flush_to_disk(draft)  # Or a power cut could leave neither file.
        with suppress(FileNotFoundError):  # Another run may have moved it just now.
            shutil.copymode(target, draft)
    replace_file(draft, target)


def cannot_write(path: PathLike, error: OSError) -> SimtagError:
    remedy = "free some space" if error.errno == errno.ENOSPC else "choose another place"
    if isinstance(error, PermissionError) and os.path.isfile(path):
        remedy = "close it if it is open in another program, or choose another name"
    return SimtagError(f"cannot be written ({error.strerror}); {remedy}", file=path)


def _new_draft(folder: str) -> str:
    """A hidden name that tells which process writes it. Those of dead processes are removed."""
    host = f"{zlib.crc32(platform.node().encode()):x}"
    if time.monotonic() > _next_tidying.get(folder, 0):  # Not for each of many outputs.
        _next_tidying.clear()
        _next_tidying[folder] = time.monotonic() + 1
        for draft in filter(None, map(_DRAFT.fullmatch, os.listdir(folder or os.curdir))):
            path, is_local = os.path.join(folder, draft[0]), draft[1] == host and draft[2]
            with suppress(OSError):
                if _is_abandoned(path, int(draft[2]) if is_local else None):
                    os.unlink(path)
    return os.path.join(folder, f".simtag-{host}-{os.getpid()}-{secrets.token_hex(4)}.tmp")


def _is_abandoned(draft: str, process: int | None) -> bool:
    """`process` is None for one of another computer. Windows refuses to remove an open file."""
    if process is None or sys.platform == "win32":
        return time.time() - os.path.getmtime(draft) > (60 if process else 24 * 3600)
    try:
        os.kill(process, 0)  # Sends nothing, and only asks whether it is there.
    except ProcessLookupError:
        return True
    return False


@contextmanager
def write_atomically(
    path: PathLike | None, finish: Callable[[str, str], None] = put_in_place
) -> Iterator[IO[bytes]]:
    """A stream to a draft, which `finish` puts in the file's place. None or `-` is stdout."""
    number = descriptor(path)
    if path is None or number == 1:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    try:
        if is_stream(path):  # Opening /dev/stderr by its name would empty a log.
            with open(path if number is None else os.dup(number), "wb") as stream:
                yield stream
            return
        target = followed(path)
        draft = _new_draft(os.path.dirname(target))
        try:
            with open(draft, "xb") as stream:
                with suppress(FileNotFoundError):  # A private file stays so meanwhile.
                    os.chmod(draft, os.stat(target).st_mode | stat.S_IWUSR)
                if ending := split_name(path)[2]:
                    with packing.through(stream, "wb", ending[1:].lower()) as packed:
                        yield packed
                else:
                    yield stream
            finish(draft, target)
        finally:
            with suppress(FileNotFoundError):
                os.unlink(draft)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise cannot_write(path, error) from error
