"""From one submission to its marks."""

import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from helpers import content
from helpers.errors import InputError
from helpers.grading import course, notebooks
from helpers.grading.batch import supervisor
from helpers.grading.batch.submissions import Submission
from helpers.grading.items import Exercise, Question
from helpers.grading.results import FAILED, PASSED, Result

Assignments = dict[str, Path]  # a lesson's name, and its file of exercises
RIGHT, RIGHT_LATER, WRONG, NOT_ANSWERED = "right", "right later", "wrong", "not answered"


@dataclass
class Marks:
    file: str
    student: str
    lesson: str = ""
    results: dict[str, Result] = field(default_factory=dict)
    answers: dict[str, str] = field(default_factory=dict)
    cell_errors: dict[int, str] = field(default_factory=dict)
    error: str = ""

    @property
    def passed(self) -> int:
        return sum(result.status == PASSED for result in self.results.values())


def assignments(private: Path | None) -> Assignments:
    if private is None:
        return {lesson: course.exercises_path(lesson) for lesson in content.lessons()}
    found = {}
    for file in sorted(private.glob("*.py")):
        try:
            if course.items_in(file):
                found[file.stem] = file
        except Exception as error:
            raise InputError(f"{file} failed to load: {type(error).__name__}: {error}") from None
    if not found:
        raise InputError(f"{private} holds no .py file with exercises. See docs/authoring.md for their form.")
    return found


def mark(submission: Submission, among: Assignments, limits: supervisor.Limits) -> Marks:
    marks = Marks(str(submission.path), submission.student)
    try:
        declared, cells, clicked = _parse(submission.read())
        marks.lesson = _identify(declared, "\n".join(cells.values()), marks.file, among)
    except InputError as error:
        marks.error = str(error)
        return marks
    items = course.items_in(among[marks.lesson])
    names = [item.name for item in items if isinstance(item, Exercise)]
    run = supervisor.run(cells, among[marks.lesson], names, limits)
    if run.gave_up:
        marks.error = f"Grading stopped after {supervisor.MAX_TRIES} hangs or crashes."
    marks.results = {name: run.results.get(name) or Result(name, FAILED, marks.error) for name in names}
    marks.cell_errors = dict(sorted(run.cell_errors.items()))
    marks.answers = {
        item.name: _verdict(item, clicked.get(item.name, [])) for item in items if isinstance(item, Question)
    }
    return marks


def _parse(data: bytes) -> tuple[Any, dict[int, str], dict[str, list[str]]]:
    """The lesson that a notebook says it is, its code by cell number, and its answers to questions."""
    try:
        notebook = json.loads(data)
        code = {n: cell for n, cell in enumerate(notebook["cells"], 1) if cell["cell_type"] == "code"}
        outputs = [output.get("data", {}) for cell in code.values() for output in cell.get("outputs", [])]
        answers = [output[notebooks.ANSWER_TYPE] for output in outputs if notebooks.ANSWER_TYPE in output]
        return (
            str(notebook.get("metadata", {}).get(notebooks.METADATA_KEY, {}).get("lesson")),
            {number: "".join(cell["source"]) for number, cell in code.items()},
            {answer["question"]: list(map(str, answer["choices"])) for answer in answers},
        )
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise InputError("This is not a readable notebook. Ask for the .ipynb file again.") from None


def _identify(declared: str, code: str, file: str, among: Assignments) -> str:
    words = set(re.findall(r"\w+", code))

    def evidence(lesson: str) -> tuple[bool, int, bool]:
        mentioned = sum(item.name in words for item in course.items_in(among[lesson]))
        return declared == lesson and mentioned > 0, mentioned, declared == lesson or lesson in file

    best = max(among, key=evidence)
    if not any(evidence(best)):
        raise InputError("This notebook holds none of the exercises.")
    return best


def _verdict(question: Question, choices: list[str]) -> str:
    if not choices:
        return NOT_ANSWERED
    if choices[-1] not in question.right:
        return WRONG
    return RIGHT if choices[0] in question.right else RIGHT_LATER
