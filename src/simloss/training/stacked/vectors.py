"""Vectors of sixteen floats for compiled code, and the two matrix operations built on them.

numba's own vectoriser keeps no tile of a product in registers, and a BLAS call costs more than a
product of this size. Each lane rounds as a scalar would, so no result depends on where it lies.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

from simloss.jit import jit

LANES = 16
# Eight registers of sums keep two multiply-add units busy; a vector takes one or two registers.
TILE_ROWS = 8 if binding.get_host_cpu_features().get("avx512f") else 4

compiled = jit(nogil=True, error_model="numpy")
inlined = jit(nogil=True, error_model="numpy", forceinline=True)

_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_ZERO = ir.Constant(_FLOATS, None)


class _Vector(types.Type):
    pass


_VECTOR = _Vector("Vector")
register_model(_Vector)(lambda manager, kind: models.PrimitiveModel(manager, kind, _FLOATS))


class _Code:
    """Writes the LLVM instructions of one operation."""

    def __init__(self, context: Any, builder: ir.IRBuilder, kinds: dict[int, types.Type]) -> None:
        self.context, self.builder, self._kinds = context, builder, kinds

    def pointer(self, matrix: Any, row: Any, column: Any, to: ir.Type = _FLOATS) -> Any:
        kind, array = self._kinds[id(matrix)], self.array(matrix)
        item = cgutils.get_item_pointer(self.context, self.builder, kind, array, [row, column])
        return self.builder.bitcast(item, to.as_pointer())

    def load(self, matrix: Any, row: Any, column: Any, kind: ir.Type = _FLOATS) -> Any:
        return self.builder.load(self.pointer(matrix, row, column, kind), align=4, typ=kind)

    def plus(self, index: Any, offset: int) -> Any:
        return self.builder.add(index, index.type(offset))

    def is_list(self, indices: Any) -> bool:
        return isinstance(self._kinds[id(indices)], types.Array)

    def array(self, value: Any) -> Any:
        return self.context.make_array(self._kinds[id(value)])(self.context, self.builder, value)

    def item(self, indices: Any, place: Any) -> Any:
        return self.builder.load(self.builder.gep(self.array(indices).data, [place]))

    def shuffle(self, first: Any, second: Any, places: list[int]) -> Any:
        order = ir.Constant(ir.VectorType(ir.IntType(32), len(places)), places)
        return self.builder.shuffle_vector(first, second, order)

    def spread(self, value: Any) -> Any:
        first = self.builder.insert_element(_ZERO, value, ir.IntType(32)(0))
        return self.shuffle(first, first, [0] * LANES)

    def call(self, name: str, *vectors: Any) -> Any:
        kind = ir.FunctionType(_FLOATS, [_FLOATS] * len(vectors))
        name = f"llvm.{name}.v{LANES}f32"
        return self.builder.call(
            cgutils.get_or_insert_function(self.builder.module, kind, name), vectors
        )


def _operation(result: types.Type) -> Callable[[Callable[..., Any]], Any]:
    """Make `write(code, *values)` callable from compiled code, with the values alone."""

    def decorate(write: Callable[..., Any]) -> Any:
        def generate(context: Any, builder: Any, signature: Any, packed: Any) -> Any:
            values = cgutils.unpack_tuple(builder, packed[0])
            kinds = dict(zip(map(id, values), signature.args[0], strict=True))
            return write(_Code(context, builder, kinds), *values)

        def typed(typing: Any, *kinds: types.Type) -> Any:
            return result(types.StarArgTuple.from_types(kinds)), generate

        return intrinsic(typed)

    return decorate


@_operation(_VECTOR)
def load(code: _Code, matrix: Any, row: Any, column: Any) -> Any:
    return code.load(matrix, row, column)


@_operation(types.none)
def store(code: _Code, matrix: Any, row: Any, column: Any, vector: Any) -> Any:
    code.builder.store(vector, code.pointer(matrix, row, column), align=4)
    return code.context.get_dummy_value()


@_operation(_VECTOR)
def spread(code: _Code, value: Any) -> Any:
    """A float32 in every lane."""
    return code.spread(value)


@_operation(_VECTOR)
def multiply_add(code: _Code, factor: Any, other_factor: Any, addend: Any) -> Any:
    return code.call("fmuladd", factor, other_factor, addend)


@_operation(_VECTOR)
def sqrt(code: _Code, vector: Any) -> Any:
    return code.call("sqrt", vector)


@_operation(_VECTOR)
def relu(code: _Code, vector: Any) -> Any:
    """NaN stays NaN, so that divergence shows."""
    return code.builder.select(code.builder.fcmp_ordered("<", vector, _ZERO), _ZERO, vector)


@_operation(_VECTOR)
def where_positive(code: _Code, condition: Any, vector: Any) -> Any:
    return code.builder.select(code.builder.fcmp_ordered(">", condition, _ZERO), vector, _ZERO)


@_operation(types.boolean)
def any_nonzero(code: _Code, vector: Any) -> Any:
    """NaN is not zero."""
    lanes = code.builder.fcmp_unordered("!=", vector, _ZERO)
    bits = code.builder.bitcast(lanes, ir.IntType(LANES))
    return code.builder.icmp_unsigned("!=", bits, bits.type(0))


@_operation(types.UniTuple(_VECTOR, TILE_ROWS))
def product_tile(code: _Code, A: Any, rows: Any, B: Any, column: Any, inner: Any) -> Any:
    """TILE_ROWS rows of A[rows, inner] @ B[inner, column : column + LANES].

    `rows` is a list or the first of a run, and `inner` a list or the length of a run from 0.
    """
    builder = code.builder
    sums = [cgutils.alloca_once(builder, _FLOATS) for _ in range(TILE_ROWS)]
    for total in sums:
        builder.store(_ZERO, total)
    row_numbers = [
        code.item(rows, column.type(offset)) if code.is_list(rows) else code.plus(rows, offset)
        for offset in range(TILE_ROWS)
    ]
    listed = code.is_list(inner)
    with cgutils.for_range(builder, code.array(inner).nitems if listed else inner) as loop:
        index = code.item(inner, loop.index) if listed else loop.index
        vector = code.load(B, index, column)
        for row, total in zip(row_numbers, sums, strict=True):
            factor = code.spread(code.load(A, row, index, ir.FloatType()))
            builder.store(code.call("fmuladd", factor, vector, builder.load(total)), total)
    return cgutils.pack_array(builder, [builder.load(total) for total in sums])


@_operation(types.UniTuple(_VECTOR, 4))
def _four_columns(code: _Code, matrix: Any, row: Any, column: Any) -> Any:
    """The columns of matrix[row : row + LANES, column : column + 4]."""
    four = ir.VectorType(ir.FloatType(), 4)
    rows = [code.load(matrix, code.plus(row, offset), column, four) for offset in range(LANES)]

    def joined(*parts: Any) -> Any:
        halves = [code.shuffle(parts[i], parts[i + 1], list(range(8))) for i in (0, 2)]
        return code.shuffle(halves[0], halves[1], list(range(LANES)))

    def mixed(first: Any, second: Any, places: tuple[int, ...]) -> Any:
        """The same shuffle in each group of four lanes, which is the quick kind."""
        return code.shuffle(first, second, [g + p for g in range(0, LANES, 4) for p in places])

    a, b, c, d = (joined(*rows[start::4]) for start in range(4))
    columns = []
    for places in ((0, 16, 1, 17), (2, 18, 3, 19)):
        upper, lower = mixed(a, b, places), mixed(c, d, places)
        columns += [mixed(upper, lower, (0, 1, 16, 17)), mixed(upper, lower, (2, 3, 18, 19))]
    return cgutils.pack_array(code.builder, columns)


def _define(symbol: Callable[[Any, Any], Any], instruction: str) -> None:
    apply = _operation(_VECTOR)(lambda code, a, b: getattr(code.builder, instruction)(a, b))
    overload(symbol)(lambda a, b: (lambda a, b: apply(a, b)) if a == b == _VECTOR else None)


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")


@compiled
def transpose(source: np.ndarray, rows: int, columns: int, target: np.ndarray, start: int) -> None:
    """target[:columns, start : start + rows] = source[:rows, :columns].T"""
    whole_rows, whole_columns = rows - rows % LANES, columns - columns % 4
    for row in range(0, whole_rows, LANES):
        for column in range(0, whole_columns, 4):
            four = _four_columns(source, row, column)
            for offset in range(4):
                store(target, column + offset, start + row, four[offset])
    for row in range(0 if whole_columns < columns else whole_rows, rows):
        for column in range(whole_columns if row < whole_rows else 0, columns):
            target[column, start + row] = source[row, column]


@compiled
def multiply(
    A: np.ndarray, B: np.ndarray, rows: int, depth: int, columns: int, out: np.ndarray
) -> None:
    """out[:rows, :columns] = A[:rows, :depth] @ B[:depth, :columns], and on to a tile's end."""
    for row in range(0, rows, TILE_ROWS):
        for column in range(0, columns, LANES):
            tile = product_tile(A, row, B, column, depth)
            for offset in range(TILE_ROWS):
                store(out, row + offset, column, tile[offset])


def rounded_up(size: int, multiple: int) -> int:
    return size + -size % multiple
