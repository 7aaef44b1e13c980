"""A vector of WIDTH float32 values as a Numba type.

LLVM splits it over the registers that the CPU has (AVX-512, AVX2, NEON), so one
kernel source serves them all. Bounds are checked only under NUMBA_BOUNDSCHECK=1.
"""

import operator
from collections.abc import Callable, Iterable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

from evoframe.kernels.jit import REGISTER, REGISTERS

WIDTH = 64  # rows in a block: four AVX-512 registers
STRIP = REGISTER * REGISTERS // 8  # lanes of a strip, of which four fill half the registers
FOLD = REGISTER  # lanes left in a dot product before its sideways sum
_CHAINS = 16  # lanes over which a dot product runs, whatever the CPU, so that all add in one order
# Subnormal floats are very slow on some CPUs. The product of two values above this is not one.
NEGLIGIBLE = 1e-15

_INT = ir.IntType(32)
_VECTOR = ir.VectorType(ir.FloatType(), WIDTH)
_STRIP = ir.VectorType(ir.FloatType(), STRIP)
_FOLDED = ir.VectorType(ir.FloatType(), FOLD)
_BITS = ir.VectorType(_INT, WIDTH)


class Lanes(types.Type):
    def __init__(self, name: str, vector: ir.VectorType) -> None:
        self.vector = vector
        super().__init__(name)


lanes, _strip = Lanes("Lanes", _VECTOR), Lanes("Strip", _STRIP)


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Lanes) -> None:
        super().__init__(manager, numba_type, numba_type.vector)


_FLOATS = types.Array(types.float32, 1, "C", readonly=True)


def _operation(returns: types.Type, *takes: types.Type) -> Callable[[Callable[..., Any]], Any]:
    """Make `emit(builder, *arguments)` callable in kernels. An array arrives as a function from offset to pointer."""

    def define(emit: Callable[..., Any]) -> Any:
        def generate(context: Any, builder: ir.IRBuilder, _: Any, packed: Any) -> Any:
            arguments = zip(takes, cgutils.unpack_tuple(builder, packed[0]), strict=True)
            return emit(builder, *(_pointers(context, builder, v) if t == _FLOATS else v for t, v in arguments))

        @intrinsic
        def operation(_: Any, *arguments: Any) -> Any:
            return returns(types.StarArgTuple.from_types(takes)), generate

        return operation

    return define


def _pointers(context: Any, builder: ir.IRBuilder, array: ir.Value) -> Callable[..., ir.Value]:
    view = context.make_array(_FLOATS)(context, builder, array)

    def pointer(offset: ir.Value, vector: ir.VectorType = _VECTOR, vectors: int = 1) -> ir.Value:
        if context.enable_boundscheck:
            for index in (offset, builder.add(offset, offset.type(vector.count * vectors - 1))):
                cgutils.do_boundscheck(context, builder, index, view.nitems)
        return builder.bitcast(builder.gep(view.data, [offset]), vector.as_pointer())

    return pointer


def _constant(value: float) -> ir.Constant:
    return ir.Constant(_VECTOR, [value] * WIDTH)


def _pick(builder: ir.IRBuilder, left: ir.Value, right: ir.Value, positions: Iterable[int]) -> ir.Value:
    mask = list(positions)
    return builder.shuffle_vector(left, right, ir.Constant(ir.VectorType(_INT, len(mask)), mask))


def _llvm(builder: ir.IRBuilder, name: str, *vectors: ir.Value) -> ir.Value:
    vector = vectors[0].type
    kind, name = ir.FunctionType(vector, [vector] * len(vectors)), f"llvm.{name}.v{vector.count}f32"
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), vectors)


def _splat(builder: ir.IRBuilder, scalar: ir.Value, vector: ir.VectorType) -> ir.Value:
    first = builder.insert_element(ir.Constant(vector, None), scalar, _INT(0))
    return _pick(builder, first, first, [0] * vector.count)


@_operation(lanes, _FLOATS, types.intp)
def load(builder: ir.IRBuilder, array: Callable, offset: ir.Value) -> ir.Value:
    return builder.load(array(offset), align=4)


