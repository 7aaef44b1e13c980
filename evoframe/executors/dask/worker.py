"""What runs on a Dask worker."""

import pickle
import platform
import sys
import threading
from functools import cache
from importlib.metadata import version
from inspect import getmodule
from pathlib import Path
from typing import Any

from distributed import get_worker

from evoframe.digests import digest, source_digest
from evoframe.errors import Stopped
from evoframe.executors import Event, Failed, Finished, explain, library_versions
from evoframe.registry.discovery import installed
from evoframe.training.libraries import restrain_libraries
from evoframe.training.resources import NoJournal, Resources, core_digest

_SECONDS_BETWEEN_LOOKS = 0.25
_loading = threading.Lock()


@cache
def environment() -> dict[str, str]:
    """All that results depend on. Cached, so that it describes what is loaded even after an upgrade on disk."""
    found = {"Python": ".".join(platform.python_version_tuple()[:2]), **library_versions()}
    found["evoframe"] = f"{version('evoframe')} (source {core_digest()[:8]})"
    for origin, plugin in installed():
        if module := getmodule(plugin):
            package = sys.modules[module.__name__.partition(".")[0]]
            paths = map(Path, getattr(package, "__path__", [package.__file__]))
            sources = digest(*(source_digest(path) for path in paths if path.exists()))
            found[f"the plugin {package.__name__}"] = f"{origin} (source {sources[:8]})"
    return found


def refusal(wanted: dict[str, str], plugins: bytes) -> str | None:
    """Why this worker cannot serve the client. The arguments are plain, so that any version can read them."""
    own = environment()
    for name, needed in wanted.items():
        if own.get(name) != needed:
            return f"its version of {name} is {own.get(name, 'missing')}, but the client's is {needed}"
    with _loading:
        module = pickle.loads(plugins).difference()
    return module and f"the code or the globals of its {module} are not the client's"


def _stop_when_cancelled(state: Any, resources: Resources, ended: threading.Event) -> None:
    """Dask cannot interrupt a thread. It only marks the task, also when the client has died."""
    while not ended.wait(_SECONDS_BETWEEN_LOOKS):
        if state.state == "cancelled":
            resources.stop()


def run_item(
    topic: str, number: int, plugins: bytes, pickled_task: bytes, data: bytes
) -> tuple[Finished | Failed, dict[str, int]]:
    """One search on one core, and the count of its trainings. `pickled_task` may name classes that `plugins` define."""
    worker, ended = get_worker(), threading.Event()

    def emit(hook: str, content: object) -> None:
        worker.log_event(topic, (number, pickle.dumps(Event(hook, content))))

    with restrain_libraries(), Resources(1, NoJournal()) as resources:
        state = worker.state.tasks[worker.get_current_task()]
        threading.Thread(target=_stop_when_cancelled, args=(state, resources, ended), daemon=True).start()
        try:
            with _loading:
                pickle.loads(plugins).load()
            work, task = pickle.loads(pickled_task)
            return Finished(number, work(task, pickle.loads(data), resources, emit)), dict(resources.trainings)
        except Stopped:
            return Failed(number, "its worker was told to stop it."), {}
        except BaseException as error:  # A plugin's `sys.exit` must not end the worker.
            return Failed(number, explain(error)), dict(resources.trainings)
        finally:
            ended.set()
