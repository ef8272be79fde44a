"""Arithmetic on sixteen numbers at a time, for compiled loops.

The compiler vectorises only loops much longer than a tagset, so these spell the steps out. It
then maps them to whatever the processor has. Arrays are read as if flat, and nothing is checked.
"""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from logdice.compiled import Array, helper

SIMD_WIDTH = 16
_VECTOR, _INT = ir.VectorType(ir.FloatType(), SIMD_WIDTH), ir.IntType(32)
_COUNTS = ir.VectorType(_INT, SIMD_WIDTH)


class _Floats(types.Type):
    pass


_FLOATS = _Floats("Floats")
register_model(_Floats)(partial(models.PrimitiveModel, be_type=_VECTOR))


def _operator(symbol: Callable[..., Any], instruction: str) -> None:
    type_callable(symbol)(lambda _: lambda a, b: _FLOATS if a == b == _FLOATS else None)
    lower_builtin(symbol, _Floats, _Floats)(  # type: ignore[no-untyped-call]
        lambda _, builder, __, values: getattr(builder, instruction)(*values)
    )


_operator(operator.add, "fadd")
_operator(operator.mul, "fmul")


def _address(context: Any, builder: Any, signature: Any, values: Any) -> tuple[Any, Any]:
    """Of the floats at an array's index, and their type."""
    array = context.make_array(signature.args[0])(context, builder, values[0])
    vector = ir.VectorType(context.get_data_type(signature.args[0].dtype), SIMD_WIDTH)
    return builder.bitcast(builder.gep(array.data, [values[1]]), vector.as_pointer()), vector


def _masked(builder: Any, name: str, vector: Any, result: Any, count: Any, *values: Any) -> Any:
    """Call LLVM's load or store of the first `count` floats. The mask stands in for `None`."""
    limit = builder.insert_element(_COUNTS(ir.Undefined), builder.trunc(count, _INT), _INT(0))
    mask = builder.icmp_signed(
        "<", _COUNTS(list(range(SIMD_WIDTH))), _shuffled(builder, limit, [0] * SIMD_WIDTH)
    )
    arguments = [mask if value is None else value for value in values]
    element = "f32" if vector == _VECTOR else str(vector.element)
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    function = cgutils.get_or_insert_function(
        builder.module, kind, f"llvm.masked.{name}.v{SIMD_WIDTH}{element}.p0"
    )  # type: ignore[no-untyped-call]
    return builder.call(function, arguments)


def _load(_: Any, array: Any, at: Any, count: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address, vector = _address(context, builder, signature, values)
        loaded = _masked(
            builder, "load", vector, vector, values[2], address, _INT(1), None, vector(None)
        )
        return loaded if vector == _VECTOR else builder.sitofp(loaded, _VECTOR)

    return (_FLOATS(array, types.int64, types.int64), generate) if array.layout == "C" else None


def _store(_: Any, array: Any, at: Any, count: Any, floats: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = _address(context, builder, signature, values)[0]
        _masked(
            builder, "store", _VECTOR, ir.VoidType(), values[2], values[3], address, _INT(1), None
        )

    usable = array.layout == "C" and array.dtype == types.float32
    return (types.void(array, types.int64, types.int64, floats), generate) if usable else None


def _prefetch(_: Any, array: Any, at: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = builder.bitcast(
            _address(context, builder, signature, values)[0], cgutils.voidptr_t
        )
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _INT, _INT, _INT])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")  # type: ignore[no-untyped-call]
        builder.call(function, [address, _INT(0), _INT(3), _INT(1)])  # Data, to read and keep.

    return types.void(array, types.int64), generate


def _copy(_: Any, target: Any, at: Any, source: Any, start: Any, size: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        arrays = (
            context.make_array(signature.args[i])(context, builder, values[i]) for i in (0, 2)
        )
        to, origin = (
            builder.gep(x.data, [index]) for x, index in zip(arrays, values[1::2], strict=True)
        )
        cgutils.raw_memcpy(builder, to, origin, values[4], 1)  # type: ignore[no-untyped-call]

    return types.void(target, types.int64, source, types.int64, types.int64), generate


def _shuffled(builder: Any, vector: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, _COUNTS(order))


def _larger(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


def _spread(_: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        first = builder.insert_element(_VECTOR(ir.Undefined), values[0], _INT(0))
        return _shuffled(builder, first, [0] * SIMD_WIDTH)

    return _FLOATS(types.float32), generate


def _maximum(_: Any, a: Any, b: Any) -> Any:
    return _FLOATS(a, b), lambda context, builder, signature, values: _larger(builder, *values)


def _folded(combine: Callable[[Any, Any, Any], Any]) -> Any:
    def typed(_: Any, floats: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            (vector,) = values
            for step in (8, 4, 2, 1):
                vector = combine(
                    builder,
                    vector,
                    _shuffled(builder, vector, [i ^ step for i in range(SIMD_WIDTH)]),
                )
            return builder.extract_element(vector, _INT(0))

        return types.float32(floats), generate

    return intrinsic(typed)


def _first_equal(_: Any, a: Any, b: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        bits = builder.bitcast(builder.fcmp_ordered("==", *values), ir.IntType(SIMD_WIDTH))
        return builder.zext(builder.cttz(bits, cgutils.false_bit), ir.IntType(64))

    return types.int64(a, b), generate


# Of the first floats alone, and zeros. A constant SIMD_WIDTH of them is an ordinary load or store.
_load_first: Any = intrinsic(_load)
_store_first: Any = intrinsic(_store)
prefetch: Any = intrinsic(_prefetch)  # Begins to bring in what will be read soon.
copy: Any = intrinsic(_copy)  # Of bytes. A constant size of 16 takes one instruction.
spread: Any = intrinsic(_spread)  # One number in every place.
maximum: Any = intrinsic(_maximum)
largest: Any = _folded(_larger)
total: Any = _folded(lambda builder, a, b: builder.fadd(a, b))
first_equal: Any = intrinsic(_first_equal)  # The first place in which two agree, or SIMD_WIDTH.


@helper
def load(array: Array, at: int, count: int) -> Any:
    """Up to `count` numbers, then zeros. Signed whole numbers become floats."""
    return (
        _load_first(array, at, SIMD_WIDTH) if count >= SIMD_WIDTH else _load_first(array, at, count)
    )


@helper
def store(array: Array, at: int, count: int, floats: Any) -> None:
    if count >= SIMD_WIDTH:
        _store_first(array, at, SIMD_WIDTH, floats)
    else:
        _store_first(array, at, count, floats)


@helper
def add_scaled(target: Array, at: int, source: Array, start: int, count: int, factor: Any) -> None:
    """target[at:][:count] += factor * source[start:][:count], for a flat float32 target."""
    for i in range(0, count, SIMD_WIDTH):
        added = load(source, start + i, count - i) * spread(factor)
        store(target, at + i, count - i, load(target, at + i, count - i) + added)


@helper
def add_row(target: Array, at: int, source: Array, start: int, count: int) -> None:
    add_scaled(target, at, source, start, count, np.float32(1))
