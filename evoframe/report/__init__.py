"""The report: one page, with its figures and tables as files of their own. It is drawn from the run folder alone."""

import threading
from collections.abc import Callable, Sequence

from evoframe.errors import EvoframeError, UsageError
from evoframe.records import ResultsRecord
from evoframe.store.file_names import RESULTS
from evoframe.store.run_folder import RunFolder
from evoframe.tables.messages import quoted, some

drawing_lock = threading.Lock()  # matplotlib's settings are the whole process's


def write_report(
    results: ResultsRecord, folder: RunFolder, labels: Sequence[str] = (), map_: Callable = map
) -> list[str]:
    """The caller holds the folder's lock, and has saved the results there.

    `map_` may draw the experiments side by side. Returns why figures are missing, if any are. The page says so too.
    """
    _check_models(results, folder)
    try:
        from evoframe.report.page import build_report

        with drawing_lock:
            report = build_report(results, folder.path, labels, map_)
        folder.write(report.files)
    except Exception as error:
        why = error if isinstance(error, EvoframeError) else f"{type(error).__name__}: {error}"
        raise EvoframeError(
            f"The results are saved in {folder.path}, but the report is not: {why}\n"
            f"`evoframe report {folder.path}` tries again, and trains nothing."
        ) from error
    return report.gaps


def _check_models(results: ResultsRecord, folder: RunFolder) -> None:
    for name, experiment in results.experiments.items():
        compared = (label for test in experiment.comparisons for label in (test.model, test.against))
        lacking = sorted({*experiment.settings.get("models", ()), *compared} - experiment.models.keys())
        if lacking or not experiment.models:
            raise UsageError(
                f"{folder.path / RESULTS} is damaged: the experiment {quoted(name)} lacks the results of "
                f"{some(map(quoted, lacking)) or 'its models'}. Running it again restores them from the journal."
            )
