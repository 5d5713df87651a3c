"""One vector times one matrix, with the running results held in SIMD registers.

A single long sequence spends its time here. numba's own loops leave short rows scalar and store
every partial result, and a BLAS call costs more than the whole product for a few states.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

_TILES = (32, 16, 8, 4, 2, 1)  # columns at a time; the widest fills half of AVX2's registers


def unrolling(states: int) -> tuple[int, ...]:
    """A tuple whose length a kernel takes as its number of states, unless it is empty.

    A tuple's length is known when compiling. That halves the time for two states, where loops cost
    more than arithmetic. For more states it gains too little to pay for compiling again.
    """
    return (0, 0) if states == 2 else ()


def _product(nothing: float, gather: Callable[[Any, Any, Any, Any], Any]) -> Any:
    """A kernel's `f(vectors, row, matrices, kind, out, out_row, states)`, for C-ordered arrays.

    out[out_row, j] is `nothing`, gathered with vectors[row, i] and matrices[kind, i, j] for each i.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        def index(place: int) -> Any:
            return context.cast(builder, arguments[place], signature.args[place], types.intp)

        def item(place: int) -> Any:
            """The address of `array[index]`, for a pair of arguments."""
            array_type, offset = signature.args[place], index(place + 1)
            for _ in range(array_type.ndim - 1):
                offset = builder.mul(offset, states)
            array = context.make_array(array_type)(context, builder, arguments[place])
            return builder.gep(array.data, [offset])

        states = index(6)
        vector, matrix, out = item(0), item(2), item(4)
        number, done = context.get_value_type(signature.args[0].dtype), states.type(0)
        for width in _TILES:
            tile = ir.VectorType(number, width)
            results = cgutils.alloca_once(builder, tile)
            end = builder.and_(states, states.type(-width))
            with cgutils.for_range_slice(builder, done, end, states.type(width)) as (j, _):
                builder.store(tile([nothing] * width), results)
                with cgutils.for_range(builder, states) as i:
                    value = builder.load(builder.gep(vector, [i.index]))
                    alone = builder.insert_element(tile(None), value, ir.IntType(32)(0))
                    everywhere = ir.VectorType(ir.IntType(32), width)(None)
                    values = builder.shuffle_vector(alone, alone, everywhere)
                    cell = builder.gep(matrix, [builder.add(builder.mul(i.index, states), j)])
                    cells = builder.load(builder.bitcast(cell, tile.as_pointer()), align=4)
                    builder.store(gather(builder, builder.load(results), values, cells), results)
                target = builder.bitcast(builder.gep(out, [j]), tile.as_pointer())
                builder.store(builder.load(results), target, align=4)
            done = end

    def typed(
        context: Any,
        vectors: Any,
        row: Any,
        matrices: Any,
        kind: Any,
        out: Any,
        out_row: Any,
        states: Any,
    ) -> Any:
        if all(
            array.layout == "C" and array.dtype == out.dtype for array in (vectors, matrices, out)
        ):
            return types.void(vectors, row, matrices, kind, out, out_row, states), emit
        return None

    return intrinsic(typed)


def _add_product(builder: Any, total: Any, a: Any, b: Any) -> Any:
    return builder.fadd(total, builder.fmul(a, b, flags=["contract"]), flags=["contract"])


def _keep_greater_sum(builder: Any, best: Any, a: Any, b: Any) -> Any:
    through = builder.fadd(a, b)
    return builder.select(builder.fcmp_ordered(">", best, through), best, through)


sum_product = _product(0.0, _add_product)
max_sum = _product(float("-inf"), _keep_greater_sum)
