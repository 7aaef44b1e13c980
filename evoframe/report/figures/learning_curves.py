"""How searches and trainings went: cost by generation, error by epoch, and the front that a search ended with."""

import numpy as np
import pandas as pd
from matplotlib.artist import Artist

from evoframe.records import FitRecord, SearchRecord
from evoframe.report.experiment_view import ExperimentView
from evoframe.report.figures import canvas
from evoframe.report.figures.canvas import BLUE, INK, ORANGE, Drawing, Look
from evoframe.tables.messages import counted


def _over_searches(searches: list[SearchRecord]) -> pd.DataFrame:
    """A search that ended early keeps its last values, so that its leaving does not move the mean."""
    costs, sizes = (
        pd.concat([pd.Series([getattr(g, name) for g in s.history], dtype=float) for s in searches], axis=1).ffill()
        for name in ("best_cost", "connections")
    )
    return pd.DataFrame(
        {
            "generation": costs.index + 1,
            "best_cost": costs.mean(axis=1),
            "lowest": costs.min(axis=1),
            "highest": costs.max(axis=1),
            "connections": sizes.mean(axis=1),
        }
    )


def generations(experiment: ExperimentView) -> Drawing | None:
    courses = {
        label: _over_searches(experiment.record.models[label].searches) for label in experiment.overlaid_searches
    }
    if not courses:
        return None
    figure = canvas.new_figure()
    cost, size = canvas.panel(figure, 2.75), canvas.panel(figure, 2.75, left=3.55)
    entries: dict[str, Artist] = {}
    for label, course in courses.items():
        look: Look = dict(canvas.look(experiment, label), markersize=3.5, markevery=len(course) // 20 + 1)
        steps, shade = course["generation"], 0.25 / (len(courses) + 1)
        cost.fill_between(steps, course["lowest"], course["highest"], color=look["color"], alpha=shade, linewidth=0)
        (entries[label],) = cost.plot(steps, course["best_cost"], **look)
        size.plot(steps, course["connections"], **look)
    numbers = pd.concat(courses, names=["model"]).reset_index(level=0)
    canvas.log_if_wide(cost, "y", [*numbers["lowest"], *numbers["highest"]])
    canvas.log_if_wide(size, "y", numbers["connections"])
    for axes, name in ((cost, "cost of the best network"), (size, "its connections")):
        axes.set(xlabel="generation", ylabel=name)
        axes.grid(axis="y")
        canvas.count_along(axes.xaxis)
    canvas.legend(size, entries)
    caption = "The best so far. Lines are means over the folds' searches; bands reach from the lowest to the highest."
    if len(experiment.searched) > len(courses):
        caption += f" The best {len(courses)} of {len(experiment.searched)} models are shown."
    return Drawing("Cost per generation", caption, figure, numbers)


def _fit_of(experiment: ExperimentView, label: str) -> tuple[FitRecord, bool, str]:
    """With whether it learnt from a teacher, and whose it is."""
    model = experiment.record.models[label]
    fit, searches = (model.final.fit, [model.final.search]) if model.final else (model.fits[0], model.searches[:1])
    is_taught = fit.teacher_trainings > 0 or any(search.facts.get("teacher_error") is not None for search in searches)
    return fit, is_taught, "The final model" if model.final else "The first fold's model"


def _error_name(experiment: ExperimentView, label: str) -> str:
    loss = experiment.record.settings.get("models", {}).get(label, {}).get("loss")
    if isinstance(loss, dict) and "use" in loss:  # The kernels' own losses are plain names.
        return "loss, as a share of a constant's"
    return "quantization error" if experiment.record.task == "clustering" else "squared error"


def curve(experiment: ExperimentView, label: str) -> Drawing | None:
    fit, is_taught, whose = _fit_of(experiment, label)
    errors, step = fit.curve, "stage" if is_taught else "epoch"
    if errors is None or all(error is None for error in errors.training):
        return None
    series = {"training": errors.training, **({"validation": errors.validation} if errors.validation else {})}
    numbers = pd.DataFrame({name: pd.Series(values, dtype=float) for name, values in series.items()})
    epochs = np.arange(1, len(numbers) + 1)
    axes = canvas.panel(figure := canvas.new_figure())
    entries: dict[str, Artist] = {}
    for name, colour in zip(series, (BLUE, ORANGE), strict=False):
        (entries[name],) = axes.plot(epochs, numbers[name], color=colour, marker="o" if len(epochs) == 1 else "")
    entries[f"kept: {step} {errors.kept}"] = axes.axvline(errors.kept, color=INK, linestyle=":", linewidth=1)
    canvas.log_if_wide(axes, "y", numbers.to_numpy().ravel())
    canvas.count_along(axes.xaxis)
    axes.set_xlabel("stage of the training against the teacher" if is_taught else "epoch")
    axes.set_ylabel(_error_name(experiment, label))
    axes.grid(axis="y")
    canvas.legend(axes, entries)
    caption = f"{whose} trained for {counted(len(epochs), 'epoch')}, and kept the weights at the dotted line."
    if is_taught:
        caption = (
            f"{whose} took several trainings. This one is cut into stages of equally many batches, and kept the "
            "weights at the dotted line. The training error is on real rows and those that the teacher made up."
        )
    elif label in experiment.searched:
        caption = f"{whose} took several trainings. This one kept the weights at the dotted line."
    caption += " The validation error is an estimate of the error on new rows." * bool(errors.validation)
    numbers.insert(0, "epoch", epochs)
    return Drawing(f"Error per {step}", caption, figure, numbers.assign(kept=epochs == errors.kept))


def front(experiment: ExperimentView, label: str) -> Drawing | None:
    final = experiment.record.models[label].final
    if not final or not final.fit.front:
        return None
    unit = "bytes" if final.fit.bytes else "connections"
    points = sorted((getattr(point, unit), point.error, point.file) for point in final.fit.front)
    numbers = pd.DataFrame(points, columns=[unit, "validation_error", "file"])
    sizes, errors, size = numbers[unit], numbers["validation_error"], getattr(final.fit, unit)
    chosen = sizes == size
    axes = canvas.panel(figure := canvas.new_figure())
    entries: dict[str, Artist] = {}
    (entries["front"],) = axes.plot(sizes, errors, markersize=4, **canvas.look(experiment, label))
    caption = (
        "The best network of each size that the final search found, with the error that it expects on new rows. "
        "That is an estimate, not a test score."
    )
    if chosen.any():
        ring: Look = {"color": INK, "markerfacecolor": "none", "markersize": 11}
        (entries[f"chosen: {size:,}"],) = axes.plot(sizes[chosen], errors[chosen], "o", **ring)
        caption += " The ring marks the final model."
    elif size:  # An ensemble, for one, is no point of the front.
        entries[f"chosen: {size:,}"] = axes.axvline(size, color=INK, linestyle=":", linewidth=1)
        caption += " The dotted line marks the size of the final model."
    axes.margins(0.08)
    canvas.log_if_wide(axes, "x", [*sizes, size or np.nan])
    canvas.log_if_wide(axes, "y", errors)
    across = "bytes of flash on a Cortex-M0" if final.fit.bytes else "connections, biases included"
    axes.set(xlabel=across, ylabel="expected error")
    axes.grid()
    canvas.legend(axes, entries)
    return Drawing("Error against size", caption, figure, numbers.assign(chosen=chosen))
