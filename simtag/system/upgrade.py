"""Bringing the state of an older saved file up to today's format."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

FORMAT_VERSION = 3


@cache
def characters_1() -> Any:
    """The character classes of version 1. New models have the same."""
    return np.load(Path(__file__).with_name("characters-1.npy"))


def _spelling_1() -> dict[str, Any]:
    replacements = dict.fromkeys("\u2019\u2018\u02bc", "'")
    replacements |= dict.fromkeys("\u00ad\u200e\u200f\u2060\ufeff", "")
    none = np.empty((0, 2), np.int32)
    return {
        "replacements": replacements,
        "characters": characters_1(),
        "unmarked": none,
        "alike": none,
        "hides_private": False,
    }


def _features_1(part: dict[str, Any]) -> dict[str, Any]:
    """Each hashed feature's spelling slot, or -1 where its group was left out."""
    wide = [(1, ""), (4, "case character")]
    own = [(0, "case"), (2, ""), (5, "case"), (6, "character"), (7, "character")]
    own += [(slot, "affix") for slot in (10, 11, 12, 13, 15, 16, 17, 18)]
    return {
        name: [-1 if set(groups.split()) & set(part["without"]) else slot for slot, groups in slots]
        for name, slots in (("wide", wide), ("own", own))
    } | {"vector_scale": 1.8, "frequent": 3, "hints": None, "stems": None}


def _space_1(part: dict[str, Any]) -> dict[str, Any]:
    hashes = part.pop("keys").hashes()
    loose = np.zeros(len(hashes), np.int32)
    return {
        "hashes": hashes,
        "loose": loose,
        "affix_slots": [*range(10, 20), 6],
        "capital_prior": [0.1, 0.5],
    }


def _encoder_1(part: dict[str, Any]) -> dict[str, Any]:
    tables = ("wide", "own", "pairs")
    return {name: [*part[name], np.ones(len(part[name][0]), np.float32)] for name in tables} | {
        "row_step": 0
    }


def _analyser_1(part: dict[str, Any]) -> dict[str, Any]:
    templates = [(0, 0, offset, 0) for offset in range(-2, 3)]
    templates += [(0, 0, 0, 2), (0, 0, 0, 3), (-1, 0, -1, 2), (1, 0, 1, 2)]
    return {"templates": np.array(templates, np.int64)}


# For each kind of part, a field that only it has, and what version 1 held for it in its code.
_MISSING_IN_1: dict[str, Callable[[dict[str, Any]], dict[str, Any]]] = {
    "voters": _features_1,
    "affix_vectors": _space_1,
    "dense": _encoder_1,
    "bonuses": _analyser_1,
    "patterns": lambda part: {"kinds_slot": 6},
    "lexicon": lambda part: (
        {k: part[k] and [*part[k], [0, "as typed"]] for k in ("lexicon", "limits")}
        | {"rules": None}
    ),
    "expander": lambda part: {
        "classes": np.empty((4, 0), np.int64),
        "hyphenated": np.empty(0, np.int64),
        "segmenter": None,
    },
}


def _fill_in(part: dict[str, Any]) -> None:
    for name, inner in part.items():
        # The keys of these are the user's own words and tags.
        if isinstance(inner, dict) and name not in ("about", "expander", "values"):
            _fill_in(inner)
    for field in _MISSING_IN_1.keys() & part.keys():
        part |= _MISSING_IN_1[field](part)


def upgrade(state: dict[str, Any]) -> dict[str, Any]:
    """`format_version` stays that of the file."""
    if state["format_version"] == 1:
        _fill_in(state)
        state["spelling"] = _spelling_1()
    if state["format_version"] < 3 and state["simtag"] == "model":
        state |= {"glosser": None, "gloss_tags": None}
    return state
