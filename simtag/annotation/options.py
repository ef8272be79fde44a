"""The options of `suggest`, `check` and `annotate`."""

from simtag.formats.options import LayoutOptions, ReadingOptions
from simtag.methods.options import SeedOption, TagColumnOption
from simtag.tagger.options import ResourceOptions


class CheckingOptions(ResourceOptions, SeedOption, TagColumnOption, ReadingOptions, total=False):
    pass


class SuggestingOptions(CheckingOptions, LayoutOptions, total=False):
    pass
