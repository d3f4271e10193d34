"""The gradebook, a feedback page for each notebook, and the class summary."""

import csv
import io
import re
from collections import Counter, defaultdict
from pathlib import Path

from helpers.files import write_whole
from helpers.grading import feedback
from helpers.grading.batch.marks import NOT_ANSWERED, RIGHT, Marks
from helpers.grading.results import FAILED, NOT_STARTED, PASSED
from helpers.markup import escape, page, printable, prose, table

_COLUMNS = ["student", "file", "lesson", "passed", "total", "questions_right", "questions_total", "error", "feedback"]


def _as_text(value: object) -> object:
    """A spreadsheet would run a cell that starts like a formula."""
    if not isinstance(value, str):
        return value
    return printable("'" + value if re.match(r"[\t\r]|\s*[=+\-@＝＋－＠]", value) else value)


class Reports:
    def __init__(self, gradebook: Path) -> None:
        self.gradebook = gradebook
        self.pages = gradebook.with_name(f"{gradebook.stem}-feedback")
        self.summary = gradebook.with_name(f"{gradebook.stem}-summary.html")
        self.pages.mkdir(parents=True, exist_ok=True)
        self.rows: list[dict[str, object]] = []
        self._exercises: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        self._questions: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        self._mistakes: Counter[tuple[str, str]] = Counter()

    def add(self, marks: Marks) -> None:
        label = re.sub(r"\W+", "_", f"{marks.student[:40]} {marks.lesson}").strip("_")
        file = self.pages / f"{len(self.rows) + 1:03}_{label}.html"
        write_whole(file, _feedback_page(marks))
        right = sum(verdict == RIGHT for verdict in marks.answers.values())
        values = [marks.student, marks.file, marks.lesson, marks.passed, len(marks.results), right, len(marks.answers)]
        row: dict[str, object] = dict(zip(_COLUMNS, [*values, marks.error, file.name], strict=True))
        self.rows.append(row | {name: result.status for name, result in marks.results.items()} | marks.answers)
        for name, result in marks.results.items():
            self._exercises[marks.lesson, name][result.status] += 1
            if result.status == FAILED:
                self._mistakes[name, result.diagnosis] += 1
        for name, verdict in marks.answers.items():
            self._questions[marks.lesson, name][verdict] += 1

    def finish(self) -> None:
        by_lesson = sorted(self.rows, key=lambda row: str(row["lesson"]))
        text = io.StringIO()
        writer = csv.DictWriter(text, list(dict.fromkeys(name for row in by_lesson for name in row)))
        writer.writeheader()
        writer.writerows({name: _as_text(value) for name, value in row.items()} for row in self.rows)
        write_whole(self.summary, self._summary_page())
        write_whole(self.gradebook, "\ufeff" + text.getvalue())  # the mark tells Excel that it is UTF-8

    def _summary_page(self) -> str:
        mistakes = [[escape(name), prose(text), str(n)] for (name, text), n in self._mistakes.most_common(15)]
        unread = [[escape(row["file"]), escape(row["error"])] for row in self.rows if row["error"]]
        body = (
            f"<p>{len(self.rows)} notebooks.</p><h2>Exercises, hardest first</h2>"
            + _ranking(self._exercises, [PASSED, FAILED, NOT_STARTED])
            + f"<h2>Commonest mistakes</h2>{table(['Exercise', 'Diagnosis', 'Notebooks'], mistakes)}"
            + f"<h2>Questions, by the first click</h2>{_ranking(self._questions, [RIGHT, NOT_ANSWERED])}"
            + (f"<h2>Not graded</h2>{table(['File', 'Why'], unread)}" if unread else "")
        )
        return page("Class summary", body)


def _ranking(tallies: dict[tuple[str, str], Counter[str]], states: list[str]) -> str:
    """A table in rising order of the share that is in the first of `states`."""
    ordered = sorted(tallies.items(), key=lambda item: item[1][states[0]] / item[1].total())
    rows = [
        [*map(escape, names), *(f"{tally[state]} of {tally.total()}" for state in states)] for names, tally in ordered
    ]
    return table(["Lesson", "Name", *map(str.capitalize, states)], rows)


def _feedback_page(marks: Marks) -> str:
    body = (
        f"<p>{escape(marks.file)}: {marks.passed} of {len(marks.results)} exercises passed. {escape(marks.error)}</p>"
    )
    body += "".join(f"{feedback.card(result).html}<br>" for result in marks.results.values())
    if marks.answers:
        body += "<h2>Questions</h2>" + table(
            ["Question", "Answer"], [list(map(escape, a)) for a in marks.answers.items()]
        )
    if marks.cell_errors:
        rows = [[str(number), escape(error)] for number, error in marks.cell_errors.items()]
        body += "<h2>Cells that did not finish</h2>" + table(["Cell, counted from the top", "What happened"], rows)
    return page(f"{marks.student} {marks.lesson}", body)
