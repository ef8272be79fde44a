"""How hot loops are compiled: cached on disk, and free of the interpreter lock."""

import logging
import sys
from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar, cast

import numba
import numpy as np
from numba.core import event
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_HELPER: dict[str, Any] = {
    **_OPTIONS,
    "_nrt": False,
    "no_cpython_wrapper": True,
    "forceinline": True,
}

# Numba's array functions import scipy.linalg just to see if it is there. That is a fifth of a cold
# start, for nothing but a faster compiled np.correlate, so they are loaded with it out of sight.
_BLAS = "scipy.linalg.cython_blas"
if _BLAS not in sys.modules:
    sys.modules[_BLAS] = None  # type: ignore[assignment]
    try:
        import numba.np.arraymath
    finally:
        del sys.modules[_BLAS]


class _FirstRunNotice(event.Listener):
    said = False

    def on_start(self, event: event.Event) -> None:
        if not self.said:
            self.said = True
            logging.getLogger("thesaurus").info(
                "Compiling for this computer; later runs are quick."
            )

    def on_end(self, event: event.Event) -> None:
        pass


event.register("numba:compile", _FirstRunNotice())  # type: ignore[no-untyped-call]


def kernel(function: Function) -> Function:
    """Compile a loop that Python calls."""
    return cast(Function, numba.njit(cache=True, **_OPTIONS)(function))


def helper(function: Function) -> Function:
    """Compile a step of other loops. It must not allocate: it runs without reference counting."""
    return cast(Function, numba.njit(**_HELPER)(function))


@numba.njit(fastmath={"reassoc", "contract"}, **_HELPER)  # type: ignore[untyped-decorator]
def dot(a: Array, b: Array) -> np.float32:
    """The only arithmetic that may be reordered, which lets it vectorise.

    In a loop that stores, the rounding would then depend on where in memory the arrays lie, and
    the same seed would not always give the same model.
    """
    total = np.float32(0)
    for i in range(len(a)):
        total += a[i] * b[i]
    return total
