"""Making a command of a function, whose parameters are `Annotated` with an Option or an Argument.

typer does the same, but takes a fifth of a short command's time to start.
"""

import inspect
from collections.abc import Callable
from contextlib import nullcontext
from typing import Any, NamedTuple, get_args, get_origin

import click

from logdice.parallel import set_threads
from simtag.cli.help import GroupedHelp
from simtag.cli.warming import compiling_ahead
from simtag.system import errors, keywords
from simtag.system.keywords import About

_LARGEST = 2**32 - 1


class Argument(NamedTuple):
    metavar: str
    help: str


class Flag:
    """Without `flags`, it has the name of its parameter."""

    def __init__(
        self,
        *flags: str,
        help: str,
        metavar: str | None = None,
        min: int = -_LARGEST,
        max: int = _LARGEST,
    ) -> None:
        self.flags, self.help, self.metavar, self.range = flags, help, metavar, range(min, max + 1)

    def check(self, context: click.Context, parameter: click.Parameter, value: Any) -> Any:
        if type(value) is int and value not in self.range:
            raise click.BadParameter(f"use {self.range[0]} to {self.range[-1]}")
        return value

    def parameter(self, name: str, value_type: Any, default: Any) -> click.Option:
        """`default` is `inspect.Parameter.empty` for an option that must be given."""
        required = default is inspect.Parameter.empty
        flags = self.flags or [errors.flag(name)]
        if default is True:
            flags = [f"{flags[0]}/--no-{flags[0][2:]}"]
        details: dict[str, Any] = {"required": True} if required else {"default": default}
        return click.Option(
            [*flags, name],
            type=value_type if value_type in (int, bool) else str,
            is_flag=value_type is bool or None,
            multiple=get_origin(value_type) is list,
            help=self.help,
            metavar=self.metavar,
            show_default=not required and bool(default),
            callback=self.check,
            **details,
        )


def _named(parameter: inspect.Parameter) -> click.Parameter:
    value_type, about = get_args(parameter.annotation)
    if type(None) in get_args(value_type):
        value_type = get_args(value_type)[0]
    if isinstance(about, Flag):
        return about.parameter(parameter.name, value_type, parameter.default)
    return click.Argument(
        [parameter.name],
        required=parameter.default is inspect.Parameter.empty,
        nargs=-1 if get_origin(value_type) is list else 1,
        metavar=about.metavar,
        help=about.help,
    )


def _declared(name: str, about: About) -> click.Parameter:
    """One of those that a function's `**options` stands for."""
    option = Flag(*about.flags or (), help=about.help, metavar=about.metavar)
    if about.default == ():
        return option.parameter(name, list[str], None)
    whole = isinstance(about.choices, range)
    return option.parameter(
        name, bool if about.default is False else int if whole else str, about.default
    )


def command(function: Callable[..., None]) -> click.Command:
    named, options = keywords.unpacked(function)

    def run(threads: int | None, **given: Any) -> None:
        set_threads(threads)
        given = {k: list(x) or None if isinstance(x, tuple) else x for k, x in given.items()}
        given = {k: x for k, x in given.items() if x is not None or k not in options}
        trains = "lexicon" in options
        try:
            with compiling_ahead() if trains else nullcontext():
                function(**given)
        except KeyboardInterrupt:
            raise click.Abort from None  # Else click would print an empty line.

    threads = Flag(min=1, max=1024, metavar="N", help="Cores to use; by default, all.")
    parameters = [
        *map(_named, named),
        *(
            _declared(name, about)
            for name, (_, about) in options.items()
            if about.flags is not None
        ),
        threads.parameter("threads", int, None),
    ]
    text = inspect.getdoc(function) or ""
    summary = text.partition("\n")[0]
    return GroupedHelp(function.__name__, None, run, parameters, text, short_help=summary)


def group(name: str, help: str, *members: Callable[..., None] | click.Group) -> click.Group:
    commands = [x if isinstance(x, click.Group) else command(x) for x in members]
    settings = {"help_option_names": ["-h", "--help"], "max_content_width": 100}
    return _InOrder(name, commands, help=help, context_settings=settings)


class _InOrder(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)
