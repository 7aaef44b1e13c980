"""Models design and fit predictors."""

from evoframe.api import Model, hookimpl
from evoframe_plugins.models.baselines import Linear, Majority, Mean
from evoframe_plugins.models.clusterings import KMeans, Kohonen
from evoframe_plugins.models.evolved import Evolved, RandomSearch
from evoframe_plugins.models.mlp import Mlp
from evoframe_plugins.models.rbf import Rbf
from evoframe_plugins.models.trees import BoostedTrees, RandomForest


@hookimpl
def evoframe_models() -> list[type[Model]]:
    return [Evolved, RandomSearch, Mlp, Rbf, Kohonen, Majority, Mean, Linear, BoostedTrees, RandomForest, KMeans]
