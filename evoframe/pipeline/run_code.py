"""Identify the code behind each model's results, so that the journal never answers for other code."""

import sys
import uuid
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from evoframe.api import Component, Exporter, Reader
from evoframe.config.model_plan import ModelPlan
from evoframe.digests import digest
from evoframe.executors import library_versions
from evoframe.options import Options
from evoframe.pipeline.experiment import Experiment
from evoframe.pipeline.tasks import components_of
from evoframe.registry import Registry
from evoframe.registry.fingerprints import Fingerprint
from evoframe.registry.source_digests import is_evoframes, library_digest, warn_of_edit
from evoframe.registry.user_code import UserCode


class RunCode:
    """Made before any search, since searches may change their plugins' globals."""

    def __init__(self, registry: Registry, experiments: Sequence[Experiment]) -> None:
        self._registry, self._library_digest = registry, cache(library_digest)
        self._fingerprints: dict[int, tuple[object, Fingerprint]] = {}
        plugged = (cls for cls in registry.origins if not is_evoframes(cls.__module__))
        self._offered = [cls for cls in plugged if not issubclass(cls, Reader | Exporter)]
        # All that plugins offer counts for every model, so that models with different operators share a teacher.
        common = registry.code_digest, library_versions(), sys.version_info[:2], self._digest(self._offered)
        self.digests: dict[str, dict[str, str]] = {}  # by experiment and label
        self.plugins: dict[str, dict[str, str]] = {}  # by experiment and plugin
        self.doubts: set[str] = set()
        for experiment in experiments:
            parts = {plan.label: self._parts(experiment, plan) for plan in experiment.models}
            self.digests[experiment.name] = {label: digest(common, self._own(used)) for label, used in parts.items()}
            self.plugins[experiment.name] = self._plugins([part for used in parts.values() for part in used])
        fingerprints = [fingerprint for _, fingerprint in self._fingerprints.values()]
        self.for_workers = UserCode.of(registry.files, fingerprints)
        for module in sorted({module for fingerprint in fingerprints for module in fingerprint.outdated}):
            warn_of_edit(module)

    def _parts(self, experiment: Experiment, plan: ModelPlan) -> list[object]:
        components = components_of(plan, experiment.columns, experiment.options.splitter, experiment.metrics)
        parts = _beyond_settings(components)
        return [part for part in parts if not _is_bundled(part) or self._fingerprint(part).globals]  # or is patched

    def _fingerprint(self, part: object) -> Fingerprint:
        if id(part) not in self._fingerprints:
            self._fingerprints[id(part)] = part, Fingerprint(part)
        return self._fingerprints[id(part)][1]

    def _digest(self, parts: Iterable[object]) -> str:
        fingerprints = list(map(self._fingerprint, parts))
        packages = sorted({package for fingerprint in fingerprints for package in fingerprint.packages})
        return digest(*(fingerprint.digest for fingerprint in fingerprints), *map(self._library_digest, packages))

    def _own(self, parts: Sequence[object]) -> str:
        """What only this model uses. If any part is in doubt, a digest that nothing else has."""
        for part in parts:
            if doubt := self._fingerprint(part).doubt:
                message = f"evoframe cannot tell whether {_name(part)} has changed, because {doubt}."
                self.doubts.add(f"{message} Its searches are not reused from the journal.")
                return uuid.uuid4().hex
        return self._digest(part for part in parts if not any(part is cls for cls in self._offered))

    def _plugins(self, parts: Sequence[object]) -> dict[str, str]:
        """Every loaded plugin, and the classes that were given as objects."""
        origins, found = self._registry.origins, {}
        for origin, source in self._registry.source_digests.items():
            found[origin] = digest(source, self._digest(cls for cls in self._offered if origins[cls] == origin))
        classes = [part for part in parts if isinstance(part, type) and part not in origins]
        return found | {f"{cls.__module__}.{cls.__qualname__}": self._digest([cls]) for cls in classes}


def _beyond_settings(value: object) -> Iterator[object]:
    """What `settings_of` gives by name or not at all: classes, their private state, and any other object."""
    if isinstance(value, Options):
        yield (cls := type(value))
        if not _is_bundled(cls):
            defaults = {name: attribute.default for name, attribute in cls.__private_attributes__.items()}
            if (state := value.__pydantic_private__) and Fingerprint(state).digest != Fingerprint(defaults).digest:
                yield state
        value = vars(value)
    if type(value) in (dict, list, tuple):
        for item in value.values() if isinstance(value, dict) else value:  # type: ignore[attr-defined]
            yield from _beyond_settings(item)
    elif type(value) not in (type(None), bool, int, float, str):
        yield value


def _is_bundled(part: object) -> bool:
    return isinstance(part, type) and is_evoframes(part.__module__)


def _name(part: object) -> str:
    if isinstance(part, type) and issubclass(part, Component):
        return f'"{part.name}"'
    return f"an option's {type(part).__name__}"
