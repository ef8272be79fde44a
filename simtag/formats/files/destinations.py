"""In which format, and under which name, the contents of input files are written."""

import os
import unicodedata
from collections.abc import Sequence
from itertools import chain, count

from simtag.formats import registry
from simtag.formats.files import output_types
from simtag.formats.format import Format
from simtag.system import replacing
from simtag.system.errors import Option, SimtagError, log
from simtag.system.paths import PathLike, extension, shown, split_name


def names_folder(output: PathLike | None) -> bool:
    if output is None or output == "-":
        return False
    return not os.path.basename(output) or os.path.isdir(output)


def output_format(
    inputs: Sequence[str], own: Format, path: PathLike | None, to: str | None
) -> Format:
    """The format asked for, or that of the name, or else `own`, which the first input has."""
    ending, first = extension(path or ""), inputs[0] if inputs else ""
    named = [format for format in registry.by_ending(path or "") if format.write]
    if to:
        format = registry.named(to)
    elif own.write and own.edits_copy and ending in (".xml", extension(first)):
        format = own  # Several formats share .xml.
    elif named and own not in named:
        format = named[0]
    else:
        format = own if own.write else registry.named("tsv")
    if format.write is None:
        raise SimtagError(f"cannot write {format.name!r}; use {registry.WRITABLE}")
    if path is not None and not replacing.is_stream(path):
        replacing.refuse_overwrite(path, inputs)
        output_types.refuse_ending(
            path, format.name, "*" if to else extension(first) * format.copies(own)
        )
    if format.edits_copy and not format.copies(own):
        raise SimtagError(
            f"this is {own.name}, and {format.name} is written only into a copy of a file that is "
            f"{format.name} already; choose another format, as with ",
            Option("to", "conllu"),
            file=first,
        )
    if format.edits_copy and len(inputs) > 1:
        raise SimtagError(
            f"{format.name} is written into a copy of one file, and there are {len(inputs):,}; "
            "name a folder, as in ",
            Option("output", "tagged/"),
            ", or another format with ",
            Option("to"),
            file=first,
        )
    return format


def relative_names(given: Sequence[str], files: Sequence[str]) -> list[str]:
    """The files' names below the folder that all the given files and folders share."""
    roots = {os.path.abspath(x if os.path.isdir(x) else os.path.dirname(x)) for x in given}
    try:
        above = len(os.path.join(os.path.commonpath(list(roots)), ""))
    except ValueError:  # On different drives.
        return [os.path.splitdrive(os.path.abspath(path))[1][1:] for path in files]
    return [os.path.abspath(path)[above:] for path in files]


class Folder:
    """The outputs of `-o DIR/`."""

    def __init__(self, path: PathLike, inputs: Sequence[str]) -> None:
        self._path, self._taken = os.fspath(path), set[int]()
        self._inputs = {hash(replacing.identity(x)) for x in inputs if x != "-"}
        self._backups: list[str] = []

    def place(self, name: str, own: Format, format: Format) -> str:
        """A path that no other input has got, with the folders above it made."""
        stem, old, _ = split_name("stdin" if name == "-" else name)
        keeps = format.edits_copy or (format is own and old.lower() in format.endings)
        ending = old if keeps else (*format.endings, ".txt")[0]
        wishes = chain([stem, stem + old], (f"{stem}-{number}" for number in count(2)))
        free = next(x + ending for x in wishes if _folded(x + ending) not in self._taken)
        self._taken.add(_folded(free))
        path = os.path.join(self._path, free)
        if free != stem + ending:
            log.warning("%s: written as %s, since another input has its name.", shown(name), path)
        if (found := replacing.identity(path)) and hash(found) in self._inputs:
            raise replacing.also_an_input(path)
        try:
            os.makedirs(os.path.dirname(path), exist_ok=True)
        except OSError as error:
            raise replacing.cannot_write(self._path, error) from error
        return path

    def kept(self, path: str, backup: str) -> None:
        self._backups.append(backup)

    def report(self) -> None:
        if self._backups:
            log.warning(
                "%s: old files that differed are kept beside the new ones: %s%s.",
                self._path,
                self._backups[0],
                f" and {len(self._backups) - 1:,} more" * (len(self._backups) > 1),
            )


def _folded(name: str) -> int:
    """Windows and macOS take names that differ in case or composition for the same."""
    return hash(unicodedata.normalize("NFC", name).casefold())
