"""What `evoframe run --dry-run` prints."""

from collections.abc import Sequence

from evoframe.cli.display.streams import put_json
from evoframe.cli.display.terminal import console, table
from evoframe.pipeline.experiment import Experiment
from evoframe.pipeline.tasks import searches_of
from evoframe.tables.messages import counted


def show_plan(experiments: Sequence[Experiment], as_json: bool) -> None:
    counts = {
        experiment.name: dict.fromkeys((plan.label for plan in experiment.models), len(searches_of(experiment)))
        for experiment in experiments
    }
    total, screen = sum(sum(count.values()) for count in counts.values()), console()
    if as_json:
        put_json({"searches": total, "experiments": counts})
        return
    for experiment in experiments:
        dataset = experiment.data.dataset
        about = f"{dataset.task}, {len(dataset):,} rows, {counted(len(experiment.folds), 'fold')}"
        screen.print(f"{experiment.name}: {about}", style="bold")
        for notice in experiment.notices:
            screen.print(f"  {notice}", soft_wrap=True)
        models = table(["model", "use"], ["searches"])
        for plan in experiment.models:
            models.add_row(plan.label, plan.model.name, str(counts[experiment.name][plan.label]))
        screen.print(models, "")
    screen.print(f"{total:,} searches in all, the final models' included. Nothing was trained.")
