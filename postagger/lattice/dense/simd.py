"""Packs: short rows of numbers that a kernel holds in SIMD registers.

numba's own loops leave short rows and the ends of long ones scalar, and store every partial
result. With packs the dense kernels are two to three times as fast. Packs add and multiply like
numbers, and a number beside a pack stands for a pack full of it.

Rows are padded to whole packs. With few states one pack is the whole row, and the kernels compile
once for each such size; otherwise a pack is one register.
"""

import math
import operator
import zlib
from collections.abc import Callable
from contextlib import ExitStack
from functools import cache, partial, reduce
from pathlib import Path
from typing import Any

import numpy as np
from llvmlite import ir
from numba import config, types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable
from numpy.typing import DTypeLike

from postagger.basics.arrays import Array
from postagger.basics.jit import Function, kernel

Pack = Any
Shape = tuple[Any, ...]  # zeros of a pack's type and number: how Python names a pack to a kernel

_REGISTER_BYTES = 32  # numba aligns the arrays that it makes to this, which numpy does not
_MOST_REGISTERS = 4  # in a pack
_VERSION = zlib.crc32(Path(__file__).read_bytes())
_INT = ir.IntType(32)


def pack_kernel(function: Function, **options: Any) -> Function:
    """A kernel that uses this file.

    numba's cache watches only a kernel's own file, but it is filed under the kernel's name. With
    this file's checksum in the name, no change here can leave stale code behind.
    """
    function.__qualname__ += f"_{_VERSION:08x}"
    return kernel(**options)(function)


pack_helper = partial(pack_kernel, forceinline=True)


@cache
def shape_for(states: int, dtype: DTypeLike) -> Shape:
    zero = np.dtype(dtype).type(0)
    register = _REGISTER_BYTES // zero.itemsize
    if states <= 2 and register == 4:
        return zero, zero
    needed = math.ceil(states / register)
    return (zero,) * register * (needed if needed <= _MOST_REGISTERS else 1)


def width_for(states: int, dtype: DTypeLike) -> int:
    """The length of a padded row."""
    return states + -states % len(shape_for(states, dtype))


class _PackType(types.Type):  # type: ignore[misc]
    """An array of registers. LLVM would take one vector of 12 numbers apart at every branch."""

    def __init__(self, number: Any, size: int) -> None:
        self.number, self.size = number, size
        element = ir.DoubleType() if number.bitwidth == 64 else ir.FloatType()
        full = 8 * _REGISTER_BYTES // number.bitwidth
        self.is_whole_row = size != full
        self.register = ir.VectorType(element, min(size, full))
        self.registers = ir.ArrayType(self.register, size // self.register.count)
        super().__init__(f"Pack({size} x {number})")


@register_model(_PackType)
class _PackModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, pack: _PackType) -> None:
        super().__init__(manager, pack, pack.registers)


@intrinsic
def zeros(context: Any, shape: Any) -> Any:
    pack = _PackType(shape.dtype, shape.count)
    return pack(shape), lambda *_: pack.registers(None)


@intrinsic
def size_of(context: Any, pack: Any) -> Any:
    return types.intp(pack), lambda *_: cgutils.intp_t(pack.size)


