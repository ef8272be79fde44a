"""The spellings under which words are looked up. Output never uses them."""

import unicodedata

from simtag.text.strings import Strings, byte_array

APOSTROPHES = "'\u2019\u2018\u02bc"
_INVISIBLE = "\u00ad\u200e\u200f\u2060\ufeff"


def normal_text(text: str) -> str:
    """NFC, with one kind of apostrophe and without soft hyphens or direction marks."""
    if text.isascii():
        return text
    for apostrophe in APOSTROPHES[1:]:
        text = text.replace(apostrophe, "'")
    for invisible in _INVISIBLE:
        text = text.replace(invisible, "")
    # Line by line, so that one decomposed word does not send all down the slow path.
    return "\n".join([unicodedata.normalize("NFC", line) for line in text.split("\n")])


def forms_and_keys(words: Strings) -> tuple[Strings, Strings]:
    """Each word's normal form, and its key: the same in lower case."""
    text = normal_text(words.text())
    return Strings.lines(byte_array(text.encode())), Strings.lines(
        byte_array(text.lower().encode())
    )
