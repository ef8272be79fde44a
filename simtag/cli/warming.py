"""On the first run, a second process compiles the last steps of training.

Meanwhile the first compiles those that read and count the text. They meet in the cache on disk.
"""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from logdice import parallel


@contextmanager
def compiling_ahead() -> Iterator[None]:
    from logdice.caching import is_first_run

    if parallel.threads() == 1 or not is_first_run():
        yield
        return
    quiet = subprocess.DEVNULL
    command = [sys.executable, "-P", "-m", __name__]  # -P: the user's folder is not on the path.
    with subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet) as process:
        try:
            yield
        finally:
            process.kill()


def _train_on_nothing() -> None:
    """With made-up vectors, so that nothing is counted or cut."""
    import numpy as np

    from logdice.counts import Pairs
    from simtag.methods.model import Model
    from simtag.methods.options import complete
    from simtag.raw.counting import Counts
    from simtag.raw.evidence import Evidence, RawText
    from simtag.raw.space import Space
    from simtag.raw.usage import Usage
    from simtag.tagger.training import prepare
    from simtag.text.batch import Batch
    from simtag.text.tokenizer import Tokenizer

    corpus, tokenizer = Batch.of([["a", "b"]], tag=["A", "B"]), Tokenizer()
    keys, tallies, vectors = (
        corpus.words.hashes(),
        np.ones((2, 3), np.int32),
        np.eye(2, dtype=np.int8),
    )
    space = Space(keys, keys.astype(np.int32), tallies, vectors, [], keys, vectors, [1.0, 1.0])
    counts = Counts(corpus.words, tallies, Pairs(keys[:0], keys[:0]))
    usage = Usage(counts, tokenizer.spelling, {"tokens": 3, "like": ""}, space)
    evidence = Evidence(RawText(given=usage), corpus, tokenizer=tokenizer)
    training = prepare(corpus, Batch.of([]), ["A", "B"], evidence, complete({}))
    Model.train(training).predict(corpus.words, corpus.offsets)


if __name__ == "__main__":
    import gc

    gc.disable()
    _train_on_nothing()
