"""`progress`: the state of the whole course."""

from pathlib import Path

from helpers import content
from helpers.grading import course, store
from helpers.grading.items import Exercise, Question
from helpers.grading.results import FAILED, PASSED
from helpers.markup import Card, escape, table

_SIGNS = {PASSED: "✓", FAILED: "✗"}


def progress(path: Path | None = None) -> Card:
    """Exercises passed and questions answered, lesson by lesson."""
    saved = store.load(path)
    rows = [_row(lesson, saved) for lesson in content.lessons()]
    header = ["Lesson", "Exercises", "Core path", "Questions", "Next"]
    widths = [max(len(row[column]) for row in [header, *rows]) for column in range(len(header))]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in [header, *rows]]
    return Card("\n".join(lines), table(header, [list(map(escape, row)) for row in rows]))


def _row(lesson: str, saved: store.Progress) -> list[str]:
    exercises, questions = course.items(lesson, Exercise), course.items(lesson, Question)
    status = {item.name: saved[store.EXERCISES].get(item.name) for item in exercises}
    core = [status[item.name] == PASSED for item in exercises if item.core]
    answered = [(saved[store.QUESTIONS].get(item.name) or [""])[-1] in item.right for item in questions]
    waiting = [item.name for item in sorted(exercises, key=lambda e: not e.core) if status[item.name] != PASSED]
    signs = "".join(_SIGNS.get(state, "○") for state in status.values())
    return [
        content.title(lesson),
        f"{len(exercises) - len(waiting)} of {len(exercises)}  {signs}",
        f"{sum(core)} of {len(core)}",
        f"{sum(answered)} of {len(answered)}",
        waiting[0] if waiting else "done" if all(answered) else "the questions",
    ]
