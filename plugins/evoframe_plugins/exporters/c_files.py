"""What the exporters to C share: their names, and a source file with its header."""

import re
from functools import cache
from pathlib import PurePath
from typing import Any

from pydantic import field_validator

from evoframe.api import Exporter, UsageError
from evoframe_plugins.exporters.c_text import comment, identifier, level_names, literal


class CExporter(Exporter):
    any_model = True
    reads_logs = True
    prefix: str | None = None
    """How every public name begins. By default it is the file's stem."""

    @field_validator("prefix")
    @classmethod
    def _check_prefix(cls, prefix: str | None) -> str | None:
        if prefix is not None and not re.fullmatch(r"[A-Za-z]\w*", prefix, re.ASCII):
            raise ValueError("a prefix is a letter followed by letters, digits and underscores")
        return prefix and prefix.rstrip("_")

    def _prefix(self, file_name: str) -> str:
        return self.prefix or identifier(PurePath(file_name).stem, "model")

    def _files(self, file_name: str, template: str, facts: dict[str, Any]) -> dict[str, bytes]:
        if not file_name.isprintable() or re.search(r"""["'\\]|\?\?""", file_name):
            raise UsageError(f"C cannot include a header named after {file_name!r}. Choose a plainer name.")
        path = PurePath(file_name)
        source = path.with_suffix(".c").name if path.suffix.lower() == ".h" else file_name
        names = {source: f"{template}.c", path.with_suffix(".h").name: f"{template}.h"}
        return {name: self._rendered(own, file_name, facts) for name, own in names.items()}

    def _rendered(self, template: str, file_name: str, facts: dict[str, Any]) -> bytes:
        prefix, header = self._prefix(file_name), PurePath(file_name).with_suffix(".h").name
        names = {"prefix": prefix, "PREFIX": prefix.upper(), "header": header, "level_names": level_names}
        return _templates().get_template(f"{template}.jinja").render(facts | names).encode()


@cache
def _templates() -> Any:
    import jinja2

    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters |= {"comment": comment, "literal": literal}
    return templates