@_operation(types.void, _FLOATS, types.intp, lanes)
def store(builder: ir.IRBuilder, array: Callable, offset: ir.Value, value: ir.Value) -> None:
    builder.store(value, array(offset), align=4)


@_operation(_strip)
def zero_strip(_: ir.IRBuilder) -> ir.Value:
    return ir.Constant(_STRIP, None)


@_operation(_strip, _FLOATS, types.intp)
def load_strip(builder: ir.IRBuilder, array: Callable, offset: ir.Value) -> ir.Value:
    return builder.load(array(offset, _STRIP), align=4)


@_operation(types.void, _FLOATS, types.intp, _strip)
def store_strip(builder: ir.IRBuilder, array: Callable, offset: ir.Value, value: ir.Value) -> None:
    builder.store(value, array(offset, _STRIP), align=4)


@_operation(_strip, types.float32, _strip, _strip)
def fma_strip(builder: ir.IRBuilder, scalar: ir.Value, b: ir.Value, c: ir.Value) -> ir.Value:
    return _llvm(builder, "fmuladd", _splat(builder, scalar, _STRIP), b, c)


@_operation(types.boolean, _FLOATS)
def is_raised(builder: ir.IRBuilder, flag: Callable) -> ir.Value:
    """Read a flag that another thread sets. Atomic, so that LLVM cannot hoist it out of a loop."""
    address = builder.bitcast(flag(cgutils.intp_t(0), ir.VectorType(ir.FloatType(), 1)), _INT.as_pointer())
    return builder.icmp_unsigned("!=", builder.load_atomic(address, "monotonic", 4), _INT(0))


@intrinsic
def call_address(_: Any, address: Any, places: Any) -> Any:
    """Call a C function that returns nothing. Each of `places` is an array and an offset, and becomes a pointer."""

    def generate(context: Any, builder: ir.IRBuilder, _: Any, arguments: Any) -> None:
        pointers = []
        for (kind, _offset), place in zip(places, cgutils.unpack_tuple(builder, arguments[1]), strict=True):
            array, offset = cgutils.unpack_tuple(builder, place)
            pointers.append(builder.gep(context.make_array(kind)(context, builder, array).data, [offset]))
        function = ir.FunctionType(ir.VoidType(), [pointer.type for pointer in pointers])
        builder.call(builder.inttoptr(arguments[0], function.as_pointer()), pointers)

    return types.void(address, places), generate


@_operation(lanes, types.float32)
def splat(builder: ir.IRBuilder, scalar: ir.Value) -> ir.Value:
    return _splat(builder, scalar, _VECTOR)


@_operation(lanes)
def lane_numbers(_: ir.IRBuilder) -> ir.Value:
    return ir.Constant(_VECTOR, [float(lane) for lane in range(WIDTH)])


@_operation(lanes, lanes, lanes, lanes)
def fma(builder: ir.IRBuilder, a: ir.Value, b: ir.Value, c: ir.Value) -> ir.Value:
    return _llvm(builder, "fmuladd", a, b, c)


@_operation(lanes, lanes)
def sqrt(builder: ir.IRBuilder, x: ir.Value) -> ir.Value:
    return _llvm(builder, "sqrt", x)


@_operation(lanes, lanes, lanes, lanes, lanes)
def if_less(builder: ir.IRBuilder, a: ir.Value, b: ir.Value, then: ir.Value, otherwise: ir.Value) -> ir.Value:
    return builder.select(builder.fcmp_ordered("<", a, b), then, otherwise)


@_operation(lanes, lanes, lanes)
def maximum(builder: ir.IRBuilder, a: ir.Value, b: ir.Value) -> ir.Value:
    """A NaN in either gives `b`, as for `minimum`: put the value second and clamping keeps its NaN."""
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


@_operation(lanes, lanes, lanes)
def minimum(builder: ir.IRBuilder, a: ir.Value, b: ir.Value) -> ir.Value:
    return builder.select(builder.fcmp_ordered("<", a, b), a, b)


@_operation(lanes, lanes)
def flush(builder: ir.IRBuilder, x: ir.Value) -> ir.Value:
    """Zero for a negligible value."""
    small = builder.fcmp_ordered("<", _llvm(builder, "fabs", x), _constant(NEGLIGIBLE))
    return builder.select(small, _constant(0.0), x)


