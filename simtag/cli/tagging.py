"""simtag train, tag, info and lexicon."""

import os
import sys
from typing import Annotated, Any

import typer
from typer import Option

import simtag
from simtag import progress
from simtag.cli import parameters as p
from simtag.cli import printing
from simtag.errors import log


def train(
    context: typer.Context,
    output: p.Output,
    annotated: Annotated[
        list[str] | None, p.path("ANNOTATED...", "Files or folders of tagged words.")
    ] = None,
    raw: p.Raw = None,
    thesaurus: p.ThesaurusFile = None,
    method: Annotated[str, Option(metavar="NAME", help=f"One of {p.METHOD_NAMES}.")] = "crf",
    lexicon: p.WordLists = None,
    tag_column: p.TagColumn = None,
    skip: p.Skip = None,
    basic_tokens: Annotated[
        bool, p.flag("--basic-tokens", "Cut words at all punctuation, as ePOS does.")
    ] = False,
    format: p.From = None,
    encoding: p.Encoding = "utf-8",
    columns: p.Columns = None,
    seed: p.Seed = 0,
    threads: p.Threads = None,
    search: p.Search = None,
    vectors: p.Vectors = None,
    without: p.Without = None,
    left: p.Left = None,
    right: p.Right = None,
    one_way: p.OneWay = False,
    unstacked: p.Unstacked = False,
    order: p.Order = None,
    pattern: p.Pattern = None,
    unknown_pattern: p.UnknownPattern = None,
    backward: p.Backward = False,
    k: p.Nearest = None,
    metric: p.Metric = None,
) -> None:
    """Train a tagger on annotated words and raw text."""
    from simtag.archive import refuse_replacing

    vector_file = vectors if vectors and os.path.exists(vectors) else None
    refuse_replacing(
        output, [*(annotated or []), *(raw or []), *(lexicon or []), thesaurus, vector_file]
    )
    tagger = simtag.Tagger.train(**p.given(context))
    tagger.save(output)
    about = tagger.info()
    words, columns_learned = f"{about['tagged words']:,}", ", ".join(about["columns"])
    log.info(
        "Wrote %s: %d tags from %s words; it fills %s.",
        output,
        len(tagger.tags),
        words,
        columns_learned,
    )


def tag(
    context: typer.Context,
    model: p.ModelFile,
    files: Annotated[
        list[str] | None, p.path("[FILE]...", "Files or folders; by default, standard input.")
    ] = None,
    output: p.MaybeOutput = None,
    format: p.From = None,
    to: Annotated[
        str | None, Option(metavar="FORMAT", help="conllu, tsv, csv, vertical, slash or jsonl.")
    ] = None,
    confidence: Annotated[bool, p.flag("--confidence", "Add each tag's probability.")] = False,
    alternatives: Annotated[
        int, Option(min=0, metavar="N", help="Add the N next likeliest tags.")
    ] = 0,
    mark_unknown: Annotated[
        bool, p.flag("--mark-unknown", "Mark words that were never annotated.")
    ] = False,
    keep: Annotated[bool, p.flag("--keep", "Fill in only the missing tags.")] = False,
    skip: p.Skip = None,
    tagset: Annotated[
        str | None, Option(metavar="epos", help="Write positional tags made from UPOS and FEATS.")
    ] = None,
    tokenized: p.Tokenized = False,
    sentence_per_line: Annotated[
        bool, p.flag("--sentence-per-line", "Each line of text is one sentence.")
    ] = False,
    wrapped: p.Wrapped = False,
    encoding: p.Encoding = "utf-8",
    columns: p.Columns = None,
    threads: p.Threads = None,
) -> None:
    """Tag plain text or a corpus."""
    from simtag.files import refuse_overwrite

    refuse_overwrite(output, [model])
    progress.visible &= output is not None or not sys.stdout.isatty()
    simtag.Tagger.load(model).tag_files(files or "-", output, **p.given(context, "model", "files"))


def info(
    file: Annotated[str, p.path("FILE", "A model, a thesaurus or a corpus.")],
    as_json: p.Json = False,
    tag_column: p.TagColumn = None,
    format: p.From = None,
    encoding: p.Encoding = "utf-8",
    columns: p.Columns = None,
) -> None:
    """Describe a model, a thesaurus or a corpus."""
    from simtag import archive, corpus, formats
    from simtag.formats.base import Reading

    if archive.is_archive(file):
        builders: dict[str, Any] = {
            "model": simtag.Tagger.from_state,
            "thesaurus": simtag.Thesaurus.from_state,
        }
        facts = archive.load(file, builders).info() | {"format version": archive.FORMAT_VERSION}
    else:
        batch = formats.read_whole(file, Reading(format, encoding, columns, tags_if_any=True))
        facts = corpus.summary(corpus.with_tags(batch, tag_column))
    if as_json:
        printing.as_json(facts)
    else:
        printing.table([], facts.items(), "ll")


def lexicon(model: p.ModelFile, output: p.MaybeOutput = None) -> None:
    """Export the annotated and listed forms of a model."""
    from simtag.files import refuse_overwrite

    refuse_overwrite(output, [model])
    simtag.Tagger.load(model).export_lexicon(output)
