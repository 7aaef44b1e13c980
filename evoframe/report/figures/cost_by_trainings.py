"""The best cost that each search had reached against the trainings that it had spent."""

from collections.abc import Iterable, Mapping

import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from evoframe.report.experiment_view import ExperimentView, Study
from evoframe.report.figures import canvas
from evoframe.report.figures.canvas import Drawing, Look

_MOST_LINES = 10
_CAVEAT = (
    " A search that has ended keeps its last cost. A teacher's trainings are not counted, and costs are comparable"
    " only between models that share a fitness and a teacher."
)


def _side_by_side(courses: Iterable[pd.Series]) -> pd.DataFrame:
    """[trainings, course], from where all have begun. Each keeps its value until its next."""
    return pd.concat(list(courses), axis=1).sort_index().ffill().dropna().rename_axis("trainings")


def _costs(experiment: ExperimentView, label: str) -> pd.DataFrame:
    """[trainings, search]."""
    histories = (search.history for search in experiment.record.models[label].searches)
    return _side_by_side(pd.Series({g.trainings: g.best_cost for g in past}, dtype=float) for past in histories if past)


def work(experiment: ExperimentView) -> Drawing | None:
    costs = {label: _costs(experiment, label).mean(axis=1) for label in experiment.overlaid_searches}
    caption = "The cost of the best network so far, as a mean over the folds' searches."
    if len(experiment.searched) > len(costs):
        caption += f" The best {len(costs)} of {len(experiment.searched)} models are shown."
    return _drawing(experiment, costs, "best_cost", "cost of the best network", caption)


def work_across(study: Study) -> Drawing | None:
    """Each table's costs have their own scale, so they are divided by the lowest that any model reached on it."""
    labels = [label for label in study.standings.order if all(label in e.searched for e in study.experiments)]
    labels, tables = study.experiments[0].in_order(labels[:_MOST_LINES]), []
    for experiment in study.experiments if labels else ():
        costs = {label: _costs(experiment, label).mean(axis=1) for label in labels}
        if all(len(cost) for cost in costs.values()) and (lowest := min(cost.min() for cost in costs.values())) > 0:
            tables.append({label: cost / lowest for label, cost in costs.items()})
    if not tables:
        return None
    medians = {label: _side_by_side(table[label] for table in tables).median(axis=1) for label in labels}
    caption = (
        "The cost of the best network so far, divided by the lowest that any of these models reached on that table."
        f" Lines are medians over {len(tables):,} experiments."
    )
    return _drawing(study.experiments[0], medians, "relative_cost", "best cost / lowest reached", caption)


def _drawing(
    experiment: ExperimentView, courses: Mapping[str, pd.Series], column: str, axis_title: str, caption: str
) -> Drawing | None:
    if not (courses := {label: course for label, course in courses.items() if len(course)}):
        return None
    axes = canvas.panel(figure := canvas.new_figure())
    entries = {label: _steps(axes, course, canvas.look(experiment, label)) for label, course in courses.items()}
    numbers = pd.concat(courses, names=["model"]).rename(column).reset_index()
    canvas.count_along(axes.xaxis)
    canvas.log_if_wide(axes, "y", numbers[column])
    axes.set(xlabel="trainings spent", ylabel=axis_title, xlim=(0, None))
    axes.grid(axis="y")
    canvas.legend(axes, entries)
    return Drawing("Cost against work", caption + _CAVEAT, figure, numbers)


def _steps(axes: Axes, course: pd.Series, look: Look) -> Artist:
    """The marker is where the last search ended."""
    return axes.plot(course.index, course, drawstyle="steps-post", markevery=[-1], **look)[0]
