"""Run a learner's functions in place of the course's, and say where the two differ."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from helpers.grading import guard
from helpers.grading.calls import Mistake, brief
from helpers.grading.items import Exercise
from helpers.grading.results import FAILED, NOT_STARTED, judge
from helpers.markup import escape, prose
from helpers.sampling.arithmetic import Numbers, apply_penalties
from helpers.sampling.steps import Step
from helpers.widgets.sampling_text import label

_TOO_SLOW = (
    "A `max`, a `sum` or an `in` inside a loop goes through a whole list again for every token. "
    "Work it out once before the loop, and check that the loop ends."
)


def differs(ours: Any, right: Any) -> Any:
    return ~np.isclose(ours, right, rtol=1e-6, atol=1e-8)


class Trial:
    """One pass through the steps. Each is judged on the input that it got, so that a mistake is blamed once."""

    def __init__(self, functions: Mapping[str, Callable[..., Any]]) -> None:
        self._functions = functions
        self._verdicts: list[str] = []
        self.right: dict[Step, Numbers] = {}  # for the steps that the learner's function got wrong
        self.overran = False

    def run(self, step: Step, *arguments: Any) -> Numbers:
        right, name = step(*arguments), step.__name__
        if name not in self._functions or self.overran:
            return right
        results: list[Numbers] = []

        def attempt(function: Callable[..., Any]) -> None:
            try:
                result = function(*(value.tolist() if isinstance(value, np.ndarray) else value for value in arguments))
            except guard.Stopped:
                self.overran = True
                raise
            results.append(_usable(result, len(right), signed=step is apply_penalties))

        outcome = judge(Exercise(name, name, [], False, attempt), self._functions[name])
        if outcome.status == NOT_STARTED:
            self._say("○", name, "is not written yet, so the course's stands in.")
        elif self.overran:
            self._say(
                "✗", name, f"was too slow for {len(right):,} tokens, so the course's stand in. {prose(_TOO_SLOW)}"
            )
        elif outcome.status == FAILED:
            why = f"<pre>{escape(outcome.error)}</pre>" if outcome.error else prose(outcome.diagnosis)
            self._say("✗", name, f"failed on these {len(right):,} tokens, so the course's stands in. {why}")
        else:
            self._compare(step, results[0], right)
        return results[0] if results else right

    def report(self) -> str:
        return f'<div class="lc-verdicts" role="status">{"".join(self._verdicts)}</div>'

    def _compare(self, step: Step, ours: Numbers, right: Numbers) -> None:
        wrong = np.count_nonzero(differs(ours, right))
        if not wrong:
            return self._say("✓", step.__name__, f"agrees on all {len(right):,} tokens at these settings.")
        self.right[step] = right
        worst = int(np.abs(ours - right).argmax())
        self._say(
            "✗",
            step.__name__,
            f"differs on {wrong:,} of {len(right):,} tokens, most on <code>{label(worst)}</code>: "
            f"yours gives {ours[worst]:.4g}, and {right[worst]:.4g} is right.",
        )

    def _say(self, mark: str, name: str, html: str) -> None:
        look = {"✓": "lc-agrees", "✗": "lc-differs", "○": ""}[mark]
        self._verdicts.append(f'<div class="{look}"><b>{mark}</b> Your <code>{name}</code> {html}</div>')


def _usable(result: Any, size: int, signed: bool) -> Numbers:
    try:
        numbers = np.array(result, dtype=np.float64)
    except (TypeError, ValueError):
        numbers = np.empty(0)
    if numbers.shape != (size,) or not np.isfinite(numbers).all():
        raise Mistake(f"It must return one finite number for each token, and it returned {brief(result)}.")
    if not signed and (numbers.min() < 0 or not numbers.any()):
        raise Mistake(f"Probabilities cannot be negative or all zero, and it returned {brief(result)}.")
    return numbers
