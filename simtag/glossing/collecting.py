"""From annotated words and a dictionary's entries to an inventory."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from logdice.compiled import Array
from simtag.glossing import cells, shapes
from simtag.glossing.inventory import Inventory
from simtag.glossing.letters import Letters
from simtag.glossing.morphemes import AFTER, BEFORE, Gathered, Key
from simtag.text.batch import Batch
from simtag.text.spelling import Spelling
from simtag.text.strings import Strings, offsets_of

LONGEST_WORD = 250  # Letters. Aligning takes their square, and anything longer is no word.
UNANALYSED = -1

type Analysed = tuple[str, tuple[Key, ...]]  # A word's folded letters, and its morphemes.


class Collected(NamedTuple):
    inventory: Inventory
    analyses: Array  # Of each word of the corpus, or UNANALYSED.
    certain: Array  # Whether that is as it was annotated, with no gap filled in.


def _filled(given: list[Analysed | None], fillers: dict[Key, Key]) -> list[Analysed | None]:
    """A word with a gap that can be filled tells nothing new if it is whole elsewhere."""

    def cut(word: str, keys: tuple[Key, ...]) -> tuple[str, ...]:
        return word, *(form for form, _ in keys)

    def fill(word: str, keys: tuple[Key, ...]) -> Analysed | None:
        own = tuple(fillers.get(key, key) for key in keys)
        return None if own != keys and cut(word, keys) in whole else (word, own)

    whole = {cut(*x) for x in given if x and fillers.keys().isdisjoint(x[1])}
    return [x and fill(*x) for x in given]


def collect(spelling: Spelling, corpus: Batch, entries: Batch) -> Collected:
    gathered = Gathered(spelling)
    written, numbers = cells.distinct(corpus)
    given: list[Analysed | None] = []
    for own, count in zip(written, np.bincount(numbers).tolist(), strict=True):
        analysis = cells.parse(*own)
        word = gathered.fold(own[0]).translate(cells.NO_JOINTS) if analysis else ""
        fits = 0 < len(word) <= LONGEST_WORD and len(own[1]) <= 2 * LONGEST_WORD
        given.append((word, gathered.add(analysis, count)) if analysis and fits else None)
    for own in cells.distinct(entries)[0]:
        gathered.add_entry(*own)
    fillers = gathered.fill_gaps()
    filled = _filled(given, fillers) if fillers else given
    # Words are put in the order of their hashes, which tells nothing of the text.
    distinct = sorted(set(filter(None, filled)))
    order = np.argsort(Letters.of([word for word, _ in distinct]).hashes(), kind="stable")
    places = {distinct[old]: new for new, old in enumerate(order.tolist())}
    analyses = np.array([places[x] if x else UNANALYSED for x in filled], np.int64)[numbers]
    certain = np.array([bool(a) and a == b for a, b in zip(given, filled, strict=True)], bool)
    uses = np.bincount(analyses + 1, minlength=len(places) + 1)[1:].astype(np.int32)
    return Collected(_inventory(spelling, gathered, list(places), uses), analyses, certain[numbers])


def _inventory(
    spelling: Spelling, gathered: Gathered, analyses: list[Analysed], uses: Array
) -> Inventory:
    keys = sorted(gathered.spellings)
    sequences = [own for _, own in analyses]
    stems = gathered.stems(sequences)
    clitics = gathered.clitics()
    prefixes = gathered.prefixes(sequences, stems)
    written = list(map(gathered.written, keys))
    parts = [
        part
        for word, own in analyses
        for part in zip(
            own, shapes.cut(word, [x for x, _ in own], [stems[x] for x in own]), strict=True
        )
    ]
    seen: dict[Key, Counter[str]] = {key: Counter() for key in keys}
    for key, shape in parts:
        seen[key][shape] += 1
    found = shapes.allomorphs([x for x, _ in keys], [stems[x] for x in keys], list(seen.values()))
    hashes = Letters.of([x.shape for x in found]).hashes()
    order = np.argsort(hashes, kind="stable")
    found = [found[i] for i in order.tolist()]
    places = {(keys[x.morpheme], x.shape): place for place, x in enumerate(found)}
    return Inventory(
        spelling,
        forms=Strings.of([form for form, _ in written]),
        glosses=Strings.of([gloss for _, gloss in written]),
        stems=np.array([stems[key] for key in keys], bool),
        prefixes=np.array([key in prefixes for key in keys], bool),
        listed=np.array([key in gathered.listed for key in keys], bool),
        clitics=np.array(
            [(x, side) in clitics for x in keys for side in (BEFORE, AFTER)], bool
        ).reshape(-1, 2),
        shapes=hashes[order],
        morphemes=np.array([x.morpheme for x in found], np.int32),
        lengths=np.array([len(x.shape) for x in found], np.int32),
        changes=np.array([x.change for x in found], np.int32),
        expected=np.array([x.expected for x in found], np.float32),
        words=Strings.of([word for word, _ in analyses]),
        uses=uses,
        offsets=offsets_of(list(map(len, sequences))),
        parts=np.array([places[part] for part in parts], np.int32),
    )
