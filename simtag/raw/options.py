"""The options of a thesaurus's listings."""

from collections.abc import Sequence
from typing import Annotated, TypedDict

from simtag.system.keywords import About

# A rarer word has so few contexts that one of them, shared by chance, outscores true neighbours.
MIN_COUNT = 5
# One phrase gives two contexts, so the third is the first sign of a likeness beyond that phrase.
MIN_SHARED = 3
# Two rare words that met once or twice have the highest logDice of all.
MIN_TOGETHER = 3
_POSITIVE = range(1, 2**31)


class NeighbourOptions(TypedDict, total=False):
    """Which neighbours are listed. Their scores stay the same."""

    min_count: Annotated[
        int | None,
        About(f"Leave out words seen less often; by default {MIN_COUNT}.", "N", None, _POSITIVE),
    ]
    min_shared: Annotated[
        int | None,
        About(
            f"Contexts that two words must share; by default {MIN_SHARED}.", "N", None, _POSITIVE
        ),
    ]
    rare: Annotated[bool, About("List neighbours however little the evidence.", default=False)]
    pos: Annotated[
        str | Sequence[str],
        About("Only words that the model gives this tag. Repeatable.", "TAG", ()),
    ]
