"""simtag info."""

from dataclasses import replace
from functools import partial
from typing import Annotated, Any, Unpack

from simtag.cli import parameters as p
from simtag.cli import printing
from simtag.formats.options import ReadingOptions
from simtag.methods.options import TagColumnOption


class InfoOptions(TagColumnOption, ReadingOptions, total=False):
    pass


def _saved(file: str) -> dict[str, Any]:
    from simtag.raw.usage import Usage
    from simtag.system import archive
    from simtag.tagger.pipeline import Pipeline
    from simtag.text.strings import Strings

    def facts(kind: type[Pipeline | Usage], state: archive.State) -> dict[str, Any]:
        return kind.from_state(state).info() | {"format version": state["format_version"]}

    builders: dict[str, Any] = {
        "model": partial(facts, Pipeline),
        "thesaurus": partial(facts, Usage),
    }
    return archive.load(file, builders, Strings.lines)


def info(
    file: Annotated[str, p.path("FILE", "A model, a thesaurus or a corpus.")],
    as_json: p.Json = False,
    **options: Unpack[InfoOptions],
) -> None:
    """Describe a model, a thesaurus or a corpus."""
    from simtag.formats import corpus, inputs
    from simtag.formats.base import Reading
    from simtag.system.archive import is_archive

    if is_archive(file):
        facts = _saved(file)
    else:
        batch = inputs.read_whole(file, replace(Reading.of(options), tags_if_any=True))
        facts = (
            corpus.summary(corpus.with_tags(batch, options.get("tag_column"))) | batch.understood
        )
    if as_json:
        printing.as_json(facts)
    else:
        printing.table([], facts.items(), "ll")
