"""What a field format has to do, and the reading and copying that then follow for all of them."""

import zlib
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from functools import lru_cache, partial

from simtag.formats import batching, joints
from simtag.formats.batching import Tokens, Unit
from simtag.formats.columns import GLOSS, GLOSSING, GUESS, MORPHEMES, STEMS, Columns
from simtag.formats.document import Morpheme, Text, Word
from simtag.formats.field import analyses, roles
from simtag.formats.format import Format, write_copy
from simtag.formats.reading import Jobs, Purpose, Reading
from simtag.formats.summaries import NO_TAGS
from simtag.system.errors import Option, log
from simtag.system.files import Source
from simtag.system.garbage import not_collected
from simtag.text.batch import Batch, Copy


@lru_cache(maxsize=1 << 16)
def checksum(text: str, digits: int = 4) -> str:
    """Noted beside simtag's guesses, to tell later whether a person has changed them."""
    return f"{zlib.crc32(text.encode()):08x}"[:digits]


def checksum_of_all(values: Collection[str]) -> str:
    return checksum.__wrapped__("\n".join([*values, ""]), 8)


class FieldFile:
    """Making one reads the file."""

    def __init__(self, source: Source, reading: Reading) -> None:
        self.name, self.reading = source.name, reading
        self.texts: list[Text] = []
        self.understood: dict[str, str | int] = {}
        # Guesses that a person has changed, as the identity of the word and the column.
        self.corrected: set[tuple[int, str]] = set()

    def copy(self, guesses: Guesses | None) -> bytes:
        raise NotImplementedError

    def describe(self, noun: str, used: Iterable[tuple[str, str]], guesses: list[str]) -> None:
        """Note the tiers or markers that were `used` for each role, and those of guesses."""
        pairs = dict.fromkeys(used)
        for role in roles.ROLES:
            if names := [name for own, name in pairs if own == role]:
                self.understood[f"{role} {noun}"] = ", ".join(names)
        if guesses:
            self.understood["guesses, not read"] = ", ".join(dict.fromkeys(guesses))
        if self.corrected:
            self.understood["corrected guesses"] = len(self.corrected)

    def advise_on_tags(self, keyword: str, guessed: list[str], found: roles.Samples) -> None:
        """For a file in which none were found. `guessed` are the names of simtag's own."""
        if guessed and not self.corrected:
            option = Option(keyword, f"tag={guessed[0]}")
            advice = f"simtag's own guesses are not read; to have them read, give {option}"
            if self.reading.outlined:
                log.warning("%s: %s.", self.name, advice)
        else:
            option = Option(keyword, "tag=NAME")
            advice = f"if they are among these, give {option}: {roles.listing(found)}"
        self.understood[NO_TAGS] = advice


class Guesses:
    """A model's columns for a file's tokens. A blank is an empty string."""

    def __init__(self, file: FieldFile, tokens: Tokens, columns: Columns) -> None:
        self._corrected, self.sentences, self.units = file.corrected, tokens.sentences, tokens.units
        self.forms = tokens.batch.words.tolist()
        self.columns = {k: [x * (x != "_") for x in cells.tolist()] for k, cells in columns.items()}
        self._is_guess, self._stems = self.columns.pop(GUESS, None), self.columns.pop(STEMS, None)

    @property
    def has_labels(self) -> bool:
        return self._is_guess is not None

    def is_label(self, position: int, column: str) -> bool:
        """Whether a person gave the value, by changing an earlier guess or on the page."""
        if not (self._is_guess or self._corrected):
            return False
        unit = self.units[position]
        if column == "tag" and self._is_guess and not self._is_guess[position]:
            own = unit and unit.tag
            if "_".join((own or "").split()) != "_".join(self.columns["tag"][position].split()):
                return True
        return (id(unit), column) in self._corrected

    def is_new(self, position: int) -> bool:
        """Whether the file has no tag for it."""
        unit: Unit | None = self.units[position]
        return bool(self.columns["tag"][position]) and not (unit and unit.tag)

    def morphemes(self, position: int) -> list[Morpheme]:
        """Those to write for a word: none, if the model adds nothing to what the file says."""
        unit = self.units[position]
        if GLOSS not in self.columns or isinstance(unit, Morpheme):
            return []
        if unit and self.is_label(position, GLOSS):
            return list(unit.morphemes)
        forms, glosses = (self.columns[name][position] for name in (MORPHEMES, GLOSS))
        if not forms or (unit and not _lacks_glosses(unit)):
            return []
        return joints.morphemes_of(forms, glosses, self._stems[position] if self._stems else "")

    def single_values(self) -> dict[str, list[str]]:
        return {name: values for name, values in self.columns.items() if name not in GLOSSING}


def _lacks_glosses(word: Word) -> bool:
    if len(word.morphemes) > 1:
        return not all(morpheme.gloss for morpheme in word.morphemes)
    return not word.gloss


@dataclass
class _FieldCopy(Copy):
    file: FieldFile
    tokens: Tokens

    @not_collected()
    def rewritten(self, columns: Columns) -> bytes:
        # Columns that are no guesses came from this very file, which needs nothing added.
        output = self.file.reading.output
        guessed = output and output.guessed and self.tokens.units
        return self.file.copy(Guesses(self.file, self.tokens, columns) if guessed else None)


Opener = Callable[[Source, Reading], FieldFile]


@not_collected()
def _settled(opener: Opener, source: Source, reading: Reading) -> FieldFile:
    file = opener(source, reading)
    if reading.purpose is not Purpose.RAW_TEXT or reading.unit == "morpheme":
        file.understood |= analyses.settle(file.texts)
    return file


@not_collected()
def _batch(opener: Opener, source: Source, reading: Reading) -> Batch:
    file = _settled(opener, source, reading)
    tokens = batching.to_batch(source.name, file.texts, reading)
    tokens.batch.understood = file.understood
    if reading.output:
        words_alone = Batch(tokens.batch.words, tokens.batch.offsets)
        tokens.batch.copy = _FieldCopy(file, tokens._replace(batch=words_alone))
        if reading.tag_map and not reading.output.guessed:
            notice = "%s: %s does not rewrite its tags; write another format."
            log.warning(notice, source.name, Option("tag_map"))
    return tokens.batch


def field_format(
    name: str,
    endings: tuple[str, ...],
    contents: str,
    opener: Opener,
    recognise: Callable[[Source, Reading], int],
    holds: Collection[str] = (),
    family: str = "",
) -> Format:
    """One that `holds` nothing is only read."""

    def read(source: Source, reading: Reading) -> Jobs:
        yield partial(_batch, opener, source, reading)

    return Format(
        name,
        endings,
        contents,
        read,
        recognise,
        write_copy if holds else None,
        holds,
        edits_copy=bool(holds),
        family=family,
        texts=lambda source, reading: _settled(opener, source, reading).texts,
    )
