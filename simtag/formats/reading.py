"""How input is to be read."""

import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeAlias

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
Jobs: TypeAlias = Iterator[Callable[[], Batch]]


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


@dataclass(frozen=True)
class Reading:
    """How to read input. `annotated` input has to have tags, so it is never plain text."""

    format: str | None = None
    encodings: Mapping[str, str] = field(default_factory=dict)
    columns: str | None = None
    tiers: Mapping[str, str] = field(default_factory=dict)
    markers: Mapping[str, str] = field(default_factory=dict)
    unit: str = "word"
    tag_map: PathLike | None = None
    layout: Layout = PARAGRAPHS
    tokenizer: Tokenizer = field(default_factory=Tokenizer)
    annotated: bool = False
    as_raw: bool = False  # Only the words are wanted, for counting.
    live: bool = False  # Pipes are answered as they come.
    tags_if_any: bool = False  # Even a .txt file is told by its content.
    tagset: frozenset[str] = frozenset()  # Of the model that will tag this input.
    written_back: bool = False  # In its own format, from `Batch.original`.

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> "Reading":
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
        return not (self.annotated or self.as_raw or self.written_back)

    def for_others(self) -> "Reading":
        """For the files of options such as --raw, which --from and --columns do not describe."""
        return replace(self, format=None, columns=None, layout=PARAGRAPHS)

    def open(self, path: str) -> Source:
        """With the encoding named for the file, or else for the nearest folder above it."""
        encoding = self.encodings.get("")
        if self.encodings.keys() - {""}:
            named = {_place(place): name for place, name in self.encodings.items() if place}
            above = (
                x for p in (path, os.path.realpath(path)) for x in Path(_place(p), "_").parents
            )
            encoding = next((named[str(x)] for x in above if str(x) in named), encoding)
        return Source(path, encoding, self.live and not os.path.isfile(path))


def check_token_lengths(words: Strings, name: str, line_of: Callable[[int], int]) -> None:
    if len(words) and words.lengths.max() > limits.TOKEN_BYTES:
        raise SimtagError(
            f"a token is longer than the limit of {limits.TOKEN_BYTES:,} bytes; remove it, or put "
            "spaces between its words",
            file=name,
            place=line_of(int(words.lengths.argmax())),
        )
