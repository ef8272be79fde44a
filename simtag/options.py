"""The choices that training takes, and which method each applies to."""

import os
from dataclasses import dataclass, fields
from typing import Any

from simtag.errors import SimtagError

GROUPS = ("character", "case", "position", "affix", "vectors", "neighbours")
COLUMNS = ("lemma", "feats", "xpos", "upos")
MAX_WINDOW = 5

_NETWORK = {"search", "vectors", "without"}
METHODS: dict[str, set[str]] = {
    "crf": _NETWORK | {"left", "right"},
    "kernel": {"search", "vectors"},
    "lstm": _NETWORK | {"one_way", "unstacked"},
    "hmm": {"order"},
    "memory": {"pattern", "unknown_pattern", "backward", "k", "metric"},
    "frequent": set(),
}
_SPECIFIC = set().union(*METHODS.values())
_CHOICES: dict[str, Any] = {
    "method": METHODS,
    "tag_column": ("upos", "xpos"),
    "skip": COLUMNS,
    "search": ("annoy", "exact"),
    "without": GROUPS,
    "left": range(MAX_WINDOW + 1),
    "right": range(MAX_WINDOW + 1),
    "order": (2, 3),
    "k": range(1, 51),
    "metric": ("overlap", "jeffrey"),
    "seed": range(2**32),
}


def as_tuple(value: Any) -> tuple[str, ...]:
    """Names given as a list, as one string with commas, or as a list of such strings."""
    items = [value] if isinstance(value, str) else value or []
    return tuple(name.strip().lower() for item in items for name in item.split(",") if name.strip())


@dataclass
class Options:
    """None leaves a choice to the method. docs/methods.md describes each."""

    method: str = "crf"
    seed: int = 0
    tag_column: str | None = None
    skip: tuple[str, ...] = ()
    basic_tokens: bool = False
    search: str | None = None
    vectors: str | None = None
    without: tuple[str, ...] = ()
    left: int | None = None
    right: int | None = None
    one_way: bool = False
    unstacked: bool = False
    order: int | None = None
    pattern: str | None = None
    unknown_pattern: str | None = None
    backward: bool = False
    k: int | None = None
    metric: str | None = None

    def __post_init__(self) -> None:
        self.skip, self.without = as_tuple(self.skip), as_tuple(self.without)
        self.vectors = self.vectors and os.fspath(self.vectors)
        self.tag_column = self.tag_column and self.tag_column.lower()
        for name, value in self.chosen().items():
            flag, choices = "--" + name.replace("_", "-"), _CHOICES.get(name)
            for item in value if isinstance(value, tuple) else [value]:
                if isinstance(choices, range) and item not in choices:
                    raise SimtagError(f"{flag} {item}: use {choices[0]} to {choices[-1]}")
                if choices and item not in choices:
                    raise SimtagError(f"{flag} {item}: use one of {', '.join(map(str, choices))}")
            if name in _SPECIFIC - METHODS[self.method]:
                takers = " or ".join(method for method in METHODS if name in METHODS[method])
                raise SimtagError(
                    f"{flag} does not apply to {self.method}; drop it, or use --method {takers}"
                )

    def chosen(self) -> dict[str, Any]:
        """The options that differ from their defaults."""
        values = ((f.name, getattr(self, f.name), f.default) for f in fields(self))
        return {name: value for name, value, default in values if value != default}


def for_methods(methods: list[str], options: dict[str, Any]) -> list[Options]:
    """Each method with those of the options that it takes. One that none takes is refused."""
    taken = set().union(*(METHODS.get(method, set()) for method in methods))
    return [
        Options(
            method,
            **{k: v for k, v in options.items() if k not in taken - METHODS.get(method, set())},
        )
        for method in methods
    ]
