"""A plugin's loss on some rows, as a function of a network's outputs."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from evoframe.errors import UsageError
from evoframe.networks.compiled_loss import LARGEST_LOG, STEP, CompiledLoss

if TYPE_CHECKING:
    from evoframe.api.model import Rows

FARTHEST = 10  # spreads, beyond which a target is an outlier
_CURVATURE_RANGE = 30  # times the usual one, up or down: no row may count for nothing, or for everything
_LARGEST_LOG_MISS = 3
_TRIED_QUANTILES = np.linspace(0, 1, 21)


class RowLoss:
    """Outputs are [row, target], on the link's scale.

    An error is the loss above that of a perfect prediction, in units in which the best constant's error is 1. The
    squared error of standardised targets is just that, so penalties and learning rates mean the same for every loss.
    """

    def __init__(self, name: str, function: CompiledLoss, rows: "Rows", units: np.ndarray | None = None) -> None:
        self.name, self.function, self.rows = name, function, rows
        self._has_log_link = rows._link == "log"
        self._exposures = np.ones((len(rows), 1)) if rows.exposures is None else rows.exposures[:, None].astype(float)
        self._targets = rows._in_own_units(rows.targets) * self._exposures
        self._bases = rows._in_own_units(np.zeros(rows.targets.shape)) * self._exposures
        self._spans = self._exposures / [scale.scale for scale in rows._target_scales]
        self._perfect = self.outputs_for(rows.targets)
        # No prediction will come near an outlier that the loss ignores, whose error would dwarf all the others.
        nearest = (
            self._perfect if self._has_log_link or self.is_for_the_mean else self._perfect.clip(-FARTHEST, FARTHEST)
        )
        self._floors = np.nan_to_num(function(self._predictions(nearest), self._targets), posinf=0, neginf=0)
        self._units = np.ones(rows.targets.shape[1]) if units is None else units
        if units is None:
            self._check_finite(self.outputs_for(np.average(rows.targets, axis=0, weights=rows.weights)))
            least = np.abs(self._means(self.errors(self.best_shift(np.zeros(rows.targets.shape)))))
            self._units = np.where(np.ptp(rows.targets, axis=0) * least > 0, least, 1)

    def on(self, rows: "Rows") -> "RowLoss":
        """In the same units."""
        return RowLoss(self.name, self.function, rows, self._units)

    def outputs_for(self, targets: np.ndarray) -> np.ndarray:
        """Those that predict these targets."""
        targets = targets.astype(float)
        return np.log(targets.clip(np.exp(-LARGEST_LOG))) if self._has_log_link else targets

    def errors(self, outputs: np.ndarray) -> np.ndarray:
        """[row, target]"""
        with np.errstate(all="ignore"):
            excess = self.function(self._predictions(outputs), self._targets) - self._floors
            return np.where(np.isfinite(excess), excess, np.inf) / (self._units * self._exposures)

    def error(self, outputs: np.ndarray) -> float:
        """Summed over the targets, and averaged over the rows."""
        return float(self._means(self.errors(outputs)).sum())

    def slopes(self, outputs: np.ndarray, step: float = STEP) -> np.ndarray:
        """[row, target] half the error's, which for the squared error is the miss."""
        outputs = outputs.astype(float)
        with np.errstate(all="ignore"):
            slopes = (self.errors(outputs + step) - self.errors(outputs - step)) / (4 * step)
        return np.nan_to_num(slopes, posinf=0, neginf=0)

    def curvatures(self, outputs: np.ndarray, at: np.ndarray | None = None) -> np.ndarray:
        """[row, target] the error's rise for each squared step away from `outputs`, or from other rows' outputs `at`.

        A loss with a kink has no curvature in any one row. So the rows are compared as if each target were its
        prediction, and only their mean is measured with the true targets, over a wide step.
        """
        outputs = outputs.astype(float)
        step = (np.median(np.abs(outputs - self._perfect), axis=0) / 2).clip(10 * STEP, 0.5)
        with np.errstate(all="ignore"):
            rises = self.errors(outputs + step) + self.errors(outputs - step) - 2 * self.errors(outputs)
            mean = self._means(np.nan_to_num(rises, posinf=0, neginf=0)) / (2 * step**2)
            shapes = self._shapes(outputs if at is None else np.concatenate([outputs, at]), step)
        shapes *= np.where(mean > 0, mean, 1) / self._means(shapes[: len(outputs)])
        return shapes if at is None else shapes[len(outputs) :]

    def best_shift(self, outputs: np.ndarray) -> np.ndarray:
        """[target] the constant whose addition gives the least error."""
        from scipy.optimize import minimize_scalar

        def error(shift: float, target: int) -> float:
            return min(self._means(self.errors(outputs + np.float64(shift)))[target], 1e100)

        # A loss need not be convex, so shifts across the whole range of the misses are tried first.
        tried = np.vstack([np.quantile(self._perfect - outputs, _TRIED_QUANTILES, axis=0), self._balance(outputs)])
        shifts = []
        for target, own in enumerate(map(np.unique, tried.T)):
            best, ends = np.argmin([error(shift, target) for shift in own]), [own[0] - 1, *own, own[-1] + 1]
            found = minimize_scalar(error, None, (ends[best], ends[best + 2]), (target,), options={"xatol": 1e-7})
            shifts.append(found.x if found.fun < error(own[best], target) else own[best])
        return np.array(shifts)

    def calibration(self, outputs: np.ndarray, growth: float = 0) -> np.ndarray:
        """The best shift if the misses spread by `growth` more. For the mean, the one that meets the targets' total."""
        if self.is_for_the_mean:
            return self._balance(outputs)
        misses = self._perfect - outputs
        misses = misses.clip(-_LARGEST_LOG_MISS) if self._has_log_link else misses  # A target of 0 is infinitely far.
        return self.best_shift(outputs - growth * (misses - np.median(misses, axis=0)))

    @cached_property
    def is_for_the_mean(self) -> bool:
        """Whether the loss of some skewed targets is least at their mean."""
        mean = np.average(self.rows.targets, axis=0, weights=self.rows.weights).astype(float)
        reach = mean if self._has_log_link else 4 * np.ones_like(mean)
        targets, nearby = (
            self.rows._in_own_units(mean + np.outer(steps, reach)) for steps in ([-0.6, -0.3, 0.9], [0, -1e-3, 1e-3])
        )
        at_mean, *beside = (self.function(prediction, targets).sum(0) for prediction in nearby)
        return bool((at_mean < np.minimum(*beside)).all())

    @cached_property
    def facts(self) -> np.ndarray:
        """[row, target, fact] as the compiled loss reads them."""
        lines = self._targets, self._bases, self._spans, 1 / (self._units * self._exposures), self._floors
        return np.stack(lines, axis=-1)

    def _means(self, values: np.ndarray) -> np.ndarray:
        return np.average(values, axis=0, weights=self.rows.weights)

    def _responses(self, outputs: np.ndarray) -> np.ndarray:
        """On the scale of the rows' `targets`."""
        return np.exp(outputs.clip(-LARGEST_LOG, LARGEST_LOG), dtype=float) if self._has_log_link else outputs

    def _predictions(self, outputs: np.ndarray) -> np.ndarray:
        return self._bases + self._spans * self._responses(outputs)

    def _balance(self, outputs: np.ndarray) -> np.ndarray:
        wanted, found = self._means(self.rows.targets.astype(float)), self._means(self._responses(outputs))
        return self.outputs_for(wanted) - self.outputs_for(found)

    def _shapes(self, outputs: np.ndarray, step: np.ndarray) -> np.ndarray:
        base, span = self._bases.mean(0), self._spans.mean(0)
        below, own, above = (base + span * self._responses(outputs + way * step) for way in (-1, 0, 1))
        rises = self.function(below, own) + self.function(above, own) - 2 * self.function(own, own)
        rises = np.nan_to_num(rises, posinf=0).clip(0)
        usual = np.median(rises, axis=0)
        return np.where(usual > 0, rises / usual, 1).clip(1 / _CURVATURE_RANGE, _CURVATURE_RANGE)

    def _check_finite(self, outputs: np.ndarray) -> None:
        if len(wrong := np.argwhere(np.isinf(self.errors(outputs)))):
            prediction, target = (array[tuple(wrong[0])] for array in (self._predictions(outputs), self._targets))
            raise UsageError(
                f'the loss "{self.name}" is not a finite number for a target of {target:g} and a prediction of '
                f"{prediction:g}. Choose a loss that suits these targets."
            )
