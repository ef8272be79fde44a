"""Bringing the state of an older saved file up to today's format."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

FORMAT_VERSION = 2


@cache
def spelling_1() -> dict[str, Any]:
    """What version 1 held in its code, with the character classes of the Unicode of its day."""
    replacements = dict.fromkeys("\u2019\u2018\u02bc", "'")
    replacements |= dict.fromkeys("\u00ad\u200e\u200f\u2060\ufeff", "")
    characters = np.load(Path(__file__).with_name("characters-1.npy"))
    return {"replacements": replacements, "characters": characters}


def _fill_in(part: Any) -> None:
    """Version 1's parts are known by their fields."""
    if isinstance(part, dict):
        for inner in part.values():
            _fill_in(inner)
        if "voters" in part:
            part["hints"] = None


def upgrade(state: dict[str, Any]) -> dict[str, Any]:
    """`format_version` stays that of the file."""
    if state["format_version"] == 1:
        state["spelling"] = spelling_1()
        for name in ("model", "morphology"):
            _fill_in(state.get(name))
    return state
