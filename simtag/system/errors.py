"""The one exception for problems that the user can put right, and the channel for notices."""

import logging

log = logging.getLogger("simtag")


class SimtagError(Exception):
    """Bad input or options. The message names the place, the cause and the remedy."""


def error_at(name: str, line: int, problem: str) -> SimtagError:
    return SimtagError(f"{name}, line {line}: {problem}")
