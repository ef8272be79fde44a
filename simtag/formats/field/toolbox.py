"""Interlinear texts from Toolbox and Shoebox."""

import unicodedata
from functools import partial
from itertools import count, pairwise

import numpy as np

from logdice.compiled import Array
from simtag.formats.columns import Columns
from simtag.formats.field import alignment, bundles, copies, dictionaries, fields, interlinear
from simtag.formats.field.alignment import Line
from simtag.formats.field.bundles import Bundles
from simtag.formats.field.copies import Edits
from simtag.formats.field.fields import Fields
from simtag.formats.field.interlinear import NOTHING, Interlinear, Layer, Origins
from simtag.formats.format import CERTAIN, UNLIKE, Format
from simtag.formats.reading import Jobs, Reading
from simtag.system.errors import Option, SimtagError, log
from simtag.system.files import Source
from simtag.text.batch import Batch
from simtag.text.strings import Strings, offsets_of

_IN_WORDS = "'’‘-=*_#%&@/\\·"  # Punctuation to Unicode, but letters or joints to linguists.


def _is_mark(letter: str) -> bool:
    return letter == "`" or (unicodedata.category(letter)[0] == "P" and letter not in _IN_WORDS)


def _margins(piece: str) -> tuple[int, int]:
    """How many bytes of punctuation stand before and after the word. With no word, none do."""
    if piece.isalnum() or not any(map(str.isalnum, piece)):
        return 0, 0
    start, end = 0, len(piece)
    while _is_mark(piece[start]) or piece[start] == "‘":
        start += 1
    # An apostrophe is a quotation mark where it is doubled, or outside other punctuation.
    while _is_mark(piece[end - 1]) or (piece[end - 1] in "'’" and not piece[end - 2].isalnum()):
        end -= 2 if piece[end - 2 : end] == "''" else 1
    return len(piece[:start].encode()), len(piece[end:].encode())


