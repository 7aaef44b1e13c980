"""The run folder. It may hold the user's own files too, so only files that a run wrote are ever moved."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

import filelock

from evoframe import records
from evoframe.errors import EvoframeError, UsageError
from evoframe.records import ResultsRecord
from evoframe.store import tables
from evoframe.store.files import csv_bytes, file_name, write_atomically
from evoframe.store.formats import NewerFormatError, json_bytes, read_json

RESULTS = "results.json"
_TABLES = {"scores.csv": tables.scores, "history.csv": tables.history, "curves.csv": tables.curves}
_REPORT = ("report.html", "summary.csv", "summary.tex")


def read_results(path: Path) -> ResultsRecord:
    """From a run folder, or from the file itself."""
    return read_json(path / RESULTS if path.is_dir() else path, ResultsRecord, records.FORMAT, "evoframe's results")


def results_bytes(results: ResultsRecord) -> bytes:
    return json_bytes(results.model_dump(mode="json"))


def model_file(experiment: str, label: str, front_point: int | None = None) -> str:
    within = "" if front_point is None else f".front/{front_point}"
    return f"models/{file_name(experiment)}/{file_name(label)}{within}.json"


def predictions_file(experiment: str) -> str:
    return f"predictions/{file_name(experiment)}.csv"


def figures_folder(experiment: str) -> str:
    return f"figures/{file_name(experiment)}"


def displaces(results: ResultsRecord, earlier: ResultsRecord) -> bool:
    return any(results.experiments.get(name) != experiment for name, experiment in earlier.experiments.items())


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path

    @contextmanager
    def locked(self) -> Iterator[None]:
        """The system releases the lock however the process ends."""
        lock = filelock.FileLock(self.path / ".lock", blocking=False)
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            lock.acquire()
        except filelock.Timeout:
            raise UsageError(f"another run is using {self.path}. Wait for it, or choose a folder with --out.") from None
        except OSError as error:
            raise UsageError(f"cannot write to {self.path}: {error.strerror}. Choose a folder with --out.") from None
        try:
            yield
        finally:
            lock.release()

    def earlier(self) -> ResultsRecord | None:
        """The results that the folder holds, unless they are damaged."""
        try:
            return read_results(self.path / RESULTS)
        except NewerFormatError:
            raise
        except UsageError:
            return None

    def write(self, files: Mapping[str, bytes]) -> None:
        for name, content in files.items():
            write_atomically(self.path / name, content)

    def save(self, results: ResultsRecord, files: Mapping[str, bytes]) -> None:
        """Write `results.json` last: whatever it names is then in place, and a save that was cut can be repeated."""
        earlier = self.earlier()
        if (self.path / RESULTS).exists() and (earlier is None or displaces(results, earlier)):
            try:
                self._keep_as_previous()
                self._remove(set(self._outputs(earlier)) - set(_named_files(results)))
            except OSError as error:
                raise EvoframeError(f"cannot move {error.filename} out of the way: {error.strerror}") from error
        self.write({**files, **{name: csv_bytes(table(results)) for name, table in _TABLES.items()}})
        self.write({RESULTS: results_bytes(results)})

    def _outputs(self, results: ResultsRecord | None) -> Iterator[str]:
        names = [*_REPORT, *_named_files(results)]
        for experiment in results.experiments if results else ():
            figures = self.path.joinpath(figures_folder(experiment)).glob("*")
            names += [file.relative_to(self.path).as_posix() for file in figures if file.suffix in (".svg", ".csv")]
        return (name for name in sorted(names, key=RESULTS.__eq__) if (self.path / name).is_file())

    def _copy_outputs(self, other: "RunFolder") -> list[str]:
        names = list(self._outputs(self.earlier()))
        for name in names:
            other.write({name: (self.path / name).read_bytes()})
        return names

    def _keep_as_previous(self) -> None:
        """The last run's outputs go to `previous/`, and those that were there to `previous/1/`, `previous/2/`, ..."""
        previous = RunFolder(self.path / "previous")
        if (previous.path / RESULTS).exists():
            if (previous.path / RESULTS).read_bytes() == (self.path / RESULTS).read_bytes():
                return  # A save was cut after this step, and may have replaced some of the outputs since.
            free = next(path for number in count(1) if not (path := previous.path / str(number)).exists())
            previous._remove(set(previous._copy_outputs(RunFolder(free))))
        self._copy_outputs(previous)

    def _remove(self, names: set[str]) -> None:
        for name in sorted(names, key=RESULTS.__ne__):  # It goes first, so that it never names what is gone.
            (self.path / name).unlink()
            with suppress(OSError):  # a folder that is not empty stays
                for folder in Path(name).parents[:-1]:
                    (self.path / folder).rmdir()


def _named_files(results: ResultsRecord | None) -> Iterator[str]:
    """Derived from the names and not read from the record, so that none can lead out of the folder."""
    yield from (RESULTS, *_TABLES)
    for name, experiment in results.experiments.items() if results else ():
        yield predictions_file(name)
        for label, model in experiment.models.items():
            if model.final and model.final.file:
                yield model_file(name, label)
            for point in model.final.fit.front if model.final else ():
                yield model_file(name, label, point.connections)
