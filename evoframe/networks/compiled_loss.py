"""Turn a plugin's loss, a plain Python method, into machine code that the training kernel calls."""

import ctypes
import math
import operator
import threading
from collections.abc import Callable, Iterator
from functools import cache
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numba
import numpy as np
from numba import types
from numba.core import ir
from numba.core.compiler import CompilerBase, DefaultPassBuilder
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.ir_utils import build_definitions, find_const, guard
from numba.core.untyped_passes import IRProcessing

from evoframe.digests import digest
from evoframe.kernels.descent import LOSS_LINES
from evoframe.kernels.lanes import WIDTH
from evoframe.networks import elementary

STEP = 1e-4  # of an output, to either side: the slope is a central difference
LARGEST_LOG = 40.0  # of an output under the log link
_STEEPEST = 1e4  # One row far up an exponential must not fill Adam's memory.
_FLOATS, _DOUBLES = types.CPointer(types.float32), types.CPointer(types.float64)

_IN_PLACE_OF: dict[Any, Any] = {
    **{
        getattr(module, name): getattr(elementary, name)
        for module in (math, np)
        for name in ("exp", "log", "log1p", "expm1", "cosh", "tanh")
    },
    **dict.fromkeys((pow, math.pow, np.power), elementary.power),
    np.logaddexp: elementary.logaddexp,
    # Numba's own make arrays, even of single numbers.
    np.where: elementary.scalar(lambda condition, then, otherwise: then if condition else otherwise),
    np.clip: elementary.scalar(lambda x, low, high: min(max(x, low), high)),
}


class CompiledLoss:
    """Raises Numba's errors if the method cannot be compiled."""

    def __init__(self, value: Callable[[float, float], float], has_log_link: bool) -> None:
        compiled = _jitted(value)

        def values(count: int, predictions: Any, targets: Any, results: Any) -> None:
            for row in range(count):
                results[row] = compiled(predictions[row], targets[row])

        def block(outputs: Any, cells: Any, errors: Any, slopes: Any) -> None:
            """`cells` are as in `descent.Loss`. A slope is half the error's, as it is for the squared error."""
            lines = numba.carray(cells, (LOSS_LINES, WIDTH))
            if has_log_link:  # In a loop of its own, since the CPU overlaps short turns better.
                for row in range(WIDTH):
                    slopes[row] = elementary.exp(min(max(np.float64(outputs[row]), -LARGEST_LOG), LARGEST_LOG))
            for row in range(WIDTH):
                target, base, span, factor = lines[0, row], lines[1, row], lines[2, row], lines[3, row]
                output = np.float64(slopes[row] if has_log_link else outputs[row])
                prediction, step = base + span * output, STEP * span * (output if has_log_link else 1.0)
                above, below = compiled(prediction + step, target), compiled(prediction - step, target)
                errors[row] = ((above + below) / 2 - lines[4, row]) * factor
                slopes[row] = min(max((above - below) * factor * (0.25 / STEP), -_STEEPEST), _STEEPEST)

        options = {"error_model": "numpy", "fastmath": {"contract"}}
        self._values = numba.cfunc(types.void(types.intp, _DOUBLES, _DOUBLES, _DOUBLES), **options)(values)
        self._block = numba.cfunc(types.void(_FLOATS, _DOUBLES, _FLOATS, _FLOATS), **options)(block)
        self.address: int = self._block.address

    def __call__(self, predictions: np.ndarray, targets: np.ndarray) -> np.ndarray:
        pair = [np.ascontiguousarray(array, float) for array in np.broadcast_arrays(predictions, targets)]
        results, doubles = np.full(pair[0].shape, np.nan), ctypes.POINTER(ctypes.c_double)
        self._values.ctypes(results.size, *(array.ctypes.data_as(doubles) for array in (*pair, results)))
        return results


_known: dict[object, CompiledLoss] = {}
_compiling = threading.Lock()


