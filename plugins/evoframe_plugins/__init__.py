"""The bundled components. They load through the `evoframe` entry point, like any outside plugin."""

from evoframe_plugins.crossovers import evoframe_crossovers as evoframe_crossovers
from evoframe_plugins.encoders import evoframe_encoders as evoframe_encoders
from evoframe_plugins.exporters import evoframe_exporters as evoframe_exporters
from evoframe_plugins.fitnesses import evoframe_fitnesses as evoframe_fitnesses
from evoframe_plugins.initializers import evoframe_initializers as evoframe_initializers
from evoframe_plugins.metrics import evoframe_metrics as evoframe_metrics
from evoframe_plugins.models import evoframe_models as evoframe_models
from evoframe_plugins.mutations import evoframe_mutations as evoframe_mutations
from evoframe_plugins.normalizers import evoframe_normalizers as evoframe_normalizers
from evoframe_plugins.readers import evoframe_readers as evoframe_readers
from evoframe_plugins.reducers import evoframe_reducers as evoframe_reducers
from evoframe_plugins.selections import evoframe_selections as evoframe_selections
from evoframe_plugins.splitters import evoframe_splitters as evoframe_splitters
from evoframe_plugins.strategies import evoframe_strategies as evoframe_strategies
from evoframe_plugins.survivals import evoframe_survivals as evoframe_survivals
