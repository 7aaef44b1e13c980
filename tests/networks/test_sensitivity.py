"""Harms, gains and compensations, against least squares on slopes that were measured by finite differences."""

import numpy as np
import pytest

from evoframe.networks import Network, Topology
from evoframe.networks.sensitivity import Sample, Sensitivity
from tests.networks import reference


def linearised(topology, matrix, inputs, unit):
    """[row, source] the output's slope in each weight that the unit has or could have."""
    slopes, whole = [], Topology(np.tri(*topology.mask.shape, topology.inputs - 1, bool), *outline(topology))
    for source in range(1 + topology.inputs + min(unit, topology.hidden)):
        nudge = np.zeros(matrix.shape)
        nudge[unit, source] = 1e-6
        up, down = (reference.predict(whole, matrix + sign * nudge, inputs)[:, 0] for sign in (1, -1))
        slopes.append((up - down) / 2e-6)
    return np.transpose(slopes)


def outline(topology):
    return topology.activations, topology.output, topology.curves


def rest(column, others):
    """What the other columns cannot imitate, and their weights in the best imitation."""
    weights = np.linalg.lstsq(others, column)[0]
    return column - others @ weights, weights


@pytest.fixture(params=[*reference.HIDDEN, "too many sources"])
def case(request):
    rng, is_wide = np.random.default_rng(0), request.param == "too many sources"
    width = 70 if is_wide else 5
    mask = np.ones((3, width + 2), bool) * np.tri(3, width + 2, width - 1, bool)
    mask[:, 3] = False
    topology = Topology(mask, ("tanh" if is_wide else request.param, "tanh"), "linear", (reference.BENT,))
    network = Network(topology, rng.uniform(0.2, 0.6, topology.connections))
    inputs = rng.normal(size=(300, width)).astype(np.float32) / width**0.5
    targets = network.predict(inputs) + inputs[:, 3:4]
    sensitivity = Sensitivity(network, Sample.of(inputs, targets, np.ones(300), rng), topology.with_biases())
    slopes = linearised(topology, network.matrix().astype(float), inputs.astype(float), 0)
    sources = np.flatnonzero(topology.with_biases()[0])
    return sensitivity, network, slopes, sources[: 1 if is_wide else None], inputs[:, 3]


def test_the_least_harm_is_what_the_other_sources_cannot_make_up_for(case):
    sensitivity, network, slopes, helpers, _ = case
    harms = {
        source: np.mean(rest(weight * slopes[:, source], slopes[:, helpers[helpers != source]])[0] ** 2) / 2
        for source, weight in enumerate(network.matrix()[0])
        if source and weight
    }
    least = min(harms, key=harms.get)
    assert sensitivity.harms[0, least - 1] == pytest.approx(harms[least], rel=0.03)
    assert sensitivity.harms[0, least - 1] == sensitivity.harms[0][network.topology.mask[0]].min()


def test_a_gain_is_what_the_present_sources_cannot_do(case):
    sensitivity, network, slopes, helpers, misses = case
    new, _ = rest(slopes[:, 4], slopes[:, helpers])
    assert sensitivity.gains[0, 3] == pytest.approx(np.mean(new * misses) ** 2 / np.mean(new**2) / 2, rel=0.06)
    assert not sensitivity.gains[network.topology.mask].any()


def test_the_sources_that_stay_imitate_the_one_that_was_cut(case):
    sensitivity, network, slopes, helpers, _ = case
    cells, staying = network.topology.with_biases(), helpers[helpers != 1]
    cells[0, 1] = False
    expected = np.zeros(cells.shape)
    expected[0, staying] = rest(network.matrix()[0, 1] * slopes[:, 1], slopes[:, staying])[1]
    np.testing.assert_allclose(sensitivity.compensation(cells), expected, atol=0.03 * np.abs(expected).max())
