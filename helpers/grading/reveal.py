"""Hints and solutions, folded shut so that Run All spoils nothing."""

from jupyterlab_pygments import JupyterStyle
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from helpers.errors import CourseError
from helpers.grading import course
from helpers.grading.items import Exercise
from helpers.markup import Card, prose, show


def _folded(summary: str, body: str) -> str:
    return f'<details class="lc-fold"><summary>{summary}</summary>{body}</details>'


def hint(name: str) -> None:
    """Show the hints of an exercise. Each opens with a click, and holds the next."""
    _, exercise = course.find(name, Exercise)
    html = ""
    for number, text in reversed(list(enumerate(exercise.hints, 1))):
        html = _folded(f"Hint {number} of {len(exercise.hints)}", f"<p>{prose(text)}</p>{html}")
    show(Card(f"Hints for {name}: open this in a notebook and click.", html))


def solution(name: str) -> None:
    """Show the explained solution of an exercise, which opens with a click."""
    lesson, _ = course.find(name, Exercise)
    if not course.solutions_path(lesson).exists():
        raise CourseError("This copy of the course has no solutions. Try the hints, or ask your instructor.")
    answer = course.solutions(lesson)[name]
    code = highlight(answer.code, PythonLexer(), HtmlFormatter(noclasses=True, nowrap=True, style=JupyterStyle))
    explanation = "".join(f"<p>{prose(paragraph)}</p>" for paragraph in answer.explanation)
    html = _folded("Solution, explained", f"<pre>{code.rstrip()}</pre>{explanation}")
    show(Card(f"Solution to {name}: open this in a notebook and click.", html))
