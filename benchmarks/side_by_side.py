"""Time the course and a baseline in turn, so that a busy moment harms both alike."""

import statistics
from collections.abc import Callable


def compare(rounds: int, **ways: Callable[[], float]) -> None:
    """Each way returns its seconds. The first is the course's, and the others are baselines."""
    times = zip(*([way() for way in ways.values()] for _ in range(rounds)), strict=True)
    medians = []
    for name, seconds in zip(ways, times, strict=True):
        medians.append(statistics.median(seconds))
        print(f"{name:14}median {medians[-1]:6.2f} s   from {min(seconds):.2f} to {max(seconds):.2f}")
    for name, median in list(zip(ways, medians, strict=True))[1:]:
        print(f"{medians[0] / median:.2f} times the baseline {name!r}")
