"""Choose what a search returns, and write it down as plain data."""

import dataclasses
from typing import Any, NamedTuple

import numpy as np

from evoframe.api import Backprop, Candidate
from evoframe.evolution import fronts
from evoframe.networks import Topology


class Blueprint(NamedTuple):
    """A network without its weights."""

    topology: Topology
    backprop: Backprop
    error: float


def to_design(candidate: Candidate) -> dict[str, Any]:
    genome, topology = candidate.genome, candidate.genome.topology
    return {
        "shape": topology.mask.shape,
        "cells": np.flatnonzero(topology.mask),
        "activations": topology.activations,
        "output": topology.output,
        "learning_rate": genome.learning_rate,
        "weight_decay": genome.weight_decay,
        "error": candidate.error,
    }


def from_design(design: dict[str, Any], backprop: Backprop) -> Blueprint:
    mask = np.zeros(design["shape"], bool)
    mask.flat[design["cells"]] = True
    return Blueprint(
        Topology(mask, design["activations"], design["output"]),
        dataclasses.replace(backprop, learning_rate=design["learning_rate"], weight_decay=design["weight_decay"]),
        design["error"],
    )


def front_of(candidates: list[Candidate]) -> list[Candidate]:
    """From the smallest to the most accurate."""
    return next(fronts(candidate for candidate in candidates if candidate.error < np.inf), [])


def spread(candidates: list[Candidate], count: int) -> list[Candidate]:
    """At most `count`, evenly spaced from the first to the last."""
    places = np.unique(np.linspace(0, len(candidates) - 1, min(count, len(candidates))).round().astype(int))
    return [candidates[place] for place in places]


def close_to_best(candidates: list[Candidate], tolerance: float) -> list[Candidate]:
    """Smallest first."""
    lowest = min(candidate.error for candidate in candidates)
    close = [candidate for candidate in candidates if candidate.error <= lowest + tolerance]
    return sorted(close, key=lambda candidate: (candidate.connections, candidate.error, candidate.birth))


def choose_finalists(ranked: list[Candidate], count: int, tolerance: float | None) -> list[Candidate]:
    """The best by cost and, with a tolerance, also small ones that are within it."""
    if tolerance is None or count < 2:
        return ranked[:count]
    small = spread(front_of(close_to_best(ranked, tolerance)), count)[: count - 1]
    return list(dict.fromkeys([*small, *ranked[:count]]))[:count]


def choose_winners(
    ranked: list[Candidate], rescored: list[Candidate], count: int, tolerance: float | None
) -> list[Candidate]:
    """The finalists by their fresh costs, then the others by their first."""
    finalists = sorted(candidate for candidate in rescored if candidate.cost < np.inf)
    preferred = [*finalists, *ranked]
    if tolerance is not None:
        preferred = [*close_to_best(finalists or ranked, tolerance), *preferred]
    distinct: dict[int, Candidate] = {}
    for candidate in preferred:
        distinct.setdefault(candidate.birth, candidate)
    return list(distinct.values())[:count]


def describe(winner: Candidate, ranked: list[Candidate], rescored: list[Candidate]) -> dict[str, Any]:
    first, again = ({c.birth: c.cost for c in candidates}.get(winner.birth) for candidates in (ranked, rescored))
    genome = winner.genome
    return {
        "cost": first,
        "rescored_cost": again,
        "connections": winner.connections,
        "hidden": genome.topology.hidden,
        "learning_rate": genome.learning_rate,
        "weight_decay": genome.weight_decay,
    }
