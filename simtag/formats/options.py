"""The options of every command that reads files."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Literal, TypedDict

from simtag.system.keywords import About
from simtag.system.paths import PathLike

# "KEY=VALUE", several of those, or a mapping.
type Settings = str | Sequence[str] | Mapping[str, str]
_ROLES = "text, word, morpheme, gloss, tag, lemma, feats or translation"


class ReadingOptions(TypedDict, total=False):
    format: Annotated[str | None, About("One of {readable}.", "FORMAT", flags=("--from",))]
    encoding: Annotated[
        Settings,
        About(
            "Of files that are not UTF-8; with FILE, of that file or folder alone.",
            "[FILE=]NAME",
            (),
        ),
    ]
    columns: Annotated[str | None, About("Where a table has what, as in word=2,tag=Class.", "LIST")]
    tier: Annotated[Settings, About(f"ELAN's tier for {_ROLES}.", "ROLE=NAME", ())]
    marker: Annotated[Settings, About(f"Toolbox's marker for {_ROLES}.", "ROLE=NAME", ())]
    unit: Annotated[
        Literal["word", "morpheme"],
        About(
            "What a token is in interlinear text.", "word|morpheme", "word", ("word", "morpheme")
        ),
    ]
    tag_map: Annotated[
        PathLike | None,
        About("A table of old tag and new tag, for annotation and word lists.", "FILE"),
    ]


class LayoutOptions(TypedDict, total=False):
    tokenized: Annotated[
        bool, About("The text has a sentence a line, with spaces between tokens.", default=False)
    ]
    sentence_per_line: Annotated[bool, About("Each line of text is one sentence.", default=False)]
    wrapped: Annotated[
        bool,
        About("The text's lines are hard-wrapped; a blank line ends a paragraph.", default=False),
    ]


class TextOptions(ReadingOptions, LayoutOptions, total=False):
    """For input that may be plain text."""
