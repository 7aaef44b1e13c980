"""Graph, RBF and Kohonen networks: checked fronts for the kernels."""

from evoframe.networks.activations import Activation, ActivationCurve
from evoframe.networks.backprop import Backprop, Training
from evoframe.networks.codebook import Codebook, Lattice
from evoframe.networks.integer.network import IntegerNetwork
from evoframe.networks.integer.stream import Stream
from evoframe.networks.maps import train_map
from evoframe.networks.network import Ensemble, Network
from evoframe.networks.rbf import RadialLayer, RbfNetwork
from evoframe.networks.stored import graphs_in
from evoframe.networks.topology import Topology

__all__ = [
    "Activation",
    "ActivationCurve",
    "Backprop",
    "Codebook",
    "Ensemble",
    "IntegerNetwork",
    "Lattice",
    "Network",
    "RadialLayer",
    "RbfNetwork",
    "Stream",
    "Topology",
    "Training",
    "graphs_in",
    "train_map",
]
