"""The one exception for problems that the user can put right, and the channel for notices.

Messages are written with the command line's flags. A caller in Python reads keywords instead.
"""

import logging
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any

# The keywords of the public functions, each with its choices. `keywords.spelled_out` adds them.
KEYWORDS: dict[str, Collection[Any]] = {}
SWITCH = (False, True)  # The choices of a flag that takes no value.

_RENAMED = {"from": "format", "o": "output"}
# What a terminal would obey, what reorders a line, and the bytes of a name that is not UTF-8.
_CONTROLS = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_QUOTED = r"""'[^']*'(?!\w)|"[^"]*"(?!\w)"""
# Users' own text stands in the place that opens a message, or in quotation marks.
_FLAG = re.compile(
    rf"""^(?!--?[a-z-]+[ ])[^;]*?:[ ] | (?<!\w)(?:{_QUOTED})
    | (?P<example>as[ ]in[ ])? (?<![^\s(]) (?P<flag>--[a-z][a-z-]*|-[a-z]) (?![\w=/-]|\.\w)
      (?: [ ] (?!--) (?P<value>{_QUOTED}|\S+?) (?=(?P<end>[,;:.)]*)(?:[ ]|$)) )?""",
    re.VERBOSE,
)
_on_command_line = False


def printable(text: str) -> str:
    """With control characters written as escapes, so that users' text cannot steer a terminal."""
    return _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], text)


def json_printable(text: str) -> str:
    """The same for a JSON document, whose own line breaks stay."""
    return _CONTROLS.sub(lambda m: m[0] if m[0] == "\n" else f"\\u{ord(m[0]):04x}", text)


@contextmanager
def naming_flags() -> Iterator[None]:
    """Messages keep their flags while a command runs."""
    global _on_command_line
    before, _on_command_line = _on_command_line, True
    try:
        yield
    finally:
        _on_command_line = before


def _as_keyword(match: re.Match[str]) -> str:
    name = (match["flag"] or "").lstrip("-").replace("-", "_")
    name = _RENAMED.get(name, name)
    if name not in KEYWORDS:
        return match[0]
    start, value = f"{match['example'] or ''}{name}=", match["value"]
    if KEYWORDS[name] is SWITCH:
        return f"{start}True {value or ''}".rstrip()
    if value is None:
        return start
    if re.fullmatch(rf"-?[\d.]+|[A-Z]+|None|{_QUOTED}", value):
        return start + value
    ends_clause = match["end"] or match.end() == len(match.string)
    listed = value in map(str, KEYWORDS[name])
    is_value = match["example"] or ends_clause or listed or not value.isalpha()
    return f'{start}"{value}"' if is_value else f"{start} {value}"


def _worded(message: str) -> str:
    return printable(message if _on_command_line else _FLAG.sub(_as_keyword, message))


def _word_notice(record: logging.LogRecord) -> bool:
    record.msg, record.args = _worded(record.getMessage()), ()
    return True


log = logging.getLogger("simtag")
log.addFilter(_word_notice)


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


class SimtagError(Exception):
    """Bad input or options. The message names the place, the cause and the remedy."""

    def __init__(self, message: str) -> None:
        super().__init__(_worded(message))


def error_at(name: str, line: int, problem: str) -> SimtagError:
    return SimtagError(f"{name}, line {line}: {problem}")
