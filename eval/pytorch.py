"""The LSTM layers beside the same ones in PyTorch, on the same batches. Run it alone."""

import numpy as np
import torch

from eval import protocol, report, timing
from logdice.parallel import one_blas_thread, ordered_map
from simtag.learning.optimisers import Adam
from simtag.learning.recurrent import Recurrent
from simtag.methods.lstm import training as lstm_training
from simtag.methods.lstm.model import Network
from simtag.text.strings import offsets_of

TAGS, WORDS, BATCH_WORDS = 17, 100_000, 950
INPUTS, STATES = lstm_training.WIDTH + TAGS, lstm_training.STATES


def main() -> None:
    sentences = protocol.tagged(report.arguments(__doc__).corpora / "en-gum", "train", WORDS)
    sizes, rng = np.sort([len(sentence) for sentence in sentences]), np.random.default_rng(0)
    groups = np.split(sizes, np.flatnonzero(np.diff(np.cumsum(sizes) // BATCH_WORDS)) + 1)
    batches = [
        (g, rng.random((g.sum(), INPUTS), np.float32), rng.integers(0, TAGS, g.sum()))
        for g in groups
    ]
    network = Network(
        Recurrent.random(2, INPUTS, STATES, rng), np.zeros((2 * STATES + INPUTS, TAGS), "f4")
    )
    adam = Adam([*network.recurrent, network.output])

    def ours(train: bool) -> None:
        with one_blas_thread():
            if not train:  # Tagging gives each thread its own batches.
                list(
                    ordered_map(
                        lambda batch: network.forward(batch[1], offsets_of(batch[0]))[0], batches
                    )
                )
                return
            for lengths, inputs, labels in batches:
                mask = np.ones((len(inputs), 2 * STATES), np.float32)
                adam.step(
                    lstm_training.loss(network, inputs, offsets_of(lengths), labels, mask)[2], 0.001
                )

    lstm, top = (
        torch.nn.LSTM(INPUTS, STATES, bidirectional=True),
        torch.nn.Linear(2 * STATES + INPUTS, TAGS),
    )
    optimiser = torch.optim.Adam([*lstm.parameters(), *top.parameters()])
    packed = [
        (
            torch.nn.utils.rnn.pack_sequence(
                torch.tensor(x, requires_grad=False).split(n.tolist())[::-1]
            ),
            torch.tensor(y),
        )
        for n, x, y in batches
    ]

    def theirs(train: bool) -> None:
        with torch.set_grad_enabled(train):
            for inputs, labels in packed:
                inputs.data.requires_grad_(train)
                scores = top(torch.cat([lstm(inputs)[0].data, inputs.data], dim=1))
                if train:
                    optimiser.zero_grad()
                    torch.nn.functional.cross_entropy(scores, labels).backward()
                    optimiser.step()

    rows = []
    for job, train in (("One training pass", True), ("Tagging", False)):
        mine, other = (
            timing.call(lambda work=work, train=train: work(train)).seconds
            for work in (ours, theirs)
        )
        rows.append([job, f"{mine:.2f} s", f"{other:.2f} s", f"{other / mine:.1f}×"])
    report.publish(
        "speed.md", "pytorch", report.table(["100k words", "simtag", "PyTorch", "Ratio"], rows)
    )


if __name__ == "__main__":
    main()
