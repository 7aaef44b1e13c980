"""A hash of users' code as it is in memory, with all that it reaches: helpers, bases, closures, globals and imports.

Source files would not do: a notebook has none, and Python goes on running a module whose file has been edited.
"""

import copyreg
import io
import os
import pickle
import random
import sys
import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property, reduce
from importlib.util import resolve_name
from types import CodeType, FunctionType, MappingProxyType, MethodType, ModuleType
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numba.core.dispatcher import Dispatcher
from pydantic import BaseModel

from evoframe.api import Component
from evoframe.digests import digest
from evoframe.registry.references import Import, References
from evoframe.registry.source_digests import is_evoframes, is_library, is_outdated

_PLAIN = (type(None), bool, int, float, complex, str)
_LOCKS = (type(threading.Lock()), type(threading.RLock()))
# Every distribution of scipy.stats holds the first. Their states differ in each process, and are no part of the code.
_UNSEEDED = (np.random.mtrand._rand, vars(random)["_inst"])
_IMMUTABLE_TYPE = 1 << 8  # the flag of a class that is written in C
_when_unused: WeakKeyDictionary[object, str] = WeakKeyDictionary()


class Fingerprint:
    def __init__(self, value: object) -> None:
        self.doubt: str | None = None  # why the digest may stay the same when the behaviour changes
        self.packages: set[str] = set()  # those that count by name alone: libraries, and compiled extensions
        self.globals: dict[str, set[str]] = defaultdict(set)  # the names that it reached, by module
        self.outdated: set[str] = set()  # the modules whose files hold other code than is running
        self._seen: dict[int, tuple[object, str]] = {}  # It holds each value, so that no other gets the same id.
        self.digest = digest(self._of(value))

    def _of(self, value: Any) -> str:
        if type(value) in _PLAIN:
            return ascii(value)
        if id(value) not in self._seen:
            name = value.__qualname__ if isinstance(value, type | FunctionType) else ""
            self._seen[id(value)] = value, f"<{name}>"  # for the parts that lead back to it
            try:
                content = [value] if type(value) is bytes else map(self._of, self._parts(value))
                self._seen[id(value)] = value, digest(type(value).__name__, *content)
            except (Exception, SystemExit):  # This runs the objects' own code.
                self.doubt = self.doubt or f"it holds a {type(value).__name__}, which cannot be hashed"
        return self._seen[id(value)][1]

    def _parts(self, value: Any) -> Iterable[object]:
        if type(value) in (tuple, list):
            return value
        if type(value) in (dict, MappingProxyType):
            return (part for pair in value.items() for part in pair)
        if type(value) in (set, frozenset):
            return sorted(map(self._of, value))
        match value:
            case type():
                return self._class(value)
            case FunctionType():
                return self._function(value)
            case ModuleType():
                return self._module(value)
            case CodeType():  # without its file and line numbers
                layout = value.co_argcount, value.co_kwonlyargcount, value.co_flags, value.co_exceptiontable
                return *layout, value.co_code, value.co_consts, value.co_names, value.co_varnames, value.co_freevars
            case MethodType():
                return value.__func__, value.__self__
            case classmethod() | staticmethod():
                return [value.__func__]
            case property():
                return value.fget, value.fset, value.fdel
            case Dispatcher():
                return [self._remembering(value, value.py_func, is_used=bool(value.overloads))]
        if isinstance(value, _LOCKS) or (isinstance(value, io.IOBase) and not value.readable()):
            return ()
        if any(value is generator for generator in _UNSEEDED):
            return ()
        return self._instance(value)

    def _instance(self, value: Any) -> Iterable[object]:
        """As pickle would take it apart."""
        reducer = copyreg.dispatch_table.get(type(value))
        reduced = reducer(value) if reducer else value.__reduce_ex__(4)
        if not isinstance(reduced, str):
            return [list(part) if isinstance(part, Iterator) else part for part in reduced]
        if hasattr(value, "cache_info"):
            return [self._remembering(value, value.__wrapped__, is_used=bool(value.cache_info().currsize))]
        self._note_package(getattr(value, "__module__", None) or "builtins")
        return [pickle.dumps(value, 4)]

    def _remembering(self, wrapper: object, function: FunctionType, is_used: bool) -> str:
        """Numba's compiled code and `functools.cache`'s answers stay as they are when the globals change."""
        now = self._of(function)
        if not is_used:
            _when_unused[wrapper] = now
        elif _when_unused.setdefault(wrapper, now) != now:
            self.doubt = self.doubt or f"{function.__qualname__} was compiled or cached with other globals"
        return now

    def _class(self, value: type) -> Iterator[object]:
        yield value.__qualname__
        if self._is_a_librarys(value) or value.__flags__ & _IMMUTABLE_TYPE:
            yield self._note_package(value.__module__)
            yield from self._patches(value)
            return
        self.globals[value.__module__].add(value.__qualname__.partition(".")[0])
        yield from (type(value), *value.__bases__)
        for name, member in sorted(vars(value).items()):
            # The others are the bookkeeping of Python and pydantic, which changes as the class is used.
            if not name.startswith(("__", "_abc_")) or isinstance(member, FunctionType | classmethod | staticmethod):
                yield from (name, member)
        if issubclass(value, BaseModel):
            fields: dict[str, Any] = value.model_fields | value.__private_attributes__
            yield {name: (field.default, field.default_factory) for name, field in fields.items()}

    def _patches(self, cls: type) -> Iterator[FunctionType]:
        """The user's functions that have been put in place of the methods of evoframe's own components."""
        for base in cls.__mro__ if issubclass(cls, Component) else ():
            for member in vars(base).values() if is_evoframes(base.__module__) else ():
                if isinstance(member, FunctionType) and not self._is_library(member.__globals__.get("__name__", "")):
                    self.globals[cls.__module__].add(cls.__qualname__)
                    yield member

    def _function(self, function: FunctionType) -> Iterator[object]:
        home, code = function.__globals__.get("__name__", ""), function.__code__
        if self._is_library(home):
            yield from (self._note_package(home), code.co_qualname)
            if self._is_a_librarys(function):
                return
        else:
            yield code
            yield from self._referenced(function, home)
            if is_outdated(home, code):
                self.outdated.add(home)
        yield from (function.__defaults__, function.__kwdefaults__, vars(function))
        for cell in function.__closure__ or ():
            try:
                yield cell.cell_contents
            except ValueError:  # The variable has no value yet.
                yield None

    def _referenced(self, function: FunctionType, home: str) -> Iterator[object]:
        references, where = References(function.__code__), function.__qualname__
        if how := references.unknowable():
            self.doubt = self.doubt or f"{where} {how}"
        for chain in references.globals:
            yield self._global(home, function.__globals__, *chain)
        for statement in references.imports:
            try:
                yield self._imported(statement, function.__globals__)
            except (Exception, SystemExit):
                self.doubt = self.doubt or f"{where} imports {statement.name}, which cannot be imported beforehand"
        if {"environ", "getenv"} & {*references.names}:
            texts = [*references.texts, *(function.__globals__.get(chain[0]) for chain in references.globals)]
            yield [os.environ.get(text) for text in texts if isinstance(text, str) and text.isidentifier()]

    def _global(self, home: str, namespace: dict[str, Any], name: str, *attributes: str) -> object:
        """Of a user's module, only the part that is used."""
        if name not in namespace or name == "__file__":
            return namespace.get("__getattr__")
        self.globals[home].add(name)
        if is_outdated(home):
            self.outdated.add(home)
        value = namespace[name]
        if attributes and isinstance(value, ModuleType) and attributes[0] in vars(value):
            return value if self._is_library(value.__name__) else self._global(value.__name__, vars(value), *attributes)
        return value

    def _imported(self, statement: Import, namespace: dict[str, Any]) -> object:
        """A user's module is imported now, so that what is hashed is what will run."""
        name = resolve_name("." * statement.level + statement.name, namespace.get("__package__"))
        if self._is_library(name):
            return self._note_package(name)
        module = __import__(name, fromlist=statement.names)
        return [self._global(name, vars(module), wanted) for wanted in statement.names] or module

    def _module(self, module: ModuleType) -> Iterator[object]:
        if self._is_library(module.__name__):
            yield self._note_package(module.__name__)
            return
        for name in sorted(vars(module)):
            if not name.startswith("__") or name == "__getattr__":
                yield from (name, self._global(module.__name__, vars(module), name))

    def _note_package(self, module: str) -> str:
        self.packages.add(module.partition(".")[0])
        return module

    def _is_a_librarys(self, value: type | FunctionType) -> bool:
        """Not one that a library has made of a user's parts, as a decorator does."""
        home = sys.modules.get(value.__module__)
        found = reduce(lambda owner, name: getattr(owner, name, None), value.__qualname__.split("."), home)
        return found is value and self._is_library(value.__module__)

    def _is_library(self, module: str) -> bool:
        package = module.partition(".")[0]
        return is_evoframes(package) or (package not in self._plugins and is_library(package))

    @cached_property
    def _plugins(self) -> set[str]:
        """A package that defines components is the user's, wherever it is installed."""
        classes: list[type] = [Component]
        for base in classes:
            classes += base.__subclasses__()
        return {cls.__module__.partition(".")[0] for cls in classes} - {"pydantic", *sys.stdlib_module_names}
