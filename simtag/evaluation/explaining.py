"""Why each word got its tag."""

from typing import Any

import numpy as np

from simtag.evidence.neighbours import Neighbours
from simtag.methods.crf import Crf
from simtag.model import Model
from simtag.morphology.lemmatizer import SOURCES
from simtag.network import features as f
from simtag.network.encoder import Described
from simtag.tagger import Tagger
from simtag.text.batch import Batch
from simtag.text.tokenizer import Layout
from simtag.words import spelling
from thesaurus.compiled import Array

REASONS = 3
_REACH = 5


def similar_words(model: Model, slots: Array) -> list[dict[str, Any]]:
    """The annotated words most like each word: by context if possible, else by spelling."""
    method: Any = getattr(model.method, "features", model.method)
    lexicon = model.lexicon
    voters = getattr(method, "voters", None) or [getattr(method, "neighbours", None)]
    numbers, scores = (voters[0] or Neighbours(lexicon, np.empty(0), np.empty(0))).by_spelling(
        slots
    )
    in_context = np.zeros(len(slots), bool)
    if voters[0]:
        near, weights = voters[0].by_context(method.space.rows(slots))
        in_context = near[:, 0] >= 0
        numbers[in_context], scores[in_context] = near[in_context], weights[in_context]
    keys, tags = lexicon.keys, model.tags
    return [
        {
            "similar_by": "context" if contextual else "spelling",
            "similar": [
                {
                    "word": keys.words.at(n),
                    "tag": tags[keys.counts[n].argmax()],
                    "score": float(score),
                }
                for n, score in zip(row, row_scores, strict=True)
                if n >= 0
            ],
        }
        for row, row_scores, contextual in zip(numbers, scores, in_context, strict=True)
    ]


def _without(words: Described, row: int, name: str, features: f.Features) -> Described:
    """The same words with one of them lacking the named features, or all for ""."""
    dense, wide, own, codes, seen = (array.copy() for array in words)
    dense[row, features.blocks.get(name, slice(0)) if name else slice(None)] = 0
    for hashes, slots in ((wide, f.WIDE), (own, f.OWN)):
        hashes[row, [name in ("", slot[0]) for slot in slots]] = 0
    for owner, code in (
        ("the word", f.WORD),
        ("capitals", f.CASE),
        ("its ending", f.ENDING),
        ("", f.CLASS),
    ):
        codes[row, code] *= name not in ("", owner)
    return Described(dense, wide, own, codes, seen)


def _reasons(crf: Crf, batch: Batch, position: int, ranked: Array) -> list[dict[str, Any]]:
    """How far the tag's lead over the runner-up falls when each kind of evidence is taken away."""
    sentence = batch.sentence_of(np.array(position))
    first = max(int(batch.offsets[sentence]), position - _REACH)
    end = min(int(batch.offsets[sentence + 1]), position + _REACH + 1)
    slots, ids = spelling.type_slots(batch.words[first:end])
    # A row for each token, so that one can change while its twins stay.
    words = crf.features.describe(slots[np.append(0, ids)])
    rows, offsets, here = np.arange(1, len(ids) + 1), np.array([0, len(ids)]), position - first

    def lead(described: Described) -> float:
        scores = crf.score(crf.table(described), rows, offsets)[here]
        return float(scores[ranked[position, 0]] - scores[ranked[position, 1]])

    full = lead(words)
    names = dict.fromkeys([*crf.features.blocks, *(slot[0] for slot in f.WIDE + f.OWN)])
    del names["its frequency"]  # This block also holds the bias.
    weights = {name: full - lead(_without(words, here + 1, name, crf.features)) for name in names}
    assert crf.transitions is not None
    for offset in range(max(-crf.encoder.left, -here), min(crf.encoder.right + 1, len(ids) - here)):
        other = position + offset
        weight = full - lead(_without(words, here + offset + 1, "", crf.features))
        if abs(offset) == 1:
            steps = (crf.transitions if offset < 0 else crf.transitions.T)[ranked[other, 0]]
            weight += float(steps[ranked[position, 0]] - steps[ranked[position, 1]])
        if offset:
            weights[f"“{batch.words.at(other)}” {'before' if offset < 0 else 'after'} it"] = weight
    strongest = sorted(weights, key=weights.__getitem__, reverse=True)[:REASONS]
    return [{"evidence": name, "weight": weights[name]} for name in strongest if weights[name] > 0]


def explain(tagger: Tagger, text: str, *, tokenized: bool = False) -> list[dict[str, Any]]:
    """For each word: its tag, the runner-up, its similar words, and what weighed most."""
    batch, model = tagger.split(text, Layout(tokenized)), tagger.model
    tags, ranked, shares = model.predict(batch.words, batch.offsets, ranks=min(2, len(model.tags)))
    columns = {name: cells.tolist() for name, cells in tagger.annotate(batch).items()}
    if tagger.morphology and tagger.morphology.lemmatizer:
        analyses = tagger.morphology.analyse(batch, tags)[0]
        sources = tagger.morphology.lemmatizer.lemmas(batch.words, tags, analyses)[1]
        columns["lemma_source"] = [SOURCES[source] for source in sources]
    slots = spelling.spell(batch.words)
    counts, crf = model.lexicon.counts(slots), getattr(model.method, "crf", model.method)
    contested = ranked.shape[1] > 1
    return [
        {
            "form": form,
            **{name: values[i] for name, values in columns.items()},
            "probability": float(shares[i, 0]),
            "runner_up": model.tags[ranked[i, 1]] if contested else None,
            "runner_up_probability": float(shares[i, 1]) if contested else 0.0,
            "annotated": {model.tags[t]: int(counts[i, t]) for t in np.flatnonzero(counts[i] >= 1)},
            **similar,
            "reasons": _reasons(crf, batch, i, ranked)
            if contested and isinstance(crf, Crf)
            else [],
        }
        for i, (form, similar) in enumerate(
            zip(batch.words.tolist(), similar_words(model, slots), strict=True)
        )
    ]
