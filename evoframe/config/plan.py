"""Validate an experiment file as far as that is possible without its tables."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from evoframe import limits
from evoframe.config.experiment_file import merged, read_document
from evoframe.config.grid import Variant, variants
from evoframe.config.mistakes import KeyPath, Mistakes, as_toml
from evoframe.config.model_plan import ModelPlan, Planner
from evoframe.config.schema import ExperimentOptions, FileOptions, InheritedOptions
from evoframe.errors import UsageError, unknown
from evoframe.options import Options
from evoframe.registry import PluginFile, Registry

_Options = TypeVar("_Options", bound=Options)


@dataclass(frozen=True)
class ExperimentPlan:
    name: str
    options: ExperimentOptions
    models: tuple[ModelPlan, ...]  # those that are valid


def _without(table: dict[str, Any], wrong: list[KeyPath]) -> dict[str, Any]:
    """A wrong metric or column goes alone, as the others do not depend on it."""
    keys, items = {path[:1] for path in wrong}, {path[:2] for path in wrong}
    kept = {key: value for key, value in table.items() if (key,) not in keys}
    if isinstance(metrics := table.get("metrics"), list) and ("metrics",) not in items:
        kept["metrics"] = [metric for place, metric in enumerate(metrics) if ("metrics", place) not in items]
    if isinstance(columns := table.get("columns"), dict) and ("columns",) not in items:
        kept["columns"] = {name: column for name, column in columns.items() if ("columns", name) not in items}
    return kept


class Plan(Planner):
    """What could be understood of the file. `mistakes` holds the rest, and grows when the tables are checked."""

    def __init__(self, source: str | Path | Mapping[str, Any]) -> None:
        self.file = None if isinstance(source, Mapping) else Path(source)
        document = dict(source) if isinstance(source, Mapping) else read_document(Path(source))
        self.folder = self.file.parent if self.file else Path()
        self.mistakes = Mistakes(str(self.file or "the settings"), document)
        top = self._valid_part(FileOptions, document, (), None) or FileOptions()
        self.title, self.seed = top.title, top.seed
        super().__init__(self._load_plugins(top.plugins), self.mistakes)
        if not document.get("experiments"):
            self.mistakes.add(("experiments",), "there is none. Add a table [experiments.NAME] with `data`.")
        self.names = tuple(top.experiments)
        self._check_distinct(self.names, ("experiments",))
        tables = {name: merged(top.defaults, table) for name, table in top.experiments.items()}
        self.experiments = [plan for name, table in tables.items() if (plan := self._experiment(name, table))]

    def _load_plugins(self, paths: list[str]) -> Registry:
        files = []
        for place, path in enumerate(paths):
            with self.mistakes.at("plugins", place):
                file = PluginFile.read(self.folder / path)
                file.load()
                files.append(file)
        if len(files) < len(paths):
            self.mistakes.raise_any()  # Their components would all be reported as unknown.
        return Registry(files)

    def _valid_part(self, schema: type[_Options], table: Any, path: KeyPath, context: Any) -> _Options | None:
        """Note the mistakes, and go on without the keys that hold them, so that later checks find theirs too."""
        with self.mistakes.at(*path, given=table):
            try:
                return schema.model_validate(table, context=context)
            except ValidationError as error:
                wrong = [fault["loc"] for fault in error.errors()]
                raise
        try:
            return schema.model_validate(_without(table, wrong), context=context)
        except (ValidationError, AttributeError):
            return None

    def _experiment(self, name: str, table: Any) -> ExperimentPlan | None:
        path = ("experiments", name)
        options = self._valid_part(ExperimentOptions, table, path, self.registry.build)
        written = table.get("models") if isinstance(table, dict) else None
        expanded: list[tuple[KeyPath, Variant]] = []
        for label, model in written.items() if isinstance(written, dict) else ():
            with self.mistakes.at(*path, "models", label):
                if not isinstance(model, dict | str):
                    raise UsageError(f"a model is a table of options or a name, not {as_toml(model)}.")
                found = list(variants(label, {"use": model} if isinstance(model, str) else model))
                limits.MODELS.check(len(expanded) + len(found))
                expanded += [((*path, "models", label), variant) for variant in found]
        labels = tuple(variant.label for _, variant in expanded)
        self._check_distinct(labels, (*path, "models"))
        models = [self.model(variant, options or InheritedOptions(), place) for place, variant in expanded]
        if labels:
            self.check_baseline(name, table.get("baseline"), labels)
        return ExperimentPlan(name, options, tuple(filter(None, models))) if options else None

    def check_baseline(self, experiment: str, baseline: object, labels: Sequence[str]) -> None:
        if isinstance(baseline, str) and baseline not in labels:
            message = unknown("model of this experiment", baseline, labels)
            self.mistakes.add(("experiments", experiment, "baseline"), message)

    def _check_distinct(self, names: tuple[str, ...], path: KeyPath) -> None:
        seen = set()
        for name in map(str, names):
            if name.casefold() in seen:
                self.mistakes.add(
                    path, f'"{name}" is used twice. Names become file names, so letter case does not count.'
                )
            seen.add(name.casefold())

    def chosen(self, only: Sequence[str]) -> list[ExperimentPlan]:
        for name in only:
            if name not in self.names:
                self.mistakes.add(("experiments",), unknown("experiment", name, self.names))
        return [experiment for experiment in self.experiments if not only or experiment.name in only]

    def files_read(self) -> list[Path]:
        """The experiment file, its plugins and the tables of all its experiments."""
        tables = (experiment.options.data.path for experiment in self.experiments)
        files = [self.folder / os.path.expanduser(table) for table in tables if table]  # noqa: PTH111  (never raises)
        return [*filter(None, [self.file]), *(Path(file.path) for file in self.registry.files), *files]
