"""The options of training and of tagging, as the API and the command line take them."""

from collections.abc import Iterable, Sequence
from typing import Annotated, Literal, TypedDict

from simtag.formats.options import LayoutOptions, ReadingOptions
from simtag.methods.options import SKIP, Options
from simtag.system.keywords import About
from simtag.system.paths import PathLike, Paths
lazy from simtag.raw.thesaurus import Thesaurus

type GivenThesaurus = Thesaurus | PathLike | None


class FileResources(TypedDict, total=False):
    raw: Annotated[Paths, About("Raw text in the language. Repeatable.", "TEXT", ())]
    raw_texts: Annotated[
        Iterable[str | Sequence[str]],
        About(
            "Raw text in memory: strings, or sentences as lists of words.", default=(), flags=None
        ),
    ]
    lexicon: Annotated[
        Paths, About("Words or morphemes with tags, lemmas or glosses. Repeatable.", "FILE", ())
    ]
    related: Annotated[Paths, About("Tagged words of a related language. Repeatable.", "FILE", ())]


class ResourceOptions(FileResources, total=False):
    """What there is to learn from besides the annotation."""

    thesaurus: Annotated[GivenThesaurus, About("A thesaurus, in place of raw text.", "FILE")]


class TrainingOptions(ResourceOptions, Options, ReadingOptions, total=False):
    pass


class RequestOptions(TypedDict, total=False):
    """What to add to the words."""

    confidence: Annotated[
        bool, About("Add the probability of each tag and analysis.", default=False)
    ]
    alternatives: Annotated[
        int, About("Add the N next likeliest tags and analyses.", "N", 0, range(2**31))
    ]
    mark_unknown: Annotated[bool, About("Mark words that were never annotated.", default=False)]
    keep: Annotated[bool, About("Fill in only the missing tags and glosses.", default=False)]
    skip: Annotated[Sequence[str], SKIP]
    tagset: Annotated[
        Literal["epos"] | None,
        About("Write positional tags made from UPOS and FEATS.", "epos", None, ("epos",)),
    ]


class TaggingOptions(RequestOptions, LayoutOptions, total=False):
    pass


class FileTaggingOptions(TaggingOptions, ReadingOptions, total=False):
    pass
