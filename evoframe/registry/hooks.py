"""The hooks: one for each kind of component, and three for observers."""

from typing import Any, NamedTuple

import pluggy

from evoframe import api

hookspec = pluggy.HookspecMarker("evoframe")


class Kind(NamedTuple):
    base: type[api.Component]
    hook: str


KINDS = {
    "reader": Kind(api.Reader, "evoframe_readers"),
    "feature": Kind(api.Feature, "evoframe_features"),
    "encoder": Kind(api.Encoder, "evoframe_encoders"),
    "normalizer": Kind(api.Normalizer, "evoframe_normalizers"),
    "reducer": Kind(api.Reducer, "evoframe_reducers"),
    "splitter": Kind(api.Splitter, "evoframe_splitters"),
    "model": Kind(api.Model, "evoframe_models"),
    "activation": Kind(api.ActivationFunction, "evoframe_activations"),
    "loss": Kind(api.Loss, "evoframe_losses"),
    "optimizer": Kind(api.Optimizer, "evoframe_optimizers"),
    "strategy": Kind(api.Strategy, "evoframe_strategies"),
    "initializer": Kind(api.Initializer, "evoframe_initializers"),
    "selection": Kind(api.Selection, "evoframe_selections"),
    "crossover": Kind(api.Crossover, "evoframe_crossovers"),
    "mutation": Kind(api.Mutation, "evoframe_mutations"),
    "survival": Kind(api.Survival, "evoframe_survivals"),
    "fitness": Kind(api.Fitness, "evoframe_fitnesses"),
    "metric": Kind(api.Metric, "evoframe_metrics"),
    "exporter": Kind(api.Exporter, "evoframe_exporters"),
}


def kind_of(component: type) -> str:
    return next(name for name, kind in KINDS.items() if issubclass(component, kind.base))


class Hooks:
    @hookspec
    def evoframe_stage_started(self, event: api.Stage) -> None:
        """A stage begins."""

    @hookspec
    def evoframe_stage_finished(self, event: api.Stage) -> None:
        """A stage has ended well."""

    @hookspec
    def evoframe_generation_finished(self, event: api.GenerationEvent) -> None:
        """A search has scored one more generation."""


@hookspec
def _supply(self: Hooks) -> Any:
    """Return a list of component classes of this kind."""


for _kind in KINDS.values():
    setattr(Hooks, _kind.hook, _supply)