@intrinsic
def width_of(context: Any, array: Any, like: Any) -> Any:
    """The length of a padded array's rows: a constant, where a row can be only one pack."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        shape = context.make_array(array)(context, builder, arguments[0]).shape
        width = builder.extract_value(shape, array.ndim - 1)
        return width.type(like.size) if like.is_whole_row else width

    return types.intp(array, like), emit


def _access(move: Callable[..., Any], *, padded: bool) -> Any:
    """A kernel's `f(array, index, pack)`, for a C-ordered array and its first number's index.

    `move` loads or stores one register, and is told how many numbers are left in an unpadded row.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind, index, pack = signature.args
        array = context.make_array(kind)(context, builder, arguments[0])
        offset, lengths = cgutils.intp_t(0), cgutils.unpack_tuple(builder, array.shape)
        for axis, length in enumerate(lengths):
            place = builder.extract_value(arguments[1], axis)
            place = context.cast(builder, place, index[axis], types.intp)
            if config.BOUNDSCHECK:
                cgutils.do_boundscheck(context, builder, place, length, axis)
            if padded and pack.is_whole_row and length is lengths[-1]:
                length = length.type(pack.size)
            offset = builder.add(builder.mul(offset, length), place)
        first = builder.bitcast(builder.gep(array.data, [offset]), pack.register.as_pointer())
        moved, registers = [], cgutils.unpack_tuple(builder, arguments[2])
        for number, register in enumerate(registers):
            # Only the last register of a pack can run past the end of a row.
            room = None
            if not padded and register is registers[-1]:
                room = builder.sub(
                    builder.sub(length, place), place.type(number * register.type.count)
                )
            moved.append(move(builder, builder.gep(first, [_INT(number)]), register, room))
        return cgutils.pack_array(builder, moved)

    def typed(context: Any, array: Any, index: Any, pack: Any) -> Any:
        fits = array.layout == "C" and array.dtype == pack.number and array.ndim == len(index)
        return (pack(array, index, pack), emit) if fits else None

    return intrinsic(typed)


def _load(builder: Any, address: Any, like: Any, room: Any) -> Any:
    if room is None:
        return builder.load(address, align=1)
    vector, inside = like.type, _first(builder, room, like.type.count)
    return _call(builder, "masked.load", vector, vector, address, _INT(1), inside, vector(None))


def _store(builder: Any, address: Any, values: Any, room: Any) -> Any:
    count, numbers = values.type.count, builder.bitcast(address, values.type.element.as_pointer())
    fits = cgutils.true_bit if room is None else builder.icmp_signed(">=", room, room.type(count))
    with builder.if_else(fits) as (whole, in_part):
        with whole:
            builder.store(values, address, align=1)
        with in_part, ExitStack() as nested:  # AMD's masked store is slower than these branches
            for place in map(cgutils.intp_t, range(0 if room is None else count - 1)):
                nested.enter_context(builder.if_then(builder.icmp_signed("<", place, room)))
                builder.store(builder.extract_element(values, place), builder.gep(numbers, [place]))
    return values


# A load's pack gives only the type. Past the end of an unpadded row, a load gives zeros.
load, load_unpadded = _access(_load, padded=True), _access(_load, padded=False)
store, store_unpadded = _access(_store, padded=True), _access(_store, padded=False)


def _first(builder: Any, count: Any, size: int) -> Any:
    """A mask of the first `count` places."""
    counts = _spread(builder, builder.trunc(count, _INT), size)
    return builder.icmp_signed("<", counts.type(list(range(size))), counts)


def _spread(builder: Any, number: Any, size: int) -> Any:
    alone = builder.insert_element(ir.VectorType(number.type, size)(None), number, _INT(0))
    return builder.shuffle_vector(alone, alone, ir.VectorType(_INT, size)(None))


def _call(builder: Any, name: str, vector: Any, result: Any, *arguments: Any, **flags: Any) -> Any:
    """One of LLVM's functions on vectors."""
    kind = ir.FunctionType(result, [each.type for each in arguments])
    name = f"llvm.{name}.v{vector.count}{vector.element.intrinsic_name}"
    return builder.call(
        cgutils.get_or_insert_function(builder.module, kind, name), arguments, **flags
    )


