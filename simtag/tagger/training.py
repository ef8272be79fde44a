"""From an annotated corpus to the parts of a tagger."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from logdice.parallel import one_blas_thread
from simtag.features.lexicon import Lexicon
from simtag.features.listed import Limits
from simtag.features.rules import CLASSES, NO_RULE, Rules, universal_tags
from simtag.formats import corpus as annotation
from simtag.formats.columns import CHOICES, GLOSS, GLOSSING, OR
from simtag.formats.tagset import UPOS, is_universal
from simtag.formats.wordlist import like_annotation
from simtag.methods.interface import UNTAGGED, Training
from simtag.methods.model import Model
from simtag.methods.options import Options
from simtag.methods.related.advice import RelativesAdvice
from simtag.morphology.epos import basic_tokens
from simtag.morphology.model import FINE, Morphology
from simtag.raw.evidence import Evidence
from simtag.system.errors import Option, SimtagError, log
from simtag.system.keywords import changed
from simtag.tagger import relatives
from simtag.tagger.pipeline import Pipeline
from simtag.tagger.predicting import CLASS_MARK
from simtag.tagger.resources import Resources
from simtag.text.batch import Batch
from simtag.text.hashing import Index
from simtag.text.strings import Strings

# A chain's work grows with the square of its tags. Larger tagsets go through classes of tags.
CHAIN_TAGS = 80
_FEW_CLASSES = 60  # Well below the limit, at which the chain is slow.
_CHAINED = ("crf", "lstm", "hmm")


def _classes(tags: list[str], uses: Counter[str]) -> dict[str, str]:
    """Each tag's class: as much of its beginning as leaves few enough classes."""
    length = 1
    while len({tag[: length + 1] for tag in tags}) <= _FEW_CLASSES:
        length += 1
    sizes: Counter[str] = Counter()
    for tag in tags:
        sizes[tag[:length]] += uses[tag] + 1
    common = {start for start, _ in sizes.most_common(CHAIN_TAGS - 1)}
    return {tag: tag[:length] * (tag[:length] in common) + CLASS_MARK for tag in tags}


def _coarsened(batch: Batch, classes: dict[str, str]) -> Batch:
    tags = batch.column("tag")
    coarse = tags.map(lambda tag: classes.get(tag, "_"))
    columns = {**batch.columns, "tag": coarse, FINE: tags}
    if CHOICES in columns:
        columns[CHOICES] = columns[CHOICES].map(
            lambda cell: OR.join(classes.get(tag, tag) for tag in cell.split(OR))
        )
    return replace(batch, columns=columns)


def tagset(*batches: Batch) -> list[str]:
    """The tags in use, with those that only competing analyses name."""
    cells = [batch.columns[CHOICES].distinct()[0] for batch in batches if CHOICES in batch.columns]
    named = {tag for part in cells for cell in part.tolist() for tag in cell.split(OR)}
    return sorted({*annotation.tagset(*batches), *named} - {"_", ""})


def _without_clashes(corpus: Batch, tags: list[str], options: Options) -> Batch:
    """Leave out the columns to skip, the one that the tags go to, and a UPOS that is none."""
    dropped = {*options["skip"], "upos" if is_universal(tags) else "xpos"}
    if not is_universal(set(corpus.column("upos").distinct()[0].tolist()) - {"_", ""}):
        dropped.add("upos")
    strangers = [tag for tag in tags if tag not in UPOS]
    if 0 < len(strangers) <= len(tags) // 3:
        log.info("Not universal tags: %s. In CoNLL-U, all tags go to XPOS.", " ".join(strangers))
    return replace(corpus, columns={k: v for k, v in corpus.columns.items() if k not in dropped})


