"""The report: one page, with its figures and tables as files of their own. It is drawn from the run folder alone."""

from collections.abc import Sequence

from evoframe.errors import EvoframeError
from evoframe.records import ResultsRecord
from evoframe.store.folder import RunFolder


def write_report(results: ResultsRecord, folder: RunFolder, labels: Sequence[str] = ()) -> list[str]:
    """The caller holds the folder's lock, and has saved the results there.

    Returns why figures are missing, if any are. The page says so too.
    """
    try:
        from evoframe.report.page import build_report

        report = build_report(results, folder.path, labels)
        folder.write(report.files)
    except Exception as error:
        why = error if isinstance(error, EvoframeError) else f"{type(error).__name__}: {error}"
        raise EvoframeError(
            f"The results are saved in {folder.path}, but the report is not: {why}\n"
            f"`evoframe report {folder.path}` tries again, and trains nothing."
        ) from error
    return report.gaps
