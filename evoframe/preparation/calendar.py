"""The parts of a date that come round again."""

from collections.abc import Iterator

import numpy as np

from evoframe.preparation.steps import Calendar

# Within one round, a part only restates the date.
_LEAST_DAYS = {Calendar(part="weekday"): 13, Calendar(part="hour"): 1.5, Calendar(part="season"): 550}


def calendar_parts(dates: np.ndarray) -> Iterator[Calendar]:
    """Those that vary among these dates, and that they go through about twice."""
    for step, days in _LEAST_DAYS.items():
        if np.ptp(dates) >= days and np.ptp(step.apply(dates)):
            yield step
