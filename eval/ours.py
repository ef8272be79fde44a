"""simtag on the shared protocol. Figures are kept until the source changes."""

import hashlib
import multiprocessing
from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import simtag
from eval import protocol
from simtag import Tagger, Thesaurus

ONLY_TAGS = ("lemma", "feats", "xpos", "upos")


@cache
def version() -> str:
    sources = sorted(
        p for name in ("simtag", "thesaurus") for p in (protocol.ROOT / name).rglob("*.py")
    )
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:8]


def thesaurus_file(folder: Path) -> Path:
    path = protocol.cache_path(f"{version()}-{folder.name}.thesaurus")
    if not path.exists():
        Thesaurus.build(folder / "raw.txt.xz").save(path)
    return path


@lru_cache(maxsize=1)
def thesaurus(folder: Path) -> Thesaurus:
    return Thesaurus.load(thesaurus_file(folder))


def training_file(folder: Path, size: int | None) -> Path:
    path = protocol.cache_path(f"{folder.name}-{size or 'all'}.conllu")
    if not path.exists():
        draft = path.with_suffix(f".{multiprocessing.current_process().pid}")
        draft.write_text(protocol.conllu_text(folder, "train", size))
        draft.replace(path)
    return path


def train(folder: Path, size: int | None, **options: Any) -> Tagger:
    raw = [folder / "raw.txt.xz"] if "vectors" in options else []
    options = {"skip": ONLY_TAGS, "thesaurus": thesaurus(folder), "raw": raw, **options}
    return Tagger.train(training_file(folder, size), **options)


def scores(folder: Path, size: int | None, **options: Any) -> dict[str, Any]:
    """The report of `simtag eval` on the test set."""
    name = "-".join(
        [version(), folder.name, str(size), *(f"{k}={v}" for k, v in sorted(options.items()))]
    )
    return protocol.remembered(
        name, lambda: simtag.evaluate(train(folder, size, **options), folder / "test.conllu.gz")
    )


def accuracy(folder: Path, size: int | None, **options: Any) -> float:
    return scores(folder, size, **options)["accuracy"]


def on_all_cores(jobs: Iterable[Callable[[], Any]]) -> list[Any]:
    """Run partial functions in processes of one thread each."""
    with multiprocessing.Pool(initializer=simtag.set_threads, initargs=(1,)) as pool:
        return [result.get() for result in [pool.apply_async(job) for job in jobs]]
