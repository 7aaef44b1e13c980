"""The run folder. It may hold the user's own files too, so only files that a run wrote are ever replaced or moved."""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from evoframe import records
from evoframe.errors import EvoframeError, UsageError, printable
from evoframe.records import ResultsRecord
from evoframe.store import file_names, folder_lock
from evoframe.store.file_names import JOURNAL, LEDGER, PREVIOUS, RESULTS
from evoframe.store.files import csv_bytes, write_atomically
from evoframe.store.json_files import NewerFormatError, json_bytes, read_json
from evoframe.store.ledger import Ledger, has_content, protect_sources, refusal
from evoframe.store.previous_outputs import Previous

_log = logging.getLogger("evoframe")


def read_results(path: Path) -> ResultsRecord:
    """From a run folder, or from the file itself."""
    return read_json(path / RESULTS if path.is_dir() else path, ResultsRecord, records.FORMAT, "evoframe's results")


def results_bytes(results: ResultsRecord) -> bytes:
    return json_bytes(results.model_dump(mode="json"))


def displaces(results: ResultsRecord, earlier: ResultsRecord) -> bool:
    return any(results.experiments.get(name) != experiment for name, experiment in earlier.experiments.items())


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path, self._ledger = path, Ledger(path / LEDGER)

    @contextmanager
    def locked(self) -> Iterator[None]:
        held = folder_lock.acquire(self.path)
        try:
            self._ledger = Ledger(self.path / LEDGER)  # Another run may have added to it.
            with _moving():
                Previous(self.path).settle()
            yield
        finally:
            held.release()

    def earlier(self) -> ResultsRecord | None:
        """The results that the folder holds, unless they are damaged."""
        try:
            return read_results(self.path / RESULTS)
        except NewerFormatError:
            raise
        except UsageError:
            return None

    def check_run(self, labels: file_names.Labels, sources: Sequence[Path]) -> None:
        """Refuse a run of these experiments and models that would overwrite a file of the user's, or one it reads."""
        with suppress(OSError):  # Locking will say what is wrong with such a folder.
            earlier, results = self.earlier(), list(file_names.result_files(self.path, labels))
            drawn = {**(file_names.labels_of(earlier) if earlier else {}), **labels}  # `--only` draws the others again
            names, outputs = [*results, *file_names.report_files(self.path, drawn)], self._outputs(earlier)
            for name in (*names, *outputs, JOURNAL):
                protect_sources(self.path / name, sources)
            self._refuse_others(names)
            for name in results:
                _refuse_obstacles(self.path, name)
            if outputs and not (previous := RunFolder(self.path / PREVIOUS))._has_had_a_run():
                _refuse_obstacles(self.path, f"{PREVIOUS}/{RESULTS}")
                previous._refuse_others(name for name in outputs if not file_names.looks_written(previous.path, name))

    def check_report(self, results: ResultsRecord) -> None:
        """Drawing again keeps no copy of what it replaces, so an edited file is refused too."""
        names = list(file_names.report_files(self.path, file_names.labels_of(results)))
        self._refuse_others(names)
        for name in filter(self._is_changed, names):
            raise refusal(self.path / name, is_changed=True)

    def write(self, files: Mapping[str, bytes]) -> None:
        self._refuse_others(files)
        self._ledger.enter(files)
        for name, content in files.items():
            write_atomically(self.path / name, content)

    def save(self, results: ResultsRecord, files: Mapping[str, bytes]) -> None:
        """Write `results.json` last: whatever it names is then in place, and a save that was cut can be repeated."""
        tables = {name: csv_bytes(table(results)) for name, table in file_names.TABLES.items()}
        files = {**files, **tables, RESULTS: results_bytes(results)}
        self._refuse_others(files)  # One may have come while the run worked.
        with _moving():
            self._make_way(results, files)
        self.write(files)

    def _has_had_a_run(self) -> bool:
        return any((self.path / name).is_file() for name in (JOURNAL, LEDGER)) or self._looks_written(RESULTS)

    def _looks_written(self, name: str) -> bool:
        """Beside a journal, `results.json` counts whatever is left of it."""
        return file_names.looks_written(self.path, name) or (name == RESULTS and (self.path / JOURNAL).is_file())

    def _is_intact(self, name: str) -> bool:
        return self._ledger.vouches_for(name, self.path / name)

    def _is_changed(self, name: str) -> bool:
        return has_content(self.path / name) and self._ledger.knows(name) and not self._is_intact(name)

    def _is_output(self, name: str) -> bool:
        """Intact, edited or damaged."""
        return self._has_had_a_run() and (self._looks_written(name) or self._is_intact(name))

    def _refuse_others(self, names: Iterable[str]) -> None:
        for name in names:
            if has_content(self.path / name) and not self._is_output(name):
                raise refusal(self.path / name, self._ledger.knows(name))

    def _outputs(self, earlier: ResultsRecord | None) -> list[str]:
        """Without results that name them, they are sought in their usual places."""
        if earlier:
            names = [
                *file_names.named_files(earlier),
                *file_names.report_files(self.path, file_names.labels_of(earlier)),
            ]
        else:
            found = (file for kind in file_names.OPENINGS for file in self.path.glob(kind))
            names = [file.relative_to(self.path).as_posix() for file in found]
        return [name for name in names if (self.path / name).is_file() and self._is_output(name)]

    def _make_way(self, results: ResultsRecord, files: Mapping[str, bytes]) -> None:
        """Copy the outputs to `previous/` if saving would lose any, and remove those that the results outdate."""
        earlier, previous, named = self.earlier(), Previous(self.path), set(file_names.named_files(results))
        outputs = sorted({*self._outputs(earlier), *(name for name in files if has_content(self.path / name))})
        outdated = [name for name in outputs if name not in named and (earlier or self._ledger.knows(name))]
        lost = outdated + [name for name in outputs if name in files and (self.path / name).read_bytes() != files[name]]
        unvouched = [name for name in lost if not self._is_intact(name)]
        if not (unvouched if earlier and not displaces(results, earlier) else lost):
            return
        # A save that was cut after this step may have replaced some of the outputs since.
        if not all(_are_equal(self.path / name, previous.path / name) for name in (RESULTS, *unvouched)):
            previous.keep(outputs)
        if changed := next(filter(self._is_changed, lost), None) if earlier else RESULTS:
            state = "has changed" if earlier else "is damaged" if RESULTS in outputs else "is missing"
            _log.warning(printable(f"{self.path / changed} {state}. The earlier outputs are kept in {previous.path}."))
        for name in outdated:
            (self.path / name).unlink()
            with suppress(OSError):  # a folder that is not empty stays
                for folder in Path(name).parents[:-1]:
                    (self.path / folder).rmdir()


def _refuse_obstacles(folder: Path, name: str) -> None:
    """A folder where a file belongs, or a file where a folder does."""
    if (folder / name).is_dir():
        raise refusal(folder / name, is_changed=False)
    for parent in Path(name).parents[:-1]:
        if (folder / parent).is_file():
            raise refusal(folder / parent, is_changed=False)


def _are_equal(first: Path, second: Path) -> bool:
    return first.is_file() and second.is_file() and first.read_bytes() == second.read_bytes()


@contextmanager
def _moving() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise EvoframeError(f"cannot move {error.filename} out of the way: {error.strerror}") from error
