"""Morphemes and glosses: accuracy in docs/glossing.md, and timings in docs/speed.md."""

import logging
import random
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import mean
from typing import Any

from eval import gloss_peers, interlinear, protocol, report, timing
from eval.interlinear import Sentences
from simtag import Tagger

SHARED_TASK = ["lez", "ntu", "nyb", "usp", "ddo"]
TAGGED = ["usp", "ddo", "tvk"]
FEW_WORDS = 1_000
TIMED_WORDS = 5_000  # Training words beside CRFsuite, which takes minutes on many more.
# Their published predictions for the test sets, scored as here.
PUBLISHED = {
    "Tü-CL": [71.9, 77.9, 85.1, 73.5, 81.1],
    "GlossLM": [50.0, 67.8, 86.2, 80.6, 87.4],
    "Tü-CL, morphemes given": [78.1, 86.0, 88.0, 78.4, 86.0],
}
ANALYSIS = ("morphemes", "gloss")


def written(scratch: Path, name: str, conllu: str) -> Path:
    path = scratch / f"{name}.conllu"
    path.write_text(conllu, "utf-8")
    return path


def glossed_words(folder: Path, size: int | None, scratch: Path) -> Path:
    """Training data with morphemes and glosses, and no tags."""
    conllu = protocol.conllu_text(folder, "train", size)
    return written(scratch, "train", interlinear.with_only(conllu, *ANALYSIS))


def answers(tagger: Tagger, folder: Path, scratch: Path, *given: str) -> Sentences:
    """What `simtag tag --keep` makes of the test set, with only the `given` fields left in it."""
    conllu = interlinear.with_only(protocol.conllu_text(folder, "test"), *given)
    output = scratch / "answers.conllu"
    tagger.tag_files(written(scratch, "test", conllu), output, keep=True, force=True)
    return interlinear.parse(output.read_text("utf-8"))


def forms_of(sentences: Sentences) -> list[list[str]]:
    return [[word.form for word in sentence] for sentence in sentences]


def gloss_figures(folder: Path, scratch: Path) -> dict[str, float]:
    gold = interlinear.read(folder, "test")
    score = partial(interlinear.accuracy, gold)
    tagger = Tagger.train(glossed_words(folder, None, scratch))
    small = Tagger.train(glossed_words(folder, FEW_WORDS, scratch))
    guessed = answers(tagger, folder, scratch)
    looked_up, from_few = (
        gloss_peers.lookup(interlinear.read(folder, "train", size))(forms_of(gold))
        for size in (None, FEW_WORDS)
    )
    return {
        "**Gloss, from text**": score(guessed, "gloss"),
        "Lookup": score(looked_up, "gloss"),
        "**Gloss, morphemes given**": score(answers(tagger, folder, scratch, "morphemes"), "gloss"),
        "**Gloss, from 1,000 words**": score(answers(small, folder, scratch), "gloss"),
        "Lookup, from 1,000 words": score(from_few, "gloss"),
        "**Morphemes**": score(guessed, "morphemes"),
        "Lookup, morphemes": score(looked_up, "morphemes"),
    }


def accuracy(corpora: Path, scratch: Path) -> None:
    figures = [gloss_figures(corpora / name, scratch) for name in SHARED_TASK]
    vatlongos = gloss_figures(corpora / "tvk", scratch)
    rows = []
    for name in vatlongos:
        values = [own[name] for own in figures]
        rows.append([name, *values, mean(values), vatlongos[name]])
    published = [[name, *values, mean(values), None] for name, values in PUBLISHED.items()]
    rows = [*rows[:2], *published[:2], rows[2], published[2], *rows[3:]]
    report.publish("glossing.md", "accuracy", report.table(["", *SHARED_TASK, "Mean", "tvk"], rows))


def tag_figures(folder: Path, scratch: Path) -> Iterator[tuple[str, float]]:
    score = partial(interlinear.accuracy, interlinear.read(folder, "test"), field="tag")
    for name, size in (("1,000 words", FEW_WORDS), ("All", None)):
        path = written(scratch, "train", protocol.conllu_text(folder, "train", size))
        plain, tagger = Tagger.train(path, skip=["gloss"]), Tagger.train(path)
        yield f"{name}, with `--skip gloss`", score(answers(plain, folder, scratch))
        yield name, score(answers(tagger, folder, scratch))
    yield "All, the word's gloss given", score(answers(tagger, folder, scratch, *ANALYSIS))


def tags(corpora: Path, scratch: Path) -> None:
    figures = [dict(tag_figures(corpora / name, scratch)) for name in TAGGED]
    by_row = {name: [own[name] for own in figures] for name in figures[0]}
    rows = [[name, *values, mean(values)] for name, values in by_row.items()]
    report.publish("glossing.md", "tags", report.table(["", *TAGGED, "Mean"], rows))


