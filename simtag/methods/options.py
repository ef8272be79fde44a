"""The choices that training takes, and which method each applies to."""

import os
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal, TypedDict, get_args

from simtag.system.errors import Option, SimtagError
from simtag.system.keywords import About, as_tuple, changed, check_choices, only
from simtag.system.limits import MAX_WINDOW
from simtag.system.paths import PathLike

type MethodName = Literal["crf", "kernel", "lstm", "hmm", "memory", "frequent"]
GROUPS = ("character", "case", "position", "affix", "vectors", "neighbours")
COLUMNS = ("lemma", "feats", "xpos", "upos", "gloss")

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
_WINDOW = range(MAX_WINDOW + 1)
SKIP = About("Leave out any of lemma,feats,xpos,upos,gloss.", "COLUMNS", (), COLUMNS)


class SeedOption(TypedDict, total=False):
    seed: Annotated[int, About("The same seed gives the same result.", "N", 0, range(2**32))]


class TagColumnOption(TypedDict, total=False):
    tag_column: Annotated[
        str | None, About("The CoNLL-U column with the tags.", "upos|xpos", None, ("upos", "xpos"))
    ]


class MethodOptions(SeedOption, TagColumnOption, total=False):
    """None leaves a choice to the method. docs/methods.md describes each."""

    search: Annotated[
        Literal["annoy", "exact"] | None,
        About(
            "How to find similar words. Only kernel defaults to annoy.",
            "annoy|exact",
            None,
            ("annoy", "exact"),
        ),
    ]
    vectors: Annotated[
        PathLike | None,
        About("More vectors: fasttext, skipgram, cbow, or a file of them.", "SOURCE"),
    ]
    without: Annotated[
        Sequence[str],
        About(f"crf, lstm: leave out any of {', '.join(GROUPS)}.", "GROUPS", (), GROUPS),
    ]
    left: Annotated[
        int | None, About("crf: words of context before; by default 2.", "N", None, _WINDOW)
    ]
    right: Annotated[
        int | None, About("crf: words of context after; by default 2.", "N", None, _WINDOW)
    ]
    one_way: Annotated[bool, About("lstm: read left to right only.", default=False)]
    unstacked: Annotated[bool, About("lstm: do without the CRF.", default=False)]
    order: Annotated[
        int | None, About("hmm: bigram or, by default, trigram.", "2|3", None, range(2, 4))
    ]
    pattern: Annotated[str | None, About("memory: features of known words; by default ddfWaa.")]
    unknown_pattern: Annotated[
        str | None, About("memory: of unknown words; by default chnppddFasss.")
    ]
    backward: Annotated[bool, About("memory: tag from right to left.", default=False)]
    k: Annotated[
        int | None,
        About("memory: distances that vote; by default 1.", "N", None, range(1, 51), ("--k", "-k")),
    ]
    metric: Annotated[
        Literal["overlap", "jeffrey"] | None,
        About("memory: how values differ.", "overlap|jeffrey", None, ("overlap", "jeffrey")),
    ]


class Options(MethodOptions, total=False):
    method: Annotated[
        MethodName,
        About(f"One of {', '.join(METHODS)}.", "NAME", "crf", get_args(MethodName.__value__)),
    ]
    skip: Annotated[Sequence[str], SKIP]
    basic_tokens: Annotated[
        bool, About("Cut words at all punctuation, as ePOS does.", default=False)
    ]


def complete(given: Mapping[str, Any]) -> Options:
    """Every option, checked: those among `given`, and the defaults of the rest."""
    options = only(Options, given)
    options["skip"], options["without"] = as_tuple(options["skip"]), as_tuple(options["without"])
    options["vectors"] = options["vectors"] and os.fspath(options["vectors"])
    options["tag_column"] = options["tag_column"] and options["tag_column"].lower()
    check_choices(Options, options)
    for name in sorted(changed(Options, options).keys() & _SPECIFIC - METHODS[options["method"]]):
        takers = " or ".join(method for method in METHODS if name in METHODS[method])
        raise SimtagError(
            Option(name),
            f" does not apply to {options['method']}; drop it, or use ",
            Option("method", takers),
        )
    return options


def for_methods(methods: Sequence[str], options: Mapping[str, Any]) -> list[Options]:
    """Each method with those of the options that it takes. One that none takes is refused."""
    taken = set().union(*(METHODS.get(method, set()) for method in methods))
    return [
        complete(
            {k: v for k, v in options.items() if k not in taken - METHODS.get(method, set())}
            | {"method": method}
        )
        for method in methods
    ]
