"""Options that are declared once, for the Python API and the command line.

A group of options is a TypedDict whose fields are `Annotated[type, About(...)]`. A function takes
it as `**options: Unpack[Group]`, which mypy checks.
"""

import inspect
from collections.abc import Callable, Collection, Mapping
from difflib import get_close_matches
from functools import cache, wraps
from typing import Any, NamedTuple, TypeAliasType, cast, get_args

from simtag.system.errors import Option, SimtagError


class About(NamedTuple):
    """A default of False makes a flag, and one of () an option that may be repeated."""

    help: str
    metavar: str | None = None
    default: Any = None
    choices: Collection[Any] = ()
    flags: tuple[str, ...] | None = ()  # By default made from the name. None is for Python only.


@cache
def declared(group: type) -> dict[str, tuple[Any, About]]:
    """Each option's type and description."""
    return {name: get_args(hint)[:2] for name, hint in group.__annotations__.items()}


def only[Group: Mapping[str, Any]](group: type[Group], options: Mapping[str, Any]) -> Group:
    """The group's options: those given, and the defaults of the rest."""
    defaults = ((name, about.default) for name, (_, about) in declared(group).items())
    return cast(Group, {name: options.get(name, default) for name, default in defaults})


def changed(group: type, options: Mapping[str, Any]) -> dict[str, Any]:
    """Those of the group's options that differ from their defaults."""
    defaults = {name: about.default for name, (_, about) in declared(group).items()}
    return {k: options[k] for k in defaults if k in options and options[k] != defaults[k]}


def as_tuple(value: Any) -> tuple[str, ...]:
    """Names given as a list, as one string with commas, or as a list of such strings."""
    items = [value] if isinstance(value, str) else value or []
    return tuple(name.strip().lower() for item in items for name in item.split(",") if name.strip())


def check_choices(group: type, options: Mapping[str, Any]) -> None:
    for name, value in changed(group, options).items():
        choices = declared(group)[name][1].choices
        for item in value if isinstance(value, tuple) else [value]:
            # The type comes first: a range searches all its numbers for anything else.
            if isinstance(choices, range) and not (
                hasattr(item, "__index__") and int(item) in choices
            ):
                raise SimtagError(Option(name, item), f": use {choices[0]} to {choices[-1]}")
            if choices and not isinstance(choices, range) and item not in choices:
                raise SimtagError(
                    Option(name, item), f": use one of {', '.join(map(str, choices))}"
                )


def unpacked(function: Callable[..., Any]) -> tuple[list[inspect.Parameter], dict[str, Any]]:
    """A function's named parameters, and the options that its `**options` stands for."""
    named = list(inspect.signature(function).parameters.values())
    if not named or named[-1].kind != inspect.Parameter.VAR_KEYWORD:
        return named, {}
    return named[:-1], declared(get_args(named[-1].annotation)[0])


def spelled_out[Function: Callable[..., Any]](function: Function) -> Function:
    """Name each option in the function's signature and docstring, and refuse any other."""
    named, options = unpacked(function)
    options = {name: (_resolved(kind), about) for name, (kind, about) in options.items()}
    known = {*options, *(parameter.name for parameter in named)}

    @wraps(function)
    def checked(*arguments: Any, **keywords: Any) -> Any:
        for name in keywords.keys() - known:
            hint = "".join(f"; did you mean {x!r}?" for x in get_close_matches(name, known, 1))
            raise TypeError(
                f"{function.__name__}() got an unexpected keyword argument {name!r}{hint}"
            )
        return function(*arguments, **keywords)

    added = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=x.default, annotation=kind)
        for name, (kind, x) in options.items()
    ]
    signature = inspect.signature(function).replace(parameters=named + added)
    checked.__signature__ = signature  # type: ignore[attr-defined]
    checked.__annotations__ = {
        **{k: v for k, v in function.__annotations__.items() if k in known | {"return"}},
        **{name: kind for name, (kind, _) in options.items()},
    }
    lines = "".join(
        f"\n    {name}: {_in_python(about.help)}" for name, (_, about) in options.items()
    )
    start, heading, end = (inspect.getdoc(function) or "").partition("\n\nReturns:")
    checked.__doc__ = start + f"\n\nKeyword Args:{lines}" * bool(lines) + heading + end
    return cast(Function, checked)


def _resolved(hint: Any) -> Any:
    """Groups hide the public classes in aliases, so that the command line need not import them."""
    return hint.__value__ if isinstance(hint, TypeAliasType) else hint


def _in_python(help: str) -> str:
    """A help text without what only the command line understands."""
    help = help.replace("{readable}", "the formats of docs/formats.md; by default, detected")
    return help.replace("Repeatable.", "One, or a list.")
