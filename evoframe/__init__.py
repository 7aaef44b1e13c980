"""Evolve small neural networks for tables, and learn honestly how well they generalise.

Names load on first use, so that importing this package costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from evoframe import pickles as _pickles
from evoframe.training import import_time as _import_time  # noqa: F401  (notes the time)

if TYPE_CHECKING:
    from evoframe.api import *  # noqa: F403
    from evoframe.errors import EvoframeError as EvoframeError
    from evoframe.estimators import EvolvedClassifier as EvolvedClassifier
    from evoframe.estimators import EvolvedRegressor as EvolvedRegressor
    from evoframe.results import Results as Results
    from evoframe.results import open_run as open_run
    from evoframe.results import run as run
    from evoframe.stepping import Search as Search
    from evoframe.store.models import load as load

_pickles.register_moved_modules()

_HOMES = {
    "EvoframeError": "errors",
    "EvolvedClassifier": "estimators",
    "EvolvedRegressor": "estimators",
    "Results": "results",
    "Search": "stepping",
    "load": "store.models",
    "open_run": "results",
    "run": "results",
}


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("evoframe")
    if name == "__all__":
        return sorted([*_HOMES, *import_module("evoframe.api").__all__])
    if name in _HOMES:
        return getattr(import_module(f"evoframe.{_HOMES[name]}"), name)
    # `from evoframe import limits` asks here first, and must not start loading the rest.
    is_module = name.startswith("_") or import_module("importlib.util").find_spec(f"evoframe.{name}")
    if not is_module and name in (api := import_module("evoframe.api")).__all__:
        return getattr(api, name)
    raise AttributeError(f"module 'evoframe' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __getattr__("__all__")
