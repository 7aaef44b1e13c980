"""When a search stops."""

from dataclasses import dataclass

MOST_WORK = 1.2e12  # connections times rows visited, in a search: one to two minutes of a recent core


@dataclass(frozen=True, kw_only=True)
class Budget:
    generations: int
    stall: int | None = None  # generations without a lower cost
    trainings: int | None = None
    seconds: float | None = None
    work: float | None = None  # connections times epochs, summed over the trainings; a generation is never cut
    connections: int | None = None  # of one network

    def _reason_to_stop(self, generations: int, work: float, stalled: int) -> str | None:
        """After a generation. Trainings and seconds can run out within one, so the evaluator watches those."""
        if generations >= self.generations:
            return "generations"
        if self.work is not None and work >= self.work:
            return "effort"
        return "stall" if self.stall is not None and stalled >= self.stall else None
