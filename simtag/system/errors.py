"""The one exception for problems that the user can put right, and the channel for notices."""

import logging
import re
import shlex
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

_FLAGS = {"format": "--from", "output": "-o", "n": "-n"}  # The others follow from their keywords.
# What a terminal would obey, what reorders a line, and the bytes of a name that is not UTF-8.
_CONTROLS = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_on_command_line = False


def printable(text: str) -> str:
    """With control characters written as escapes, so that users' text cannot steer a terminal."""
    return _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], text)


def json_printable(text: str) -> str:
    """The same for a JSON document, whose own line breaks stay."""
    return _CONTROLS.sub(lambda m: m[0] if m[0] == "\n" else f"\\u{ord(m[0]):04x}", text)


@contextmanager
def naming_flags() -> Iterator[None]:
    """While a command runs, messages name options as flags, and not as Python's keywords."""
    global _on_command_line
    before, _on_command_line = _on_command_line, True
    try:
        yield
    finally:
        _on_command_line = before


def flag(keyword: str) -> str:
    return _FLAGS.get(keyword) or "--" + keyword.replace("_", "-")


@dataclass(frozen=True)
class Option:
    """An option in a message: `--tag-map a.tsv` in a command, and `tag_map="a.tsv"` in Python."""

    keyword: str
    value: object = None  # True for an option that takes no value.

    def __str__(self) -> str:
        if not _on_command_line:
            shown = f'"{self.value}"' if isinstance(self.value, str) else self.value
            return f"{self.keyword}={'' if shown is None else shown}"
        if self.value is None or self.value is True:
            return flag(self.keyword)
        return f"{flag(self.keyword)} {_for_the_shell(str(self.value))}"


def _for_the_shell(value: str) -> str:
    if re.fullmatch(r"[\w@%+=:,./-]+", value):
        return value
    return f'"{value}"' if sys.platform == "win32" else shlex.quote(value)


class SimtagError(Exception):
    """Bad input or options. The message names the place, the cause and the remedy.

    Attributes:
        file: The file that is at fault, or None.
        place: Where in it: a line's number, a description such as an utterance's id, or None.
        options: The options that the message names, each with a `keyword` and a `value`.
    """

    def __init__(
        self, *problem: str | Option, file: object = None, place: int | str | None = None
    ) -> None:
        super().__init__(*problem)
        self.file, self.place = None if file is None else str(file), place
        self.options = [part for part in problem if isinstance(part, Option)]
        self.problem = "".join(map(str, problem))

    def __str__(self) -> str:
        place = self.place if isinstance(self.place, str | None) else f"line {self.place}"
        where = ", ".join(filter(None, [self.file, place]))
        return printable(f"{where}: {self.problem}" if where else self.problem)


def _make_printable(record: logging.LogRecord) -> bool:
    record.msg, record.args = printable(record.getMessage()), ()
    return True


log = logging.getLogger("simtag")
log.addFilter(_make_printable)


@contextmanager
def notices_once() -> Iterator[None]:
    """For work that is done many times over, and would give the same notice each time."""
    given: set[str] = set()

    def is_new(record: logging.LogRecord) -> bool:
        new = record.msg not in given
        given.add(record.msg)
        return new

    log.addFilter(is_new)
    try:
        yield
    finally:
        log.removeFilter(is_new)


@contextmanager
def notices_withheld() -> Iterator[None]:
    """For a look at files that will be read again. Other threads are still heard."""
    thread = threading.get_ident()

    def is_of_another(record: logging.LogRecord) -> bool:
        return record.thread != thread

    log.addFilter(is_of_another)
    try:
        yield
    finally:
        log.removeFilter(is_of_another)
