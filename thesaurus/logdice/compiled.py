"""How hot loops are compiled: cached on disk, and free of the interpreter lock."""

import logging
from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar, cast

import numba
import numpy as np
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.runtime.nrt import rtsys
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


class _QuickCache(FunctionCache):
    """Loads compiled code without first importing the whole compiler, and scipy.linalg with it.

    That shortens every start. Our loops use only arrays, so they need only numba's allocator.
    """

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)  # type: ignore[no-untyped-call]


class _FirstRunNotice(event.Listener):
    said = False

    def on_start(self, event: event.Event) -> None:
        if not self.said:
            self.said = True
            logging.getLogger("logdice").info("Compiling for this computer; later runs are quick.")

    def on_end(self, event: event.Event) -> None:
        pass


event.register("numba:compile", _FirstRunNotice())  # type: ignore[no-untyped-call]


def kernel(function: Function) -> Function:
    """Compile a loop that Python calls."""
    dispatcher = numba.njit(**_OPTIONS)(function)
    dispatcher._cache = _QuickCache(function)  # type: ignore[no-untyped-call]
    return cast(Function, dispatcher)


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
