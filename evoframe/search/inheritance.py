"""Carry weights from a training into its genome, and from a genome into the next training."""

import numpy as np

from evoframe.api import Genome, Training
from evoframe.networks.sensitivity import Sample, Sensitivity
from evoframe.networks.signs import cell_signs, with_signs
from evoframe.networks.topology import frozen


def trained(genome: Genome, training: Training, sample: Sample, inherit: bool) -> Genome:
    """The genome with what one training shows. Units swap roles between trainings, so a mean would show nothing."""
    if training.diverged:
        return genome
    cells = genome._cells
    matrix = np.zeros(cells.shape, np.float32)
    matrix[cells] = training.weights
    strengths = np.zeros(genome.connections.shape, np.float16)
    strengths[cells[:, 1:]] = np.abs(matrix[:, 1:][cells[:, 1:]]).clip(1e-4, 1e4)
    return genome.replace(
        strengths=frozen(strengths),
        weights=matrix[:, 1:] if inherit else None,
        biases=np.where(cells[:, 0], matrix[:, 0], np.nan) if inherit else None,
        _ancestor=Sensitivity(training.network, sample, cells),
    )


def first_weights(genome: Genome) -> np.ndarray | None:
    """In the topology's order, and NaN for a unit that has just woken.

    The connections that stay make up for those that were cut. So a unit that has lost its inputs, and has become a
    constant, passes into its readers' biases.
    """
    if genome.weights is None or genome.biases is None:
        return None
    cells, matrix = genome._cells, np.column_stack([genome.biases, genome.weights])
    if genome._ancestor is not None:
        matrix += genome._ancestor.compensation(cells)
    matrix[np.isnan(genome.biases)] = np.nan
    if trends := genome.space.constraints and genome.space.constraints.trends:
        matrix[:, 1:] = with_signs(matrix[:, 1:], cell_signs(cells[:, 1:], trends, genome.weights * cells[:, 1:]))
    return matrix[cells].clip(-1e30, 1e30)
