"""From ELAN's tiers to sentences, with all speakers in the order of time."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import groupby

from simtag.formats import joints
from simtag.formats.batching import Unit
from simtag.formats.columns import GLOSS, OR
from simtag.formats.document import Morpheme, Sentence, Text, Word
from simtag.formats.field import analyses, roles
from simtag.formats.field.elan import speakers, tier_roles
from simtag.formats.field.elan.signatures import Signatures
from simtag.formats.field.elan.speakers import AnalysisTiers, Speech
from simtag.formats.field.elan.tiers import Annotation, Tier
from simtag.formats.field.files import FieldFile
from simtag.formats.reading import Purpose, Reading
from simtag.system.errors import log
from simtag.system.files import Source

_PAUSE = 500  # Milliseconds of silence that end a sentence, where only words are annotated.
_NO_SPEECH = "%ignore%"  # SayMore's mark.
_LINES = "morpheme", "gloss", "tag"

# By the annotations that they stand for, as `Tier.owners` gives those.
type Sentences = dict[Annotation | None, Sentence]
type Words = dict[Annotation | None, Word]


def _sentence(annotation: Annotation, anchor: Annotation | None) -> Sentence:
    timed, speaker = annotation.timed(), annotation.tier.who or None
    begin, end = (None if x is None else x / 1000 for x in (timed.begin, timed.end))
    return Sentence(speaker=speaker, time=begin, end_time=end, line=annotation.line, anchor=anchor)


def _put(tier: Tier, upper: Tier, role: str, units: Mapping[Annotation | None, Unit]) -> None:
    """Several tags or lemmas compete, while the parts of a gloss are joined."""
    between = "-" if role == "gloss" else OR
    for owner, annotation in tier.values_under(upper):
        if unit := units.get(owner):
            old = getattr(unit, role)
            setattr(unit, role, f"{old}{between}{annotation.value}" if old else annotation.value)


def _analyse(analysis: AnalysisTiers, tier: Tier, words: Words) -> None:
    for role, own in analysis.of_words.items():
        _put(own, tier, role, words)
    if parts := analysis.morphemes:
        morphemes: dict[Annotation | None, Morpheme] = {}
        rows = zip(parts.owners(parts), parts.owners(tier), parts.annotations, strict=True)
        for head, owner, annotation in rows:
            if annotation.value and (word := words.get(owner)):
                morphemes[head] = Morpheme(annotation.value, anchor=annotation)
                word.morphemes = [*word.morphemes, morphemes[head]]
        for role, own in analysis.of_morphemes.items():
            _put(own, parts, role, morphemes)


def _overlay(analysis: AnalysisTiers, tier: Tier, words: Words) -> None:
    """As `_analyse`, for words that may have values already."""
    newer: Words = {head: Word(word.form) for head, word in words.items()}
    _analyse(analysis, tier, newer)
    for head, word in newer.items():
        analyses.overlay(words[head], word)


class TieredFile(FieldFile):
    def __init__(
        self, source: Source, reading: Reading, tiers: list[Tier], signatures: Signatures
    ) -> None:
        super().__init__(source, reading)
        self.roles = tier_roles.TierRoles(source.name, tiers, reading, signatures)
        self._signatures = signatures
        self._used: list[tuple[str, Tier]] = []  # Each after its role.
        # For each tier of words, its annotations by the identities of their words.
        self.word_annotations: dict[Tier, dict[int, Annotation]] = {}
        self.hyphenates_words = False  # Its morphemes are not annotations of their own.
        sentences = [x for speech in speakers.speeches(self.roles) for x in self._sentences(speech)]
        sentences.sort(key=lambda sentence: -1 if sentence.time is None else sentence.time)
        self.texts = [Text(sentences)]
        self._report()

    def _sentences(self, speech: Speech) -> list[Sentence]:
        sentences: Sentences = {}
        if utterances := speech.utterances:
            sentences = {x: _sentence(x, x) for x in utterances.annotations}
            self._describe(speech.text, utterances, sentences)
            if speech.morphemes:
                self._words_of_morphemes(speech.morphemes, utterances, sentences)
            elif speech.lines:
                self._words_of_lines(speech.lines, utterances, sentences)
        loose = [x for tier in speech.words for x in self._words(tier, utterances, sentences)]
        return [*sentences.values(), *loose]

    def _describe(self, text: Tier | None, utterances: Tier, sentences: Sentences) -> None:
        """Give the sentences their text, ids and translations."""
        if text:
            self._used.append(("text", text))
            for owner, annotation in text.values_under(utterances):
                if annotation.value != _NO_SPEECH and (sentence := sentences.get(owner)):
                    sentence.text, sentence.anchor = annotation.value, annotation
        lowest = text if text and text.head is utterances else utterances
        if ids := next((x for x in lowest.lineage if self.roles.role[x] == "id"), None):
            names = {owner: annotation.value for owner, annotation in ids.values_under(ids)}
            for sentence, owner in zip(sentences.values(), utterances.owners(ids), strict=True):
                sentence.id = names.get(owner)
        translations = self.roles.belonging(utterances, "translation")
        for code, tier in roles.by_language(translations, lambda tier: tier.name).items():
            self._used.append(("translation", tier))
            for owner, annotation in tier.values_under(utterances):
                if sentence := sentences.get(owner):
                    sentence.translations[code] = annotation.value

    def _words_of_lines(self, lines: dict[str, Tier], upper: Tier, sentences: Sentences) -> None:
        values: dict[str, dict[Annotation | None, str]] = {role: {} for role in _LINES}
        for role in lines.keys() & _LINES:
            values[role] = {owner: x.value for owner, x in lines[role].values_under(upper)}
            self._used.append((role, lines[role]))
        for owner, sentence in sentences.items():
            forms, glosses, tags = (_by_word(values[role].get(owner, "")) for role in _LINES)
            if forms or glosses or tags:
                forms = forms or analyses.spoken_words(sentence.text)
                sentence.words = analyses.words_from_lines(sentence.text, forms, glosses, tags)
        self.hyphenates_words = True

    def _words_of_morphemes(self, tier: Tier, upper: Tier, sentences: Sentences) -> None:
        """With no tier of words, hyphens show which morphemes belong together."""
        stand_ins: Words = {head: Word(x.value) for head, x in tier.values_under(tier)}
        self._used.append(("morpheme", tier))
        for analysis in self._analyses_of(tier):
            _overlay(analysis, tier, stand_ins)
        for owner, group in groupby(tier.values_under(upper), lambda pair: pair[0]):
            annotations, words = [x for _, x in group], list[list[Morpheme]]()
            starts = analyses.word_starts([x.value for x in annotations])
            for is_first, x in zip(starts, annotations, strict=True):
                words += [[]] if is_first else []
                words[-1].append(Morpheme(x.value, stand_ins[x].gloss, stand_ins[x].tag, anchor=x))
            if sentence := sentences.get(owner):
                joined = ["".join(x.form for x in word) for word in words]
                forms = zip(analyses.spoken_forms(sentence.text, joined), words, strict=True)
                sentence.words = [Word(form, morphemes=own) for form, own in forms if form]

    def _words(self, tier: Tier, utterances: Tier | None, sentences: Sentences) -> list[Sentence]:
        """Returns the sentences of those words that belong to no utterance."""
        self._used.append(("word", tier))
        wanted = self.reading.purpose is not Purpose.RAW_TEXT or self.reading.unit == "morpheme"
        found = self._analyses_of(tier)
        grouped: dict[Annotation | None, list[Word]] = defaultdict(list)
        for owner, annotation in tier.values_under(utterances or tier):
            grouped[owner if utterances else None].append(Word(annotation.value, annotation))
        if found and self._is_hyphenated(tier, found[0]):
            grouped = {x: _unhyphenated(own, sentences.get(x)) for x, own in grouped.items()}
        words = _placed(grouped, sentences)
        self.word_annotations[tier] = {id(word): x for x, word in words.items() if x}
        if tier.head is not tier:
            words = {head: words[x] for head, x in tier.values_under(tier) if x in words}
        for number, analysis in enumerate(found if wanted else ()):
            (_overlay if number or tier.made_by_simtag else _analyse)(analysis, tier, words)
        self._take_corrections(tier, words)
        return list(_by_pauses(grouped.get(None, [])))

    def _analyses_of(self, words: Tier) -> list[AnalysisTiers]:
        found = speakers.analyses_of(self.roles, words)
        for of_words, morphemes, of_morphemes in found:
            self._used += [*of_words.items(), *of_morphemes.items()]
            self._used += [("morpheme", morphemes)] if morphemes else []
        return found

    def _is_hyphenated(self, tier: Tier, analysis: AnalysisTiers) -> bool:
        """Whether the words are written as their morphemes, as in `už-ib` above `be-PRET`."""
        if analysis.morphemes:
            self.hyphenates_words |= not analysis.morphemes.divides
            return False
        with_joints = sum(map(joints.has_joint, tier.sample))
        hyphenated = "gloss" in analysis.of_words and with_joints > 0.1 * len(tier.sample)
        self.hyphenates_words |= hyphenated
        return hyphenated

    def _holds_unread_guesses(self, tier: Tier) -> bool:
        return tier.holds_guesses and self.roles.role[tier] in (
            tier_roles.GUESSES,
            tier_roles.UNUSED,
        )

    def _take_corrections(self, tier: Tier, words: Words) -> None:
        for guesses, changed in self._signatures.corrected.items():
            role = roles.by_name(guesses.name)
            if not (changed and role in roles.ANALYSES and self._holds_unread_guesses(guesses)):
                continue
            if guesses.parent is tier:
                heads = (head for head, x in tier.values_under(tier) if x in changed)
                own: Words = {head: words[head] for head in heads if head in words}
                _overlay(_of_guesses(guesses, role), tier, own)
                column = GLOSS if role == "morpheme" else role
                self.corrected |= {(id(word), column) for word in own.values()}
            elif role == "tag":
                morphemes = {x.anchor: x for word in words.values() for x in word.morphemes}
                for guess in guesses.annotations:
                    if guess.parent in changed and (morpheme := morphemes.get(guess.parent)):
                        morpheme.tag = guess.value
                        self.corrected.add((id(morpheme), role))

    def _report(self) -> None:
        guesses = [x.name for x in self.roles.tiers if self._holds_unread_guesses(x)]
        self.describe("tier", [(role, tier.name) for role, tier in self._used], guesses)
        if who := [x.who for role, x in self._used if role in ("word", "text") and x.who]:
            self.understood["speakers"] = ", ".join(dict.fromkeys(who))
        if "tag" not in dict(self._used) and self.reading.purpose.wants_labels:
            tags = [name for name in guesses if name.startswith("pos")]
            self.advise_on_tags("tier", tags, tier_roles.samples(self.roles.tiers))
            if "tag" in self.roles.asked:
                log.warning("%s: no tier %r tags its words.", self.name, self.reading.tiers["tag"])


def _of_guesses(tier: Tier, role: str) -> AnalysisTiers:
    if role != "morpheme":
        return AnalysisTiers({role: tier}, None, {})
    glosses = [x for x in tier.children if x.name.startswith("gloss-")]
    return AnalysisTiers({}, tier, {"gloss": glosses[0]} if glosses else {})


def _unhyphenated(words: list[Word], sentence: Sentence | None) -> list[Word]:
    forms = analyses.spoken_forms(sentence.text if sentence else "", [x.form for x in words])
    pairs = zip(forms, words, strict=True)
    return [Word(form, x.anchor, morphemes=[Morpheme(x.form)]) for form, x in pairs if form]


def _placed(grouped: dict[Annotation | None, list[Word]], sentences: Sentences) -> Words:
    """Put words into their sentences. Where one has the same words already, those serve."""
    words: Words = {}
    for owner, own in grouped.items():
        sentence = sentences.get(owner) or Sentence()
        sentence.words = sentence.words or own
        if sentence.words is own or [x.form for x in sentence.words] == [x.form for x in own]:
            words.update(zip((x.anchor for x in own), sentence.words, strict=True))
    return words


def _by_word(line: str) -> list[str]:
    """`ti- mika` is one word, as `ti-mika` is."""
    words: list[str] = []
    for part, starts in zip(line.split(), analyses.word_starts(line.split()), strict=True):
        words.append(part if starts else words.pop() + part)
    return words


def _by_pauses(words: list[Word]) -> Iterator[Sentence]:
    sentence, ended = None, 0
    for word in sorted(words, key=lambda word: word.anchor.timed().begin or 0):
        timed = word.anchor.timed()
        if sentence is None or (timed.begin or 0) - ended >= _PAUSE:
            yield (sentence := _sentence(word.anchor, None))
        sentence.words.append(word)
        ended = timed.end or ended
        sentence.end_time = ended / 1000
