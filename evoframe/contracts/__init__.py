"""Check a component against what its kind promises, in one line of a test."""

import copy
import pickle
import random
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from evoframe.api import Component
from evoframe.api.faults import place_of
from evoframe.contracts import file_cases, model_cases, operator_cases, preparation_cases, training_cases
from evoframe.contracts.cases import Case, ContractError, require
from evoframe.digests import digest
from evoframe.errors import PluginError, UsageError
from evoframe.registry import Registry
from evoframe.registry.hooks import kind_of
from evoframe.registry.plugin_checks import check_class

__all__ = ["check_component"]

_CASES: dict[str, Callable[[Any], Iterator[Case]]] = {
    "feature": preparation_cases.feature_cases,
    "encoder": preparation_cases.encoder_cases,
    "normalizer": preparation_cases.normalizer_cases,
    "reducer": preparation_cases.reducer_cases,
    "splitter": preparation_cases.splitter_cases,
    "model": model_cases.model_cases,
    "activation": model_cases.activation_cases,
    "loss": training_cases.loss_cases,
    "optimizer": training_cases.optimizer_cases,
    "strategy": model_cases.strategy_cases,
    "initializer": operator_cases.initializer_cases,
    "selection": operator_cases.selection_cases,
    "crossover": operator_cases.crossover_cases,
    "mutation": operator_cases.mutation_cases,
    "survival": operator_cases.survival_cases,
    "fitness": operator_cases.fitness_cases,
    "metric": model_cases.metric_cases,
    "exporter": file_cases.exporter_cases,
}


def check_component(component: type[Component], /, *samples: str | Path, **options: Any) -> None:
    """Try a component on ordinary and awkward cases, and raise `AssertionError` at the first that it fails.

    `options` are written as in an experiment file. A reader needs `samples`: files of its format.
    """
    __tracebackhide__ = True
    try:
        check_class(component)
    except UsageError as error:
        raise AssertionError(str(error)) from None
    kind = kind_of(component)
    if bool(samples) != (kind == "reader"):
        raise TypeError("check_component takes sample files for a reader, and options by keyword for any other kind")
    built = component.model_validate(options, context=Registry().build)
    title, refusals = f'{place_of(component)}: the {kind} "{component.name}"', []
    cases = list(file_cases.reader_cases(samples) if samples else _CASES[kind](built))
    for case in cases:
        try:
            _try_twice(built, case)
        except (ContractError, PluginError) as error:
            raise AssertionError(f"{title} fails on {case.about}:\n  {error}") from error.__cause__
        except UsageError as error:  # Saying why it cannot is a fair answer, but not to everything.
            refusals.append(error)
    if len(refusals) == len(cases):
        raise AssertionError(f"{title} refuses every case, so nothing was checked:\n  {refusals[0]}")


def _try_twice(component: Component, case: Case) -> None:
    def attempt() -> str:
        return digest(*case.attempt(_fresh(component), np.random.default_rng(0)))

    first = attempt()
    before = _global_randomness()  # Only now: importing a library can draw from it.
    second = attempt()
    require(_global_randomness() == before, "it draws from a global random generator. Use the one that it is given.")
    require(
        first == second,
        "the same seed gave two results. Draw only from the generator that it is given, "
        "and keep state only in attributes that start with `_`.",
    )


def _fresh(component: Component) -> Component:
    try:
        return copy.deepcopy(component)
    except (TypeError, copy.Error) as error:
        raise ContractError(f"each search needs its own copy of it, but copying raised: {error}") from error


def _global_randomness() -> bytes:
    return pickle.dumps((random.getstate(), np.random.get_state()))
