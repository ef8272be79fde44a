"""How hot loops are compiled: cached on disk, and free of the interpreter lock."""

from collections.abc import Callable
from typing import Any, cast

import numba
import numpy as np
from numba.core.types import unliteral
from numpy.typing import NDArray

from logdice.caching import Cache

type Array = NDArray[Any]

_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_HELPER: dict[str, Any] = {
    **_OPTIONS,
    "_nrt": False,
    "no_cpython_wrapper": True,
    "forceinline": True,
}


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a loop that Python calls."""
    dispatcher = numba.njit(**_OPTIONS)(function)
    dispatcher._cache = Cache(function)
    return cast(Function, dispatcher)


def helper[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a step of other loops. It must not allocate: it runs without reference counting."""
    dispatcher = numba.njit(**_HELPER)(function)
    typed = dispatcher.get_call_template
    # Else it is compiled anew for each constant that it is called with, and again for variables.
    dispatcher.get_call_template = lambda given, named: typed(tuple(map(unliteral, given)), named)
    return cast(Function, dispatcher)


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
