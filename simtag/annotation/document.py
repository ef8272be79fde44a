"""The CoNLL-U file that the page's labels go to."""

import os
from pathlib import Path

import numpy as np
from filelock import FileLock, Timeout

from simtag.formats import conllu, corpus, inputs
from simtag.formats.base import Reading, Writing
from simtag.formats.tagset import is_universal
from simtag.system.errors import SimtagError
from simtag.system.files import Block, expand
from simtag.system.paths import COMPRESSED
from simtag.system.replacing import refuse_overwrite, write_atomically
from simtag.text.batch import Batch
from simtag.text.strings import Strings


def _letters(text: Batch) -> str:
    return "".join(text.tokens()[0].text().split())


def _whole(path: str, reading: Reading) -> bytes:
    return b"".join(block.data for block in reading.open(path).blocks(len))


class Document:
    """Plain CoNLL-U is filled in where it is. Anything else is copied to CoNLL-U first."""

    def __init__(self, file: str, output: str | None, reading: Reading, tags: list[str]) -> None:
        if expand(file) != [file] or file == "-":
            if output is None:
                raise SimtagError(f"{file}: name the CoNLL-U file for the labels with -o")
            own_format = False
        else:
            own_format = inputs.format_of(reading.open(file), reading) is conllu.FORMAT
        in_place = (
            own_format
            and output is None
            and not file.endswith(COMPRESSED)
            and not reading.encodings
        )
        if output is None and not in_place:
            stem = Path(file).with_suffix("") if file.endswith(COMPRESSED) else Path(file)
            output = str(stem.with_suffix(".labels.conllu" if own_format else ".conllu"))
        refuse_overwrite(output, [file])
        self.path = output or file
        target = Path(self.path).resolve()
        self._lock = FileLock(
            target.with_name(f".{target.name}.lock"), timeout=0, thread_local=False
        )
        try:
            self._lock.acquire()
        except Timeout:
            raise SimtagError(
                f"{self.path}: is open in another simtag annotate; use that one"
            ) from None
        source = None if in_place else inputs.read_whole(file, reading)
        if source is not None and not target.exists():
            self._copy(
                corpus.with_tags(source),
                tags,
                _whole(file, reading) if own_format else None,
            )
        self._stamp = self._current_stamp()
        self.text = conllu.parse(self.path, Block(_whole(self.path, Reading()), 1))
        if not len(self.text):
            raise SimtagError(f"{self.path}: holds no words; check the file")
        if source is not None and _letters(source) != _letters(self.text):
            raise SimtagError(
                f"{self.path}: holds another text than {file}; name a new file with -o"
            )
        self.column = corpus.tag_source(
            self.text, None if not tags else "upos" if is_universal(tags) else "xpos"
        )
        self._saved = corpus.with_tags(self.text, self.column).columns["tag"]
        self._changes: dict[int, str] = {}

    def _copy(self, source: Batch, tags: list[str], content: bytes | None) -> None:
        with write_atomically(self.path) as stream:
            if content is None:
                column = "upos" if is_universal(tags + corpus.tagset(source)) else "xpos"
                assert conllu.FORMAT.write
                results = [(source, {"tag": source.columns["tag"]})]
                conllu.FORMAT.write(results, stream, Writing(column, guessed=False))
            else:
                stream.write(content)

    def _current_stamp(self) -> tuple[int, ...]:
        if not os.path.exists(self.path):
            return ()
        status = os.stat(self.path)
        return status.st_mtime_ns, status.st_size

    def tag(self, position: int) -> str:
        return self._changes.get(position) or self._saved.at(position)

    def tags(self) -> Strings:
        changes = self._changes
        return self._saved.replaced(
            np.array(list(changes), np.int64), Strings.of(list(changes.values()))
        )

    def render(self, changes: dict[int, str]) -> memoryview:
        (grid, rows), positions = self.text.original, sorted(changes)
        values = {conllu.ANNOTATION[self.column]: Strings.of([changes[i] for i in positions])}
        return grid.rewritten(rows[positions], values).data

    def set(self, position: int, tag: str) -> None:
        """Returns only when the tag is on disk."""
        if self._current_stamp() != self._stamp:
            raise SimtagError(
                f"{self.path}: was changed by another program; restart simtag annotate"
            )
        changes = self._changes | {position: tag}
        with write_atomically(self.path) as stream:
            stream.write(self.render(changes))
        self._changes, self._stamp = changes, self._current_stamp()

    def close(self) -> None:
        self._lock.release()
