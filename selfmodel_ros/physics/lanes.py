"""A Numba type that holds 16 single-precision numbers, so that a kernel solves 16 poses at once.

`Lanes` values take +, −, *, / and comparisons, with each other and with plain numbers; a comparison gives a
`Mask`, which takes &, | and ~. LLVM maps them to whatever vector unit the processor has. Code that uses them
reads like scalar code, except that `where` stands in for `if`.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable
from numpy.typing import ArrayLike, NDArray

WIDTH = 16

Lanes: TypeAlias = Any
Mask: TypeAlias = Any
Scratch: TypeAlias = Any
Floats = NDArray[np.float32]

_FLOATS = ir.VectorType(ir.FloatType(), WIDTH)
_BITS = ir.VectorType(ir.IntType(1), WIDTH)
_FAST = ("contract", "nsz")
_primitive: Callable[[Callable[..., Any]], Callable[..., Any]] = intrinsic


class _VectorType(types.Type):
    pass


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _BITS if numba_type.name == "Mask" else _FLOATS)


_lanes, _mask = _VectorType("Lanes"), _VectorType("Mask")


def _widen(context: Any, builder: Any, values: Any, kinds: Any) -> list[Any]:
    """Copy each plain number into every lane, and pass vectors through."""
    widened = []
    for value, kind in zip(values, kinds, strict=True):
        if not isinstance(kind, _VectorType):
            number = context.cast(builder, value, kind, types.float32)
            first = builder.insert_element(_FLOATS(ir.Undefined), number, ir.IntType(32)(0))
            value = builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), WIDTH)(None))
        widened.append(value)
    return widened


def _call(builder: Any, name: str, result: Any, *values: Any) -> Any:
    signature = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), values)


def _define(function: Any, operand: Any, result: Any, emit: Callable[..., Any], unary: bool = False) -> None:
    """Teach Numba an operator or built-in for our types."""

    def typer(*kinds: Any) -> Any:
        usable = all(kind == operand or isinstance(kind, types.Number) for kind in kinds)
        return result if usable and operand in kinds else None

    type_callable(function)(lambda _: (lambda a: typer(a)) if unary else (lambda a, b: typer(a, b)))

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return emit(builder, *_widen(context, builder, values, signature.args))

    pairs = [(operand, operand), (operand, types.Number), (types.Number, operand)]
    for kinds in [(operand,)] if unary else pairs:
        lower_builtin(function, *kinds)(lower)


for _name, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    for _operator in (getattr(operator, _name), getattr(operator, f"i{_name}")):
        _define(_operator, _lanes, _lanes, lambda b, x, y, op=_instruction: getattr(b, op)(x, y, flags=_FAST))
for _name, _symbol in {"lt": "<", "le": "<=", "gt": ">", "ge": ">="}.items():
    _define(getattr(operator, _name), _lanes, _mask, lambda b, x, y, op=_symbol: b.fcmp_ordered(op, x, y))
for _operator in (operator.and_, operator.iand):
    _define(_operator, _mask, _mask, lambda b, x, y: b.and_(x, y))
for _operator in (operator.or_, operator.ior):
    _define(_operator, _mask, _mask, lambda b, x, y: b.or_(x, y))
_define(operator.invert, _mask, _mask, lambda b, x: b.xor(x, _BITS([1] * WIDTH)), unary=True)
_define(operator.neg, _lanes, _lanes, lambda b, x: b.fneg(x, flags=_FAST), unary=True)
_define(abs, _lanes, _lanes, lambda b, x: _call(b, "llvm.fabs.v16f32", _FLOATS, x), unary=True)


def _emitting(signature: Any, emit: Callable[..., Any]) -> tuple[Any, Any]:
    return signature, lambda context, builder, sig, values: emit(
        builder, *_widen(context, builder, values, sig.args)
    )


@_primitive
def spread(_: Any, number: Any) -> Any:
    """The same number in every lane."""
    return _emitting(_lanes(number), lambda b, x: x)


@_primitive
def where(_: Any, mask: Any, yes: Any, no: Any) -> Any:
    return _emitting(_lanes(mask, yes, no), lambda b, m, x, y: b.select(m, x, y))


@_primitive
def larger(_: Any, first: Any, second: Any) -> Any:
    return _emitting(_lanes(first, second), lambda b, x, y: b.select(b.fcmp_ordered(">", x, y), x, y))


@_primitive
def smaller(_: Any, first: Any, second: Any) -> Any:
    return _emitting(_lanes(first, second), lambda b, x, y: b.select(b.fcmp_ordered("<", x, y), x, y))


@_primitive
def sqrt(_: Any, value: Any) -> Any:
    return _emitting(_lanes(value), lambda b, x: _call(b, "llvm.sqrt.v16f32", _FLOATS, x))


@_primitive
def any_lane(_: Any, mask: Any) -> Any:
    return _emitting(
        types.boolean(mask), lambda b, m: _call(b, "llvm.vector.reduce.or.v16i1", ir.IntType(1), m)
    )


def _fold(builder: Any, vector: Any, instruction: str) -> Any:
    """Combine the lanes pairwise in double precision, always in the same order."""
    vector = builder.fpext(vector, ir.VectorType(ir.DoubleType(), WIDTH))
    while (half := vector.type.count // 2) >= 1:
        picks = (ir.VectorType(ir.IntType(32), half)(list(range(start, start + half))) for start in (0, half))
        vector = getattr(builder, instruction)(
            *(builder.shuffle_vector(vector, vector, pick) for pick in picks)
        )
    return builder.extract_element(vector, ir.IntType(32)(0))


@_primitive
def lane_sum(_: Any, value: Any) -> Any:
    return _emitting(types.float64(value), lambda b, x: _fold(b, x, "fadd"))


@_primitive
def lane_product(_: Any, value: Any) -> Any:
    return _emitting(types.float64(value), lambda b, x: _fold(b, x, "fmul"))


def _is_rows(array: Any) -> bool:
    return isinstance(array, types.Array) and array.dtype == types.float32 and array.layout == "C"


def _row_address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, values[0]).data
    return builder.bitcast(
        builder.gep(data, [builder.mul(values[1], values[1].type(WIDTH))]), _FLOATS.as_pointer()
    )


@_primitive
def load(_: Any, array: Any, row: Any) -> Any:
    """Row `row` of a contiguous float32 array, taken as shape (−1, WIDTH). Bounds are not checked."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_row_address(context, builder, signature, values), align=4)

    return (_lanes(array, types.intp), emit) if _is_rows(array) else None


