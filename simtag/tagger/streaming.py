"""Files to files: one thread reads, several add the columns, and one writes as soon as it can."""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, groupby
from typing import NamedTuple

from logdice.parallel import ordered_map
from simtag.features.cache import HUGE_BATCH
from simtag.formats import inputs, registry
from simtag.formats.columns import EXTRAS, GLOSS, GLOSSING, STEMS, Columns, within_choices
from simtag.formats.files import authorship, destinations, folders
from simtag.formats.files.authorship import Fingerprint, Output
from simtag.formats.files.outputs import replacing
from simtag.formats.format import Format
from simtag.formats.inputs import FileJob, Opened
from simtag.formats.outlines import in_document
from simtag.formats.reading import Reading, Writing
from simtag.formats.summaries import TaggingSummary
from simtag.system import progress
from simtag.system.errors import Option, SimtagError, log, notices_once
from simtag.system.paths import PathLike, Paths, listed
from simtag.system.replacing import refuse_overwrite
from simtag.text.batch import Batch


class Part(NamedTuple):
    number: int  # Of its input, or of the first of them.
    batch: Batch
    columns: Columns


class Route(NamedTuple):
    """An input's format, and that of its output."""

    own: Format
    written: Format
    piped: Fingerprint | None


def _held(route: Route, batch: Batch, columns: Columns) -> Columns:
    """A model's columns, less the glosses where the output has no place for them."""
    format = route.written
    if not format.texts:
        columns = {name: cells for name, cells in columns.items() if name != STEMS}
    if GLOSS not in columns or format.can_hold(GLOSS):
        return columns
    if "tag" not in columns:
        problem = (
            f"{format.name} cannot hold glosses, and the model has no tags; give another with "
        )
        raise SimtagError(problem, Option("to"))
    log.warning("Glosses are left out, since %s cannot hold them.", format.name)
    return {k: cells for k, cells in columns.items() if k not in GLOSSING and "gloss" not in k}


