"""The options of `curve`."""

from simtag.formats.options import ReadingOptions
from simtag.methods.options import MethodOptions
from simtag.tagger.options import FileResources


class CurveOptions(FileResources, MethodOptions, ReadingOptions, total=False):
    pass
