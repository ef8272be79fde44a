"""simtag info."""

from collections import Counter, defaultdict
from dataclasses import replace
from functools import partial
from typing import Annotated, Any, Unpack

from simtag.cli import parameters as p
from simtag.cli import printing
from simtag.formats.options import ReadingOptions
from simtag.methods.options import TagColumnOption

_SHOWN_VALUES = 5  # Of the tiers or markers, where the files of a folder differ.


class InfoOptions(TagColumnOption, ReadingOptions, total=False):
    pass


def _saved(file: str) -> dict[str, Any]:
    from simtag.raw.usage import Usage
    from simtag.system import archive
    from simtag.tagger.pipeline import Pipeline
    from simtag.text.strings import Strings

    def facts(kind: type[Pipeline | Usage], state: archive.State) -> dict[str, Any]:
        return kind.from_state(state).info() | {"format version": state["format_version"]}

    builders: dict[str, Any] = {
        "model": partial(facts, Pipeline),
        "thesaurus": partial(facts, Usage),
    }
    return archive.load(file, builders, Strings.lines)


def _read(file: str, options: InfoOptions) -> dict[str, Any]:
    """What the readers made of a file or folder."""
    import numpy as np

    from simtag.formats import corpus, inputs
    from simtag.formats.columns import CHOICES
    from simtag.formats.field.interlinear import COUNTS, NO_TAGS
    from simtag.formats.files import folders
    from simtag.formats.reading import Reading
    from simtag.system.errors import SimtagError
    from simtag.text.batch import Batch

    reading = replace(Reading.of(options), tags_if_any=True)
    batches, texts, counts = [], 0, Counter[str]()
    understood: dict[str, dict[str, None]] = defaultdict(dict)
    for path in folders.gather(file, reading):
        opened = inputs.open_one(path, reading)
        own = [Batch.chain([job()]) for job in opened.jobs]
        texts += max(sum(len(x.outline.documents) for x in own if x.outline), 1)
        understood["format"][opened.format.name] = None
        for key, value in (item for batch in own for item in batch.understood.items()):
            if key in COUNTS:
                counts[key] += int(value)
            else:
                understood[key][value] = None
        batches += own
    if not any(map(len, batches)):
        raise SimtagError("holds no words; check the file", file=file)
    batch = corpus.with_tags(Batch.chain(batches), options.get("tag_column"))
    summary = corpus.summary(batch)
    said = {key: "; ".join(list(values)[:_SHOWN_VALUES]) for key, values in understood.items()}
    if counts["entries"] and len(understood["format"]) == 1:
        sizes = {"entries": counts["entries"], "different words": summary["different words"]}
        return {"kind": "word list"} | said | sizes | {"tags": summary["tags"]}
    if counts["punctuation marks"]:
        counts["words without punctuation"] = len(batch) - counts["punctuation marks"]
    counts["ambiguous words"] = int(np.count_nonzero(~batch.column(CHOICES).blank()))
    tags = {"tags": summary.pop("tags")}
    if said.pop(NO_TAGS, None) and not tags["tags"]:
        tags[NO_TAGS] = next(iter(understood[NO_TAGS]))
    return {"kind": "corpus"} | said | {"texts": texts} | summary | dict(+counts) | tags


def info(
    file: Annotated[str, p.path("FILE", "A model, a thesaurus, a dictionary, texts or a folder.")],
    as_json: p.Json = False,
    **options: Unpack[InfoOptions],
) -> None:
    """Describe a model or a thesaurus, or show how a file is understood."""
    from simtag.system.archive import is_archive

    facts = _saved(file) if is_archive(file) else _read(file, options)
    if as_json:
        printing.as_json(facts)
    else:
        printing.table([], facts.items(), "ll")
