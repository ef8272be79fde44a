"""From the probabilities of a text's readings to the analyses that are offered."""

from typing import NamedTuple

import numpy as np

from logdice.compiled import Array
from simtag.glossing.cells import WordCells
from simtag.glossing.guesses import GuessWriter, TokenGuesses
from simtag.glossing.naming import Offers
from simtag.glossing.readings import Readings
from simtag.learning import groups
from simtag.learning.ranker import Ranker
from simtag.text.hashing import Index, combine

LIKELY = 0.1  # The least probability at which a word of the translation is offered as a gloss.
_WORTH_NAMING = 0.1  # The least probability of a reading for which one is sought.


class Named(NamedTuple):
    """For each reading: the gloss that the translation gives its stem, if any."""

    glosses: dict[int, str]
    hashes: Array
    chances: Array  # That all its glosses are right, if it is the right reading.


def named(readings: Readings, shares: Array, ranker: Ranker, writer: GuessWriter) -> Named:
    hashes = np.zeros(len(shares), np.int64)
    chances = 1.0 * (readings.gaps == 0)
    rows = readings.nameless[shares[readings.nameless] > _WORTH_NAMING]
    if not len(rows):
        return Named({}, hashes, chances)
    offers = Offers(readings, rows)
    own = np.exp(ranker.log_shares(offers.questions()))
    own = groups.pooled(own, offers.offsets, offers.hashes) * (offers.words >= 0)
    best = groups.best(own, offers.offsets)
    likely = own[best] >= LIKELY
    rows, best = rows[likely], best[likely]
    chances[rows] = own[best] * (readings.gaps[rows] == 1)
    hashes[rows] = offers.hashes[best] + offers.capitals[best]
    keys = (readings.text.translations.keys[word] for word in offers.words[best].tolist())
    glosses = map(writer.gloss, keys, offers.capitals[best].tolist(), strict=True)
    return Named(dict(zip(rows.tolist(), glosses, strict=True)), hashes, chances)


def ranked(readings: Readings, shares: Array, names: Named) -> Array:
    """The rows in each token's order: first the one with most to get right, then by probability.

    Analyses that share their morphemes, or their glosses, speak for each other.
    """
    entries, offsets = readings.shortlist.entries, readings.offsets
    glossing = combine(entries.glossing[readings.entries], names.hashes)
    worth = groups.pooled(shares, offsets, entries.cutting[readings.entries])
    worth += groups.pooled(shares * np.maximum(names.chances, LIKELY), offsets, glossing)
    keys = shares.copy()
    keys[groups.best(worth, offsets)] = 2
    return groups.order(keys, offsets)


def written_out(
    readings: Readings,
    rows: Array,
    shares: Array,
    names: Named,
    covered: Array,
    written: list[WordCells],
    writer: GuessWriter,
) -> TokenGuesses:
    """These rows. `covered` is the probability that a word's analysis is on its shortlist."""
    shortlist = readings.shortlist
    tokens = readings.tokens[rows]
    entries = readings.entries[rows]
    words = readings.text.words[tokens]
    capitals = readings.text.names[tokens] & (readings.gaps[rows] > 0)
    numbers, firsts = Index().add(combine(entries, names.hashes[rows], capitals))
    morphemes = tuple(shortlist.parts.morphemes.tolist())
    lengths = tuple(shortlist.parts.lengths.tolist())
    own = entries[firsts]
    spans = map(
        slice, shortlist.by_entry[own].tolist(), shortlist.by_entry[own + 1].tolist(), strict=True
    )
    facts = words[firsts], shortlist.entries.heads[own], rows[firsts], capitals[firsts]
    distinct = [
        writer.guess(
            written[word], morphemes[span], lengths[span], head, names.glosses.get(row), capital
        )
        for span, word, head, row, capital in zip(spans, *(x.tolist() for x in facts), strict=True)
    ]
    given = np.array([x.is_given for x in distinct], bool)[numbers]
    confidences = np.where(given, 1, shares[rows] * names.chances[rows] * covered[words])
    priors = np.exp(shortlist.entries.logs[entries])
    return TokenGuesses(
        distinct,
        groups.grouped(tokens, len(readings.text.words)),
        numbers,
        priors,
        shares[rows],
        confidences,
    )
