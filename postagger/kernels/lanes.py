"""Lanes: a fixed number of values that a kernel keeps in SIMD registers and computes with at once.

numba vectorises plain loops too, but over a hundred items its checks and remainders take as long
as the work. This is portable LLVM, which uses whatever registers the processor has.

`+`, `-`, `*`, `/`, `min` and `max` take two lanes, or lanes and a number, and give the wider of
their types. A plain `int` or `float` counts as int8 or float32. `/` is for floats only.

A `count` of lanes is a constant, or a `Pack`. The second lets the caller of a kernel choose it.
"""

import operator
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

Pack = tuple[int, ...]  # an item for each lane: numba compiles for each length of tuple
REGISTER_BYTES = 32  # numba aligns the arrays that it makes to this, which numpy does not

_BY_WIDTH = (types.int8, types.int16, types.int32, types.float32, types.float64)
intrinsic: Callable[..., Callable[..., Any]] = extending.intrinsic
_INT16, _INT32 = ir.IntType(16), ir.IntType(32)


class _Lanes(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any, count: int) -> None:
        self.dtype, self.count = dtype, count
        # LLVM keeps only powers of 2 in registers. It drops the work on registers that are spare.
        self.room = 1 << (count - 1).bit_length()
        super().__init__(f"Lanes({dtype}, {count})")


@register_model(_Lanes)
class _Model(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, lanes: _Lanes) -> None:
        item = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(item, lanes.room))


@intrinsic(prefer_literal=True)
def load(typing: Any, array: Any, index: Any, count: Any) -> Any:
    """Items of a C-ordered array from `array[index]` on."""
    lanes = _lanes_of(array, count)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        first = _address(context, builder, signature, values, lanes.count)
        return _joined(builder, _read(builder, first, lanes.count), lanes.room)

    return lanes(array, index, count), emit


@intrinsic
def store(typing: Any, array: Any, index: Any, lanes: Any) -> Any:
    """Write lanes from `array[index]` on. Into integers, floats are rounded and must fit."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        items = _converted(context, builder, values[2], lanes, _Lanes(array.dtype, lanes.count))
        first = _address(context, builder, signature, values, lanes.count)
        _write(builder, first, items, lanes.count)

    return types.void(array, index, lanes), emit


@intrinsic(prefer_literal=True)
def load_clipped(typing: Any, array: Any, index: Any, count: Any) -> Any:
    """`load`, where the row may end within the last register. Past its end are zeros."""
    lanes = _lanes_of(array, count)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        first, whole, left = _clipping(context, builder, signature, values, lanes)
        count = lanes.count - whole
        places = ir.VectorType(_INT32, count)(list(range(count)))
        inside = builder.icmp_signed("<", places, _repeated(builder, left, places.type))
        nothing = ir.VectorType(first.type.pointee, count)(None)
        last = builder.bitcast(builder.gep(first, [_INT32(whole)]), nothing.type.as_pointer())
        name = f"llvm.masked.load.{_suffix(nothing)}"
        items = _call(builder, name, nothing.type, last, _INT32(1), inside, nothing)
        before = _read(builder, first, whole) if whole else []
        return _joined(builder, [*before, items], lanes.room)

    return lanes(array, index, count), emit


@intrinsic
def store_clipped(typing: Any, array: Any, index: Any, lanes: Any) -> Any:
    """`store` of the array's own type, where the row may end within the last register."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        first, whole, left = _clipping(context, builder, signature, values, lanes)
        if whole:
            _write(builder, first, values[2], whole)
        last, count = builder.gep(first, [_INT32(whole)]), lanes.count - whole
        items = _part(builder, values[2], whole, count)
        with builder.if_else(builder.icmp_signed(">=", left, _INT32(count))) as (fitting, clipped):
            with fitting:
                _write(builder, last, items, count)
            with clipped, ExitStack() as nested:  # AMD's masked store is slower than these branches
                for place in map(_INT32, range(count - 1)):
                    nested.enter_context(builder.if_then(builder.icmp_signed("<", place, left)))
                    builder.store(builder.extract_element(items, place), builder.gep(last, [place]))

    return types.void(array, index, _Lanes(array.dtype, lanes.count)), emit


