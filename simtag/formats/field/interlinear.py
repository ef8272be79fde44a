"""What ELAN, FLEx and Toolbox texts have in common, and how it becomes tokens with tags."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from logdice.compiled import Array
from simtag.formats import running_text
from simtag.formats.columns import CHOICES, OR, PLACE
from simtag.formats.reading import Reading
from simtag.system import limits
from simtag.system.errors import Option, SimtagError, log
from simtag.text.batch import Batch, Outline
from simtag.text.strings import Strings

PUNCTUATION = "PUNCT"
# Keys of `Batch.understood`. `info` adds up the counts over files.
NO_TAGS, GUESSES = "no tags", "guesses, not read"
COUNTS = ("entries", "punctuation marks", "morphemes", "with their own tag", "tagged by their stem")
# How the tools and their users say that a category is not known.
_UNKNOWN = re.compile(r"[-=]?(?:\?+|\*+|_|<[^<>\s]*\s[^<>]*>|)[-=]?")
_AFFIX_TAG = re.compile(r"(?i)(?:[sp]fx|suf|pref|affix|infix|(?:en|pro)?clit).*")
_JOINT = re.compile(r"(?<=[^-=])[-=](?=[^-=])")


class Layer(NamedTuple):
    """Values, each of which belongs to an item of the layer above."""

    values: Strings
    owners: Array

    def where(self, which: Array) -> "Layer":
        return Layer(self.values[which], self.owners[which])

    def filled(self) -> "Layer":
        return self.where((self.values.lengths > 0) & (self.owners >= 0))

    @classmethod
    def chain(cls, layers: Sequence["Layer"]) -> "Layer":
        if len(layers) < 2:
            return layers[0] if layers else NOTHING
        return cls(Strings.chain(x.values for x in layers), np.concatenate([x[1] for x in layers]))


NOTHING = Layer(Strings.repeat("", 0), np.empty(0, np.int64))


@dataclass
class Interlinear:
    """Utterances hold words, and words morphemes. Several tags of one item compete."""

    name: str
    about: list[dict[str, str]]  # Of each utterance: its "id", "speaker" and "time".
    lines: Array  # Of each utterance.
    texts: dict[int, dict[str, str]]  # The metadata of each text, at its first utterance.
    words: Layer  # In the order of their utterances.
    uncut: Layer = NOTHING  # The text of utterances that have no words yet.
    tags: Layer = NOTHING
    lemmas: Layer = NOTHING
    morphemes: Layer = NOTHING  # In the order of their words.
    morpheme_tags: Layer = NOTHING
    bound: Array | None = None  # Which morphemes the file calls affixes or clitics.
    punctuation: Array | None = None  # Which words the file gives no category on principle.
    glued: Array | None = None
    understood: dict[str, str] = field(default_factory=dict)


class Origins(NamedTuple):
    """For each token of a batch, which item it is. -1 is none: a word may have been cut here."""

    utterances: Array
    words: Array
    morphemes: Array


def has_hyphen(values: Strings, side: int) -> Array:
    """Which begin (side 0) or end (side -1) with the mark of an affix or clitic."""
    edge = Strings(values.data, values.ends - 1, values.ends) if side else values
    first = edge.first_bytes()
    return np.asarray(((first == ord("-")) | (first == ord("="))) & (values.lengths > 0))


def unknown(tags: Strings) -> Array:
    distinct, numbers = tags.distinct()
    return np.array([bool(_UNKNOWN.fullmatch(tag)) for tag in distinct.tolist()], bool)[numbers]


def _known(tags: Layer, forms: Strings) -> Layer:
    """Some tagsets tag a question mark as itself."""
    if not len(tags.owners):
        return tags
    lacking = unknown(tags.values)
    doubted = np.flatnonzero(lacking)
    lacking[doubted] = tags.values[doubted].hashes() != forms[tags.owners[doubted]].hashes()
    return tags.where(~lacking)


def _settled(values: Layer, count: int) -> tuple[Strings, Strings]:
    """Each item's one value, and the competing values of an item that has several."""
    distinct, numbers = values.values.distinct()
    names, chosen = [*distinct.tolist(), "_"], np.full(count, len(distinct))
    chosen[values.owners] = numbers
    disputed = np.zeros(count, bool)
    disputed[values.owners[chosen[values.owners] != numbers]] = True
    rows = disputed[values.owners]
    pairs = np.sort(values.owners[rows].astype(np.int64) * len(names) + numbers[rows])
    owners, rivals = pairs // len(names), (pairs % len(names)).tolist()
    bounds = np.flatnonzero(np.diff(owners, prepend=-1, append=-1)).tolist()
    chosen[disputed] = len(names) + np.arange(np.count_nonzero(disputed))
    names += [OR.join(sorted({names[i] for i in rivals[a:b]})) for a, b in pairwise(bounds)]
    several = np.array([OR in name for name in names])[chosen]
    table, blank = Strings.of(names), len(distinct)
    return table[np.where(several, blank, chosen)], table[np.where(several, chosen, blank)]


