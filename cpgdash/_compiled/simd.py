"""A numba type for SIMD vectors of sixteen numbers, and its operations.

These are LLVM's portable vectors, which become AVX-512, AVX2, SSE or NEON instructions, whichever the processor has.
Use them only where they beat plain numba loops; docs/performance.md has the ratios. Matrices must be C-ordered, and
nothing here checks bounds.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numpy.typing import DTypeLike, NDArray

intrinsic: Any = extending.intrinsic  # its own annotation keeps the first argument, which numba supplies

WIDTH = 16


class SimdVector(types.Type):
    """Sixteen float32 or float64 values, which support `+ - * /` element-wise, or sixteen uint32 sort keys."""

    def __init__(self, name: str, element: ir.Type) -> None:
        super().__init__(name)
        self.vector = ir.VectorType(element, WIDTH)


FLOATS, KEYS = SimdVector("float32 vector", ir.FloatType()), SimdVector("uint32 vector", ir.IntType(32))
DOUBLES = SimdVector("float64 vector", ir.DoubleType())
OF_DTYPE: dict[types.Type, SimdVector] = {types.float32: FLOATS, types.float64: DOUBLES, types.uint32: KEYS}
extending.register_model(SimdVector)(lambda manager, kind: extending.models.PrimitiveModel(manager, kind, kind.vector))


def padded(count: int, multiple: int = WIDTH) -> int:
    return -(-count // multiple) * multiple


def aligned_empty(rows: int, columns: int = WIDTH, dtype: DTypeLike = np.float32) -> NDArray:
    """Return a matrix with rows padded to a multiple of `WIDTH` and aligned to cache lines."""
    cells = np.empty(rows * padded(columns) + WIDTH, dtype)
    skip = -cells.ctypes.data // cells.itemsize % WIDTH
    return cells[skip : skip - WIDTH].reshape(rows, padded(columns))


def aligned_zeros(rows: int, columns: int = WIDTH, dtype: DTypeLike = np.float32) -> NDArray:
    zeros = aligned_empty(rows, columns, dtype)
    zeros.fill(0)
    return zeros


def aligned_copy(matrix: NDArray, padding: float = 0) -> NDArray[np.float32]:
    """Return a float32 copy laid out as by `aligned_zeros`, with `padding` in the extra columns."""
    wide = aligned_zeros(*matrix.shape)
    wide[:, : matrix.shape[1]], wide[:, matrix.shape[1] :] = matrix, padding
    return wide


def emit_min_max(builder: ir.IRBuilder, a: ir.Value, b: ir.Value) -> list[ir.Value]:
    compare = builder.icmp_unsigned if a.type == KEYS.vector else builder.fcmp_ordered
    return [builder.select(compare(test, a, b), a, b) for test in "<>"]


def _define(function: Callable, emit: Callable) -> None:
    extending.type_callable(function)(lambda _: lambda a, b: a if a == b and a in (FLOATS, DOUBLES) else None)
    extending.lower_builtin(function, SimdVector, SimdVector)(lambda _, builder, __, pair: emit(builder, *pair))


_FUSED = ["contract"]  # a product and a sum may be fused into one instruction
_define(operator.add, lambda builder, a, b: builder.fadd(a, b, flags=_FUSED))
_define(operator.sub, lambda builder, a, b: builder.fsub(a, b, flags=_FUSED))
_define(operator.mul, lambda builder, a, b: builder.fmul(a, b, flags=_FUSED))
_define(operator.truediv, ir.IRBuilder.fdiv)


def emit_address(context: Any, builder: ir.IRBuilder, kind: types.Array, matrix: ir.Value, *at: ir.Value) -> ir.Value:
    cell = cgutils.get_item_pointer(context, builder, kind, context.make_array(kind)(context, builder, matrix), at)
    return builder.bitcast(cell, OF_DTYPE[kind.dtype].vector.as_pointer())


def _emit_broadcast(builder: ir.IRBuilder, value: ir.Value) -> ir.Value:
    empty = ir.VectorType(value.type, WIDTH)(None)
    return builder.shuffle_vector(builder.insert_element(empty, value, ir.IntType(32)(0)), empty, KEYS.vector(None))


@intrinsic
def load(typing: Any, matrix: Any, row: Any, column: Any) -> Any:
    """`matrix[row, column : column + WIDTH]`."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> ir.Value:
        return builder.load(emit_address(context, builder, matrix, *args), align=4)

    return OF_DTYPE[matrix.dtype](matrix, types.intp, types.intp), emit


