"""Interlinear texts from FieldWorks Language Explorer. Its guesses are not annotation."""

from functools import partial

import numpy as np

from logdice.compiled import Array
from simtag.formats import markup
from simtag.formats.columns import Columns
from simtag.formats.field import copies, interlinear
from simtag.formats.field.copies import Edits
from simtag.formats.field.elements import Elements, escape, numbers, one_of
from simtag.formats.field.interlinear import Interlinear, Layer, Origins
from simtag.formats.format import CERTAIN, UNLIKE, Format
from simtag.formats.reading import Jobs, Reading
from simtag.system.errors import SimtagError, log
from simtag.system.files import Source
from simtag.text.batch import Batch
from simtag.text.strings import Strings

_ELEMENTS = "interlinear-text phrases phrase words word morphemes morph item language".split()
_GUESS = "guessByStatisticalAnalysis"  # The schema's status for what simtag adds.


class _File:
    def __init__(self, source: Source, reading: Reading) -> None:
        self.name, self.reading = source.name, reading
        self.xml = xml = Elements(source, _ELEMENTS)
        if not len(xml.named("interlinear-text")):
            raise SimtagError("holds no FLEx text; export it again as FLExText", file=self.name)
        self.all_items = xml.named("item")
        types, self.types = xml.attribute(self.all_items, "type").distinct()
        self.type_numbers = {types.at(i): i for i in range(len(types))}
        # Some exports call a phrase a word.
        self.phrases = xml.named("phrase", "word", under=xml.named("phrases"))
        self.lists = xml.named("words", under=self.phrases)
        self.words = xml.named("word", under=self.lists)
        self.morphs = xml.named("morph", under=xml.named("morphemes", under=self.words))
        self.understood: dict[str, str] = {}

    def items(self, type: str, parents: Array) -> tuple[Array, Array]:
        """The items of this type, and the position of each one's parent among `parents`."""
        items = self.all_items[self.types == self.type_numbers.get(type, -1)]
        owners = self.xml.among(parents, self.xml.parents[items]) if len(items) else items
        return items[owners >= 0], owners[owners >= 0]

    def values(self, type: str, parents: Array, role: str | None = None) -> Layer:
        """Those that a person approved; for a role, only those of its one writing system."""
        items, owners = self.items(type, parents)
        if not len(items):
            return interlinear.NOTHING
        found = Layer(self.xml.text(items), owners)
        wanted = found.values.lengths > 0
        if role == "tag":
            wanted &= self.approved(items)
        if role and wanted.any():
            systems = self.xml.attribute(items, "lang")
            wanted[wanted] = self._in_one_system(systems[wanted], role)
        return found.where(wanted)

    def _in_one_system(self, systems: Strings, role: str) -> Array:
        """The one asked for, or used so far, or else the one that most items have."""
        distinct, which = systems.distinct()
        names, key = [*map(distinct.at, range(len(distinct)))], f"writing system of {role}s"
        fullest = names[np.bincount(which).argmax()]
        wishes = (self.reading.tiers.get(role), self.understood.get(key), fullest)
        chosen = next(name for name in wishes if name in names)
        self.understood.setdefault(key, chosen)
        return np.asarray(which == names.index(chosen))

    def approved(self, elements: Array) -> Array:
        return one_of(self.xml.attribute(elements, "analysisStatus"), "", "humanApproved")

    def first(self, type: str, parents: Array, role: str | None = None) -> Strings:
        """One value for each parent, which may be empty."""
        values, owners = self.values(type, parents, role)
        return values[::-1].spread(owners[::-1], len(parents))

    def read(self) -> Interlinear:
        xml = self.xml
        forms, marks = self.first("txt", self.words, "word"), self.first("punct", self.words)
        punctuation = forms.lengths == 0
        forms = forms.replaced(punctuation, marks[punctuation])
        kept = forms.lengths > 0
        if not kept.all() and (others := len(set(self.values("txt", self.words[~kept]).owners))):
            system = self.understood["writing system of words"]
            log.warning(
                "%s: %d words have no form in %s, and are left out.", self.name, others, system
            )
        owners = xml.among(self.phrases, xml.parents[xml.parents[self.words]])
        self.words, words = self.words[kept], Layer(forms, owners).where(kept)
        self.is_mark = punctuation[kept]
        bare = np.flatnonzero(np.bincount(owners, minlength=len(self.phrases)) == 0)
        uncut = Layer(self.first("txt", self.phrases[bare], "word"), bare).filled()

        pieces = Layer(
            self.first("txt", self.morphs, "word"),
            xml.among(self.words, xml.parents[xml.parents[self.morphs]]),
        )
        kept = (pieces.values.lengths > 0) & (pieces.owners >= 0)
        self.morphs, pieces = self.morphs[kept], pieces.where(kept)
        types = xml.attribute(self.morphs, "type")
        analyses = xml.named("morphemes", under=self.words)
        guessed = np.zeros(len(self.words), bool)
        guessed[xml.among(self.words, xml.parents[analyses[~self.approved(analyses)]])] = True
        tags, inner = self.values("pos", self.words, "tag"), self.values("msa", self.morphs, "tag")
        return Interlinear(
            self.name,
            self._about(),
            xml.lines(self.phrases),
            self._texts(),
            words,
            uncut,
            tags.where(~guessed[tags.owners]),
            morphemes=pieces,
            morpheme_tags=inner.where(~guessed[pieces.owners[inner.owners]]),
            bound=types.contains("fix") | types.contains("clitic"),
            punctuation=self.is_mark,
            understood=self.understood,
        )

    def _about(self) -> list[dict[str, str]]:
        times = numbers(self.xml.attribute(self.phrases, "begin-time-offset"))
        return interlinear.described(
            id=self.first("segnum", self.phrases).tolist(),
            speaker=self.xml.label(self.phrases, "speaker"),
            time=interlinear.clock(times),
        )

    def _texts(self) -> dict[int, dict[str, str]]:
        texts = self.xml.named("interlinear-text")
        about = interlinear.described(
            id=self.first("title-abbreviation", texts).tolist(),
            title=self.first("title", texts).tolist(),
        )
        return dict(zip(np.searchsorted(self.phrases, texts).tolist(), about, strict=True))

    def _tag_system(self) -> str:
        """That of the file's own tags, or else its first that is not the language studied."""
        languages = self.xml.named("language")
        others = languages[~one_of(self.xml.attribute(languages, "vernacular"), "true", "1")]
        usual = [*self.xml.label(others, "lang"), "en"][0]
        return self.understood.get("writing system of tags", escape(usual))

    def _guesses(self, type: str, parents: Array, tags: Strings) -> list[Edits]:
        """A new item for each parent whose own is missing, empty or an earlier guess."""
        xml, system = self.xml, self._tag_system()
        items, owners = self.items(type, parents)
        stale = one_of(xml.attribute(items, "analysisStatus"), _GUESS)
        empty = xml.text(items).lengths == 0
        free = np.ones(len(parents), bool)
        free[owners[~stale & ~empty]] = False
        old = items[free[owners] & (stale | one_of(xml.attribute(items, "lang"), system))]
        # The new item follows the last child, and is set off as the first child is.
        parents, firsts = parents[free], parents[free] + 1
        children = np.flatnonzero(xml.among(parents, xml.parents) >= 0)
        places = np.zeros(len(parents), np.int64)
        places[xml.among(parents, xml.parents[children])] = xml.ends[children]
        new = _item(type, system, tags[free], _GUESS)
        new = Strings.zip(len(parents), xml.indents(firsts), new)
        return [Edits.removing(xml.indents(old).starts, xml.ends[old]), Edits(places, places, new)]

    def _new_words(self, forms: Strings, tags: Strings, phrases: Array) -> Edits:
        """For phrases that had only their text."""
        xml, system = self.xml, self.understood["writing system of words"]
        marks = forms.map(lambda form: "txt" if any(map(str.isalnum, form)) else "punct")
        guesses = _item("pos", self._tag_system(), tags, _GUESS)
        guesses.ends = np.where(one_of(marks, "txt"), guesses.ends, guesses.starts)
        words = Strings.zip(len(forms), "<word>", _item(marks, system, forms), guesses, "</word>")
        words, phrases = copies.grouped(words, phrases)
        items, owners = self.items("txt", self.phrases)
        starts = np.zeros(len(self.phrases), np.int64)
        starts[owners] = xml.ends[items]
        ends, owners = starts.copy(), xml.among(self.phrases, xml.parents[self.lists])
        starts[owners], ends[owners] = xml.starts[self.lists], xml.ends[self.lists]
        had = Strings(xml.data, xml.inners[self.lists], xml.inner_ends[self.lists])
        had = had.spread(owners, len(self.phrases))[phrases]
        lists = Strings.zip(len(phrases), "<words>", had, words, "</words>")
        return Edits(starts[phrases], ends[phrases], lists)

    def edits(self, origins: Origins, batch: Batch, columns: Columns) -> list[Edits]:
        tags, inner, cut = columns["tag"], origins.morphemes >= 0, origins.words < 0
        whole = ~inner & ~cut
        whole[whole] = ~self.is_mark[origins.words[whole]]
        edits = self._guesses("pos", self.words[origins.words[whole]], tags[whole])
        if inner.any():
            edits += self._guesses("msa", self.morphs[origins.morphemes[inner]], tags[inner])
        if cut.any():
            edits.append(self._new_words(batch.words[cut], tags[cut], origins.utterances[cut]))
        return edits


def _item(type: Strings | str, system: str, values: Strings, status: str = "") -> Strings:
    system = system.replace('"', "&quot;")  # It is as written, perhaps between apostrophes.
    rest = f'" lang="{system}" analysisStatus="{status}">' if status else f'" lang="{system}">'
    return Strings.zip(len(values), '<item type="', type, rest, values.map(escape), "</item>")


def _parse(source: Source, reading: Reading) -> Batch:
    file = _File(source, reading)
    batch, origins = interlinear.tokens(file.read(), reading)
    batch.original = copies.Original(file.xml.data, partial(file.edits, origins))
    return batch


def read(source: Source, reading: Reading) -> Jobs:
    yield partial(_parse, source, reading)


def _recognise(source: Source, reading: Reading) -> int:
    is_flex = "<interlinear-text" in source.head and markup.root_name(source) == "document"
    return CERTAIN if is_flex else UNLIKE


FORMAT = Format(
    "flextext",
    (".flextext",),
    "[FLEx interlinear texts](field.md#flex)",
    read,
    _recognise,
    copies.write,
    {"tag", "documents"},
    edits_copy=True,
)