def _of_stems(text: Interlinear, tags: Layer) -> Layer:
    """The tags of each word's stems; or, where it is only a clitic or affix, of that."""
    forms, words = text.morphemes
    bound = has_hyphen(forms, 0) | has_hyphen(forms, -1)
    bound[tags.owners[has_hyphen(tags.values, 0) | has_hyphen(tags.values, -1)]] = True
    bound |= False if text.bound is None else text.bound
    has_stem = np.zeros(len(text.words.owners), bool)
    has_stem[words[~bound]] = True
    values, owners = tags.where((~bound | ~has_stem[words])[tags.owners])
    joined = np.flatnonzero(values.contains("-") | values.contains("="))
    pairs = Strings.zip(len(joined), forms[owners[joined]], OR, values[joined])
    return Layer(values.replaced(joined, pairs.map(_within)), words[owners])


def _within(pair: str) -> str:
    """The possible tags of a word's stem, where its morphemes are written as one: `n-sfx`."""
    form, _, tag = pair.rpartition(OR)
    parts = _JOINT.split(tag)
    if len(parts) != len(_JOINT.split(form)):
        return tag
    return OR.join(sorted({part for part in parts if not _AFFIX_TAG.fullmatch(part)} or {*parts}))


def _tags(text: Interlinear, by_morpheme: bool) -> tuple[Layer, tuple[int, int]]:
    """Of the words and then the morphemes; and how many words have their own, or a stem's."""
    count = len(text.words.owners)
    own = _known(text.tags, text.words.values)
    inner = _known(text.morpheme_tags, text.morphemes.values)
    layers, lacking = [own], np.ones(count, bool)
    lacking[own.owners] = False
    with_own, by_stem = count - int(lacking.sum()), 0
    if len(inner.owners) and by_morpheme:
        layers.append(Layer(inner.values, inner.owners + count))
    elif len(inner.owners):
        stems = _of_stems(text, inner)
        layers.append(stems.where(lacking[stems.owners]))
        by_stem = int(np.count_nonzero(np.bincount(layers[-1].owners)))
    if text.punctuation is not None and any(len(layer.owners) for layer in layers):
        lacking[layers[-1].owners[layers[-1].owners < count]] = False
        marks = np.flatnonzero(text.punctuation & lacking)
        layers.append(Layer(Strings.repeat(PUNCTUATION, len(marks)), marks))
    return Layer.chain(layers), (with_own if by_stem else 0, by_stem)


def _given(text: Interlinear, by_morpheme: bool) -> tuple[Batch, Origins]:
    """The file's own words, or their morphemes. A word that has none stays whole."""
    forms, count = text.words.values, len(text.words.owners)
    tags, sources = _tags(text, by_morpheme)
    words = items = np.arange(count)
    if by_morpheme:
        whole = np.flatnonzero(np.bincount(text.morphemes.owners, minlength=count) == 0)
        words = np.append(whole, text.morphemes.owners)
        order = np.argsort(words, kind="stable")
        items = np.append(whole, count + np.arange(len(text.morphemes.owners)))[order]
        forms, words = Strings.chain([forms, text.morphemes.values]), words[order]
    columns = {"tag": Strings.repeat("_", len(items))}
    if len(tags.owners):
        tag, choices = (column[items] for column in _settled(tags, len(forms)))
        columns = {"tag": tag} if choices.blank().all() else {"tag": tag, CHOICES: choices}
    if len(text.lemmas.owners):
        columns["lemma"] = _settled(_known(text.lemmas, forms), len(forms))[0][items]
    utterances = text.words.owners[words]
    offsets = np.flatnonzero(np.diff(utterances, prepend=-1, append=-2))
    marks = 0 if text.punctuation is None else np.count_nonzero(text.punctuation)
    counts = zip(COUNTS[1:], (marks, len(text.morphemes.owners), *sources), strict=True)
    batch = Batch(forms[items], offsets, columns, None if by_morpheme else text.glued)
    batch.understood = {name: str(number) for name, number in counts if number}
    return batch, Origins(utterances, words, np.where(items < count, -1, items - count))


