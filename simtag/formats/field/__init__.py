"""The files of field linguists' tools. Each reader gives the model of a text."""

from simtag.formats.field import cldf, elan, flex, lift, toolbox

FORMATS = [
    *elan.FORMATS,
    toolbox.FORMAT,
    *flex.FORMATS,
    cldf.FORMAT,
    lift.FORMAT,
    toolbox.DICTIONARY,
]
