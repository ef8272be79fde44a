"""The files of field linguists' tools."""

from simtag.formats.field import dictionaries, elan, flextext, toolbox

FORMATS = [elan.FORMAT, toolbox.FORMAT, flextext.FORMAT, *dictionaries.FORMATS]