def _with_cut(
    text: Interlinear, given: Batch, origins: Origins, reading: Reading
) -> tuple[Batch, Origins]:
    """With the words that the tokenizer finds in the other utterances."""
    some = list(map(running_text.Passage, text.uncut.values.tolist()))
    try:
        batch, owners = running_text.cut(text.name, some, reading)
    except SimtagError as error:
        # Its line counts the passages, each of which is followed by a blank one.
        found = re.fullmatch(r".*?, line (\d+): (.*)", str(error))
        if not found:
            raise
        utterance = text.uncut.owners[min(int(found[1]) // 2, len(some) - 1)]
        raise SimtagError(f"{text.name}, {_places(text)[utterance]}: {found[2]}") from None
    none = np.full(len(batch), -1)
    cut = Origins(np.repeat(text.uncut.owners[owners], batch.sizes), none, none)
    if not len(given):
        return batch, cut
    both, joined = Batch.chain([given, batch]), np.concatenate([origins, cut], axis=1)
    order = np.argsort(joined[0, both.offsets[:-1]], kind="stable")
    return both.select(order), Origins(*joined[:, both.positions(order)])


def _places(text: Interlinear) -> list[str]:
    places, title = [], ""
    for number, about in enumerate(text.about):
        if number in text.texts:
            title = text.texts[number].get("title", "")
        place = ", ".join(about.values()) or f"sentence {number + 1}"
        places.append(f"{title}, {place}" if title else place)
    return places


def tokens(text: Interlinear, reading: Reading) -> tuple[Batch, Origins]:
    batch, origins = _given(text, reading.unit == "morpheme" and len(text.morphemes.owners) > 0)
    understood = text.understood | batch.understood
    if reading.tag_map and reading.written_back and reading.tags_if_any:
        log.warning(
            "%s: %s does not rewrite its tags; write another format.", text.name, Option("tag_map")
        )
    if len(text.uncut.owners):
        batch, origins = _with_cut(text, batch, origins, reading)
    places = Strings.of(_places(text))[origins.utterances]
    if len(batch) and batch.words.lengths.max() > limits.TOKEN_BYTES:
        raise SimtagError(
            f"{text.name}, {places.at(int(batch.words.lengths.argmax()))}: a token is longer than "
            f"the limit of {limits.TOKEN_BYTES:,} bytes; remove it, or put spaces between its words"
        )
    of_sentences = origins.utterances[batch.offsets[:-1]]
    firsts = np.flatnonzero(np.diff(of_sentences, prepend=-1))
    beginnings = np.searchsorted(of_sentences, list(text.texts)).tolist()
    paragraphs = zip(firsts.tolist(), of_sentences[firsts].tolist(), strict=True)
    outline = Outline(
        {
            k: v
            for k, v in zip(beginnings, text.texts.values(), strict=True)
            if k < len(of_sentences)
        },
        firsts,
        {first: text.about[number] for first, number in paragraphs if text.about[number]},
    )
    return replace(
        batch,
        columns=batch.columns | {PLACE: places},
        names=[text.name],
        files=None,
        lines=text.lines[origins.utterances].astype(np.int64),
        outline=outline,
        understood=understood,
    ), origins


def described(**columns: Sequence[str]) -> list[dict[str, str]]:
    """For each utterance, those of its values that are not empty."""
    about: list[dict[str, str]] = [{} for _ in next(iter(columns.values()))]
    for key, values in columns.items():
        for own, value in zip(about, values, strict=True):
            if value:
                own[key] = value
    return about


def clock(milliseconds: Array) -> list[str]:
    """Times as ELAN shows them. One below 0 is unknown."""
    units = np.array([36_000_000, 3_600_000, 600_000, 60_000, 10_000, 1000, 100, 10, 1])
    digits = np.tile(np.frombuffer(b"00:00:00.000", np.uint8), (len(milliseconds), 1))
    values = milliseconds[:, None] // units % [10, 10, 6, 10, 6, 10, 10, 10, 10]
    digits[:, [0, 1, 3, 4, 6, 7, 9, 10, 11]] += values.astype(np.uint8)
    starts = np.arange(len(milliseconds)) * digits.shape[1]
    return Strings(digits.ravel(), starts, starts + digits.shape[1] * (milliseconds >= 0)).tolist()


def listing(found: Mapping[str, Strings]) -> str:
    """Tiers or markers, each with its first few values."""

    def some(values: Strings) -> str:
        firsts = values[values.lengths > 0][:50]
        texts = dict.fromkeys(" ".join(firsts.at(i).split()) for i in range(len(firsts)))
        return ", ".join(repr(x if len(x) < 25 else x[:22] + "...") for x in list(texts)[:3])

    return "; ".join(f"{name} ({some(values)})" for name, values in list(found.items())[:30])


def check_roles(option: str, given: Mapping[str, str], roles: Sequence[str]) -> None:
    for role, name in given.items():
        if role not in roles or not name:
            typed = f"{role}={name}" if role else name
            raise SimtagError(f"{option} {typed}: write ROLE=NAME, with one of {', '.join(roles)}")


def no_tags(name: str, reading: Reading, option: str, guesses: str, listed: str) -> str:
    """The advice for a file in which no tags were found."""
    if not guesses:
        return f"if they are among these, give {option} tag=NAME: {listed}"
    advice = f"simtag's own guesses are not read; to have them read, give {option} tag={guesses}"
    if not reading.annotated and not reading.written_back:
        log.warning("%s: %s.", name, advice)
    return advice


def wants_tags(reading: Reading) -> bool:
    """Text that is only to be tagged or counted is not refused over a doubt about its tags."""
    return (reading.annotated or reading.tags_if_any) and not reading.as_raw