@intrinsic
def sum_of(context: Any, pack: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        sums = reduce(builder.fadd, cgutils.unpack_tuple(builder, arguments[0]))
        zero, flags = pack.register.element(0), ("reassoc", "nsz")
        return _call(
            builder, "vector.reduce.fadd", sums.type, zero.type, zero, sums, fastmath=flags
        )

    return pack.number(pack), emit


@intrinsic
def any_positive_below(context: Any, pack: Any, limit: Any) -> Any:
    def between(builder: Any, values: Any, limits: Any) -> Any:
        positive = builder.fcmp_ordered(">", values, values.type(None))
        return builder.and_(positive, builder.fcmp_ordered("<", values, limits))

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        found = reduce(builder.or_, _by_register(between, context, builder, signature, arguments))
        bits = builder.bitcast(found, ir.IntType(pack.register.count))
        return builder.icmp_unsigned("!=", bits, bits.type(0))

    return types.boolean(pack, limit), emit


def _by_register(
    emit: Any, context: Any, builder: Any, signature: Any, arguments: Any
) -> list[Any]:
    """`emit` on each register of a pack, and the same register of another pack, or a number."""
    (pack, other), firsts = signature.args, cgutils.unpack_tuple(builder, arguments[0])
    if other == pack:
        seconds = cgutils.unpack_tuple(builder, arguments[1])
    else:
        number = context.cast(builder, arguments[1], other, pack.number)
        seconds = [_spread(builder, number, pack.register.count)] * len(firsts)
    return [emit(builder, *pair) for pair in zip(firsts, seconds, strict=True)]


def _elementwise(emit: Callable[[Any, Any, Any], Any], *names: Any) -> Any:
    """Teach numba a function of a pack and of a pack or a number. Returns the function."""

    def typer(a: Any, b: Any) -> Any:
        return a if isinstance(a, _PackType) and (b == a or isinstance(b, types.Number)) else None

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return cgutils.pack_array(
            builder, _by_register(emit, context, builder, signature, arguments)
        )

    for name in names or (emit,):
        type_callable(name)(lambda context: typer)
        lower_builtin(name, _PackType, types.Any)(lower)
    return emit


_FUSE = ["contract"]  # a product and a sum may become one instruction
_elementwise(lambda builder, a, b: builder.fadd(a, b, flags=_FUSE), operator.add, operator.iadd)
_elementwise(lambda builder, a, b: builder.fmul(a, b, flags=_FUSE), operator.mul)


@_elementwise
def greater(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


@_elementwise
def lesser(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", a, b), a, b)


@_elementwise
def zero_unless(builder: Any, values: Any, tests: Any) -> Any:
    """The values where the tests are positive, and zero elsewhere."""
    return builder.select(
        builder.fcmp_ordered(">", tests, tests.type(None)), values, tests.type(None)
    )


@pack_helper
def _gather(so_far: Pack, entries: Pack, factor: float, best_path: bool) -> Pack:
    return greater(so_far, entries + factor) if best_path else so_far + entries * factor


@pack_helper
def vector_times_matrix(
    vectors: Array,  # (rows, width)
    row: int,
    matrices: Array,  # (kinds, width, width)
    kind: int,
    out: Array,  # (rows, width)
    out_row: int,
    states: int,
    time: int,
    zero: Pack,
    best_path: bool,
) -> None:
    """out[out_row] = vectors[row] @ matrices[kind]; for the best path, with max and + on logs."""
    width, size, nothing = width_of(out, zero), size_of(zero), zero + -np.inf if best_path else zero
    row = np.uint64(row)
    if width == size:
        result = other = nothing  # with two running results, each waits half as long
        for pair in range(size // 2):
            if 2 * pair < states:
                for i in range(2 * pair, 2 * pair + 2):
                    entries = load(matrices, (kind, i, 0), zero)
                    result, other = other, _gather(result, entries, vectors[row, i], best_path)
        store(out, (out_row, 0), greater(result, other) if best_path else result + other)
        return
    for j in range(0, width, size):
        store(out, (out_row, j), nothing)
    blocks = (states + 3) // 4
    for block in range(blocks):
        # Going up and down by turns, a product begins with the rows that are still in the cache.
        i = 4 * (blocks - 1 - block if time & 1 else block)
        factors = vectors[row, i], vectors[row, i + 1], vectors[row, i + 2], vectors[row, i + 3]
        for j in range(0, width, size):
            result = load(out, (out_row, j), zero)
            for k in range(4):
                result = _gather(
                    result, load(matrices, (kind, i + k, j), zero), factors[k], best_path
                )
            store(out, (out_row, j), result)
