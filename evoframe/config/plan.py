"""Validate an experiment file as far as that is possible without its tables."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from evoframe import limits
from evoframe.api import Encoder, Model, Normalizer, Reducer
from evoframe.config.experiment_file import merged, read_document
from evoframe.config.grid import Variant, variants
from evoframe.config.mistakes import KeyPath, Mistakes, as_toml
from evoframe.config.schema import DEFAULT_ENCODER, ExperimentOptions, FileOptions, InheritedOptions
from evoframe.errors import UsageError, unknown
from evoframe.evaluation.thresholds import ThresholdGoal
from evoframe.options import Options
from evoframe.registry import PluginFile, Registry
from evoframe.tables.dataset import Dataset

_Options = TypeVar("_Options", bound=Options)
_MOST_NUMBERS_WITH_BINS = 150  # columns. Beyond them, bins would take the room of rows.


@dataclass(frozen=True)
class ModelPlan:
    label: str
    path: KeyPath  # where it is written
    model: Model
    encoder: Encoder
    normalizer: Normalizer
    reducer: Reducer | None
    threshold: float | ThresholdGoal | None = None
    wide_normalizer: Normalizer | None = None  # takes the place of a default one, on a wide table

    def for_table(self, dataset: Dataset) -> "ModelPlan":
        is_wide = sum(not column.has_levels for column in dataset.inputs) > _MOST_NUMBERS_WITH_BINS
        return replace(self, normalizer=self.wide_normalizer) if is_wide and self.wide_normalizer else self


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


class Plan:
    """What could be understood of the file. `mistakes` holds the rest, and grows when the tables are checked."""

    def __init__(self, source: str | Path | Mapping[str, Any]) -> None:
        self.file = None if isinstance(source, Mapping) else Path(source)
        document = dict(source) if isinstance(source, Mapping) else read_document(Path(source))
        self.folder = self.file.parent if self.file else Path()
        self.mistakes = Mistakes(str(self.file or "the settings"), document)
        top = self._valid_part(FileOptions, document, (), None) or FileOptions()
        self.title, self.seed = top.title, top.seed
        self.registry = self._load_plugins(top.plugins)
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

    def model(self, variant: Variant, inherited: InheritedOptions, path: KeyPath) -> ModelPlan | None:
        options = dict(variant.options)
        overrides = {key: options.pop(key) for key in InheritedOptions.model_fields if key in options}
        own = model = None
        with self.mistakes.at(*path, given=overrides, moved=variant.moved):
            own = InheritedOptions.model_validate(overrides, context=self.registry.build)
        with self.mistakes.at(*path, given=options, moved=variant.moved):
            model = self.component(Model, options)
        if path and path[-1] == options["use"] and path[-1] not in self.registry.components("model"):
            self.mistakes.add(path, 'A label of your own needs `use` beside it, as in use = "mlp".')
        if own is None or model is None:
            return None
        encoder = own.encoder or inherited.encoder or self.component(Encoder, DEFAULT_ENCODER)
        reducer = own.reducer if "reducer" in overrides else inherited.reducer
        # A model's own default may make several inputs of one column, which a reducer would take for separate ones.
        usual = [Model.default_normalizer] * 2 if reducer else model._usual_normalizers
        normalizer, wide = (own.normalizer or inherited.normalizer or self.component(Normalizer, one) for one in usual)
        threshold = own.threshold or inherited.threshold
        return ModelPlan(variant.label, path, model, encoder, normalizer, reducer, threshold, wide)

    def component(self, base: type[Options], choice: Any) -> Any:
        return base.model_validate(choice, context=self.registry.build)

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
