"""From values as interlinear files have them to words with clean morphemes, a stem and a tag.

Readers put in what stands in the file: `-ta`, `dog-s` as one morpheme, `???`, or competing tags
with OR between them. `settle` does the rest, in the same way for every format.
"""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from simtag.formats import joints
from simtag.formats.columns import OR
from simtag.formats.document import Morpheme, Text, Word
from simtag.formats.joints import JOINTS, bare, has_joint
from simtag.formats.tagset import is_usual

PUNCTUATION = "PUNCT"
# How the tools and their users say that a value is not known.
_UNKNOWN = re.compile(r"[-=]?(?:\?+|\*+|_|<[^<>\s]*\s[^<>]*>|)[-=]?")
_AFFIX_TAG = re.compile(r"(?i)(?:[sp]fx|\w?suf|\w?pref|affix|infix|(?:en|pro)?clit).*")
_PLACEHOLDER = re.compile(r"[#%]+|[0∅Ø]")  # For a clause's edge or a word left unsaid.
_IN_WORDS = "'’‘-=*_#%&@/\\·"  # Punctuation to Unicode, but letters or joints to linguists.


@lru_cache(maxsize=1 << 16)
def is_unknown(value: str) -> bool:
    return bool(_UNKNOWN.fullmatch(value))


@lru_cache(maxsize=1 << 16)
def has_letters(text: str) -> bool:
    return text.isalnum() or any(map(str.isalnum, text))


def _is_mark(letter: str) -> bool:
    return letter == "`" or (unicodedata.category(letter)[0] == "P" and letter not in _IN_WORDS)


@lru_cache(maxsize=1 << 16)
def margins(written: str) -> tuple[str, str, str]:
    """The punctuation before a word, the word, and the punctuation after it."""
    start, end = 0, len(written)
    if has_letters(written):
        while _is_mark(written[start]) or written[start] == "‘":
            start += 1
        # An apostrophe is a quotation mark where it is doubled, or outside other punctuation.
        while _is_mark(written[end - 1]) or (
            written[end - 1] in "'’" and not written[end - 2].isalnum()
        ):
            end -= 2 if written[end - 2 : end] == "''" else 1
    return written[:start], written[start:end], written[end:]


def word_starts(morphemes: Sequence[str]) -> list[bool]:
    """Which of a line's morphemes no hyphen joins to the one before."""
    pairs = zip(morphemes, ["a", *morphemes], strict=False)
    starts = [own[0] not in JOINTS and before[-1] not in JOINTS for own, before in pairs]
    return [True, *starts[1:]][: len(morphemes)]


def spoken_words(text: str) -> list[str]:
    return [margins(x)[1] for x in text.split() if has_letters(x)]


def spoken_forms(text: str, analysed: Sequence[str]) -> list[str | None]:
    """The words of a line such as `ti-mika`, as the text has them, or else without their hyphens.

    What only holds a place in the analysis gives None.
    """
    spoken = spoken_words(text)
    kept = [
        i for i, x in enumerate(analysed) if x in spoken or (x and not _PLACEHOLDER.fullmatch(x))
    ]
    forms: list[str | None] = [None] * len(analysed)
    for i in kept:
        forms[i] = analysed[i] if analysed[i] in spoken else "".join(joints.split(analysed[i])[0])
    words = [i for i in kept if has_letters(analysed[i])]
    if len(words) == len(spoken):
        pairs = list(zip(words, spoken, strict=True))
        if 2 * sum(analysed[i][0].lower() == form[0].lower() for i, form in pairs) >= len(pairs):
            for i, form in pairs:
                forms[i] = form
    return forms


def words_from_lines(
    text: str, analysed: Sequence[str], glosses: Sequence[str], tags: Sequence[str]
) -> list[Word]:
    """From lines with one value for each word. A line of another length is not used."""
    glosses, tags = (
        x if len(x) == len(analysed) else [""] * len(analysed) for x in (glosses, tags)
    )
    rows = zip(spoken_forms(text, analysed), analysed, glosses, tags, strict=True)
    return [
        Word(form, morphemes=[Morpheme(whole, gloss or None, tag or None)])
        if has_letters(form)
        else Word(form, tag=tag or None, is_punctuation=True)
        for form, whole, gloss, tag in rows
        if form
    ]


