"""What a model file holds: a tokenizer, a method, and perhaps a morphological analyser."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from logdice.compiled import Array
from simtag.formats.columns import MORPHOLOGY, Columns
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
from simtag.tagger.predicting import EVERY_COLUMN, Request, predict_columns
from simtag.text.batch import Batch
from simtag.text.spelling import Spelling
from simtag.text.tokenizer import Layout, Tokenizer


@dataclass
class Pipeline:
    tokenizer: Tokenizer
    model: Model
    morphology: Morphology | None
    about: dict[str, Any]

    @property
    def tags(self) -> list[str]:
        return list(self.about["tags"])

    @cached_property
    def tag_column(self) -> str:
        """The CoNLL-U column that the tags go to."""
        return "upos" if is_universal(self.tags) else "xpos"

    @cached_property
    def tag_objects(self) -> Array:
        """The model's tags as Python strings, to be taken by number."""
        return np.array(self.model.tags, object)

    @property
    def columns(self) -> list[str]:
        others = self.morphology.columns if self.morphology else []
        return [self.tag_column, *(name for name in MORPHOLOGY if name in others)]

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
        return Request(**given)

    def column_for(self, request: Request) -> str:
        return "xpos" if request.tagset else self.tag_column

    def annotate(self, batch: Batch, request: Request = EVERY_COLUMN) -> Columns:
        return predict_columns(self.model, self.morphology, self.tag_column, batch, request)

    def info(self) -> dict[str, Any]:
        return {"kind": "model", "method": self.model.name, "columns": self.columns, **self.about}

    def state(self) -> archive.State:
        return {
            "about": self.about,
            "spelling": self.model.lexicon.spelling.state(),
            "tokenizer": self.tokenizer.state(),
            "model": self.model.state(),
            "morphology": self.morphology and self.morphology.state(),
        }

    @classmethod
    def from_state(cls, state: archive.State) -> "Pipeline":
        spelling = Spelling.from_state(state["spelling"])
        model = Model.from_state(state["model"], spelling)
        morphology = state["morphology"] and Morphology.from_state(
            state["morphology"], model.lexicon
        )
        return cls(
            Tokenizer.from_state(state["tokenizer"], spelling), model, morphology, state["about"]
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self).from_state, (self.state(),)
