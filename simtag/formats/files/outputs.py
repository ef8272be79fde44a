"""What an output may replace, and what is kept of the old file.

An output's `kind` is a format's name, or model, thesaurus, plot, export, lexicon or report.
"""

import io
import os
import tempfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from itertools import count
from typing import IO, Any, cast

from simtag.formats.files import authorship, output_types
from simtag.formats.files.authorship import Fingerprint, Output
from simtag.formats.files.output_types import CORPUS, EMPTY, SAVED, article, family
from simtag.system import replacing as files
from simtag.system.errors import Option, SimtagError, log
from simtag.system.paths import PathLike, listed, split_name


def check_output(
    path: PathLike | None, kind: str, inputs: Iterable[PathLike | None] = (), force: bool = False
) -> None:
    """Stop before any work if the output would take the place of an input, or of another kind."""
    named = listed(path for path in inputs if path is not None)
    streamed = path is None or files.is_stream(path)
    exists = not streamed and os.path.isfile(path or "")
    old = output_types.kind_of(str(path), kind) if exists else None
    # An earlier result of this kind in an input folder is not read, so it may be replaced.
    if family(kind) != CORPUS and (old == kind or streamed):
        named = [name for name in named if not os.path.isdir(name)]
    files.refuse_overwrite(path, named)
    if path is None or streamed:
        return
    if old is not None and not force:
        if old not in (EMPTY, family(kind)):
            raise SimtagError(
                f"this is {article(old)}, which would be lost to {article(family(kind))}; "
                "choose another name, or give ",
                Option("force", True),
                file=path,
            )
        try:
            with suppress(FileNotFoundError):  # Another run may be replacing it just now.
                open(path, "r+b").close()  # It may be read-only, or on Windows open in Excel.
        except OSError as error:
            raise files.cannot_write(path, error) from error
    if family(kind) != CORPUS:  # `destinations` knows which endings suit a format.
        output_types.refuse_ending(path, kind)


class _Fingerprinting(io.RawIOBase):
    def __init__(self, stream: IO[bytes], fingerprint: Fingerprint) -> None:
        self._stream, self._fingerprint = stream, fingerprint

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self._fingerprint.update(data)
        return self._stream.write(data)

    def flush(self) -> None:
        self._stream.flush()

    def close(self) -> None:
        """The stream is its owner's to close."""


def _one_at_a_time(target: str) -> AbstractContextManager[Any]:
    from filelock import FileLock

    name = f"simtag-{zlib.crc32(os.fsencode(os.path.realpath(target))) % 16}.lock"
    with suppress(OSError):
        return FileLock(os.path.join(authorship.cache_folder(), name)).acquire()
    return FileLock(os.path.join(tempfile.gettempdir(), name)).acquire()


def _name_beside(target: str, word: str, content: str) -> str:
    """As `out.backup-1.tsv`. Only the same content or a model's bare guesses make way."""
    stem, ending, packed = split_name(target)
    return next(
        name
        for name in (f"{stem}.{word}-{number}{ending}{packed}" for number in count(1))
        if not os.path.lexists(name)
        or authorship.holds(name) == authorship.GUESSES
        or (os.path.isfile(name) and files.same_bytes(name, content))
    )


def _put_in_place(draft: str, target: str, keeps_old: bool) -> str | None:
    """Returns the name of the backup, if one was made."""
    if not keeps_old:
        files.put_in_place(draft, target)
        return None
    with _one_at_a_time(target):  # Even with no file there: another run may just have moved it.
        backup = None
        is_filled = os.path.exists(target) and os.path.getsize(target)
        if is_filled and not files.same_bytes(draft, target):
            files.replace_file(target, backup := _name_beside(target, "backup", target))
        files.put_in_place(draft, target)
        return backup


def _tell(path: str, backup: str) -> None:
    log.warning("%s: the old file differed, and is kept as %s.", path, backup)


@contextmanager
def replacing(
    path: PathLike | None,
    kind: str,
    force: bool = False,
    described: Callable[[], Output] | None = None,
    inputs: Sequence[str] = (),
    kept: Callable[[str, str], None] = _tell,
) -> Iterator[IO[bytes]]:
    """The stream to write a result to. None or `-` is standard output.

    Once a corpus is written, `described` says what it holds. `kept` is told the file's name and
    that of its backup.
    """
    check_output(path, kind, force=force)
    fingerprint, is_corpus = Fingerprint(), family(kind) == CORPUS

    def note(target: str | None) -> None:
        """Guesses that all agree with a person's labels must not disown that person's file."""
        output = described() if described else Output(kind)
        others = [target] if target and output.holds in authorship.GUESSED else []
        others += (
            inputs
            if output.holds in (authorship.GUESSES_IN_COPY, authorship.GUESSES_AND_LABELS)
            else []
        )
        if (described or not is_corpus) and not authorship.is_a_persons(fingerprint, others):
            authorship.note(fingerprint, target, output)

    def finish(draft: str, target: str) -> None:
        # Nobody corrects a model, and a result that is just as it was written can be made again.
        keeps_old = not force and kind not in SAVED and (is_corpus or not authorship.holds(target))
        if kind not in SAVED:  # Before the file is there, so that a kill leaves none unknown.
            if os.path.exists(target):
                files.flush_to_disk(draft)
            note(target)
        try:
            backup = _put_in_place(draft, target, keeps_old)
        except PermissionError as error:
            os.replace(draft, rescued := _name_beside(target, "new", draft))
            raise SimtagError(
                f"cannot be replaced, as it may be open in another program; "
                f"the result is in {rescued}",
                file=target,
            ) from error
        if backup:
            kept(target, backup)

    with files.write_atomically(path, finish) as stream:
        yield stream if kind in SAVED else cast(IO[bytes], _Fingerprinting(stream, fingerprint))
        if files.is_stream(path) and kind not in SAVED and not stream.isatty():
            note(files.name_of(stream))
