"""A finished model: the preparation, the network, and the way back from outputs to the table's terms."""

import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from importlib import import_module
from importlib.util import find_spec
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from evoframe import limits
from evoframe.api.slices import columns_needed, joined, predicted_slices, refuse_overflow
from evoframe.errors import UsageError, unknown
from evoframe.formulas import Latex, Text, formula_of
from evoframe.lowering import lower
from evoframe.networks import Codebook, Ensemble, IntegerNetwork, Network
from evoframe.networks.integer.circuit import Circuit
from evoframe.networks.integer.network import RoundedNetwork
from evoframe.networks.integer.number_inputs import clipping
from evoframe.networks.integer.program import WIDE
from evoframe.networks.integer.quantization import Rounding
from evoframe.networks.sizes import fitted_numbers
from evoframe.networks.stored import AnyNetwork, graphs_in
from evoframe.operations import Lowered
from evoframe.preparation.inputs import Preparation
from evoframe.preparation.target import Target
from evoframe.tables.options import ReadOptions
from evoframe.tables.remembered_options import without_layout
from evoframe.tables.roles.exposures import checked_exposures
from evoframe.tables.table import Table

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class TrainedModel:
    preparation: Preparation
    network: AnyNetwork
    target: Target
    reading: ReadOptions = field(default_factory=ReadOptions)  # how the training table was read

    def __repr__(self) -> str:
        network, columns = self.network, list(self.preparation.of_the_file.columns)
        return (
            f"<{self.target.task} model: {type(network).__name__} of {network.connections:,} connections on {columns}>"
        )

    @cached_property
    def fitted_numbers(self) -> int:
        """The connections, and the numbers in the steps of the targets and of those inputs that the network reads."""
        return fitted_numbers(self.preparation, self.network, self.target) or 0

    @cached_property
    def levels(self) -> dict[str, list[str]]:
        """For each nominal column, the levels that the model tells apart."""
        return self.preparation.encoded_levels()

    def predict(self, rows: Any, *, interval: float | None = None, reasons: int | None = None) -> "pd.DataFrame":
        """Predict raw rows, whose columns are matched by name. The result has the columns of `evoframe predict`.

        In regression, `interval=0.9` adds `lower` and `upper`, between which 90% of new rows' targets lie.
        `reasons=3` adds the three columns that moved each prediction most, and their contributions.
        A log gets a row for each window, with the index of its last sample.
        """
        table, index = self._read(rows, self._needed)
        table, ends = self._rows_of(table)
        for caveat in self.target.caveats:
            warnings.warn(caveat, stacklevel=2)
        return self._predict_table(table, interval, reasons).set_axis(index[ends])

    def explain(self, rows: Any, *, of: Any = None) -> "pd.DataFrame":
        """Each column's contribution, and `baseline`, the prediction for a typical row.

        They add up to the prediction: to its logarithm under a log link, and to the log odds of a class.
        `of` names the target or the class: by default the positive one of two, or each row's predicted one of more.
        """
        table, index = self._read(rows, self._needed)
        table, ends = self._rows_of(table)
        for caveat in self.target.caveats:
            warnings.warn(caveat, stacklevel=2)
        return _above("evaluation.contributions").explanation(self, table, of).set_axis(index[ends])

    def transform(self, rows: Any) -> "pd.DataFrame":
        """Raw rows as the network's inputs, after the preparation."""
        import pandas as pd

        table, index = self._read(rows)
        table, ends = self._rows_of(table, all_inputs=True)
        limits.OUTPUT_CELLS.check(len(table) * len(self.preparation.names), table.source)
        return pd.DataFrame(inputs_of(table, self.preparation), index[ends], self.preparation.names)

    def export(self, path: str | Path, format: Any = None, *, check: Any = None, **options: Any) -> Any:
        """Write what `evoframe export` writes, with its flags as keywords, and return the `Export`.

        `format` is a name or an `Exporter`; by default the path's suffix decides. `check` is a file or a frame.
        """
        return _above("inference.export").write_export(self, Path(path).expanduser(), format, options, check)

    def to_sympy(self) -> dict[str, Any]:
        """A SymPy expression for each of `predict`'s columns of numbers."""
        if isinstance(self.network, Codebook):
            raise UsageError("a map or k-means has no expression: a row belongs to its nearest unit.")
        if not find_spec("sympy"):
            raise UsageError("`to_sympy` needs the package sympy: pip install 'evoframe[sympy]'")
        from evoframe.formulas.symbolic import expressions_of

        return dict(zip(_output_names(self.target), expressions_of(self._plain()), strict=True))

    def _repr_svg_(self) -> str:
        return _above("report.portrait").portrait(self)

    def formula(self, *, latex: bool = False, digits: int = 6) -> str:
        """The model as equations in the table's own column names and units, with this many significant digits."""
        if not isinstance(self.network, Network):
            raise UsageError("only a single graph network has a formula: not an ensemble, an RBF network or a map.")
        if not (isinstance(digits, int) and digits >= 1):
            raise UsageError(f"`digits` must be a whole number from 1, not {digits!r}.")
        return formula_of(self._plain(), self.preparation, self.target, (Latex if latex else Text)(digits))

    def lowered(self) -> Lowered:
        """As a list of a few kinds of operation, for exporters to print."""
        return lower(self.preparation, self.network, self.target, self.reading, guarded=True)

    def _plain(self) -> Lowered:
        return lower(self.preparation, self.network, self.target, self.reading, guarded=False)

    def in_integers(self, scaling: Mapping[str, tuple[float, float]] | None = None) -> IntegerNetwork:
        """As `c_int` exports it. `scaling` gives a scale and an offset for columns whose x is not to be chosen."""
        network, target, kinds = self.network, self.target, self.preparation.all_columns
        if not isinstance(network, Network | Ensemble):
            raise UsageError("only graph networks and their ensembles run in integers: not an RBF network or a map.")
        for name, (scale, _) in (scaling or {}).items():
            if self.preparation.windows or name in self.preparation.scalings:
                raise UsageError(f'the scaling of "{name}" was fixed in training. Set `data.scaling`, and run again.')
            if name not in kinds:
                raise UsageError(unknown("column", name, kinds))
            if kinds[name] == "nominal" or not scale:
                raise UsageError(f'a scaling needs a column of numbers and a scale other than 0, which "{name}" lacks.')
        if isinstance(network, RoundedNetwork) and network.integer.can_decide(target):
            integer = network.integer
        else:
            has_floor = target.floor is not None and target.link == "identity"
            circuit = Circuit(self.preparation, graphs_in(network) if target.classes else ()).with_networks(
                graphs_in(network),
                classifies=bool(target.classes),
                has_costs=target.costs is not None,
                floors=[float(scale.apply(np.array(target.floor))) for scale in target.scales] if has_floor else (),
            )
            integer = Rounding(circuit, WIDE).network()
        if target.exposure is not None:
            warnings.warn(f'In integers the model gives a rate. Multiply it by "{target.exposure}".', stacklevel=1)
        scaled = integer.with_scaling(scaling or {})
        for own, fixed in zip(integer.codings, scaled.codings, strict=True):
            if caveat := clipping(own, fixed, self.preparation.profiles.get(own.column)):
                warnings.warn(caveat, stacklevel=1)
        return scaled

    @property
    def _needed(self) -> Preparation:
        """For reading new rows: only the columns that a prediction depends on, if any are left to count the rows by."""
        whole, names = self.preparation, {*columns_needed(self.network, self.preparation), self.target.exposure}
        columns = {name: kind for name, kind in whole.columns.items() if name in names}
        inputs = tuple(item for item in whole.inputs if item.column in columns)
        return (
            whole if whole.windows or not columns else whole.model_copy(update={"columns": columns, "inputs": inputs})
        )

    def _read(self, rows: Any, needed: Preparation | None = None) -> tuple[Table, "pd.Index"]:
        from evoframe.frames import as_frame, with_index, with_names

        frame = as_frame(rows)
        # pandas numbers the columns of a file whose header is 0, 1, 2 as it does an array's.
        is_named = set(self.preparation.of_the_file.columns) <= set(map(str, frame.columns))
        named = frame if is_named else with_index(with_names(frame))
        # Among columns that have only their places, a missing one would shift the others.
        has_names = any(isinstance(label, str) for label in frame.columns)
        preparation = needed if needed and has_names else self.preparation
        return read_new_rows(named, preparation, self.reading, stacklevel=4), frame.index

    def _rows_of(self, table: Table, *, all_inputs: bool = False) -> tuple[Table, np.ndarray | slice]:
        """Those to predict, and where they end in the table: its own, or a log's windows."""
        if (windows := self.preparation.windows) is None:
            return table, slice(None)
        return windows.table(table, columns_needed(None if all_inputs else self.network, self.preparation))

    def _predict_table(self, table: Table, interval: float | None = None, reasons: int | None = None) -> "pd.DataFrame":
        import pandas as pd

        limits.OUTPUT_CELLS.check(len(table) * len(self.target.classes or self.target.names), table.source)
        with np.errstate(all="ignore"):
            slices = predicted_slices(self.network, table, self.preparation)
            first = _coded_columns(self.target, self.network, *next(slices))
            parts = chain([first], (_coded_columns(self.target, self.network, *part) for part in slices))
            columns = dict(zip(first, joined(([*part.values()] for part in parts), len(table)), strict=True))
        # From an array of Python strings, pandas would convert each row's.
        predictions = pd.DataFrame(_spelled(self.target, columns, lambda names: pd.Index(names).array), copy=False)
        if column := next((column for column in table.columns if column.name == self.target.exposure), None):
            predictions = predictions.mul(checked_exposures(table, column, np.arange(len(table))), axis="index")
        if interval is not None:
            lowers, uppers = self.target.bounds(predictions.to_numpy(), interval)
            for name, low, high in zip(list(predictions), lowers.T, uppers.T, strict=True):
                predictions[name.replace("prediction", "lower", 1)] = low
                predictions[name.replace("prediction", "upper", 1)] = high
        if not all(np.isfinite(values).all() for _, values in predictions.items() if values.dtype.kind == "f"):
            refuse_overflow(table, predictions.select_dtypes("number").to_numpy())
        if reasons is not None:
            predictions = predictions.join(_above("evaluation.contributions").reasons(self, table, reasons))
        return predictions


