"""ELAN's annotation files."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial

import numpy as np

from logdice.compiled import Array
from simtag.formats import markup
from simtag.formats.columns import EXTRAS, MORPHOLOGY
from simtag.formats.field import copies, elan_writing, interlinear
from simtag.formats.field.elan_roles import Roles, Speech
from simtag.formats.field.elan_tiers import Tier, Tiers
from simtag.formats.field.elan_writing import Anchors
from simtag.formats.field.interlinear import NOTHING, Interlinear, Layer
from simtag.formats.format import CERTAIN, UNLIKE, Format
from simtag.formats.reading import Jobs, Reading
from simtag.system.errors import log
from simtag.system.files import Source
from simtag.text.batch import Batch
from simtag.text.strings import Strings

_PAUSE = 500  # Milliseconds of silence that end a sentence, where only words are annotated.


class _Gathered:
    """The layers of all speakers, with their items numbered in the order in which they come."""

    def __init__(self) -> None:
        self.layers: dict[str, list[Layer]] = defaultdict(list)
        self.ids: list[str] = []
        self.speakers: list[str] = []
        self.times, self.lines, self.ranks = ([np.empty(0, np.int64)] for _ in range(3))
        self.utterances, self.words, self.morphemes = Anchors(), Anchors(), Anchors()
        self._numbers: dict[Tier, int] = {}  # Of each tier's first utterance.

    def count(self, layer: str) -> int:
        return sum(len(part.owners) for part in self.layers[layer])

    def _add_utterances(self, tier: Tier, firsts: Array, ids: list[str] | None = None) -> int:
        number = len(self.ids)
        self.ids += ids or [""] * len(firsts)
        self.speakers += [tier.who] * len(firsts)
        self.times.append(tier.times[0, firsts])
        self.lines.append(tier.file.xml.lines(tier.annotations[firsts]))
        self.utterances.add(tier, firsts)
        return number

    def _utterances(self, roles: Roles, text: Tier) -> int:
        if text not in self._numbers:
            above = [tier for tier in text.lineage if roles.role.get(tier) == "id"]
            ids = None
            if above:
                names = Strings.chain([above[0].values, Strings.of([""])])
                ids = names[text.owners(above[0])].tolist()
            self._numbers[text] = self._add_utterances(text, np.arange(len(text)), ids)
        return self._numbers[text]

    def _by_pauses(self, words: Tier, loose: Array) -> Array:
        """Utterances for the words that belong to none."""
        begins, ends = words.times[:, loose]
        opens = np.append(True, begins[1:] - ends[:-1] >= _PAUSE)
        return np.asarray(self._add_utterances(words, loose[opens]) + np.cumsum(opens) - 1)

    def _add_layer(self, name: str, tier: Tier | None, above: Tier, numbers: Array) -> Array:
        """`numbers` are those of the annotations above, or -1. Returns the same for this tier."""
        if tier is None:
            return numbers[:0]
        owners = np.append(numbers, -1)[tier.owners(above)]
        kept = np.flatnonzero((owners >= 0) & (tier.values.lengths > 0))
        if name == "morphemes":
            kept = kept[np.lexsort((tier.ranks[kept], owners[kept]))]
        own = np.full(len(tier), -1)
        own[kept] = self.count(name) + np.arange(len(kept))
        self.layers[name].append(Layer(tier.values, owners).where(kept))
        return own

    def add(self, roles: Roles, speech: Speech) -> None:
        text, words = speech.text, speech.words
        first = 0 if text is None else self._utterances(roles, text)
        if text is not None and speech.is_text:
            self.layers["uncut"].append(Layer(text.values, first + np.arange(len(text))).filled())
        if words is None:
            return
        kept = np.flatnonzero(words.values.lengths)
        owners = np.full(len(words), -1) if text is None else words.owners(text)
        loose = kept[owners[kept] < 0]
        owners = owners + first
        if len(loose):
            loose = loose[np.argsort(words.times[0, loose], kind="stable")]
            owners[loose] = self._by_pauses(words, loose)
        numbers = np.full(len(words), -1)
        numbers[kept] = self.count("words") + np.arange(len(kept))
        self.layers["words"].append(Layer(words.values, owners).where(kept))
        self.ranks.append(words.ranks[kept])
        self.words.add(words, kept)
        self._add_layer("tags", speech.tags, words, numbers)
        self._add_layer("lemmas", speech.lemmas, words, numbers)
        if speech.morphemes is not None:
            inner = self._add_layer("morphemes", speech.morphemes, words, numbers)
            self._add_layer("morpheme_tags", speech.morpheme_tags, speech.morphemes, inner)
            self.morphemes.add(speech.morphemes, np.argsort(inner)[np.count_nonzero(inner < 0) :])

    def in_time(self, name: str) -> Interlinear:
        """With the speakers' utterances merged, and every layer in that order."""
        layers = defaultdict(lambda: NOTHING, {k: Layer.chain(v) for k, v in self.layers.items()})

        def renumber(order: Array, *names: str) -> None:
            numbers = np.empty(len(order), np.int64)
            numbers[order] = np.arange(len(order))
            for name in names:
                layers[name] = Layer(layers[name].values, numbers[layers[name].owners])

        times = np.concatenate(self.times)
        order = self.utterances.order = np.argsort(times, kind="stable")
        renumber(order, "words", "uncut")
        self.words.order = np.lexsort((np.concatenate(self.ranks), layers["words"].owners))
        words = layers["words"].where(self.words.order)
        renumber(self.words.order, "tags", "lemmas", "morphemes")
        self.morphemes.order = np.argsort(layers["morphemes"].owners, kind="stable")
        renumber(self.morphemes.order, "morpheme_tags")
        bare = np.bincount(words.owners, minlength=len(order)) == 0
        owners, firsts = np.unique(layers["uncut"].owners, return_index=True)
        about = interlinear.described(
            id=self.ids, speaker=self.speakers, time=interlinear.clock(times)
        )
        return Interlinear(
            name,
            [about[number] for number in order.tolist()],
            np.concatenate(self.lines)[order],
            {},
            words,
            layers["uncut"].where(firsts[bare[owners]]),
            layers["tags"],
            layers["lemmas"],
            layers["morphemes"].where(self.morphemes.order),
            layers["morpheme_tags"],
        )


