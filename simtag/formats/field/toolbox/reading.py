"""From Toolbox's records to sentences, with the guesses that a person has changed."""

from collections.abc import Iterator, Sequence
from itertools import chain, groupby

from simtag.formats.batching import Unit
from simtag.formats.columns import GLOSS
from simtag.formats.document import Sentence, Text, Word
from simtag.formats.field import analyses, roles
from simtag.formats.field.files import FieldFile, checksum, checksum_of_all
from simtag.formats.field.toolbox import alignment, markers
from simtag.formats.field.toolbox.alignment import cells_in
from simtag.formats.field.toolbox.bundles import BundleReader, with_marks
from simtag.formats.field.toolbox.fields import Field, MarkedFields
from simtag.formats.field.toolbox.records import GUESS_MARKERS, Note, Records, ToolboxRecord
from simtag.formats.reading import Reading
from simtag.formats.summaries import LEFT_OUT
from simtag.formats.times import clock, seconds
from simtag.system.errors import log
from simtag.system.files import Source

_SPEAKERS = "elanparticipant eudicop sp spk speaker"
_BEGINS, _ENDS = "elanbegin eudicot0", "elanend eudicot1"
_RULER_SAMPLE = 100


def analysis_sum(forms: Sequence[str], glosses: Sequence[str | None]) -> str:
    return checksum(" ".join(" ".join([*forms, *filter(None, glosses)]).split()))


