"""Words in their sentences, as the page shows them."""

import unicodedata
from collections import Counter
from typing import Any

import numpy as np

from logdice.compiled import Array
from simtag.annotation.glosses import Glosses
from simtag.annotation.serving.document import NO_TAG, Document
from simtag.text.spelling import STANDARD

WIDE, NARROW = 30, 6  # Words on each side of the word asked for, and of one in a list.
PART_WORDS = 60  # A longer sentence is confirmed in parts, which a person can take in.
EXAMPLES = 3  # Of a word's labelled uses, and again of its others.
DIRECTION_WORDS = 500
_JOINERS = "\N{ARABIC TATWEEL}\N{ZERO WIDTH NON-JOINER}\N{ZERO WIDTH JOINER}"


def _searchable(text: str) -> str:
    """Without capitals, accents, vowel points, and signs that only join or stretch letters."""
    letters = unicodedata.normalize("NFKD", STANDARD.normal(text).casefold())
    unwanted = {ord(x): None for x in set(letters) if unicodedata.combining(x) or x in _JOINERS}
    return letters.translate(unwanted)


def _leaning(words: list[str]) -> int:
    """How many more of the words run right to left than left to right."""
    sides = {"R": 1, "AL": 1, "L": -1}
    letters = ((sides.get(unicodedata.bidirectional(x)) for x in word) for word in words)
    return sum(next(filter(None, word), 0) for word in letters)


class Display:
    def __init__(self, document: Document) -> None:
        self._document, self._text = document, document.text
        self._glosses, words = Glosses(document.text), document.text.words
        forms, numbers = words.distinct()
        keys, key_numbers = STANDARD.forms_and_keys(forms)[1].distinct()
        self._keys, self._searched = key_numbers[numbers], _searchable(keys.text()).split("\n")[:-1]
        sample = np.linspace(0, len(words) - 1, DIRECTION_WORDS).astype(np.int64)
        self._usual_leaning = _leaning(words[sample].tolist())

    def _sentence(self, position: int) -> tuple[int, int, int]:
        """Its number from 0, its first position, and its end."""
        number = int(self._text.sentence_of(np.array(position)))
        return number, int(self._text.offsets[number]), int(self._text.offsets[number + 1])

    def _token(self, position: int) -> tuple[int, int, str]:
        """The positions and the written form of the token that a word belongs to."""
        firsts, sizes, forms = self._text.multiwords
        i = int(np.searchsorted(firsts, position, "right")) - 1
        if i >= 0 and position < firsts[i] + sizes[i]:
            return int(firsts[i]), int(firsts[i] + sizes[i]), forms.at(i)
        return position, position + 1, self._text.words.at(position)

    def _tokens(self, start: int, stop: int) -> list[tuple[int, int, str]]:
        tokens = [self._token(start)]
        while tokens[-1][1] < stop:
            tokens.append(self._token(tokens[-1][1]))
        return tokens

    def _direction(self, position: int) -> str:
        """By most of the sentence's words. Where they are even, the whole text decides."""
        _, first, end = self._sentence(position)
        near = slice(max(first, position - DIRECTION_WORDS), min(end, position + DIRECTION_WORDS))
        leaning = _leaning(self._text.words[near].tolist()) or self._usual_leaning
        return "rtl" if leaning > 0 else "ltr"

    def word(self, position: int, reach: int = NARROW) -> dict[str, Any]:
        """`tokens` are as written, with their spaces, and the word is in the one numbered `at`."""
        number, first, end = self._sentence(position)
        tokens = self._tokens(max(first, position - reach), min(end, position + reach + 1))
        at = next(i for i, (_, stop, _) in enumerate(tokens) if position < stop)
        glued, (start, stop, _) = self._text.glued, tokens[at]
        assert glued is not None
        return {
            "position": position,
            "form": self._text.words.at(position),
            "tag": self._document.tag(position),
            "sentence": number + 1,
            "tokens": [form + " " * (not glued[after - 1]) for _, after, form in tokens],
            "at": at,
            "cut": [tokens[0][0] > first, tokens[-1][1] < end],
            "parts": self._text.words[start:stop].tolist(),
            "part": position - start,
            "direction": self._direction(position),
        }

    def _analysed(self, position: int) -> dict[str, Any]:
        form, tag = self._text.words.at(position), self._document.tag(position)
        about = {"position": position, "form": form, "tag": tag, "leaning": _leaning([form])}
        return {**about, **self._glosses.of_word(position)}

    def asked(self, position: int) -> dict[str, Any]:
        """A word with more of its sentence, and all that the file says of both."""
        number, first, end = self._sentence(position)
        near = range(max(first, position - WIDE), min(end, position + WIDE + 1))
        analysis = self._glosses.of_word(position)
        is_glossed = bool(analysis.keys() - {"choices"})
        return {
            **self.word(position, WIDE),
            **self.elsewhere(position),
            **analysis,
            "interlinear": [self._analysed(x) for x in near] if is_glossed else [],
            "translations": self._glosses.translations(number),
        }

    def elsewhere(self, position: int) -> dict[str, Any]:
        """How the same word was labelled, with an example of each tag, and its other sentences."""
        uses = np.flatnonzero(self._keys == self._keys[position])
        uses = uses[uses != position]
        numbers, names = self._document.numbers[uses], self._document.names
        counts = Counter(dict(enumerate(np.bincount(numbers).tolist())))
        del counts[0]
        given = (+counts).most_common()
        each_tag = [uses[numbers == number][0] for number, _ in given]
        labelled = list(dict.fromkeys([*each_tag, *uses[numbers > 0][:EXAMPLES]]))[:EXAMPLES]
        _, first, end = self._sentence(position)
        others = uses[(numbers == 0) & ((uses < first) | (uses >= end))]
        others = others[:: max(1, len(others) // EXAMPLES)][:EXAMPLES]
        return {
            "uses": len(uses),
            "labels": [[names[number], count] for number, count in given],
            "examples": [self.word(int(x)) for x in (*labelled, *others)],
        }

    def part(self, position: int) -> dict[str, Any]:
        """The sentence of a word or, if it is long, that one of its equal parts."""
        number, first, end = self._sentence(position)
        count = -((first - end) // PART_WORDS)
        edges = np.linspace(first, end, count + 1).astype(np.int64)[:-1].tolist()
        starts = [*(self._token(edge)[0] for edge in edges), end]
        i = int(np.searchsorted(starts, position, "right")) - 1
        return {
            "number": number + 1,
            "part": [i + 1, count],
            "start": starts[i],
            "stop": starts[i + 1],
            "direction": self._direction(position),
            "translations": self._glosses.translations(number),
            "tokens": [
                {"written": form, "words": list(map(self._analysed, range(start, stop)))}
                for start, stop, form in self._tokens(starts[i], starts[i + 1])
            ],
        }

    def matching(self, positions: Array, query: str) -> Array:
        """Those where each term is the tag or is in the word, whatever the case and accents."""
        names = [_searchable(name) for name in self._document.names]
        for term in _searchable(query).split():
            in_word = np.array([term in key for key in self._searched])
            is_tag = np.array([name != NO_TAG and term in name.split() for name in names])
            numbers = self._document.numbers[positions]
            positions = positions[in_word[self._keys[positions]] | is_tag[numbers]]
        return positions
