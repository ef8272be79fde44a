"""Running text in markup."""

from simtag.formats.base import Format

FORMATS: list[Format] = []
