"""A command's --help: an example, and then its options in groups, the everyday ones first."""

from typing import Any

from typer.core import TyperCommand

from simtag.evaluation.options import PlotOptions
from simtag.formats.options import TextOptions
from simtag.methods.options import MethodOptions
from simtag.system.keywords import declared

_EVERYDAY = "Options"
_GROUPS = {
    "The plot": [*declared(PlotOptions)],
    "How files are read": [*declared(TextOptions), "tag_column", "basic_tokens"],
    "Seldom needed": [*declared(MethodOptions), "method", "force", "threads", "help"],
}
_EXAMPLES = {
    "train": "tagged.eaf --raw texts/ -o my.model",
    "tag": "my.model story.txt -o story.xlsx",
    "convert": "texts/ -o corpus.conllu",
    "eval": "my.model checked.conllu",
    "curve": "tagged.eaf --raw texts/ --plot curve.png",
    "suggest": "texts/ --annotated tagged.eaf -o next.xlsx",
    "check": "tagged.eaf --raw texts/",
}
_FEW_OPTIONS = 8  # These need no groups.


class GroupedHelp(TyperCommand):
    def format_options(self, ctx: Any, formatter: Any) -> None:
        # The formats are looked up only now, so that `simtag --help` does not wait for numba.
        from simtag.formats.registry import READABLE, WRITABLE

        if self.name in _EXAMPLES:
            with formatter.section("Example"):
                formatter.write_text(f"simtag {self.name} {_EXAMPLES[self.name]}")
        groups: dict[str, list[tuple[str, str]]] = {
            x: [] for x in ("Arguments", _EVERYDAY, *_GROUPS)
        }
        parameters = self.get_params(ctx)
        for parameter in parameters:
            if record := parameter.get_help_record(ctx):
                names = record[0].partition(" <")[0]  # Less its type in Python.
                text = record[1].replace("{readable}", READABLE).replace("{writable}", WRITABLE)
                groups[_group_of(parameter, len(parameters))].append((names, text))
        for title, rows in groups.items():
            if rows:
                with formatter.section(title):
                    formatter.write_dl(rows)


def _group_of(parameter: Any, count: int) -> str:
    if parameter.param_type_name == "argument":
        return "Arguments"
    titles = (title for title, names in _GROUPS.items() if parameter.name in names)
    return next(titles, _EVERYDAY) if count > _FEW_OPTIONS else _EVERYDAY