def overlay(word: Word, newer: Word) -> None:
    """A later analysis of the same word takes the place of the values that it has."""
    word.tag, word.gloss = newer.tag or word.tag, newer.gloss or word.gloss
    word.lemma, word.feats = newer.lemma or word.lemma, newer.feats or word.feats
    if [bare(x.form) for x in word.morphemes] == [bare(x.form) for x in newer.morphemes]:
        for old, new in zip(word.morphemes, newer.morphemes, strict=True):
            old.gloss, old.tag = new.gloss or old.gloss, new.tag or old.tag
    elif newer.morphemes:
        word.morphemes, word.gloss = newer.morphemes, newer.gloss


def _known(value: str | None, form: str = "") -> str | None:
    """Some tagsets tag a question mark as itself."""
    if value and OR in value:
        values = {x for x in value.split(OR) if x == form or not is_unknown(x)}
        return OR.join(sorted(values)) or None
    return None if not value or (is_unknown(value) and value != form) else value


def _parts(value: str | None, count: int) -> Sequence[str | None]:
    """A hyphenated gloss or tag, if it has one part for each of so many morphemes."""
    return parts if value and len(parts := joints.split(value)[0]) == count else ()


def _separate(whole: Morpheme) -> list[Morpheme]:
    """`dog-s` with `dog-PL` is two morphemes, and so it is where nothing is glossed."""
    forms, between = joints.split(whole.form)
    glosses, tags = _parts(whole.gloss, len(forms)), _parts(whole.tag, len(forms))
    if whole.gloss and not (glosses or tags):
        return [whole]
    morphemes = [
        Morpheme(x, None, whole.tag, whole.is_stem, joint)
        for x, joint in zip(forms, between, strict=True)
    ]
    for morpheme, gloss in zip(morphemes, glosses, strict=False):
        morpheme.gloss = gloss
    for morpheme, tag in zip(morphemes, tags, strict=False):
        morpheme.tag = tag
    for morpheme in morphemes:
        morpheme.anchor = whole.anchor
    return morphemes


def _is_plain(morphemes: Sequence[Morpheme]) -> bool:
    """Whether it is one stem with nothing to clean, as most words are."""
    only = morphemes[0]
    if len(morphemes) > 1 or not only.form.isalpha() or not (only.gloss or "a").isalnum():
        return False
    return only.tag is None or (only.tag.isalnum() and not _is_of_affix(only.tag))


def _clean(word: Word) -> None:
    morphemes: list[Morpheme] = []
    joint = "-"
    for written in word.morphemes:
        for morpheme in _separate(written) if has_joint(written.form) else [written]:
            form, gloss = morpheme.form, morpheme.gloss
            tag = morpheme.tag = morpheme.tag and _known(morpheme.tag, form)
            if form[0] in JOINTS or form[-1] in JOINTS or (tag and _is_of_affix(tag)):
                morpheme.is_stem, morpheme.written, morpheme.form = False, form, bare(form)
            if joint == "=" or form[0] == "=":
                morpheme.joint = "="
            morpheme.gloss = bare(gloss) if gloss and not is_unknown(gloss) else None
            joint = form[-1]
            morphemes.append(morpheme)
    word.morphemes = morphemes
    if len(morphemes) > 1:
        # The word's own gloss may have a part for each.
        if not any(morpheme.gloss for morpheme in morphemes):
            for morpheme, gloss in zip(morphemes, _parts(word.gloss, len(morphemes)), strict=False):
                morpheme.gloss = _known(gloss)
        joints.find_stems(morphemes)


@lru_cache(maxsize=1 << 12)
def _is_of_affix(tag: str) -> bool:
    return tag[0] in JOINTS or tag[-1] in JOINTS or bool(_AFFIX_TAG.fullmatch(tag))


