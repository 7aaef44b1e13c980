"""Find plugins: installed ones by their entry points, and the files that an experiment names."""

import linecache
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.metadata import entry_points
from importlib.util import decode_source
from pathlib import Path
from types import ModuleType

from evoframe.api.faults import described, raised_at
from evoframe.digests import digest
from evoframe.errors import UsageError
from evoframe.registry.source_digests import noting_imports


@dataclass(frozen=True)
class PluginFile:
    """It carries its source, so that it also loads on a worker that cannot see the file."""

    path: str
    source: bytes

    @classmethod
    def read(cls, path: Path) -> "PluginFile":
        """It will be executed anew, since what it imports or reads may have changed."""
        try:
            (file := cls(str(path), path.read_bytes())).forget()
        except (OSError, ValueError) as error:
            raise UsageError(f"cannot read the plugin {path}: {getattr(error, 'strerror', error)}") from None
        return file

    @property
    def module(self) -> str:
        return f"evoframe_plugin_{digest(self.path, self.source)}"

    def forget(self) -> None:
        sys.modules.pop(self.module, None)

    def load(self) -> ModuleType:
        name = self.module
        if name not in sys.modules:
            module = sys.modules[name] = ModuleType(name)
            module.__file__ = self.path
            try:
                text = decode_source(self.source)
                # With no modification time, tracebacks and `inspect` take these lines and not the file's.
                linecache.cache[self.path] = (len(text), None, text.splitlines(keepends=True), self.path)
                with noting_imports():
                    exec(compile(text, self.path, "exec"), module.__dict__)
            except (Exception, SystemExit) as error:
                del sys.modules[name]
                raise _failure(error, self.path, name) from error
        return sys.modules[name]


def _failure(error: BaseException, plugin: str, module: str) -> UsageError:
    if isinstance(error, SyntaxError):
        return UsageError(
            f"{error.filename or plugin}, line {error.lineno}: the plugin is not valid Python: {error.msg}"
        )
    return UsageError(f"{raised_at(error, module, module)}: loading the plugin {plugin} raised {described(error)}")


def installed() -> Iterator[tuple[str, object]]:
    """Each plugin with its origin. pluggy's own loader would silently skip an entry point whose name is taken."""
    for point in sorted(entry_points(group="evoframe"), key=lambda point: point.value):
        origin = f"{point.dist.name} {point.dist.version}" if point.dist else point.value
        try:
            with noting_imports():
                plugin = point.load()
        except (Exception, SystemExit) as error:
            raise UsageError(f"{_failure(error, origin, point.module)}\nRepair or uninstall it.") from error
        if callable(plugin):
            raise UsageError(f'{origin}: an entry point must name the module with the hooks, not "{point.value}".')
        yield origin, plugin
