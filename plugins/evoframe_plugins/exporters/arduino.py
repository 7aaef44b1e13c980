"""The exporter `arduino`."""

import io
import zipfile

from evoframe.api import Export, TrainedModel
from evoframe_plugins.exporters.c_int import CInt

_PROPERTIES = """\
name={name}
version=1.0.0
author=evoframe
maintainer=evoframe
sentence=A {task} model in integers.
paragraph=Exported by evoframe.
category=Data Processing
url=
architectures=*
includes={name}.h
"""
_LONGEST_NAME = 55  # Arduino allows 63 characters, and the example's name adds 8.


class Arduino(CInt):
    """`c_int` as a zipped Arduino library, with an example sketch."""

    name = "arduino"

    def export(self, model: TrainedModel, file_name: str) -> Export:
        prefix = self._prefix(file_name)
        facts, summary = self._facts(model, prefix)
        name = prefix[:_LONGEST_NAME]
        named = self.model_copy(update={"prefix": prefix})
        files = {f"src/{file}": content for file, content in named._files(f"{name}.c", "integer", facts).items()}
        files[f"examples/{name}_example/{name}_example.ino"] = named._rendered("sketch.ino", f"{name}.c", facts)
        files["library.properties"] = _PROPERTIES.format(name=name, task=model.target.task).encode()
        with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
            for path, own in files.items():
                entry = zipfile.ZipInfo(f"{name}/{path}")  # with no date, so that equal models give equal files
                entry.external_attr = 0o100644 << 16
                archive.writestr(entry, own, zipfile.ZIP_DEFLATED)
        steps = "In the Arduino IDE, choose Sketch > Include Library > Add .ZIP Library, and then File > Examples."
        rename = "" if file_name.lower().endswith(".zip") else 'Give it a name that ends in ".zip". '
        return Export({file_name: content.getvalue()}, f"{summary}\n{rename}{steps}")
