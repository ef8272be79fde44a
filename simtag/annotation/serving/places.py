"""Which file the page's labels go to."""

import os
from pathlib import Path

from simtag.formats.files.sources import is_conllu
from simtag.formats.lines import conllu
from simtag.formats.reading import Reading
from simtag.system.errors import SimtagError
from simtag.system.paths import COMPRESSED, extension
from simtag.system.replacing import is_stream, refuse_overwrite


def _usual_place(file: str, reading: Reading) -> str:
    """Plain CoNLL-U is filled in where it is. Anything else is copied to CoNLL-U first."""
    if not os.path.isfile(file):
        if file != "-" and not os.path.exists(file):
            raise SimtagError("no such file or folder; check the name", file=file)
        raise SimtagError("name the CoNLL-U file for the labels with -o", file=file)
    packed, own_format = file.lower().endswith(COMPRESSED), is_conllu(file, reading)
    if own_format and not (packed or reading.encodings or reading.tag_map):
        return file
    stem = Path(file).with_suffix("") if packed else Path(file)
    taken = stem.suffix.lower() == ".conllu"
    return str(stem.with_suffix(".labels.conllu" if own_format or taken else ".conllu"))


def place_of_labels(file: str, output: str | None, reading: Reading) -> str:
    path = output or _usual_place(file, reading)
    if output or path != file:
        refuse_overwrite(path, [file])
    exists, folder = os.path.exists(path), os.path.dirname(os.path.realpath(path))
    if is_stream(path) or not all(os.access(x, os.W_OK) for x in [folder] + [path] * exists):
        raise SimtagError("cannot be written; name a file for the labels with -o", file=path)
    if not exists and extension(path) not in ("", ".conll", *conllu.FORMAT.endings):
        raise SimtagError("labels are kept as CoNLL-U; name a file that ends in .conllu", file=path)
    return path
