"""The merged lexicon as a table that --lexicon reads back."""

from simtag.formats.tables.rows import write_rows
from simtag.methods.model import Model
from simtag.morphology.model import FINE, Morphology
from simtag.system.paths import PathLike
from simtag.text.strings import Strings


def export_lexicon(
    model: Model, morphology: Morphology | None, path: PathLike | None, force: bool
) -> None:
    forms, tags = model.lexicon.entries()
    columns = {"word": forms, "tag": model.names[tags]}
    if morphology:
        forms, tags, analyses, lemmas = morphology.entries
        columns = {"word": model.lexicon.as_typed(forms), "tag": model.names[tags]}
        if morphology.lemmatizer:
            columns["lemma"] = lemmas
        for name, values in morphology.analyser.values.items() if morphology.analyser else ():
            columns["tag" if name == FINE else name] = Strings.chain([values, Strings.of(["_"])])[
                analyses
            ]
    rows = set(zip(*(cells.tolist() for cells in columns.values()), strict=True))
    write_rows(path, "lexicon", list(columns), sorted(rows), force)
