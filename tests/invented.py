"""An invented language, glossed, for the tests of glossing.

A noun takes -im PL, before which it loses a last a, and -ste LOC. A verb takes ti- PST or wo- FUT,
and the clitic =ko NEG. "sa" is "and" between nouns and Q at the end. "bela" is both "river" and "axe".
"""

import random
from typing import NamedTuple

NOUNS = [
    *[("pura", "dog"), ("mesa", "goat"), ("dolun", "house"), ("garat", "stone"), ("nifa", "child")],
    *[("hurek", "tree"), ("lomba", "bird"), ("zevel", "field"), ("bela", "river"), ("bela", "axe")],
]
VERBS = [("mika", "see"), ("ranu", "carry"), ("selo", "find"), ("kupe", "wash"), ("dagi", "want")]


class Analysed(NamedTuple):
    form: str
    morphemes: str = ""
    gloss: str = ""
    tag: str = ""


def noun(stem, gloss, plural=False, local=False):
    form = (stem.removesuffix("a") + "im" if plural else stem) + "ste" * local
    morphemes = stem + "-im" * plural + "-ste" * local
    return Analysed(form, morphemes, gloss + "-PL" * plural + "-LOC" * local, "NOUN")


def verb(stem, gloss, past=True, negative=False):
    prefix, tense = ("ti", "PST") if past else ("wo", "FUT")
    morphemes = f"{prefix}-{stem}" + "=ko" * negative
    form = prefix + stem + "ko" * negative
    return Analysed(form, morphemes, f"{tense}-{gloss}" + "=NEG" * negative, "VERB")


def sentences(count, seed=0):
    """Each is its words and its translation. One in three has a noun that no other has."""
    rng, found = random.Random(seed), []
    for _ in range(count):
        first, second, action = rng.choice(NOUNS), rng.choice(NOUNS), rng.choice(VERBS)
        if rng.random() < 1 / 3:
            first = tuple(
                "".join(rng.choice("bdfghlnprvz") + rng.choice("aeou") for _ in range(3))
                for _ in range(2)
            )
        words = [noun(*x, rng.random() < 0.4, rng.random() < 0.3) for x in (first, second)]
        words.append(verb(*action, rng.random() < 0.5, rng.random() < 0.3))
        if rng.random() < 0.4:
            words.insert(1, Analysed("sa", "sa", "and", "CCONJ"))
        if rng.random() < 0.4:
            words.append(Analysed("sa", "sa", "Q", "PART"))
        words.append(Analysed(".", tag="PUNCT"))
        found.append((words, f"The {first[1]} did {action[1]} the {second[1]}."))
    return found


def as_conllu(text, fields=("morphemes", "gloss"), translated=True):
    """With only these fields of each word."""
    lines = []
    for words, translation in text:
        lines += [f"# text_en = {translation}"] * bool(translated and translation)
        for number, word in enumerate(words, 1):
            kept = Analysed(word.form, **{name: getattr(word, name) for name in fields})
            items = (("MSeg", kept.morphemes), ("MGloss", kept.gloss))
            misc = "|".join(f"{key}={value}" for key, value in items if value) or "_"
            lines.append("\t".join([str(number), word.form, "_", kept.tag or "_", *"_" * 5, misc]))
        lines.append("")
    return "\n".join(lines) + "\n"
