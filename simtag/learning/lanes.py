"""Adding one short row to another, eight numbers at a time.

The compiler vectorises only loops much longer than a tagset, so this spells the step out.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from logdice.compiled import Array, helper

_LANES = 8


@intrinsic
def _add_lanes(_: Any, target: Any, at: Any, source: Any, start: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        vector = ir.VectorType(ir.FloatType(), _LANES)
        pointers = []
        for i in (0, 2):
            array = context.make_array(signature.args[i])(context, builder, arguments[i])
            element = builder.gep(array.data, [arguments[i + 1]])
            pointers.append(builder.bitcast(element, vector.as_pointer()))
        addends = [builder.load(pointer, typ=vector, align=4) for pointer in pointers]
        builder.store(builder.fadd(*addends), pointers[0], align=4)

    if all(array.dtype == types.float32 and array.layout == "C" for array in (target, source)):
        return types.void(target, types.int64, source, types.int64), generate
    return None


@helper
def add_row(target: Array, at: int, source: Array, start: int, count: int) -> None:
    """target[at:][:count] += source[start:][:count], for flat float32 arrays."""
    whole = count - count % _LANES
    for i in range(0, whole, _LANES):
        _add_lanes(target, at + i, source, start + i)  # type: ignore[call-arg]
    for i in range(whole, count):
        target[np.uint64(at + i)] += source[np.uint64(start + i)]
