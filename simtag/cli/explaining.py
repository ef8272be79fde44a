"""simtag explain."""

from collections.abc import Mapping
from typing import Annotated, Any

import simtag
from simtag.cli import parameters as p
from simtag.cli import printing
from simtag.cli.commands import Flag
from simtag.system.errors import printable


def _of_tag(word: Mapping[str, Any]) -> list[tuple[str, Any]]:
    lemma = f"{word['lemma']}, from {word['lemma_source']}" if "lemma" in word else None
    similar = ", ".join(f"{x['word']} {x['tag']} {x['score']:.2f}" for x in word["similar"])
    return [
        ("annotated", word["annotated"] or "never"),
        ("by the rule for", word["rule"]),
        ("a relative says", ", ".join(f"{tag} {x:.2f}" for tag, x in word["related"].items())),
        (f"similar by {word['similar_by']}", similar),
        ("weighed most", ", ".join(f"{x['evidence']} {x['weight']:+.1f}" for x in word["reasons"])),
        *((name, word.get(name)) for name in ("upos", "xpos", "feats")),
        ("lemma", lemma),
    ]


def _part(part: Mapping[str, Any]) -> str:
    sources = {
        "annotation": f"annotated {part['uses']:,} time{'s' * (part['uses'] != 1)}",
        "dictionary": "from the dictionary",
        "translation": "new, with a gloss from the translation",
        "nowhere": "never glossed",
    }
    return f"{part['gloss']}: {sources[part['source']]}"


def _of_gloss(word: Mapping[str, Any]) -> list[tuple[str, Any]]:
    readings = (
        f"{x['morphemes']}/{x['gloss']} {x['alone']:.2f} alone, {x['here']:.2f} here"
        for x in word["readings"]
    )
    return [
        ("analysed", word["analysed"] or "never"),
        *((f"{'stem' if x['stem'] else 'affix'} {x['form']}", _part(x)) for x in word["parts"]),
        *(("" if rank else "readings", reading) for rank, reading in enumerate(readings)),
    ]


def _show(heading: str, rows: list[tuple[str, Any]]) -> None:
    print(printable(heading))
    printing.table([], [(f"  {name}".ljust(21), x) for name, x in rows if x and x != "_"], "ll")


def explain(
    model: p.ModelFile,
    sentence: Annotated[str, p.path("SENTENCE", "Plain text, in quotation marks.")],
    as_json: p.Json = False,
    tokenized: Annotated[
        bool, p.flag("--tokenized", "There are spaces between all tokens.")
    ] = False,
    translation: Annotated[
        str | None,
        Flag(metavar="TEXT", help="The sentence's translation, which helps with glosses."),
    ] = None,
) -> None:
    """Show why each word of a sentence gets its tag and its gloss."""
    words = simtag.explain(
        simtag.Tagger.load(model), sentence, tokenized=tokenized, translation=translation
    )
    if not words:
        raise simtag.SimtagError("the sentence is empty; give some words")
    if as_json:
        return printing.as_json(words)
    for word in words:
        if "tag" in word:
            rival = f", then {word['runner_up']} {word['runner_up_probability']:.3f}"
            rival *= bool(word["runner_up"])
            _show(f"{word['form']}  {word['tag']} {word['probability']:.3f}{rival}", _of_tag(word))
        if "gloss" in word:
            analysis = f"{word['morphemes']}  {word['gloss']} {word['gloss_probability']:.3f}"
            _show(f"{word['form']}  {analysis}", _of_gloss(word))
        elif "tag" not in word:
            _show(f"{word['form']}  is not glossed", [])
    return None