@intrinsic
def width_of(typing: Any, array: Any, pack: Any) -> Any:
    """The length of rows that are padded to whole packs.

    A pack of any size but one register's must be the whole row, so then this is a constant.
    """

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        width = _row_length(context, builder, array, values[0])
        if pack.count == _in_register(array.dtype):
            return width
        builder.assume(builder.icmp_signed("==", width, width.type(pack.count)))
        return width.type(pack.count)

    return types.intp(array, pack), emit


@intrinsic
def prefetch(typing: Any, array: Any, index: Any) -> Any:
    """Start to bring `array[index]` into the processor's cache."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = _address(context, builder, signature, values, 1)
        to_read_and_keep_as_data = _INT32(0), _INT32(3), _INT32(1)
        byte = builder.bitcast(address, cgutils.voidptr_t)
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), byte, *to_read_and_keep_as_data)

    return types.void(array, index), emit


@intrinsic(prefer_literal=True)
def zeros(typing: Any, dtype: Any, count: Any) -> Any:
    lanes = _lanes_of(dtype, count)
    return lanes(dtype, count), lambda context, *_: context.get_value_type(lanes)(None)


@intrinsic
def root(typing: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _call(builder, f"llvm.sqrt.{_suffix(values[0])}", values[0].type, values[0])

    return lanes(lanes), emit


@intrinsic
def total(typing: Any, lanes: Any) -> Any:
    """The sum of the lanes, in any order."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        items = _part(builder, values[0], 0, lanes.count)
        number, suffix = items.type.element, _suffix(items)
        if not _is_float(lanes):
            return _call(builder, f"llvm.vector.reduce.add.{suffix}", number, items)
        summed = _call(builder, f"llvm.vector.reduce.fadd.{suffix}", number, number(-0.0), items)
        summed.fastmath.update(["reassoc", "nsz"])
        return summed

    return lanes.dtype(lanes), emit


@intrinsic
def zero_unless(typing: Any, lanes: Any, tests: Any) -> Any:
    """Of floats: the lanes where the tests are positive, and zero elsewhere."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        zero = values[0].type(None)
        return builder.select(builder.fcmp_ordered(">", values[1], zero), values[0], zero)

    return lanes(lanes, lanes), emit


@intrinsic
def any_positive(typing: Any, lanes: Any) -> Any:
    """Of floats."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        positive = builder.fcmp_ordered(">", values[0], values[0].type(None))
        bits = builder.bitcast(_part(builder, positive, 0, lanes.count), ir.IntType(lanes.count))
        return builder.icmp_unsigned("!=", bits, bits.type(0))

    return types.boolean(lanes), emit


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
        vector, wide = values[0].type, ir.VectorType(_INT32, lanes.room)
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
        count = 2 * lanes.room
        halves, wide = ir.VectorType(_INT16, count), ir.VectorType(_INT32, count)
        factors = values[0], _converted(context, builder, values[1], other, lanes)
        products = builder.mul(*(builder.sext(builder.bitcast(x, halves), wide) for x in factors))
        places = (values[0].type(list(range(first, count, 2))) for first in (0, 1))
        return builder.add(*(builder.shuffle_vector(products, products, some) for some in places))

    return lanes(lanes, other), emit


def _lanes_of(typed: Any, count: Any) -> _Lanes:
    is_pack = isinstance(count, types.BaseTuple)
    return _Lanes(typed.dtype, len(count) if is_pack else count.literal_value)


