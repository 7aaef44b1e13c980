"""The run folder. It may hold the user's own files too, so only files that a run wrote are ever replaced or moved."""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from evoframe import records
from evoframe.errors import EvoframeError, UsageError, printable
from evoframe.records import ResultsRecord
from evoframe.store import file_names, folder_lock
from evoframe.store.file_names import JOURNAL, LEDGER, PREVIOUS, RESULTS
from evoframe.store.files import DRAFTS, csv_bytes, writing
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
                for kind in {Path(kind).with_name(DRAFTS) for kind in file_names.OUTPUTS}:
                    for draft in self.path.glob(str(kind)):
                        draft.unlink()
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
            self._refuse_others(names, outputs)
            for name in results:
                _refuse_obstacles(self.path, name)
            previous = RunFolder(self.path / PREVIOUS)
            if outputs and not (previous._ledger.path.is_file() or (previous.path / RESULTS).is_file()):
                _refuse_obstacles(self.path, f"{PREVIOUS}/{RESULTS}")
                previous._refuse_others(outputs, ())

    def clear_for_report(self, results: ResultsRecord) -> None:
        """An edited file is refused. If no ledger can tell which were edited, all are kept in `previous/`."""
        names = list(file_names.report_files(self.path, file_names.labels_of(results)))
        if not self._ledger.path.is_file() and (found := [name for name in names if has_content(self.path / name)]):
            with _moving():
                (previous := Previous(self.path)).keep(self._outputs(results))
                self._remove(found)
            _log.warning(printable(f"The earlier report is kept in {previous.path}."))
        self._refuse_others(names, filter(self._is_intact, names))

    def write(self, files: Mapping[str, bytes]) -> None:
        self._refuse_others(files, filter(self._is_intact, files))
        with self._writing(files):
            self._ledger.enter(files)

    def save(self, results: ResultsRecord, files: Mapping[str, bytes]) -> None:
        """`results.json` goes first and comes last, so that it never stands beside another run's files."""
        tables = {name: csv_bytes(table(results)) for name, table in file_names.TABLES.items()}
        files, earlier = {**files, **tables, RESULTS: results_bytes(results)}, self.earlier()
        self._refuse_others(files, outputs := self._outputs(earlier))  # One may have come while the run worked.
        with self._writing(files), _moving():
            outdated = self._keep_what_would_be_lost(outputs, earlier, results, files)
            self._ledger.enter(files)
            self._remove(outdated)

    def _writing(self, files: Mapping[str, bytes]) -> AbstractContextManager[None]:
        copies = {self.path / name: copy for name in files if (copy := self.path / PREVIOUS / name).is_file()}
        return writing({self.path / name: content for name, content in files.items()}, like=copies)

    def _is_intact(self, name: str) -> bool:
        return self._ledger.vouches_for(name, self.path / name)

    def _refuse_others(self, names: Iterable[str], own: Iterable[str]) -> None:
        for name in sorted(set(names) - set(own)):
            if has_content(self.path / name):
                raise refusal(self.path / name, self._ledger.knows(name))

    def _outputs(self, earlier: ResultsRecord | None) -> list[str]:
        """The files in the places where a run has written, whatever they hold by now."""
        found = [file.relative_to(self.path).as_posix() for kind in file_names.OUTPUTS for file in self.path.glob(kind)]
        own = {*filter(self._ledger.knows, found), *(file_names.named_files(earlier) if earlier else ())}
        if not self._ledger.path.is_file():  # as in a folder of format 1, or a copy without the hidden files
            if earlier:
                own.update(file_names.report_files(self.path, file_names.labels_of(earlier)))
            elif all((self.path / name).is_file() for name in (RESULTS, JOURNAL)):
                own.update(found)
        return sorted(name for name in own if (self.path / name).is_file())

    def _keep_what_would_be_lost(
        self, outputs: Sequence[str], earlier: ResultsRecord | None, results: ResultsRecord, files: Mapping[str, bytes]
    ) -> list[str]:
        """Copy the outputs to `previous/` if saving would lose any, and give those that must then make way."""
        previous, named = Previous(self.path), set(file_names.named_files(results))
        outdated = [name for name in outputs if name not in named and (earlier or self._ledger.knows(name))]
        replaced = [name for name in outputs if name in files and (self.path / name).read_bytes() != files[name]]
        edited = [name for name in outdated + replaced if not self._is_intact(name)]
        only_adds = earlier and not displaces(results, earlier) and {*replaced} <= {RESULTS, *file_names.TABLES}
        if not (edited if only_adds else outdated + replaced):
            return []
        # A save that was cut may have made the copy already.
        if not all(_are_equal(self.path / name, previous.path / name) for name in outdated + replaced):
            previous.keep(outputs)
        if changed := next(filter(self._ledger.knows, edited), None) if earlier else RESULTS:
            state = "has changed" if earlier else "is damaged" if RESULTS in outputs else "is missing"
            _log.warning(printable(f"{self.path / changed} {state}. The earlier outputs are kept in {previous.path}."))
        return outdated if only_adds else [RESULTS, *outdated]

    def _remove(self, names: Iterable[str]) -> None:
        for name in names:
            # The new results are written through a link, which must therefore stay.
            ((self.path / name).resolve() if name == RESULTS else self.path / name).unlink(missing_ok=True)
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
