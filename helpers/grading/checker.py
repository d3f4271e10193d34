"""`check`: judge an answer, show the feedback and save the progress."""

from typing import Any

from helpers import settings
from helpers.errors import CourseError
from helpers.grading import course, feedback, store
from helpers.grading.items import Exercise
from helpers.grading.results import NOT_STARTED, PASSED, Result, judge
from helpers.markup import show


class CheckFailed(CourseError):
    """Raised under COURSE_STRICT=1."""


def check(name: str, answer: Any) -> Result:
    """Test `answer` against the exercise called `name`. The result's `.status` says how it went."""
    _, exercise = course.find(name, Exercise)
    result = judge(exercise, answer)
    remark = "" if result.status == NOT_STARTED else store.save(store.EXERCISES, name, result.status)
    card = feedback.card(result, remark)
    show(card)
    if settings.strict() and result.status != PASSED:
        raise CheckFailed(repr(card))
    return result


def passes(name: str, answer: Any, quiet: bool = False) -> bool:
    """Whether `answer` is right, for a cell that builds on it. If not, says that the cell is waiting."""
    _, exercise = course.find(name, Exercise)
    passed = judge(exercise, answer).status == PASSED
    if not (passed or quiet):
        print(f"This cell runs once {name} passes its check.")
    return passed
