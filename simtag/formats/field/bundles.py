"""What the markers of a Toolbox text mean, and how its fields form bundles, sentences and texts."""

import re
from functools import cached_property

import numpy as np

from logdice.compiled import Array
from simtag.formats.field import copies, fields, interlinear
from simtag.formats.field.alignment import Line
from simtag.formats.field.fields import Fields
from simtag.formats.reading import Reading
from simtag.text.strings import Strings

USUAL = {
    "text": "tx t txt text wd w gw word words orth or ut utt trs po",
    "morpheme": "mb m mph mo mr morph morphemes",
    "tag": "ps p pos pos2 upos msa cat tag",
    "lemma": "lem lemma",
}
_GLOSSES = "g ge gl gn gr gls gloss mgl"
_TITLES, _REFERENCES = "id name title", "ref rf segnum"
_SPEAKERS, _TIMES = "elanparticipant eudicop sp spk speaker", "elanbegin eudicot0"
NOTE = "simtag"  # The marker of the field that declares a text's guesses.
_NOTED = re.compile(r"(\S+): guesses (\w+)")


def note(marker: str, guesses: Strings) -> str:
    sum = copies.checksum(guesses)
    return f"\\{NOTE} {marker}: guesses {sum}; remove this line once you have checked them"


class Bundles:
    def __init__(self, file: Fields, reading: Reading) -> None:
        self.file, self.asked = file, fields.asked(reading)
        self.marker = self._text_marker()
        self.heads = file.named(self.marker)
        # For each field its bundle, or -1 before the first.
        self.of_field = np.searchsorted(self.heads, np.arange(len(file)), "right") - 1
        keys = [x for x in file.markers if not x.startswith("_") and x != NOTE]
        self._reference = next(iter(file.usual(_REFERENCES)), None)
        self._title = next((x for x in file.usual(_TITLES) if self._precedes(x)), None)
        if keys[0] not in (self.marker, self._reference) and not self._title:
            self._title, self._reference = (
                (keys[0], self._reference) if self._reference else (None, keys[0])
            )
        self.titles = file.named(self._title)
        self.text_of_field = np.searchsorted(self.titles, np.arange(len(file)), "right")
        self.guessed, self.stale = self._guesses()

    def _precedes(self, marker: str) -> bool:
        return bool(self.file.named(marker)[0] < self.heads[0])

    def usual(self, role: str) -> list[str]:
        if role in self.asked:
            return [name for name in [self.asked[role]] if name in self.file.markers]
        return [name for name in self.file.usual(USUAL[role]) if name not in self.asked.values()]

    def _text_marker(self) -> str:
        file, names = self.file, self.usual("text")
        analyses = file.named(*self.usual("morpheme"), *self.usual("tag"))
        if len(names) > 1 and len(analyses):  # The one that stands right above its analysis.
            texts = file.named(*names)
            above = texts[np.maximum(np.searchsorted(texts, analyses) - 1, 0)]
            return file.markers[int(np.bincount(file.kinds[above]).argmax())]
        if len(names) > 1:
            raise file.choice("several markers could hold the text", "text", names)
        if not names and "text" in self.asked:
            raise file.choice(f"no marker is called {self.asked['text']!r}", "text")
        if not names:
            raise file.choice("no marker has a usual name for text", "text")
        return names[0]

    def _guesses(self) -> tuple[Array, Array]:
        """The fields of simtag's guesses; and those, notes too, that nobody has changed since."""
        file, notes = self.file, self.file.named(NOTE)
        guessed, stale = np.zeros((2, len(file)), bool)
        bounds = np.concatenate([[0], self.titles, [len(file)]])
        for field, value in zip(notes.tolist(), file.values(notes).tolist(), strict=True):
            if (said := _NOTED.match(value)) and said[1] in file.markers:
                start, end = bounds[self.text_of_field[field] :][:2]
                own = start + np.flatnonzero(file.kinds[start:end] == file.markers.index(said[1]))
                guessed[own] = said[1] != self.asked.get("tag")
                stale[own] = stale[field] = copies.checksum(file.split(own).values) == said[2]
        return guessed, stale

    def line(self, marker: str) -> Line:
        """From the first field with this marker in each bundle."""
        own = self.file.named(marker)
        own = own[~self.guessed[own]]
        own = own[np.diff(self.of_field[own], prepend=-1) > 0]
        return Line.of(self.file, own, self.of_field[own])

    @cached_property
    def _is_aligned(self) -> Array:
        """For each field, whether its marker is one of an interlinear line."""
        file = self.file
        gaps = np.append(file.pieces.starts[1:] - file.pieces.ends[:-1], 0) > 1
        gaps[file.firsts[:-1]] = gaps[file.firsts[1:] - 1] = False
        padded = np.add.reduceat(gaps, file.firsts[:-1], dtype=np.int64) > 1
        aligned = np.bincount(file.kinds, padded) > np.bincount(file.kinds) / 2
        known = [name for role in ("morpheme", "tag", "lemma") for name in self.usual(role)]
        aligned[file.kinds[file.named(self.marker, *known, *file.usual(_GLOSSES))]] = True
        return np.asarray(aligned[file.kinds] | self.guessed)

    def last_fields(self) -> Array:
        """Of each bundle's interlinear lines, the last that stays."""
        inside = self._is_aligned & ~self.stale
        starts = np.zeros(len(self.file), np.int64)  # Of the record that each field is in.
        starts[self._references] = self._references
        starts[self.titles] = self.titles
        own = np.flatnonzero(inside & (np.maximum.accumulate(starts) <= self.heads[self.of_field]))
        own, lasts = own[self.of_field[own] >= 0], self.heads.copy()
        lasts[self.of_field[own]] = own
        return lasts

    @cached_property
    def _references(self) -> Array:
        return self.file.named(self._reference)

    @cached_property
    def sentences(self) -> Array:
        """For each bundle, the number of its sentence. A long one is wrapped into several."""
        breaks = np.union1d(self._references, self.titles)
        if not self._reference:
            breaks = np.flatnonzero(~self._is_aligned)
        opens = np.diff(np.searchsorted(breaks, self.heads), prepend=-1) > 0
        if not self._reference:
            ended = np.isin(self.file.data[self.file.ends[self.heads] - 1], list(b".?!"))
            own = self.of_field[self._is_aligned & ~self.guessed & (self.of_field >= 0)]
            opens[1:] |= ((np.bincount(own) == 1) | ended)[:-1]  # Only analysed lines are wrapped.
        return np.asarray(np.cumsum(opens) - 1)

    @cached_property
    def openers(self) -> Array:
        """The first text field of each sentence."""
        return np.asarray(self.heads[np.diff(self.sentences, prepend=-1) > 0])

    def about(self) -> list[dict[str, str]]:
        file = self.file
        records = self._references if self._reference else self.openers

        def each(marker: str | None) -> list[str]:
            """The value in each sentence's record."""
            own = file.named(marker)
            values = file.values(own).spread(
                np.searchsorted(records, own, "right"), len(records) + 1
            )
            return values[np.searchsorted(records, self.openers, "right")].tolist()

        speaker, time = (next(iter(file.usual(x)), None) for x in (_SPEAKERS, _TIMES))
        if not self._reference:  # Then nothing tells which sentence such a field belongs to.
            return [{} for _ in self.openers]
        return interlinear.described(
            id=each(self._reference), speaker=each(speaker), time=each(time)
        )

    def texts(self) -> dict[int, dict[str, str]]:
        about = interlinear.described(title=self.file.values(self.titles).tolist())
        return dict(zip(np.searchsorted(self.openers, self.titles).tolist(), about, strict=True))
