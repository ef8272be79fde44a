"""Interlinear lines for a person to read: each word above its morphemes, glosses and tag."""

import shutil
from collections.abc import Callable, Iterator

from simtag.formats.columns import (
    EXTRAS,
    GLOSSING,
    MORPHOLOGY,
    TRANSLATION,
    Columns,
    translations,
)
from simtag.formats.format import Format, batchwise
from simtag.formats.reading import Writing
from simtag.system.errors import printable
from simtag.text.batch import Batch

_LINES = (*GLOSSING, "tag", *MORPHOLOGY, *EXTRAS)
_GAP = "  "


def _bundles(words: list[tuple[str, ...]], room: int) -> Iterator[str]:
    """A sentence that is too long for the screen goes on in another bundle of lines."""
    from rich.cells import cell_len

    held: list[list[str]] = []
    used = 0
    for cells in words:
        width = max(map(cell_len, cells)) + len(_GAP)
        if held and used + width > room:
            yield from ("".join(line).rstrip() for line in zip(*held, strict=True))
            yield ""
            held, used = [], 0
        held.append([cell + " " * (width - cell_len(cell)) for cell in cells])
        used += width
    yield from ("".join(line).rstrip() for line in zip(*held, strict=True))


def _renderer(writing: Writing) -> Callable[[Batch, Columns], bytes]:
    room = shutil.get_terminal_size((100, 0)).columns

    def render(batch: Batch, columns: Columns) -> bytes:
        added = (columns[name].map(lambda x: x.strip("_")) for name in _LINES if name in columns)
        shown = [column.map(printable).tolist() for column in (batch.words, *added)]
        free = [column.tolist() for column in translations(batch).values()]
        lines: list[str] = []
        for number, words in enumerate(batch.split(list(zip(*shown, strict=True)))):
            lines += _bundles(words, room)
            lines += [f"‘{printable(x[number])}’" for x in free if x[number] not in ("", "_")]
            lines.append("")
        return "".join(line + "\n" for line in lines).encode()

    return render


FORMAT = Format(
    "interlinear",
    (),
    "Aligned lines of words, morphemes, [glosses](glossing.md) and tags; not read back",
    write=batchwise(_renderer),
    holds={*_LINES, TRANSLATION},
)