def _understood(roles: Roles, speeches: list[Speech]) -> dict[str, str]:
    guesses = [x for x in roles.file.all if x.is_ours and roles.role.get(x, "other") == "other"]
    used: dict[str, Sequence[Tier | None]] = {
        "text tier": [x.text for x in speeches],
        "word tier": [x.words for x in speeches],
        "morpheme tier": [x.morphemes for x in speeches],
        "tag tier": [tier for x in speeches for tier in (x.tags, x.morpheme_tags)],
        "lemma tier": [x.lemmas for x in speeches],
        interlinear.GUESSES: guesses,
    }
    names = {key: [tier.name for tier in tiers if tier] for key, tiers in used.items()}
    names["speakers"] = [tier.who for x in speeches if (tier := x.words or x.text) and tier.who]
    facts = {key: ", ".join(dict.fromkeys(found)) for key, found in names.items() if found}
    file, reading = roles.file, roles.reading
    if "tag tier" not in facts and interlinear.wants_tags(reading):
        guessed = next((x.name for x in guesses if x.name.startswith("pos")), "")
        listed = roles.listing(file.all)
        facts[interlinear.NO_TAGS] = interlinear.no_tags(
            file.name, reading, "--tier", guessed, listed
        )
        if "tag" in roles.asked:
            log.warning("%s: no tier %r tags its words.", file.name, reading.tiers["tag"])
    return facts


def _parse(source: Source, reading: Reading) -> Batch:
    file = Tiers(source)
    roles, gathered = Roles(file, reading), _Gathered()
    speeches = roles.speeches()
    for speech in speeches:
        gathered.add(roles, speech)
    text = gathered.in_time(source.name)
    text.understood = _understood(roles, speeches)
    batch, origins = interlinear.tokens(text, reading)
    anchors = gathered.utterances, gathered.words, gathered.morphemes
    stale = [tier for tier in file.stale if tier not in roles.role]
    edits = partial(elan_writing.edits, file, stale, anchors, origins)
    batch.original = copies.Original(file.xml.data, edits)
    return batch


def read(source: Source, reading: Reading) -> Jobs:
    yield partial(_parse, source, reading)


FORMAT = Format(
    "elan",
    (".eaf",),
    "[ELAN's tiers](field.md#elan)",
    read,
    lambda source, reading: (
        CERTAIN if markup.root_name(source) == "ANNOTATION_DOCUMENT" else UNLIKE
    ),
    copies.write,
    {"tag", *MORPHOLOGY, *EXTRAS, "documents"},
    edits_copy=True,
)
