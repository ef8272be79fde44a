"""How input is to be read."""

import os
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from pathlib import Path
from typing import Any

from simtag.formats.columns import EXTRAS, OWN_PREFIX, TAG_COLUMNS
from simtag.formats.options import LayoutOptions, Settings, TextOptions
from simtag.system import limits
from simtag.system.errors import Option, SimtagError
from simtag.system.files import Source, encoding_named
from simtag.system.keywords import check_choices, only
from simtag.system.paths import PathLike
from simtag.text.batch import Batch
from simtag.text.strings import Strings
from simtag.text.tokenizer import PARAGRAPHS, Layout, Tokenizer

# A reader yields jobs, so that other threads can do the parsing.
type Jobs = Iterator[Callable[[], Batch]]


def _settings(given: Settings) -> dict[str, str]:
    """A value without a key has the key ""."""
    if isinstance(given, Mapping):
        return {os.fspath(key): value for key, value in given.items()}
    items = (item.rpartition("=") for item in ([given] if isinstance(given, str) else given))
    return {key.strip(): value.strip() for key, _, value in items}


def _place(path: str) -> str:
    folder, name = os.path.split(os.path.abspath(os.path.expanduser(path)))
    return os.path.normcase(os.path.join(os.path.realpath(folder), name))


def _encodings(given: Settings) -> dict[str, str]:
    encodings = _settings(given)
    for place, name in encodings.items():
        encoding_named(name)
        if place not in ("", "-") and not os.path.exists(_place(place)):
            raise SimtagError(
                "no such file or folder, so ",
                Option("encoding"),
                " applies to nothing; write its path as you do for the input",
                file=place,
            )
    return encodings


class Purpose(Enum):
    """What input is read for. That decides what a doubtful file is taken for, and what is kept."""

    ANNOTATION = auto()  # To learn from or to score against, so it is never plain text.
    RAW_TEXT = auto()  # Only the words are wanted, for counting.
    TAGGING = auto()  # To be given tags, by a model or by a person.
    CONTENTS = auto()  # All that it holds, so even a .txt file is told by its content.

    @property
    def wants_labels(self) -> bool:
        return self in (Purpose.ANNOTATION, Purpose.CONTENTS)


@dataclass(frozen=True)
class Writing:
    """The output that input is read for."""

    format: str = ""
    tag_column: str = "upos"  # Of CoNLL-U.
    guessed: bool = True  # The columns are a model's. In `convert` they are the input's own.
    keep: bool = False  # With --keep, the columns hold the input's own values where it has any.
    several: bool = False  # Several files go into this one output.
    document: str = ""  # The name that this input has there.

    def earlier_extras(self, present: Collection[str], own: Collection[str]) -> list[str]:
        """The names under which an earlier run put its confidences and the like."""
        names = (OWN_PREFIX + x if OWN_PREFIX + x in present or x not in own else x for x in EXTRAS)
        return [name for name in names if name in present and self.guessed]

    def name_for(self, column: str, present: Collection[str], own: Collection[str]) -> str:
        """The heading or key under which a column goes into a copy that has these names already.

        Only the tags and simtag's `own` are replaced. Beside any other value, it adds its own.
        """
        stands = not self.guessed or (self.keep and column not in EXTRAS)
        if column in TAG_COLUMNS or stands:
            return column
        taken = column in present and column not in own
        return OWN_PREFIX + column if taken or OWN_PREFIX + column in present else column


@dataclass(frozen=True)
class Reading:
    format: str | None = None
    encodings: Mapping[str, str] = field(default_factory=dict)
    columns: str | None = None
    tiers: Mapping[str, str] = field(default_factory=dict)
    markers: Mapping[str, str] = field(default_factory=dict)
    unit: str = "word"
    tag_map: PathLike | None = None
    layout: Layout = PARAGRAPHS
    tokenizer: Tokenizer = field(default_factory=Tokenizer)
    purpose: Purpose = Purpose.TAGGING
    tagset: frozenset[str] = frozenset()  # Of the model that will tag this input.
    output: Writing | None = (
        None  # Set if that is a copy of the input: then `Batch.copy` is wanted.
    )

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> Reading:
        """From those of a function's options that are `TextOptions`."""
        given = only(TextOptions, options)
        check_choices(TextOptions, given)
        return cls(
            given["format"],
            _encodings(given["encoding"]),
            given["columns"],
            _settings(given["tier"]),
            _settings(given["marker"]),
            given["unit"],
            given["tag_map"],
            Layout(**only(LayoutOptions, given)),
        )

    @property
    def outlined(self) -> bool:
        """Whether `Batch.outline` is wanted, where it takes time to read."""
        return self.purpose in (Purpose.TAGGING, Purpose.CONTENTS) and self.output is None

    def for_others(self) -> Reading:
        """For the files of options such as --raw, which --from and --columns do not describe."""
        return replace(self, format=None, columns=None, layout=PARAGRAPHS)

    def open(self, path: str, live: bool = False) -> Source:
        """With the encoding named for the file, or else for the nearest folder above it."""
        encoding = self.encodings.get("")
        if self.encodings.keys() - {""}:
            named = {_place(place): name for place, name in self.encodings.items() if place}
            above = (
                x for p in (path, os.path.realpath(path)) for x in Path(_place(p), "_").parents
            )
            encoding = next((named[str(x)] for x in above if str(x) in named), encoding)
        return Source(path, encoding, live and not os.path.isfile(path))


def check_token_lengths(words: Strings, name: str, place_of: Callable[[int], int | str]) -> None:
    if len(words) and words.lengths.max() > limits.TOKEN_BYTES:
        raise SimtagError(
            f"a token is longer than the limit of {limits.TOKEN_BYTES:,} bytes; remove it, or put "
            "spaces between its words",
            file=name,
            place=place_of(int(words.lengths.argmax())),
        )
