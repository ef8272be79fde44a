"""simtag info."""

from collections import Counter
from dataclasses import replace
from functools import partial
from typing import Annotated, Any, Unpack

from simtag.cli import parameters as p
from simtag.cli import printing
from simtag.formats.options import ReadingOptions
from simtag.methods.options import TagColumnOption
from simtag.system.errors import SimtagError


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


def _read(paths: list[str], options: InfoOptions) -> dict[str, Any]:
    """What the readers made of files and folders."""
    import numpy as np

    from simtag.formats import corpus, inputs
    from simtag.formats.columns import CHOICES
    from simtag.formats.files import folders
    from simtag.formats.reading import Purpose, Reading
    from simtag.formats.summaries import NO_TAGS
    from simtag.text.batch import Batch

    reading = replace(Reading.of(options), purpose=Purpose.CONTENTS)
    batches, texts = [], 0
    for path in folders.gather(paths, reading):
        opened = inputs.open_one(path, reading)
        own = [Batch.chain([job()]) for job in opened.jobs]
        texts += max(sum(len(x.outline.documents) for x in own if x.outline), 1)
        batches += [
            replace(x, understood={"format": opened.format.name} | x.understood) for x in own
        ]
    if not any(map(len, batches)):
        raise SimtagError("holds no words; check the file", file=", ".join(paths[:3]))
    batch = corpus.with_tags(Batch.chain(batches), options.get("tag_column"))
    summary = corpus.summary(batch)
    said = {key: x for key, x in batch.understood.items() if isinstance(x, str)}
    counts = Counter(
        {key.rstrip(","): x for key, x in batch.understood.items() if isinstance(x, int)}
    )
    if all("entries" in x.understood for x in batches):
        sizes = {key: summary[key] for key in ("different words", "glossed words", "tags")}
        return {"kind": "word list"} | said | dict(counts) | sizes
    if counts["punctuation marks"]:
        counts["words without punctuation"] = len(batch) - counts["punctuation marks"]
    counts["ambiguous words"] = int(np.count_nonzero(~batch.column(CHOICES).blank()))
    tags = {"tags": summary.pop("tags")}
    if (advice := said.pop(NO_TAGS, None)) and not tags["tags"]:
        tags[NO_TAGS] = advice.partition(" | ")[0]
    return {"kind": "corpus"} | said | {"texts": texts} | summary | dict(+counts) | tags


def info(
    files: Annotated[
        list[str], p.path("FILE...", "Models, thesauri, dictionaries, texts or folders.")
    ],
    as_json: p.Json = False,
    **options: Unpack[InfoOptions],
) -> None:
    """Describe models and thesauri, or show how files are understood."""
    from simtag.system.archive import is_archive

    saved, texts = [x for x in files if is_archive(x)], [x for x in files if not is_archive(x)]
    found = {file: _saved(file) for file in saved}
    found |= {", ".join(texts): _read(texts, options)} if texts else {}  # As `train` takes them.
    described = [
        {"file": name} | facts if len(found) > 1 else facts for name, facts in found.items()
    ]
    if as_json:
        return printing.as_json(described if len(found) > 1 else described[0])
    for number, facts in enumerate(described):
        print("\n" * bool(number), end="")
        printing.table([], facts.items(), "ll")
    return None
