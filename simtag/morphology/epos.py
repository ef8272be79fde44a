"""The conventions of the Danish ePOS tagger (Asmussen 2015): basic tokens and positional tags."""

from collections import Counter
from dataclasses import replace

import numpy as np
import regex
from conllu.parser import parse_dict_value

from simtag.formats.columns import GLOSSING, Columns
from simtag.text.batch import NO_MULTIWORDS, Batch
from simtag.text.spelling import STANDARD
from simtag.text.strings import Strings, offsets_of, ranges
from simtag.text.tokenizer import Tokenizer

COMPOUND_PART = "Hyph=Yes"  # UD's feature for the first part of a hyphenated compound.
PUNCTUATION = "PUNCT"  # ePOS leaves punctuation untagged; here every word has a tag.
_WORDLIKE = regex.compile(r"[\p{L}\p{N}]")


def basic_tokens(corpus: Batch) -> Batch:
    """Cut the annotated words at every space and punctuation character.

    Each part keeps its word's analysis. But punctuation takes that of the corpus's punctuation,
    a part before a hyphen is marked as such, and an ending after an apostrophe has a lemma in @.
    """
    cut = Tokenizer(basic=True).tokens(corpus.words.joined())
    text = Strings.lines(cut.words.data)
    owners = np.searchsorted(text.ends, cut.words.starts)
    sizes = np.bincount(owners, minlength=len(corpus))
    firsts, columns = offsets_of(sizes), {k: v[owners] for k, v in corpus.columns.items()}
    split = np.flatnonzero(sizes > 1)
    parts = ranges(firsts[split], sizes[split])
    symbols = corpus.words.map(lambda word: "_" if _WORDLIKE.search(word) else "symbol")
    usual = ~symbols.blank() & ~corpus.column("tag").blank()
    for name, cells in columns.items():
        common = Counter(corpus.columns[name][usual].tolist()).most_common(1) or [("_", 0)]
        values = []
        for word in split.tolist():
            subwords = cut.words[firsts[word] : firsts[word + 1]].tolist()
            values += _part_values(
                name, subwords, corpus.columns[name].at(word) or "_", common[0][0]
            )
        columns[name] = cells.replaced(parts, Strings.of(values))
    assert cut.glued is not None
    glued = (
        None
        if corpus.glued is None
        else cut.glued | corpus.glued[owners] & (np.diff(owners, append=-1) != 0)
    )
    return replace(
        corpus,
        words=cut.words,
        offsets=np.unique(firsts[corpus.offsets]),
        columns=columns,
        glued=glued,
        multiwords=NO_MULTIWORDS,
        files=None if corpus.files is None else corpus.files[owners],
        lines=None if corpus.lines is None else corpus.lines[owners],
    )


def _part_values(name: str, subwords: list[str], value: str, for_punctuation: str) -> list[str]:
    values = []
    for before, subword, after in zip(["", *subwords], subwords, [*subwords[1:], ""], strict=False):
        wordlike, ending = bool(_WORDLIKE.search(subword)), STANDARD.normal(before) == "'"
        if name in GLOSSING:  # They are of the whole word, and fit none of its parts.
            values.append("_")
        elif name == "lemma":
            values.append(
                "_"
                if value == "_"
                else f"@{subword}"
                if ending and wordlike
                else _part_lemma(subwords, subword, value)
            )
        elif not wordlike and any(map(_WORDLIKE.search, subwords)):
            values.append(for_punctuation if value != "_" else value)
        elif after == "-" and name == "feats":
            values.append(COMPOUND_PART)
        elif (
            after == "-"
            and name in ("tag", "upos")
            and subword.isdigit()
            and value in ("ADJ", "NOUN")
        ):
            values.append("NUM")
        else:
            values.append(value)
    return values


def _part_lemma(subwords: list[str], subword: str, lemma: str) -> str:
    parts = Tokenizer(basic=True).tokens(Strings.of([lemma]).data).words.tolist()
    return parts[subwords.index(subword)] if len(parts) == len(subwords) else subword