def _above(module: str) -> Any:
    """Exporting, explaining and drawing are built on this module. They load when asked."""
    return import_module(f"evoframe.{module}")


def read_new_rows(frame: "pd.DataFrame", preparation: Preparation, reading: ReadOptions, stacklevel: int) -> Table:
    """What `evoframe predict` would print about these rows becomes warnings."""
    from evoframe.preparation.new_rows.differences import matched_to_training
    from evoframe.tables.builder import columns_from_frame

    wanted, optional = preparation.of_the_file, preparation.optional_columns
    options, levels = without_layout(reading), wanted.training_levels()
    table = columns_from_frame(frame, wanted.columns | optional, options, levels, wanted.profiles, optional)
    table = matched_to_training(table, preparation, options, has_options=False)
    for notice in table.notices:
        warnings.warn(notice, stacklevel=stacklevel)
    return table


def inputs_of(table: Table, preparation: Preparation) -> np.ndarray:
    inputs = preparation.apply({column.name: column for column in table.columns}, np.arange(len(table)))
    refuse_overflow(table, inputs)
    return inputs


def _output_names(target: Target) -> list[str]:
    if target.task == "classification":
        return [f"probability_{name}" for name in target.classes]
    return [f"prediction_{name}" for name in target.names] if len(target.names) > 1 else ["prediction"]


