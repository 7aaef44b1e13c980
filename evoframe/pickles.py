"""A pickle names the module of each of its classes, so the modules that have moved still answer to their old names."""

import sys
from functools import partial
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec
from typing import Any

_MOVED = {
    "evoframe.api.trained": "evoframe.api.trained_model",
    "evoframe.data": "evoframe.tables",
    "evoframe.data.options": "evoframe.tables.options",
    "evoframe.data.preparation": "evoframe.preparation.inputs",
    "evoframe.data.steps": "evoframe.preparation.steps",
    "evoframe.data.target": "evoframe.preparation.target",
    "evoframe.orchestrator.fitting": "evoframe.pipeline.single_fit",
    "evoframe.orchestrator.results": "evoframe.results",
}


def register_moved_modules() -> None:
    """Nothing is imported until a pickle asks for a class."""
    for old, new in _MOVED.items():
        sys.modules[old] = module_from_spec(ModuleSpec(old, None))
        vars(sys.modules[old])["__getattr__"] = partial(_class_in, new)


def _class_in(module: str, name: str) -> Any:
    if not name[:1].isupper():  # Many tools ask every loaded module for `__file__` and the like.
        raise AttributeError(name)
    return getattr(import_module(module), name)
