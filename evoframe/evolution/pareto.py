"""Sort candidates by error and size together."""

from collections.abc import Iterable, Iterator

from evoframe.api import Candidate


def fronts(candidates: Iterable[Candidate]) -> Iterator[list[Candidate]]:
    """First those that no other matches in both error and size, smallest first; then the same of the rest."""
    rest = sorted(candidates, key=lambda candidate: (candidate.connections, candidate.error, candidate.birth))
    while rest:
        front, behind = rest[:1], list[Candidate]()
        for candidate in rest[1:]:
            (front if candidate.error < front[-1].error else behind).append(candidate)
        yield front
        rest = behind