@_primitive
def store(_: Any, array: Any, row: Any, value: Any) -> Any:
    """The reverse of `load`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        builder.store(values[2], _row_address(context, builder, signature, values), align=4)

    return (types.void(array, types.intp, _lanes), emit) if _is_rows(array) else None


@_primitive
def scratch(_: Any, count: Any, like: Any) -> Any:
    """Stack room for a constant `count` of values of the type of `like`, valid until the function returns."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return cgutils.alloca_once(builder, context.get_data_type(like), size=count.literal_value)

    return (types.CPointer(like)(count, like), emit) if isinstance(count, types.IntegerLiteral) else None


def into_lanes(rows: ArrayLike) -> Floats:
    """(k, m) to (blocks, m, WIDTH), one row a lane. The last row fills the spare lanes."""
    rows = np.asarray(rows, dtype=np.float32)
    padded = rows[np.minimum(np.arange(-(-len(rows) // WIDTH) * WIDTH), len(rows) - 1)]
    return np.ascontiguousarray(padded.reshape(-1, WIDTH, rows.shape[1]).swapaxes(1, 2))


def out_of_lanes(blocks: Floats, count: int) -> NDArray[np.float64]:
    """(..., blocks, m, WIDTH) to (..., count, m)."""
    rows = blocks.swapaxes(-1, -2).astype(np.float64, order="C")
    return rows.reshape(*blocks.shape[:-3], blocks.shape[-3] * WIDTH, blocks.shape[-2])[..., :count, :]
