"""Other glossers, each trained by one function that returns its glossing function."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from difflib import SequenceMatcher
from itertools import accumulate, islice, pairwise

from eval import peers
from eval.interlinear import Glossed, Sentences

Analysis = tuple[str, str]  # Of a word or a morpheme: its form and its gloss.
GlossSentences = Callable[[list[list[str]]], Sentences]

STEM = "stem"  # The label of every morpheme whose gloss is looked up.
LEAST_LABEL_USES = 5
_JOINT = re.compile("[-=]")


def _commonest(pairs: Iterable[tuple[str, Analysis]]) -> dict[str, Analysis]:
    counts: dict[str, Counter[Analysis]] = defaultdict(Counter)
    for key, value in pairs:
        counts[key][value] += 1
    return {key: values.most_common(1)[0][0] for key, values in counts.items()}


def lookup(train: Sentences) -> GlossSentences:
    """A word gets its commonest analysis, and an unknown one stays whole."""
    words = (word for sentence in train for word in sentence if word.gloss)
    usual = _commonest((word.form.lower(), (word.morphemes, word.gloss)) for word in words)
    return lambda sentences: [
        [Glossed(form, *usual.get(form.lower(), (form, "???"))) for form in forms]
        for forms in sentences
    ]


def _written_shapes(word: str, forms: list[str]) -> list[str]:
    """The letters of the word that stand for each morpheme."""
    joined = "".join(forms)
    places = list(range(len(joined) + 1))
    if joined != word:
        for _, start, end, first, last in SequenceMatcher(None, joined, word).get_opcodes():
            places[start:end] = (min(first + step, last) for step in range(end - start))
    cuts = [places[end] for end in accumulate(map(len, forms[:-1]))]
    return [word[start:end] for start, end in pairwise([0, *cuts, len(word)])]


def _letter_features(letters: list[str]) -> list[list[str]]:
    padded = "^^^^" + "".join(letters) + "$$$$"
    return [
        [
            "bias",
            *(f"l{size}={padded[i - size : i]}" for size in range(1, 5)),
            *(f"r{size}={padded[i : i + size]}" for size in range(1, 5)),
            *(f"m{size}={padded[i - size : i + size]}" for size in (1, 2)),
        ]
        for i in range(4, len(letters) + 4)
    ]


def _morpheme_features(words: list[list[str]]) -> list[list[str]]:
    whole = ["<s>", *map("".join, words), "</s>"]
    rows = []
    for number, shapes in enumerate(words):
        padded = ["^", *shapes, "$"]
        for place, shape in enumerate(shapes):
            row = ["bias", f"m={shape}", f"place={min(place, 3)}", f"end={shape[-2:]}"]
            row += [f"before={padded[place]}", f"after={padded[place + 2]}"]
            row += [f"pair={padded[place]} {shape}", f"word={whole[number + 1]} {place}"]
            rows.append([*row, f"last={whole[number]}", f"next={whole[number + 2]}"])
    return rows


def _parts(word: Glossed) -> list[tuple[str, str, str]]:
    """Each morpheme's written shape, form and gloss. One with no letters joins the one before."""
    letters = _JOINT.sub("", word.form.lower()) or word.form
    forms, glosses = _JOINT.split(word.morphemes.lower()), _JOINT.split(word.gloss)
    if len(forms) != len(glosses) or not word.gloss:
        return [(letters, word.morphemes, word.gloss)]
    parts: list[tuple[str, str, str]] = []
    for shape, form, gloss in zip(_written_shapes(letters, forms), forms, glosses, strict=True):
        if parts and not (shape and parts[-1][0]):
            old_shape, old_form, old_gloss = parts.pop()
            shape, form, gloss = old_shape + shape, f"{old_form}-{form}", f"{old_gloss}-{gloss}"
        parts.append((shape, form, gloss))
    return parts


def crfsuite(train: Sentences) -> GlossSentences:
    """One CRF cuts words by characters, and another labels the morphemes of a sentence.

    Its labels are the common grammatical glosses. Any other morpheme gets its commonest gloss.
    """
    sentences = [list(map(_parts, sentence)) for sentence in train]
    words = [parts for sentence in sentences for parts in sentence if parts[0][2]]
    parts = [part for word in words for part in word]
    uses = Counter(gloss for _, _, gloss in parts)
    labels = {x for x in uses if uses[x] >= LEAST_LABEL_USES and (x.isupper() or x[:1].isdigit())}

    def label(gloss: str) -> str:
        return gloss if gloss in labels else STEM

    usual = _commonest((shape, (form, gloss)) for shape, form, gloss in parts)
    usual |= _commonest((f"{shape} {label(gloss)}", (form, gloss)) for shape, form, gloss in parts)
    cutter = peers.crfsuite_model(
        (
            _letter_features([letter for shape, _, _ in word for letter in shape]),
            [mark for shape, _, _ in word for mark in "B" + "I" * (len(shape) - 1)],
        )
        for word in words
    )
    labeller = peers.crfsuite_model(
        (
            _morpheme_features([[shape for shape, _, _ in word] for word in sentence]),
            [label(gloss) for word in sentence for _, _, gloss in word],
        )
        for sentence in sentences
    )

    def cut(form: str) -> list[str]:
        letters = _JOINT.sub("", form.lower()) or form
        marks = cutter.tag(_letter_features(list(letters)))
        starts = [place for place, mark in enumerate(marks) if mark == "B" or not place]
        return [letters[start:end] for start, end in pairwise([*starts, len(letters)])]

    def named(shape: str, own: str) -> tuple[str, str]:
        other = usual.get(shape, (shape, "???")) if own == STEM else (shape, own)
        return usual.get(f"{shape} {own}", other)

    def gloss(forms: list[str]) -> list[Glossed]:
        cuts = list(map(cut, forms))
        guessed = iter(labeller.tag(_morpheme_features(cuts)))
        found = (map(named, shapes, islice(guessed, len(shapes)), strict=True) for shapes in cuts)
        return [
            Glossed(form, *map("-".join, zip(*pairs, strict=True)))
            for form, pairs in zip(forms, found, strict=True)
        ]

    return lambda text: list(map(gloss, text))
