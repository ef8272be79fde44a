"""Arguments and options that several commands share."""

import inspect
from collections.abc import Callable
from contextlib import nullcontext
from typing import Annotated, Any

import typer
from typer import Argument, Option

from logdice.parallel import set_threads
from simtag.cli.help import GroupedHelp
from simtag.cli.warming import compiling_ahead
from simtag.system import errors, keywords
from simtag.system.keywords import About

_LARGEST = 2**32 - 1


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
Force = Annotated[bool, flag("--force", "Just replace the output file, whatever it holds.")]
Threads = Annotated[
    int | None,
    _option(
        min=1, max=1024, metavar="N", callback=set_threads, help="Cores to use; by default, all."
    ),
]


def _parameter(name: str, about: About) -> inspect.Parameter:
    value_type: Any = int if isinstance(about.choices, range) else str
    if about.default is False or about.default == ():
        value_type = bool if about.default is False else list[str]
    default = None if about.default == () else about.default
    option = Option(
        *about.flags or [errors.flag(name)],
        help=about.help,
        metavar=about.metavar,
        show_default=bool(default),
    )
    annotation: Any = Annotated[value_type | None if default is None else value_type, option]
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation
    )


def register(app: typer.Typer, *commands: Callable[..., None]) -> None:
    """Each command gets --threads, and an option for each that its `**options` stands for."""
    for command in commands:
        app.command(command.__name__, cls=GroupedHelp)(_with_options(command))


def _with_options(command: Callable[..., None]) -> Callable[..., None]:
    named, options = keywords.unpacked(command)

    def run(threads: int | None, **given: Any) -> None:
        for name, value in given.items():
            if isinstance(value, int) and abs(value) > _LARGEST:
                raise typer.BadParameter(f"{value} is too large", param_hint=name)
        with compiling_ahead() if "lexicon" in options else nullcontext():  # These commands train.
            command(**{k: v for k, v in given.items() if v is not None or k not in options})

    added = [
        _parameter(name, about) for name, (_, about) in options.items() if about.flags is not None
    ]
    threads = inspect.Parameter(
        "threads", inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Threads
    )
    run.__signature__ = inspect.Signature([*named, *added, threads])  # type: ignore[attr-defined]
    run.__doc__, run.__annotations__ = command.__doc__, {}
    return run
