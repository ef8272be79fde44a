"""Arguments and options that several commands share."""

from typing import Annotated, Any

import typer
from typer import Argument, Option

from simtag.options import GROUPS, METHODS
from thesaurus.parallel import set_threads


def _option(*names: str, help: str, metavar: str | None = None, **more: Any) -> Any:
    return Option(*names, help=help, metavar=metavar, show_default=False, **more)


def path(metavar: str, help: str) -> Any:
    return Argument(metavar=metavar, help=help, show_default=False)


def flag(name: str, help: str) -> Any:
    return Option(name, help=help)


Annotations = Annotated[list[str], path("ANNOTATED...", "Files or folders of tagged words.")]
ModelFile = Annotated[str, path("MODEL", "A file made by train.")]
Gold = Annotated[str, path("GOLD", "Tagged words that training has not seen.")]
Text = Annotated[str, path("FILE", "Plain text, or a corpus tagged in part or not at all.")]

Output = Annotated[str, _option("-o", "--output", metavar="FILE", help="The file to write.")]
MaybeOutput = Annotated[
    str | None, _option("-o", "--output", metavar="FILE", help="The file to write.")
]
Json = Annotated[bool, flag("--json", "Print JSON.")]
Seed = Annotated[int, Option(min=0, metavar="N", help="The same seed gives the same result.")]
Threads = Annotated[
    int | None,
    _option(min=1, metavar="N", callback=set_threads, help="Cores to use; by default, all."),
]

From = Annotated[
    str | None,
    _option(
        "--from",
        metavar="FORMAT",
        help="text, conllu, tsv, csv, vertical, slash, jsonl or flextext.",
    ),
]
Encoding = Annotated[str, Option(metavar="NAME", help="Of files without a byte-order mark.")]
Columns = Annotated[
    str | None,
    _option(metavar="LIST", help="Where a table has what, as in word=2,tag=4 or tag=Class."),
]
TagColumn = Annotated[
    str | None, _option(metavar="upos|xpos", help="The CoNLL-U column with the tags.")
]
Tokenized = Annotated[
    bool, flag("--tokenized", "The text has a sentence a line, with spaces between tokens.")
]
Wrapped = Annotated[
    bool, flag("--wrapped", "The text's lines are hard-wrapped; a blank line ends a paragraph.")
]

Raw = Annotated[
    list[str] | None, _option(metavar="TEXT", help="Raw text in the language. Repeatable.")
]
ThesaurusFile = Annotated[
    str | None, _option(metavar="FILE", help="A thesaurus, in place of --raw.")
]
WordLists = Annotated[
    list[str] | None,
    _option(metavar="FILE", help="Words with their tags, and perhaps lemmas. Repeatable."),
]
Skip = Annotated[
    list[str] | None, _option(metavar="COLUMNS", help="Leave out any of lemma,feats,xpos,upos.")
]

METHOD_NAMES = ", ".join(METHODS)
Search = Annotated[
    str | None,
    _option(
        metavar="annoy|exact", help="How to find similar words. Only kernel defaults to annoy."
    ),
]
Vectors = Annotated[
    str | None,
    _option(metavar="SOURCE", help="More vectors: fasttext, skipgram, cbow, or a file of them."),
]
Without = Annotated[
    list[str] | None,
    _option(metavar="GROUPS", help=f"crf, lstm: leave out any of {', '.join(GROUPS)}."),
]
Left = Annotated[
    int | None, _option(metavar="N", help="crf: words of context before, 0 to 5. [default: 2]")
]
Right = Annotated[
    int | None, _option(metavar="N", help="crf: words of context after, 0 to 5. [default: 2]")
]
OneWay = Annotated[bool, flag("--one-way", "lstm: read left to right only.")]
Unstacked = Annotated[bool, flag("--unstacked", "lstm: do without the CRF.")]
Order = Annotated[int | None, _option(metavar="2|3", help="hmm: bigram or trigram. [default: 3]")]
Pattern = Annotated[str | None, _option(help="memory: features of known words. [default: ddfWaa]")]
UnknownPattern = Annotated[
    str | None, _option(help="memory: of unknown words. [default: chnppddFasss]")
]
Backward = Annotated[bool, flag("--backward", "memory: tag from right to left.")]
Nearest = Annotated[
    int | None, _option("--k", "-k", metavar="N", help="memory: distances that vote. [default: 1]")
]
Metric = Annotated[
    str | None, _option(metavar="overlap|jeffrey", help="memory: how values differ.")
]


def given(context: typer.Context, *but: str) -> dict[str, Any]:
    """The command's parameters as keyword arguments of the library, whose names they share."""
    left_out = {*but, "threads", "as_json", "output"}
    return {k: v for k, v in context.params.items() if k not in left_out and v is not None}
