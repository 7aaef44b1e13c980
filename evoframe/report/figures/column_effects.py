"""What each column does to the prediction, and how the two that interact most do so."""

from collections.abc import Sequence
from math import ceil

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.ticker import FuncFormatter, MaxNLocator
from scipy.special import expit

from evoframe.records import Effect, Effects
from evoframe.report.experiment_view import ExperimentView
from evoframe.report.figures import canvas
from evoframe.report.figures.canvas import COLOURS, GREY, PALE, Drawing
from evoframe.report.formatting import number, percent, shortened, shortened_apart, spelt
from evoframe.report.points import effect_rows

_MOST_PANELS, _MOST_ACROSS, _MOST_LEVELS = 20, 4, 10
_WIDTH, _HEIGHT, _GAP = 2.15, 1.25, 0.3  # inches


def effects(experiment: ExperimentView, label: str) -> Drawing | None:
    if not (found := experiment.effects(label)):
        return None
    shown, figure, panels, bottom = found.columns[:_MOST_PANELS], canvas.new_figure(), list[Axes](), 0.0
    across = ceil(len(shown) / ceil(len(shown) / _MOST_ACROSS))
    for first in range(0, len(shown), across):
        for place, effect in enumerate(row := shown[first : first + across]):
            panels.append(axes := canvas.panel(figure, _WIDTH, _HEIGHT, place * (_WIDTH + _GAP), bottom))
            lines = _draw(axes, effect, effect.effects, effect.gap)
            axes.set_title(_title(effect), loc="left", fontweight="bold")
            if first + place == across - 1 and len(lines) > 1:
                canvas.legend(axes, dict(zip(found.outputs, lines, strict=True)))
        longest = max((min(len(level), 14) for effect in row for level in effect.levels), default=0)
        bottom -= _HEIGHT + 0.6 + 0.045 * longest
    reach = [value for effect in shown for value in _visible(effect)]
    for place, axes in enumerate(panels):
        _scale(axes, found, reach, is_labelled=not place % across, with_chance=len(found.outputs) == 1)
    caption = f"How {_subject(found, found.outputs)} with each column, against its typical value. "
    caption += (
        "No unit mixes columns, so these curves are the model."
        if found.is_additive
        else "Where columns interact, a curve is the mean over rows with such a value."
    )
    caption += " Grey bars show where the rows lie; long tails are cut off."
    if found.scale == "log odds" and len(found.outputs) == 1:
        caption += " In brackets, the probability for an otherwise typical row."
    elif len(found.outputs) == 1:
        typical = np.exp(min(found.baseline[0], 700)) if found.scale == "log" else found.baseline[0]
        per_unit = f" for each unit of “{shortened(experiment.exposure)}”" if experiment.exposure else ""
        caption += f" The typical row gets {number(typical)}{per_unit}."
    if found.columns_read > len(shown):
        caption += f" {len(shown)} of {found.columns_read:,} columns are shown."
    if found.more_outputs:
        caption += f" {found.more_outputs:,} more classes or targets are left out."
    return Drawing("What each column does", caption, figure, effect_rows(found.columns, found.outputs))


def interaction(experiment: ExperimentView, label: str) -> Drawing | None:
    if not ((found := experiment.effects(label)) and (pair := found.interaction)):
        return None
    first, cases = pair.effects[0], [spelt(case, pair.kind) for case in pair.cases]
    axes = canvas.panel(figure := canvas.new_figure(), 2.8, 2)
    gaps = first.gap and [gap for effect in pair.effects for gap in effect.gap or ()]
    lines = _draw(axes, first, [effect.effects[0] for effect in pair.effects], gaps)
    reach = [value for effect in pair.effects for value in _visible(effect)]
    _scale(axes, found, reach, is_labelled=True, with_chance=False)
    axes.set_xlabel(_title(first))
    canvas.legend(axes, dict(zip(cases, lines, strict=True)), shortened(pair.column, 24))
    caption = (
        f"How {_subject(found, [pair.output])} with “{shortened(first.column)}” depends on "
        f"“{shortened(pair.column)}”. This makes about {percent(pair.share)} of the predictions' variance."
    )
    numbers = pd.concat(
        effect_rows([effect], [pair.output]).assign(other_column=pair.column, other_value=case)
        for effect, case in zip(pair.effects, cases, strict=True)
    )
    return Drawing("The strongest interaction", caption, figure, numbers)


def _subject(found: Effects, outputs: Sequence[str]) -> str:
    one = f"“{shortened(outputs[0])}”" if len(outputs) == 1 else ""
    if found.scale == "log odds":
        return f"the log odds of {one or 'each class'} change"
    if found.scale == "scores":
        return "each class's score changes"
    return f"the predicted {one or 'value of each target'} changes"


def _title(effect: Effect) -> str:
    if (levels := len(effect.levels) + effect.more_levels) > _MOST_LEVELS:
        return f"{shortened(effect.column, 20)} ({_MOST_LEVELS} of {levels:,})"
    return shortened(effect.column, 30) + (f" ({shortened(effect.unit, 8)})" if effect.unit else "")


def _shown(effect: Effect) -> np.ndarray:
    """The places of the commonest levels, or of the values from the first bar of the spread to the last."""
    if effect.levels:
        return np.sort(np.argsort([-share for _, share in effect.spread], kind="stable")[:_MOST_LEVELS])
    if not effect.spread:
        return np.arange(len(effect.values))
    first, last = np.searchsorted(effect.values, [effect.spread[0][0], effect.spread[-1][0]])
    return np.arange(max(0, first - 1), min(len(effect.values), last + 1))


