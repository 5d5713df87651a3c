"""Rows of states as SIMD lanes, which make the dense kernels up to three times as fast.

Rows are padded to whole packs. With few states one pack is the whole row, and the kernels compile
once for each such size; otherwise a pack is one register.
"""

import math
from collections.abc import Callable
from contextlib import ExitStack
from functools import cache
from typing import Any

import numpy as np
from llvmlite import ir
from numba import config, types
from numba.core import cgutils
from numpy.typing import DTypeLike

from postagger.kernels.arrays import Array
from postagger.kernels.jit import kernel, unsigned
from postagger.kernels.lanes import intrinsic, zeros

Pack = tuple[Any, ...]  # so many zeros of a type: a tuple's length is known when compiling

_REGISTER_BYTES = 32  # numba aligns the arrays that it makes to this, which numpy does not
_MOST_REGISTERS = 4
_INT = ir.IntType(32)


@cache
def pack_for(states: int, dtype: DTypeLike) -> Pack:
    zero = np.dtype(dtype).type(0)
    register = _REGISTER_BYTES // zero.itemsize
    if states <= 2 and register == 4:
        return zero, zero
    needed = math.ceil(states / register)
    return (zero,) * register * (needed if needed <= _MOST_REGISTERS else 1)


def width_for(states: int, dtype: DTypeLike) -> int:
    """The length of a padded row."""
    return states + -states % len(pack_for(states, np.dtype(dtype)))


