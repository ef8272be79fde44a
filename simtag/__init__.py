"""A part-of-speech tagger for languages with little annotated text."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from simtag.system.errors import SimtagError

if TYPE_CHECKING:
    from logdice.parallel import set_threads
    from simtag.annotation.checking import check
    from simtag.annotation.curves import learning_curve
    from simtag.annotation.suggesting import suggest
    from simtag.evaluation.comparing import compare
    from simtag.evaluation.explaining import explain
    from simtag.evaluation.scores import evaluate
    from simtag.raw.thesaurus import Thesaurus
    from simtag.tagger.api import Tagger

__version__ = "0.1.0"
__all__ = [
    "SimtagError",
    "Tagger",
    "Thesaurus",
    "check",
    "compare",
    "evaluate",
    "explain",
    "learning_curve",
    "set_threads",
    "suggest",
]

# Loaded on first use, so that `simtag --help` does not wait for numba.
_HOMES = {
    "Tagger": "simtag.tagger.api",
    "Thesaurus": "simtag.raw.thesaurus",
    "check": "simtag.annotation.checking",
    "compare": "simtag.evaluation.comparing",
    "evaluate": "simtag.evaluation.scores",
    "explain": "simtag.evaluation.explaining",
    "learning_curve": "simtag.annotation.curves",
    "set_threads": "logdice.parallel",
    "suggest": "simtag.annotation.suggesting",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'simtag' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
