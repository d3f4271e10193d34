"""Judge an answer, with no display and no saving."""

import re
import traceback
from dataclasses import dataclass
from types import FrameType
from typing import Any

from helpers.grading import guard
from helpers.grading.calls import Mistake
from helpers.grading.items import Exercise

PASSED, FAILED, NOT_STARTED = "passed", "failed", "not started"
_INNER_NAMES = re.compile(r"[\w<>.]+<locals>\.")  # Python's prefix for a function that a check defines


@dataclass
class Result:
    name: str
    status: str
    diagnosis: str = ""
    call: str = ""
    got: str = ""
    expected: str = ""
    error: str = ""  # the learner's exception, at the learner's line
    printed: str = ""

    def _ipython_display_(self) -> None:
        """`check` has shown the feedback already."""


def judge(exercise: Exercise, answer: Any) -> Result:
    if answer is ...:
        return Result(exercise.name, NOT_STARTED)
    outcome = guard.run(lambda: exercise.check(answer))
    error = outcome.error
    if outcome.overran:
        diagnosis = (
            f"Your code {outcome.overran}. Look for a loop that never ends: does every pass bring its end closer?"
        )
        if outcome.still_running:
            diagnosis += " It could not be stopped and runs on in the background, so restart the kernel when you can."
        return Result(exercise.name, FAILED, diagnosis, outcome.last_call, printed=outcome.printed)
    if error is None:
        return Result(exercise.name, PASSED)
    if isinstance(error, NotImplementedError):
        return Result(exercise.name, NOT_STARTED, _waiting_for(error, answer))
    if not isinstance(error, Mistake):
        diagnosis = "The check could not use your answer. Compare what it returns with the form that the task asks for."
        error = Mistake(diagnosis, outcome.last_call, error=error)
    where = _at_learners_line(error.error, answer) if error.error else ""
    return Result(exercise.name, FAILED, error.diagnosis, error.call, error.got, error.expected, where, outcome.printed)


def _learners_frames(error: BaseException, answer: Any) -> list[tuple[FrameType, int]]:
    # A learner's functions all share one namespace, whichever cell defined them.
    module = getattr(answer, "__module__", "__main__")
    frames = traceback.walk_tb(error.__traceback__)
    return [(frame, line) for frame, line in frames if frame.f_globals.get("__name__") == module]


def _function_names(frames: list[tuple[FrameType, int]]) -> list[str]:
    """A comprehension has a frame of its own, which is named here after the function that holds it."""
    return [re.sub(r"\.<locals>\.<.*", "", frame.f_code.co_qualname).rpartition(".")[2] for frame, _ in frames]


def _waiting_for(error: NotImplementedError, answer: Any) -> str:
    """Advice for an answer that is written, but calls the stub of another exercise."""
    names = _function_names(_learners_frames(error, answer))
    if len(set(names)) < 2:
        return ""
    return f"Your code calls `{names[-1]}`, which is not written yet. Finish that, run its cell, and check again."


def _at_learners_line(error: BaseException, answer: Any) -> str:
    frames = _learners_frames(error, answer)
    message = f"{type(error).__name__}: {_INNER_NAMES.sub('', str(error).partition(chr(10))[0][:300])}"
    if not frames:
        return message
    [last] = traceback.StackSummary.extract(iter(frames[-1:]))
    function = _function_names(frames)[-1]
    return f"line {last.lineno}, in {function}\n    {last.line}\n{message}"
