"""Word lists given with --lexicon: forms with their possible tags, and perhaps lemmas."""

from collections import Counter
from dataclasses import replace

import numpy as np

from simtag.formats import inputs, registry
from simtag.formats.corpus import tagset
from simtag.formats.reading import Purpose, Reading
from simtag.formats.tables.tagmap import tag_map
from simtag.formats.tagset import is_universal, unspaced
from simtag.system.errors import Option, log
from simtag.system.files import expand
from simtag.system.paths import Paths
from simtag.text.batch import Batch
from simtag.text.strings import Strings, offsets_of, ranges

_OVERLAP = 0.5  # The share of the entries, or of the labels, whose tag the other side has too.
_REPORTED = "other tagset"


def read_word_lists(paths: Paths, reading: Reading) -> Batch:
    """One entry for each word and tag. A corpus also serves as a list."""
    parts, reading = [], replace(reading, purpose=Purpose.ANNOTATION)
    for path in expand(paths):
        source = reading.open(path)
        found = inputs.format_of(source, reading)
        found = registry.named("tsv") if found.name == "text" else found
        if found.entries:
            entries = found.entries(source, replace(reading, format=found.name))
            parts.append(mapped.applied(entries) if (mapped := tag_map(reading)) else entries)
        else:
            parts += [job() for job in inputs.read(source, found, reading)]
    return Batch.chain(parts) if parts else Batch.of([])


def like_annotation(corpus: Batch, listed: Batch) -> Batch:
    """A list's tags in the annotation's case, and as fine as the annotation's."""
    known = set(tagset(corpus))
    spellings = {unspaced(tag).upper(): tag for tag in sorted(known)}
    tags = listed.column("tag").map(
        lambda tag: tag if tag in known else spellings.get(unspaced(tag).upper(), tag)
    )
    listed = replace(listed, columns={**listed.columns, "tag": tags})
    listed = _refined(listed, known)
    _report_other_tagset(corpus, listed)
    return listed


def _refined(listed: Batch, known: set[str]) -> Batch:
    """A dictionary's class, such as `V`, stands for the texts' subclasses, such as `V.T`."""
    distinct, numbers = listed.column("tag").distinct()
    finer = [
        [tag]
        if tag in known
        else sorted(x for x in known if x.startswith(tuple(tag + mark for mark in ".:_-"))) or [tag]
        for tag in distinct.tolist()
    ]
    names, sizes = (
        Strings.of([tag for tags in finer for tag in tags]),
        np.array(list(map(len, finer)), int),
    )
    rows = np.repeat(np.arange(len(listed)), sizes[numbers])
    columns = {name: cells[rows] for name, cells in listed.columns.items()}
    columns["tag"] = names[ranges(offsets_of(sizes)[numbers], sizes[numbers])]
    return Batch(
        listed.words[rows],
        np.arange(len(rows) + 1),
        columns,
        names=listed.names,
        understood=listed.understood,
    )


def _report_other_tagset(corpus: Batch, listed: Batch) -> None:
    """A list may well add tags to a few labels, or cover one word class, but not both at once."""
    annotated, entries = (batch.column("tag") for batch in (corpus, listed))
    annotated, entries = annotated[~annotated.blank()], entries[~entries.blank()]
    if not len(annotated) or not len(entries) or _REPORTED in listed.understood:
        return
    shared = np.isin(entries.hashes(), annotated.hashes())
    used = np.isin(annotated.hashes(), entries.hashes())
    if shared.mean() >= _OVERLAP or used.mean() >= _OVERLAP or is_universal(tagset(corpus, listed)):
        return
    listed.understood[_REPORTED] = "yes"  # A curve trains many times on the same list.
    log.warning(
        "%s: its tags (%s) hardly overlap with the annotation's (%s), so they are "
        "learned as further tags. Join the two with %s, a table of old tag and new tag.",
        ", ".join(listed.names[:3]),
        *(
            ", ".join(tag for tag, _ in Counter(tags.tolist()).most_common(4))
            for tags in (entries[~shared], annotated[~used])
        ),
        Option("tag_map", "FILE"),
    )