class _Text:
    def __init__(self, file: Fields, reading: Reading) -> None:
        self.file, self.reading, self.bundles = file, reading, Bundles(file, reading)
        self.words = self.bundles.line(self.bundles.marker)
        distinct, numbers = self.words.values.distinct()
        pieces = distinct.tolist()
        self.margins = np.array(list(map(_margins, pieces)), int).reshape(-1, 2)[numbers].T
        self.is_mark = np.array([not any(map(str.isalnum, x)) for x in pieces], bool)[numbers]
        self.understood = {"text marker": self.bundles.marker}
        self.unfit = np.zeros(len(self.bundles.heads), bool)
        self.lines = {
            role: {
                x: line
                for x in self.bundles.usual(role)
                if len((line := self.bundles.line(x)).fields)
            }
            for role in ("morpheme", "tag", "lemma")
        }
        below = [line for lines in self.lines.values() for line in lines.values()]
        self.ruler = alignment.best_ruler(file, self.words, below)
        self.parts = self.words.where(self.is_mark[:0].astype(int))
        self.word_of_part = np.empty(0, np.int64)
        for marker, line in list(self.lines["morpheme"].items())[:1]:
            self.understood["morpheme marker"], self.parts = marker, line
            self.word_of_part = self._link(
                self.words, self.is_mark, line, alignment.word_openers(line)
            )
        # A hyphen may stand alone between two stems.
        joints = interlinear.has_hyphen(self.parts.values, 0) & (self.parts.values.lengths == 1)
        self.is_joint, self.morphemes = joints, np.flatnonzero(~joints & (self.word_of_part >= 0))

    def _link(self, upper: Line, optional: Array, lower: Line, opens: Array) -> Array:
        owners = alignment.link(self.ruler, upper, optional, lower, opens)
        self.unfit[lower.bundles[owners < 0]] = True
        return owners

    def _is_on_morphemes(self, line: Line) -> bool:
        """By whether it has about as many pieces as there are morphemes, or words."""
        size = len(self.bundles.heads)
        own, parts, words = (
            np.bincount(x.bundles, minlength=size) for x in (line, self.parts, self.words)
        )
        both = (own > 0) & (parts > 0)
        return bool(both.any() and abs(own - parts)[both].sum() <= abs(own - words)[both].sum())

    def _on_words(self, line: Line) -> Layer:
        whole = np.bincount(line.bundles, minlength=len(self.unfit))
        whole = whole == np.bincount(self.words.bundles, minlength=len(self.unfit))
        opens = alignment.word_openers(line) | whole[line.bundles]
        owners = self._link(self.words, self.is_mark, line, opens)
        bound = interlinear.has_hyphen(line.values, 0) | interlinear.has_hyphen(line.values, -1)
        alone = np.bincount(owners + 1)[owners + 1] == 1
        return alignment.cells(line, np.where(bound & ~alone, -1, owners))

    def _on_morphemes(self, line: Line) -> Layer:
        line = alignment.parted(self.ruler, self.parts, line)
        owners = self._link(self.parts, self.is_joint, line, np.ones(len(line.fields), bool))
        numbers = np.full(len(self.parts.fields) + 1, -1)
        numbers[self.morphemes] = np.arange(len(self.morphemes))
        return alignment.cells(line, numbers[owners])

    def _layer(self, role: str, on_morphemes: bool) -> Layer:
        lines = self.lines[role]
        markers = [x for x in lines if self._is_on_morphemes(lines[x]) == on_morphemes]
        if role == "lemma":
            markers = [] if on_morphemes else list(lines)[:1]
        if len(markers) > 1 and interlinear.wants_tags(self.reading):
            raise self.file.choice(f"several markers could hold the {role}", role, markers)
        if len(markers) != 1:
            return NOTHING
        key = f"{role} marker"
        self.understood[key] = ", ".join([*self.understood.get(key, "").split(), *markers])
        values, owners = (self._on_morphemes if on_morphemes else self._on_words)(lines[markers[0]])
        return Layer(fields.single_spaced(values), owners)

    def _tokens(self) -> tuple[Strings, Array, Array]:
        """The words and the punctuation around them, the piece of each, and which are its core."""
        pieces, (before, after) = self.words.values, self.margins
        # What a word's morphemes also end in is a letter, such as the colon of a long vowel.
        forms, words = self.parts.values[self.morphemes], self.word_of_part[self.morphemes]
        last = np.diff(words, append=-1) != 0
        forms, words = forms[last], words[last]
        letter = forms.data[forms.ends - 1]
        spelled = (after[words] > 0) & (
            pieces.data[(pieces.ends - after)[words] - (after[words] == 0)] == letter
        )
        after[words[spelled & np.isin(letter, list(b":?!"))]] -= 1
        cuts = np.stack(
            [pieces.starts, pieces.starts + before, pieces.ends - after, pieces.ends], 1
        )
        if self.reading.unit == "morpheme" and len(self.morphemes):
            cuts[:, 0], cuts[:, 3] = cuts[:, 1], cuts[:, 2]
        owners, sides = np.nonzero(np.diff(cuts))
        return (
            Strings(pieces.data, cuts[owners, sides], cuts[owners, sides + 1]),
            owners,
            sides == 1,
        )

    def read(self) -> Interlinear:
        forms, self.piece_of_word, self.is_core = self._tokens()
        cores, sentences = np.flatnonzero(self.is_core), self.bundles.sentences
        tags, lemmas, inner = (
            self._layer(*kind) for kind in (("tag", False), ("lemma", False), ("tag", True))
        )
        text = Interlinear(
            self.file.name,
            self.bundles.about(),
            self.file.lines(self.bundles.openers),
            self.bundles.texts(),
            Layer(
                Strings.zip(len(forms), forms), sentences[self.words.bundles[self.piece_of_word]]
            ),
            tags=Layer(tags.values, cores[tags.owners]),
            lemmas=Layer(lemmas.values, cores[lemmas.owners]),
            morphemes=Layer(
                self.parts.values[self.morphemes], cores[self.word_of_part[self.morphemes]]
            ),
            morpheme_tags=inner,
            punctuation=~self.is_core | self.is_mark[self.piece_of_word],
            glued=np.diff(self.piece_of_word, append=-1) == 0,
            understood=self.understood,
        )
        self._report()
        return text

    def _report(self) -> None:
        file, guessed = self.file, self.bundles.guessed
        self.understood["columns counted in"] = self.ruler.unit
        names = [file.markers[kind] for kind in np.unique(file.kinds[guessed]).tolist()]
        if names:
            self.understood[interlinear.GUESSES] = ", ".join(names)
        if not interlinear.wants_tags(self.reading):
            return
        if "tag marker" not in self.understood:
            self.understood[interlinear.NO_TAGS] = interlinear.no_tags(
                file.name, self.reading, "--marker", "".join(names[:1]), file.listing()
            )
        if self.unfit.any():
            first = int(self.unfit.argmax())
            about = self.bundles.about()[self.bundles.sentences[first]]
            log.warning(
                "%s, line %d%s: the lines are not aligned here (in %d places in all), "
                "so those words are read as untagged; align them in Toolbox.",
                file.name,
                file.lines(self.bundles.heads[first : first + 1])[0],
                "".join(f", {value}" for value in about.values()),
                np.count_nonzero(self.unfit),
            )

    def _markers(self, tags: Strings, texts: Array) -> tuple[Strings, Array, list[str]]:
        """For each tag a marker that its text does not use; each text's first tag, and its note."""
        file, of_field = self.file, self.bundles.text_of_field
        kept = file.named(*(x for x in file.markers if x.startswith("pos")))
        kept = kept[~self.bundles.stale[kept]]
        taken = {
            (t, file.markers[k])
            for t, k in zip(of_field[kept].tolist(), file.kinds[kept].tolist(), strict=True)
        }
        bounds = np.flatnonzero(np.diff(texts, prepend=-1, append=-1))
        markers, notes = [], []
        for start, end in pairwise(bounds.tolist()):
            names = (f"pos{'' if n == 1 else n}" for n in count(1))
            markers.append(next(x for x in names if (int(texts[start]), x) not in taken))
            notes.append(bundles.note(markers[-1], tags[start:end]) + file.newline)
        return (
            Strings.of(markers)[np.repeat(np.arange(len(markers)), np.diff(bounds))],
            bounds[:-1],
            notes,
        )

    def edits(self, origins: Origins, batch: Batch, columns: Columns) -> list[Edits]:
        file, core = self.file, self.is_core[origins.words]
        tags = columns["tag"][core].map(lambda tag: "_".join(tag.split()) or "_")
        above = self.words.where(self.piece_of_word[origins.words[core]])
        places, inner = self.ruler.columns(above), origins.morphemes[core]
        places[inner >= 0] = self.ruler.columns(self.parts)[self.morphemes[inner[inner >= 0]]]
        heads = self.bundles.heads[above.bundles]
        markers, firsts, notes = self._markers(tags, self.bundles.text_of_field[heads])
        if self.ruler.origins is file.starts:
            places = np.maximum(places - markers.lengths - 2, 0)
        widths = tags.lengths if self.ruler.unit == "bytes" else _characters(tags)
        gaps = alignment.padding(places, widths, above.bundles)
        spaces = Strings(np.full(gaps.max(), ord(" "), np.uint8), np.zeros_like(gaps), gaps)
        lines, owners = copies.grouped(Strings.zip(len(tags), spaces, tags), above.bundles)
        markers = markers[np.diff(above.bundles, prepend=-1) > 0]
        lines = Strings.zip(len(lines), file.newline + "\\", markers, " ", lines)
        ends, starts = (
            file.line_ends(self.bundles.last_fields()[owners]),
            file.starts[heads[firsts]],
        )
        offsets = offsets_of([len(note.encode()) for note in notes])
        texts = Strings(
            np.frombuffer(bytearray("".join(notes).encode()), np.uint8), offsets[:-1], offsets[1:]
        )
        old = np.flatnonzero(self.bundles.stale)
        notes_gone = np.isin(old, file.named(bundles.NOTE))
        before = np.maximum(file.starts[old] - 1, 0)
        before -= (before > 0) & (file.data[before - 1] == ord("\r"))
        after = np.append(file.starts, len(file.data))[old + 1]
        gone = (
            np.where(notes_gone, file.starts[old], before),
            np.where(notes_gone, after, file.line_ends(old)),
        )
        return [Edits(ends, ends, lines), Edits(starts, starts, texts), Edits.removing(*gone)]


