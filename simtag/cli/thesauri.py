"""simtag thesaurus: build, similar, compare, collocates, words and export."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated, Any, NamedTuple, Unpack

import simtag
from simtag.cli import parameters as p
from simtag.cli import printing
from simtag.cli.commands import Flag
from simtag.formats.options import TextOptions
from simtag.raw.options import MIN_TOGETHER, NeighbourOptions
from simtag.system.errors import SimtagError, log, notices_once

File = Annotated[str, p.path("FILE", "A thesaurus.")]
Words = Annotated[list[str], p.path("WORD...", "Words to look up.")]
Word = Annotated[str, p.path("WORD", "A word to look up.")]
Count = Annotated[int, Flag("-n", min=1, metavar="N", help="The length of each list.")]
Model = Annotated[
    str | None, Flag(metavar="FILE", help="A tagger, to give words their usual tags.")
]


def build(
    text: Annotated[list[str], p.path("TEXT...", "Files, folders or -, compressed or not.")],
    output: p.Output,
    min_count: Annotated[int, Flag(min=1, metavar="N", help="Leave out rarer words.")] = 1,
    keep_repeats: Annotated[
        bool, p.flag("--keep-repeats", "Count every copy of a sentence.")
    ] = False,
    like: Annotated[
        str | None,
        Flag(metavar="FILE", help="Cut and spell words as this model or annotation does."),
    ] = None,
    force: p.Force = False,
    **options: Unpack[TextOptions],
) -> None:
    """Build a thesaurus from raw text."""
    from simtag.formats.files.outputs import check_output

    check_output(output, "thesaurus", [*text, like], force)
    thesaurus = simtag.Thesaurus.build(
        text, min_count=min_count, keep_repeats=keep_repeats, like=like, **options
    )
    thesaurus.save(output, force=force)
    log.info(
        "Wrote %s: %s words from %s tokens.",
        output,
        f"{len(thesaurus):,}",
        f"{thesaurus.info()['tokens']:,}",
    )


class _Listing(NamedTuple):
    """A table for the screen and, if `output` names one, for a file."""

    header: list[str]
    align: str
    rows: list[list[Any]]

    def show(self, record: Any, as_json: bool, output: str | None, force: bool) -> None:
        if output:
            from simtag.evaluation.tables import write_table

            write_table(output, self.header, self.rows, force)
        if as_json:
            printing.as_json(record)
        elif self.rows:
            scores = [
                name == "score" for name in self.header
            ]  # Two decimals would hide their order.
            rows = (
                [f"{x:.4f}" if fine else x for x, fine in zip(row, scores, strict=True)]
                for row in self.rows
            )
            printing.table(self.header, rows, self.align)


def _open(file: str, output: str | None, force: bool, model: str | None = None) -> simtag.Thesaurus:
    from simtag.evaluation.tables import check_table

    check_table(output, [file, model], force)
    return simtag.Thesaurus.load(file)


@contextmanager
def _looked_up(
    words: list[str], find: Callable[[str], list[Any]]
) -> Iterator[dict[str, list[Any]]]:
    """What there is for the known words. It fails on the others only after that was shown."""
    found, problems = {}, []
    with notices_once():
        for word in words:
            try:
                found[word] = find(word)
            except SimtagError as error:
                problems.append(str(error))
        problem = SimtagError(
            " ".join(x if x[-1] == "?" else x + "." for x in dict.fromkeys(problems))
        )
        if not found:
            raise problem
        yield found
    if problems:
        raise problem


def _records(found: dict[str, list[Any]]) -> dict[str, list[dict[str, Any]]]:
    return {key: [x._asdict() for x in rows] for key, rows in found.items()}


def similar(
    file: File,
    words: Words,
    n: Count = 10,
    model: Model = None,
    as_json: p.Json = False,
    output: printing.TableFile = None,
    force: p.Force = False,
    **options: Unpack[NeighbourOptions],
) -> None:
    """Show similar words, their scores and the contexts that they share."""
    thesaurus = _open(file, output, force, model)
    tagger, tagged = simtag.Tagger.load(model) if model else None, bool(model)
    header = [
        "word",
        "freq",
        "similar",
        "its freq",
        *["tag"] * tagged,
        "score",
        "shared",
        "contexts",
    ]
    with _looked_up(
        words, lambda word: thesaurus.similar(word, n, model=tagger, **options)
    ) as found:
        rows = [
            [
                word,
                thesaurus.frequency(word),
                x.word,
                x.frequency,
                *[x.tag] * tagged,
                x.score,
                x.shared,
                " | ".join(x.contexts),
            ]
            for word in found
            for x in found[word]
        ]
        _Listing(header, f"lrlr{'l' * tagged}rrl", rows).show(
            _records(found), as_json, output, force
        )


def compare(
    file: File,
    first: Word,
    second: Word,
    n: Count = 10,
    as_json: p.Json = False,
    output: printing.TableFile = None,
    force: p.Force = False,
) -> None:
    """Show the contexts that two words share, and those that only one has."""
    thesaurus = _open(file, output, force)
    with notices_once():
        score, *lists = thesaurus.compare(first, second, n)
        frequencies = thesaurus.frequency(first), thesaurus.frequency(second)
    rows: list[list[Any]] = [["frequency", None, *frequencies, None, None]]
    for title, some in zip(("shared", f"only {first}", f"only {second}"), lists, strict=True):
        rows += [[title, *x[:3], x.first_logdice or None, x.second_logdice or None] for x in some]
    contexts = _records(dict(zip(simtag.Contrast._fields[1:], lists, strict=True)))
    record = {"score": score, "frequencies": frequencies, **contexts}
    header = ["kind", "context", first, second, f"logDice {first}", f"logDice {second}"]
    _Listing(header, "llrrrr", rows).show(record, as_json, output, force)
    if not as_json:
        print(f"\nscore {score:.4f}")


def collocates(
    file: File,
    words: Words,
    n: Count = 10,
    min_count: Annotated[
        int, Flag(min=1, metavar="N", help="Leave out pairs seen less often.")
    ] = MIN_TOGETHER,
    as_json: p.Json = False,
    output: printing.TableFile = None,
    force: p.Force = False,
) -> None:
    """Show the words that most typically stand next to a word, by logDice."""
    thesaurus = _open(file, output, force)
    header = ["word", "freq", "collocate", "side", "logDice", "together", "its freq"]
    with _looked_up(
        words, lambda word: thesaurus.collocates(word, n, min_count=min_count)
    ) as found:
        rows = [[word, thesaurus.frequency(word), *x] for word in found for x in found[word]]
        _Listing(header, "lrllrrr", rows).show(_records(found), as_json, output, force)


def words(
    file: File,
    pattern: Annotated[
        str, p.path("[PATTERN]", "In quotation marks: * is any letters, ? is one, [ab] is a or b.")
    ] = "*",
    n: Annotated[int | None, Flag("-n", min=1, metavar="N", help="Only the commonest N.")] = None,
    regex: Annotated[bool, p.flag("--regex", "The pattern is a regular expression.")] = False,
    as_json: p.Json = False,
    output: printing.TableFile = None,
    force: p.Force = False,
) -> None:
    """List the words that match a pattern, with their frequencies."""
    found = _open(file, output, force).words(pattern, n, regex=regex)
    _Listing(["word", "freq"], "lr", list(map(list, found.items()))).show(
        found, as_json, output, force
    )
    if not found:
        log.warning("No whole word matches %r.", pattern)


def export(
    file: File,
    output: p.Output,
    n: Count = 20,
    frequencies: Annotated[bool, p.flag("--frequencies", "Add those of both words.")] = False,
    model: Model = None,
    force: p.Force = False,
    **options: Unpack[NeighbourOptions],
) -> None:
    """Write word, neighbour and score as .tsv, .csv or .xlsx, or vectors as .vec."""
    from simtag.formats.files.outputs import check_output

    check_output(output, "export", [file, model], force)
    thesaurus, tagger = simtag.Thesaurus.load(file), simtag.Tagger.load(model) if model else None
    done = thesaurus.export(
        output, n, frequencies=frequencies, model=tagger, force=force, **options
    )
    hint = "; --rare adds those with little evidence" * (
        done < len(thesaurus) and not options["rare"]
    )
    log.info("Wrote %s: %s of %s words%s.", output, f"{done:,}", f"{len(thesaurus):,}", hint)


COMMANDS = build, similar, compare, collocates, words, export
