"""The files of field linguists' tools."""

from simtag.formats.field import dictionaries, elan, flextext, lift, toolbox

FORMATS = [elan.FORMAT, toolbox.FORMAT, flextext.FORMAT, lift.FORMAT, dictionaries.FORMAT]
