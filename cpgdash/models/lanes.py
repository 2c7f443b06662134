"""Sixteen float32 values as one number, inside compiled kernels.

A net's layer or a list of neighbours is too short for numba to vectorise well. With `Lanes` a kernel says what it
means; LLVM lowers it to whatever the processor has (AVX-512, AVX2, NEON). Nothing here checks bounds.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable
from numpy.typing import NDArray

intrinsic: Any = extending.intrinsic  # its own annotation keeps the first argument, which numba supplies

LANES = 16
_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_BITS = ir.VectorType(ir.IntType(32), LANES)


class Lanes(types.Type):
    """Has `+`, `-`, `*` and `/`, lane by lane."""


_lanes = Lanes("Lanes")
register_model(Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _FLOATS))


def padded(count: int, multiple: int = LANES) -> int:
    return -(-count // multiple) * multiple


def widened(matrix: NDArray, padding: float = 0) -> NDArray[np.float32]:
    """A float32 copy whose rows are whole `LANES`, none of them split between two cache lines."""
    shape = len(matrix), padded(matrix.shape[1])
    room = np.full(shape[0] * shape[1] + LANES, padding, np.float32)
    skip = -room.ctypes.data // room.itemsize % LANES
    wide = room[skip : skip - LANES].reshape(shape)
    wide[:, : matrix.shape[1]] = matrix
    return wide


def _arithmetic(operation: Callable, instruction: str) -> None:
    type_callable(operation)(lambda _: lambda a, b: _lanes if a == b == _lanes else None)
    lower_builtin(operation, _lanes, _lanes)(
        lambda _, builder, __, pair: getattr(builder, instruction)(*pair, flags=["contract"])
    )


_arithmetic(operator.add, "fadd")
_arithmetic(operator.sub, "fsub")
_arithmetic(operator.mul, "fmul")
_arithmetic(operator.truediv, "fdiv")


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    kind = signature.args[0]
    matrix = context.make_array(kind)(context, builder, arguments[0])
    return builder.bitcast(
        cgutils.get_item_pointer(context, builder, kind, matrix, arguments[1:3]), _FLOATS.as_pointer()
    )


def _repeated(builder: Any, value: Any) -> Any:
    empty = ir.Constant(ir.VectorType(value.type, LANES), None)
    return builder.shuffle_vector(builder.insert_element(empty, value, ir.IntType(32)(0)), empty, _BITS(None))


@intrinsic
def load(typing: Any, matrix: Any, row: Any, column: Any) -> Any:
    """`matrix[row, column : column + LANES]` of a C-ordered float32 matrix."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4)

    return _lanes(matrix, types.intp, types.intp), emit


@intrinsic
def store(typing: Any, matrix: Any, row: Any, column: Any, lanes: Any) -> Any:
    """`matrix[row, column : column + LANES] = lanes`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[3], _address(context, builder, signature, arguments), align=4)

    return types.void(matrix, types.intp, types.intp, _lanes), emit


@intrinsic
def fill(typing: Any, number: Any) -> Any:
    """The number in every lane."""
    return _lanes(types.float32), lambda _, builder, __, arguments: _repeated(builder, arguments[0])


@intrinsic
def total(typing: Any, lanes: Any) -> Any:
    """The sum of the lanes, halves first."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        sums = arguments[0]
        for half in (8, 4, 2, 1):
            sums = builder.fadd(sums, builder.shuffle_vector(sums, sums, _BITS([i ^ half for i in range(LANES)])))
        return builder.extract_element(sums, ir.IntType(32)(0))

    return types.float32(_lanes), emit


@intrinsic
def ordered(typing: Any, first: Any, second: Any) -> Any:
    """Each lane's lesser and greater value."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        a, b = arguments
        pair = [builder.select(builder.fcmp_ordered(test, a, b), a, b) for test in "<>"]
        return context.make_tuple(builder, signature.return_type, pair)

    return types.UniTuple(_lanes, 2)(_lanes, _lanes), emit


@intrinsic
def tagged(typing: Any, lanes: Any, tag: Any, mask: Any) -> Any:
    """The lanes with their last bits, those of `mask`, replaced by `tag`, which then follows them through a sort."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kept = builder.and_(builder.bitcast(arguments[0], _BITS), _repeated(builder, builder.not_(arguments[2])))
        return builder.bitcast(builder.or_(kept, _repeated(builder, arguments[1])), _FLOATS)

    return _lanes(_lanes, types.int32, types.int32), emit


@intrinsic
def root(typing: Any, lanes: Any) -> Any:
    """Each lane's square root."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = ir.FunctionType(_FLOATS, [_FLOATS])
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.sqrt.v{LANES}f32"), arguments)

    return _lanes(_lanes), emit
