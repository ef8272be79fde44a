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
def _add_lanes(_: Any, target: Any, at: Any, source: Any, start: Any, factor: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        vector = ir.VectorType(ir.FloatType(), _LANES)
        pointers, values = [], []
        for i in (0, 2):
            array = context.make_array(signature.args[i])(context, builder, arguments[i])
            element = builder.gep(array.data, [arguments[i + 1]])
            own = ir.VectorType(context.get_data_type(signature.args[i].dtype), _LANES)
            pointers.append(builder.bitcast(element, own.as_pointer()))
            value = builder.load(pointers[-1], typ=own, align=1)
            values.append(value if own == vector else builder.sitofp(value, vector))
        total, added = values
        factors = ir.Constant(vector, ir.Undefined)
        for lane in range(_LANES):
            factors = builder.insert_element(factors, arguments[4], ir.IntType(32)(lane))
        builder.store(builder.fadd(total, builder.fmul(added, factors)), pointers[0], align=4)

    if target.dtype == types.float32 and target.layout == source.layout == "C":
        return types.void(target, types.int64, source, types.int64, types.float32), generate
    return None


@helper
def add_scaled(target: Array, at: int, source: Array, start: int, count: int, factor: Any) -> None:
    """target[at:][:count] += factor * source[start:][:count], for a flat float32 target."""
    whole = count - count % _LANES
    for i in range(0, whole, _LANES):
        _add_lanes(target, at + i, source, start + i, factor)  # type: ignore[call-arg]
    for i in range(whole, count):
        target[np.uint64(at + i)] += factor * source[np.uint64(start + i)]


@helper
def add_row(target: Array, at: int, source: Array, start: int, count: int) -> None:
    add_scaled(target, at, source, start, count, np.float32(1))
