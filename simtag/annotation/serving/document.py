"""The CoNLL-U file that the page's labels go to."""

import json
import os
import re
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock, Timeout

from logdice.compiled import Array
from simtag.annotation.serving import offering
from simtag.annotation.serving.saving import LineFile
from simtag.formats import corpus, inputs
from simtag.formats.lines import conllu, journal
from simtag.formats.lines.conllu.cells import in_misc
from simtag.formats.reading import Reading, Writing
from simtag.formats.tagset import is_universal
from simtag.system.errors import SimtagError
from simtag.system.files import Block
from simtag.system.paths import COMPRESSED, extension
from simtag.system.replacing import is_stream, refuse_overwrite, write_atomically
from simtag.tagger.training import CHAIN_TAGS
from simtag.text.batch import Batch
from simtag.text.strings import Strings

NO_TAG = "_"


def _letters(text: Batch) -> str:
    """What stays the same however a text is cut into words."""
    return re.sub(r"\W+", "", text.tokens()[0].text())


def _without_guess(cells: list[str]) -> list[str]:
    """A word's line, less a guess that a download had marked, and less the mark."""
    items = cells[conllu.MISC].rstrip("\r")
    ending, marks = cells[conllu.MISC][len(items) :], re.findall(r"(?:^|\|)(Guess=[^|]*)", items)
    for column in (conllu.ANNOTATION[name] for name in offering.COLUMNS if marks):
        cells[column] = NO_TAG if f"Guess={in_misc(cells[column])}" in marks else cells[column]
    cells[conllu.MISC] = ("|".join(x for x in items.split("|") if x not in marks) or "_") + ending
    return cells


def _is_conllu(file: str, reading: Reading) -> bool:
    return os.path.isfile(file) and inputs.format_of(reading.open(file), reading) is conllu.FORMAT


def _place_for(file: str, reading: Reading) -> str:
    """Plain CoNLL-U is filled in where it is. Anything else is copied to CoNLL-U first."""
    if not os.path.isfile(file):
        if file != "-" and not os.path.exists(file):
            raise SimtagError("no such file or folder; check the name", file=file)
        raise SimtagError("name the CoNLL-U file for the labels with -o", file=file)
    packed, own_format = file.lower().endswith(COMPRESSED), _is_conllu(file, reading)
    if own_format and not (packed or reading.encodings or reading.tag_map):
        return file
    stem = Path(file).with_suffix("") if packed else Path(file)
    taken = stem.suffix.lower() == ".conllu"
    return str(stem.with_suffix(".labels.conllu" if own_format or taken else ".conllu"))


def _check_place(path: str) -> None:
    exists, folder = os.path.exists(path), os.path.dirname(os.path.realpath(path))
    if is_stream(path) or not all(os.access(x, os.W_OK) for x in [folder] + [path] * exists):
        raise SimtagError("cannot be written; name a file for the labels with -o", file=path)
    if not exists and extension(path) not in ("", ".conll", *conllu.FORMAT.endings):
        raise SimtagError("labels are kept as CoNLL-U; name a file that ends in .conllu", file=path)


