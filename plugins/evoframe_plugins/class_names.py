"""Check the classes that an option names."""

from collections.abc import Iterable

from evoframe.api import Problem, UsageError, unknown


def check_classes(option: str, named: Iterable[str], problem: Problem) -> None:
    if wrong := [name for name in dict.fromkeys(named) if name not in problem.classes]:
        raise UsageError("\n".join(f"`{option}`: {unknown('class', name, problem.classes)}" for name in wrong))
