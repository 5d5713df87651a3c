"""Lanes: a fixed number of values that a kernel keeps in SIMD registers and computes with at once.

numba vectorises plain loops too, but over a hundred items its checks and remainders take as long
as the work. This is portable LLVM, which uses whatever registers the processor has.

`+`, `-`, `*`, `/`, `min` and `max` take two lanes, or lanes and a number, and give the wider of
their types. A plain `int` or `float` counts as int8 or float32. `/` is for floats only.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

_BY_WIDTH = (types.int8, types.int16, types.int32, types.float32, types.float64)
intrinsic: Callable[..., Callable[..., Any]] = extending.intrinsic
_INT16, _INT32 = ir.IntType(16), ir.IntType(32)


class _Lanes(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any, count: int) -> None:
        self.dtype, self.count = dtype, count
        super().__init__(f"Lanes({dtype}, {count})")


@register_model(_Lanes)
class _Model(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, lanes: _Lanes) -> None:
        item = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(item, lanes.count))


@intrinsic(prefer_literal=True)
def load(typing: Any, array: Any, index: Any, count: Any) -> Any:
    """Items of a C-ordered array from `array[index]` on. `count` is a constant power of 2."""
    lanes = _Lanes(array.dtype, count.literal_value)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values, lanes), align=1)

    return lanes(array, index, count), emit


@intrinsic
def store(typing: Any, array: Any, index: Any, lanes: Any) -> Any:
    """Write lanes from `array[index]` on. Into integers, floats are rounded and must fit."""
    stored = _Lanes(array.dtype, lanes.count)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        items = _converted(context, builder, values[2], lanes, stored)
        builder.store(items, _address(context, builder, signature, values, stored), align=1)

    return types.void(array, index, lanes), emit


@intrinsic
def prefetch(typing: Any, array: Any, index: Any) -> Any:
    """Start to bring `array[index]` into the processor's cache."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = _address(context, builder, signature, values, _Lanes(array.dtype, 1))
        to_read_and_keep_as_data = _INT32(0), _INT32(3), _INT32(1)
        byte = builder.bitcast(address, cgutils.voidptr_t)
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), byte, *to_read_and_keep_as_data)

    return types.void(array, index), emit


@intrinsic(prefer_literal=True)
def zeros(typing: Any, dtype: Any, count: Any) -> Any:
    lanes = _Lanes(dtype.dtype, count.literal_value)
    return lanes(dtype, count), lambda context, *_: context.get_value_type(lanes)(None)


