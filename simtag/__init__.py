"""A part-of-speech tagger for languages with little annotated text."""

from simtag.system.errors import SimtagError

# Loaded on first use, so that `simtag --help` does not wait for numba.
lazy from logdice.parallel import set_threads
lazy from simtag.annotation.checking import Finding, check
lazy from simtag.annotation.curves import learning_curve
lazy from simtag.annotation.suggesting import Suggestion, suggest
lazy from simtag.evaluation.comparing import Comparison, compare
lazy from simtag.evaluation.curves import Point
lazy from simtag.evaluation.explaining import Explanation, explain
lazy from simtag.evaluation.scores import Report, evaluate
lazy from simtag.formats.document import Morpheme, Sentence, Text, Word
lazy from simtag.formats.texts import read
lazy from simtag.raw.profiles import Collocate, Context, Contrast
lazy from simtag.raw.thesaurus import Similar, Thesaurus
lazy from simtag.tagger.api import Tagger
lazy from simtag.tagger.converting import convert
lazy from simtag.tagger.for_nltk import NltkTagger as NltkTagger
lazy from simtag.tagger.for_spacy import add_to_spacy as add_to_spacy
lazy from simtag.tagger.records import TaggedWord

__version__ = "0.3.0"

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