class Document:
    """The words, and for each the number of its tag among `names`, where 0 is none."""

    def __init__(
        self,
        file: str,
        output: str | None,
        reading: Reading,
        tags: dict[str, str],
        column: str | None = None,
        further_tags: list[str] | None = None,
    ) -> None:
        """`further_tags`, those of word lists and relatives, serve where no tags are given."""
        self.path = output or _place_for(file, reading)
        in_place = output is None and self.path == file
        if not in_place:
            refuse_overwrite(self.path, [file])
        _check_place(self.path)
        source = None if in_place else inputs.read_whole(file, reading)
        self.folder = journal.side_folder(self.path)
        with ExitStack() as held:
            held.callback(self._lock().release)
            if source is not None and not os.path.exists(self.path):
                self._copy(file, reading, source, column)
            self._file = LineFile(self.path)
            held.callback(self._file.close)
            self.text = conllu.parse(self.path, Block(self._file.original, 1), Reading())
            if not len(self.text):
                raise SimtagError("holds no words; check the file", file=self.path)
            if source is not None and _letters(source) != _letters(self.text):
                raise SimtagError(
                    f"holds another text than {file}; name a new file with -o", file=self.path
                )
            self._choose_tags(tags, column, further_tags or [])
            self.close = held.pop_all().close

    def _lock(self) -> FileLock:
        self.folder.mkdir(exist_ok=True)
        with suppress(OSError):  # Nobody may look into it who may not read the file.
            unread = ~os.stat(self.path).st_mode & 0o044
            self.folder.chmod(self.folder.stat().st_mode & ~(unread | unread >> 1 | unread >> 2))
        lock = FileLock(self.folder / "lock", timeout=0, thread_local=False)
        try:
            lock.acquire()
        except Timeout:
            raise SimtagError(
                "is open in another simtag annotate; use that one", file=self.path
            ) from None
        if not os.path.exists(self.path):  # What was kept is of a file that is gone.
            for stale in self.folder.glob("*.jsonl"):
                stale.unlink()
        return lock

    def _copy(self, file: str, reading: Reading, source: Batch, column: str | None) -> None:
        with write_atomically(self.path) as stream:
            if _is_conllu(file, reading) and not reading.tag_map:
                stream.writelines(block.data for block in reading.open(file).blocks(len))
                return
            source = corpus.with_tags(source, column)
            column = column or ("upos" if is_universal(corpus.tagset(source)) else "xpos")
            assert conllu.FORMAT.write
            results = [(source, {"tag": source.columns["tag"]})]
            conllu.FORMAT.write(results, stream, Writing(tag_column=column, guessed=False))

    def _choose_tags(self, given: dict[str, str], column: str | None, further: list[str]) -> None:
        """What is not given is as it was last time, so that the keys stay where they were."""
        before, text = self.recall("tags"), self.text
        used = {
            name: corpus.tagset(Batch(text.words, text.offsets, {"tag": text.column(name)}))
            for name in offering.COLUMNS
        }
        usual = before.get("column") or corpus.tag_source(text)
        chosen = given if given or before or any(used.values()) else further
        self.column = column or offering.column_for(chosen, used, usual)
        meanings = before["tags"] if before.get("column") == self.column else {}
        given = {tag: given[tag] or meanings.get(tag, "") for tag in given} or meanings
        distinct, numbers = corpus.with_tags(text, self.column).columns["tag"].distinct()
        known = sorted(set(distinct.tolist()) - {NO_TAG})
        if not given and further and (not known or offering.are_akin(further, known)):
            known = sorted({*known, *further})
        self.offered = offering.offered(given, known, self.column)
        if not self.offered:
            raise SimtagError("has no XPOS tags yet; name yours with --tags", file=self.path)
        if len(self.offered) > CHAIN_TAGS:
            raise SimtagError(
                f"the page takes up to {CHAIN_TAGS} tags; make them coarser with --tag-map, or "
                "use suggest",
                file=self.path,
            )
        self.names = [NO_TAG, *self.offered]
        self._first = np.array([self.names.index(x) for x in distinct.tolist()], np.uint8)[numbers]
        self.numbers: Array = self._first.copy()
        self.remember("tags", {"column": self.column, "tags": self.offered})
        self.notice = None
        if self.column != usual and used[usual]:
            self.notice = (
                f"The file's {usual.upper()} tags stay as they are, and your labels go to "
                f"{self.column.upper()}. Train on those with --tag-column {self.column}."
            )

    def recall(self, topic: str) -> dict[str, Any]:
        return next(journal.records(self.folder / f"{topic}.jsonl"), {})

    def remember(self, topic: str, facts: dict[str, Any]) -> None:
        """For the next run. Nothing that matters is lost if it does not arrive."""
        (self.folder / f"{topic}.jsonl").write_text(json.dumps(facts), "ascii")

    @property
    def problem(self) -> str | None:
        return self._file.problem

    def tag(self, position: int) -> str:
        return self.names[self.numbers[position]]

    def tags(self) -> Strings:
        return Strings.of(self.names)[self.numbers.astype(np.intp)]

    def labelled(self) -> Batch:
        """The file as it now is, read afresh."""
        reading = Reading(output=Writing(tag_column=self.column))
        return conllu.parse(self.path, Block(b"".join(self._file.pieces()), 1), reading)

    def _line(self, position: int, tag: str) -> tuple[int, str]:
        number = self.text.place(position)[1]
        line = self._file.first_version(number)
        if tag == self.names[self._first[position]]:
            return number, line
        cells = _without_guess(line.split("\t"))
        cells[conllu.ANNOTATION[self.column]] = tag
        return number, "\t".join(cells)

    def set(self, tags: dict[int, str]) -> None:
        """Returns only when the tags are on disk."""
        self._file.change(dict(self._line(position, tag) for position, tag in tags.items()))
        self.numbers[list(tags)] = [self.names.index(tag) for tag in tags.values()]