def prediction_columns(
    target: Target, predictor: Any, inputs: np.ndarray, outputs: np.ndarray, exposures: np.ndarray | None = None
) -> dict[str, Any]:
    """The columns that users get for a predictor's outputs."""
    return _spelled(target, _coded_columns(target, predictor, inputs, outputs, exposures), np.asarray)


def _spelled(target: Target, columns: dict[str, Any], as_array: Callable[[np.ndarray], Any]) -> dict[str, Any]:
    if target.task == "classification":
        return columns | {"prediction": as_array(np.array(target.classes, object)).take(columns["prediction"])}
    if "unit" in columns and target.unit_labels:
        return columns | {"label": as_array(np.array(target.unit_labels, object)).take(columns["unit"])}
    return columns


def _coded_columns(
    target: Target, predictor: Any, inputs: np.ndarray, outputs: np.ndarray, exposures: np.ndarray | None = None
) -> dict[str, Any]:
    """With a number for each class, and with no labels."""
    predicted, probabilities = target.decode(outputs, exposures)
    if probabilities is not None:
        shares = dict(zip(_output_names(target), probabilities.T, strict=True))
        return {"prediction": predicted.astype(np.min_scalar_type(len(target.classes))), **shares}
    if target.task == "regression":
        return dict(zip(_output_names(target), predicted.T, strict=True))
    if not isinstance(predictor, Codebook):
        return {"cluster": predicted}
    return {"unit": predictor.nearest(inputs).unit, "cluster": predicted}
