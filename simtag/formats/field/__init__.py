"""The files of field linguists' tools."""

from simtag.formats.field import flextext

FORMATS = [flextext.FORMAT]