@_operation(lanes, lanes)
def exp(builder: ir.IRBuilder, x: ir.Value) -> ir.Value:
    """exp(x) for x in [-80, 80], to about 4e-6 relative error."""
    # Adding 1.5 * 2**23 rounds x / ln 2 to an integer held in the low mantissa bits.
    shifted = _llvm(builder, "fmuladd", x, _constant(1.44269504), _constant(12582912.0))
    rest = _llvm(builder, "fmuladd", builder.fsub(shifted, _constant(12582912.0)), _constant(-0.69314718), x)
    series = _constant(1 / 120)
    for coefficient in (1 / 24, 1 / 6, 1 / 2, 1.0, 1.0):
        series = _llvm(builder, "fmuladd", series, rest, _constant(coefficient))
    exponent = builder.shl(builder.bitcast(shifted, _BITS), ir.Constant(_BITS, [23] * WIDTH))
    return builder.bitcast(builder.add(builder.bitcast(series, _BITS), exponent), _VECTOR)


def _halved(builder: ir.IRBuilder, value: ir.Value, count: int, join: Callable) -> ir.Value:
    while (half := value.type.count // 2) >= count:
        value = join(_pick(builder, value, value, range(half)), _pick(builder, value, value, range(half, 2 * half)))
    return value


def _reduce(builder: ir.IRBuilder, value: ir.Value, join: Callable[[ir.Value, ir.Value], ir.Value]) -> ir.Value:
    return builder.extract_element(_halved(builder, value, 1, join), _INT(0))


@_operation(types.float32, lanes)
def total(builder: ir.IRBuilder, x: ir.Value) -> ir.Value:
    return _reduce(builder, x, builder.fadd)


@_operation(types.float32, lanes)
def least(builder: ir.IRBuilder, x: ir.Value) -> ir.Value:
    return _reduce(builder, x, lambda a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))


@_operation(types.void, _FLOATS, types.intp, lanes, lanes)
def begin_dot(builder: ir.IRBuilder, partials: Callable, offset: ir.Value, a: ir.Value, b: ir.Value) -> None:
    """Store a * b summed down to FOLD lanes; `finish_dots` completes FOLD of these at once."""
    value = None
    for start in range(0, WIDTH, _CHAINS):
        left, right = (_pick(builder, vector, vector, range(start, start + _CHAINS)) for vector in (a, b))
        value = builder.fmul(left, right) if value is None else _llvm(builder, "fmuladd", left, right, value)
    builder.store(_halved(builder, value, FOLD, builder.fadd), partials(offset, _FOLDED), align=4)


@_operation(types.void, _FLOATS, types.intp, _FLOATS, types.intp)
def finish_dots(builder: ir.IRBuilder, partials: Callable, offset: ir.Value, sums: Callable, at: ir.Value) -> None:
    """Add FOLD consecutive dot products to `sums`, through one transposing tree."""
    first = partials(offset, _FOLDED, FOLD)
    rows = [builder.load(builder.gep(first, [_INT(row)]), align=4) for row in range(FOLD)]
    while half := len(rows) // 2:
        # A lane keeps one of two rows, and adds that row's lane from `half` away. That is one blend and one shuffle.
        own = [lane + FOLD * bool(lane & half) for lane in range(FOLD)]
        across = [lane ^ half for lane in own]
        pairs = zip(rows[:half], rows[half:], strict=True)
        rows = [builder.fadd(_pick(builder, a, b, own), _pick(builder, a, b, across)) for a, b in pairs]
    target = sums(at, _FOLDED)
    builder.store(builder.fadd(builder.load(target, align=4), rows[0]), target, align=4)


def _define(python_operator: Callable, emit: Callable) -> None:
    operation = _operation(lanes, lanes, lanes)(emit)
    overload(python_operator, jit_options={"forceinline": True})(
        lambda a, b: (lambda a, b: operation(a, b)) if a == lanes and b == lanes else None
    )


_define(operator.add, ir.IRBuilder.fadd)
_define(operator.sub, ir.IRBuilder.fsub)
_define(operator.mul, ir.IRBuilder.fmul)
_define(operator.truediv, ir.IRBuilder.fdiv)