def _visible(effect: Effect) -> list[float]:
    return [*np.array(effect.effects)[:, _shown(effect)].flat, *(effect.gap or ())]


def _draw(axes: Axes, effect: Effect, curves: Sequence[Sequence[float]], gaps: Sequence[float] | None) -> list[Artist]:
    """A logarithmic column is drawn as its logarithm, so that a gap can have a place beside it."""
    places, bars = _shown(effect), np.array(effect.spread).reshape(-1, 2)
    if effect.kind == "nominal":
        x = np.arange(len(places), dtype=float)
        bars = np.column_stack([x, bars[places, 1]])
    else:
        x = np.array(effect.values)[places].clip(-1e300, 1e300)
        if effect.is_logarithmic:
            places, x, bars[:, 0] = places[x > 0], np.log10(x[x > 0]), np.log10(bars[:, 0])
    span = (np.ptp(x) if len(x) else 0) or 1
    width = 0.85 * (1 if effect.levels else max(span / 100, np.diff(bars[:, 0]).min(initial=span / 8)))
    beside = (x[-1] if len(x) else 0) + (1 if effect.levels else 0.22 * span)
    _ticks(axes, effect, x, places, beside if gaps else None)
    bars = np.vstack([bars, [beside, effect.gap_share]]) if gaps else bars
    tops = 0.3 * bars[:, 1] / (bars[:, 1].max(initial=0) or 1)
    corners = [
        [(middle + side * width / 2, y) for side, y in ((-1, 0), (-1, top), (1, top), (1, 0))]
        for middle, top in zip(bars[:, 0], tops, strict=True)
    ]
    axes.add_collection(PolyCollection(corners, fc=PALE, lw=0, transform=axes.get_xaxis_transform()), autolim=False)
    axes.axhline(0, color=GREY, linewidth=0.6)
    lines: list[Artist] = []
    for place, (curve, colour) in enumerate(zip(curves, COLOURS, strict=False)):
        shift = (place - (len(curves) - 1) / 2) * 0.14 * bool(effect.levels)
        form = "o" if effect.levels else "o-" if len(x) <= 10 else "-"
        lines += axes.plot(x + shift, np.array(curve)[places], form, color=colour, ms=5 if effect.levels else 3)
        if gaps:
            axes.plot(beside + shift, gaps[place], "o", color=colour, mfc="white")
    margin = 0.6 if effect.levels else max(width * 0.7, 0.04 * span)
    axes.set_xlim((x[0] if len(x) else 0) - margin, (beside if gaps or not len(x) else x[-1]) + margin)
    return lines


def _ticks(axes: Axes, effect: Effect, x: np.ndarray, places: np.ndarray, gap: float | None) -> None:
    if effect.kind == "nominal":
        ticks, names = x, shortened_apart([effect.levels[place] for place in places], 14)
    elif effect.is_logarithmic:
        ticks = np.arange(ceil(x[0]), x[-1], 1 + (x[-1] - x[0]) // 4)
        ticks = ticks if len(ticks) > 1 else np.log10([float(f"{10**end:.2g}") for end in x[[0, -1]]])
        names = [spelt(10**tick, effect.kind) for tick in ticks.tolist()]
    else:
        if len(x) <= 2 or effect.kind == "date":
            ticks = np.unique(x[[0, -1]])
        else:
            ticks = np.array(MaxNLocator(4, steps=[1, 2, 5, 10], integer=not (x % 1).any()).tick_values(x[0], x[-1]))
            ticks = ticks[(x[0] <= ticks) & (ticks <= x[-1])]
        names = [spelt(tick, effect.kind) for tick in ticks.tolist()]
    axes.set_xticks(ticks if gap is None else np.append(ticks, gap), names if gap is None else [*names, "gap"])


def _scale(axes: Axes, found: Effects, reach: Sequence[float], *, is_labelled: bool, with_chance: bool) -> None:
    """The same for all panels, so that their effects can be compared."""
    low, high = min(0, *reach), max(0, *reach)
    margin = 0.08 * (high - low) or 1
    axes.set_ylim(low - margin, high + margin)
    if not is_labelled:
        axes.set_yticks([])
        axes.spines["left"].set_visible(False)
        return
    if found.scale == "log":
        axes.set_yticks(_percent_ticks(low - margin, high + margin))

    def name(value: float, _: int) -> str:
        if found.scale == "log":
            return "+" * bool(value > 0) + spelt(float(f"{100 * np.expm1(min(value, 700)):.4g}"), "numeric") + "%"
        signed = "+" * bool(value > 0) + spelt(float(value), "numeric")
        is_probability = found.scale == "log odds" and with_chance
        return f"{signed} ({percent(expit(found.baseline[0] + value))})" if is_probability else signed

    axes.yaxis.set_major_formatter(FuncFormatter(name))


def _percent_ticks(low: float, high: float) -> list[float]:
    """Logarithms of round changes, from 0 outwards and not too close to each other."""
    rises = np.outer(10.0 ** np.arange(-5, 9), [1, 2, 5]).ravel()
    ticks, falls = [0.0], [*-rises[rises < 1], -0.75, -0.9, -0.99, -0.999]
    for side in np.log1p(falls), np.log1p(rises):
        last = 0.0
        for tick in side.tolist():
            if low <= tick <= high and abs(tick - last) >= (high - low) / 8:
                ticks.append(last := tick)
    return sorted(ticks)