def glossing_seconds(model: Path, text: Path) -> float:
    """From file to file. Each run opens the model afresh, so that it has met no word before."""

    def once() -> timing.Timing:
        tagger = Tagger.load(model)
        tagger.predict("a")  # The first word makes it build its tables.
        output = text.with_stem("glossed")
        return timing.stopwatch(partial(tagger.tag_files, text, output, force=True))

    return timing.repeated(once).seconds


def timed(work: Callable[[], Any]) -> tuple[Any, float]:
    results = []
    seconds = timing.stopwatch(lambda: results.append(work())).seconds
    return results[0], seconds


def beside_crfsuite(folder: Path, scratch: Path) -> list[object]:
    """Both learn from the start of the corpus, and gloss all the rest."""
    whole = "".join(protocol.conllu_text(folder, split) for split in ("train", "dev", "test"))
    start = protocol.conllu_text(folder, "train", TIMED_WORDS)
    rest = interlinear.with_only(whole.removeprefix(start))
    forms = forms_of(interlinear.parse(rest))
    gold = interlinear.read(folder, "test")

    path, model = glossed_words(folder, TIMED_WORDS, scratch), scratch / "model"
    tagger = Tagger.train(path)  # Not timed: it also loads the compiled code.
    tagger.save(model, force=True)
    training = timing.stopwatch(partial(Tagger.train, path)).seconds
    glossing = glossing_seconds(model, written(scratch, "rest", rest))

    peer, its_training = timed(partial(gloss_peers.crfsuite, interlinear.parse(start)))
    its_glossing = timing.call(partial(peer, forms)).seconds
    return [
        f"{folder.name}, {sum(map(len, forms)):,} words",
        interlinear.accuracy(gold, answers(tagger, folder, scratch), "gloss"),
        interlinear.accuracy(gold, peer(forms_of(gold)), "gloss"),
        *(
            cell
            for ours, theirs in ((training, its_training), (glossing, its_glossing))
            for cell in (f"{ours:.2f} s", f"{theirs:.2f} s", f"{theirs / ours:.1f}×")
        ),
    ]


def speed(corpora: Path, scratch: Path) -> None:
    rows = [beside_crfsuite(corpora / name, scratch) for name in SHARED_TASK]
    header = ["Text", "Right", "CRFsuite"]
    header += ["Training", "CRFsuite", "Ratio", "Glossing", "CRFsuite", "Ratio"]
    report.publish("speed.md", "glossing", report.table(header, rows))


def invented_text(words: int, morphemes: int, seed: int, glossed: bool = False) -> str:
    """Sentences of ten words, each a stem and suffixes. New words never stop coming."""
    lexicon, rng = random.Random(0), random.Random(seed)

    def form(syllables: int) -> str:
        return "".join(
            lexicon.choice("ptkmnslrwy") + lexicon.choice("aeiou") for _ in range(syllables)
        )

    stems = [(form(3), f"stem{number}") for number in range(2_000)]
    slots = [[(form(1), f"S{slot}.{x}") for x in "ABCD"] for slot in range(morphemes - 1)]
    lines = []
    for number in range(words):
        stem = stems[int(len(stems) ** rng.random()) - 1]
        forms, glosses = zip(stem, *map(rng.choice, slots), strict=True)
        misc = f"MSeg={'-'.join(forms)}|MGloss={'-'.join(glosses)}" if glossed else "_"
        ending = "\n" if number % 10 == 9 else ""
        lines.append("\t".join([str(number % 10 + 1), "".join(forms), *"_" * 7, misc]) + ending)
    return "\n".join(lines) + "\n"


def scaling(_: Path, scratch: Path) -> None:
    rows, model = [], scratch / "model"
    jobs = {3: (10_000, 100_000, 1_000_000), 5: (10_000,), 10: (10_000,), 15: (10_000,)}
    for morphemes, sizes in jobs.items():
        path = written(scratch, "train", invented_text(TIMED_WORDS, morphemes, 0, glossed=True))
        tagger, training = timed(partial(Tagger.train, path))
        tagger.save(model, force=True)
        for size in sizes:
            text = written(scratch, "text", invented_text(size, morphemes, 1))
            seconds = glossing_seconds(model, text)
            each = f"{1e6 * seconds / size / morphemes:.1f} µs"
            rows.append([morphemes, f"{training:.2f} s", f"{size:,}", f"{seconds:.2f} s", each])
    header = ["Morphemes in a word", "Training", "Words glossed", "Time", "For each morpheme"]
    report.publish("speed.md", "glossing-scaling", report.table(header, rows))


def main() -> None:
    parts = {"accuracy": accuracy, "tags": tags, "speed": speed, "scaling": scaling}
    arguments = report.arguments(__doc__, parts)
    logging.disable(logging.WARNING)
    with tempfile.TemporaryDirectory() as scratch:
        for name in arguments.only:
            parts[name](arguments.corpora, Path(scratch))


if __name__ == "__main__":
    main()
