"""The merged lexicon as a table that --lexicon reads back."""

import codecs

from simtag.formats.outputs import replacing
from simtag.formats.tables.dialect import COMMAS
from simtag.methods.model import Model
from simtag.morphology.model import FINE, Morphology
from simtag.system.paths import PathLike, extension
from simtag.text.strings import Strings


def export_lexicon(
    model: Model, morphology: Morphology | None, path: PathLike | None, force: bool
) -> None:
    forms, tags = model.lexicon.entries()
    columns = {"word": forms, "tag": model.names[tags]}
    if morphology:
        forms, tags, analyses, lemmas = morphology.entries
        columns = {"word": forms, "tag": model.names[tags]}
        if morphology.lemmatizer:
            columns["lemma"] = lemmas
        for name, values in morphology.analyser.values.items() if morphology.analyser else ():
            columns["tag" if name == FINE else name] = Strings.chain([values, Strings.of(["_"])])[
                analyses
            ]
    lines = set(map("\t".join, zip(*(cells.tolist() for cells in columns.values()), strict=True)))
    text = Strings.of(["\t".join(columns), *sorted(lines)]).joined().tobytes()
    with replacing(path, "lexicon", force) as stream:
        stream.write(
            codecs.BOM_UTF8 + COMMAS.from_tabs(text) if extension(path or "") == ".csv" else text
        )
