"""Times in a recording, as the field tools write them."""

import re

_TIME = re.compile(r"(\d{1,9}:){0,2}\d{1,12}(\.\d+)?")


def seconds(time: str | None) -> float | None:
    """From `75.5` or `00:01:15.500`. None for anything else."""
    if not time or not _TIME.fullmatch(time):
        return None
    return sum(float(part) * 60**i for i, part in enumerate(reversed(time.split(":"))))


def from_milliseconds(time: str | None) -> float | None:
    return int(time[:18]) / 1000 if time and time.isdecimal() else None


def clock(time: float) -> str:
    """As ELAN shows it."""
    minutes, milliseconds = divmod(round(time * 1000), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"
