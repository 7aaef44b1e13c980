"""Metrics score what a model made of some rows."""

from evoframe.api import Metric, hookimpl
from evoframe_plugins.metrics import amounts, classification, clustering, regression


@hookimpl
def evoframe_metrics() -> list[type[Metric]]:
    return [*classification.METRICS, *regression.METRICS, *amounts.METRICS, *clustering.METRICS]