def _characters(texts: Strings) -> Array:
    distinct, numbers = texts.distinct()
    return np.array([len(text) for text in distinct.tolist()])[numbers]


def _parse(source: Source, reading: Reading, as_list: bool = False) -> Batch:
    if dictionaries.is_toolbox(source):
        if not as_list and not reading.tags_if_any:
            raise SimtagError(
                "this is a word list; give it with ", Option("lexicon"), file=source.name
            )
        return dictionaries.toolbox_entries(source, reading)
    file = Fields(source)
    text = _Text(file, reading)
    batch, origins = interlinear.tokens(text.read(), reading)
    batch.original = copies.Original(file.data, partial(text.edits, origins), file.encoder())
    return batch


def read(source: Source, reading: Reading) -> Jobs:
    yield partial(_parse, source, reading)


def _recognise(source: Source, reading: Reading) -> int:
    markers = {*fields.first_markers(source)}
    usual = {"_sh", "ref", "ELANBegin", *bundles.USUAL["text"].split()[:4], "mb"}
    is_text = markers & (usual | {name.lstrip("\\") for name in reading.markers.values()})
    return CERTAIN if is_text and not dictionaries.is_toolbox(source) else UNLIKE


FORMAT = Format(
    "toolbox",
    (".tbt", ".sht"),
    "[Toolbox texts](field.md#toolbox), told by their markers",
    read,
    _recognise,
    copies.write,
    {"tag", "documents"},
    edits_copy=True,
    entries=partial(_parse, as_list=True),
)
