"""What a genome knows of the trained network that it descends from."""

from functools import cached_property

import numpy as np

from evoframe.networks.sensitivity import Sensitivity
from evoframe.networks.topology import frozen


class Ancestor:
    """Translates between the network, which has only live units, and a genome, which has a place for every unit."""

    def __init__(self, sensitivity: Sensitivity, live: np.ndarray) -> None:
        topology = sensitivity.network.topology
        self._sensitivity = sensitivity
        self._units = np.concatenate([live, np.ones(topology.outputs, bool)])
        self._sources = np.concatenate([np.ones(1 + topology.inputs, bool), live])  # the bias first

    @cached_property
    def harms(self) -> np.ndarray:
        """A cut that takes a whole unit with it shares its harm among all the connections that go."""
        topology = self._sensitivity.network.topology
        harms = np.where(topology.mask, self._sensitivity.harms[:, 1:].clip(1e-30), 0)
        reads, readers = topology.mask[: topology.hidden].sum(1), topology.mask[:, topology.inputs :].sum(0)
        harms[:, topology.inputs :] /= np.where(readers == 1, 2 + reads, 1)
        harms[: topology.hidden] /= np.where(reads == 1, 2 + readers, 1)[:, None]
        return self._spread(harms)

    @cached_property
    def gains(self) -> np.ndarray:
        topology = self._sensitivity.network.topology
        return self._spread(np.tril(self._sensitivity.gains[:, 1:], topology.inputs - 1))

    def compensation(self, cells: np.ndarray) -> np.ndarray:
        """What a descendant must add to its weights to make up for its cuts. `cells` has a first column for biases."""
        change, own = np.zeros(cells.shape, np.float32), np.ix_(self._units, self._sources)
        found = self._sensitivity.compensation(cells[own])
        change[own] = found if np.isfinite(found).all() else 0
        return change

    def _spread(self, values: np.ndarray) -> np.ndarray:
        spread = np.zeros((len(self._units), len(self._sources) - 1), np.float32)
        spread[np.ix_(self._units, self._sources[1:])] = values
        return frozen(spread)
