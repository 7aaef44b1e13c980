"""What `evoframe run --dry-run` prints."""

import json
from collections import Counter
from collections.abc import Sequence

from evoframe.cli.terminal import console, table
from evoframe.data.wording import counted
from evoframe.orchestrator.arranging import Setup
from evoframe.orchestrator.tasks import tasks_of


def show_plan(setups: Sequence[Setup], as_json: bool) -> None:
    counts = {setup.name: Counter(task.plan.label for task in tasks_of(setup, "")) for setup in setups}
    total, screen = sum(count.total() for count in counts.values()), console()
    if as_json:
        print(json.dumps({"searches": total, "experiments": counts}, indent=1))
        return
    for setup in setups:
        dataset = setup.material.dataset
        about = f"{dataset.task}, {len(dataset):,} rows, {counted(len(setup.folds), 'fold')}"
        screen.print(f"{setup.name}: {about}", style="bold")
        for notice in setup.notices:
            screen.print(f"  {notice}", soft_wrap=True)
        models = table(["model", "use"], ["searches"])
        for plan in setup.models:
            models.add_row(plan.label, plan.model.name, str(counts[setup.name][plan.label]))
        screen.print(models, "")
    screen.print(f"{total:,} searches in all, the final models' included. Nothing was trained.")