@dataclass
class Stream:
    # Gives a batch's new columns. It is told whether to keep the values that the batch has.
    annotate: Callable[[Batch, bool], Columns]
    reading: Reading
    writing: Writing
    to: str | None
    force: bool
    # Chooses which columns are written, in the thread that writes.
    select: Callable[[Route, Batch, Columns], Columns] = _held
    _routes: list[Route] = field(default_factory=list)  # Of the inputs opened so far.
    _summary: TaggingSummary = field(default_factory=TaggingSummary)

    def run(self, files: Paths, output: PathLike | None) -> int:
        """Returns the number of words."""
        given = listed(files)
        self._paths = folders.gather(given, self.reading, output)
        if not self._paths:
            return 0
        self._names = destinations.relative_names(given, self._paths)
        self._apart, self._output = destinations.names_folder(output), output
        self.writing = replace(self.writing, several=len(self._paths) > 1 and not self._apart)
        named = "the input" if given == ["-"] else ", ".join(given[:3])
        with notices_once():
            if self._apart:
                self._write_each(output or "")
            else:
                refuse_overwrite(output, self._paths)
                self._write_one(output, named)
        if not self._summary.words:
            log.warning("%s: holds no words%s.", named, " to tag" * self.writing.guessed)
        elif self.writing.guessed:
            log.info("%s: tagged %s", named, self._summary)
        return self._summary.words

    def _write_one(self, output: PathLike | None, named: str) -> None:
        opened = map(self._open, range(len(self._paths)))
        first = next(opened)
        with (
            self._writer(output, range(len(self._paths))) as write,
            self._parts(chain([first], opened)) as parts,
        ):
            write(parts)
            if not self._summary.words and output not in (None, "-"):
                raise SimtagError("holds no words, so nothing was written; check it", file=named)

    def _write_each(self, output: PathLike) -> None:
        folder = destinations.Folder(output, self._paths)
        with self._parts(map(self._open, range(len(self._paths)))) as parts:
            for number, own_parts in groupby(parts, lambda part: part.number):
                path = folder.place(self._names[number], *self._routes[number][:2])
                with self._writer(path, range(number, number + 1), kept=folder.kept) as write:
                    write(own_parts)
        folder.report()

    @contextmanager
    def _writer(
        self, path: PathLike | None, numbers: range, **options: Callable[[str, str], None]
    ) -> Iterator[Callable[[Iterable[Part]], None]]:
        """A function that writes the parts of these inputs to one output."""
        format, names = self._routes[numbers[0]].written, dict[str, None]()
        copied = False

        def result(part: Part) -> tuple[Batch, Columns]:
            nonlocal copied
            columns = self.select(self._routes[part.number], part.batch, part.columns)
            copied |= part.batch.copy is not None
            names.update(dict.fromkeys(columns))
            return part.batch, columns

        def write(parts: Iterable[Part]) -> None:
            assert format.write
            format.write(map(result, parts), stream, self.writing)

        def described() -> Output:
            holds = self._holds(numbers, copied)
            mixed = holds in (authorship.GUESSES_AND_LABELS, authorship.CONVERTED)
            return Output(holds, [name for name in names if name in EXTRAS or not mixed])

        sources = [self._paths[number] for number in numbers]
        with replacing(path, format.name, self.force, described, sources, **options) as stream:
            yield write

    def _holds(self, numbers: range, copied: bool) -> str:
        routes = [self._routes[number] for number in numbers]
        if self.writing.guessed:
            if self.writing.keep or any(route.own.texts for route in routes):
                return authorship.GUESSES_AND_LABELS
            return authorship.GUESSES_IN_COPY if copied else authorship.GUESSES
        held = {  # Guesses stay guesses when they are converted, unless their reader drops them.
            authorship.held_by(route.piped)
            if route.piped
            else authorship.holds(self._paths[number])
            for number, route in zip(numbers, routes, strict=True)
            if not route.own.texts or self.reading.tiers or self.reading.markers
        }
        if not held.intersection(authorship.GUESSED):
            return authorship.CONVERTED
        return str(held.pop()) if len(held) == 1 else authorship.GUESSES_AND_LABELS

    def _open(self, number: int) -> Opened:
        path = self._paths[number]
        source = self.reading.open(path, live=True)
        own = registry.format_of(source, self.reading)
        if self._apart:
            written = destinations.output_format([path], own, None, self.to)
        elif self._routes:
            written = self._routes[0].written
        else:  # A workbook cannot be shown, so it goes to standard output only if asked for.
            shown = own.name == "xlsx" and self._output in (None, "-")
            to = self.to or ("tsv" if shown else None)
            written = destinations.output_format(self._paths, own, self._output, to)
        piped = None if self.writing.guessed else authorship.piped_fingerprint(source)
        self._routes.append(Route(own, written, piped))
        writing = replace(self.writing, format=written.name, document=self._names[number])
        reading = replace(self.reading, output=writing) if written.copies(own) else self.reading
        opened = inputs.opened(source, own, reading)
        jobs = opened.jobs
        if opened.size is not None and self._apart:  # An empty file has its output too.
            jobs = iter(list(jobs) or [partial(Batch.of, [])])
        return opened._replace(jobs=in_document(jobs, self._names[number], self.writing.several))

    @contextmanager
    def _parts(self, opened: Iterable[Opened]) -> Iterator[Iterator[Part]]:
        def counted(part: Part) -> Part:
            self._summary.add(part.batch, part.columns)
            advance(len(part.batch))
            return part

        results = ordered_map(partial(self._work, threading.Lock()), inputs.bundles(opened))
        task = "Tagging" if self.writing.guessed else "Converting"
        with progress.bar(task, "words") as advance, closing(results):
            yield map(counted, chain.from_iterable(results))

    def _work(self, alone: threading.Lock, bundle: list[FileJob]) -> list[Part]:
        """Small files are annotated together, and stay together where the output allows."""
        parts = []
        parsed = [(own.number, own.job()) for own in bundle]
        alike = groupby(parsed, lambda x: (self._routes[x[0]].own.name, inputs.likeness(x[1])))
        for _, group in alike:
            numbers, batches = zip(*group, strict=True)
            together = len(batches) == 1 or (not self._apart and all(map(inputs.can_join, batches)))
            whole = inputs.joined(batches) if together else Batch.chain(batches)
            keeps = self.writing.keep or bool(self._routes[numbers[0]].own.texts)
            with alone if len(whole) > HUGE_BATCH else nullcontext():  # To bound memory.
                columns = self.annotate(whole, keeps)
            columns = within_choices(whole, columns) if keeps else columns
            start = 0
            for number, batch in zip(numbers, [whole] if together else batches, strict=False):
                own = {name: cells[start : start + len(batch)] for name, cells in columns.items()}
                parts.append(Part(number, batch, own))
                start += len(batch)
        return parts