# Each position: its feature, and the letter for each of the feature's values.
_POSITIONS = {
    "number": ("Number", {"Sing": "s", "Plur": "p"}),
    "definiteness": ("Definite", {"Ind": "i", "Def": "d"}),
    "case": ("Case", {"Gen": "g", "Nom": "n", "Acc": "u", None: "u"}),
    "gender": ("Gender", {"Com": "c", "Masc": "c", "Fem": "c", "Neut": "n"}),
    "tense": ("Tense", {"Pres": "s", "Past": "t"}),
    "voice": ("Voice", {"Act": "a", "Pass": "p"}),
    "degree": ("Degree", {"Pos": "p", "Cmp": "c", "Sup": "s", "Abs": "a"}),
    "person": ("Person", {"1": "1", "2": "2", "3": "3"}),
    "reflexive": ("Reflex", {"Yes": "y", None: "n"}),
    "possessor": ("Number[psor]", {"Sing": "s", "Plur": "p"}),
}
_NOMINAL = "number definiteness case gender"
_CARRIES = {
    **dict.fromkeys(["NC", "NP", "VG", "MN"], _NOMINAL),
    **dict.fromkeys(["VF", "MV"], "tense voice"),
    **dict.fromkeys(["AC", "MA"], f"{_NOMINAL} degree"),
    **dict.fromkeys(["AD", "D-"], "degree"),
    **dict.fromkeys(["PM", "PI", "PR"], "number case gender"),
    "VI": "voice",
    "VP": f"{_NOMINAL} tense",
    "VD": "tense",
    "LC": "case",
    "LO": "case",
    "PP": "number case gender person reflexive",
    "PO": "number case gender person reflexive possessor",
    "PC": "number case",
}
_SIMPLE = {
    "NOUN": "NC",
    "PROPN": "NP",
    "ADJ": "AC",
    "ADV": "D-",
    "NUM": "LC",
    "ADP": "T-",
    "INTJ": "I-",
    "CCONJ": "CC",
    "SCONJ": "CS",
    "SYM": "XS",
    "PART": "D-",
    "VERB": "VF",
    "AUX": "VF",
    "PRON": "PI",
    "DET": "PI",
}
_PRONOUNS = {"Prs": "PP", "Dem": "PM", "Rcp": "PC", "Int": "PR", "Rel": "PR", "Int,Rel": "PR"}


def _word_class(upos: str, feats: dict[str, str], ending: bool) -> str:
    simple = _SIMPLE.get(upos, "XF" if "Foreign" in feats else "XS" if "Abbr" in feats else "XY")
    if "Hyph" in feats:
        return "EW" if simple[0] == "X" else f"{simple[0]}W"
    if ending and simple[0] in "NVA":
        return f"M{simple[0]}"
    if feats.get("PartType") == "Inf":
        return "UI" if upos == "PART" else "US"
    if feats.get("NumType") == "Ord":
        return "LO"
    if simple == "PI":
        return (
            "PO"
            if feats.get("Poss") == "Yes" and feats.get("PronType", "Prs") == "Prs"
            else _PRONOUNS.get(feats.get("PronType", ""), "PI")
        )
    if simple == "VF":
        form = feats.get("VerbForm")
        if form == "Part":
            bare = feats.get("Definite", "Ind") == "Ind" and feats.get("Number", "Sing") == "Sing"
            return "VT" if feats.get("Tense") == "Past" and bare and "Gender" not in feats else "VP"
        return (
            "VM"
            if feats.get("Mood") == "Imp"
            else {"Inf": "VI", "Ger": "VG", "Conv": "VD"}.get(form or "", "VF")
        )
    return "AD" if upos == "ADV" and feats.get("Degree") == "Pos" else simple


def epos_tag(upos: str, features: str, ending: bool = False) -> str:
    """CLASS:nominal:verbal:additional. `-` is not applicable, and `#` is any value."""
    if upos == "PUNCT":
        return PUNCTUATION
    feats: dict[str, str] = parse_dict_value(features) or {}  # type: ignore[assignment]
    word_class = _word_class(upos, feats, ending)
    if word_class == "VT":
        return "VT:siu#:t-:----"
    carried = _CARRIES.get(word_class, "").split()
    letters = "".join(
        values.get(feats.get(feature), "#") if position in carried else "-"  # type: ignore[attr-defined]
        for position, (feature, values) in _POSITIONS.items()
    )
    if word_class != "PP" and "case" in carried and letters[2] != "g":
        letters = f"{letters[:2]}u{letters[3:]}"
    return f"{word_class}:{letters[:4]}:{letters[4:6]}:{letters[6:]}"


def positional(words: Strings, columns: Columns) -> Columns:
    """The same columns with ePOS tags as the tag, in place of any XPOS."""
    lemmas = columns.get("lemma", Strings.repeat("", len(words)))
    ending = (lemmas.first_bytes() == ord("@")) & (words.first_bytes() != ord("@"))
    marks = Strings.of(["", "@"])[ending.astype(np.intp)]
    analyses = Strings.zip(len(words), columns["upos"], "\t", columns["feats"], "\t", marks)

    def convert(analysis: str) -> str:
        upos, features, mark = analysis.split("\t")
        return epos_tag(upos, features, bool(mark))

    return {"tag": analyses.map(convert), **{k: v for k, v in columns.items() if k != "xpos"}}
