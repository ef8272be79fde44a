"""A Tagger as a component of a spaCy pipeline. Only this module imports spaCy.

spaCy imports it whenever it starts, so the tagger itself is imported only for a component.
"""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, cast

from spacy.language import Language
from spacy.pipeline import Sentencizer
from spacy.tokens import Doc, Token

from simtag.system.errors import SimtagError
from simtag.system.paths import PathLike
lazy from simtag.tagger.api import Tagger

_FILE = "simtag.model"
_EXTENSIONS = ("probability", "morphemes", "gloss", "gloss_probability")


def _sentences(doc: Doc) -> list[list[Token]]:
    """Without spaCy's tokens of white space. Where none are marked, punctuation ends them."""
    has_starts = doc.has_annotation("SENT_START")
    starts = [x.is_sent_start for x in doc] if has_starts else Sentencizer().predict([doc])[0]
    sentences: list[list[Token]] = [[]]
    for token, start in zip(doc, starts, strict=True):
        if start:
            sentences.append([])
        if token.is_space:
            token.pos_, token.tag_ = "SPACE", "_SP"
        else:
            sentences[-1].append(token)
    return sentences


class Component:
    """Fills those of `tag_`, `pos_`, `lemma_`, `morph` and the extensions that the model has."""

    def __init__(self, model: str | None) -> None:
        # Opened on first use: a saved pipeline brings its own copy, and this file may be gone.
        self._model = model
        self.tagger: Tagger | None = None

    def use(self, tagger: Tagger | PathLike) -> Component:
        self.tagger = tagger if isinstance(tagger, Tagger) else Tagger.load(tagger)
        return self

    def _tagger(self) -> Tagger:
        if self.tagger is None and self._model:
            self.use(self._model)
        if self.tagger is None:
            raise SimtagError('the component has no model; add it with config={"model": PATH}')
        return self.tagger

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 1000) -> Iterator[Doc]:
        for name in _EXTENSIONS:
            if not Token.has_extension(name):  # Each process has its own extensions.
                Token.set_extension(name, default=None)
        waiting = iter(docs)
        while some := list(islice(waiting, batch_size)):
            sentences = [sentence for doc in some for sentence in _sentences(doc)]
            words = self._tagger().predict_sentences([[x.text for x in s] for s in sentences])
            for token, word in zip(chain.from_iterable(sentences), words, strict=True):
                if word.tag:
                    token.tag_ = word.xpos or word.tag
                    token._.probability = word.probability
                if word.gloss:
                    token._.morphemes, token._.gloss = word.morphemes, word.gloss
                    token._.gloss_probability = word.gloss_probability
                token.pos_ = word.upos or token.pos_
                token.lemma_ = word.lemma or token.lemma_
                if word.feats:
                    token.set_morph(word.feats)  # type: ignore[attr-defined]
            yield from some

    def to_disk(self, path: PathLike, **_: Any) -> None:
        Path(path).mkdir(exist_ok=True)
        self._tagger().save(Path(path, _FILE))

    def from_disk(self, path: PathLike, **_: Any) -> Component:
        return self.use(Path(path, _FILE))

    def to_bytes(self, **_: Any) -> bytes:
        with TemporaryDirectory() as folder:
            self.to_disk(folder)
            return Path(folder, _FILE).read_bytes()

    def from_bytes(self, data: bytes, **_: Any) -> Component:
        with TemporaryDirectory() as folder:
            Path(folder, _FILE).write_bytes(data)
            return self.from_disk(folder)


@Language.factory(
    "simtag",
    default_config={"model": None},
    assigns=["token.tag", "token.pos", "token.lemma", "token.morph"],
)
def make_component(nlp: Language, name: str, model: str | None) -> Component:
    return Component(model)


def add_to_spacy(nlp: Language, tagger: Tagger | PathLike, name: str = "simtag") -> None:
    """Make a tagger the last component of a spaCy pipeline.

    Args:
        nlp: The pipeline.
        tagger: A tagger, or the path of a saved one.
        name: The component's name there.
    """
    cast(Component, nlp.add_pipe("simtag", name)).use(tagger)
