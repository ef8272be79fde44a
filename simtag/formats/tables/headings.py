"""What the headings of a table's columns mean."""

import re
import unicodedata
from functools import lru_cache

from simtag.formats.columns import EXTRAS, GLOSS, MORPHEMES

_HEADINGS = {
    "word": "word words form token tokens wordform headword lexeme "
    "palabra palavra mot forme forma wort woord parola слово словоформа kata neno",
    "text": "text texts content contents body utterance transcript transcription "
    "post tweet message texto texte текст",
    "tag": "pos postag postags partofspeech wordclass tag tags grammaticalcategory "
    "categoria categoriagramatical categorie categoriegrammaticale classegramatical "
    "etiqueta etiquette wortart woordsoort частьречи kelaskata",
    # These head other things too, such as named entities.
    "label": "label labels category class ps",
    "upos": "upos upostag",
    "xpos": "xpos xpostag",
    "lemma": "lemma lema lemme лемма",
    "feats": "feats features",
    "sentence": "sentence sentenceid sentid sent sentenceno sentencenumber",
    "id": "id wordid tokenid",
    "document": "document documentid docid doc",
    "paragraph": "paragraph paragraphid",
    **{name: name for name in "before after guess exact metadata".split()},
    **{name: name for name in EXTRAS},
    MORPHEMES: "morphemes mseg segmentation",
    GLOSS: "gloss glosses mgloss glosa glose",
    # Never tags, whatever they hold.
    "other": "note notes comment comments remark remarks translation "
    "meaning definition example title speaker verse ref reference count freq frequency",
}


@lru_cache(maxsize=1 << 14)
def plain(heading: str) -> str:
    """Without capitals, accents, spaces or punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", heading.lower()))


_ROLE_OF = {plain(name): role for role, names in _HEADINGS.items() for name in names.split()}


@lru_cache(maxsize=1 << 14)
def role_of(heading: str) -> str:
    """Or "" for a heading of the user's own. A note in brackets does not count."""
    return _ROLE_OF.get(plain(re.sub(r"(?<=\w) ?\([^()]*\)$", "", heading[:60])), "")


def columns_by_role(row: list[str]) -> dict[str, list[int]]:
    found: dict[str, list[int]] = {}
    for column, heading in enumerate(row):
        found.setdefault(role_of(heading), []).append(column)
    return found


def heads_tags(heading: str) -> bool:
    """Also a further column of a word list, such as pos2 or "other tags"."""
    bare = re.sub(r"^(other|second|third|alt(ernative)?)|\d+$", "", plain(heading))
    return role_of(bare) == "tag"
