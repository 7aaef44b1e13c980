"""What the exporters to C share: their names, and a source file with its header."""

import re
from pathlib import PurePath
from typing import Any

from pydantic import field_validator

from evoframe.api import Exporter, UsageError
from evoframe_plugins.exporters.c_text import comment, identifier


class CExporter(Exporter):
    any_model = True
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
        import jinja2

        if not file_name.isprintable() or re.search(r"""["'\\]|\?\?""", file_name):
            raise UsageError(f"C cannot include a header named after {file_name!r}. Choose a plainer name.")
        path, prefix = PurePath(file_name), self._prefix(file_name)
        header = path.with_suffix(".h").name
        source = path.with_suffix(".c").name if path.suffix.lower() == ".h" else file_name
        templates = jinja2.Environment(
            loader=jinja2.PackageLoader(__package__),
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
        )
        templates.filters["comment"] = comment
        facts = facts | {"prefix": prefix, "PREFIX": prefix.upper(), "header": header}
        return {
            name: templates.get_template(f"{template}.{suffix}.jinja").render(facts).encode()
            for name, suffix in ((source, "c"), (header, "h"))
        }
