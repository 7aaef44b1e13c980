"""The exporter `formula`."""

from pathlib import PurePath

from evoframe.api import Export, Exporter, TrainedModel


class Formula(Exporter):
    """A small network as equations in the table's own column names and units: as text, and beside it as LaTeX."""

    name = "formula"
    reads_logs = True
    any_model = True

    def export(self, model: TrainedModel, file_name: str) -> Export:
        path = PurePath(file_name)
        is_latex = path.suffix.lower() == ".tex"
        other = path.with_suffix(".txt" if is_latex else ".tex").name
        files = {file_name: model.formula(latex=is_latex), other: model.formula(latex=not is_latex)}
        return Export({name: text.encode() for name, text in files.items()})