class ToolboxTexts(FieldFile):
    def __init__(self, source: Source, reading: Reading) -> None:
        super().__init__(source, reading)
        self.fields = MarkedFields(source, reading)
        self.records = Records(self.fields)
        self.replaced: set[Field] = set()  # Guesses and their notes, which make way for new ones.
        self._own, *self._approved = markers.choose(self.records, reading)
        self.ruler = self._best_ruler(source.encoding.codec_info.name.startswith("utf-8"))
        self._bundles = BundleReader(self.fields, self.ruler, reading.output is not None)
        self._described = [self.fields.usual(names) for names in (_SPEAKERS, _BEGINS, _ENDS)]
        self._translations = roles.by_language(self.records.having("translation"), str)
        for title, group in groupby(self.records.all, lambda record: record.title):
            records = list(group)
            self._take_notes_for_text(records)
            metadata = {"title": title.text} if title and title.value else {}
            self.texts.append(Text(list(map(self._sentence, records)), metadata=metadata))
        self._report()

    def _best_ruler(self, is_utf8: bool) -> alignment.Ruler:
        used = [marker for _, marker in self._own.with_roles()]
        pairs = [(x.head, x.lines[y]) for x in self.records.bundles for y in used if y in x.lines]
        return alignment.best_ruler(pairs[:: len(pairs) // _RULER_SAMPLE + 1], is_utf8)

    def _sentence(self, record: ToolboxRecord) -> Sentence:
        words = self._words(record)
        tokens = [token for word in words for token in with_marks(word)]
        by_morpheme = self.reading.unit == "morpheme" and self._own.morphemes
        speaker, begin, end = (self._value(record, names) for names in self._described)
        sentence = Sentence(
            words if by_morpheme else tokens,
            " ".join(filter(None, (bundle.head.text for bundle in record.bundles))),
            id=self._value(record, [self.records.reference or ""]),
            speaker=speaker,
            time=seconds(begin),
            end_time=seconds(end),
            line=record.bundles[0].head.line,
            anchor=record,
        )
        for code, marker in self._translations.items():
            if parts := [x.lines[marker].text for x in record.bundles if marker in x.lines]:
                sentence.translations[code] = " ".join(parts)
        return sentence

    def _words(self, record: ToolboxRecord) -> list[Word]:
        def analysed(by: markers.Markers) -> list[Word]:
            return [word for x in record.bundles for word in self._bundles.words(x, x.lines, by)]

        words = analysed(self._own)
        for approved in self._approved:
            for word, newer in zip(words, analysed(approved), strict=True):
                analyses.overlay(word, newer)
        for note in record.notes:
            if not note.is_for_text:
                self._take_corrections(record, note, words)
        return words

    def _value(self, record: ToolboxRecord, names: list[str]) -> str | None:
        """With no references, nothing tells which sentence such a field belongs to."""
        if not names or not self.records.reference:
            return None
        fields = chain(record.before, (x for bundle in record.bundles for x in bundle.fields))
        return next((x.text for x in fields if x.marker in names), None) or None

    def _take_notes_for_text(self, records: list[ToolboxRecord]) -> None:
        for note in (x for record in records for x in record.notes if x.is_for_text):
            lines = [line for record in records for line in record.guesses_of(note)]
            if checksum_of_all([cell for line in lines for cell in cells_in(line)]) == note.sums:
                self.replaced.update([note.field, *lines])

    def _take_corrections(self, record: ToolboxRecord, note: Note, words: list[Word]) -> None:
        """Guesses that no longer match their checksums in number stay, and do not count."""
        lines, sums = record.guesses_of(note), note.sums.split(".")
        if not lines:
            return
        if sums != [checksum(cell) for line in lines for cell in cells_in(line)]:
            by = markers.of_simtag(note.markers, self._own, self.reading)
            reader = BundleReader(self.fields, self.ruler, to_copy=False)
            guessed = [y for x in record.bundles for y in reader.words(x, x.lines | x.guesses, by)]
            column = GLOSS if by.morphemes == note.markers[0] else "tag"
            found = list(_guesses(words, guessed, column))
            if len(found) != len(sums):
                return
            for (own, guess, now), signed in zip(found, sums, strict=True):
                if now != signed:
                    self._correct(own, guess, column)
        self.replaced.update([note.field, *lines])

    def _correct(self, own: Unit, guess: Unit, column: str) -> None:
        self.corrected.add((id(own), column))
        if isinstance(own, Word) and isinstance(guess, Word):
            analyses.overlay(own, guess)
        else:
            own.tag = guess.tag

    def _report(self) -> None:
        used = [("text", self.records.text_marker)]
        used += [pair for own in (self._own, *self._approved) for pair in own.with_roles()]
        used += [("translation", marker) for marker in self._translations.values()]
        guesses = list(dict.fromkeys(x for bundle in self.records.bundles for x in bundle.guesses))
        self.describe("marker", used, guesses)
        self.understood["columns counted in"] = self.ruler.name
        if not self.reading.purpose.wants_labels:
            return
        if "tag" not in dict(used):
            tags = [x for x in guesses if x.startswith(GUESS_MARKERS["tag"])]
            self.advise_on_tags("marker", tags, self.fields.samples())
        if unaligned := self._bundles.unaligned:
            self.understood[f"{LEFT_OUT}: lines of analysis that are not aligned,"] = len(unaligned)
            first = next(iter(unaligned))
            sentences = (sentence for text in self.texts for sentence in text.sentences)
            sentence = next(x for x in sentences if first in x.anchor.bundles)
            time = None if sentence.time is None else clock(sentence.time)
            place = filter(None, [f"line {first.head.line}", sentence.id, sentence.speaker, time])
            log.warning(
                "%s, %s: the lines are not aligned here (in %d places in all), so those words are "
                "read without them; align them in Toolbox.",
                self.name,
                ", ".join(place),
                len(unaligned),
            )


def _guesses(
    words: list[Word], guessed: list[Word], column: str
) -> Iterator[tuple[Unit, Unit, str]]:
    """Each word or morpheme that has a guess, with that guess and its present checksum."""
    for word, guess in zip(words, guessed, strict=True):
        if column == GLOSS and guess.morphemes:
            forms, glosses = zip(*((x.form, x.gloss) for x in guess.morphemes), strict=True)
            yield word, guess, analysis_sum(forms, glosses)
        elif guess.tag:
            yield word, guess, checksum(guess.tag)
        elif column == "tag":
            pairs = zip(word.morphemes, guess.morphemes, strict=False)
            yield from ((own, x, checksum(x.tag)) for own, x in pairs if x.tag)
