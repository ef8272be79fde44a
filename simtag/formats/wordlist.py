"""Word lists given with --lexicon: forms with their possible tags, and perhaps lemmas."""

from dataclasses import replace

from simtag.formats import inputs, registry
from simtag.formats.base import Reading
from simtag.formats.corpus import tagset
from simtag.system.files import expand
from simtag.system.paths import Paths
from simtag.text.batch import Batch


def read_word_lists(paths: Paths, reading: Reading) -> Batch:
    """One entry for each word and tag. A corpus also serves as a list."""
    parts, reading = [], replace(reading, annotated=True)
    for path in expand(paths):
        source = reading.open(path)
        found = inputs.format_of(source, reading)
        found = registry.named("tsv") if found.name == "text" else found
        if found.entries:
            parts.append(found.entries(source, replace(reading, format=found.name)))
        else:
            parts += [job() for job in inputs.read(source, found, reading)]
    return Batch.chain(parts) if parts else Batch.of([])


def like_annotation(corpus: Batch, listed: Batch) -> Batch:
    """A list's tags in the annotation's case."""
    spellings = {tag.upper(): tag for tag in tagset(corpus)}
    known = set(tagset(corpus))
    tags = listed.column("tag").map(lambda t: t if t in known else spellings.get(t.upper(), t))
    return replace(listed, columns={**listed.columns, "tag": tags})
