"""Put the page together."""

from pathlib import Path

from evoframe.records import ResultsRecord
from evoframe.store import tables
from evoframe.store.files import csv_bytes


def report_files(results: ResultsRecord, folder: Path) -> dict[str, bytes]:
    summary = tables.summary(results)
    page = f'<!doctype html><meta charset="utf-8"><title>evoframe report</title>{summary.to_html(index=False)}'
    return {"summary.csv": csv_bytes(summary), "report.html": page.encode()}
