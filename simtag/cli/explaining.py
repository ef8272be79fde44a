"""simtag explain."""

from collections.abc import Mapping
from typing import Annotated, Any

import simtag
from simtag.cli import parameters as p
from simtag.cli import printing
from simtag.system.errors import printable


def _explanation(word: Mapping[str, Any]) -> list[tuple[str, Any]]:
    lemma = f"{word['lemma']}, from {word['lemma_source']}" if "lemma" in word else None
    similar = ", ".join(f"{x['word']} {x['tag']} {x['score']:.2f}" for x in word["similar"])
    rows = [
        ("annotated", word["annotated"] or "never"),
        ("by the rule for", word["rule"]),
        ("a relative says", ", ".join(f"{tag} {x:.2f}" for tag, x in word["related"].items())),
        (f"similar by {word['similar_by']}", similar),
        ("weighed most", ", ".join(f"{x['evidence']} {x['weight']:+.1f}" for x in word["reasons"])),
        *((name, word.get(name)) for name in ("upos", "xpos", "feats")),
        ("lemma", lemma),
    ]
    return [(f"  {name}".ljust(21), value) for name, value in rows if value and value != "_"]


def explain(
    model: p.ModelFile,
    sentence: Annotated[str, p.path("SENTENCE", "Plain text, in quotation marks.")],
    as_json: p.Json = False,
    tokenized: Annotated[
        bool, p.flag("--tokenized", "There are spaces between all tokens.")
    ] = False,
) -> None:
    """Show why each word of a sentence gets its tag."""
    words = simtag.explain(simtag.Tagger.load(model), sentence, tokenized=tokenized)
    if not words:
        raise simtag.SimtagError("the sentence is empty; give some words")
    if as_json:
        return printing.as_json(words)
    for word in words:
        rival = (
            f", then {word['runner_up']} {word['runner_up_probability']:.3f}"
            if word["runner_up"]
            else ""
        )
        print(printable(f"{word['form']}  {word['tag']} {word['probability']:.3f}{rival}"))
        printing.table([], _explanation(word), "ll")
    return None
