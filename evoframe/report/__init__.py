"""The report: one page, with its figures and tables as files of their own. It is drawn from the run folder alone."""

from evoframe.errors import EvoframeError
from evoframe.records import ResultsRecord
from evoframe.store.folder import RunFolder


def write_report(results: ResultsRecord, folder: RunFolder) -> None:
    """The caller holds the folder's lock, and has saved the results there."""
    try:
        from evoframe.report.page import report_files

        folder.write(report_files(results, folder.path))
    except Exception as error:
        why = error if isinstance(error, EvoframeError) else f"{type(error).__name__}: {error}"
        raise EvoframeError(
            f"The results are saved in {folder.path}, but the report is not: {why}\n"
            f"`evoframe report {folder.path}` tries again, and trains nothing."
        ) from error
