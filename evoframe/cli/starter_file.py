"""The experiment file that `evoframe init` writes."""

import os
import re
from contextlib import suppress
from pathlib import Path

from evoframe.errors import UsageError
from evoframe.pipeline.default_splitter import Choice
from evoframe.preparation.logs.dataset import LogDataset
from evoframe.store.inline_toml import toml_value
from evoframe.tables.dataset import Dataset
from evoframe.tables.files.compression import plain_name
from evoframe.tables.layout.column_names import find_column
from evoframe.tables.messages import counted, literal
from evoframe.tables.options import DataOptions
from evoframe.tables.roles.scalings import whole_inputs

_EVOLVED = """\
[experiments.{name}.models.evolved]  # searches for a small network
{budget}  # the flash that it may take on a chip
# max_connections = 50  # a hard cap on its size
# population = 12  # a search about twice as long as usual
# ensemble = 8  # for accuracy, at many times the size
# max_seconds = 60  # for each search

# Baselines: a network is worth having if it beats them.
[experiments.{name}.models.{baseline}]
[experiments.{name}.models.linear]

# A network of your own design. The label is free; `use` names the model.
# [experiments.{name}.models.small]
# use = "mlp"
# hidden = [8]
"""
_KOHONEN = """\
[experiments.{name}.models.kohonen]  # a self-organising map
# shape = [8, 8]
# clusters = 3
"""


def write_starter(file: Path, dataset: Dataset, options: DataOptions, choice: Choice, max_bytes: int | None) -> None:
    try:
        content = starter_text(dataset, options, choice, file.parent, max_bytes).encode()
        with file.open("xb") as stream:
            stream.write(content)
    except UnicodeEncodeError:
        raise UsageError(f"{options.path}: this name is not text in your locale's encoding. Rename the file.") from None
    except FileExistsError:
        raise UsageError(f"{file} already exists. Remove it, or name another file with --out.") from None
    except OSError as error:
        with suppress(OSError):
            file.unlink()  # It did not exist before.
        raise UsageError(f"{file} cannot be written: {error.strerror}.") from None


def starter_text(
    dataset: Dataset, options: DataOptions, choice: Choice, folder: Path, max_bytes: int | None = None
) -> str:
    """`options.path` is relative to the working folder; the text is for a file in `folder`."""
    path = Path(str(options.path)).expanduser()
    name = re.sub(r"[^a-z0-9]+", "_", Path(plain_name(path)).stem.lower())[:40].strip("_") or "table"
    if not path.is_absolute():
        parent, folder = path.parent.resolve(), folder.resolve()
        # On Windows no relative path leads to another drive.
        path = Path(os.path.relpath(parent, folder) if parent.drive == folder.drive else parent) / path.name
    row, column = ("window", "feature") if options.windows else ("row", "input column")
    models = _KOHONEN if dataset.task == "clustering" else _EVOLVED
    lines = [
        "# Run this file with `evoframe run`. `evoframe plugins` lists every component and its options.",
        "seed = 0",
        "",
        f"[experiments.{name}]",
        *_splitter_lines(choice),
        '# normalizer = "z_score"  # how numbers are scaled',
        '# encoder = "one_hot"  # how categories become numbers',
        "",
        f"# {counted(len(dataset), row)}, {counted(len(dataset.inputs), column)}.",
        *(f"# {_on_one_line(notice)}" for notice in dataset.notices),
        f"[experiments.{name}.data]",
        f"path = {literal(path.as_posix())}  # relative to this file",
        *_data_lines(dataset, options, for_a_chip=bool(max_bytes)),
        "",
        models.format(
            name=name,
            budget=f"max_bytes = {max_bytes}" if max_bytes else "# max_bytes = 2048",
            baseline="mean" if dataset.task == "regression" else "majority",
        ),
    ]
    return "\n".join(lines)


def _splitter_lines(choice: Choice) -> list[str]:
    if choice.splitter is None:  # A run will stop and ask, until one of the question's lines is added.
        return [f"# {_on_one_line(line)}" for line in choice.reason.splitlines()]
    return [f"splitter = {toml_value(choice.splitter)}  # {_on_one_line(choice.reason)}"]


def _data_lines(dataset: Dataset, options: DataOptions, *, for_a_chip: bool) -> list[str]:
    names = [column.name for column in dataset.table.columns]
    settings = options.model_dump(exclude_defaults=True, exclude={"path", "target", "task", "positive"})
    for option in settings.keys() & {"drop", "keep", "numeric", "nominal", "date", "text"}:
        settings[option] = [names[find_column(wanted, names, option)] for wanted in settings[option]]

    targets = [target.name for target in dataset.targets]
    if targets:
        lines = [f"target = {literal(targets if len(targets) > 1 else targets[0])}", f'task = "{dataset.task}"']
    else:
        lines = [f"# target = {literal(names[-1])}  # to predict a column, name it and remove the model below"]
    if dataset.positive is not None:
        lines.append(f"positive = {literal(dataset.positive)}")
    if isinstance(dataset, LogDataset):
        scales = {name: sensor.scale for name, sensor in dataset.windows.channels.items()}
        settings |= {"scaling": scales} if any(scale != 1 for scale in scales.values()) else {}
    elif for_a_chip and (whole := whole_inputs(dataset.inputs)):
        settings |= {"scaling": dict.fromkeys(whole, 1)}
    lines += [f"{option} = {toml_value(value)}" for option, value in settings.items()]
    hints = {"drop": "columns that are not inputs", "nominal": "columns whose numbers are codes, not quantities"}
    return lines + [f"# {option} = []  # {hint}" for option, hint in hints.items() if option not in settings]


def _on_one_line(comment: str) -> str:
    return "".join(sign if sign.isprintable() else " " for sign in comment)