def prepare(
    corpus: Batch,
    listed: Batch,
    tags: list[str],
    evidence: Evidence,
    options: Options,
    offered: Sequence[str] = (),
) -> Training:
    """Both batches have their tags in the column "tag". Rules add no tag that is not `offered`."""
    ruled = "character" not in options["without"]
    universal = universal_tags(tags, offered) if ruled else []
    tags = sorted({*tags, *universal})
    index, limits = Index(Strings.of(tags).hashes()), None
    labels = index.find(corpus.column("tag").hashes())
    if len(listed):
        listed_tags = index.find(listed.column("tag").hashes())
        # The annotation may give a listed word further tags.
        also = (labels != UNTAGGED) & (
            Index(listed.words.hashes()).find(corpus.words.hashes()) >= 0
        )
        words = Strings.chain([listed.words, corpus.words[also]])
        limits = Limits(
            Lexicon.of_corpus(
                evidence.spelling, words, np.append(listed_tags, labels[also]), len(tags), None
            )
        )
    lexicon = Lexicon.of_corpus(
        evidence.spelling, corpus.words, labels, len(tags), limits.listed if limits else None
    )
    rules = Rules.of(lexicon, tags, universal) if ruled else Rules.none(lexicon)
    return Training(corpus, tags, labels, lexicon, limits, evidence, options, rules)


def all_tags(
    corpus: Batch, listed: Batch, resources: Resources, offered: Sequence[str] = ()
) -> list[str]:
    """Those of the annotation, the word lists and the relatives."""
    fits = relatives.fitted(resources.related, (corpus, listed), offered)
    tags = sorted({*tagset(corpus, listed), *(tag for fit in fits for tag in fit.names.values())})
    if fits and len(tags) > CHAIN_TAGS:
        raise SimtagError(
            Option("related"), f" takes up to {CHAIN_TAGS} tags; join some with ", Option("tag_map")
        )
    return tags


def arrange(
    corpus: Batch,
    listed: Batch,
    resources: Resources,
    evidence: Evidence,
    options: Options,
    offered: Sequence[str] = (),
) -> tuple[Training, Batch]:
    """As `prepare`, with the relatives, and with classes for too many tags, also in the list."""
    tags = all_tags(corpus, listed, resources, offered)
    fits = relatives.fitted(resources.related, (corpus, listed), offered)
    taught = [fit.relative.teacher(fit.column, fit.names, evidence) for fit in fits]
    if len(tags) > CHAIN_TAGS and options["method"] in _CHAINED:
        classes = _classes(tags, relatives.tag_counts(corpus))
        corpus, listed = _coarsened(corpus, classes), _coarsened(listed, classes)
        tags = sorted(set(classes.values()))
    training = prepare(corpus, listed, tags, evidence, options, offered)
    return replace(training, teachers=taught), listed


def learn(training: Training, listed: Batch) -> tuple[Model, Morphology | None]:
    """The model of the column "tag", and that of any further columns."""
    with one_blas_thread():
        model = Model.train(training)
        return model, Morphology.train(training, listed, model.numbers(listed.column("tag")))


def trusts(training: Training, say: bool = True) -> dict[str, float]:
    """How far each relative's tags hold for this language, from 0 to 1."""
    if not training.teachers:
        return {}
    advice = RelativesAdvice.of(training)
    found: dict[str, float] = {}
    basis = f"its spelling and {advice.labelled:,} labels" if advice.labelled else "its spelling"
    for adviser, strength in zip(advice.advisers, advice.strengths, strict=True):
        name = adviser.teacher.relative.names[0]
        short = os.path.basename(os.path.normpath(name))
        found[f"{short} ({len(found) + 1})" if short in found else short] = adviser.trust
        use = "followed" if strength == 1 else "followed in part" if strength else "not used"
        if say:
            log.info(
                "%s: trusted %.2f out of 1, judged by %s; %s.", name, adviser.trust, basis, use
            )
    return found


