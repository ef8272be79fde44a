"""A command's --help: an example, and then its options in groups, the everyday ones first."""

import click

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


class GroupedHelp(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        # The formats are looked up only now, so that `simtag --help` does not wait for numba.
        from simtag.formats.registry import READABLE, WRITABLE

        if self.name in _EXAMPLES:
            with formatter.section("Example"):
                formatter.write_text(f"simtag {self.name} {_EXAMPLES[self.name]}")
        options = [x for x in self.get_params(ctx) if isinstance(x, click.Option)]
        groups: dict[str, list[tuple[str, str]]] = {title: [] for title in (_EVERYDAY, *_GROUPS)}
        for option in options:
            if record := option.get_help_record(ctx):
                text = record[1].replace("{readable}", READABLE).replace("{writable}", WRITABLE)
                title = _group_of(option) if len(options) > _FEW_OPTIONS else _EVERYDAY
                groups[title].append((record[0], text))
        for title, rows in groups.items():
            if rows:
                with formatter.section(title):
                    formatter.write_dl(rows)


def _group_of(option: click.Option) -> str:
    return next((title for title, names in _GROUPS.items() if option.name in names), _EVERYDAY)
