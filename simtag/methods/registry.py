"""Each method by its saved name. Only the code that a job needs is imported."""

from pkgutil import resolve_name

from simtag.methods.interface import Method, Training

_HOMES = {
    "crf": ("crf.model:Crf", "crf.training:train"),
    "lstm": ("lstm.model:Lstm", "lstm.training:train"),
    "kernel": ("kernel:Kernel", "kernel:Kernel.train"),
    "hmm": ("hmm:Hmm", "hmm:Hmm.train"),
    "memory": ("memory.model:Memory", "memory.model:Memory.train"),
    "frequent": ("frequent:Frequent", "frequent:Frequent.train"),
}


def method_class(name: str) -> type[Method]:
    return resolve_name(f"simtag.methods.{_HOMES[name][0]}")


def train_method(name: str, training: Training) -> Method:
    return resolve_name(f"simtag.methods.{_HOMES[name][1]}")(training)