def _evidence(corpus: Batch, resources: Resources, options: Options) -> Evidence:
    """With no annotation, a relative shows how words are cut, and may stand in as raw text."""
    raw, basic = resources.raw, options["basic_tokens"]
    if len(corpus) or not resources.related:
        return Evidence(raw, corpus, basic)
    from_relative = Evidence(raw, resources.related[0].text, basic)
    return (
        Evidence(raw, corpus, basic, from_relative.tokenizer)
        if resources.has_raw
        else from_relative
    )


def _has_glosses(corpus: Batch, resources: Resources, tags: list[str]) -> bool:
    """A dictionary's glosses help the annotation's. Alone, they count only if there are no tags."""
    return any(annotation.filled(corpus, name) for name in GLOSSING) or (
        not tags and annotation.filled(resources.listed, GLOSS)
    )


def train(
    corpus: Batch,
    resources: Resources,
    options: Options,
    needed: Strings | None = None,
    evidence: Evidence | None = None,
    offered: Sequence[str] = (),
) -> Pipeline:
    """Any one of the corpus, word lists and relatives is enough. Models can share `evidence`.

    Where tags are `offered`, none of them is corrected, and rules and relatives add no others.
    """
    if not len(corpus) and not len(resources.listed) and not resources.related:
        raise SimtagError(
            "nothing to learn from; give an annotated file, ",
            Option("lexicon"),
            " or ",
            Option("related"),
        )
    if resources.related and options["method"] != "crf":
        raise SimtagError(
            Option("related"),
            f" does not apply to {options['method']}; drop it, or use ",
            Option("method", "crf"),
        )
    tagged = annotation.with_tags(corpus, options["tag_column"], offered)
    corpus = annotation.without_strays(corpus, tagged)
    listed = like_annotation(corpus, resources.entries)
    if options["basic_tokens"] and len(corpus):
        corpus = basic_tokens(corpus)
    tags = all_tags(corpus, listed, resources, offered)
    glossed = GLOSS not in options["skip"] and _has_glosses(corpus, resources, tags)
    if not tags and not glossed:
        raise annotation.no_tags(corpus if len(corpus) else resources.listed)
    about = {
        "tags": tags,
        "options": changed(Options, options),
        "files": [
            os.path.basename(name)
            for batch in (corpus, resources.listed)
            if len(batch)
            for name in batch.names
        ],
        "tagged words": int(np.count_nonzero(~corpus.column("tag").blank())),
        "listed entries": len(listed) + len(resources.listed) - len(resources.entries),
    }
    if options["vectors"]:
        about["options"]["vectors"] = os.path.basename(options["vectors"])  # type: ignore[index]
    corpus, listed = (_without_clashes(batch, tags, options) for batch in (corpus, listed))
    if not len(corpus) and len(resources.listed) and not resources.related:
        # The list is all there is: its entries stand in as sentences.
        words = listed.words if tags else resources.listed.words
        corpus = Batch(words, np.arange(len(words) + 1))
    evidence = evidence or _evidence(corpus, resources, options)
    model = morphology = glosser = gloss_tags = None
    if tags:
        training, listed = arrange(corpus, listed, resources, evidence, options, offered)
        if training.teachers:
            about["related"] = trusts(training, say=needed is None)
        model, morphology = learn(replace(training, needed=needed), listed)
        ruled = zip(CLASSES, training.rules.tags.tolist(), strict=True)
        about["rules"] = {name: model.tags[tag] for name, tag in ruled if tag != NO_RULE}
    if glossed:
        from simtag.tagger import glosses

        glosser = glosses.train_glosser(corpus, resources, evidence, options["seed"])
        about |= glosses.facts(glosser) if glosser else {}
        if glosser and model:
            gloss_tags = glosses.train_gloss_tags(glosser, model, training, listed)
    if not model and not glosser:
        raise annotation.no_tags(corpus)
    about["raw tokens"] = evidence.raw_tokens
    return Pipeline(model, morphology, glosser, gloss_tags, evidence.tokenizer, about)
