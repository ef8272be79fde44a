"""The numbers of annotated words at which a curve is measured."""

import re
from collections.abc import Iterable

from simtag.system.errors import Option, SimtagError, log
from simtag.system.keywords import as_tuple

_LADDER = [first * 10**power for power in range(9) for first in (1, 3)]
SMALLEST = 100  # Unless the data is so small that this leaves no curve.


def default_sizes(available: int) -> list[int]:
    """Round sizes up to half the data, and all of it. A long ladder keeps its powers of ten."""
    below = [size for size in _LADDER if 2 * size <= available]
    usual = [size for size in below if size >= SMALLEST]
    tens = [size for size in usual if str(size)[0] == "1"]
    return [*(below[-2:] if len(usual) < 2 else tens if len(tens) > 2 else usual), available]


def parse_sizes(sizes: int | str | Iterable[int | str] | None, available: int) -> list[int]:
    """Rising sizes. All those beyond the data become the size of the data."""
    if sizes is None:
        return default_sizes(available)
    listed = sizes if isinstance(sizes, Iterable) and not isinstance(sizes, str) else [sizes]
    parsed = set()
    for size in as_tuple(list(map(str, listed))) or [""]:
        match = re.fullmatch(r"(\d{1,30}(?:\.\d+)?)([km]?)", size)
        words = int(float(match[1]) * {"": 1, "k": 1e3, "m": 1e6}[match[2]]) if match else 0
        if words < 1 and size != "all":
            raise SimtagError(Option("sizes", size), ": write sizes as in 500,10k,1M,all")
        if words > available:
            log.info("There are only %s tagged words, not %s.", f"{available:,}", f"{words:,}")
        parsed.add(min(words or available, available))
    return sorted(parsed)