def _free_tags(words: list[Word]) -> set[str | None] | None:
    """Where no hyphens mark the affixes, those tags that also stand alone show the stems."""
    composed = [word.morphemes for word in words if len(word.morphemes) > 1]
    if 2 * sum(any(x.written for x in morphemes) for morphemes in composed) > len(composed):
        return None
    return {word.morphemes[0].tag for word in words if len(word.morphemes) == 1}


def _tag_of_stems(word: Word, free_tags: set[str | None] | None) -> str | None:
    """Where a word is only a clitic or an affix, of that. Stems that differ compete."""
    stems = word.morphemes
    stems = [x for x in stems if x.is_stem] or stems if len(stems) > 1 else stems
    if len(stems) == 1:
        return stems[0].tag
    is_compound = all(joints.is_lexical(x.gloss) and bare(x.gloss or "") != x.tag for x in stems)
    if free_tags is not None and not is_compound:
        stems = [x for x in stems if not x.tag or x.tag in free_tags or is_usual(x.tag)] or stems
        for morpheme in word.morphemes:
            morpheme.is_stem = any(morpheme is x for x in stems)
    return OR.join(sorted({x.tag for x in stems if x.tag})) or None


def _hyphenated_in_words(words: list[Word]) -> None:
    """Where `dog-s` stands above `dog-PL` with no morphemes between, a word is its own analysis."""
    glossed = [word for word in words if word.gloss]
    with_joints = [word for word in glossed if has_joint(word.form)]
    fitting = sum(bool(_parts(x.gloss, len(joints.split(x.form)[0]))) for x in with_joints)
    if fitting > max(len(with_joints) / 2, len(glossed) / 20):
        for word in glossed:
            word.morphemes, word.gloss = [Morpheme(word.form, word.gloss)], None


def _tags_to_morphemes(words: list[Word]) -> None:
    """Where most words of several morphemes have a tag for each, as in `PST-V`."""
    tagged = [word for word in words if word.tag and len(word.morphemes) > 1]
    split = [(word, tags) for word in tagged if (tags := _parts(word.tag, len(word.morphemes)))]
    for word, tags in split if 2 * len(split) > len(tagged) else ():
        word.tag = None
        for morpheme, tag in zip(word.morphemes, tags, strict=True):
            morpheme.tag = _known(tag)
            morpheme.is_stem &= not (tag and _is_of_affix(tag))


def settle(texts: Sequence[Text]) -> dict[str, int]:
    """Returns counts for `info`."""
    words = [word for text in texts for sentence in text.sentences for word in sentence.words]
    if not any(word.morphemes for word in words):
        _hyphenated_in_words(words)
    for word in [x for x in words if x.tag or x.gloss or x.lemma or x.feats]:
        word.tag, word.gloss = _known(word.tag, word.form), _known(word.gloss)
        if word.lemma or word.feats:  # Those that compete are none.
            found = _known(word.lemma, word.form), _known(word.feats)
            word.lemma, word.feats = (None if x and OR in x else x for x in found)
    analysed = [word for word in words if word.morphemes]
    for word in analysed:
        if not _is_plain(word.morphemes):
            _clean(word)
    _tags_to_morphemes(analysed)
    own_tags, by_stem = sum(word.tag is not None for word in words), 0
    free_tags = _free_tags(analysed)
    for word in analysed:
        if word.tag is None:
            word.tag = _tag_of_stems(word, free_tags)
            by_stem += word.tag is not None
        if word.gloss is None:
            only = word.morphemes[0].gloss if len(word.morphemes) == 1 else None
            word.gloss = only or joints.joined_glosses(word.morphemes)
    marks = [word for word in words if word.is_punctuation]
    for word in marks if own_tags or by_stem else ():
        word.tag = word.tag or PUNCTUATION
    morphemes = [morpheme for word in analysed for morpheme in word.morphemes]
    for unit in [x for units in (words, morphemes) for x in units if x.tag and OR in x.tag]:
        unit.tag, unit.competing_tags = None, sorted(set((unit.tag or "").split(OR)))
    counts = {
        "punctuation marks": len(marks),
        "morphemes": len(morphemes),
        "with their own tag": own_tags if by_stem else 0,
        "tagged by their stem": by_stem,
    }
    return {name: count for name, count in counts.items() if count}
