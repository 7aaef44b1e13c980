"""Run an exporter, and check what it returns."""

from collections.abc import Mapping
from pathlib import PurePath

from evoframe.api import Export, Exporter, TrainedModel
from evoframe.api.faults import call, nonsense


def exported(exporter: Exporter, model: TrainedModel, file_name: str) -> Export:
    result = call(exporter.export, model, file_name)
    files = result.files if isinstance(result, Export) and isinstance(result.files, Mapping) else {}
    if not files or not all(_is_plain_name(name) and isinstance(content, bytes) for name, content in files.items()):
        raise nonsense(exporter.export, result, "an Export of bytes by file name, with no folder in the names")
    return result


def _is_plain_name(name: object) -> bool:
    return isinstance(name, str) and name not in ("", "..") and PurePath(name).name == name
