"""Tagging lists of words, with as little work in Python as can be."""

from collections.abc import Iterable, Sequence
from itertools import accumulate, chain, pairwise

import numpy as np

from logdice.parallel import map_slices, one_blas_thread
from simtag.methods.model import Model
from simtag.morphology.model import FINE
from simtag.system.errors import SimtagError
from simtag.system.texts import as_word_lists
from simtag.tagger.pipeline import Pipeline
from simtag.tagger.predicting import TAGS_ONLY
from simtag.text.batch import Batch
from simtag.text.strings import Strings

_FEW_WORDS, _WORDS_AT_ONCE = 200, 50_000


def tag_sentences(pipeline: Pipeline, sentences: Iterable[Sequence[str]]) -> list[list[str]]:
    lists = as_word_lists(sentences)
    model = pipeline.model
    if not model:
        raise SimtagError("this model glosses, and has no tags; train one on words with tags")
    words = sum(map(len, lists))
    if words < _FEW_WORDS and model.name != "lstm":  # Too small for threads of any kind.
        return _tag_lists(pipeline, model, lists)
    step = max(len(lists) * _WORDS_AT_ONCE // (words + 1), 1)
    with one_blas_thread():
        parts = map_slices(lambda part: _tag_lists(pipeline, model, lists[part]), len(lists), step)
    return list(chain.from_iterable(parts))


def _tag_lists(pipeline: Pipeline, model: Model, sentences: list[Sequence[str]]) -> list[list[str]]:
    ends = list(accumulate(map(len, sentences), initial=0))
    words = Strings.of(list(chain.from_iterable(sentences)))
    offsets = np.array(list(dict.fromkeys(ends)), np.int64)  # Without empty sentences.
    if pipeline.gloss_tags or (pipeline.morphology and FINE in pipeline.morphology.columns):
        tags = pipeline.annotate(Batch(words, offsets), TAGS_ONLY)["tag"].tolist()
    else:
        numbers = model.predict(words, offsets).tags
        tags = pipeline.tag_objects.take(numbers).tolist()
    return [tags[start:end] for start, end in pairwise(ends)]