def compiled_loss(value: Callable[[float, float], float], has_log_link: bool) -> CompiledLoss:
    """Compiled once in a process, unless something that it reads has changed, as it may in a notebook."""
    key = has_log_link, *_frozen_in(value, (), [])
    with _compiling:
        if key not in _known:
            _known[key] = CompiledLoss(value, has_log_link)
        return _known[key]


def _frozen_in(value: Any, names: tuple[str, ...], seen: list[object]) -> Iterator[object]:
    """All that compiling takes for a constant. Of a module, that is the `names` which the code mentions."""
    if not (_is_helper(value) or isinstance(value, ModuleType)):
        yield digest(value)
    elif (place := (value, names)) not in seen:
        seen.append(place)
        if isinstance(value, ModuleType):
            read = [vars(value).get(name) for name in names]
        else:
            yield (code := value.__code__)
            inner = (constant for constant in code.co_consts if isinstance(constant, CodeType))
            names = tuple(name for own in (code, *inner) for name in own.co_names)
            read = [*map(value.__globals__.get, names), *(cell.cell_contents for cell in value.__closure__ or ())]
            read += [value.__defaults__, *(getattr(getattr(value, "__self__", None), name, None) for name in names)]
        for item in read:
            yield from _frozen_in(item, names, seen)


def _is_helper(function: Any) -> bool:
    is_python = isinstance(function, FunctionType | MethodType)
    return is_python and str(function.__module__).partition(".")[0] not in ("numpy", "scipy", "pydantic")


def _jitted(function: Callable[..., Any]) -> Any:
    """Numba takes a module's attributes for constants, so a module stands in for a method's `self`."""
    if not isinstance(function, MethodType):
        return numba.njit(forceinline=True, error_model="numpy", pipeline_class=_Compiler)(function)
    owner, unbound, stand_in = function.__self__, _jitted(function.__func__), ModuleType("self")

    @cache
    def attribute(name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        found = getattr(owner, name)
        return tuple(found) if isinstance(found, list) else _substitute(found) or found

    vars(stand_in)["__getattr__"] = attribute
    return elementary.scalar(lambda *numbers: unbound(stand_in, *numbers))


def _substitute(function: Any) -> Any:
    """What to call in its place, if anything: a version that runs on vectors, or a compiled helper of the plugin's."""
    if _is_helper(function):
        return _jitted(function)
    return next((own for usual, own in _IN_PLACE_OF.items() if usual is function), None)


@register_pass(mutates_CFG=False, analysis_only=False)
class _Substitution(FunctionPass):
    _name = "evoframe_substitution"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        known: dict[str, Any] = {}  # the variables that hold a global, or an attribute of a module
        for block in state.func_ir.blocks.values():
            for statement in list(block.find_insts(ir.Assign)):
                value, name, operation = statement.value, statement.target.name, getattr(statement.value, "op", None)
                if isinstance(value, ir.Global | ir.FreeVar):
                    known[name] = value.value
                elif operation == "getattr" and isinstance(module := known.get(value.value.name), ModuleType):
                    known[name] = getattr(module, value.attr, None)
                elif operation == "binop" and value.fn is operator.pow and not _is_whole(state, value.rhs):
                    power = block.scope.make_temp(value.loc)
                    definition = ir.Assign(ir.Global("power", elementary.power, value.loc), power, value.loc)
                    block.body.insert(block.body.index(statement), definition)
                    statement.value = ir.Expr.call(power, (value.lhs, value.rhs), (), value.loc)
                if own := _substitute(known.pop(name) if callable(known.get(name)) else None):
                    statement.value = ir.Global(own.__name__, own, value.loc)
        state.func_ir._definitions = build_definitions(state.func_ir.blocks)
        return True


def _is_whole(state: Any, variable: ir.Var) -> bool:
    return isinstance(guard(find_const, state.func_ir, variable), int)


class _Compiler(CompilerBase):
    def define_pipelines(self) -> list[Any]:
        pipeline = DefaultPassBuilder.define_nopython_pipeline(self.state)
        pipeline.add_pass_after(_Substitution, IRProcessing)
        pipeline.finalize()
        return [pipeline]