@kernel(forceinline=True)
def vector_times_matrix(
    vectors: Array,  # (rows, width)
    row: int,
    matrices: Array,  # (kinds, width, width)
    kind: int,
    out: Array,  # (rows, width)
    out_row: int,
    states: int,
    time: int,
    pack: Pack,
    best_path: bool,
) -> None:
    """out[out_row] = vectors[row] @ matrices[kind]; for the best path, with max and + on logs."""
    width, size, row = width_of(out, pack), len(pack), unsigned(row)
    nothing = zero_pack(pack) - np.inf if best_path else zero_pack(pack)
    if width == size:
        result = other = nothing  # with two running results, each waits half as long
        for pair in range(size // 2):
            if 2 * pair < states:
                for i in range(2 * pair, 2 * pair + 2):
                    entries = load(matrices, (kind, i, 0), pack)
                    result, other = other, _gather(result, entries, vectors[row, i], best_path)
        store(out, (out_row, 0), pack, max(result, other) if best_path else result + other)
        return
    for j in range(0, width, size):
        store(out, (out_row, j), pack, nothing)
    blocks = (states + 3) // 4
    for block in range(blocks):
        # Going up and down by turns, a product begins with the rows that are still in the cache.
        i = 4 * (blocks - 1 - block if time & 1 else block)
        factors = vectors[row, i], vectors[row, i + 1], vectors[row, i + 2], vectors[row, i + 3]
        for j in range(0, width, size):
            result = load(out, (out_row, j), pack)
            for k in range(4):
                entries = load(matrices, (kind, i + k, j), pack)
                result = _gather(result, entries, factors[k], best_path)
            store(out, (out_row, j), pack, result)


@kernel(forceinline=True)
def _gather(so_far: Any, entries: Any, factor: float, best_path: bool) -> Any:
    return max(so_far, entries + factor) if best_path else so_far + entries * factor


@intrinsic
def zero_pack(typing: Any, pack: Any) -> Any:
    found = _lanes_for(typing, pack)
    return found(pack), lambda context, *_: context.get_value_type(found)(None)


@intrinsic
def width_of(typing: Any, array: Any, pack: Any) -> Any:
    """The length of a padded array's rows: a constant, where a row can be only one pack."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        shape = context.make_array(array)(context, builder, values[0]).shape
        width = builder.extract_value(shape, array.ndim - 1)
        return width.type(pack.count) if _is_whole_row(pack) else width

    return types.intp(array, pack), emit


@intrinsic
def zero_unless(typing: Any, numbers: Any, tests: Any) -> Any:
    """The numbers where the tests are positive, and zero elsewhere."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        zero = values[0].type(None)
        return builder.select(builder.fcmp_ordered(">", values[1], zero), values[0], zero)

    return numbers(numbers, numbers), emit


@intrinsic
def any_positive(typing: Any, numbers: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        positive = builder.fcmp_ordered(">", values[0], values[0].type(None))
        bits = builder.bitcast(positive, ir.IntType(numbers.count))
        return builder.icmp_unsigned("!=", bits, bits.type(0))

    return types.boolean(numbers), emit


@intrinsic
def sum_of(typing: Any, numbers: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        sums = values[0]
        while half := sums.type.count // 2:
            halves = (_part(builder, sums, first, half) for first in (0, half))
            sums = builder.fadd(*halves, flags=["nsz"])
        return builder.extract_element(sums, _INT(0))

    return numbers.dtype(numbers), emit


def _loader(padded: bool) -> Callable[..., Any]:
    def load(typing: Any, array: Any, index: Any, pack: Any) -> Any:
        found = _lanes_for(typing, pack)

        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            parts = [
                _masked_load(builder, address, kind, room)
                if room
                else builder.load(address, align=1)
                for address, kind, room in _registers(context, builder, signature, values, padded)
            ]
            parts += [parts[0].type(None)] * (len(parts) == 3)
            while len(parts) > 1:
                pairs, size = zip(parts[::2], parts[1::2], strict=True), 2 * parts[0].type.count
                parts = [builder.shuffle_vector(*pair, _places(0, size)) for pair in pairs]
            return parts[0]

        return found(array, index, pack), emit

    return intrinsic(load)


def _storer(padded: bool) -> Callable[..., Any]:
    def store(typing: Any, array: Any, index: Any, pack: Any, numbers: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
            registers = _registers(context, builder, signature, values, padded)
            for number, (address, kind, room) in enumerate(registers):
                part = _part(builder, values[3], number * kind.count, kind.count)
                if room:
                    _store_some(builder, address, part, room)
                else:
                    builder.store(part, address, align=1)

        return types.void(array, index, pack, _lanes_for(typing, pack)), emit

    return intrinsic(store)


# Of the pack that begins at `array[index]`. Past the end of an unpadded row, a load gives zeros.
load, load_unpadded = _loader(padded=True), _loader(padded=False)
store, store_unpadded = _storer(padded=True), _storer(padded=False)


def _lanes_for(typing: Any, pack: Any) -> Any:
    """Lanes come in powers of 2, so three registers have a fourth, which the compiler drops."""
    count = types.literal(1 << (pack.count - 1).bit_length())
    function = typing.resolve_value_type(zeros)
    return typing.resolve_function_type(
        function, (types.NumberClass(pack.dtype), count), {}
    ).return_type


def _is_whole_row(pack: Any) -> bool:
    return bool(pack.count * pack.dtype.bitwidth != 8 * _REGISTER_BYTES)


def _registers(context: Any, builder: Any, signature: Any, values: Any, padded: bool) -> list[Any]:
    """For each register of a pack: its address, its type, and if it may be cut, the room left."""
    array_type, index, pack = signature.args[:3]
    assert (array_type.layout, array_type.dtype, array_type.ndim) == ("C", pack.dtype, len(index))
    array = context.make_array(array_type)(context, builder, values[0])
    offset, lengths = cgutils.intp_t(0), cgutils.unpack_tuple(builder, array.shape)
    for axis, length in enumerate(lengths):
        place = context.cast(
            builder, builder.extract_value(values[1], axis), index[axis], types.intp
        )
        if config.BOUNDSCHECK:
            cgutils.do_boundscheck(context, builder, place, length, axis)
        if padded and _is_whole_row(pack) and length is lengths[-1]:
            length = length.type(pack.count)
        offset = builder.add(builder.mul(offset, length), place)
    size = min(pack.count, 8 * _REGISTER_BYTES // pack.dtype.bitwidth)
    kind, last = ir.VectorType(context.get_value_type(pack.dtype), size), pack.count // size - 1
    first = builder.bitcast(builder.gep(array.data, [offset]), kind.as_pointer())
    room = None if padded else builder.sub(builder.sub(length, place), place.type(last * size))
    return [
        (builder.gep(first, [_INT(n)]), kind, room if n == last else None) for n in range(last + 1)
    ]


def _masked_load(builder: Any, address: Any, kind: Any, room: Any) -> Any:
    places = _places(0, kind.count)
    alone = builder.insert_element(places.type(None), builder.trunc(room, _INT), _INT(0))
    inside = builder.icmp_signed(
        "<", places, builder.shuffle_vector(alone, alone, places.type(None))
    )
    arguments = address, _INT(1), inside, kind(None)
    name = f"llvm.masked.load.v{kind.count}{kind.element.intrinsic_name}"
    function = ir.FunctionType(kind, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, function, name), arguments)


def _store_some(builder: Any, address: Any, part: Any, room: Any) -> None:
    count, numbers = part.type.count, builder.bitcast(address, part.type.element.as_pointer())
    with builder.if_else(builder.icmp_signed(">=", room, room.type(count))) as (whole, cut):
        with whole:
            builder.store(part, address, align=1)
        with cut, ExitStack() as nested:  # AMD's masked store is slower than these branches
            for place in map(room.type, range(count - 1)):
                nested.enter_context(builder.if_then(builder.icmp_signed("<", place, room)))
                builder.store(builder.extract_element(part, place), builder.gep(numbers, [place]))


def _part(builder: Any, vector: Any, first: int, count: int) -> Any:
    return builder.shuffle_vector(vector, vector, _places(first, count))


def _places(first: int, count: int) -> Any:
    return ir.VectorType(_INT, count)(list(range(first, first + count)))
