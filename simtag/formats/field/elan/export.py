"""ELAN's tab-delimited text, as tiers that are aligned with time.

It has a row for each annotation, or else a column for each tier under a header.
"""

import re
from collections.abc import Iterator

from simtag.formats.field.elan.tiers import Annotation, Tier
from simtag.formats.format import CERTAIN, UNLIKE, most
from simtag.formats.reading import Reading
from simtag.formats.tables.dialect import Dialect
from simtag.formats.times import seconds
from simtag.system.errors import SimtagError
from simtag.system.files import Source

_TIME = r"(?:\d+:){0,2}\d+(?:[.:]\d+)?"
_TIME_HEADING = re.compile(r"(Begin Time|End Time|Duration)( .*)?", re.IGNORECASE)
_HEADER = re.compile(r'(?:^|[\t,;])"?Begin Time\W+(?:hh|ss|msec|PAL|NTSC)', re.I | re.MULTILINE)
_FILE_HEADINGS = ("File", "File Path")
# A tier, its speaker, two times, and a value. Whole milliseconds look like any other numbers, so
# then the speaker's cell has to be there.
_CLOCK = r"(?:\d+:){0,2}\d+[.:]\d+"
_CLOCKS = rf"(?:[^\t]*\t)?{_CLOCK}\t(?:{_TIME}\t)*?{_CLOCK}"
_MILLISECONDS = r"(?![\d.]+\t)[^\t]*\t\d{3,}\t\d{3,}(?:\t\d+)?"
_ROW = rf"[^\t]*[^\t\d.][^\t]*\t(?:{_CLOCKS}|{_MILLISECONDS})(?:\t.*)?"


def _lines(source: Source) -> list[str]:
    return [line for line in source.lines if not line.lstrip('"').startswith("#file:")]


def recognise(source: Source, reading: Reading) -> int:
    opening = source.head[:3000]
    timed = re.search(r"\t\d[\d.:]{2,}\t\d", opening)  # Quick for other files.
    is_export = _HEADER.search(opening) or (timed and most(_ROW, _lines(source), 0.9))
    return 2 * CERTAIN if is_export else UNLIKE


def _milliseconds(time: str) -> int | None:
    found = seconds(":".join(time.split(":")[:3]))  # A fourth part counts the frames of a video.
    return None if found is None else round(found * (1 if time.isdecimal() else 1000))


def _by_columns(
    rows: list[tuple[int, list[str]]],
) -> Iterator[tuple[str, str, int, list[str], str]]:
    headings = rows[0][1]
    times = [
        next((i for i, x in enumerate(headings) if x.lower().startswith(y)), None)
        for y in ("begin time", "end time")
    ]
    for line, row in rows[1:]:
        span = [row[i] if i is not None and i < len(row) else "" for i in times]
        for heading, value in zip(headings, row, strict=False):
            if not _TIME_HEADING.fullmatch(heading) and heading not in _FILE_HEADINGS:
                yield heading, "", line, span, value


def _by_rows(
    name: str, rows: list[tuple[int, list[str]]]
) -> Iterator[tuple[str, str, int, list[str], str]]:
    widest = max((row for _, row in rows), key=len)
    columns = [[row[i] for _, row in rows if i < len(row)] for i in range(len(widest))]
    timed = [
        i for i, cells in enumerate(columns) if i and all(re.fullmatch(_TIME, x) for x in cells)
    ]
    if len(timed) < 2:
        raise SimtagError(
            "no columns of times are found; export it again with begin and end times", file=name
        )
    # Each time may be given in several forms, and the first two of one form are the begin and end.
    shapes = {i: re.sub(r"\d+", "0", widest[i]) for i in timed}
    end = next((i for i in timed[1:] if shapes[i] == shapes[timed[0]]), timed[1])
    value = min(timed[-1] + 1, len(widest) - 1)
    for line, row in rows:
        row = row + [""] * (len(widest) - len(row))
        yield row[0], row[1] if timed[0] > 1 else "", line, [row[timed[0]], row[end]], row[value]


def tiers(source: Source) -> list[Tier]:
    lines = _lines(source)
    first = next(filter(_HEADER.search, lines), "".join(lines[:1]))
    separator = "\t" if "\t" in first else max(",;", key=first.count)
    dialect = Dialect(separator, quoted=separator != "\t" or first[:1] == '"')
    table = dialect.rows(source.name, b"".join(source.decoded()).decode())
    rows = [
        (i, row) for i, row in enumerate(table, 1) if any(row) and not row[0].startswith("#file:")
    ]
    if not rows:
        return []
    header = next((i for i, (_, row) in enumerate(rows[:10]) if any(map(_HEADER.match, row))), 0)
    rows = rows[header:]  # Without any title above it.
    headed = any(map(_TIME_HEADING.fullmatch, rows[0][1]))
    found: dict[str, Tier] = {}
    for name, speaker, line, span, value in (
        _by_columns(rows) if headed else _by_rows(source.name, rows)
    ):
        tier = found.get(name) or found.setdefault(name, Tier(name, participant=speaker))
        begin, end = map(_milliseconds, span)
        last = tier.annotations[-1] if tier.annotations else None
        if last and headed and " " in value and (last.value, last.end) == (value, begin):
            last.end = end  # An utterance is repeated beside each of its words.
        elif value:
            tier.annotations.append(
                Annotation(tier, "", line, begin=begin, end=end, value=" ".join(value.split()))
            )
    return list(found.values())
