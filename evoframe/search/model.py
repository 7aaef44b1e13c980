"""The model that searches: `design` finds the topology, and `fit` returns it with its weights."""

from evoframe.api import Context, Design, Rows
from evoframe.networks import Ensemble, Network
from evoframe.search import final_fit
from evoframe.search.engine import Engine
from evoframe.search.options import SearchOptions
from evoframe.search.recipe import Recipe


class SearchModel(SearchOptions):
    def design(self, search: Rows, context: Context) -> Design:
        engine = Engine(search, Recipe.settle(self, search), context)
        while engine.step():
            pass
        return engine.design()

    def fit(self, design: Design, train: Rows, context: Context) -> Network | Ensemble:
        return final_fit.fit(design, train, Recipe.settle(self, train), context)
