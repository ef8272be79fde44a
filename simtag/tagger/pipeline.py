"""What a model file holds: a tokenizer, and models of tags, of morphology and of glosses."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from logdice.compiled import Array
from simtag.formats.columns import GLOSS, GLOSSING, MORPHOLOGY
from simtag.formats.lines import text
from simtag.formats.reading import Reading
from simtag.formats.tagset import is_universal
from simtag.methods.model import Model
from simtag.morphology.model import Morphology
from simtag.system import archive
from simtag.system.errors import Option, SimtagError
from simtag.system.files import Block
from simtag.system.keywords import as_tuple, check_choices, only
from simtag.tagger.options import RequestOptions
from simtag.tagger.predicting import Predictor, Request
from simtag.text.batch import Batch
from simtag.text.spelling import Spelling
from simtag.text.tokenizer import Layout, Tokenizer


@dataclass
class Pipeline(Predictor):
    tokenizer: Tokenizer
    about: dict[str, Any]

    @property
    def tags(self) -> list[str]:
        return list(self.about["tags"])

    @cached_property
    def tag_column(self) -> str:
        return "upos" if is_universal(self.tags) else "xpos"

    @cached_property
    def tag_objects(self) -> Array:
        """The model's tags as Python strings, to be taken by number."""
        return np.array(self.model.tags if self.model else [], object)

    @property
    def columns(self) -> list[str]:
        others = self.morphology.columns if self.morphology else []
        tags = [self.tag_column, *(name for name in MORPHOLOGY if name in others)]
        return [*(tags if self.model else ()), *(GLOSSING if self.glosser else ())]

    def split(self, plain: str, layout: Layout) -> Batch:
        reading = Reading(layout=layout, tokenizer=self.tokenizer)
        return text.parse("the text", Block(plain.encode(errors="replace"), 1), reading)

    def request(self, options: Mapping[str, Any]) -> Request:
        """From those of a function's options that are `RequestOptions`."""
        given = only(RequestOptions, options)
        given["skip"] = as_tuple(given["skip"])
        check_choices(RequestOptions, given)
        if given["tagset"] and not {"upos", "feats"} <= set(self.columns) - set(given["skip"]):
            raise SimtagError(
                Option("tagset", "epos"), " needs UPOS and FEATS; train on CoNLL-U that has both"
            )
        if GLOSS in given["skip"] and not self.model:
            raise SimtagError(
                "this model has only glosses to give; leave out ", Option("skip", GLOSS)
            )
        return Request(**given)

    def column_for(self, request: Request) -> str:
        return "xpos" if request.tagset else self.tag_column

    def info(self) -> dict[str, Any]:
        method = self.model.name if self.model else None
        return {"kind": "model", "method": method, "columns": self.columns, **self.about}

    def state(self) -> archive.State:
        parts: dict[str, Any] = {
            "model": self.model,
            "morphology": self.morphology,
            "glosser": self.glosser,
            "gloss_tags": self.gloss_tags,
        }
        return {
            "about": self.about,
            "spelling": self.tokenizer.spelling.state(),
            "tokenizer": self.tokenizer.state(),
            **{name: part and part.state() for name, part in parts.items()},
        }

    @classmethod
    def from_state(cls, state: archive.State) -> Pipeline:
        spelling = Spelling.from_state(state["spelling"])
        model = morphology = glosser = gloss_tags = None
        if state["model"]:
            model = Model.from_state(state["model"], spelling)
            morphology = state["morphology"] and Morphology.from_state(
                state["morphology"], model.lexicon
            )
        if state["glosser"]:
            from simtag.glossing.model import Glosser
            from simtag.glossing.tags import GlossTags

            glosser = Glosser.from_state(state["glosser"], spelling)
            if model and state["gloss_tags"]:
                gloss_tags = GlossTags.from_state(state["gloss_tags"], spelling, len(model.tags))
        archive.require(model or glosser)
        tokenizer = Tokenizer.from_state(state["tokenizer"], spelling)
        return cls(model, morphology, glosser, gloss_tags, tokenizer, state["about"])

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self).from_state, (self.state(),)
