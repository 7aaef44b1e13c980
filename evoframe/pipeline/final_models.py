"""Turn the predictor to save, those on its front and the kept ones into model files."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from evoframe.api import Predictor
from evoframe.networks import Codebook
from evoframe.networks.stored import AnyNetwork
from evoframe.pipeline.prepared_rows import Prepared
from evoframe.preparation.target import Target
from evoframe.store.models import model_bytes, wrong_outputs
from evoframe.training.context import ModelContext


class FinalModels(NamedTuple):
    model: str | None  # None unless it is one of evoframe's networks
    front_models: list[str | None]
    kept_models: dict[int, str]  # by candidate
    hits: list[int] | None  # [unit of a clustering] the rows that it won


def final_models(
    prepared: Prepared, predictor: Predictor, context: ModelContext, inputs: np.ndarray, rows: np.ndarray
) -> FinalModels:
    """`inputs` are those of the `rows` that it has learnt."""
    target, hits = prepared.target, None
    if isinstance(predictor, Codebook):
        units = predictor.nearest(inputs).unit
        target = _with_unit_labels(prepared, predictor, units, rows)
        hits = np.bincount(units, minlength=len(predictor.vectors)).tolist()

    def file(network: Predictor) -> str | None:
        if not isinstance(network, AnyNetwork):
            return None
        if why := wrong_outputs(network, target):
            context.notify(f"A network was not saved: {why}.")
            return None
        return model_bytes(replace(prepared.model(network), target=target)).decode()

    kept = {candidate: content for candidate, network in sorted(context.kept.items()) if (content := file(network))}
    return FinalModels(file(predictor), [file(point) for point, _ in context.front], kept, hits)


def _with_unit_labels(prepared: Prepared, codebook: Codebook, units: np.ndarray, rows: np.ndarray) -> Target:
    """Each unit takes the commonest label of the rows that it won or, if it won none, that of its nearest unit."""
    dataset, target = prepared.data.dataset, prepared.target
    if dataset.labels is None or not (labelled := dataset.labels[rows] >= 0).any():
        return target
    votes = np.zeros((len(codebook.vectors), len(dataset.classes)))
    weights = 1 if dataset.weights is None else dataset.weights[rows[labelled]]
    np.add.at(votes, (units[labelled], dataset.labels[rows[labelled]]), weights)
    won = np.flatnonzero(votes.any(1))
    nearest = won[Codebook(codebook.vectors[won], np.arange(len(won))).nearest(codebook.vectors).unit]
    return target.model_copy(update={"unit_labels": tuple(dataset.classes[i] for i in votes[nearest].argmax(1))})
