"""Putting results into the docs, between the comments that mark their place."""

import argparse
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from eval.protocol import DOCS


def arguments(description: str | None, parts: Iterable[str] = ()) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("corpora", type=Path, help="the folder of corpora; see docs/corpora.md")
    if parts:
        parser.add_argument("--only", nargs="+", choices=list(parts), default=list(parts))
    return parser.parse_args()


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    def cell(value: object) -> str:
        return "" if value is None else f"{value:.1f}" if isinstance(value, float) else str(value)

    lines = [header, ["---"] * len(header), *rows]
    return "".join("| " + " | ".join(map(cell, line)) + " |\n" for line in lines)


def publish(page: str, name: str, text: str) -> None:
    print(f"{name}\n{text}", flush=True)
    path, marker = DOCS / page, f"<!-- {name} -->\n"
    pattern = re.compile(f"{marker}.*?<!-- end -->", re.DOTALL)
    content, found = pattern.subn(lambda _: f"{marker}{text}<!-- end -->", path.read_text())
    if not found:
        raise LookupError(f"{path} has no place marked {marker}")
    path.write_text(content)


def published(page: str, name: str) -> dict[str, dict[str, str]]:
    """A table as the page has it, by row and by column."""
    text = (DOCS / page).read_text().partition(f"<!-- {name} -->\n")[2].partition("<!-- end")[0]
    header, _, *rows = ([x.strip() for x in line.split("|")[1:-1]] for line in text.splitlines())
    return {row[0]: dict(zip(header[1:], row[1:], strict=True)) for row in rows}
