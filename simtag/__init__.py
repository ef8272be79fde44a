"""A part-of-speech tagger for languages with little annotated text."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from simtag.system.errors import SimtagError

__version__ = "0.2.0"

# Loaded on first use, so that `simtag --help` does not wait for numba.
_HOMES = {
    "logdice.parallel": ["set_threads"],
    "simtag.annotation.checking": ["Finding", "check"],
    "simtag.annotation.curves": ["learning_curve"],
    "simtag.annotation.suggesting": ["Suggestion", "suggest"],
    "simtag.evaluation.comparing": ["Comparison", "compare"],
    "simtag.evaluation.curves": ["Point"],
    "simtag.evaluation.explaining": ["Explanation", "explain"],
    "simtag.evaluation.scores": ["Report", "evaluate"],
    "simtag.formats.document": ["Morpheme", "Sentence", "Text", "Word"],
    "simtag.formats.texts": ["read"],
    "simtag.raw.profiles": ["Collocate", "Context", "Contrast"],
    "simtag.raw.thesaurus": ["Similar", "Thesaurus"],
    "simtag.tagger.api": ["Tagger"],
    "simtag.tagger.converting": ["convert"],
    "simtag.tagger.for_nltk": ["NltkTagger"],
    "simtag.tagger.for_spacy": ["add_to_spacy"],
    "simtag.tagger.records": ["TaggedWord"],
}
# Without the two that need other libraries, so that `import *` works without those.
__all__ = [
    "Collocate",
    "Comparison",
    "Context",
    "Contrast",
    "Explanation",
    "Finding",
    "Morpheme",
    "Point",
    "Report",
    "Sentence",
    "Similar",
    "SimtagError",
    "Suggestion",
    "TaggedWord",
    "Tagger",
    "Text",
    "Thesaurus",
    "Word",
    "check",
    "compare",
    "convert",
    "evaluate",
    "explain",
    "learning_curve",
    "read",
    "set_threads",
    "suggest",
]

if TYPE_CHECKING:
    from logdice.parallel import set_threads
    from simtag.annotation.checking import Finding, check
    from simtag.annotation.curves import learning_curve
    from simtag.annotation.suggesting import Suggestion, suggest
    from simtag.evaluation.comparing import Comparison, compare
    from simtag.evaluation.curves import Point
    from simtag.evaluation.explaining import Explanation, explain
    from simtag.evaluation.scores import Report, evaluate
    from simtag.formats.document import Morpheme, Sentence, Text, Word
    from simtag.formats.texts import read
    from simtag.raw.profiles import Collocate, Context, Contrast
    from simtag.raw.thesaurus import Similar, Thesaurus
    from simtag.tagger.api import Tagger
    from simtag.tagger.converting import convert
    from simtag.tagger.for_nltk import NltkTagger as NltkTagger
    from simtag.tagger.for_spacy import add_to_spacy as add_to_spacy
    from simtag.tagger.records import TaggedWord
else:  # Out of a type checker's sight, or it would accept any name.

    def __getattr__(name: str) -> Any:
        for home, names in _HOMES.items():
            if name in names:
                return getattr(import_module(home), name)
        raise AttributeError(f"module 'simtag' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
