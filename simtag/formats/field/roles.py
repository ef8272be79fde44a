"""What a tier of ELAN or a marker of Toolbox holds: by its name, its place and its values."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache

from simtag.formats import joints
from simtag.formats.tables.values import Column
from simtag.formats.tagset import is_usual
from simtag.system.errors import Option, SimtagError

Samples = Mapping[str, Sequence[str]]  # Some values of each tier or marker.

ROLES = ("text", "word", "morpheme", "gloss", "tag", "lemma", "feats", "translation")
ANALYSES = ("morpheme", "gloss", "tag", "lemma", "feats")
SAMPLE = 300  # So many values show what the others are.
_LANGUAGES = {
    "en": "en eng english fe fte anglais inglés stan1293",
    "es": "es spa esp spanish español castellano stan1288",
    "fr": "fr fra fre french français stan1290",
    "pt": "pt por portuguese português port1283",
    "de": "de deu ger german deutsch stan1295",
    "ru": "ru rus russian russ1263",
    "id": "ind indonesian indo1316",
    "zh": "zh zho cmn chinese mand1415",
}
_CODES = {name: code for code, names in _LANGUAGES.items() for name in names.split()}
# The words of usual names. The first line that matches counts, so `word-gls` is no word tier.
_USUAL = {
    "other": "notes? nt comments? comm?entarios? cmt cf hn type varianttypes title source punct "
    "gestures? phones? phon(?:etic|emic)? ph lit(?:eral)? lt confidence alternatives unknown "
    "graid refind isnref",
    "tag": "pos ps p upos xpos postags? msa rx tags? cat category categor[ií]a catégorie "
    "wordclass partofspeech wortart",
    "translation": "f[en]? ft[a-z]{0,3} tf l free trans transl\\w* tradu[cz].* übersetzung перевод",
    "gloss": "gl[sn]? g[efnr]? mgl gloss(?:es|ing|e|en)? glos[ae]s? glossa глоссы?",
    "feats": "feats? features?",
    "id": "ref rf id segnum reference",
    "lemma": "lemmas? lemmata lem lemme lexemes?",
    "morpheme": "mb m mph mo mr morphs? morph[eè]mes? morfemas? segmentation морфемы?",
    "word": "words? wd w gw tokens? tok mots? wort wörter palabras? palavras? слова",
    "text": "tx t txt text[eo]? orth.* or transcri.* trs utterances? ut utt phrases? sentences? "
    "speech po текст",
}
_PATTERNS = {role: re.compile(words.replace(" ", "|")) for role, words in _USUAL.items()}
_FEATURES = re.compile(r"[A-Z][\w\[\]]*=[A-Z\d][\w,]*(\|.*)?")
_GRAMMATICAL = re.compile(r"(?<![^\W\d])(?:[123] ?(?:SG|PL|sg|pl)|[A-Z]{2,5})(?![^\W\d])")


def _words_of(name: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", name).lower()
    words = re.findall(r"[^\W\d_]+", spaced)
    # A single letter beside other words is a speaker or a type's suffix, as in `wordT`.
    return [word for word in words if len(word) > 1 or len(words) == 1] + ["".join(words)]


@cache
def by_name(name: str) -> str:
    """Or "" for a name of the user's own."""
    flex = re.match(r"(?:phrase|word|morph)-\w+", name)  # A writing system follows.
    words = _words_of(flex[0] if flex else name)
    if name.startswith("interlinear-text"):  # FLEx's metadata of a whole text.
        return "other"
    role = next((k for k, usual in _PATTERNS.items() if any(map(usual.fullmatch, words))), "")
    return role or ("translation" if any(len(x) > 3 and x in _CODES for x in words) else "")


def language_of(name: str) -> str:
    """The code of a translation's language, if its name shows it."""
    flex = re.fullmatch(r"phrase-\w+-([a-z]{2,3}(?:-[\w-]+)?)", name)
    return _CODES.get(name) or (
        flex[1] if flex else next(filter(None, map(_CODES.get, _words_of(name))), "")
    )


def by_language[Item](
    translations: Iterable[Item], name_of: Callable[[Item], str]
) -> dict[str, Item]:
    """The first for each language, and the first of those whose language is not known."""
    found: dict[str, Item] = {}
    for translation in translations:
        found.setdefault(language_of(name_of(translation)), translation)
    return found


def are_ids(values: Sequence[str]) -> bool:
    """Numbers, or names that differ only in their numbers. Words with tone numbers differ more."""
    if Column(values).share(re.compile(r"[\d.:-]*\d").fullmatch) > 0.9:
        return len(set(values)) > 1 or len(values) == 1
    shapes = {re.sub(r"\d+[a-z]?", "0", value) for value in values}
    numbered = all("0" in shape and " " not in shape for shape in shapes)
    return numbered and len(set(values)) > 0.9 * len(values) >= 1.8 * len(shapes) > 0


def by_values(values: Sequence[str], above: Sequence[str]) -> str:
    """Of what stands under the words or morphemes `above`, where its name says nothing."""
    column = Column([part for value in values for part in joints.split(value)[0]])
    if (
        column.is_usual_tags()
        and column.share(is_usual) > 0.7
        and (column.variety < 0.5 or len(values) < 20)
    ):
        return "tag"
    letters, own = ("".join(filter(str.isalpha, "".join(x).lower())) for x in (above, values))
    pairs, own_pairs = ({x[i : i + 3] for i in range(len(x) - 2)} for x in (letters, own))
    if len(own_pairs & pairs) > 0.6 * len(own_pairs):  # It spells the words again.
        return "morpheme" if len(column.values) > 1.05 * len(above) else ""
    grammatical = column.share(_GRAMMATICAL.search)
    return "gloss" if 0.05 < grammatical < 0.9 and column.share(joints.is_lexical) > 0.1 else ""


def role_of(named: str, values: Sequence[str], under_words: Sequence[str] | None) -> str:
    """`named` is the role that its name suggests.

    `under_words` are the words or morphemes that its values stand under one by one; None if each
    value is about a whole sentence.
    """
    if named in ("", "text", "word", "morpheme", "lemma") and are_ids(values):
        return "id"
    if under_words is None:  # Then a tag is a note, and a gloss a translation.
        return {"gloss": "translation"}.get(named, "other" if named in ANALYSES else named)
    if named in ("", "tag", "morpheme") and Column(values).share(_FEATURES.fullmatch) > 0.5:
        return "feats"
    return {"translation": "gloss"}.get(named, named) or by_values(values, under_words)


def asked_for(keyword: str, given: Mapping[str, str]) -> Mapping[str, str]:
    for role, name in given.items():
        if role not in ROLES or not name:
            option = Option(keyword, f"{role}={name}" if role else name)
            raise SimtagError(option, f": write ROLE=NAME, with one of {', '.join(ROLES)}")
    return given


def listing(found: Samples) -> str:
    """Tiers or markers, each with its first few values."""

    def some(values: Sequence[str]) -> str:
        texts = dict.fromkeys(" ".join(value.split()) for value in values[:50])
        return ", ".join(repr(x if len(x) < 25 else x[:22] + "...") for x in list(texts)[:3])

    filled = [(name, values) for name, values in found.items() if values]
    return "; ".join(f"{name} ({some(values)})" for name, values in filled[:30])


def unclear(file: str, problem: str, option: Option, found: Samples) -> SimtagError:
    listed = listing(found) or "none has any values"
    return SimtagError(f"{problem}; give ", option, f" with one of these: {listed}", file=file)
