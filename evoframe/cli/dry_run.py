"""What `evoframe run --dry-run` prints."""

from collections import Counter
from collections.abc import Sequence

from evoframe.cli.streams import put_json
from evoframe.cli.terminal import console, table
from evoframe.pipeline.experiment_setup import Setup
from evoframe.pipeline.tasks import tasks_of
from evoframe.tables.messages import counted


def show_plan(setups: Sequence[Setup], as_json: bool) -> None:
    counts = {setup.name: Counter(task.plan.label for task in tasks_of(setup, "")) for setup in setups}
    total, screen = sum(count.total() for count in counts.values()), console()
    if as_json:
        put_json({"searches": total, "experiments": counts})
        return
    for setup in setups:
        dataset = setup.data.dataset
        about = f"{dataset.task}, {len(dataset):,} rows, {counted(len(setup.folds), 'fold')}"
        screen.print(f"{setup.name}: {about}", style="bold")
        for notice in setup.notices:
            screen.print(f"  {notice}", soft_wrap=True)
        models = table(["model", "use"], ["searches"])
        for plan in setup.models:
            models.add_row(plan.label, plan.model.name, str(counts[setup.name][plan.label]))
        screen.print(models, "")
    screen.print(f"{total:,} searches in all, the final models' included. Nothing was trained.")