@intrinsic
def store(typing: Any, matrix: Any, row: Any, column: Any, vector: Any) -> Any:
    """`matrix[row, column : column + WIDTH] = vector`."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> None:
        builder.store(args[3], emit_address(context, builder, matrix, *args[:3]), align=4)

    return types.void(matrix, types.intp, types.intp, OF_DTYPE[matrix.dtype]), emit


@intrinsic
def broadcast(typing: Any, number: Any) -> Any:
    """A vector that holds the number in every element."""
    return FLOATS(types.float32), lambda _, builder, __, args: _emit_broadcast(builder, args[0])


@intrinsic
def doubles(typing: Any, number: Any) -> Any:
    """As `broadcast`, in float64."""
    return DOUBLES(types.float64), lambda _, builder, __, args: _emit_broadcast(builder, args[0])


@intrinsic
def narrowed(typing: Any, vector: Any) -> Any:
    """A float64 vector rounded to float32."""
    return FLOATS(DOUBLES), lambda _, builder, __, args: builder.fptrunc(args[0], FLOATS.vector)


@intrinsic
def above(typing: Any, vector: Any, limit: Any) -> Any:
    """`np.where(vector > limit, vector, 0)`."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> ir.Value:
        return builder.select(builder.fcmp_ordered(">", *args), args[0], args[0].type(None))

    return vector(vector, limit), emit


@intrinsic
def horizontal_sum(typing: Any, vector: Any) -> Any:
    """The sum of the elements, added pairwise."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> ir.Value:
        sums = args[0]
        for half in (8, 4, 2, 1):
            swapped = KEYS.vector([element ^ half for element in range(WIDTH)])
            sums = builder.fadd(sums, builder.shuffle_vector(sums, sums, swapped))
        return builder.extract_element(sums, ir.IntType(32)(0))

    return types.float32(FLOATS), emit


@intrinsic
def min_max(typing: Any, first: Any, second: Any) -> Any:
    """The element-wise minimum and maximum of two vectors."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> ir.Value:
        return cgutils.pack_array(builder, emit_min_max(builder, *args))

    return types.UniTuple(first, 2)(first, second), emit


@intrinsic
def where_equal(typing: Any, first: Any, second: Any, then: Any, otherwise: Any) -> Any:
    """`np.where(first == second, then, otherwise)`."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> ir.Value:
        return builder.select(builder.fcmp_ordered("==", *args[:2]), *args[2:])

    return FLOATS(FLOATS, FLOATS, FLOATS, FLOATS), emit


@intrinsic
def sqrt(typing: Any, vector: Any) -> Any:
    """The element-wise square root."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> ir.Value:
        kind = ir.FunctionType(FLOATS.vector, [FLOATS.vector])
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.sqrt.v{WIDTH}f32"), args)

    return FLOATS(FLOATS), emit


@intrinsic
def set_bits(typing: Any, vector: Any, tag: Any, mask: Any) -> Any:
    """`vector & ~mask | tag` on each element's bits. A tag in the low bits stays with its value through a sort."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> ir.Value:
        kept = builder.and_(builder.bitcast(args[0], KEYS.vector), _emit_broadcast(builder, builder.not_(args[2])))
        return builder.bitcast(builder.or_(kept, _emit_broadcast(builder, args[1])), vector.vector)

    return vector(vector, types.uint32, types.uint32), emit


@intrinsic
def bit_field(typing: Any, keys: Any, shift: Any, mask: Any) -> Any:
    """`keys >> shift & mask`, as floats."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> ir.Value:
        field = builder.and_(
            builder.lshr(args[0], _emit_broadcast(builder, args[1])), _emit_broadcast(builder, args[2])
        )
        return builder.sitofp(field, FLOATS.vector)

    return FLOATS(KEYS, types.uint32, types.uint32), emit


@intrinsic
def gather(typing: Any, cells: Any, start: Any, indices: Any, step: Any, shift: Any) -> Any:
    """`cells.flat[start + indices * step] << shift`, as keys, from a matrix of small unsigned numbers."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> ir.Value:
        first = builder.gep(context.make_array(cells)(context, builder, args[0]).data, [args[1]])
        found = ir.VectorType(context.get_data_type(cells.dtype), WIDTH)(None)
        for element in map(ir.IntType(32), range(WIDTH)):
            index = builder.zext(builder.extract_element(args[2], element), args[3].type)
            cell = builder.gep(first, [builder.mul(index, args[3])])
            found = builder.insert_element(found, builder.load(cell), element)
        return builder.shl(builder.zext(found, KEYS.vector), _emit_broadcast(builder, args[4]))

    return KEYS(cells, types.intp, KEYS, types.intp, types.uint32), emit
