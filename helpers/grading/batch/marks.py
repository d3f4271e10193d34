"""From one submission to its marks."""

import json
import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from helpers import content
from helpers.errors import InputError
from helpers.grading import course, notebooks
from helpers.grading.batch import supervisor
from helpers.grading.batch.submissions import Submission
from helpers.grading.items import Exercise, Question
from helpers.grading.results import FAILED, NOT_STARTED, PASSED, Result

Assignments = dict[str, Path]  # a lesson's name, and its file of exercises
RIGHT, RIGHT_LATER, WRONG, NOT_ANSWERED = "right", "right later", "wrong", "not answered"
# The gradebook's first columns. Each exercise and question adds one.
COLUMNS = ["student", "file", "lesson", "passed", "total", "questions_right", "questions_total", "error", "feedback"]


@dataclass
class Answer:
    question: Question
    clicked: list[str]  # oldest first

    @property
    def verdict(self) -> str:
        if not self.clicked:
            return NOT_ANSWERED
        if self.clicked[-1] not in self.question.right:
            return WRONG
        return RIGHT if self.clicked[0] in self.question.right else RIGHT_LATER


@dataclass
class CellError:
    number: int  # counted from the top
    source: str
    error: str


@dataclass
class _Notebook:
    lesson: str  # that it says it is
    code: dict[int, str]  # by cell number
    clicked: dict[str, list[str]]  # by question
    colab_user: str  # who ran most of its cells


@dataclass
class Marks:
    file: str
    student: str
    lesson: str = ""
    results: dict[str, Result] = field(default_factory=dict)
    answers: list[Answer] = field(default_factory=list)
    cell_errors: list[CellError] = field(default_factory=list)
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
            names = [item.name for item in course.items_in(file)]
        except Exception as error:
            raise InputError(f"{file} failed to load: {type(error).__name__}: {error}") from None
        if taken := set(names) & set(COLUMNS):
            raise InputError(f"In {file}, rename {min(taken)!r}: the gradebook has a column of that name.")
        if names:
            found[file.stem] = file
    if not found:
        raise InputError(f"{private} holds no .py file with exercises. See docs/authoring.md for their form.")
    return found


def mark(submission: Submission, among: Assignments, limits: supervisor.Limits) -> Marks:
    marks = Marks(str(submission.path), submission.student or submission.path.name, error=submission.problem)
    if not submission.notebook:
        return marks
    try:
        notebook = _parse(submission.notebook.read_bytes())
        marks.student = submission.student or notebook.colab_user or marks.student
        marks.lesson = _identify(notebook, marks.file, among)
    except InputError as error:
        marks.error = str(error)
        return marks
    items = course.items_in(among[marks.lesson])
    names = [item.name for item in items if isinstance(item, Exercise)]
    run = supervisor.run(notebook.code, among[marks.lesson], names, limits)
    if run.gave_up:
        marks.error = f"Grading stopped after {supervisor.MAX_TRIES} hangs or crashes."
    marks.cell_errors = [CellError(n, notebook.code[n], error) for n, error in sorted(run.cell_errors.items())]
    for name in names:
        result = run.results.get(name) or Result(name, FAILED, marks.error)
        marks.results[name] = _unless_its_cell_failed(result, marks.cell_errors)
    marks.answers = [Answer(item, notebook.clicked.get(item.name, [])) for item in items if isinstance(item, Question)]
    return marks


def _parse(data: bytes) -> _Notebook:
    try:
        notebook = json.loads(data)
        code = {n: cell for n, cell in enumerate(notebook["cells"], 1) if cell["cell_type"] == "code"}
        outputs = [output.get("data", {}) for cell in code.values() for output in cell.get("outputs", [])]
        answers = [output[notebooks.ANSWER_TYPE] for output in outputs if notebooks.ANSWER_TYPE in output]
        runs = [cell.get("metadata", {}).get("executionInfo") or {} for cell in code.values()]
        users = Counter(str(run["user"].get("displayName") or "") for run in runs if run.get("user"))
        return _Notebook(
            notebooks.declared_lesson(notebook),
            {number: "".join(cell["source"]) for number, cell in code.items()},
            {answer["question"]: list(map(str, answer["choices"])) for answer in answers},
            max(users, key=users.__getitem__, default=""),
        )
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise InputError("This is not a readable notebook. Ask for the .ipynb file again.") from None


def _identify(notebook: _Notebook, file: str, among: Assignments) -> str:
    words = set(re.findall(r"\w+", "\n".join(notebook.code.values())))

    def evidence(lesson: str) -> tuple[bool, int, bool]:
        mentioned = sum(item.name in words for item in course.items_in(among[lesson]))
        declared = notebook.lesson == lesson
        return declared and mentioned > 0, mentioned, declared or lesson in file

    best = max(among, key=evidence)
    if not any(evidence(best)):
        raise InputError("This notebook holds none of the exercises.")
    return best


def _unless_its_cell_failed(result: Result, cell_errors: list[CellError]) -> Result:
    """An answer that a broken cell never got to define was started all the same."""
    definition = re.compile(rf"^\s*(def |class )\s*{re.escape(result.name)}\b|^{re.escape(result.name)} *=", re.M)
    for cell in reversed(cell_errors) if result.status == NOT_STARTED else []:
        if definition.search(cell.source) and not cell.error.startswith(NotImplementedError.__name__):
            return Result(result.name, FAILED, "The cell that holds your answer did not finish.", error=cell.error)
    return result
