"""The merged lexicon as a table that --lexicon reads back."""

from simtag.formats.columns import GLOSS, Columns
from simtag.formats.tables.rows import write_rows
from simtag.methods.model import Model
from simtag.morphology.model import FINE, Morphology
from simtag.system.paths import PathLike
from simtag.text.strings import Strings


def _columns(model: Model, morphology: Morphology | None) -> Columns:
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
    return columns


def export_lexicon(
    model: Model | None,
    morphology: Morphology | None,
    glossed: list[tuple[str, str]],
    path: PathLike | None,
    force: bool,
) -> None:
    """`glossed` has morphemes with their glosses, which get rows of their own."""
    columns = _columns(model, morphology) if model else {"word": Strings.of([])}
    header = list(columns)
    rows = sorted(set(zip(*(x.tolist() for x in columns.values()), strict=True)))
    if glossed:
        blanks = [""] * (len(header) - 1)
        rows = [(*row, "") for row in rows] + [(form, *blanks, gloss) for form, gloss in glossed]
    write_rows(path, "lexicon", header + [GLOSS] * bool(glossed), rows, force)
