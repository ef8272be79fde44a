"""Bringing gold annotation into line with a tagger's tags."""

from collections import Counter
from collections.abc import Collection

import numpy as np

from simtag.evaluation.measures import TAG, measures_of
from simtag.formats import corpus
from simtag.morphology.epos import basic_tokens
from simtag.system.errors import Option, SimtagError, log
from simtag.tagger.pipeline import Pipeline
from simtag.text.batch import Batch
from simtag.text.strings import Strings

NOTICED_SHARE = 0.02  # Of words with a tag that the tagger lacks. A few rare tags are usual.
_EXAMPLES = 5


def with_tags_like(tags: list[str], column: str, gold: Batch) -> Batch:
    """Its column "tag" is the one whose tags are most like these, in their spelling."""
    known = Strings.of([tag.upper() for tag in tags]).hashes()

    def overlap(name: str) -> tuple[int, bool]:
        distinct, numbers = gold.column(name).distinct()
        shared = np.isin(distinct.map(str.upper).hashes(), known)
        return int(shared[numbers].sum()), name == column

    filled = [name for name in ("upos", "xpos") if corpus.filled(gold, name)]
    chosen = max(filled, key=overlap) if filled and "tag" not in gold.columns else None
    gold = corpus.with_tags(gold, chosen)
    own = set(tags)
    spellings = {tag.upper(): tag for tag in tags}
    gold.columns["tag"] = gold.columns["tag"].map(
        lambda t: t if t in own else spellings.get(t.upper(), t)
    )
    return gold


def check_tagset(tags: list[str], ruled: Collection[str], gold: Batch, whose: str) -> None:
    """Refuse another tagset, where a score would mean nothing, and name any smaller difference.

    The `ruled` tags, of punctuation and digits, are given though no word was annotated with them.
    """
    distinct, numbers = gold.columns["tag"][~gold.columns["tag"].blank()].distinct()
    used = Counter(dict(zip(distinct.tolist(), np.bincount(numbers).tolist(), strict=True)))
    foreign = Counter({tag: count for tag, count in used.items() if tag not in {*tags, *ruled}})
    share = foreign.total() / used.total()
    unused = [tag for tag in tags if tag not in used]
    theirs = ", ".join(repr(tag) for tag, _ in foreign.most_common(_EXAMPLES))
    place = ", ".join(gold.names)
    fact = f"{share:.0%} of the words have tags that {whose} lacks ({theirs})"
    ours = ", ".join(map(repr, unused[:_EXAMPLES]))
    # A tagger that has only some of these tags, as after its first few labels, can be scored.
    if share > 0.5 and 2 * len(unused) >= len(tags):
        raise SimtagError(
            f"this is a different tagset: {fact}, where it has {ours}; give a table of old tag "
            "and new tag with ",
            Option("tag_map"),
            file=place,
        )
    if share >= NOTICED_SHARE:
        remedy = f"; if the tagsets differ, map them to its own ({ours}) with {Option('tag_map')}"
        remedy *= bool(ours)
        log.warning("%s: %s, and count as errors%s.", place, fact, remedy)


def with_gold(
    pipeline: Pipeline, gold: Batch, unit: str, whose: str = "the model"
) -> tuple[Batch, str]:
    """The gold words as the tagger cuts them, and the first measure that it can be scored on."""
    if (own := pipeline.about.get("unit", unit)) != unit:
        log.warning(
            "%s was trained on %ss, but the gold is read as %ss, so the scores will mean little; "
            "give %s.",
            whose.capitalize(),
            own,
            unit,
            Option("unit", own),
        )
    ruled = list(pipeline.about.get("rules", {}).values())
    gold = with_tags_like([*pipeline.tags, *ruled], pipeline.tag_column, gold)
    gold = basic_tokens(gold) if pipeline.tokenizer.basic else gold
    usable = [x for x in measures_of(gold) if (pipeline.model if x == TAG else pipeline.glosser)]
    if not usable and pipeline.model:
        raise corpus.no_tags(gold)
    if not usable:
        raise SimtagError(
            f"no word has a gloss, and {whose} has no tags; give glossed text",
            file=", ".join(gold.names[:3]),
        )
    if usable[0] == TAG:
        check_tagset(pipeline.tags, ruled, gold, whose)
    return gold, usable[0]