def _in_register(dtype: Any) -> int:
    return int(8 * REGISTER_BYTES // dtype.bitwidth)


def _index(context: Any, builder: Any, kind: Any, index: Any) -> list[Any]:
    given = [(index, kind)]
    if isinstance(kind, types.BaseTuple):
        given = list(zip(cgutils.unpack_tuple(builder, index), kind, strict=True))
    return [context.cast(builder, value, kind, types.intp) for value, kind in given]


def _row_length(context: Any, builder: Any, kind: Any, array: Any) -> Any:
    shape = context.make_array(kind)(context, builder, array).shape
    return builder.extract_value(shape, kind.ndim - 1)


def _address(context: Any, builder: Any, signature: Any, values: Any, count: int) -> Any:
    """Of `count` items at `array[index]`, which are the first two arguments."""
    array_type, index = signature.args[0], _index(context, builder, signature.args[1], values[1])
    array = context.make_array(array_type)(context, builder, values[0])
    if context.enable_boundscheck:
        last = [*index[:-1], builder.add(index[-1], cgutils.intp_t(count - 1))]
        for place in (index, last):
            cgutils.get_item_pointer(context, builder, array_type, array, place, boundscheck=True)
    return cgutils.get_item_pointer(context, builder, array_type, array, index)


def _clipping(context: Any, builder: Any, signature: Any, values: Any, lanes: _Lanes) -> Any:
    """The first item's address, the lanes before the last register, and the items after those."""
    whole = max(lanes.count - _in_register(lanes.dtype), 0)
    column = _index(context, builder, signature.args[1], values[1])[-1]
    left = builder.sub(_row_length(context, builder, signature.args[0], values[0]), column)
    first = _address(context, builder, signature, values, whole + 1)
    return first, whole, builder.sub(builder.trunc(left, _INT32), _INT32(whole))


def _pieces(builder: Any, first: Any, count: int) -> list[Any]:
    """Addresses of equal vectors that cover the items. LLVM would cut 12 into 8 and 4: slower."""
    size = count & -count
    vectors = builder.bitcast(first, ir.VectorType(first.type.pointee, size).as_pointer())
    return [builder.gep(vectors, [_INT32(piece)]) for piece in range(count // size)]


def _read(builder: Any, first: Any, count: int) -> list[Any]:
    return [builder.load(address, align=1) for address in _pieces(builder, first, count)]


def _write(builder: Any, first: Any, items: Any, count: int) -> None:
    for piece, address in enumerate(_pieces(builder, first, count)):
        size = address.type.pointee.count
        builder.store(_part(builder, items, piece * size, size), address, align=1)


def _joined(builder: Any, pieces: list[Any], room: int) -> Any:
    """The pieces one after another, and then zeros."""
    items, filled = _part(builder, pieces[0], 0, room), pieces[0].type.count
    for piece in pieces[1:]:
        places = ir.VectorType(_INT32, room)([*range(filled), *range(room, 2 * room - filled)])
        items = builder.shuffle_vector(items, _part(builder, piece, 0, room), places)
        filled += piece.type.count
    return items


def _part(builder: Any, items: Any, first: int, count: int) -> Any:
    """`count` lanes from `first` on, with zeros past the vector's end."""
    size = items.type.count
    if (first, count) == (0, size):
        return items
    places = [min(place, size) for place in range(first, first + count)]
    return builder.shuffle_vector(items, items.type(None), ir.VectorType(_INT32, count)(places))


def _repeated(builder: Any, number: Any, vector: Any) -> Any:
    first = builder.insert_element(vector(None), number, _INT32(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INT32, vector.count)(None))


def _converted(context: Any, builder: Any, value: Any, given: Any, wanted: _Lanes) -> Any:
    """Lanes in another type, or a number in every lane."""
    vector = context.get_value_type(wanted)
    if not isinstance(given, _Lanes):
        return _repeated(builder, context.cast(builder, value, given, wanted.dtype), vector)
    if given == wanted:
        return value
    widening = wanted.dtype.bitwidth > given.dtype.bitwidth
    if _is_float(given) == _is_float(wanted):
        floats, integers = (builder.fptrunc, builder.fpext), (builder.trunc, builder.sext)
        return (floats if _is_float(given) else integers)[widening](value, vector)
    if _is_float(wanted):
        return builder.sitofp(value, vector)
    return builder.fptosi(_call(builder, f"llvm.rint.{_suffix(value)}", value.type, value), vector)


def _is_float(lanes: _Lanes) -> bool:
    return isinstance(lanes.dtype, types.Float)


def _suffix(items: Any) -> str:
    return f"v{items.type.count}{items.type.element.intrinsic_name}"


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
