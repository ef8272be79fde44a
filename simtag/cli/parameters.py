"""Arguments and options that several commands share."""

from typing import Annotated

from simtag.cli.commands import Argument, Flag


def path(metavar: str, help: str) -> Argument:
    return Argument(metavar, help)


def flag(name: str, help: str) -> Flag:
    return Flag(name, help=help)


Annotations = Annotated[list[str], path("ANNOTATED...", "Files or folders of tagged words.")]
ModelFile = Annotated[str, path("MODEL", "A file made by train.")]
Gold = Annotated[str, path("GOLD", "Tagged words that training has not seen.")]
Text = Annotated[str, path("FILE", "Plain text, or a corpus tagged in part or not at all.")]

Output = Annotated[str, Flag("-o", "--output", metavar="FILE", help="The file to write.")]
MaybeOutput = Annotated[
    str | None, Flag("-o", "--output", metavar="FILE", help="The file to write.")
]
Json = Annotated[bool, flag("--json", "Print JSON.")]
Force = Annotated[bool, flag("--force", "Just replace the output file, whatever it holds.")]
