"""Sixteen numbers that compiled code treats as one, so that a node tries sixteen CpGs with each instruction.

numba does not vectorise loops this short by itself. These are LLVM's portable vectors, which become AVX-512, AVX2,
SSE or NEON, whichever the processor has. Tables hold one lane a column; their rows are not bounds-checked.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.extending import lower_builtin, models, register_model, type_callable
from numpy.typing import DTypeLike, NDArray

intrinsic: Any = extending.intrinsic  # callers leave out the first parameter, which its type hints do not know

LANES = 16
_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_KEYS = ir.VectorType(ir.IntType(32), LANES)


def table(rows: int, dtype: DTypeLike) -> NDArray:
    """Zeros of a 4-byte type, one lane a column, with each row on a cache line of its own."""
    cells = np.zeros((rows + 1) * LANES, dtype)
    skip = -cells.ctypes.data // cells.itemsize % LANES
    return cells[skip : skip + rows * LANES].reshape(rows, LANES)


class Lanes(types.Type):
    """One float32 a lane. Takes + - * / and `max`; == and != give 1 or 0 in each lane."""


lanes = Lanes("lanes")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Lanes) -> None:
        super().__init__(manager, kind, _FLOATS)


def _define(function: Callable, emit: Callable) -> None:
    type_callable(function)(lambda context: lambda a, b: lanes if a == b == lanes else None)
    lower_builtin(function, Lanes, Lanes)(lambda context, builder, signature, operands: emit(builder, *operands))


_define(operator.add, ir.IRBuilder.fadd)
_define(operator.sub, ir.IRBuilder.fsub)
_define(operator.mul, ir.IRBuilder.fmul)
_define(operator.truediv, ir.IRBuilder.fdiv)
_define(operator.eq, lambda builder, a, b: builder.uitofp(builder.fcmp_ordered("==", a, b), _FLOATS))
_define(operator.ne, lambda builder, a, b: builder.uitofp(builder.fcmp_ordered("!=", a, b), _FLOATS))
_define(max, lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))


def _repeated(builder: ir.IRBuilder, scalar: ir.Value) -> ir.Value:
    blank = ir.VectorType(scalar.type, LANES)(ir.Undefined)
    return builder.shuffle_vector(builder.insert_element(blank, scalar, ir.IntType(32)(0)), blank, _KEYS(None))


def _row(context: Any, builder: ir.IRBuilder, signature: Any, array: ir.Value, row: ir.Value) -> ir.Value:
    """The address of a row of the table that is the first argument."""
    cells = context.make_array(signature.args[0])(context, builder, array).data
    vector = _FLOATS if signature.args[0].dtype == types.float32 else _KEYS
    return builder.gep(builder.bitcast(cells, vector.as_pointer()), [row])


@intrinsic
def everywhere(typer: Any, number: Any) -> Any:
    """`number` in every lane."""
    return lanes(types.float32), lambda context, builder, signature, given: _repeated(builder, given[0])


@intrinsic
def load(typer: Any, floats: Any, row: Any) -> Any:
    def emit(context: Any, builder: ir.IRBuilder, signature: Any, given: Any) -> ir.Value:
        return builder.load(_row(context, builder, signature, *given), align=4)

    return lanes(floats, types.intp), emit


@intrinsic
def store(typer: Any, floats: Any, row: Any, numbers: Any) -> Any:
    def emit(context: Any, builder: ir.IRBuilder, signature: Any, given: Any) -> None:
        builder.store(given[2], _row(context, builder, signature, *given[:2]), align=4)

    return types.void(floats, types.intp, lanes), emit


@intrinsic
def bit_field(typer: Any, keys: Any, row: Any, shift: Any, mask: Any) -> Any:
    """`keys[row] >> shift & mask`, as numbers."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, given: Any) -> ir.Value:
        packed = builder.load(_row(context, builder, signature, *given[:2]), align=4)
        field = builder.and_(builder.lshr(packed, _repeated(builder, given[2])), _repeated(builder, given[3]))
        return builder.sitofp(field, _FLOATS)

    return lanes(keys, types.intp, types.uint32, types.uint32), emit


@intrinsic
def put_in_order(typer: Any, keys: Any, first: Any, second: Any) -> Any:
    """In each lane, leave the lower key in row `first` and the higher in row `second`."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, given: Any) -> None:
        low, high = (_row(context, builder, signature, given[0], row) for row in given[1:])
        a, b = builder.load(low, align=4), builder.load(high, align=4)
        ordered = builder.icmp_unsigned("<", a, b)
        builder.store(builder.select(ordered, a, b), low, align=4)
        builder.store(builder.select(ordered, b, a), high, align=4)

    return types.void(keys, types.intp, types.intp), emit