@intrinsic
def root(typing: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _call(builder, f"llvm.sqrt.{_suffix(lanes)}", values[0].type, values[0])

    return lanes(lanes), emit


@intrinsic
def total(typing: Any, lanes: Any) -> Any:
    """The sum of lanes of integers."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        name = f"llvm.vector.reduce.add.{_suffix(lanes)}"
        return _call(builder, name, values[0].type.element, values[0])

    return lanes.dtype(lanes), emit


@intrinsic(prefer_literal=True)
def halved(typing: Any, lanes: Any, times: Any) -> Any:
    """Divided by 2 a constant number of times; integers are rounded to the nearest."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector, bits = values[0].type, times.literal_value
        if _is_float(lanes):
            return builder.fmul(values[0], vector(0.5**bits))
        return builder.ashr(builder.add(values[0], vector(1 << bits - 1)), vector(bits))

    return lanes(lanes, times), emit


@intrinsic
def high_product(typing: Any, lanes: Any, other: Any) -> Any:
    """The product over 65,536, of floats or of int16, which are rounded down."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector, wide = values[0].type, ir.VectorType(_INT32, lanes.count)
        if _is_float(lanes):
            return builder.fmul(builder.fmul(*values), vector(0.5**16))
        product = builder.mul(*(builder.sext(value, wide) for value in values))
        return builder.trunc(builder.lshr(product, wide(16)), vector)

    return lanes(lanes, lanes), emit


@intrinsic
def pair_products(typing: Any, lanes: Any, other: Any) -> Any:
    """With each int32 read as a pair of int16: first times first, plus second times second.

    Processors do that in one step, at twice the rate of a product of floats.
    """

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        count = 2 * lanes.count
        halves, wide = ir.VectorType(_INT16, count), ir.VectorType(_INT32, count)
        factors = values[0], _converted(context, builder, values[1], other, lanes)
        products = builder.mul(*(builder.sext(builder.bitcast(x, halves), wide) for x in factors))
        places = (values[0].type(list(range(first, count, 2))) for first in (0, 1))
        return builder.add(*(builder.shuffle_vector(products, products, some) for some in places))

    return lanes(lanes, other), emit


def _address(context: Any, builder: Any, signature: Any, values: Any, lanes: _Lanes) -> Any:
    """Of lanes at `array[index]`, which are the first two arguments."""
    array_type, index_type = signature.args[:2]
    array = context.make_array(array_type)(context, builder, values[0])
    given = [(values[1], index_type)]
    if isinstance(index_type, types.BaseTuple):
        given = list(zip(cgutils.unpack_tuple(builder, values[1]), index_type, strict=True))
    index = [context.cast(builder, value, kind, types.intp) for value, kind in given]
    if context.enable_boundscheck:
        last = [*index[:-1], builder.add(index[-1], cgutils.intp_t(lanes.count - 1))]
        for place in (index, last):
            cgutils.get_item_pointer(context, builder, array_type, array, place, boundscheck=True)
    item = cgutils.get_item_pointer(context, builder, array_type, array, index)
    return builder.bitcast(item, context.get_value_type(lanes).as_pointer())


def _converted(context: Any, builder: Any, value: Any, given: Any, wanted: _Lanes) -> Any:
    """Lanes in another type, or a number in every lane."""
    vector = context.get_value_type(wanted)
    if not isinstance(given, _Lanes):
        number = context.cast(builder, value, given, wanted.dtype)
        first = builder.insert_element(vector(None), number, _INT32(0))
        return builder.shuffle_vector(first, first, ir.VectorType(_INT32, wanted.count)(None))
    if given == wanted:
        return value
    widening = wanted.dtype.bitwidth > given.dtype.bitwidth
    if _is_float(given) == _is_float(wanted):
        floats, integers = (builder.fptrunc, builder.fpext), (builder.trunc, builder.sext)
        return (floats if _is_float(given) else integers)[widening](value, vector)
    if _is_float(wanted):
        return builder.sitofp(value, vector)
    return builder.fptosi(_call(builder, f"llvm.rint.{_suffix(given)}", value.type, value), vector)


def _is_float(lanes: _Lanes) -> bool:
    return isinstance(lanes.dtype, types.Float)


def _suffix(lanes: _Lanes) -> str:
    return f"v{lanes.count}{'f' if _is_float(lanes) else 'i'}{lanes.dtype.bitwidth}"


def _call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)


def _dtype(operand: Any) -> Any:
    if isinstance(operand, _Lanes):
        return operand.dtype
    if operand == types.float64:
        return types.float32
    return operand if operand in _BY_WIDTH else types.int8


def _define(function: Any, on_integers: str, on_floats: str) -> None:
    """Give lanes an operator: by the builder's method, or by the comparison that picks the left."""

    def result_type(left: Any, right: Any) -> _Lanes | None:
        counts = {operand.count for operand in (left, right) if isinstance(operand, _Lanes)}
        if len(counts) != 1:
            return None
        return _Lanes(max(_dtype(left), _dtype(right), key=_BY_WIDTH.index), *counts)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        result = signature.return_type
        left, right = (
            _converted(context, builder, value, given, result)
            for value, given in zip(values, signature.args, strict=True)
        )
        if on_floats in ("<", ">"):
            compare = builder.fcmp_ordered if _is_float(result) else builder.icmp_signed
            return builder.select(compare(on_floats, left, right), left, right)
        if _is_float(result):
            return getattr(builder, on_floats)(left, right, flags=["contract"])
        return getattr(builder, on_integers)(left, right)

    type_callable(function)(lambda context: result_type)
    for operands in ((_Lanes, _Lanes), (_Lanes, types.Number), (types.Number, _Lanes)):
        lower_builtin(function, *operands)(emit)


_define(operator.add, "add", "fadd")
_define(operator.iadd, "add", "fadd")
_define(operator.sub, "sub", "fsub")
_define(operator.mul, "mul", "fmul")
_define(operator.truediv, "", "fdiv")
_define(min, "<", "<")
_define(max, ">", ">")
