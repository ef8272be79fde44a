"""A part-of-speech tagger for languages with little annotated text."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from simtag.errors import SimtagError

if TYPE_CHECKING:
    from simtag.annotation.checking import check
    from simtag.annotation.suggesting import learning_curve, suggest
    from simtag.evaluation.comparing import compare
    from simtag.evaluation.explaining import explain
    from simtag.evaluation.scores import evaluate
    from simtag.tagger import Tagger
    from simtag.thesaurus import Thesaurus
    from thesaurus.parallel import set_threads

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
    "Tagger": "simtag.tagger",
    "Thesaurus": "simtag.thesaurus",
    "check": "simtag.annotation.checking",
    "compare": "simtag.evaluation.comparing",
    "evaluate": "simtag.evaluation.scores",
    "explain": "simtag.evaluation.explaining",
    "learning_curve": "simtag.annotation.suggesting",
    "set_threads": "thesaurus.parallel",
    "suggest": "simtag.annotation.suggesting",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'simtag' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
